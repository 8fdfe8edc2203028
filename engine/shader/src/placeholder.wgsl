// Stands in for a shader that has never compiled.

fn surface(in: Surface) -> Surface {
    var out = in;
    let cell = vec2i(floor(in.uv * 4.0));
    out.color = vec4f(0.0, 0.0, 0.0, 1.0);
    out.emissive = vec3f(1.0, 0.0, 1.0) * select(0.03, 0.9, ((cell.x + cell.y) & 1) == 0);
    return out;
}

// Draws one level of a texture into the next. A filtered sample averages four texels.

@group(0) @binding(0) var level: texture_2d<f32>;
@group(0) @binding(1) var level_sampler: sampler;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Corner(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

@fragment
fn average(in: Corner) -> @location(0) vec4f {
    return textureSample(level, level_sampler, in.uv);
}

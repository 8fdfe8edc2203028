// What every author's shader can use. `docs/shaders.md` describes it.

struct Vertex {
    position: vec3f,
    normal: vec3f,
    uv: vec2f,
    color: vec4f,
    local_position: vec3f,
    origin: vec3f,
}

struct Surface {
    color: vec4f,
    emissive: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    normal: vec3f,
    position: vec3f,
    to_eye: vec3f,
    uv: vec2f,
    screen_uv: vec2f,
}

struct Screen {
    color: vec4f,
    uv: vec2f,
    size: vec2f,
}

var<private> time: f32;

@group(3) @binding(0) var material_sampler: sampler;

// The rest is not for authors.

@group(0) @binding(7) var<storage> tenon_parameters: array<vec4u>;

var<private> tenon_turns: u32;

// Every loop asks at the start of each turn, so no shader runs for ever.
fn tenon_is_spent() -> bool {
    tenon_turns += 1u;
    return tenon_turns > 1024u;
}

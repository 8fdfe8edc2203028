// What every pass shares. Positions are relative to the eye, which keeps them precise far from the
// origin. Depth is reversed in the view (1 is near) and plain in the shadow maps.

struct Sun {
    towards: vec4f,
    color: vec4f,
}

struct Frame {
    relative_from_clip: mat4x4f,
    shadow_from_relative: array<mat4x4f, 4>,
    // The view depth at which each cascade ends, and the width of its texels in metres.
    cascade_end: vec4f,
    cascade_texel: vec4f,
    eye: vec3f,
    exposure: f32,
    forward: vec3f,
    orthographic: u32,
    zenith: vec3f,
    ambient: f32,
    horizon: vec3f,
    sun_count: u32,
    ground: vec3f,
    // Whether the first sun has shadow maps.
    shadows: u32,
    outline_color: vec3f,
    outline_pixels: f32,
    size: vec2f,
    grid_reach: f32,
    grid_level: f32,
    suns: array<Sun, 4>,
    right: vec3f,
    time: f32,
    up: vec3f,
    tone_mapping: u32,
    fog_color: vec3f,
    // The share of light that a metre of air at the eye stops, and how fast that falls with height.
    fog_density: f32,
    fog_falloff: f32,
    has_panorama: u32,
    sky_intensity: f32,
    // In whole turns.
    sky_rotation: f32,
    bloom_threshold: f32,
    bloom_intensity: f32,
    bloom_spread: f32,
    occlusion_strength: f32,
    occlusion_radius: f32,
    screen_parameters: u32,
    particle_batches: u32,
    lamp_shadow_from_relative: array<mat4x4f, 24>,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<uniform> clip_from_relative: mat4x4f;

const PI = 3.14159265;

fn sky(direction: vec3f) -> vec3f {
    let low = 1.0 - saturate(direction.y);
    let above = mix(frame.zenith, frame.horizon, low * low * low * low);
    let high = 1.0 - saturate(-direction.y * 6.0);
    return mix(frame.ground, above, high * high * high);
}

// The point that a depth buffer holds at a place on the screen.
fn position_at(uv: vec2f, depth: f32) -> vec3f {
    let point = frame.relative_from_clip * vec4f((uv - 0.5) * vec2f(2.0, -2.0), depth, 1.0);
    return point.xyz / point.w;
}

fn towards_eye(position: vec3f) -> vec3f {
    return select(unit_or_zero(-position), -frame.forward, frame.orthographic != 0u);
}

fn unit_or_zero(v: vec3f) -> vec3f {
    return v * inverseSqrt(max(dot(v, v), 1e-36));
}

// Where a direction is in a panorama.
fn panorama_uv(direction: vec3f) -> vec2f {
    return vec2f(atan2(direction.x, -direction.z + 1e-12) / (2.0 * PI) + 0.5, acos(clamp(direction.y, -1.0, 1.0)) / PI);
}

// One of the corners of a triangle that covers the screen.
fn screen_corner(index: u32) -> vec2f {
    return vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
}

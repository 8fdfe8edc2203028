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

// Khronos PBR Neutral: colours stay as authored until they near white, then roll off and pale.
fn tone_map(radiance: vec3f) -> vec3f {
    var color = clamp(radiance * frame.exposure, vec3f(0.0), vec3f(1e4));
    let lowest = min(min(color.r, color.g), min(color.b, 0.08));
    color -= lowest - 6.25 * lowest * lowest;
    let peak = max(color.r, max(color.g, color.b));
    if peak < 0.76 {
        return color;
    }
    let mapped = 1.0 - 0.0576 / (peak - 0.52);
    return mix(vec3f(mapped), color * mapped / peak, 1.0 / (0.15 * (peak - mapped) + 1.0));
}

// One of the corners of a triangle that covers the screen.
fn screen_corner(index: u32) -> vec2f {
    return vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
}

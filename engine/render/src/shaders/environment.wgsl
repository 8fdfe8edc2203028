// The way from light to a pixel: fog, tone mapping, and the glow that bloom spreads.

@group(2) @binding(3) var panorama: texture_2d<f32>;
// The panorama as ever rougher surfaces see it. The last level is what a matt one gets.
@group(2) @binding(4) var reflections: texture_2d<f32>;
@group(2) @binding(5) var panorama_sampler: sampler;

// A scene with no environment has none of this compiled in.
override HAS_ENVIRONMENT: bool = false;
override ADDITIVE: bool = false;

struct Output {
    @location(0) color: vec4f,
    // It has a target only with bloom.
    @location(1) glow: vec4f,
}

fn has_panorama() -> bool {
    return HAS_ENVIRONMENT && frame.has_panorama != 0u;
}

fn sky_light(map: texture_2d<f32>, direction: vec3f, level: f32) -> vec3f {
    let uv = panorama_uv(direction) + vec2f(frame.sky_rotation, 0.0);
    return textureSampleLevel(map, panorama_sampler, uv, level).rgb * frame.sky_intensity;
}

// Khronos PBR Neutral: colours stay as authored until they near white, then roll off and pale.
fn neutral(exposed: vec3f) -> vec3f {
    let lowest = min(min(exposed.r, exposed.g), min(exposed.b, 0.08));
    let color = exposed - (lowest - 6.25 * lowest * lowest);
    let peak = max(color.r, max(color.g, color.b));
    if peak < 0.76 {
        return color;
    }
    let mapped = 1.0 - 0.0576 / (peak - 0.52);
    return mix(vec3f(mapped), color * mapped / peak, 1.0 / (0.15 * (peak - mapped) + 1.0));
}

fn tone_map(radiance: vec3f) -> vec3f {
    let exposed = clamp(radiance * frame.exposure, vec3f(0.0), vec3f(1e4));
    if HAS_ENVIRONMENT {
        switch frame.tone_mapping {
            // Narkowicz's fit of the ACES curve.
            case 1u {
                let x = exposed * 0.7;
                return saturate(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14));
            }
            case 2u { return exposed / (1.0 + exposed); }
            case 3u { return saturate(exposed); }
            default {}
        }
    }
    return neutral(exposed);
}

// How much of a point the air hides.
fn fog_at(position: vec3f) -> f32 {
    let rise = max(position.y * frame.fog_falloff, -30.0);
    let mean = select((1.0 - exp(-rise)) / rise, 1.0, abs(rise) < 1e-3);
    let way = select(length(position), abs(dot(position, frame.forward)), frame.orthographic != 0u);
    return 1.0 - exp(-frame.fog_density * way * mean);
}

// What is not lit is not tone mapped either.
fn output(light: vec4f, position: vec3f, is_lit: bool) -> Output {
    if !HAS_ENVIRONMENT {
        return Output(vec4f(select(light.rgb, tone_map(light.rgb), is_lit), light.a), vec4f(0.0));
    }
    let fog = fog_at(position);
    // Added light fades in fog, and does not take its colour.
    let alpha = select(light.a, light.a * (1.0 - fog), ADDITIVE);
    let air = select(tone_map(frame.fog_color), frame.fog_color, is_lit);
    let seen = mix(light.rgb, air, select(fog, 0.0, ADDITIVE));
    let exposed = clamp(seen * select(1.0, frame.exposure, is_lit), vec3f(0.0), vec3f(64.0));
    let peak = max(exposed.r, max(exposed.g, exposed.b));
    let glow = exposed * max(peak - frame.bloom_threshold, 0.0) / max(peak, 1e-4);
    return Output(vec4f(select(seen, tone_map(seen), is_lit), alpha), vec4f(glow, alpha));
}

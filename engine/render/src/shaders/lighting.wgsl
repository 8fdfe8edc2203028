// Lambert and GGX under suns, lamps and the sky. A light of intensity 1 makes a white surface that
// faces it 1, so the usual division by pi is folded into the lights.

struct Lamp {
    position: vec3f,
    range: f32,
    color: vec3f,
    // The cone's falloff is `cosine * cone_scale + cone_offset`.
    cone_scale: f32,
    direction: vec3f,
    cone_offset: f32,
    // Its first shadow map, or -1. A point light has six, for +X, -X, +Y, -Y, +Z and -Z.
    shadow_map: i32,
    // The width of their texels, a metre away.
    shadow_texel: f32,
}

@group(0) @binding(4) var<storage> lamps: array<Lamp>;
// For each tile of the screen, a bit for each lamp that may reach it.
@group(0) @binding(5) var<storage> tiles: array<u32>;
@group(2) @binding(0) var shadow_maps: texture_depth_2d_array;
@group(2) @binding(1) var shadow_sampler: sampler_comparison;
@group(2) @binding(2) var lamp_shadow_maps: texture_depth_2d_array;
@group(2) @binding(6) var screen_occlusion: texture_2d<f32>;

override SHADOW_TAPS: i32 = 2;
override HAS_LAMPS: bool = false;
override HAS_LAMP_SHADOWS: bool = false;

const TILES = 16u;
const TILE_WORDS = 8u;

struct Shading {
    position: vec3f,
    normal: vec3f,
    to_eye: vec3f,
    diffuse: vec3f,
    reflectance: vec3f,
    roughness: f32,
}

fn direct(s: Shading, to_light: vec3f) -> vec3f {
    let half = normalize(to_light + s.to_eye + 1e-6);
    let nl = saturate(dot(s.normal, to_light));
    let nv = max(dot(s.normal, s.to_eye), 1e-3);
    let nh = saturate(dot(s.normal, half));
    let a = s.roughness * s.roughness;
    let lobe = a / (nh * nh * (a * a - 1.0) + 1.0);
    let visibility = 0.5 / mix(2.0 * nl * nv, nl + nv, a);
    let grazing = 1.0 - saturate(dot(half, to_light));
    let fresnel = mix(s.reflectance, vec3f(1.0), grazing * grazing * grazing * grazing * grazing);
    return (s.diffuse + lobe * lobe * visibility * fresnel) * nl;
}

// Light from the sky is paled, as it would be by bouncing, so that gold is not green.
fn paled(color: vec3f) -> vec3f {
    return mix(color, vec3f(dot(color, vec3f(0.2126, 0.7152, 0.0722))), 0.5);
}

// The sky, averaged over the half of it round `normal`.
fn sky_average(normal: vec3f) -> vec3f {
    return paled(mix(frame.ground, mix(frame.zenith, frame.horizon, 0.6), normal.y * 0.5 + 0.5));
}

// The sunlight that the ground and the air send on. It gives shape to what is in the shade.
fn bounce(normal: vec3f) -> vec3f {
    let towards = frame.suns[0].towards.xyz;
    let from_ground = saturate(towards.y) * (0.08 - 0.08 * normal.y);
    let from_air = 0.04 + 0.06 * dot(normal.xz, towards.xz);
    return frame.suns[0].color.rgb * max(from_ground + from_air, 0.0);
}

fn ambient(s: Shading) -> vec3f {
    let mirrored = reflect(-s.to_eye, s.normal);
    let blur = saturate(s.roughness * 1.6 - 0.1);
    var reflected = mix(paled(sky(mirrored)), sky_average(mirrored), blur) * 1.2 + bounce(mirrored);
    var scattered = sky_average(s.normal) * 0.7 + bounce(s.normal);
    if has_panorama() {
        reflected = sky_light(reflections, mirrored, 5.0 * sqrt(s.roughness) - 1.2 * (1.0 - s.roughness));
        scattered = sky_light(reflections, s.normal, 5.0);
    }
    let grazing = 1.0 - saturate(dot(s.normal, s.to_eye));
    let gloss = 1.0 - s.roughness;
    let rim = max(vec3f(gloss * gloss), s.reflectance);
    let fresnel = mix(s.reflectance, rim, grazing * grazing * grazing * grazing * grazing);
    return (s.diffuse * scattered + reflected * fresnel) * frame.ambient;
}

fn shadow_light(maps: texture_depth_2d_array, layer: i32, p: vec3f) -> f32 {
    let texel = 1.0 / f32(textureDimensions(maps).x);
    let first = p.xy * vec2f(0.5, -0.5) + 0.5 - f32(SHADOW_TAPS - 1) * 0.5 * texel;
    var sum = 0.0;
    for (var i = 0; i < SHADOW_TAPS * SHADOW_TAPS; i++) {
        let uv = first + vec2f(f32(i % SHADOW_TAPS), f32(i / SHADOW_TAPS)) * texel;
        sum += textureSampleCompareLevel(maps, shadow_sampler, uv, layer, p.z);
    }
    return sum / f32(SHADOW_TAPS * SHADOW_TAPS);
}

fn cascade_light(cascade: i32, position: vec3f, offset: vec3f) -> f32 {
    let p = frame.shadow_from_relative[cascade] * vec4f(position + offset * frame.cascade_texel[cascade], 1.0);
    return shadow_light(shadow_maps, cascade, p.xyz);
}

// How much of a lamp reaches a point.
fn lamp_reach(lamp: Lamp, position: vec3f, face: vec3f) -> f32 {
    let lifted = position + face * distance(position, lamp.position) * lamp.shadow_texel * (0.5 + 0.72 * f32(SHADOW_TAPS));
    var layer = lamp.shadow_map;
    if lamp.cone_scale == 0.0 {
        let way = lifted - lamp.position;
        let axis = select(select(2, 1, abs(way.y) > abs(way.z)), 0, abs(way.x) > max(abs(way.y), abs(way.z)));
        layer += axis * 2 + i32(way[axis] < 0.0);
    }
    let p = frame.lamp_shadow_from_relative[layer] * vec4f(lifted, 1.0);
    return shadow_light(lamp_shadow_maps, layer, p.xyz / p.w);
}

// How much of the first sun reaches a point.
fn sunlight(position: vec3f, face: vec3f) -> f32 {
    let depth = dot(position, frame.forward);
    let cascade = i32(dot(step(frame.cascade_end, vec4f(depth)), vec4f(1.0)));
    let facing = dot(face, frame.suns[0].towards.xyz);
    if frame.shadows == 0u || cascade > 3 {
        return 1.0;
    }
    // Lifting the point by the filter's radius keeps a sloping surface from shadowing itself.
    let offset = face * (0.3 + 0.72 * f32(SHADOW_TAPS) * sqrt(saturate(1.0 - facing * facing)));
    let light = cascade_light(cascade, position, offset);
    let fade = saturate(depth / frame.cascade_end[cascade] * 10.0 - 9.0);
    var next = 1.0;
    if SHADOW_TAPS > 2 && fade > 0.0 && cascade < 3 {
        next = cascade_light(cascade + 1, position, offset);
    } else if cascade < 3 {
        next = light;
    }
    return mix(light, next, fade);
}

fn lamplight(s: Shading, face: vec3f, pixel: vec2f) -> vec3f {
    let tile = min(vec2u(pixel / frame.size * f32(TILES)), vec2u(TILES - 1u));
    var sum = vec3f(0.0);
    for (var word = 0u; word < TILE_WORDS; word++) {
        for (var bits = tiles[(tile.y * TILES + tile.x) * TILE_WORDS + word]; bits != 0u; bits &= bits - 1u) {
            let lamp = lamps[word * 32u + firstTrailingBit(bits)];
            let offset = lamp.position - s.position;
            let squared = max(dot(offset, offset), 1e-4);
            let to_light = offset * inverseSqrt(squared);
            let reach = squared / (lamp.range * lamp.range);
            let window = saturate(1.0 - reach * reach);
            let cone = saturate(-dot(to_light, lamp.direction) * lamp.cone_scale + lamp.cone_offset);
            var strength = window * window * cone * cone / squared;
            if HAS_LAMP_SHADOWS && lamp.shadow_map >= 0 && strength > 0.0 {
                strength *= lamp_reach(lamp, s.position, face);
            }
            sum += direct(s, to_light) * lamp.color * strength;
        }
    }
    return sum;
}

fn shade(s: Shading, face: vec3f, occlusion: f32, pixel: vec2f) -> vec3f {
    var sum = ambient(s) * occlusion;
    sum += direct(s, frame.suns[0].towards.xyz) * frame.suns[0].color.rgb * sunlight(s.position, face);
    for (var i = 1u; i < frame.sun_count; i++) {
        sum += direct(s, frame.suns[i].towards.xyz) * frame.suns[i].color.rgb;
    }
    if HAS_LAMPS {
        sum += lamplight(s, face, pixel);
    }
    return sum;
}

// Instanced meshes. An instance is only its entity's slot, which indexes the stage's columns.

struct InstanceMaterial {
    color: vec4f,
    emissive: vec4f,
    // Metallic, roughness, and 1 where they replace the surface's own.
    finish: vec4f,
}

struct Mapping {
    // Rows of the transform of (u, v, 1). `u.w` is 1 for the second set of coordinates.
    u: vec4f,
    v: vec4f,
}

struct Part {
    model_from_part: mat4x4f,
    color: vec4f,
    emissive: vec3f,
    cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    mappings: array<Mapping, 5>,
    // Where its own matrices start, within a pose.
    first_matrix: u32,
    // Where its morph weights start, counted in floats.
    first_weight: u32,
    weight_count: u32,
    // The float that holds the slot of its node's material, or 0 if it has its entity's.
    material: u32,
}

@group(0) @binding(2) var<storage> placements: array<mat3x4f>;
@group(0) @binding(3) var<storage> instance_materials: array<InstanceMaterial>;

@group(1) @binding(0) var<uniform> part: Part;
@group(1) @binding(1) var color_map: texture_2d<f32>;
@group(1) @binding(2) var color_sampler: sampler;
@group(1) @binding(3) var finish_map: texture_2d<f32>;
@group(1) @binding(4) var finish_sampler: sampler;
@group(1) @binding(5) var normal_map: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var occlusion_map: texture_2d<f32>;
@group(1) @binding(8) var occlusion_sampler: sampler;
@group(1) @binding(9) var emissive_map: texture_2d<f32>;
@group(1) @binding(10) var emissive_sampler: sampler;

// Plain surfaces skip the texture reads, which are most of a software rasteriser's work.
override HAS_COLOR_MAP: bool = false;
override HAS_OTHER_MAPS: bool = false;
override CUTOUT: bool = false;
override BLEND: bool = false;
override UNLIT: bool = false;

struct Vertex {
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec4f,
    @location(3) tangent: vec4f,
    @location(4) color: vec4f,
    @location(5) slot: u32,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec4f,
    @location(3) tangent: vec4f,
    @location(4) color: vec4f,
    @location(5) @interpolate(flat) emissive: vec3f,
    @location(6) @interpolate(flat) finish: vec2f,
}

fn relative_position(in: Vertex, model_from_part: mat4x4f) -> vec3f {
    let rows = placements[in.slot];
    let origin = vec3f(rows[0].w, rows[1].w, rows[2].w) - frame.eye;
    return vec4f((model_from_part * vec4f(in.position, 1.0)).xyz, 0.0) * rows + origin;
}

fn unit_or_zero(v: vec3f) -> vec3f {
    return v * inverseSqrt(max(dot(v, v), 1e-36));
}

fn mapped(index: i32, uv: vec4f) -> vec2f {
    let mapping = part.mappings[index];
    let point = vec3f(mix(uv.xy, uv.zw, mapping.u.w), 1.0);
    return vec2f(dot(mapping.u.xyz, point), dot(mapping.v.xyz, point));
}

fn lit_vertex(in: Vertex, model_from_part: mat4x4f, material_slot: u32) -> Fragment {
    let rows = placements[in.slot];
    let x = model_from_part[0] * rows;
    let y = model_from_part[1] * rows;
    let z = model_from_part[2] * rows;
    // Cofactors carry normals through uneven scales, but turn them inside out in a mirror.
    let cofactors = mat3x3f(cross(y, z), cross(z, x), cross(x, y));
    let handedness = select(1.0, -1.0, dot(x, cofactors[0]) < 0.0);
    let material = instance_materials[material_slot];

    var out: Fragment;
    out.position = relative_position(in, model_from_part);
    out.clip = clip_from_relative * vec4f(out.position, 1.0);
    out.normal = unit_or_zero(cofactors * in.normal) * handedness;
    out.uv = in.uv;
    out.tangent = vec4f(unit_or_zero(mat3x3f(x, y, z) * in.tangent.xyz), in.tangent.w * handedness);
    out.color = in.color * part.color * material.color;
    out.emissive = material.emissive.rgb;
    out.finish = mix(vec2f(part.metallic, part.roughness), material.finish.xy, material.finish.z);
    return out;
}

// `across` and `down` are the changes of position from pixel to pixel.
fn bend_normal(in: Fragment, normal: vec3f, across: vec3f, down: vec3f) -> vec3f {
    let uv = mapped(2, in.uv);
    let bend = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
    let a = cross(down, normal);
    let b = cross(normal, across);
    let side = sign(dot(across, a));
    let uv_across = dpdx(uv);
    let uv_down = dpdy(uv);
    var right = unit_or_zero(a * uv_across.x + b * uv_down.x) * side;
    var up = unit_or_zero(a * uv_across.y + b * uv_down.y) * -side;
    if in.tangent.w != 0.0 {
        right = unit_or_zero(in.tangent.xyz - normal * dot(normal, in.tangent.xyz));
        up = cross(normal, right) * sign(in.tangent.w);
    }
    return normalize((right * bend.x + up * bend.y) * part.normal_scale + normal * max(bend.z, 1e-3));
}

@fragment
fn lit_fragment(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    var color = in.color;
    if HAS_COLOR_MAP {
        color *= textureSample(color_map, color_sampler, mapped(0, in.uv));
    }
    let side = select(-1.0, 1.0, front);
    let across = dpdx(in.position);
    let down = dpdy(in.position);
    let flat = unit_or_zero(cross(down, across)) * side;
    let face = select(flat, unit_or_zero(in.normal), dot(in.normal, in.normal) > 1e-8);

    var normal = face;
    var finish = in.finish;
    var occlusion = 1.0;
    var emissive = part.emissive;
    if HAS_OTHER_MAPS {
        finish *= textureSample(finish_map, finish_sampler, mapped(1, in.uv)).bg;
        normal = bend_normal(in, face, across, down);
        occlusion = mix(1.0, textureSample(occlusion_map, occlusion_sampler, mapped(3, in.uv)).r, part.occlusion_strength);
        emissive *= textureSample(emissive_map, emissive_sampler, mapped(4, in.uv)).rgb;
    }
    if CUTOUT && color.a < part.cutoff {
        discard;
    }
    let alpha = select(1.0, saturate(color.a), BLEND);
    if UNLIT {
        return vec4f(color.rgb + in.emissive, alpha);
    }

    let metallic = saturate(finish.x);
    var s: Shading;
    s.position = in.position;
    s.normal = normal * side;
    s.to_eye = select(unit_or_zero(-in.position), -frame.forward, frame.orthographic != 0u);
    s.diffuse = color.rgb * (1.0 - metallic);
    s.reflectance = mix(vec3f(0.04), color.rgb, metallic);
    s.roughness = clamp(finish.y, 0.06, 1.0);
    return vec4f(tone_map(shade(s, face * side, occlusion, in.clip.xy) + emissive + in.emissive), alpha);
}

// Shadow maps and the selection's mask need only the shape.
struct Silhouette {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) alpha: f32,
}

fn silhouette_vertex(in: Vertex, model_from_part: mat4x4f, material_slot: u32) -> Silhouette {
    let clip = clip_from_relative * vec4f(relative_position(in, model_from_part), 1.0);
    if CUTOUT {
        return Silhouette(clip, mapped(0, in.uv), in.color.a * part.color.a * instance_materials[material_slot].color.a);
    }
    return Silhouette(clip, vec2f(0.0), 1.0);
}

fn cut_out(in: Silhouette) {
    if CUTOUT {
        if in.alpha * textureSample(color_map, color_sampler, in.uv).a < part.cutoff {
            discard;
        }
    }
}

@fragment
fn shadow_fragment(in: Silhouette) {
    cut_out(in);
}

@fragment
fn mask_fragment(in: Silhouette) -> @location(0) vec4f {
    cut_out(in);
    return vec4f(1.0);
}

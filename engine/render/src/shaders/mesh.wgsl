// Instanced meshes. An instance is only its entity's slot, which indexes the stage's columns.

struct InstanceMaterial {
    color: vec4f,
    emissive: vec3f,
    parameters: f32,
    // Metallic and roughness, unless they are negative.
    finish: vec2f,
    uv_offset: vec2f,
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
override HAS_SHADER: bool = false;
override DECAL: bool = false;
override SPRITE: bool = false;
// 1 faces the camera, and 2 does so upright.
override BILLBOARD: u32 = 0u;

@group(2) @binding(7) var scene_depth: texture_depth_2d;

struct MeshVertex {
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec4f,
    @location(3) tangent: vec4f,
    @location(4) color: vec4f,
    @location(5) slot: u32,
}

// For a sprite, `uv.zw` is the corner of its frame. For a decal, `position` is its centre, and
// `normal`, `tangent` and `uv` are the rows of the matrix into its cube.
struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec4f,
    @location(3) tangent: vec4f,
    @location(4) color: vec4f,
    @location(5) @interpolate(flat) emissive: vec3f,
    // Metallic, roughness, and the block of its shader's parameters.
    @location(6) @interpolate(flat) finish: vec3f,
}

fn placement(slot: u32) -> mat3x4f {
    if BILLBOARD == 0u {
        return placements[slot];
    }
    let own = transpose(placements[slot]);
    var right = frame.right;
    var up = frame.up;
    if BILLBOARD == 2u {
        up = vec3f(0.0, 1.0, 0.0);
        right = unit_or_zero(vec3f(right.x, 0.0, right.z));
    } else if length(own[1].xy) > 0.5 * length(own[1]) {
        let roll = normalize(own[1].xy);
        right = frame.right * roll.y - frame.up * roll.x;
        up = frame.right * roll.x + frame.up * roll.y;
    }
    return transpose(mat4x3f(right * length(own[0]), up * length(own[1]), cross(right, up), own[3]));
}

fn relative_origin(rows: mat3x4f) -> vec3f {
    return vec3f(rows[0].w, rows[1].w, rows[2].w) - frame.eye;
}

fn relative_position(in: MeshVertex, model_from_part: mat4x4f) -> vec3f {
    let rows = placement(in.slot);
    return vec4f((model_from_part * vec4f(in.position, 1.0)).xyz, 0.0) * rows + relative_origin(rows);
}

fn begin_shader(parameters: f32) {
    time = frame.time;
    load_parameters(u32(parameters));
}

fn mapped(index: i32, uv: vec4f) -> vec2f {
    let mapping = part.mappings[index];
    let point = vec3f(mix(uv.xy, uv.zw, mapping.u.w), 1.0);
    return vec2f(dot(mapping.u.xyz, point), dot(mapping.v.xyz, point));
}

fn lit_vertex(in: MeshVertex, model_from_part: mat4x4f, material_slot: u32) -> Fragment {
    let rows = placement(in.slot);
    let x = model_from_part[0] * rows;
    let y = model_from_part[1] * rows;
    let z = model_from_part[2] * rows;
    // Cofactors carry normals through uneven scales, but turn them inside out in a mirror.
    let cofactors = mat3x3f(cross(y, z), cross(z, x), cross(x, y));
    let handedness = select(1.0, -1.0, dot(x, cofactors[0]) < 0.0);
    let material = instance_materials[material_slot];

    var out: Fragment;
    out.position = relative_position(in, model_from_part);
    out.normal = unit_or_zero(cofactors * in.normal) * handedness;
    out.uv = vec4f(in.uv.xy + material.uv_offset, select(in.uv.zw, material.uv_offset, SPRITE));
    out.tangent = vec4f(unit_or_zero(mat3x3f(x, y, z) * in.tangent.xyz), in.tangent.w * handedness);
    out.color = in.color * part.color * material.color;
    out.emissive = material.emissive;
    out.finish = vec3f(select(material.finish, vec2f(part.metallic, part.roughness), material.finish.x < 0.0), material.parameters);
    if HAS_SHADER && !DECAL {
        begin_shader(material.parameters);
        let world = out.position + frame.eye;
        let moved = author_vertex(Vertex(world, out.normal, out.uv.xy, out.color, in.position, relative_origin(rows) + frame.eye));
        out.position += moved.position - world;
        out.normal = moved.normal;
        out.uv = vec4f(moved.uv, out.uv.zw);
        out.color = moved.color;
    }
    out.clip = clip_from_relative * vec4f(out.position, 1.0);
    if DECAL {
        let inverse = cofactors * (1.0 / dot(x, cofactors[0]));
        out.position = relative_origin(rows);
        out.normal = inverse[0];
        out.tangent = vec4f(inverse[1], 0.0);
        out.uv = vec4f(inverse[2], 0.0);
    }
    return out;
}

// The point of the solid scene that a decal's pixel shows, with no alpha if the decal misses it.
fn projected(in: Fragment) -> Fragment {
    var out = in;
    out.position = position_at(in.clip.xy / frame.size, max(textureLoad(scene_depth, vec2i(in.clip.xy), 0), 1e-6));
    let local = (out.position - in.position) * mat3x3f(in.normal, in.tangent.xyz, in.uv.xyz);
    let face = unit_or_zero(cross(dpdy(out.position), dpdx(out.position)));
    let cover = smoothstep(0.1, 0.4, dot(face, unit_or_zero(in.tangent.xyz))) * saturate(10.0 - 20.0 * abs(local.y));
    out.color.a *= select(0.0, cover, all(abs(local) <= vec3f(0.5)));
    out.normal = face;
    out.tangent = vec4f(0.0);
    out.uv = local.xzxz + 0.5;
    return out;
}

// A sprite's samples stay half a texel inside its frame, so that its neighbours do not bleed in.
fn color_uv(uv: vec4f) -> vec2f {
    if !SPRITE {
        return mapped(0, uv);
    }
    let frame_size = vec2f(part.mappings[0].u.x, part.mappings[0].v.y) * vec2f(textureDimensions(color_map));
    let inset = min(0.5 / frame_size, vec2f(0.5));
    return mapped(0, clamp(uv.xy, uv.zw + inset, uv.zw + 1.0 - inset).xyxy);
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

struct SurfacePoint {
    surface: Surface,
    position: vec3f,
    // The mesh's own normal, on the side that is seen.
    face: vec3f,
}

fn surface_point(fragment: Fragment, front: bool) -> SurfacePoint {
    var in = fragment;
    if DECAL {
        in = projected(fragment);
    }
    var s: Surface;
    s.color = in.color;
    if HAS_COLOR_MAP {
        s.color *= textureSample(color_map, color_sampler, color_uv(in.uv));
    }
    let side = select(-1.0, 1.0, front || DECAL);
    let across = dpdx(in.position);
    let down = dpdy(in.position);
    let flat = unit_or_zero(cross(down, across)) * side;
    let face = select(flat, unit_or_zero(in.normal), dot(in.normal, in.normal) > 1e-8);

    var finish = in.finish.xy;
    s.normal = face;
    s.occlusion = 1.0;
    s.emissive = part.emissive;
    if HAS_OTHER_MAPS {
        finish *= textureSample(finish_map, finish_sampler, mapped(1, in.uv)).bg;
        s.normal = bend_normal(in, face, across, down);
        s.occlusion = mix(1.0, textureSample(occlusion_map, occlusion_sampler, mapped(3, in.uv)).r, part.occlusion_strength);
        s.emissive *= textureSample(emissive_map, emissive_sampler, mapped(4, in.uv)).rgb;
    }
    s.normal *= side;
    s.emissive = select(s.emissive, vec3f(0.0), UNLIT) + select(in.emissive, in.emissive * s.color.rgb, DECAL);
    s.metallic = finish.x;
    s.roughness = finish.y;
    s.to_eye = towards_eye(in.position);
    if HAS_SHADER {
        s.position = in.position + frame.eye;
        s.uv = in.uv.xy;
        s.screen_uv = in.clip.xy / frame.size;
        begin_shader(in.finish.z);
        s = author_surface(s);
        s.normal = unit_or_zero(s.normal);
    }
    if (CUTOUT && s.color.a < part.cutoff) || (DECAL && in.color.a <= 0.0) {
        discard;
    }
    return SurfacePoint(s, in.position, face * side);
}

@fragment
fn lit_fragment(in: Fragment, @builtin(front_facing) front: bool) -> Output {
    let point = surface_point(in, front);
    let color = point.surface.color;
    let alpha = select(1.0, saturate(color.a), BLEND);
    if UNLIT {
        return output(vec4f(color.rgb + point.surface.emissive, alpha), point.position, false);
    }

    let metallic = saturate(point.surface.metallic);
    var s: Shading;
    s.position = point.position;
    s.normal = point.surface.normal;
    s.to_eye = towards_eye(point.position);
    s.diffuse = color.rgb * (1.0 - metallic);
    s.reflectance = mix(vec3f(0.04), color.rgb, metallic);
    s.roughness = clamp(point.surface.roughness, 0.06, 1.0);
    var occlusion = point.surface.occlusion;
    if HAS_ENVIRONMENT && (DECAL || !BLEND) && frame.occlusion_strength > 0.0 {
        let texel = 1.0 / vec2f(textureDimensions(screen_occlusion));
        let uv = clamp((in.clip.xy + 0.5) * 0.5 * texel, 0.5 * texel, 1.0 - 0.5 * texel);
        occlusion *= textureSampleLevel(screen_occlusion, panorama_sampler, uv, 0.0).r;
    }
    return output(vec4f(shade(s, point.face, occlusion, in.clip.xy) + point.surface.emissive, alpha), point.position, true);
}

// The shape of a sprite, or of what has a shader, takes all of its surface to know.
@fragment
fn shaped_fragment(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let alpha = surface_point(in, front).surface.color.a;
    return vec4f(select(1.0, saturate(alpha * 2.0), SPRITE));
}

// Shadow maps, the depth pass and the selection's mask need only the shape.
struct Silhouette {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) alpha: f32,
}

fn silhouette_vertex(in: MeshVertex, model_from_part: mat4x4f, material_slot: u32) -> Silhouette {
    let clip = clip_from_relative * vec4f(relative_position(in, model_from_part), 1.0);
    if CUTOUT {
        let material = instance_materials[material_slot];
        return Silhouette(clip, mapped(0, in.uv + vec4f(material.uv_offset, 0.0, 0.0)), in.color.a * part.color.a * material.color.a);
    }
    return Silhouette(clip, vec2f(0.0), 1.0);
}

@fragment
fn silhouette_fragment(in: Silhouette) -> @location(0) vec4f {
    if CUTOUT {
        if in.alpha * textureSample(color_map, color_sampler, in.uv).a < part.cutoff {
            discard;
        }
    }
    return vec4f(1.0);
}

// The three ways that a part is placed in its model, for each of the two kinds of pass.

@group(0) @binding(6) var<storage> poses: array<mat3x4f>;
// For each vertex and then each target: three floats for its position, and three for its normal.
@group(1) @binding(11) var<storage> morph_offsets: array<f32>;

struct Influence {
    @location(7) joints: vec4u,
    @location(8) weights: vec4f,
}

fn from_rows(rows: mat3x4f) -> mat4x4f {
    return transpose(mat4x4f(rows[0], rows[1], rows[2], vec4f(0.0, 0.0, 0.0, 1.0)));
}

fn pose_float(pose: u32, index: u32) -> f32 {
    return poses[pose + index / 12u][index % 12u / 4u][index % 4u];
}

fn morph_offset(at: u32) -> vec3f {
    return vec3f(morph_offsets[at], morph_offsets[at + 1u], morph_offsets[at + 2u]);
}

fn morphed(in: MeshVertex, pose: u32) -> MeshVertex {
    var out = in;
    for (var index = 0u; index < part.weight_count; index++) {
        let weight = pose_float(pose, part.first_weight + index);
        if weight != 0.0 {
            let at = (in.index * part.weight_count + index) * 6u;
            out.position += morph_offset(at) * weight;
            out.normal += morph_offset(at + 3u) * weight;
        }
    }
    return out;
}

fn posed_material(in: MeshVertex, pose: u32) -> u32 {
    return select(in.slot, u32(pose_float(pose, part.material)), part.material != 0u);
}

fn rigid(pose: u32) -> mat4x4f {
    return from_rows(poses[pose + part.first_matrix]);
}

fn skinned(pose: u32, influence: Influence) -> mat4x4f {
    let at = influence.joints + pose + part.first_matrix;
    let share = influence.weights;
    return from_rows(poses[at.x] * share.x + poses[at.y] * share.y + poses[at.z] * share.z + poses[at.w] * share.w);
}

@vertex
fn still_lit(in: MeshVertex) -> Fragment {
    return lit_vertex(in, part.model_from_part, in.slot);
}

@vertex
fn rigid_lit(in: MeshVertex, @location(6) pose: u32) -> Fragment {
    return lit_vertex(morphed(in, pose), rigid(pose), posed_material(in, pose));
}

@vertex
fn skinned_lit(in: MeshVertex, @location(6) pose: u32, influence: Influence) -> Fragment {
    return lit_vertex(morphed(in, pose), skinned(pose, influence), posed_material(in, pose));
}

@vertex
fn still_silhouette(in: MeshVertex) -> Silhouette {
    return silhouette_vertex(in, part.model_from_part, in.slot);
}

@vertex
fn rigid_silhouette(in: MeshVertex, @location(6) pose: u32) -> Silhouette {
    return silhouette_vertex(morphed(in, pose), rigid(pose), posed_material(in, pose));
}

@vertex
fn skinned_silhouette(in: MeshVertex, @location(6) pose: u32, influence: Influence) -> Silhouette {
    return silhouette_vertex(morphed(in, pose), skinned(pose, influence), posed_material(in, pose));
}

// The three ways that a part is placed in its model, for each of the two kinds of pass.

@group(0) @binding(6) var<storage> poses: array<mat3x4f>;

struct Influence {
    @location(7) joints: vec4u,
    @location(8) weights: vec4f,
}

fn from_rows(rows: mat3x4f) -> mat4x4f {
    return transpose(mat4x4f(rows[0], rows[1], rows[2], vec4f(0.0, 0.0, 0.0, 1.0)));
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
fn still_lit(in: Vertex) -> Fragment {
    return lit_vertex(in, part.model_from_part);
}

@vertex
fn rigid_lit(in: Vertex, @location(6) pose: u32) -> Fragment {
    return lit_vertex(in, rigid(pose));
}

@vertex
fn skinned_lit(in: Vertex, @location(6) pose: u32, influence: Influence) -> Fragment {
    return lit_vertex(in, skinned(pose, influence));
}

@vertex
fn still_silhouette(in: Vertex) -> Silhouette {
    return silhouette_vertex(in, part.model_from_part);
}

@vertex
fn rigid_silhouette(in: Vertex, @location(6) pose: u32) -> Silhouette {
    return silhouette_vertex(in, rigid(pose));
}

@vertex
fn skinned_silhouette(in: Vertex, @location(6) pose: u32, influence: Influence) -> Silhouette {
    return silhouette_vertex(in, skinned(pose, influence));
}

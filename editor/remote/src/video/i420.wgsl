// sRGB to I420, with BT.601's matrix and limited range. Each invocation takes 8 by 2 pixels, so that
// it writes whole words of all three planes.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var<storage, read_write> planes: array<u32>;

const TO_Y = vec3f(65.481, 128.553, 24.966) / 255.0;
const TO_U = vec3f(-37.797, -74.203, 112.0) / 255.0;
const TO_V = vec3f(112.0, -93.786, -18.214) / 255.0;

// Four pixels of a row, as columns.
fn four(at: vec2u) -> mat4x3f {
    let last = textureDimensions(picture) - 1u;
    return mat4x3f(
        textureLoad(picture, min(at, last), 0).rgb,
        textureLoad(picture, min(at + vec2u(1u, 0u), last), 0).rgb,
        textureLoad(picture, min(at + vec2u(2u, 0u), last), 0).rgb,
        textureLoad(picture, min(at + vec2u(3u, 0u), last), 0).rgb,
    );
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(picture);
    let blocks = vec2u((size.x + 7u) / 8u, size.y / 2u);
    if any(id.xy >= blocks) {
        return;
    }
    var sums = array<mat4x3f, 2>();
    for (var quad = 0u; quad < 4u; quad++) {
        let word = id.xy * 2u + vec2u(quad % 2u, quad / 2u);
        let pixels = four(word * vec2u(4u, 1u));
        planes[word.y * blocks.x * 2u + word.x] = pack4x8unorm(TO_Y * pixels + 16.0 / 255.0);
        sums[quad % 2u] += pixels;
    }
    let means = 0.25 * mat4x3f(
        sums[0][0] + sums[0][1],
        sums[0][2] + sums[0][3],
        sums[1][0] + sums[1][1],
        sums[1][2] + sums[1][3],
    );
    let count = blocks.x * blocks.y;
    let block = id.y * blocks.x + id.x;
    planes[count * 4u + block] = pack4x8unorm(TO_U * means + 128.0 / 255.0);
    planes[count * 5u + block] = pack4x8unorm(TO_V * means + 128.0 / 255.0);
}

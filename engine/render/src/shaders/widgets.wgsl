// The game's interface. It is drawn through a view that does not encode, so colours leave as sRGB,
// premultiplied.

@group(1) @binding(0) var glyphs: texture_2d<f32>;
@group(1) @binding(1) var image: texture_2d<f32>;
@group(1) @binding(2) var smooth_sampler: sampler;

const IMAGE = 1u;
const GLYPH = 2u;
const COLORED_GLYPH = 3u;

struct Quad {
    // The corners of the pixels to cover.
    @location(0) rect: vec4f,
    // The corners of the rounded shape, or of a glyph in its texture.
    @location(1) source: vec4f,
    // Linear, with straight alpha.
    @location(2) color: vec4f,
    // The radius, the height of a shaded lower lip, and the width of a hollow shape's edge or a
    // glyph's contrast.
    @location(3) style: vec3f,
    @location(4) kind: u32,
    // The corners of the pixels that may be drawn.
    @location(5) clip: vec4f,
    // The width of the border that is not stretched: on the screen, and in the picture.
    @location(6) slice: vec2f,
}

struct Fragment {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) source: vec4f,
    @location(2) @interpolate(flat) color: vec4f,
    @location(3) @interpolate(flat) style: vec3f,
    @location(4) @interpolate(flat) kind: u32,
    @location(5) @interpolate(flat) slice: vec2f,
}

fn encode(linear: vec3f) -> vec3f {
    let color = saturate(linear);
    return select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3f(0.0031308));
}

@vertex
fn widget_vertex(quad: Quad, @builtin(vertex_index) index: u32) -> Fragment {
    let corner = select(quad.rect.xy, quad.rect.zw, vec2((index & 1u) != 0u, index > 1u));
    let pixel = clamp(corner, quad.clip.xy, quad.clip.zw);
    let across = (pixel - quad.rect.xy) / (quad.rect.zw - quad.rect.xy);
    return Fragment(
        vec4f((pixel / frame.size - 0.5) * vec2f(2.0, -2.0), 0.0, 1.0),
        select(across, mix(quad.source.xy, quad.source.zw, across), quad.kind >= GLYPH),
        quad.source,
        vec4f(encode(quad.color.rgb), 1.0) * quad.color.a,
        quad.style,
        quad.kind,
        quad.slice,
    );
}

// How far a point is inside a rounded rectangle.
fn depth_in(rect: vec4f, radius: f32, point: vec2f) -> f32 {
    let beyond = max(rect.xy - point, point - rect.zw) + radius;
    return radius - length(max(beyond, vec2f(0.0))) - min(max(beyond.x, beyond.y), 0.0);
}

// Stretches only the middle of a picture.
fn sliced(in: Fragment) -> vec2f {
    let size = in.source.zw - in.source.xy;
    let outer = max(min(vec2f(in.slice.x), size * 0.499), vec2f(1e-6)) / size;
    let inner = min(in.slice.y / vec2f(textureDimensions(image)), vec2f(0.5));
    let middle = saturate((in.uv - outer) / (1.0 - 2.0 * outer));
    return (saturate(in.uv / outer) + 1.0 - saturate((1.0 - in.uv) / outer)) * inner + middle * (1.0 - 2.0 * inner);
}

@fragment
fn widget_fragment(in: Fragment) -> @location(0) vec4f {
    let uv = select(in.uv, sliced(in), in.slice.x > 0.0);
    let across = dpdx(uv);
    let down = dpdy(uv);
    if in.kind == GLYPH {
        let coverage = textureSampleLevel(glyphs, smooth_sampler, in.uv, 0.0).a;
        return in.color * saturate((coverage - 0.5) * in.style.z + 0.5);
    }
    if in.kind == COLORED_GLYPH {
        return textureSampleLevel(glyphs, smooth_sampler, in.uv, 0.0) * in.color.a;
    }
    var color = in.color;
    if in.kind == IMAGE {
        color *= textureSampleGrad(image, smooth_sampler, uv, across, down);
    }
    let depth = depth_in(in.source, in.style.x, in.pixel.xy);
    var coverage = saturate(depth + 0.5);
    if in.style.z > 0.0 {
        coverage -= saturate(depth - in.style.z + 0.5);
    }
    if in.style.y > 0.0 {
        let face = vec4f(in.source.x - 0.5, -1e6, in.source.z + 0.5, in.source.w - in.style.y);
        let lit = saturate(depth_in(face, in.style.x, in.pixel.xy) + 0.5);
        color = vec4f(color.rgb * mix(0.68, 1.0, lit), color.a);
    }
    return color * coverage;
}

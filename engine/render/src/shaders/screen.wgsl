// The passes that cover a whole texture. Most read the one before.

@group(1) @binding(0) var source: texture_2d<f32>;
@group(1) @binding(1) var source_sampler: sampler;
@group(2) @binding(0) var scene_depth: texture_depth_2d;

struct Cover {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) level: u32,
}

@vertex
fn cover_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) level: u32) -> Cover {
    let corner = screen_corner(index);
    return Cover(vec4f(corner, 0.0, 1.0), corner * vec2f(0.5, -0.5) + 0.5, level);
}

fn picture_at(uv: vec2f) -> vec4f {
    return textureSampleLevel(source, source_sampler, uv, 0.0);
}

fn seen_in(pixel: vec2i) -> vec3f {
    let inside = clamp(pixel, vec2i(0), vec2i(frame.size) - 1);
    // The sky's depth of 0 is too far for a float to say where.
    return position_at((vec2f(inside) + 0.5) / frame.size, max(textureLoad(scene_depth, inside, 0), 1e-6));
}

fn depth_at(uv: vec2f) -> f32 {
    return dot(seen_in(vec2i(uv * frame.size)), frame.forward);
}

@fragment
fn copy_fragment(in: Cover) -> @location(0) vec4f {
    return picture_at(in.uv);
}

// Colours what is outside the mask but within a few pixels of it.
@fragment
fn outline_fragment(in: Cover) -> @location(0) vec4f {
    var near = 0.0;
    for (var i = 0; i < 12; i++) {
        let angle = f32(i) * PI / 6.0;
        let offset = vec2f(cos(angle), sin(angle)) * frame.outline_pixels / frame.size;
        near += picture_at(in.uv + offset).r;
    }
    let inside = picture_at(in.uv).r;
    return vec4f(frame.outline_color, saturate(near * 0.7) * (1.0 - inside));
}

// The mean of a 3 by 3 tent of samples, a texel apart.
fn blurred(uv: vec2f) -> vec3f {
    let texel = 1.0 / vec2f(textureDimensions(source));
    var sum = vec3f(0.0);
    for (var i = 0; i < 9; i++) {
        let offset = vec2f(f32(i % 3 - 1), f32(i / 3 - 1));
        sum += picture_at(uv + offset * texel).rgb * (2.0 - abs(offset.x)) * (2.0 - abs(offset.y));
    }
    return sum / 16.0;
}

// Bloom halves the glow again and again, and then blends each size into the one above.
@fragment
fn blur_fragment(in: Cover) -> @location(0) vec4f {
    return vec4f(blurred(in.uv), frame.bloom_spread);
}

@fragment
fn bloom_fragment(in: Cover) -> @location(0) vec4f {
    return vec4f(1.0 - exp(-blurred(in.uv) * frame.bloom_intensity), 0.0);
}

// Of the changes to the two neighbours, the one that is less likely to cross an edge.
fn slope(pixel: vec2i, here: vec3f, step: vec2i) -> vec3f {
    let ahead = seen_in(pixel + step) - here;
    let behind = here - seen_in(pixel - step);
    let lengths = vec2f(dot(ahead, ahead), dot(behind, behind));
    return select(behind, ahead, lengths.y == 0.0 || (lengths.x > 0.0 && lengths.x < lengths.y));
}

// At half size: how far above this point's plane those round it rise. The spiral of samples is
// turned differently in each of 4 by 4 pixels, which the next pass averages.
@fragment
fn occlusion_fragment(in: Cover) -> @location(0) vec4f {
    let pixel = vec2i(in.clip.xy) * 2;
    let here = seen_in(pixel);
    let normal = unit_or_zero(cross(slope(pixel, here, vec2i(0, 1)), slope(pixel, here, vec2i(1, 0))));
    let middle = clip_from_relative * vec4f(here, 1.0);
    let edge = clip_from_relative * vec4f(here + frame.up * frame.occlusion_radius, 1.0);
    let reach = min(abs(edge.y - middle.y) / middle.w * 0.5, 0.15) * frame.size.y;
    let cell = vec2u(in.clip.xy) & vec2u(3u);
    let turn = f32(reverseBits(cell.y * 4u + cell.x) >> 28u) / 16.0;
    var sum = 0.0;
    for (var i = 0; i < 10; i++) {
        let angle = (f32(i) * 0.381966 + turn) * 2.0 * PI;
        let offset = vec2f(cos(angle), sin(angle)) * (1.0 + reach * (f32(i) + fract(turn * 5.0)) / 10.0);
        let way = seen_in(pixel + vec2i(round(offset))) - here;
        let nearness = saturate(1.0 - dot(way, way) / (2.0 * frame.occlusion_radius * frame.occlusion_radius));
        sum += saturate(dot(unit_or_zero(way), normal) - 0.1) * nearness;
    }
    return vec4f(exp(-sum * 0.45 * frame.occlusion_strength));
}

@fragment
fn occlusion_blur_fragment(in: Cover) -> @location(0) vec4f {
    let pixel = vec2i(in.clip.xy);
    let depth = dot(seen_in(pixel * 2), frame.forward);
    var sum = vec2f(0.0);
    for (var i = 0; i < 16; i++) {
        let other = clamp(pixel + vec2i(i % 4 - 2, i / 4 - 2), vec2i(0), vec2i(textureDimensions(source)) - 1);
        let gap = abs(dot(seen_in(other * 2), frame.forward) - depth);
        sum += vec2f(textureLoad(source, other, 0).r, 1.0) * max(1.0 - gap / frame.occlusion_radius, 1e-3);
    }
    return vec4f(sum.x / sum.y);
}

// One level of the reflections: the panorama under a lobe that widens to the cosine. Each sample
// reads the mipmap whose texels are as large as its share of the lobe.
@fragment
fn reflections_fragment(in: Cover) -> @location(0) vec4f {
    const SAMPLES = 96;
    let angles = (in.uv - vec2f(0.5, 0.0)) * vec2f(2.0 * PI, PI);
    let east = vec3f(cos(angles.x), 0.0, sin(angles.x));
    let normal = vec3f(east.z * sin(angles.y), cos(angles.y), -east.x * sin(angles.y));
    let size = vec2f(textureDimensions(source));
    if in.level == 0u {
        return textureSampleLevel(source, source_sampler, in.uv, max(log2(size.x / 512.0), 0.0));
    }
    let power = pow(5.0, 5.0 - f32(in.level));
    var sum = vec3f(0.0);
    for (var i = 0; i < SAMPLES; i++) {
        let height = pow((f32(i) + 0.5) / f32(SAMPLES), 1.0 / (power + 1.0));
        let around = f32(i) * 2.399963;
        let sideways = (east * cos(around) + cross(normal, east) * sin(around)) * sqrt(1.0 - height * height);
        let share = 2.0 * PI / (f32(SAMPLES) * (power + 1.0) * pow(height, power));
        let level = 0.5 * log2(share * size.x * size.y / (4.0 * PI)) + 0.5;
        sum += textureSampleLevel(source, source_sampler, panorama_uv(normal * height + sideways), max(level, 0.0)).rgb;
    }
    return vec4f(sum / f32(SAMPLES), 1.0);
}

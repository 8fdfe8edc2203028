// The sky and the editor's grid.

struct Screen {
    @builtin(position) clip: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn screen_vertex(@builtin(vertex_index) index: u32) -> Screen {
    let corner = screen_corner(index);
    var direction = (frame.relative_from_clip * vec4f(corner, 1.0, 1.0)).xyz;
    if frame.orthographic != 0u {
        // Parallel rays would all see one colour, so the sky is seen as through a long lens.
        let right = normalize(frame.relative_from_clip[0].xyz);
        let up = normalize(frame.relative_from_clip[1].xyz);
        direction = frame.forward + (right * corner.x + up * corner.y) * 0.2;
    }
    return Screen(vec4f(corner, 0.0, 1.0), direction);
}

@fragment
fn sky_fragment(in: Screen) -> Output {
    let direction = normalize(in.direction);
    let gap = 1.0 - dot(direction, frame.suns[0].towards.xyz);
    let glow = 0.0012 / (gap + 0.006) + 4.0 * smoothstep(0.00022, 0.00014, gap);
    let sun = frame.suns[0].color.rgb * glow * saturate(direction.y * 30.0);
    var light = sky(direction) + sun;
    if has_panorama() {
        light = sky_light(panorama, direction, 0.0);
    }
    let out = output(vec4f(light, 1.0), direction * 1e4, true);
    let color = out.color.rgb;
    // About one sRGB step of noise hides the gradient's bands.
    let noise = fract(dot(in.clip.xy, vec2f(0.7548777, 0.5698403))) - 0.5;
    return Output(vec4f(color + sqrt(color) * noise / 128.0, 1.0), out.glow);
}

struct Ground {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
}

// A square that follows the eye, and fades out before its edge.
@vertex
fn grid_vertex(@builtin(vertex_index) index: u32) -> Ground {
    let corner = (vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0) * frame.grid_reach;
    let position = vec3f(corner.x, -frame.eye.y, corner.y);
    return Ground(clip_from_relative * vec4f(position, 1.0), position);
}

// The cover of lines a pixel wide, which fade as they crowd together.
fn grid_lines(point: vec2f, pixel: vec2f, spacing: f32) -> f32 {
    let away = abs(fract(point / spacing + 0.5) - 0.5) * spacing / pixel;
    let cover = saturate(1.0 - away) * smoothstep(vec2f(2.0), vec2f(14.0), spacing / pixel);
    return max(cover.x, cover.y);
}

@fragment
fn grid_fragment(in: Ground) -> Output {
    let point = in.position.xz + frame.eye.xz;
    let across = dpdx(in.position.xz);
    let down = dpdy(in.position.xz);
    let pixel = max(sqrt(across * across + down * down), vec2f(1e-9));
    // Three spacings, each ten times the last, hand over to one another as the eye rises.
    let spacing = pow(10.0, floor(frame.grid_level));
    let rise = fract(frame.grid_level);
    let fine = grid_lines(point, pixel, spacing) * 0.2 * (1.0 - rise);
    let middle = grid_lines(point, pixel, spacing * 10.0) * mix(0.4, 0.2, rise);
    let coarse = grid_lines(point, pixel, spacing * 100.0) * 0.4;
    let axes = saturate(1.3 - abs(point) / pixel) * 0.85;
    var color = mix(vec3f(0.5), vec3f(0.1, 0.3, 0.95), saturate(axes.x * 4.0));
    color = mix(color, vec3f(0.85, 0.1, 0.1), saturate(axes.y * 4.0));
    let cover = max(max(fine, max(middle, coarse)), max(axes.x, axes.y));
    let fade = 1.0 - saturate(length(in.position.xz) / frame.grid_reach);
    return Output(vec4f(color, cover * fade * fade * fade), vec4f(0.0));
}

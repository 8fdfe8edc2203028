// A particle has no state. Its place at any age follows from its birth and its random numbers, so a
// frame needs no earlier one, and a trail is the same path at earlier ages.

struct Emitter {
    gravity: vec3f,
    drag: f32,
    shape_size: vec3f,
    shape: u32,
    lifetime: f32,
    variation: f32,
    spread_cosine: f32,
    speed: f32,
    turbulence: f32,
    spin: f32,
    trail: f32,
    has_image: u32,
    grid: vec2f,
    colors: array<vec4f, 32>,
    sizes: array<f32, 32>,
}

struct Batch {
    relative_from_local: mat3x4f,
    stride: vec3f,
    first_instance: u32,
    seed: u32,
    // That of its first particle.
    age: f32,
    interval: f32,
    emitter: u32,
}

@group(1) @binding(0) var<storage> emitters: array<Emitter>;
@group(1) @binding(1) var<storage> batches: array<Batch>;
@group(1) @binding(2) var image: texture_2d<f32>;
@group(1) @binding(3) var image_sampler: sampler;

const TRAIL_SEGMENTS = 8.0;

struct Particle {
    emitter: u32,
    start: vec3f,
    velocity: vec3f,
    age: f32,
    lifetime: f32,
    scale: f32,
    dice: vec3f,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // From -1 to 1 across it, and then its place in the picture.
    @location(1) uv: vec4f,
    @location(2) color: vec4f,
    @location(3) @interpolate(flat) has_image: u32,
}

// Three numbers from 0 to 1, by Jarzynski and Olano's PCG hash.
fn random(seed: u32, draw: u32) -> vec3f {
    var v = vec3u(seed, draw, 0x9e37u) * 1664525u + 1013904223u;
    for (var round = 0; round < 2; round++) {
        v.x += v.y * v.z;
        v.y += v.z * v.x;
        v.z += v.x * v.y;
        v ^= v >> vec3u(16u);
    }
    return vec3f(v >> vec3u(8u)) / 16777216.0;
}

// A direction within a cone round +Y.
fn in_cone(dice: vec2f, cosine: f32) -> vec3f {
    let height = mix(1.0, cosine, dice.x);
    let width = sqrt(saturate(1.0 - height * height));
    return vec3f(cos(dice.y * 2.0 * PI) * width, height, sin(dice.y * 2.0 * PI) * width);
}

fn in_shape(emitter: u32, dice: vec3f) -> vec3f {
    let size = emitters[emitter].shape_size;
    let circle = in_cone(vec2f(1.0, dice.y), 0.0);
    switch emitters[emitter].shape {
        case 1u { return (dice - 0.5) * size; }
        case 2u { return select(in_cone(dice.xy, -1.0) * pow(dice.z, 1.0 / 3.0), circle * sqrt(dice.z), size.y == 0.0) * 0.5 * size; }
        case 3u { return circle * 0.5 * size; }
        default { return vec3f(0.0); }
    }
}

fn particle(instance: u32) -> Particle {
    var low = 0u;
    var high = frame.particle_batches;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if batches[middle].first_instance <= instance {
            low = middle;
        } else {
            high = middle;
        }
    }
    let batch = batches[low];
    let index = instance - batch.first_instance;
    let seed = batch.seed + index;
    let own = 1.0 - random(seed, 0u) * emitters[batch.emitter].variation;
    let direction = in_cone(random(seed, 1u).xy, emitters[batch.emitter].spread_cosine);
    return Particle(
        batch.emitter,
        vec4f(in_shape(batch.emitter, random(seed, 2u)), 1.0) * batch.relative_from_local + batch.stride * f32(index),
        vec4f(direction * emitters[batch.emitter].speed * own.x, 0.0) * batch.relative_from_local,
        batch.age - batch.interval * f32(index),
        emitters[batch.emitter].lifetime * own.y,
        own.z,
        random(seed, 3u),
    );
}

// The exact path under gravity and drag, and a wander that starts from nothing.
fn place(p: Particle, age: f32) -> vec3f {
    let drag = emitters[p.emitter].drag;
    let slowing = drag * age;
    var coasted = age * (1.0 - slowing * 0.5);
    var fallen = age * age * (0.5 - slowing / 6.0);
    if slowing > 0.02 {
        coasted = (1.0 - exp(-slowing)) / drag;
        fallen = (age - coasted) / drag;
    }
    let phase = p.dice * 2.0 * PI;
    let wander = (sin(phase + age * (1.5 + 2.5 * p.dice.yzx)) - sin(phase)) * 0.5 * emitters[p.emitter].turbulence;
    return p.start + p.velocity * coasted + emitters[p.emitter].gravity * fallen + wander;
}

struct Look {
    color: vec4f,
    radius: f32,
}

fn look(p: Particle) -> Look {
    let at = saturate(p.age / p.lifetime) * 31.0;
    let before = min(u32(at), 30u);
    let share = at - f32(before);
    let size = mix(emitters[p.emitter].sizes[before], emitters[p.emitter].sizes[before + 1u], share);
    return Look(mix(emitters[p.emitter].colors[before], emitters[p.emitter].colors[before + 1u], share), size * p.scale * 0.5);
}

fn corner(p: Particle, position: vec3f, uv: vec4f, color: vec4f, has_image: u32) -> Fragment {
    let is_alive = p.age >= 0.0 && p.age < p.lifetime;
    let clip = select(vec4f(0.0, 0.0, -1.0, 1.0), clip_from_relative * vec4f(position, 1.0), is_alive);
    return Fragment(clip, position, uv, color, has_image);
}

@vertex
fn particle_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Fragment {
    let p = particle(instance);
    let now = look(p);
    let across = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0;
    let spin = emitters[p.emitter].spin;
    let angle = select(p.dice.x * 2.0 * PI + (p.dice.y * 2.0 - 1.0) * spin * p.age, 0.0, spin == 0.0);
    let turned = mat2x2f(cos(angle), sin(angle), -sin(angle), cos(angle)) * across * now.radius;
    let grid = emitters[p.emitter].grid;
    let cell = floor(min(p.age / p.lifetime, 0.9999) * grid.x * grid.y);
    let uv = (vec2f(cell % grid.x, floor((cell + 0.5) / grid.x)) + 0.5 + across * vec2f(0.5, -0.5)) / grid;
    let position = place(p, p.age) + frame.right * turned.x + frame.up * turned.y;
    return corner(p, position, vec4f(across, uv), now.color, emitters[p.emitter].has_image);
}

@vertex
fn trail_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Fragment {
    let p = particle(instance);
    let now = look(p);
    let back = f32(index >> 1u) / TRAIL_SEGMENTS;
    let age = p.age - back * min(emitters[p.emitter].trail, p.age);
    let middle = place(p, age);
    let side = f32(index & 1u) * 2.0 - 1.0;
    let sideways = unit_or_zero(cross(place(p, age + 0.01) - middle, towards_eye(middle)));
    let position = middle + sideways * side * now.radius * (1.0 - back);
    return corner(p, position, vec4f(side, 0.0, 0.0, 0.0), vec4f(now.color.rgb, now.color.a * (1.0 - back)), 0u);
}

@fragment
fn particle_fragment(in: Fragment) -> Output {
    let dot_cover = saturate(1.0 - dot(in.uv.xy, in.uv.xy));
    let texel = textureSample(image, image_sampler, in.uv.zw);
    let color = in.color * select(vec4f(1.0, 1.0, 1.0, dot_cover * dot_cover), texel, in.has_image != 0u);
    return output(vec4f(color.rgb, saturate(color.a)), in.position, true);
}

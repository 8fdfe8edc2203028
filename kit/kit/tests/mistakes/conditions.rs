use tenon_kit::prelude::*;

#[derive(ComponentPlugin)]
struct Lamp {
    #[attribute]
    kind: LightKind,
    #[attribute(show_if = knd == LightKind::Spot)]
    angle: f32,
    #[attribute(show_if = angle > 1.0)]
    softness: f32,
}

#[derive(ComponentPlugin)]
struct Torch {
    #[attribute]
    kind: LightKind,
    #[attribute(show_if = kind == LightKind::Laser)]
    reach: f32,
}

fn main() {}

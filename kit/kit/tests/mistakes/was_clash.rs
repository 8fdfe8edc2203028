use tenon_kit::prelude::*;

#[derive(ComponentPlugin)]
struct Spinner {
    #[attribute(was = "rate")]
    speed: f32,
    #[attribute]
    rate: f32,
}

#[derive(Attribute, Default)]
enum Gait {
    #[default]
    #[attribute(was = "Go")]
    Walk,
    #[attribute(was = "Go")]
    Run,
}

fn main() {}

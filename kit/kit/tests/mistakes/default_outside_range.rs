use tenon_kit::prelude::*;

#[derive(ComponentPlugin)]
struct Spinner {
    #[attribute(default = 400.0, range = -360.0..=360.0)]
    speed: f32,
}

#[derive(ComponentPlugin)]
struct Fan {
    #[attribute(range = 1..)]
    blades: u8,
}

fn main() {}

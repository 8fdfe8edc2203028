use tenon_kit::prelude::*;

#[derive(ComponentPlugin)]
#[plugin(verison = 2)]
struct Spinner {
    #[attribute(defualt = 1.0, range = 5, unit, step = 0.1, step = 0.2)]
    speed: f32,
}

#[derive(EntityPlugin)]
#[plugin(shelf = Shapes, migrate = Self::migrate)]
struct Torus;

fn main() {}

use tenon_kit::interface;
use tenon_kit::prelude::*;

#[interface]
trait Damageable {}

#[interface]
trait Holds<T> {}

#[derive(ComponentPlugin)]
struct Barrel {
    #[attribute(required)]
    health: u32,
}

impl Damageable for Barrel {}

fn main() {}

use tenon_kit::prelude::*;

#[derive(Default)]
struct Stats;

#[derive(ComponentPlugin)]
struct Hero {
    #[attribute]
    stats: Stats,
}

fn main() {}

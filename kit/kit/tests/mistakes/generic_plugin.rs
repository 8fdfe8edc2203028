use tenon_kit::prelude::*;

#[derive(ComponentPlugin)]
struct Pool<T> {
    items: Vec<T>,
}

#[derive(ComponentPlugin)]
enum Mood {
    Calm,
}

fn main() {}

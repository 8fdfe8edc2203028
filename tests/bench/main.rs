//! `just bench`: each speed figure beside its baseline from the same run.
//!
//! Arguments pick the parts whose names hold them. docs/performance.md has the method.

#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../support/mod.rs"]
mod support;

mod both_ways;
mod browser;
mod checkpoints;
mod commands;
mod crowds;
mod cubes;
mod editing;
mod export;
mod files;
mod gameplay;
mod launch;
mod measure;
mod models;
mod movers;
mod physics;
mod projects;
mod reload;
mod remote;
mod shaders;
mod swap;
mod towers;
mod updates;
mod window;

const PARTS: &[(&str, fn())] = &[
    ("reload", reload::run),
    ("layouts", reload::layouts),
    ("launch", launch::run),
    ("swap", swap::run),
    ("updates", updates::run),
    ("crowds", crowds::run),
    ("gameplay", gameplay::run),
    ("checkpoints", checkpoints::run),
    ("files", files::run),
    ("commands", commands::run),
    ("editing", editing::run),
    ("physics", physics::run),
    ("export", export::run),
    ("remote", remote::run),
    ("towers", towers::run),
    ("window", window::run),
    ("browser", browser::run),
    ("models", models::run),
    ("shaders", shaders::run),
    ("cubes", cubes::run),
    ("effects", cubes::with_effects),
];

fn main() {
    let filters: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    println!(
        "{:<52} {:>10} {:>10} {:>10} {:>7} {:>7}",
        "", "median", "95th", "baseline", "ratio", "target"
    );
    for (name, run) in PARTS {
        if filters.is_empty() || filters.iter().any(|filter| name.contains(filter)) {
            run();
        }
    }
}

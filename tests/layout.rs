//! What each crate must never know, as docs/architecture.md has it.

use std::process::Command;

use crate::support::{repository, run};

const EDITOR: &[&str] = &["wasmtime", "egui", "cargo_metadata"];

#[test]
fn no_crate_depends_on_what_it_must_not_know() {
    let rules: &[(&str, &[&[&str]])] = &[
        (
            "tenon-kit",
            &[EDITOR, &["wgpu", "tenon-engine", "tenon-scene"]],
        ),
        ("tenon-engine", &[EDITOR, &["wgpu", "winit", "tenon-kit"]]),
        ("tenon-render", &[EDITOR, &["tenon-kit"]]),
        (
            "tenon-native-shim",
            &[EDITOR, &["tenon-core", "tenon-build"]],
        ),
        (
            "tenon-wasm",
            &[&["tenon-kit", "tenon-engine", "tenon-scene"]],
        ),
        ("tenon-build", &[&["tenon-schema"]]),
        ("tenon-core", &[&["egui", "wgpu"]]),
        ("tenon-editor", &[&["tenon-kit", "tenon-math"]]),
    ];
    for (package, forbidden) in rules {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([
            "tree",
            "--locked",
            "--edges",
            "normal",
            "--prefix",
            "none",
            "--package",
            package,
        ]);
        let tree = run(cargo.current_dir(repository())).ok();
        let names: Vec<_> = tree
            .lines()
            .filter_map(|line| line.split(' ').next())
            .collect();
        assert_eq!(names[0], *package);
        for name in forbidden.concat() {
            assert!(!names.contains(&name), "{package} depends on {name}");
        }
    }
}

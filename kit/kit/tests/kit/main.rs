//! The kit's generated code and compiler messages.

use std::path::Path;

use wit_bindgen_core::wit_parser::Resolve;
use wit_bindgen_core::{Files, WorldGenerator};

/// The bindings are generated ahead of time, to keep wit-bindgen's macro out of every project's
/// first build. `TENON_BLESS=1` writes them again.
#[test]
fn guest_bindings_match_the_wit() {
    let kit = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut resolve = Resolve::default();
    let (package, _) = resolve.push_path(kit.join("../../wit")).unwrap();
    let world = resolve
        .select_world(&[package], Some("full-plugin"))
        .unwrap();
    let mut files = Files::default();
    let options = wit_bindgen_rust::Opts {
        // The kit runs the constructors itself.
        disable_run_ctors_once_workaround: true,
        ..Default::default()
    };
    options
        .build()
        .generate(&mut resolve, world, &mut files)
        .unwrap();
    let (_, generated) = files.iter().next().unwrap();

    let path = kit.join("src/wasm/bindings.rs");
    if std::env::var_os("TENON_BLESS").is_some() {
        std::fs::write(&path, generated).unwrap();
    }
    assert!(
        std::fs::read(&path).unwrap() == generated,
        "the bindings are stale; run `just bless`"
    );
}

#[test]
fn mistakes_are_compile_errors() {
    trybuild::TestCases::new().compile_fail("tests/mistakes/*.rs");
}

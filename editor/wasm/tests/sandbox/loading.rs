//! A file that is no plugin for this Tenon gets a clear message.

use tenon_wasm::LoadError;

use crate::build::{SANDBOX, fixture};

fn refusal(bytes: &[u8]) -> LoadError {
    SANDBOX.compile(bytes).err().unwrap()
}

/// A good component, with a name changed to another of the same length.
fn renamed(from: &str, to: &str) -> Vec<u8> {
    let mut bytes = fixture("rogue");
    for start in 0..bytes.len() {
        if bytes[start..].starts_with(from.as_bytes()) {
            bytes[start..][..from.len()].copy_from_slice(to.as_bytes());
        }
    }
    bytes
}

#[test]
fn other_files_are_told_apart() {
    assert_eq!(refusal(b""), LoadError::NotWasm);
    assert_eq!(refusal(b"(component)"), LoadError::NotWasm);
    assert_eq!(refusal(b"\0asm\x01\0\0\0"), LoadError::CoreModule);
    assert_eq!(refusal(b"\0asm\x0d\0\x01\0"), LoadError::NotAPlugin);
    let cut_short = refusal(&fixture("rogue")[..5000]);
    assert!(matches!(cut_short, LoadError::Invalid(_)));
}

#[test]
fn a_wrong_version_is_named_beside_ours() {
    assert_eq!(
        refusal(&renamed("@0.1.0", "@0.7.0")).to_string(),
        "the component was built for tenon:plugin@0.7.0, but this Tenon has tenon:plugin@0.1.0"
    );
    assert!(SANDBOX.compile(&renamed("@0.1.0", "@0.1.7")).is_ok());
}

#[test]
fn an_unknown_import_is_named() {
    assert_eq!(
        refusal(&renamed("tenon:plugin/scene", "other:plugin/scene")),
        LoadError::UnknownImport("other:plugin/scene@0.1.0".into())
    );
    let error = refusal(&renamed("read-changes", "read-chances"));
    assert!(error.to_string().contains("read-chances"), "{error}");
}

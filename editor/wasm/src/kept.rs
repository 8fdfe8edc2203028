//! One component's machine code, kept in a file so that a launch need not compile it.

use std::fs;
use std::path::Path;

use wasmtime::Engine;
use wasmtime::component::Component;

/// Ties machine code to the component that it came from, and shows that it is whole.
fn seal(wasm: &[u8], code: &[u8]) -> blake3::Hash {
    let key = blake3::hash(wasm);
    blake3::keyed_hash(key.as_bytes(), code)
}

/// `None` unless `file` holds the code of `wasm`, for this engine.
pub(crate) fn load(engine: &Engine, wasm: &[u8], file: &Path) -> Option<Component> {
    let bytes = fs::read(file).ok()?;
    let (code, sealed) = bytes.split_last_chunk()?;
    // SAFETY: the seal shows that these are the bytes which `store` wrote, unless someone forged
    // them, and the caller vouches for the folder. Wasmtime checks its version and settings.
    (seal(wasm, code) == *sealed).then(|| unsafe { Component::deserialize(engine, code) }.ok())?
}

/// A failure costs only the next launch's time.
pub(crate) fn store(component: &Component, wasm: &[u8], file: &Path) {
    if let Ok(mut code) = component.serialize() {
        code.extend(seal(wasm, &code).as_bytes());
        let _ = fs::write(file, code);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_code_of_the_same_component_is_loaded() {
        let (engine, dir) = (Engine::default(), tempfile::tempdir().unwrap());
        let (wasm, file) = (b"\0asm\x0d\0\x01\0", dir.path().join("code"));
        store(&Component::from_binary(&engine, wasm).unwrap(), wasm, &file);
        assert!(load(&engine, wasm, &file).is_some());
        assert!(load(&engine, b"another", &file).is_none());
        let mut damaged = fs::read(&file).unwrap();
        damaged[200] ^= 1;
        fs::write(&file, damaged).unwrap();
        assert!(load(&engine, wasm, &file).is_none());
    }
}

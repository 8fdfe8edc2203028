//! Machine code, kept in a file so that a launch need not compile it.

use std::fs;
use std::path::Path;

use wasmtime::component::Component;
use wasmtime::{Engine, Module, Result};

use crate::CompileShortcutReason;

/// Ties machine code to the wasm that it came from, and shows that it is whole.
fn checksum(wasm: &[u8], code: &[u8]) -> blake3::Hash {
    let key = blake3::hash(wasm);
    blake3::keyed_hash(key.as_bytes(), code)
}

/// A module or a component.
pub(crate) trait MachineCode: Sized {
    fn compile(engine: &Engine, wasm: &[u8]) -> Result<Self>;
    fn to_bytes(&self) -> Result<Vec<u8>>;
    /// # Safety
    /// The bytes must come from [`MachineCode::to_bytes`].
    unsafe fn from_bytes(engine: &Engine, bytes: &[u8]) -> Result<Self>;
}

macro_rules! code {
    ($($ty:ty),+) => {$(
        impl MachineCode for $ty {
            fn compile(engine: &Engine, wasm: &[u8]) -> Result<Self> {
                Self::from_binary(engine, wasm)
            }

            fn to_bytes(&self) -> Result<Vec<u8>> {
                self.serialize()
            }

            unsafe fn from_bytes(engine: &Engine, bytes: &[u8]) -> Result<Self> {
                // SAFETY: as the caller promises. Wasmtime checks its version and settings.
                unsafe { Self::deserialize(engine, bytes) }
            }
        }
    )+};
}
code!(Module, Component);

/// The code in `file`, if it is that of `wasm`. Otherwise compiles it, puts it there, and says so.
pub(crate) fn compile<T: MachineCode>(
    engine: &Engine,
    wasm: &[u8],
    file: &Path,
) -> Result<(T, Result<(), CompileShortcutReason>)> {
    if let Some(cached) = load(engine, wasm, file) {
        return Ok((cached, Ok(())));
    }
    let compiled = T::compile(engine, wasm)?;
    if let Ok(mut code) = compiled.to_bytes() {
        code.extend(checksum(wasm, &code).as_bytes());
        // A failure costs only the next launch's time.
        let _ = fs::write(file, code);
    }
    Ok((compiled, Err(CompileShortcutReason::NotCached)))
}

fn load<T: MachineCode>(engine: &Engine, wasm: &[u8], file: &Path) -> Option<T> {
    let bytes = fs::read(file).ok()?;
    let (code, stored_checksum) = bytes.split_last_chunk()?;
    if checksum(wasm, code) != *stored_checksum {
        return None;
    }
    // SAFETY: the checksum shows that these are the bytes which `compile` wrote, unless someone
    // forged them, and the caller vouches for the folder.
    unsafe { T::from_bytes(engine, code) }.ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_code_of_the_same_component_is_loaded() {
        let (engine, dir) = (Engine::default(), tempfile::tempdir().unwrap());
        let (wasm, file) = (b"\0asm\x0d\0\x01\0", dir.path().join("code"));
        let was_cached = || compile::<Component>(&engine, wasm, &file).unwrap().1;
        assert_eq!(was_cached(), Err(CompileShortcutReason::NotCached));
        assert_eq!(was_cached(), Ok(()));
        assert!(load::<Component>(&engine, wasm, &file).is_some());
        assert!(load::<Component>(&engine, b"another", &file).is_none());
        let mut damaged = fs::read(&file).unwrap();
        damaged[200] ^= 1;
        fs::write(&file, damaged).unwrap();
        assert!(load::<Component>(&engine, wasm, &file).is_none());
    }
}

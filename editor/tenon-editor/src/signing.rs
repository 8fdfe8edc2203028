//! Keys and signatures for prebuilt components, as files that minisign also reads.

use std::env::{self, VarError};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Writes a new secret key to `path`, and prints the public one.
pub fn keygen(path: &Path) -> Result<()> {
    let password = password()?;
    let pair = tenon_wasm::generate_key(password.as_deref())?;
    let mut only_new = fs::File::options();
    only_new.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut only_new, 0o600);
    let write = |mut file: fs::File| {
        file.write_all(pair.secret.as_bytes())?;
        file.sync_all()
    };
    (only_new.open(path).and_then(write))
        .with_context(|| format!("cannot create {}", path.display()))?;
    let lock = match password {
        Some(_) => "encrypted",
        None => "with no password",
    };
    eprintln!(
        "Wrote the secret key to {}, {lock}. Keep it out of git. The public key is:",
        path.display()
    );
    Ok(crate::print(pair.public)?)
}

/// Writes the signature of `file` beside it, and prints that path.
pub fn sign(file: &Path, secret_key: &Path) -> Result<()> {
    let key = fs::read_to_string(secret_key).with_context(|| cannot_read(secret_key))?;
    let bytes = fs::read(file).with_context(|| cannot_read(file))?;
    let signature = tenon_wasm::sign(&bytes, &key, password()?.as_deref()).with_context(|| {
        let secret_key = secret_key.display();
        format!("cannot sign with {secret_key}, whose password, if any, goes in {PASSWORD}")
    })?;
    let path = signature_of(file);
    fs::write(&path, signature).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(crate::print(path.display())?)
}

/// Checks that one of `keys` signed `file` as it is now.
pub fn verify(file: &Path, keys: &[String]) -> Result<()> {
    let bytes = fs::read(file).with_context(|| cannot_read(file))?;
    let path = signature_of(file);
    let signature = fs::read_to_string(&path).with_context(|| cannot_read(&path))?;
    tenon_wasm::verify(&bytes, &signature, keys).with_context(|| file.display().to_string())?;
    eprintln!("The signature of {} is good.", file.display());
    Ok(())
}

/// Not an argument, which other users of the machine could read.
const PASSWORD: &str = "TENON_KEY_PASSWORD";

fn password() -> Result<Option<String>> {
    match env::var(PASSWORD) {
        Ok(password) => Ok(Some(password).filter(|it| !it.is_empty())),
        Err(VarError::NotPresent) => Ok(None),
        Err(VarError::NotUnicode(_)) => anyhow::bail!("{PASSWORD} is not valid Unicode"),
    }
}

fn signature_of(file: &Path) -> PathBuf {
    file.with_added_extension("minisig")
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

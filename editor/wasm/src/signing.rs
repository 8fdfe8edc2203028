//! Signatures on prebuilt components, in minisign's formats.

use std::io::Cursor;

use minisign::KeyAlgorithm::Ed25519;
use minisign::{PError, PublicKey, SecretKeyBox, SignatureBox};

/// A new pair of keys, as text.
pub struct KeyPair {
    /// One line of Base64, for a project's list of keys or `minisign -P`.
    pub public: String,
    /// The contents of a secret key file.
    pub secret: String,
}

/// Why signing or verifying failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SigningError {
    /// No key could be made.
    #[error("a key cannot be made: {0}")]
    Generate(String),
    /// The secret key is damaged, or its password is wrong or missing.
    #[error("the secret key cannot be used: {0}")]
    SecretKey(String),
    /// This listed key is not a public key.
    #[error("`{0}` is not a minisign public key")]
    PublicKey(String),
    /// The signature is not in minisign's format.
    #[error("the signature is not a minisign signature: {0}")]
    Signature(String),
    /// None of the listed keys is the signer's, whose id this is.
    #[error("the file is signed with the key {0}, which is not a listed key")]
    UnknownKey(String),
    /// The signature is for other contents.
    #[error("the file has changed since it was signed")]
    Changed,
}

/// Makes a pair of keys. With a `password`, the secret one is encrypted.
pub fn generate_key(password: Option<&str>) -> Result<KeyPair, SigningError> {
    let generate = || -> Result<KeyPair, PError> {
        let pair = match password.map(String::from) {
            None => minisign::KeyPair::generate_unencrypted_keypair(Ed25519)?,
            password => minisign::KeyPair::generate_encrypted_keypair(Ed25519, password)?,
        };
        Ok(KeyPair {
            public: pair.pk.to_base64(),
            secret: pair.sk.to_box(None)?.into_string(),
        })
    };
    generate().map_err(|error| SigningError::Generate(error.to_string()))
}

/// Signs `bytes` with the contents of a secret key file. Returns the contents of a `.minisig` file.
pub fn sign(
    bytes: &[u8],
    secret_key: &str,
    password: Option<&str>,
) -> Result<String, SigningError> {
    let sign = || -> Result<String, PError> {
        let key = SecretKeyBox::from_string(secret_key)?;
        // Given no password, `into_secret_key` would prompt on the terminal.
        let key = match password {
            Some(password) => key.into_secret_key(Some(password.into()))?,
            None => key.into_unencrypted_secret_key()?,
        };
        Ok(minisign::sign(None, &key, bytes, None, None)?.into_string())
    };
    sign().map_err(|error| SigningError::SecretKey(error.to_string()))
}

/// Checks that one of `keys` signed exactly these `bytes`. Each key is one line of Base64.
pub fn verify(bytes: &[u8], signature: &str, keys: &[impl AsRef<str>]) -> Result<(), SigningError> {
    let keys = (keys.iter().map(AsRef::as_ref))
        .map(|key| PublicKey::from_base64(key).map_err(|_| SigningError::PublicKey(key.into())))
        .collect::<Result<Vec<_>, _>>()?;
    let signature = SignatureBox::from_string(signature)
        .map_err(|error| SigningError::Signature(error.to_string()))?;
    let signer = keys.iter().find(|key| key.keynum() == signature.keynum());
    let signer = signer.ok_or_else(|| {
        // minisign shows an id as a little-endian number.
        let id = signature.keynum().iter().rev();
        SigningError::UnknownKey(id.map(|byte| format!("{byte:02X}")).collect())
    })?;
    let (quiet, echo_contents, allow_legacy) = (true, false, false);
    let data = Cursor::new(bytes);
    minisign::verify(signer, &signature, data, quiet, echo_contents, allow_legacy)
        .map_err(|_| SigningError::Changed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unchanged_bytes_from_a_listed_key_pass() {
        let [ours, theirs] = [(); 2].map(|()| generate_key(None).unwrap());
        let signature = sign(b"plugin", &ours.secret, None).unwrap();
        let both = [&theirs.public, &ours.public];
        assert_eq!(verify(b"plugin", &signature, &both), Ok(()));
        let changed = verify(b"plugin!", &signature, &both);
        assert_eq!(changed, Err(SigningError::Changed));
        for keys in [&both[..1], &[]] {
            let unlisted = verify(b"plugin", &signature, keys);
            assert!(matches!(unlisted, Err(SigningError::UnknownKey(_))));
        }
        let unsigned = verify(b"plugin", "", &both);
        assert!(matches!(unsigned, Err(SigningError::Signature(_))));
        let with_no_key = verify(b"plugin", &signature, &["x"]);
        assert_eq!(with_no_key, Err(SigningError::PublicKey("x".into())));
        let with_public_key = sign(b"plugin", &ours.public, None);
        assert!(matches!(with_public_key, Err(SigningError::SecretKey(_))));
    }
}

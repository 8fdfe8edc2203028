//! The store for saved games: one JSON file a key.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use tenon_scene::{Json, write_atomically};
use tenon_schema::{HostError, Value};

const MAX_KEY_BYTES: usize = 64;
const MAX_KEYS: usize = 256;
const MAX_VALUE_BYTES: usize = 4 << 20;

/// The text of each key's file, or `None` if it has none.
pub(super) type Texts = BTreeMap<String, Option<String>>;

pub(super) struct Saves {
    dir: Option<PathBuf>,
    /// The keys that this play has used.
    known: Texts,
    /// What those held before it wrote them, which is all that a replay needs.
    found: Texts,
}

impl Saves {
    pub(super) fn new(dir: Option<PathBuf>) -> Self {
        Self {
            dir,
            known: Texts::new(),
            found: Texts::new(),
        }
    }

    pub(super) fn holding(texts: Texts) -> Self {
        Self {
            dir: None,
            known: texts.clone(),
            found: texts,
        }
    }

    pub(super) fn found(&self) -> &Texts {
        &self.found
    }

    pub(super) fn load(&mut self, key: &str) -> Result<Option<Value>, HostError> {
        let file = self.file(key)?;
        if let Some(file) = file.filter(|_| !self.known.contains_key(key))
            && let Some(text) = read(&file).map_err(|error| failed("read", key, error))?
        {
            self.found.insert(key.into(), Some(text.clone()));
            self.known.insert(key.into(), Some(text));
        }
        let text = self.known.get(key).and_then(Option::as_deref);
        let value = text.map(serde_json::from_str::<Json>).transpose();
        Ok(value
            .map_err(|error| failed("read", key, error))?
            .map(|json| json.0))
    }

    pub(super) fn save(&mut self, key: &str, value: Option<&Value>) -> Result<(), HostError> {
        let file = self.file(key)?;
        let text = value
            .map(|value| serde_json::to_string(&Json(value)))
            .transpose();
        let text = text.map_err(|error| failed("write", key, error))?;
        if let Some(text) = &text {
            self.check_room(key, text)?;
            // What cannot be read back is refused now, while the game still has it.
            serde_json::from_str::<Json>(text).map_err(|error| failed("write", key, error))?;
        }
        // Writing waits for the disk, and a game may well save in every frame.
        if self.known.get(key) == Some(&text) {
            return Ok(());
        }
        let written = match (&file, &text) {
            (Some(file), Some(text)) => write_atomically(file, text.as_bytes()),
            (Some(file), None) if file.exists() => std::fs::remove_file(file),
            _ => Ok(()),
        };
        written.map_err(|error| failed("write", key, error))?;
        match text {
            Some(text) => self.known.insert(key.into(), Some(text)),
            None => self.known.remove(key),
        };
        Ok(())
    }

    fn check_room(&self, key: &str, text: &str) -> Result<(), HostError> {
        let count = || {
            let files = self.dir.as_ref().and_then(|dir| dir.read_dir().ok());
            files.map_or(self.known.len(), Iterator::count)
        };
        let is_new =
            !self.known.contains_key(key) && !self.file(key)?.is_some_and(|file| file.exists());
        if text.len() > MAX_VALUE_BYTES || is_new && count() >= MAX_KEYS {
            return Err(HostError::Limit(format!(
                "`{key}` is not saved: the store holds {MAX_KEYS} keys of {} MiB each",
                MAX_VALUE_BYTES >> 20
            )));
        }
        Ok(())
    }

    /// Only lower-case letters and digits stay as they are. So no key is a path, and no two share a
    /// file where case is ignored. The prefix keeps clear of Windows' device names.
    fn file(&self, key: &str) -> Result<Option<PathBuf>, HostError> {
        if !(1..=MAX_KEY_BYTES).contains(&key.len()) {
            return Err(HostError::Limit(format!(
                "a save's key has 1 to {MAX_KEY_BYTES} bytes"
            )));
        }
        let escape = |byte: u8| match byte {
            b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' => char::from(byte).to_string(),
            _ => format!("%{byte:02x}"),
        };
        let name: String = key.bytes().map(escape).collect();
        Ok(self
            .dir
            .as_ref()
            .map(|dir| dir.join(format!("save-{name}.json"))))
    }
}

fn read(file: &Path) -> io::Result<Option<String>> {
    match std::fs::File::open(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        file => io::read_to_string(file?.take(MAX_VALUE_BYTES as u64)).map(Some),
    }
}

fn failed(verb: &str, key: &str, error: impl std::fmt::Display) -> HostError {
    HostError::Refused(format!("cannot {verb} the save `{key}`: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_leaves_the_folder_or_meets_another() {
        let root = tempfile::tempdir().unwrap();
        let dir = root.path().join("saves");
        let keys = [
            "..",
            "../up",
            "/etc/x",
            "C:\\x",
            "a/b",
            "a%2fb",
            "A",
            "a",
            "nul",
            "é\0",
            &"Z".repeat(64),
        ];
        let mut saves = Saves::new(Some(dir.clone()));
        for (key, number) in keys.iter().zip(0..) {
            saves.save(key, Some(&Value::Int(number))).unwrap();
        }
        let mut later = Saves::new(Some(dir.clone()));
        for (key, number) in keys.iter().zip(0..) {
            assert_eq!(later.load(key), Ok(Some(Value::Int(number))));
        }
        assert_eq!(root.path().read_dir().unwrap().count(), 1);
        assert_eq!(dir.read_dir().unwrap().count(), keys.len());
        later.save("a", None).unwrap();
        assert_eq!(Saves::new(Some(dir)).load("a"), Ok(None));
    }

    #[test]
    fn limits_and_damage_are_errors_that_lose_nothing() {
        let dir = tempfile::tempdir().unwrap();
        let file = dir.path().join("save-best.json");
        std::fs::write(&file, "{oops").unwrap();
        let mut saves = Saves::new(Some(dir.path().into()));
        assert!(
            saves
                .load("best")
                .unwrap_err()
                .to_string()
                .contains("`best`")
        );
        let huge = Value::String("x".repeat(MAX_VALUE_BYTES));
        assert!(matches!(
            saves.save("best", Some(&huge)),
            Err(HostError::Limit(_))
        ));
        assert_eq!(std::fs::read_to_string(file).unwrap(), "{oops");

        let mut saves = Saves::new(None);
        let results = (0..=MAX_KEYS).map(|key| saves.save(&key.to_string(), Some(&Value::Null)));
        assert_eq!(results.flatten().count(), MAX_KEYS);
        assert!(saves.save("0", Some(&Value::Bool(true))).is_ok());
    }
}

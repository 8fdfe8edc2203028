//! The store for saved games: one JSON file a key.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tenon_scene::{Json, write_atomically};
use tenon_schema::{HostError, Value};

const MAX_KEY_BYTES: usize = 64;
const MAX_KEYS: usize = 256;
const MAX_VALUE_BYTES: usize = 4 << 20;

/// The text of each key's file, or `None` if it has none.
pub(super) type SaveTexts = BTreeMap<String, Option<String>>;

/// The keys that a play has changed, each with its file's bytes, or `None` if it was forgotten.
pub(super) type WrittenSaves = BTreeMap<String, Option<Arc<[u8]>>>;

#[derive(Default)]
pub(super) struct Saves {
    dir: Option<PathBuf>,
    /// What the keys that this play has used held before it, which is all that a replay or a
    /// rollback needs. Those that held nothing are left out.
    found: BTreeMap<String, Arc<[u8]>>,
    written: WrittenSaves,
}

impl Saves {
    pub(super) fn new(dir: Option<PathBuf>) -> Self {
        Self {
            dir,
            ..Self::default()
        }
    }

    pub(super) fn holding(texts: &SaveTexts) -> Self {
        let bytes = |(key, text): (&String, &Option<String>)| {
            Some((key.clone(), text.as_ref()?.as_bytes().into()))
        };
        Self {
            found: texts.iter().filter_map(bytes).collect(),
            ..Self::default()
        }
    }

    /// A file that is no text is given as an empty one, which is as damaged.
    pub(super) fn found(&self) -> SaveTexts {
        let text = |bytes| str::from_utf8(bytes).unwrap_or_default().to_owned();
        let found = self.found.iter();
        found
            .map(|(key, bytes)| (key.clone(), Some(text(bytes))))
            .collect()
    }

    pub(super) fn written(&self) -> &WrittenSaves {
        &self.written
    }

    pub(super) fn load(&mut self, key: &str) -> Result<Option<Value>, HostError> {
        let bytes = self.read(key)?;
        let value = bytes.as_deref().map(serde_json::from_slice::<Json>);
        let value = value.transpose().map_err(|it| failed("read", key, it))?;
        Ok(value.map(|json| json.0))
    }

    pub(super) fn save(&mut self, key: &str, value: Option<&Value>) -> Result<(), HostError> {
        let file = self.file(key)?;
        let bytes = value.map(|value| serde_json::to_vec(&Json(value)));
        let bytes = bytes.transpose().map_err(|it| failed("write", key, it))?;
        let bytes = bytes.map(Arc::<[u8]>::from);
        // A file that cannot be read can still be replaced.
        let earlier = self.read(key);
        // Writing waits for the disk, and a game may well save in every frame.
        if earlier.as_ref() == Ok(&bytes) {
            return Ok(());
        }
        if let Some(bytes) = &bytes {
            self.check_room(key, bytes, earlier == Ok(None))?;
            // What cannot be read back is refused now, while the game still has it.
            serde_json::from_slice::<Json>(bytes).map_err(|error| failed("write", key, error))?;
        }
        write(file, bytes.as_deref()).map_err(|error| failed("write", key, error))?;
        match bytes.as_ref() == self.found.get(key) {
            true => self.written.remove(key),
            false => self.written.insert(key.into(), bytes),
        };
        Ok(())
    }

    /// Undoes the saves that were made since [`Saves::written`] gave `earlier`, also on the disk.
    pub(super) fn roll_back(&mut self, earlier: &WrittenSaves) -> Result<(), HostError> {
        let later = std::mem::replace(&mut self.written, earlier.clone());
        let mut result = Ok(());
        for key in BTreeSet::from_iter(later.keys().chain(earlier.keys())) {
            if later.get(key) != earlier.get(key) {
                let put_back = write(self.file(key)?, self.known(key).as_deref());
                result = result.and(put_back.map_err(|error| failed("put back", key, error)));
            }
        }
        result
    }

    /// What a key holds, as far as this play has seen.
    fn known(&self, key: &str) -> Option<Arc<[u8]>> {
        match self.written.get(key) {
            Some(written) => written.clone(),
            None => self.found.get(key).cloned(),
        }
    }

    fn read(&mut self, key: &str) -> Result<Option<Arc<[u8]>>, HostError> {
        let is_known = self.written.contains_key(key) || self.found.contains_key(key);
        if let Some(file) = self.file(key)?.filter(|_| !is_known)
            && let Some(bytes) = read(&file).map_err(|error| failed("read", key, error))?
        {
            self.found.insert(key.into(), bytes.into());
        }
        Ok(self.known(key))
    }

    fn check_room(&self, key: &str, bytes: &[u8], is_new: bool) -> Result<(), HostError> {
        let in_memory = || {
            let kept = (self.found.keys()).filter(|key| !self.written.contains_key(*key));
            kept.count() + self.written.values().flatten().count()
        };
        let count = || {
            let files = self.dir.as_ref().and_then(|dir| dir.read_dir().ok());
            files.map_or_else(in_memory, Iterator::count)
        };
        if bytes.len() > MAX_VALUE_BYTES || is_new && count() >= MAX_KEYS {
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
            let text = format!("a save's key has 1 to {MAX_KEY_BYTES} bytes");
            return Err(HostError::Limit(text));
        }
        let escape = |byte: u8| match byte {
            b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' => char::from(byte).to_string(),
            _ => format!("%{byte:02x}"),
        };
        let name: String = key.bytes().map(escape).collect();
        let file_name = format!("save-{name}.json");
        Ok(self.dir.as_ref().map(|dir| dir.join(file_name)))
    }
}

fn read(file: &Path) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    match std::fs::File::open(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        file => (file?.take(MAX_VALUE_BYTES as u64)).read_to_end(&mut bytes)?,
    };
    Ok(Some(bytes))
}

/// With no file, the store is in memory.
fn write(file: Option<PathBuf>, bytes: Option<&[u8]>) -> io::Result<()> {
    match (file, bytes) {
        (Some(file), Some(bytes)) => write_atomically(&file, bytes),
        (Some(file), None) if file.exists() => std::fs::remove_file(file),
        _ => Ok(()),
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
    fn a_rollback_puts_every_file_back() {
        let dir = tempfile::tempdir().unwrap();
        let files = || {
            let files = dir.path().read_dir().unwrap().map(|it| it.unwrap().path());
            BTreeMap::from_iter(files.map(|file| (file.clone(), std::fs::read(file).unwrap())))
        };
        for (key, bytes) in [("0", &b"1"[..]), ("1", b" 2 "), ("2", b"\"\xff\"")] {
            std::fs::write(dir.path().join(format!("save-{key}.json")), bytes).unwrap();
        }
        let (mut saves, at_start) = (Saves::new(Some(dir.path().into())), files());
        let loaded = |saves: &mut Saves| ["0", "1", "2", "3"].map(|key| saves.load(key).ok());
        let first = loaded(&mut Saves::new(Some(dir.path().into())));
        let mut checkpoint = (WrittenSaves::new(), files(), first.clone());
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..150 {
            let value = random.bool().then(|| Value::Int(random.i128(0..3)));
            let key = random.u8(..4).to_string();
            saves.save(&key, value.as_ref()).unwrap();
            match random.u8(..8) {
                0 => checkpoint = (saves.written().clone(), files(), loaded(&mut saves)),
                1 => {
                    saves.roll_back(&checkpoint.0).unwrap();
                    assert_eq!(files(), checkpoint.1);
                    assert_eq!(loaded(&mut saves), checkpoint.2);
                }
                _ => assert_eq!(saves.load(&key), Ok(value)),
            }
        }
        saves.roll_back(&WrittenSaves::new()).unwrap();
        assert_eq!(files(), at_start);
        assert_eq!(loaded(&mut Saves::holding(&saves.found())), first);
    }

    #[test]
    fn limits_and_damage_are_errors_that_lose_nothing() {
        let dir = tempfile::tempdir().unwrap();
        let file = dir.path().join("save-best.json");
        std::fs::write(&file, "{oops").unwrap();
        let mut saves = Saves::new(Some(dir.path().into()));
        let damaged = saves.load("best").unwrap_err();
        assert!(damaged.to_string().contains("`best`"));
        let huge = Value::String("x".repeat(MAX_VALUE_BYTES));
        let refused = saves.save("best", Some(&huge));
        assert!(matches!(refused, Err(HostError::Limit(_))));
        assert_eq!(std::fs::read_to_string(file).unwrap(), "{oops");

        let mut saves = Saves::new(None);
        let results = (0..=MAX_KEYS).map(|key| saves.save(&key.to_string(), Some(&Value::Null)));
        assert_eq!(results.flatten().count(), MAX_KEYS);
        assert!(saves.save("0", Some(&Value::Bool(true))).is_ok());
    }
}

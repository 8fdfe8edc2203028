//! A document's file, and what was last read from it or written to it.

use std::fs;
use std::hash::BuildHasher;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use crate::document::same_records;
use crate::{Document, ParseError, Record, WriteError, write_atomically, write_staged};

/// The largest file that is read or written.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

/// Why a file could not be read or written. Each starts with the file's path.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    /// The system refused, or the file is not UTF-8.
    #[error("{path}: {cause}", path = .0.display(), cause = .1)]
    Io(PathBuf, io::Error),
    /// The text is not a document.
    #[error("{path}:{line}: {cause}", path = .0.display(), line = .1.line, cause = .1.cause)]
    Parse(PathBuf, ParseError),
    /// The document could not be read back if it were written.
    #[error("{path}: {cause}", path = .0.display(), cause = .1)]
    Write(PathBuf, WriteError),
    /// It is larger than [`MAX_FILE_BYTES`].
    #[error("{path}: the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20, path = .0.display())]
    TooLarge(PathBuf),
    /// Something else wrote the file since it was read.
    #[error("{path}: the file changed on disk; reload it, or choose to overwrite it", path = .0.display())]
    ChangedOnDisk(PathBuf),
}

/// The file of a scene or a prefab.
#[derive(Clone, Debug)]
pub struct SceneFile {
    path: PathBuf,
    /// The file's bytes as last read or written, and the records that they stand for.
    known: Option<Fingerprint>,
    records: Arc<[Arc<Record>]>,
    /// The folder in which a save is written before it takes the file's place.
    staging: Option<PathBuf>,
    /// The last answer of `changed_on_disk`, which holds while the stamp does.
    polled: Option<(FileStamp, bool)>,
}

/// The length and a hash of some bytes.
type Fingerprint = (usize, u64);
/// A file's length and time of change.
type FileStamp = (u64, SystemTime);

/// How long a file must have been unchanged before a further write is sure to change its stamp.
const CLOCK_GRAIN: Duration = Duration::from_millis(100);

fn fingerprint(bytes: &[u8]) -> Fingerprint {
    let hash = foldhash::quality::FixedState::default().hash_one(bytes);
    (bytes.len(), hash)
}

impl SceneFile {
    /// A file that is yet to be written. Saving is refused if one exists.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            known: None,
            records: Arc::default(),
            staging: None,
            polled: None,
        }
    }

    /// Has saves go through the folder `staging`; see [`write_staged`].
    pub fn staged_in(self, staging: impl Into<PathBuf>) -> Self {
        Self {
            staging: Some(staging.into()),
            ..self
        }
    }

    /// Reads a file.
    pub fn open(path: impl Into<PathBuf>) -> Result<(Self, Document), FileError> {
        let mut file = Self::new(path);
        let document = file.reload()?;
        Ok((file, document))
    }

    /// Reads the file again. After a failure it still counts as changed on disk.
    pub fn reload(&mut self) -> Result<Document, FileError> {
        self.read().map(|(_, document)| document)
    }

    /// Like [`SceneFile::reload`], and also gives the file's text.
    pub fn read(&mut self) -> Result<(String, Document), FileError> {
        let metadata = fs::metadata(&self.path).map_err(|error| self.io(error))?;
        if metadata.len() > MAX_FILE_BYTES {
            return Err(FileError::TooLarge(self.path.clone()));
        }
        let text = fs::read_to_string(&self.path).map_err(|error| self.io(error))?;
        let document = Document::from_text(&text)
            .map_err(|error| FileError::Parse(self.path.clone(), error))?;
        self.remember(text.as_bytes(), &document);
        Ok((text, document))
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The records that were last read or written, in the order of ids.
    pub fn saved_records(&self) -> &Arc<[Arc<Record>]> {
        &self.records
    }

    /// Follows the file to where it was moved.
    pub fn moved_to(&mut self, path: impl Into<PathBuf>) {
        (self.path, self.polled) = (path.into(), None);
    }

    /// Whether `document` differs from what was last read or written. This visits every record.
    pub fn is_edited(&self, document: &Document) -> bool {
        !same_records(self.records.iter(), document.records())
    }

    /// Whether something else has changed or deleted the file. It is read only if it was touched.
    pub fn changed_on_disk(&mut self) -> bool {
        let Ok(stamp) =
            fs::metadata(&self.path).and_then(|data| Ok((data.len(), data.modified()?)))
        else {
            return self.known.is_some();
        };
        if let Some((_, changed)) = self.polled.filter(|(polled, _)| *polled == stamp) {
            return changed;
        }
        let at_rest = !stamp.1.elapsed().is_ok_and(|age| age < CLOCK_GRAIN);
        let changed = !self.holds_known_bytes().unwrap_or(false);
        self.polled = at_rest.then_some((stamp, changed));
        changed
    }

    /// Saves `document`, unless the file changed on disk. Returns whether anything was written:
    /// an unedited document leaves its file as it is, however that was typed.
    pub fn save(&mut self, document: &Document) -> Result<bool, FileError> {
        match self.holds_known_bytes() {
            Ok(true) if !self.is_edited(document) => Ok(false),
            Ok(false) => Err(FileError::ChangedOnDisk(self.path.clone())),
            Err(error) if error.kind() != ErrorKind::NotFound => Err(self.io(error)),
            _ => self.overwrite(document).map(|()| true),
        }
    }

    /// Saves `document` over whatever the file holds now.
    pub fn overwrite(&mut self, document: &Document) -> Result<(), FileError> {
        let bytes = self.encode(document)?;
        match &self.staging {
            Some(staging) => write_staged(&self.path, &bytes, staging),
            None => write_atomically(&self.path, &bytes),
        }
        .map_err(|error| self.io(error))?;
        self.remember(&bytes, document);
        Ok(())
    }

    /// The bytes that saving `document` would write.
    pub fn encode(&self, document: &Document) -> Result<Vec<u8>, FileError> {
        let bytes = document
            .to_bytes()
            .map_err(|error| FileError::Write(self.path.clone(), error))?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(FileError::TooLarge(self.path.clone()));
        }
        Ok(bytes)
    }

    fn holds_known_bytes(&self) -> io::Result<bool> {
        let len = fs::metadata(&self.path)?.len();
        match self.known {
            Some(known) if known.0 as u64 == len => {
                Ok(fingerprint(&fs::read(&self.path)?) == known)
            }
            _ => Ok(false),
        }
    }

    /// Notes that the file holds `bytes`, which stand for `document`, for a caller that writes them.
    pub fn remember(&mut self, bytes: &[u8], document: &Document) {
        self.known = Some(fingerprint(bytes));
        self.records = document.records().cloned().collect();
        self.polled = None;
    }

    fn io(&self, error: io::Error) -> FileError {
        FileError::Io(self.path.clone(), error)
    }
}

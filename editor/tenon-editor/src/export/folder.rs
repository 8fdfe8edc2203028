//! Writes an export into a folder that may hold other files.
//!
//! A list in the folder has the digest of each file that an export wrote. Only a file that still
//! has that digest is ever replaced or removed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tenon_scene::write_atomically;

const LIST: &str = ".tenon-export";

/// What to write, by its path in the folder.
pub type Contents = BTreeMap<String, Source>;

pub enum Source {
    Bytes(Vec<u8>),
    File(PathBuf),
    Program(PathBuf),
}

impl From<String> for Source {
    fn from(text: String) -> Self {
        Self::Bytes(text.into())
    }
}

impl Source {
    fn open(&self) -> io::Result<Box<dyn Read + '_>> {
        Ok(match self {
            Self::Bytes(bytes) => Box::new(&bytes[..]),
            Self::File(path) | Self::Program(path) => Box::new(File::open(path)?),
        })
    }
}

/// Paths, each with a digest.
type Written = BTreeSet<(String, String)>;

pub struct Folder {
    dir: PathBuf,
    written: Written,
}

impl Folder {
    /// Writes nothing. `dir` need not exist.
    pub fn open(dir: &Path, project: &Path) -> Result<Self> {
        let dir = real_path(dir).with_context(|| format!("cannot use {}", dir.display()))?;
        let is_data = |name| real_path(&project.join(name)).is_ok_and(|data| dir.starts_with(data));
        ensure!(
            !dir.join("Cargo.toml").exists() && !is_data("assets") && !is_data("scenes"),
            "{} holds a project's own files; export to another folder",
            dir.display()
        );
        let list = dir.join(LIST);
        ensure!(!list.is_symlink(), "{} is a link", list.display());
        let written = match fs::read(&list) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Written::new()),
            bytes => bytes.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
        };
        Ok(Self {
            written: written.with_context(|| format!("cannot read {}", list.display()))?,
            dir,
        })
    }

    /// Writes `contents`, removes what is left of an earlier export, and returns the bytes written.
    pub fn write(&self, contents: &Contents) -> Result<u64> {
        let known: BTreeSet<&String> = self.written.iter().map(|(path, _)| path).collect();
        let ours: BTreeSet<&str> = (known.into_iter().map(String::as_str))
            .filter(|path| self.is_ours(path))
            .collect();
        let mut new = Written::new();
        for (path, source) in contents {
            self.ensure_free(path, &ours)?;
            let digest = source.open().and_then(digest);
            let digest = digest.with_context(|| format!("cannot read {path}"))?;
            new.insert((path.clone(), digest));
        }
        // If this is cut short, the next export knows the files of both.
        self.save_list(&(&self.written | &new))?;
        for stale in ours.iter().filter(|&&path| !contents.contains_key(path)) {
            fs::remove_file(self.dir.join(stale))
                .with_context(|| format!("cannot remove {stale}"))?;
            // Only a folder that is empty goes.
            let folders = Path::new(stale).ancestors().skip(1);
            let mut folders = folders.filter(|folder| folder.file_name().is_some());
            folders.all(|folder| fs::remove_dir(self.dir.join(folder)).is_ok());
        }
        let mut bytes = 0;
        for (path, source) in contents {
            let file = self.dir.join(path);
            bytes +=
                copy(source, &file).with_context(|| format!("cannot write {}", file.display()))?;
        }
        self.save_list(&new)?;
        Ok(bytes)
    }

    /// The list may have been edited, so this also makes sure that `path` stays in the folder.
    fn is_ours(&self, path: &str) -> bool {
        let (relative, file) = (Path::new(path), self.dir.join(path));
        (relative.components()).all(|part| matches!(part, Component::Normal(_)))
            && !(relative.ancestors()).any(|it| self.dir.join(it).is_symlink())
            && file.is_file()
            && (File::open(file).and_then(digest))
                .is_ok_and(|digest| self.written.contains(&(path.into(), digest)))
    }

    fn ensure_free(&self, path: &str, ours: &BTreeSet<&str>) -> Result<()> {
        for part in Path::new(path).ancestors() {
            let full = self.dir.join(part);
            let is_usable = |found: fs::Metadata| {
                found.is_dir() && part != path || part.to_str().is_some_and(|it| ours.contains(it))
            };
            ensure!(
                full.symlink_metadata().map_or(true, is_usable),
                "{} is in the way, and is not as an export left it; move it, or choose another folder",
                full.display()
            );
        }
        Ok(())
    }

    fn save_list(&self, written: &Written) -> Result<()> {
        let list = self.dir.join(LIST);
        write_atomically(&list, &serde_json::to_vec(written)?)
            .with_context(|| format!("cannot write {}", list.display()))
    }
}

/// Like `canonicalize`, for a path whose end may not exist yet.
fn real_path(path: &Path) -> io::Result<PathBuf> {
    let mut real = PathBuf::new();
    for part in std::path::absolute(path)?.components() {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
        }
        real = real.canonicalize().unwrap_or(real);
    }
    Ok(real)
}

fn digest(bytes: impl Read) -> io::Result<String> {
    let mut hasher = blake3::Hasher::new();
    Ok(hasher.update_reader(bytes)?.finalize().to_string())
}

/// Renames the copy into place, which works even while the old program is running.
fn copy(source: &Source, to: &Path) -> io::Result<u64> {
    let folder = to.parent().ok_or(ErrorKind::IsADirectory)?;
    fs::create_dir_all(folder)?;
    // Made by hand, it gets the user's usual permissions.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    let bytes = io::copy(&mut source.open()?, file.as_file_mut())?;
    if let Source::Program(program) = source {
        (file.as_file()).set_permissions(program.metadata()?.permissions())?;
    }
    file.persist(to)?;
    Ok(bytes)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn export(dir: &Path, files: &[(&str, &str)]) -> Result<u64> {
        let files = files.iter();
        let contents = files.map(|&(path, text)| (path.into(), text.to_owned().into()));
        Folder::open(&dir.join("out"), &dir.join("project"))?.write(&contents.collect())
    }

    #[test]
    fn only_what_an_export_left_is_replaced_or_removed() {
        let temp = tempfile::tempdir().unwrap();
        let (dir, out) = (temp.path(), temp.path().join("out"));
        let text = |path| fs::read_to_string(out.join(path)).ok();
        export(dir, &[("a", "1"), ("old/b", "1"), ("edited", "1")]).unwrap();
        fs::write(out.join("notes"), "2").unwrap();
        fs::write(out.join("edited"), "mine").unwrap();
        for taken in ["notes", "notes/inside", "edited", "old"] {
            let error = export(dir, &[("a", "2"), (taken, "2")]).unwrap_err();
            assert!(error.to_string().contains("in the way"), "{error}");
            assert_eq!(text("a").unwrap(), "1");
        }
        export(dir, &[("a", "3")]).unwrap();
        let now = ["a", "notes", "edited"].map(|path| text(path).unwrap());
        assert_eq!(now, ["3", "2", "mine"]);
        assert!(!out.join("old").exists());
    }

    #[test]
    fn nothing_outside_the_folder_is_touched() {
        let temp = tempfile::tempdir().unwrap();
        let (dir, out) = (temp.path(), temp.path().join("out"));
        export(dir, &[]).unwrap();
        fs::write(dir.join("mine"), "1").unwrap();
        std::os::unix::fs::symlink(dir, out.join("link")).unwrap();
        let claims = ["../mine", "link/mine"].map(|path| (path, digest(&b"1"[..]).unwrap()));
        fs::write(out.join(LIST), serde_json::to_vec(&claims).unwrap()).unwrap();
        assert!(export(dir, &[("link/new", "2")]).is_err());
        export(dir, &[]).unwrap();
        assert!(dir.join("mine").exists() && !dir.join("new").exists());
        assert!(Folder::open(&dir.join("new/../assets/out"), dir).is_err());
    }
}

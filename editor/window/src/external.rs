//! Starts the user's code editor and file manager. No shell ever sees a path.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Tried in order while the user has not chosen an editor.
const KNOWN_EDITORS: [&str; 6] = [
    "code --goto {file}:{line}",
    "codium --goto {file}:{line}",
    "zed {file}:{line}",
    "rustrover --line {line} {file}",
    "subl {file}:{line}",
    "kate --line {line} {file}",
];

const FILE_MANAGER: &str = if cfg!(target_os = "macos") {
    "open"
} else if cfg!(windows) {
    "explorer"
} else {
    "xdg-open"
};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no code editor was found; choose one under Edit > Code Editor")]
    NoEditor,
    #[error("`{0}` is not a command: it is blank, or a quote is not closed")]
    BadCommand(String),
    #[error("there is no {0}")]
    Missing(PathBuf),
    #[error("cannot start {}: {reason}", program.display())]
    Start {
        program: OsString,
        reason: io::Error,
    },
}

/// Opens `file`, which is absolute, with the editor `command`, or with a well-known one if that is empty.
pub fn open_source(command: &str, file: &Path, line: u32) -> Result<(), Error> {
    if !file.exists() {
        return Err(Error::Missing(file.into()));
    }
    if !command.is_empty() {
        return start(&arguments(command, file, line)?);
    }
    for known in KNOWN_EDITORS {
        match start(&arguments(known, file, line)?) {
            Err(Error::Start { reason, .. }) if reason.kind() == ErrorKind::NotFound => {}
            result => return result,
        }
    }
    Err(Error::NoEditor)
}

/// Shows the folder `dir`, which is absolute, in the file manager.
pub fn reveal(dir: &Path) -> Result<(), Error> {
    // Given a file, the same program might run it.
    if !dir.is_dir() {
        return Err(Error::Missing(dir.into()));
    }
    start(&[FILE_MANAGER.into(), dir.into()])
}

/// Splits `command` into words first, so that nothing in a path can become another argument.
pub fn arguments(command: &str, file: &Path, line: u32) -> Result<Vec<OsString>, Error> {
    let words = shlex::split(command)
        .filter(|words| !words.is_empty())
        .ok_or_else(|| Error::BadCommand(command.into()))?;
    let fill = |word: &String| {
        let word = word.replace("{line}", &line.to_string());
        let around: Vec<_> = word.split("{file}").map(OsStr::new).collect();
        around.join(file.as_os_str())
    };
    let last = (!command.contains("{file}")).then(|| file.into());
    Ok(words.iter().map(fill).chain(last).collect())
}

fn start(arguments: &[OsString]) -> Result<(), Error> {
    let mut child = Command::new(&arguments[0])
        .args(&arguments[1..])
        .stdin(Stdio::null())
        .spawn()
        .map_err(|reason| Error::Start {
            program: arguments[0].clone(),
            reason,
        })?;
    std::thread::spawn(move || child.wait());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_one_argument() {
        let file = Path::new("/my game/$(x); '{line}'.rs");
        let filled = arguments("'my editor' -g {file}:{line}", file, 7).unwrap();
        assert_eq!(filled, ["my editor", "-g", "/my game/$(x); '{line}'.rs:7"]);
    }

    #[test]
    fn a_bare_program_gets_the_file() {
        let filled = arguments("gedit", Path::new("/a.rs"), 1).unwrap();
        assert_eq!(filled, ["gedit", "/a.rs"]);
    }

    #[test]
    fn an_open_quote_is_refused() {
        let refused = arguments("'code", Path::new("/a.rs"), 1);
        assert!(matches!(refused, Err(Error::BadCommand(_))));
    }
}

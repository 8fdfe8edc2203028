//! The compiler commands that cargo ran, read from its log and kept between launches.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::inputs;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Invocation {
    pub env: Vec<(String, String)>,
    pub program: String,
    pub args: Vec<String>,
}

impl Invocation {
    /// Reads each ``Running `NAME=value program args` `` entry of `cargo -vv`, which may span
    /// lines. Those in another form than a POSIX shell's are left out.
    fn all_in(log: &[String]) -> impl Iterator<Item = Self> {
        const LEAD: &str = "     Running `";
        let starts = (0..log.len()).filter(|&start| log[start].starts_with(LEAD));
        starts.filter_map(|start| {
            let words = (start..log.len()).find_map(|end| {
                let entry = log[start..=end].join("\n");
                shlex::split(entry.strip_prefix(LEAD)?.strip_suffix('`')?)
            })?;
            let (mut words, mut env) = (words.into_iter(), Vec::new());
            loop {
                let word = words.next()?;
                match word.split_once('=') {
                    Some((name, value)) if !name.contains('/') => {
                        env.push((name.into(), value.into()))
                    }
                    _ if word == "set" => return None,
                    _ => {
                        return Some(Self {
                            env,
                            program: word,
                            args: words.collect(),
                        });
                    }
                }
            }
        })
    }

    /// The values that follow each `option`.
    pub fn values_of(&self, option: &str) -> impl Iterator<Item = &str> {
        let pairs = self.args.windows(2).filter(move |pair| pair[0] == option);
        pairs.map(|pair| pair[1].as_str())
    }

    /// The folder of the package that it compiles.
    pub fn package_dir(&self) -> Option<&Path> {
        let (_, dir) = self
            .env
            .iter()
            .find(|(name, _)| name == "CARGO_MANIFEST_DIR")?;
        Some(dir.as_ref())
    }

    /// The list of sources that it wrote, which also tells it from every other command.
    pub fn dep_info(&self) -> Option<PathBuf> {
        let mut args = self.args.iter();
        let extra = args.find_map(|arg| arg.strip_prefix("extra-filename="));
        let name = self.values_of("--crate-name").next()?;
        let out_dir = Path::new(self.values_of("--out-dir").next()?);
        Some(out_dir.join(format!("{name}{}.d", extra.unwrap_or(""))))
    }

    /// The commands whose outputs are still those on disk, by [`Self::dep_info`]: the ones in `log`
    /// that `wanted` accepts, and the earlier ones that `file` holds. Cargo prints a command only
    /// when it runs it.
    pub fn remember(
        file: &Path,
        log: &[String],
        wanted: impl Fn(&Self) -> bool,
    ) -> BTreeMap<PathBuf, Self> {
        let stored = fs::read(file).unwrap_or_default();
        let mut known: BTreeMap<PathBuf, (Option<SystemTime>, Self)> =
            serde_json::from_slice(&stored).unwrap_or_default();
        known.retain(|dep_info, (time, _)| inputs::modified(dep_info) == *time);
        known.extend(Self::all_in(log).filter(wanted).filter_map(|rustc| {
            let dep_info = rustc.dep_info()?;
            let time = inputs::modified(&dep_info);
            Some((dep_info, (time, rustc)))
        }));
        // Without the file, the next launch's first save merely goes through cargo.
        let _ = serde_json::to_vec(&known).map(|bytes| fs::write(file, bytes));
        known
            .into_iter()
            .map(|(dep_info, (_, rustc))| (dep_info, rustc))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_command_with_quotes_and_line_breaks() {
        let log = "     Running `old`\n     Running `A='it'\\''s `x`\nlong' B='' /bin/rustc \
                   --cfg 'feature=\"a\"'`\n    Finished";
        let log: Vec<String> = log.lines().map(String::from).collect();
        let expected = Invocation {
            env: vec![
                ("A".into(), "it's `x`\nlong".into()),
                ("B".into(), String::new()),
            ],
            program: "/bin/rustc".into(),
            args: vec!["--cfg".into(), "feature=\"a\"".into()],
        };
        assert_eq!(Invocation::all_in(&log).last(), Some(expected));
    }
}

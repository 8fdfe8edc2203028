//! Runs the compiler on the root crate as cargo last did, which saves cargo's own time.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::cargo::{self, Report};
use crate::inputs::{self, Snapshot};
use crate::plan::Plan;
use crate::process::{self, Halt, Supervisor};
use crate::{Config, Diagnostic, Failure, diagnostics, toolchain};

/// A compiler command, and the conditions under which it does what cargo would.
pub(crate) struct Replay {
    rustc: Invocation,
    /// The inputs that anything besides this command reads.
    fixed: Snapshot,
    /// The compiler and the dependencies' outputs, which others may replace.
    tools: Vec<(PathBuf, Option<SystemTime>)>,
    /// The warnings of other packages, which this command does not repeat.
    other_warnings: Vec<Diagnostic>,
}

/// A component, fresh from the compiler.
pub(crate) struct Compiled {
    pub component: Vec<u8>,
    pub read: BTreeSet<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

impl Replay {
    /// Takes the command from the log of `cargo -vv`. `None` if cargo did not run it, or printed
    /// it in another form than a POSIX shell's.
    pub fn capture(
        config: &Config,
        plan: &Plan,
        report: &Report,
        sources: &Snapshot,
    ) -> Option<Self> {
        let rustc = Invocation::last_in(&report.stderr)?;
        if rustc.value_of("--crate-type")? != "cdylib" {
            return None;
        }
        let read = |path: &Path| inputs::read_dep_info(path, &config.workspace).ok();
        let dep_info = rustc.output(rustc.value_of("--out-dir")?.as_ref(), "d")?;
        let root_files = read(&dep_info)?;

        let mut used_by_others = plan.inputs(&config.workspace);
        for library in &report.dependencies {
            let dir = library.manifest_path.parent()?;
            if !library.target.is_custom_build() && plan.own.iter().any(|own| own.dir == dir) {
                let file = library.filenames.first()?;
                let stem = file.file_stem()?.strip_prefix("lib")?;
                used_by_others.extend(read(file.with_file_name(format!("{stem}.d")).as_ref())?);
            }
        }
        let is_roots = |path: &Path| root_files.iter().any(|file| file == path);
        let fixed = sources.filter(|path| {
            !is_roots(path)
                || !path.starts_with(&plan.root.dir)
                || used_by_others.iter().any(|file| file == path)
        });

        let outputs = report.dependencies.iter().flat_map(|a| &a.filenames);
        let tools = outputs
            .map(PathBuf::from)
            .chain([PathBuf::from(&rustc.program)])
            .map(|path| (path.clone(), inputs::modified(&path)));
        let others = report.diagnostics.iter().filter(|d| !is_roots(&d.file));
        Some(Self {
            tools: tools.collect(),
            other_warnings: others.cloned().collect(),
            fixed,
            rustc,
        })
    }

    /// Whether only the root crate's own files have changed since the capture.
    pub fn applies(&self) -> bool {
        (self.tools.iter()).all(|(path, time)| inputs::modified(path) == *time)
            && self.fixed.is_current()
    }

    /// Compiles into our own folder, so that cargo's outputs still match its records.
    pub fn run(
        &self,
        config: &Config,
        plan: &Plan,
        supervisor: &mut dyn Supervisor,
    ) -> Result<Compiled, Halt> {
        let out_dir = config.out_dir.join("replay");
        fs::create_dir_all(&out_dir).map_err(Failure::io("create", &out_dir))?;
        let mut command = toolchain::command(config, &self.rustc.program);
        command.envs(self.rustc.env.iter().cloned());
        let mut args = self.rustc.args.iter();
        while let Some(arg) = args.next() {
            if arg == "--out-dir" {
                args.next();
                command.arg(arg).arg(&out_dir);
            } else if !arg.starts_with("--json=") {
                // That one asks for colours, and for notices that only cargo needs.
                command.arg(arg);
            }
        }
        let output = process::output(command, supervisor)?;
        let said = (output.stderr.iter())
            .filter_map(|line| serde_json::from_str(line).ok())
            .filter_map(|message| {
                diagnostics::convert(message, plan, &config.workspace, &plan.root.dir)
            });
        let mut warnings = self.other_warnings.clone();
        for diagnostic in said {
            if !self.other_warnings.contains(&diagnostic) {
                warnings.push(diagnostic);
            }
        }
        if !output.success || diagnostics::has_error(&warnings) {
            let name = &plan.root.name;
            return Err(diagnostics::compile_failure(plan, name, warnings, &output.stderr).into());
        }

        let [wasm, dep_info] = ["wasm", "d"].map(|extension| {
            let file = self.rustc.output(&out_dir, extension);
            file.expect("the capture found the crate's name")
        });
        let listed = inputs::read_dep_info(&dep_info, &config.workspace)?;
        Ok(Compiled {
            component: fs::read(&wasm).map_err(Failure::io("read", &wasm))?,
            read: (listed.into_iter())
                .filter(|path| cargo::is_source(plan, path))
                .chain(self.fixed.paths().map(PathBuf::from))
                .collect(),
            warnings,
        })
    }
}

#[derive(Debug, PartialEq)]
struct Invocation {
    env: Vec<(String, String)>,
    program: String,
    args: Vec<String>,
}

impl Invocation {
    /// Reads the last ``Running `NAME=value program args` `` entry, which may span lines.
    fn last_in(log: &[String]) -> Option<Self> {
        const LEAD: &str = "     Running `";
        let start = log.iter().rposition(|line| line.starts_with(LEAD))?;
        let words = (start..log.len()).find_map(|end| {
            let entry = log[start..=end].join("\n");
            shlex::split(entry.strip_prefix(LEAD)?.strip_suffix('`')?)
        })?;
        let mut words = words.into_iter();
        let mut env = Vec::new();
        loop {
            let word = words.next()?;
            match word.split_once('=') {
                Some((name, value)) if !name.contains('/') => env.push((name.into(), value.into())),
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
    }

    fn value_of(&self, option: &str) -> Option<&str> {
        let index = self.args.iter().position(|arg| arg == option)?;
        self.args.get(index + 1).map(String::as_str)
    }

    /// The file with this extension that the command writes in `out_dir`.
    fn output(&self, out_dir: &Path, extension: &str) -> Option<PathBuf> {
        let name = self.value_of("--crate-name")?;
        let mut args = self.args.iter();
        let extra = args.find_map(|arg| arg.strip_prefix("extra-filename="));
        Some(out_dir.join(format!("{name}{}.{extension}", extra.unwrap_or(""))))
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
        assert_eq!(Invocation::last_in(&log), Some(expected));
    }
}

//! Turns what the compiler and cargo print into diagnostics and one clear message.

use std::path::{Path, PathBuf};

use cargo_metadata::diagnostic::{self as rustc, DiagnosticLevel, DiagnosticSpan};

use crate::plan::BuildPlan;
use crate::{Diagnostic, Failure, Level, unlinked};

const UNCARRIED_FIELD: &str =
    "use of deprecated method `tenon_kit::__private::NotCarried::carried`: ";

/// Converts a message about the package in `package_dir`. Drops notes and closing tallies.
pub(crate) fn convert(
    mut message: rustc::Diagnostic,
    plan: &BuildPlan,
    workspace: &Path,
    package_dir: &Path,
) -> Option<Diagnostic> {
    if (message.code.as_ref()).is_some_and(|code| code.code == unlinked::CODE) {
        message.message = plan.libraries.error_for(&message.message)?;
        message.rendered = Some(format!("error: {}\n", message.message));
        message.level = DiagnosticLevel::Error;
    }
    if let Some(note) = message.message.strip_prefix(UNCARRIED_FIELD) {
        // The kit warns through a deprecation, which is no concern of the author's.
        message.rendered = (message.rendered).map(|rendered| {
            let lines = rendered
                .split_inclusive('\n')
                .filter(|it| !it.contains("(deprecated)]"));
            String::from_iter(lines).replacen(UNCARRIED_FIELD, "", 1)
        });
        message.message = note.into();
    }
    let level = match message.level {
        DiagnosticLevel::Error | DiagnosticLevel::Ice => Level::Error,
        DiagnosticLevel::Warning => Level::Warning,
        _ => return None,
    };
    let span = message.spans.iter().find(|span| span.is_primary);
    let (file, line, column) = match span {
        Some(span) => {
            // An error inside another crate's macro belongs where the package calls it.
            let callers = std::iter::successors(Some(span), |span: &&DiagnosticSpan| {
                Some(&span.expansion.as_ref()?.span)
            });
            let file = |span: &DiagnosticSpan| workspace.join(&span.file_name);
            let mut own = callers.filter(|span| file(span).starts_with(package_dir));
            let span = own.next().unwrap_or(span);
            (file(span), span.line_start, span.column_start)
        }
        None if is_tally(&message.message) => return None,
        None => (package_dir.join("Cargo.toml"), 1, 1),
    };
    Some(Diagnostic {
        level,
        file,
        line,
        column,
        rendered: message.rendered.unwrap_or_else(|| message.message.clone()),
        message: message.message,
    })
}

/// Whether a build failed, even if the compiler itself saw only warnings.
pub(crate) fn has_error(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(|it| it.level == Level::Error)
}

fn is_tally(message: &str) -> bool {
    message.starts_with("aborting due to") || message.ends_with(" emitted")
}

/// Explains why `package` did not compile. `stderr` serves when the compiler gave no error.
pub(crate) fn compile_failure(
    plan: &BuildPlan,
    package: &str,
    mut diagnostics: Vec<Diagnostic>,
    stderr: &[String],
) -> Failure {
    diagnostics.sort_by_key(|diagnostic| diagnostic.level);
    let mut errors = diagnostics.iter().filter(|d| d.level == Level::Error);
    let first = errors.next();
    if let Some(linker) = first.filter(|error| is_missing_linker(&error.message)) {
        return linker_failure(&linker.message);
    }
    let cause = match (first, errors.count()) {
        (None, _) => error_text(stderr),
        (Some(first), 0) => first.to_string(),
        (Some(first), more) => format!("{first} (and {more} more)"),
    };
    let target = &plan.toolchain.target;
    let message = if package == plan.root.name {
        format!("`{package}` does not compile: {cause}")
    } else if plan.own.iter().any(|own| own.name == package) {
        format!("the dependency `{package}` does not build for {target}: {cause}")
    } else {
        format!(
            "the dependency `{package}` does not build for {target}: {cause}\n\
             To see what needs it, run `cargo tree --target {target} --invert {package}`"
        )
    };
    Failure {
        message,
        diagnostics,
    }
}

/// Adds the fix to what the compiler `said` about linking for this machine.
pub(crate) fn linker_failure(said: &str) -> Failure {
    let install = match std::env::consts::OS {
        "macos" => "Run `xcode-select --install`",
        "windows" => "Run `winget install Microsoft.VisualStudio.2022.BuildTools`",
        _ => "Install a C toolchain (on Debian: `sudo apt install build-essential`)",
    };
    Failure::new(format!(
        "{said}. {install}, and check any linker that RUSTFLAGS or Cargo's settings name"
    ))
}

fn is_missing_linker(message: &str) -> bool {
    message.starts_with("linker `") && message.ends_with("` not found")
}

/// The package that cargo blames for a failed build.
pub(crate) fn failed_package(stderr: &[String]) -> Option<&str> {
    stderr.iter().find_map(|line| {
        let rest = (line.strip_prefix("error: could not compile `"))
            .or_else(|| line.strip_prefix("error: failed to run custom build command for `"))?;
        rest.split(['`', ' ']).next()
    })
}

/// Explains an error of cargo's own, such as a broken manifest.
pub(crate) fn cargo_failure(stderr: &[String], workspace: &Path) -> Failure {
    let text = error_text(stderr);
    let place = text.lines().find_map(|line| {
        let (rest, column) = line.trim_start().strip_prefix("--> ")?.rsplit_once(':')?;
        let (file, line) = rest.rsplit_once(':')?;
        Some((file, line.parse().ok()?, column.parse().ok()?))
    });
    let (file, line, column) = place.unwrap_or(("Cargo.toml", 1, 1));
    Failure {
        diagnostics: vec![Diagnostic {
            level: Level::Error,
            file: workspace.join(file),
            line,
            column,
            message: text.lines().next().unwrap_or_default().into(),
            rendered: format!("error: {text}\n"),
        }],
        message: text,
    }
}

/// All from the first error on, or else the last lines.
fn error_text(stderr: &[String]) -> String {
    let first_error = stderr.iter().position(|line| line.starts_with("error"));
    let text = stderr[first_error.unwrap_or(stderr.len().saturating_sub(10))..].join("\n");
    match text.trim().trim_start_matches("error: ") {
        "" => "the compiler was stopped, and gave no reason".into(),
        text => text.into(),
    }
}

/// The files that a failure points at or could not read. A fix may touch nothing else.
pub(crate) fn files_named(failure: &Failure, workspace: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for diagnostic in &failure.diagnostics {
        files.push(diagnostic.file.clone());
        for lead in ["couldn't read `", "failed to read `", "manifest at `"] {
            let quoted = diagnostic.rendered.split(lead).skip(1);
            let names = quoted.filter_map(|rest| rest.split_once('`'));
            files.extend(names.map(|(name, _)| workspace.join(name)));
        }
    }
    files
}

//! Reads wasm backtraces.

use tenon_schema::SourceLine;

use crate::console::cut;
use crate::symbols::Symbol;

const MAX_LINES: usize = 32;
const MAX_LINE_BYTES: usize = 400;

/// Parts of the paths of std, libc, downloaded crates and the SDK.
const NOT_AUTHORS: [&str; 13] = [
    "/rustc/",
    "/rust/deps/",
    "/rustlib/src/",
    "wasisdk:",
    "/wasi-libc/",
    "/registry/src/",
    "/git/checkouts/",
    ".tenon/sdk/",
    "kit/kit/src/",
    "kit/macros/src/",
    "kit/math/src/",
    "kit/migrate/src/",
    "kit/schema/src/",
];

/// Whether a source file is one that the plugin's author wrote.
pub(crate) fn is_authors(file: &str) -> bool {
    let file = file.replace('\\', "/");
    !file.starts_with("library/") && !NOT_AUTHORS.iter().any(|part| file.contains(part))
}

pub(crate) fn is_by_author(call: &Symbol) -> bool {
    call.source.as_ref().is_some_and(|at| is_authors(&at.file))
}

fn first_of_authors(calls: &[Symbol]) -> Option<usize> {
    calls.iter().position(is_by_author)
}

/// The innermost line that is the author's.
pub(crate) fn authors_line(calls: &[Symbol]) -> Option<SourceLine> {
    calls[first_of_authors(calls)?].source.clone()
}

/// One line a call, innermost first.
pub(crate) fn lines(calls: &[Symbol]) -> Vec<String> {
    // Above the author's code is the machinery of panics and allocation. Keep the call into it.
    let calls = &calls[first_of_authors(calls).map_or(0, |first| first.saturating_sub(1))..];
    // Below it is the runtime that called their hook.
    let last = calls.iter().rposition(is_by_author);
    let calls = &calls[..last.map_or(calls.len(), |last| last + 1)];

    let mut runs = calls.chunk_by(PartialEq::eq);
    let mut lines: Vec<String> = (runs.by_ref().take(MAX_LINES))
        .map(|run| {
            let Symbol { name, source: at } = &run[0];
            let name = name.as_deref().unwrap_or("an unnamed function");
            let name = format!("{:#}", rustc_demangle::demangle(name));
            let place = at.as_ref().map_or(String::new(), |at| format!(" at {at}"));
            let repeats = if run.len() > 1 { " (repeats)" } else { "" };
            format!("{}{place}{repeats}", cut(name, MAX_LINE_BYTES))
        })
        .collect();
    if runs.next().is_some() {
        lines.push("…".into());
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn libraries_are_not_the_authors() {
        for file in [
            "/rustc/0123/library/core/src/option.rs",
            "library/std/src/panicking.rs",
            "/home/a/.cargo/registry/src/index/glam-0.33.0/src/f32/vec3.rs",
            r"C:\game\.tenon\sdk\kit\kit\src\lib.rs",
        ] {
            assert!(!is_authors(file), "{file}");
        }
        for file in [
            "plugins/src/lib.rs",
            "/home/a/library/game/plugins/src/lib.rs",
            "app.py",
        ] {
            assert!(is_authors(file), "{file}");
        }
    }
}

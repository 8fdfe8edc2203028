//! Reads wasm backtraces.

use tenon_schema::SourceLine;
use wasmtime::{FrameInfo, FrameSymbol};

use crate::console::cut;

const MAX_LINES: usize = 32;
const MAX_LINE_BYTES: usize = 400;

/// Parts of the paths of std, libc, downloaded crates and the SDK.
const NOT_AUTHORS: [&str; 12] = [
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
    "kit/schema/src/",
];

/// Whether a source file is one that the plugin's author wrote.
pub(crate) fn is_authors(file: &str) -> bool {
    let file = file.replace('\\', "/");
    !file.starts_with("library/") && !NOT_AUTHORS.iter().any(|part| file.contains(part))
}

/// The innermost line that is the author's.
pub(crate) fn authors_line(frames: &[FrameInfo]) -> Option<SourceLine> {
    frames
        .iter()
        .flat_map(FrameInfo::symbols)
        .filter_map(line_of)
        .find(|at| is_authors(&at.file))
}

fn line_of(symbol: &FrameSymbol) -> Option<SourceLine> {
    // Line 0 marks code that the compiler made up or merged.
    let line = symbol.line().filter(|&line| line != 0)?;
    Some(SourceLine {
        file: cut(symbol.file()?.into(), MAX_LINE_BYTES * 10),
        line,
    })
}

/// One line a call, inlined ones included, innermost first.
pub(crate) fn lines(frames: &[FrameInfo]) -> Vec<String> {
    let mut calls = Vec::new();
    for frame in frames {
        let symbols = frame.symbols();
        if symbols.is_empty() {
            calls.push((frame.func_name(), None));
        }
        for (index, symbol) in symbols.iter().enumerate() {
            // Line tables have only short names. The last symbol is the function itself.
            let full_name = frame.func_name().filter(|_| index + 1 == symbols.len());
            calls.push((full_name.or(symbol.name()), line_of(symbol)));
        }
    }
    // Above the author's code is the machinery of panics and allocation. Keep the call into it.
    let authors = calls
        .iter()
        .position(|(_, at)| at.as_ref().is_some_and(|at| is_authors(&at.file)));
    let calls = &calls[authors.map_or(0, |first| first.saturating_sub(1))..];

    let mut runs = calls.chunk_by(PartialEq::eq);
    let mut lines: Vec<String> = (runs.by_ref().take(MAX_LINES))
        .map(|run| {
            let (name, at) = &run[0];
            let name = format!(
                "{:#}",
                rustc_demangle::demangle(name.unwrap_or("an unnamed function"))
            );
            let place = at
                .as_ref()
                .map_or_else(String::new, |at| format!(" at {at}"));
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

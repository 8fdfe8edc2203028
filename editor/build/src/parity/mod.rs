//! Warns of what would make the editor and the game compute different results.
//!
//! It reads tokens and not the compiler's types, so that it adds next to nothing to a save. Where
//! it cannot tell what something is, it says nothing; `tenon verify` finds those cases.

mod calls;
mod hash_order;
mod packages;
mod source;
#[cfg(test)]
mod tests;
mod tokens;
mod types;

use std::fs;
use std::path::Path;

use self::source::GameSource;
use self::types::Declarations;
use crate::graph::PackageGraph;
use crate::{Diagnostic, Level};

/// How each of these warnings starts when it is rendered.
const HEADING: &str = "warning[same-bits]";
/// In a comment on a line, or alone on the line above, this says that the author knows.
const ACCEPTED: &str = "same-bits: ok";

/// The warnings about a build.
///
/// `files` are those that it read, and `kit` is the library that plugins register with.
pub(crate) fn warnings<'a>(
    files: impl IntoIterator<Item = &'a Path>,
    graph: &PackageGraph,
    kit: Option<&str>,
) -> Vec<Diagnostic> {
    let is_in_game = |file: &&Path| {
        let own = graph.nodes.iter().filter(|node| node.is_own);
        let inside = own.filter_map(|it| Some((file.strip_prefix(it.dir.as_ref()?).ok()?, it)));
        let nearest = inside.min_by_key(|(name, _)| name.components().count());
        nearest.is_some_and(|(name, package)| !package.is_macro && name != Path::new("build.rs"))
    };
    let texts: Vec<_> = (files.into_iter())
        .filter(|file| file.extension().is_some_and(|it| it == "rs"))
        .filter(is_in_game)
        // A file that has just gone is about to start another build.
        .filter_map(|file| Some((file, fs::read_to_string(file).ok()?)))
        .collect();
    let mut warnings = in_sources(&texts);
    warnings.extend(packages::second_glams(graph, kit));
    warnings
}

fn in_sources(texts: &[(&Path, String)]) -> Vec<Diagnostic> {
    let mentions = |words: &[&str]| {
        let in_text = |text: &str| words.iter().any(|word| text.contains(word));
        texts.iter().any(|(_, text)| in_text(text))
    };
    let has_hash_types = mentions(&types::HASH_TYPES);
    if !has_hash_types && !mentions(calls::TRIGGER_WORDS) {
        return Vec::new();
    }
    let sources = GameSource::all_in_game(texts);
    let declarations = Declarations::of(&sources);
    let mut warnings = Vec::new();
    for source in &sources {
        let mut hazards = calls::find(source, &declarations);
        if has_hash_types {
            hazards.extend(hash_order::find(source, &declarations));
        }
        hazards.sort_by_key(|&(token, _)| token);
        warnings.extend(hazards.into_iter().filter_map(|(token, hazard)| {
            hazard.warning(source.path, source.text, source.tokens.offset(token))
        }));
    }
    warnings
}

/// Something that the two builds do differently.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Hazard<'a> {
    HashOrder,
    Clock,
    SmallRng,
    SystemRandom,
    SignOfZero,
    AlgebraicFloat,
    SecondGlam { version: &'a str },
}

impl Hazard<'_> {
    fn message_and_help(self) -> (String, &'static str) {
        let (subject, help) = match self {
            Self::HashOrder => (
                "the order of a hash map or set",
                "use `StableMap` or `StableSet` from the prelude, or sort the items",
            ),
            Self::Clock => ("the clock", "use `cx.time()` or `cx.real_dt()`"),
            Self::SmallRng => (
                "`SmallRng`, whose algorithm depends on the width of `usize`,",
                "use `cx.random()`, or a named algorithm such as `Xoshiro256PlusPlus`",
            ),
            Self::SystemRandom => (
                "a random number that the system seeds",
                "use `cx.random()`, or seed a generator from it",
            ),
            Self::SignOfZero => (
                "the sign of a zero from `min` or `max`",
                "add `+ 0.0` to the result of `min` or `max`, which makes both zeros +0",
            ),
            Self::AlgebraicFloat => (
                "arithmetic that the compiler may reorder",
                "use the plain operator",
            ),
            Self::SecondGlam { version } => (
                &*format!("the arithmetic of a second glam, version {version},"),
                "use `tenon_kit::glam`, or turn on this one's features `libm` and `scalar-math`",
            ),
        };
        let message = format!("{subject} can differ between the editor and the game");
        (message, help)
    }

    /// The warning for the byte at `offset` in `text`, unless a comment accepts it.
    fn warning(self, file: &Path, text: &str, offset: usize) -> Option<Diagnostic> {
        let start = text[..offset].rfind('\n').map_or(0, |end| end + 1);
        let code = text[start..].lines().next().unwrap_or_default();
        let above = text[..start].lines().next_back().unwrap_or_default().trim();
        let comment = match self {
            Self::SecondGlam { .. } => "#",
            _ => "//",
        };
        if code.contains(ACCEPTED) || (above.starts_with(comment) && above.contains(ACCEPTED)) {
            return None;
        }
        let line = text[..start].matches('\n').count() + 1;
        let column = text[start..offset].chars().count() + 1;
        let (message, help) = self.message_and_help();
        let margin = " ".repeat(line.to_string().len());
        let rendered = format!(
            "{HEADING}: {message}\n\
             {margin}--> {}:{line}:{column}\n\
             {margin} |\n\
             {line} | {}\n\
             {margin} |\n\
             {margin} = help: {help}\n\
             {margin} = note: if the game's state does not depend on it, add the comment \
             `{comment} {ACCEPTED}`\n",
            file.display(),
            code.trim(),
        );
        Some(Diagnostic {
            level: Level::Warning,
            file: file.into(),
            line,
            column,
            message,
            rendered,
        })
    }
}

impl Diagnostic {
    /// Whether this is Tenon's own warning that the editor and the game can differ.
    pub fn is_about_same_bits(&self) -> bool {
        self.rendered.starts_with(HEADING)
    }
}

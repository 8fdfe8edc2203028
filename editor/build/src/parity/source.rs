//! The part of the sources that is the game's: not tests, menu plugins or `cfg(tenon_editor)` code.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::tokens::Tokens;

/// One file, without what the game leaves out.
pub(super) struct GameSource<'a> {
    pub path: &'a Path,
    pub text: &'a str,
    pub tokens: Tokens<'a>,
    /// The original of each name that `use … as` gives.
    renames: HashMap<&'a str, &'a str>,
}

impl<'a> GameSource<'a> {
    pub fn all_in_game(texts: &'a [(&'a Path, String)]) -> Vec<Self> {
        let read = |(path, text): &'a (&Path, String)| Self::new(path, text);
        let mut sources: Vec<_> = texts.iter().map(read).collect();
        let menus: Vec<_> = sources.iter().flat_map(Self::menu_plugins).collect();
        let mut modules = Vec::new();
        for source in &mut sources {
            let left_out = source.left_out(&menus);
            modules.extend(left_out.iter().flat_map(|item| source.module_in(item)));
            source.tokens.remove(&left_out);
        }
        sources.retain(|source| {
            let stem = source.path.with_extension("");
            !modules.iter().any(|module| stem.starts_with(module))
        });
        sources
    }

    fn new(path: &'a Path, text: &'a str) -> Self {
        let tokens = Tokens::of(text);
        let is_import = |&at: &usize| tokens.at(at) == "use" && tokens.at(at + 1) != "<";
        let renames = (tokens.indices().filter(is_import))
            .flat_map(|at| at..tokens.find(at, &[";"]))
            .filter(|&at| tokens.at(at) == "as")
            .map(|at| (tokens.at(at + 1), tokens.before(at, 1)))
            .collect();
        Self {
            path,
            text,
            tokens,
            renames,
        }
    }

    /// The word at `index`, by the name that it had before this file imported it.
    pub fn name(&self, index: usize) -> &'a str {
        let word = self.tokens.at(index);
        self.renames.get(word).copied().unwrap_or(word)
    }

    /// The type that the `impl` at `index` is for, and the index of its body.
    pub fn implemented(&self, index: usize) -> Option<(&'a str, usize)> {
        let tokens = &self.tokens;
        // Elsewhere it is a type, as in `-> impl Iterator`.
        let starts_item = || matches!(tokens.before(index, 1), "" | ";" | "{" | "}" | "]");
        if tokens.at(index) != "impl" || !starts_item() {
            return None;
        }
        let start = tokens.after_generics(index + 1);
        let stop = tokens.find(start, &["for", "where", "{"]);
        let start = match tokens.at(stop) {
            "for" => stop + 1,
            _ => start,
        };
        let body = tokens.find(start, &["{"]);
        Some((self.name(self.end_of_path(start)), body))
    }

    /// The index of the last word of the path that starts at `index`.
    pub fn end_of_path(&self, mut index: usize) -> usize {
        while self.tokens.at(index + 1) == "::" && self.tokens.is_word(index + 2) {
            index += 2;
        }
        index
    }

    fn menu_plugins(&self) -> impl Iterator<Item = &'a str> {
        let tokens = &self.tokens;
        let derives = (tokens.indices()).filter(|&at| tokens.are(at, &["#", "[", "derive"]));
        let is_menu = |&at: &usize| {
            (tokens.texts(at..tokens.after(at + 1))).any(|it| it == "EditorMenuPlugin")
        };
        (derives.filter(is_menu)).map(|at| tokens.at(tokens.find(at, &["struct"]) + 1))
    }

    /// The items and statements that the game does not run.
    fn left_out(&self, menus: &[&str]) -> Vec<Range<usize>> {
        let (tokens, mut ranges, mut at) = (&self.tokens, Vec::new(), 0);
        while tokens.indices().contains(&at) {
            let end = if tokens.are(at, &["#", "!", "["]) && self.excludes(at + 2) {
                tokens.find(at, &[])
            } else if tokens.are(at, &["#", "["]) && self.excludes(at + 1) {
                end_of_item(tokens, at)
            } else {
                match self.implemented(at) {
                    Some((name, body)) if menus.contains(&name) => tokens.after(body),
                    _ => at,
                }
            };
            ranges.extend((end > at).then_some(at..end));
            at = end.max(at + 1);
        }
        ranges
    }

    /// Whether the attribute that opens at `bracket` keeps its item out of the game.
    fn excludes(&self, bracket: usize) -> bool {
        let tokens = &self.tokens;
        let is_not_game = |at| matches!(tokens.at(at), "test" | "tenon_editor");
        if tokens.are(bracket + 1, &["cfg", "(", "all", "("]) {
            tokens.level(bracket + 5).any(is_not_game)
        } else {
            tokens.are(bracket + 1, &["cfg", "("]) && is_not_game(bracket + 3)
        }
    }

    /// If `item` is `mod name;`, the path of its file without the extension, and of its folder.
    fn module_in(&self, item: &Range<usize>) -> Option<PathBuf> {
        let [keyword, name, end] = [3, 2, 1].map(|count| self.tokens.before(item.end, count));
        if (keyword, end) != ("mod", ";") {
            return None;
        }
        let parent = match self.path.file_stem()?.to_str()? {
            "lib" | "mod" => self.path.parent()?.into(),
            _ => self.path.with_extension(""),
        };
        Some(parent.join(name))
    }
}

/// The index after the item, statement, field or arm that starts at `index`.
fn end_of_item(tokens: &Tokens, index: usize) -> usize {
    let telling = ["let", "use", "fn", "impl", "struct", ";", ",", "{"];
    let first = tokens.find(index, &telling);
    let last = match tokens.at(first) {
        "let" | "use" => tokens.find(first, &[";"]),
        // Their generics may have commas.
        "fn" | "impl" | "struct" => tokens.find(first, &[";", "{"]),
        _ => first,
    };
    match tokens.at(last) {
        ";" | "," | "{" => tokens.after(last),
        _ => last,
    }
}

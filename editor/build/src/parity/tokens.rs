//! Rust source as a flat list of tokens. Nothing here recurses, so no nesting overflows the stack.

use std::ops::Range;

/// Stands for any string or character.
const QUOTED: &str = "\"";
/// Stands for any lifetime or label.
pub(super) const LIFETIME: &str = "'";

#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    offset: usize,
    /// For an opening bracket, the index of the closing one. Otherwise the token's own.
    last: usize,
}

/// Words, numbers and punctuation, without comments. An index past the end reads as `""`.
pub(super) struct Tokens<'a>(Vec<Token<'a>>);

impl<'a> Tokens<'a> {
    pub fn of(text: &'a str) -> Self {
        let (mut tokens, mut open) = (Vec::<Token>::new(), Vec::new());
        let mut offset = 0;
        while offset < text.len() {
            let (length, token) = next(&text[offset..]);
            if let Some(text) = token {
                let last = tokens.len();
                tokens.push(Token { text, offset, last });
                match text {
                    "(" | "[" | "{" => open.push(last),
                    ")" | "]" | "}" => tokens[open.pop().unwrap_or(last)].last = last,
                    _ => {}
                }
            }
            offset += length;
        }
        Self(tokens)
    }

    pub fn indices(&self) -> Range<usize> {
        0..self.0.len()
    }

    pub fn at(&self, index: usize) -> &'a str {
        self.0.get(index).map_or("", |token| token.text)
    }

    /// The token that lies `count` before `index`.
    pub fn before(&self, index: usize, count: usize) -> &'a str {
        index.checked_sub(count).map_or("", |index| self.at(index))
    }

    /// Where the token starts in the text, in bytes.
    pub fn offset(&self, index: usize) -> usize {
        self.0[index].offset
    }

    pub fn is_word(&self, index: usize) -> bool {
        (self.at(index)).starts_with(|first: char| first.is_alphabetic() || first == '_')
    }

    /// Whether these tokens come next.
    pub fn are(&self, index: usize, texts: &[&str]) -> bool {
        (index..).zip(texts).all(|(at, text)| self.at(at) == *text)
    }

    pub fn texts(&self, range: Range<usize>) -> impl Iterator<Item = &'a str> {
        range.map(|index| self.at(index))
    }

    /// The index after this token, and after all that it encloses.
    pub fn after(&self, index: usize) -> usize {
        self.0.get(index).map_or(index, |token| token.last) + 1
    }

    /// The indices from here to the end of the enclosing brackets, but for those in inner brackets.
    pub fn level(&self, index: usize) -> impl Iterator<Item = usize> {
        let all = std::iter::successors(Some(index), |&index| Some(self.after(index)));
        all.take_while(|&index| !matches!(self.at(index), ")" | "]" | "}" | ""))
    }

    /// The parameters or fields on this [level](Self::level): each token that a `:` follows.
    pub fn typed_names(&self, index: usize) -> impl Iterator<Item = usize> {
        self.level(index).filter(|&index| self.at(index + 1) == ":")
    }

    /// The first of `texts` on this [level](Self::level), or else the level's end.
    pub fn find(&self, mut index: usize, texts: &[&str]) -> usize {
        while !matches!(self.at(index), ")" | "]" | "}" | "") && !texts.contains(&self.at(index)) {
            index = self.after(index);
        }
        index
    }

    /// The index after the `<…>` that starts here, if one does.
    pub fn after_generics(&self, index: usize) -> usize {
        if self.at(index) != "<" {
            return index;
        }
        let mut depth = 0;
        let close = self.level(index).find(|&index| {
            depth += i32::from(self.at(index) == "<") - i32::from(self.at(index) == ">");
            depth == 0
        });
        close.unwrap_or(index) + 1
    }

    /// Leaves out the tokens in these ranges, whose brackets are balanced.
    pub fn remove(&mut self, ranges: &[Range<usize>]) {
        // Blanking keeps every index, and a `;` ends whatever came before it.
        for index in ranges.iter().flat_map(Range::clone) {
            if let Some(token) = self.0.get_mut(index) {
                (token.text, token.last) = (";", index);
            }
        }
    }
}

/// The length of what `text` starts with, and its token unless it is space or a comment.
fn next(text: &str) -> (usize, Option<&str>) {
    let plain = |length| (length, Some(&text[..length]));
    let word = |from: usize| {
        let length = text[from..].find(|it: char| !it.is_alphanumeric() && it != '_');
        length.map_or(text.len(), |length| from + length)
    };
    let first = text.chars().next().unwrap_or_default();
    match text.as_bytes() {
        _ if first.is_whitespace() => (text.len() - text.trim_start().len(), None),
        [b'/', b'/', ..] => (text.find('\n').unwrap_or(text.len()), None),
        [b'/', b'*', ..] => (block_comment(text.as_bytes()), None),
        [b'"', ..] => (quoted(text.as_bytes()), Some(QUOTED)),
        [b'\'', ..] if word(1) > 1 && !text[word(1)..].starts_with('\'') => {
            (word(1), Some(LIFETIME))
        }
        [b'\'', ..] => (quoted(text.as_bytes()), Some(QUOTED)),
        [b':', b':', ..] | [b'-' | b'=', b'>', ..] | [b'.', b'.', ..] => plain(2),
        [b'0'..=b'9', ..] => match text.as_bytes()[word(0)..] {
            [b'.', b'0'..=b'9', ..] => plain(word(word(0) + 1)),
            [b'.', b')', ..] => plain(word(0) + 1),
            _ => plain(word(0)),
        },
        _ if word(0) > 0 => match raw_string(text, word(0)) {
            Some(length) => (length, Some(QUOTED)),
            None => plain(word(0)),
        },
        _ => plain(first.len_utf8()),
    }
}

fn block_comment(bytes: &[u8]) -> usize {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 && at < bytes.len() {
        match bytes[at..] {
            [b'/', b'*', ..] => (depth, at) = (depth + 1, at + 2),
            [b'*', b'/', ..] => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    at
}

fn quoted(bytes: &[u8]) -> usize {
    let mut at = 1;
    while at < bytes.len() && bytes[at] != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    bytes.len().min(at + 1)
}

/// The length of the raw string that `text` starts with, if its first `prefix` bytes begin one.
fn raw_string(text: &str, prefix: usize) -> Option<usize> {
    if !matches!(&text[..prefix], "r" | "br" | "cr") {
        return None;
    }
    let body = text[prefix..].trim_start_matches('#').strip_prefix('"')?;
    let start = text.len() - body.len();
    let close = format!("\"{}", &text[prefix..start - 1]);
    let end = body.find(&close);
    Some(end.map_or(text.len(), |end| start + end + close.len()))
}

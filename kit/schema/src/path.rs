//! Names a part of a component.

use std::fmt::{self, Write};
use std::str::FromStr;

/// The way from a component to one of its parts, such as `waves[2].count` or `drops["a.b"]`.
///
/// Steps pass through options, and enter an enum's data by the variant's name.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path(pub Vec<Step>);

/// One step of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    /// A field, a map's key, a variant, or a lane such as `x` or `r`.
    Key(String),
    /// An item of a list, array or tuple.
    Index(usize),
}

impl Path {
    /// The path of an attribute.
    pub fn field(name: impl Into<String>) -> Self {
        Self(vec![Step::Key(name.into())])
    }

    /// This path, then a field, key, variant or lane.
    pub fn key(&self, key: impl Into<String>) -> Self {
        self.then(Step::Key(key.into()))
    }

    /// This path, then an item.
    pub fn index(&self, index: usize) -> Self {
        self.then(Step::Index(index))
    }

    /// This path, then `step`.
    pub fn then(&self, step: Step) -> Self {
        Self(self.0.iter().cloned().chain([step]).collect())
    }

    /// Whether this is `outer`, or inside it.
    pub fn starts_with(&self, outer: &Self) -> bool {
        self.0.starts_with(&outer.0)
    }
}

/// Keys are bare where they can be, and otherwise quoted, with a `\` before each `"` and `\`.
impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Key(key) if key.is_empty() || key.contains(['.', '[', ']', '"', ' ']) => {
                    let escaped = key.replace('\\', "\\\\").replace('"', "\\\"");
                    write!(f, "[\"{escaped}\"]")?;
                }
                Step::Key(key) => {
                    if position > 0 {
                        f.write_char('.')?;
                    }
                    f.write_str(key)?;
                }
            }
        }
        Ok(())
    }
}

/// Text that is not a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathError(pub String);

impl fmt::Display for PathError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "`{}` is not a field's path, such as `speed`, `waves[2].count` or `drops[\"a.b\"]`",
            self.0
        )
    }
}

impl std::error::Error for PathError {}

impl FromStr for Path {
    type Err = PathError;

    fn from_str(text: &str) -> Result<Self, PathError> {
        let (mut steps, mut rest) = (Vec::new(), text);
        while !rest.is_empty() || steps.is_empty() {
            let (step, after) =
                parse_step(rest, steps.is_empty()).ok_or_else(|| PathError(text.into()))?;
            steps.push(step);
            rest = after;
        }
        Ok(Self(steps))
    }
}

fn parse_step(text: &str, first: bool) -> Option<(Step, &str)> {
    if let Some(quoted) = text.strip_prefix("[\"") {
        let (mut key, mut letters) = (String::new(), quoted.chars());
        loop {
            match letters.next()? {
                '"' => return Some((Step::Key(key), letters.as_str().strip_prefix(']')?)),
                '\\' => key.push(letters.next()?),
                letter => key.push(letter),
            }
        }
    }
    if let Some(bracketed) = text.strip_prefix('[') {
        let (digits, rest) = bracketed.split_once(']')?;
        return Some((Step::Index(digits.parse().ok()?), rest));
    }
    let text = if first { text } else { text.strip_prefix('.')? };
    let (key, rest) = text.split_at(text.find(['.', '[', ']']).unwrap_or(text.len()));
    (!key.is_empty()).then(|| (Step::Key(key.into()), rest))
}

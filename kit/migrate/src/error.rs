//! Why an edit is refused.

use std::fmt;

use tenon_schema::{MAX_DEPTH, Path, Range, Value};

/// A refused edit. Nothing was changed.
#[derive(Clone, Debug, PartialEq)]
pub struct EditError {
    /// The part that is at fault.
    pub path: Path,
    /// What is wrong with it.
    pub problem: Box<EditProblem>,
}

/// What is wrong with an edit.
#[derive(Clone, Debug, PartialEq)]
pub enum EditProblem {
    /// The type has no such part; it has these.
    NoSuchField(Vec<String>),
    /// The enum has no variant with the first name, only those with the others.
    NoSuchVariant(String, Vec<String>),
    /// The type has such a part, but this value does not: an item, a key, or another variant's data.
    Absent,
    /// The map has that key already.
    KeyExists,
    /// The named type is needed, and the value is of another.
    WrongType(String, Value),
    /// Items or keys cannot be added to, removed from or moved in the named type.
    WrongContainer(String),
    /// NaN or infinity.
    NotFinite,
    /// The named number type cannot hold the value.
    Overflow(String, Value),
    /// The value nests more than [`MAX_DEPTH`] levels.
    TooDeep,
    /// Only code may change it.
    ReadOnly,
    /// A file of the named category is needed, and this path names another.
    WrongCategory(String, String),
    /// The path is not relative to the project.
    OutsideProject(String),
    /// The value is outside the range.
    OutOfRange(Range, Value),
    /// The stored values are of this version, and must be [upgraded](super::upgrade) first.
    NeedsUpgrade(u32),
    /// There is no unused value at the path.
    NotUnused,
}

impl EditProblem {
    pub(super) fn at(self, path: &Path) -> EditError {
        EditError {
            path: path.clone(),
            problem: Box::new(self),
        }
    }
}

impl fmt::Display for EditError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use EditProblem::*;
        let path = &self.path;
        match &*self.problem {
            NoSuchField(fields) if fields.is_empty() => write!(f, "there is no field `{path}`"),
            NoSuchField(fields) => {
                let fields = fields.join(", ");
                write!(f, "there is no field `{path}`; the fields are {fields}")
            }
            NoSuchVariant(name, variants) => write!(
                f,
                "`{path}` has no variant `{name}`; the variants are {}",
                variants.join(", ")
            ),
            Absent => write!(f, "the current value has no `{path}`"),
            KeyExists => write!(f, "`{path}` exists already"),
            WrongType(expected, found) => write!(f, "`{path}` takes {expected}, not {found}"),
            WrongContainer(name) => write!(
                f,
                "`{path}` is of type {name}, which cannot be rearranged that way"
            ),
            NotFinite => write!(f, "`{path}` must be a finite number, not NaN or infinity"),
            Overflow(name, found) => write!(f, "`{path}` cannot hold {found}: it overflows {name}"),
            TooDeep => write!(f, "`{path}` nests more than {MAX_DEPTH} levels deep"),
            ReadOnly => write!(f, "`{path}` is read-only"),
            WrongCategory(category, file) => {
                let endings = tenon_schema::category::endings(category).join(", ");
                write!(f, "`{path}` takes a {category} ({endings}), not {file:?}")
            }
            OutsideProject(file) => write!(
                f,
                "`{path}` takes a path inside the project, with forward slashes, not {file:?}"
            ),
            OutOfRange(range, found) => {
                write!(f, "{found} is outside the range {range} of `{path}`")
            }
            NeedsUpgrade(version) => write!(
                f,
                "`{path}` cannot be edited until its type's values are migrated from version {version}"
            ),
            NotUnused => write!(f, "there is no unused value at `{path}`"),
        }
    }
}

impl std::error::Error for EditError {}

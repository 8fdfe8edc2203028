//! Turns stored values into values that the code can take, and values left unused.

mod overrides;

use std::fmt;

use super::form::{ValueForm, choose, form, leaf, peel};
use super::items::{REMOVED_KEY, is_list};
use super::path::in_current_names;
use super::{ItemOverrides, Locate, Named, Stored, body_of, fields_of, find, item_shape};
use tenon_schema::{Assignment, Body, Definition, FastMap, Field, Shape, TypeDescriptor, Value};
use tenon_schema::{Path, Step};

/// A component's stored values, fitted to its type.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fitted {
    /// Whole canonical values for the attributes that are set, in the attributes' order.
    pub values: Vec<Assignment>,
    /// What is stored but does not reach the code.
    pub unused: Vec<Unused>,
}

/// A stored value that does not reach the code.
#[derive(Clone, Debug, PartialEq)]
pub struct Unused {
    /// Where it is, unique in its block: a second value at one path ends in `.#2`, and so on.
    pub path: Path,
    /// The value as it is stored.
    pub value: Value,
    /// Why it is not used.
    pub reason: UnusedReason,
}

/// Why a stored value is not used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UnusedReason {
    /// The type has no such field.
    NoField,
    /// It does not convert exactly to the named type.
    DoesNotFit(String),
    /// Its field has another value, under a newer name or set later.
    Superseded,
    /// It was set in an item that the list no longer has.
    ItemGone,
}

impl fmt::Display for UnusedReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoField => f.write_str("there is no such field"),
            Self::DoesNotFit(name) => write!(f, "it does not fit {name}"),
            Self::Superseded => f.write_str("a newer value took its place"),
            Self::ItemGone => f.write_str("its item is no longer in the list"),
        }
    }
}

impl fmt::Display for Unused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, value) = (&self.path, &self.value);
        write!(f, "`{path}` = {value} is unused: {}", self.reason)
    }
}

/// Fits `stored` to its type, over `base` (the fitted layers below it) or else the defaults.
///
/// The result includes what `base` sets. [Upgrade](super::upgrade) the values first.
pub fn fit(descriptor: &TypeDescriptor, stored: &Stored, base: Option<Vec<Assignment>>) -> Fitted {
    let mut fitter = Fitter::new(descriptor, &stored.unused);
    fitter.has_layer_below = base.is_some();
    let values = fitter.attributes(descriptor, &stored.values, base.unwrap_or_default());
    let leftovers = fitter.finish(descriptor).into_iter();
    let unused = leftovers.map(Leftover::into_unused).collect();
    Fitted { values, unused }
}

/// Fits one value. Returns the canonical value and the parts left out of it, unless it does not
/// fit at all.
pub fn fit_value(
    shape: &Shape,
    definitions: &[Definition],
    value: &Value,
) -> Option<(Value, Vec<Unused>)> {
    let mut fitter = Fitter {
        definitions,
        ..Fitter::default()
    };
    let fitted = fitter.value(shape, value, None, &At::Top)?;
    let unused = fitter.leftovers.into_iter().map(Leftover::into_unused);
    Some((fitted, unused.collect()))
}

/// As [`fit_value`], for the value at `path`; a struct's missing fields come from `base`. It gives only
/// the first part that is left out, since a path for each would cost the square of the value's depth.
pub(super) fn fit_to_first_loss(
    shape: &Shape,
    definitions: &[Definition],
    value: &Value,
    base: Option<&Value>,
    path: &Path,
) -> Option<(Value, Option<Unused>)> {
    let mut fitter = Fitter {
        definitions,
        keeps_one_leftover: true,
        ..Fitter::default()
    };
    let fitted = fitter.value(shape, value, base, &At::Start(path))?;
    Some((fitted, fitter.leftovers.pop().map(Leftover::into_unused)))
}

/// A path that lives on the stack, so that the usual case allocates none.
pub(super) enum At<'p> {
    Top,
    Start(&'p Path),
    Key(&'p At<'p>, &'p str),
    Index(&'p At<'p>, usize),
}

impl At<'_> {
    fn path(&self) -> Path {
        let (mut path, step) = match *self {
            Self::Top => return Path::default(),
            Self::Start(path) => return path.clone(),
            Self::Key(outer, key) => (outer.path(), Step::Key(key.into())),
            Self::Index(outer, index) => (outer.path(), Step::Index(index)),
        };
        path.0.push(step);
        path
    }
}

/// An unused value, with what it takes to cut it out of its block.
pub(super) struct Leftover<'a> {
    pub path: Path,
    pub value: &'a Value,
    pub reason: UnusedReason,
    /// Where removing its entry would not do: the stored value to replace, and its replacement.
    pub replacement: Option<(&'a Value, Value)>,
}

impl Leftover<'_> {
    fn into_unused(self) -> Unused {
        Unused {
            path: self.path,
            value: self.value.clone(),
            reason: self.reason,
        }
    }
}

/// The path that a stashed value belongs at, in current names.
pub(super) fn stash_path(descriptor: &TypeDescriptor, key: &str) -> Path {
    in_current_names(key.parse().unwrap_or_else(|_| Path::field(key)), descriptor)
}

static NOTHING_SET: Value = Value::Map(Vec::new());

#[derive(Default)]
pub(super) struct Fitter<'a> {
    definitions: &'a [Definition],
    stash: &'a [(String, Value)],
    /// Indices into the stash by path, newest first. Paths around those are present but empty.
    stashed_at: FastMap<Path, Vec<usize>>,
    /// The stashed values that were picked up.
    pub picked: Vec<usize>,
    pub leftovers: Vec<Leftover<'a>>,
    keeps_one_leftover: bool,
    /// Whether a `base` comes from another layer. If not, overridden items lie over their own base.
    has_layer_below: bool,
    /// If present, collects the paths of the values that are stored whole and reach the code.
    pub set_paths: Option<Vec<Path>>,
    /// If present, collects the paths inside attributes that get a default or a blank.
    pub stand_ins: Option<Vec<Path>>,
}

impl<'a> Fitter<'a> {
    pub fn new(descriptor: &'a TypeDescriptor, stash: &'a [(String, Value)]) -> Self {
        let mut stashed_at = FastMap::<_, Vec<_>>::default();
        for (index, (key, _)) in stash.iter().enumerate().rev() {
            let mut path = stash_path(descriptor, key);
            stashed_at.entry(path.clone()).or_default().push(index);
            while path.0.pop().is_some() && !stashed_at.contains_key(&path) {
                stashed_at.insert(path.clone(), Vec::new());
            }
        }
        Self {
            definitions: &descriptor.definitions,
            stash,
            stashed_at,
            ..Self::default()
        }
    }

    pub fn attributes(
        &mut self,
        descriptor: &TypeDescriptor,
        entries: &'a [(String, Value)],
        mut values: Vec<Assignment>,
    ) -> Vec<Assignment> {
        values.reserve_exact(entries.len());
        for (field, index) in descriptor.fields.iter().zip(0..) {
            let below = values.iter().position(|it| it.field == index);
            let base = below.map_or(&field.default, |below| &values[below].value);
            match (self.field(field, entries, base, &At::Top), below) {
                (Some(value), Some(below)) => values[below].value = value,
                (Some(value), None) => values.push(Assignment {
                    field: index,
                    value,
                }),
                (None, _) => {}
            }
        }
        values.sort_unstable_by_key(|assignment| assignment.field);
        self.unknown_fields(&descriptor.fields, entries, &At::Top);
        values
    }

    /// All that is unused, the rest of the stash included, under unique paths.
    pub fn finish(self, descriptor: &TypeDescriptor) -> Vec<Leftover<'a>> {
        let (mut leftovers, mut seen) = (self.into_leftovers(descriptor), FastMap::default());
        for leftover in &mut leftovers {
            let count = seen.entry(leftover.path.clone()).or_insert(0);
            *count += 1;
            if *count > 1 {
                leftover.path = leftover.path.key(format!("#{count}"));
            }
        }
        leftovers
    }

    /// What was left in its place, then the rest of the stash, newest first.
    pub fn into_leftovers(mut self, descriptor: &TypeDescriptor) -> Vec<Leftover<'a>> {
        self.picked.sort_unstable();
        for (index, (key, value)) in self.stash.iter().enumerate().rev() {
            if self.picked.binary_search(&index).is_err() {
                let path = stash_path(descriptor, key);
                let reason = match path.locate(descriptor) {
                    Ok(place) => self.reason(place.shape, value),
                    Err(error) if error.path.0.last() == Some(&Step::Key(REMOVED_KEY.into())) => {
                        match path.0.get(error.path.0.len()) {
                            Some(Step::Index(_)) => UnusedReason::ItemGone,
                            _ => UnusedReason::NoField,
                        }
                    }
                    Err(_) => UnusedReason::NoField,
                };
                self.leftovers.push(Leftover {
                    path,
                    value,
                    reason,
                    replacement: None,
                });
            }
        }
        self.leftovers
    }

    /// The value of one field of a struct or component, if anything sets it.
    pub fn field(
        &mut self,
        field: &Field,
        entries: &'a [(String, Value)],
        base: &Value,
        outer: &At,
    ) -> Option<Value> {
        let at = At::Key(outer, &field.name);
        let mut stored = field
            .names()
            .filter_map(|name| entries.iter().find(|(key, _)| key == name));
        match (stored.next(), stored.next()) {
            (None, _) if self.stash.is_empty() => None,
            (Some((key, value)), None) if self.stash.is_empty() => {
                let fitted = self.set_value(&field.shape, value, base, &at);
                if fitted.is_none() {
                    let reason = self.reason(&field.shape, value);
                    self.leave(&At::Key(outer, key), value, reason, None);
                }
                fitted
            }
            (first, second) => {
                let stored = first.into_iter().chain(second).chain(stored);
                let (keys, main): (Vec<_>, Vec<_>) =
                    stored.map(|(key, value)| (key, value)).unzip();
                let winner = self.winner(&field.shape, &main, &at);
                for (key, value) in keys.into_iter().zip(main) {
                    if !winner.is_some_and(|winner| std::ptr::eq(winner, value)) {
                        let reason = self.reason(&field.shape, value);
                        self.leave(&At::Key(outer, key), value, reason, None);
                    }
                }
                match winner {
                    Some(winner) => self.set_value(&field.shape, winner, base, &at),
                    None => self.stashed_fields(&field.shape, base, &at),
                }
            }
        }
    }

    /// As [`Fitter::value`], and notes its path if it is stored whole.
    fn set_value(
        &mut self,
        shape: &Shape,
        value: &'a Value,
        base: &Value,
        at: &At,
    ) -> Option<Value> {
        let inside = self.set_paths.as_ref().map_or(0, Vec::len);
        let fitted = self.value(shape, value, Some(base), at)?;
        if let Some(paths) = &mut self.set_paths
            && fields_of(shape, self.definitions).is_none()
            && !(is_list(shape) && ItemOverrides::of(value).is_some())
        {
            paths.truncate(inside);
            paths.push(at.path());
        }
        Some(fitted)
    }

    /// A struct that has no main value, if fields of it are picked up from the stash.
    fn stashed_fields(&mut self, shape: &Shape, base: &Value, at: &At) -> Option<Value> {
        fields_of(shape, self.definitions)?;
        self.stashed_at.get(&at.path())?;
        let picked = self.picked.len();
        self.value(shape, &NOTHING_SET, Some(base), at)
            .filter(|_| self.picked.len() > picked)
    }

    fn winner(&mut self, shape: &Shape, main: &[&'a Value], at: &At) -> Option<&'a Value> {
        let indices = self.stashed_at.get(&at.path());
        let indices = indices.map_or(&[][..], Vec::as_slice);
        let stashed: Vec<_> = indices.iter().map(|&index| &self.stash[index].1).collect();
        let chosen = choose(shape, self.definitions, main, &stashed)?;
        let Some(chosen) = chosen.checked_sub(main.len()) else {
            return Some(main[chosen]);
        };
        self.picked.push(indices[chosen]);
        Some(stashed[chosen])
    }

    /// A part that must have a value: the blank one, if nothing fits.
    fn item(&mut self, shape: &Shape, value: &'a Value, at: &At) -> Value {
        let winner = if self.stash.is_empty() {
            Some(value)
        } else {
            self.winner(shape, &[value], at)
        };
        let fitted = winner.and_then(|winner| self.value(shape, winner, None, at));
        match (winner, fitted) {
            (Some(winner), Some(fitted)) if std::ptr::eq(winner, value) => fitted,
            (_, fitted) => {
                let fitted = fitted.unwrap_or_else(|| {
                    self.note_stand_in(at);
                    shape.blank(self.definitions)
                });
                let reason = self.reason(shape, value);
                self.leave(at, value, reason, Some((value, fitted.clone())));
                fitted
            }
        }
    }

    /// The canonical value; or `None`, with nothing reported, if it has no [`form`].
    pub fn value(
        &mut self,
        shape: &Shape,
        value: &'a Value,
        base: Option<&Value>,
        at: &At,
    ) -> Option<Value> {
        if let Some(leaf) = leaf(shape, value) {
            return Some(leaf);
        }
        let form = form(shape, self.definitions, value)?;
        Some(match (form, shape, value) {
            (ValueForm::Unwrap, ..) => self.value(shape, peel(value)?, base, at)?,
            (ValueForm::Wrap, ..) => {
                let item = self.item(item_shape(shape, 0)?, value, &At::Index(at, 0));
                Value::List(vec![item])
            }
            (_, Shape::Option(inner), _) => match value.as_option() {
                Some(value) => self.value(inner, value, None, at)?.some(),
                None => Value::Null,
            },
            (_, _, Value::List(items)) => {
                let items = items.iter().enumerate();
                let fitted = items.map(|(index, item)| {
                    Some(self.item(item_shape(shape, index)?, item, &At::Index(at, index)))
                });
                Value::List(fitted.collect::<Option<_>>()?)
            }
            (_, Shape::List(_) | Shape::Array(..), _) => {
                self.overridden_list(shape, ItemOverrides::of(value)?, base, at)?
            }
            (_, Shape::Map(item), Value::Map(entries)) => {
                let fitted = entries
                    .iter()
                    .map(|(key, value)| (key.clone(), self.item(item, value, &At::Key(at, key))));
                let mut fitted: Vec<_> = fitted.collect();
                fitted.sort_by(|(a, _), (b, _)| a.cmp(b));
                Value::Map(fitted)
            }
            _ => match body_of(shape, self.definitions)? {
                Body::Struct(fields) => self.structure(fields, value.as_map()?, base, at),
                Body::Enum { variants, .. } => {
                    let (name, data) = value.as_variant()?;
                    let variant = find(variants, name)?;
                    let (name, at) = (variant.name.clone(), At::Key(at, &variant.name));
                    match (&variant.data, data) {
                        (Some(shape), _) => {
                            let data = self.item(shape, data.unwrap_or(&NOTHING_SET), &at);
                            Value::Map(vec![(name, data)])
                        }
                        (None, None) => Value::String(name),
                        (None, Some(data)) => {
                            let bare = Value::String(name.clone());
                            self.leave(&at, data, UnusedReason::NoField, Some((value, bare)));
                            Value::String(name)
                        }
                    }
                }
            },
        })
    }

    fn structure(
        &mut self,
        fields: &[Field],
        entries: &'a [(String, Value)],
        base: Option<&Value>,
        at: &At,
    ) -> Value {
        let had_layer_below = self.has_layer_below;
        self.has_layer_below &= base.is_some();
        let fitted = fields.iter().map(|field| {
            let base = base.and_then(|base| base.get(&field.name));
            let base = base.unwrap_or(&field.default);
            let value = self.field(field, entries, base, at).unwrap_or_else(|| {
                self.note_stand_in(&At::Key(at, &field.name));
                base.clone()
            });
            (field.name.clone(), value)
        });
        let fitted = Value::Map(fitted.collect());
        self.has_layer_below = had_layer_below;
        self.unknown_fields(fields, entries, at);
        fitted
    }

    fn note_stand_in(&mut self, at: &At) {
        if let Some(paths) = &mut self.stand_ins {
            paths.push(at.path());
        }
    }

    fn unknown_fields(&mut self, fields: &[Field], entries: &'a [(String, Value)], at: &At) {
        for (key, value) in entries {
            if find(fields, key).is_none() {
                self.leave(&At::Key(at, key), value, UnusedReason::NoField, None);
            }
        }
    }

    fn reason(&self, shape: &Shape, value: &Value) -> UnusedReason {
        match choose(shape, self.definitions, &[], &[value]) {
            Some(_) => UnusedReason::Superseded,
            None => UnusedReason::DoesNotFit(shape.name(self.definitions)),
        }
    }

    fn leave(
        &mut self,
        at: &At,
        value: &'a Value,
        reason: UnusedReason,
        replacement: Option<(&'a Value, Value)>,
    ) {
        if self.keeps_one_leftover && !self.leftovers.is_empty() {
            return;
        }
        self.leftovers.push(Leftover {
            path: at.path(),
            value,
            reason,
            replacement,
        });
    }
}

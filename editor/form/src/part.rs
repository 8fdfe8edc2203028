//! A field, an item or a lane: what it shows, and the parts inside it.

use tenon_schema::{Body, Curve, Field, Gradient, Hints, Path, Shape, Value, Variant};

use crate::{ComponentForm, Number};

/// The keys of a vector's lanes, and of a colour's.
pub(crate) const LANE_KEYS: [[&str; 4]; 2] = [["x", "y", "z", "w"], ["r", "g", "b", "a"]];
/// The labels of a vector's lanes, and of a colour's.
pub const LANE_NAMES: [[&str; 4]; 2] = [["X", "Y", "Z", "W"], ["R", "G", "B", "A"]];

/// One row or control of a form, over all the inspected entities.
#[derive(Clone)]
pub struct FormPart<'a> {
    /// The form that it is in.
    pub form: &'a ComponentForm<'a>,
    /// The contents of an option have the option's own path.
    pub path: Path,
    /// How many options lie between what `path` names and `shape`.
    pub options: usize,
    /// Its type.
    pub shape: &'a Shape,
    /// Those of the nearest field.
    pub hints: &'a Hints,
    /// Its field's label, its index and any name, its key or its lane.
    pub label: String,
    /// The labels from the attribute down, for screen readers.
    pub name: String,
    /// How many parts it is inside.
    pub depth: usize,
    /// Whether it is only shown.
    pub read_only: bool,
    /// The index of the first item in its value, which is 0 except on a later page.
    pub first: usize,
    /// One for each of the form's blocks.
    pub(crate) values: Vec<&'a Value>,
}

/// Which control a part gets.
#[derive(Clone, Copy, PartialEq)]
pub enum FormControl<'a> {
    /// See [`FormPart::is_on`].
    Bool,
    /// See [`FormPart::number`].
    Number,
    /// A collision layer in a project that names some; see [`FormPart::layers`].
    Layer,
    /// See [`FormPart::text`].
    Text,
    /// Its children are its lanes.
    Vector,
    /// Edited through a [`Decomposition`](crate::Decomposition).
    Rotation,
    /// The same, and its children are its linear channels.
    Color,
    /// An entity or a file; see [`FormPart::referent`].
    Reference,
    /// See [`FormPart::is_on`] and [`FormPart::contents`].
    Option,
    /// A list or an array.
    List,
    /// Its children are labelled with their keys.
    Map,
    /// Its children are its items.
    Tuple,
    /// Its children are those of these fields that are not hidden.
    Struct(&'a [Field]),
    /// Its one child is the data of its [variant](FormPart::variant), if that has any.
    Enum(&'a [Variant]),
    /// A curve or a gradient; see [`FormPart::track`]. Its one child is the list of its keys.
    Keys,
    /// Its children are the time that is left and the period; see also [`FormPart::summary`].
    Timer,
    /// A struct or an enum that the view lacks until its [page](crate::Paging::page_of) is asked for.
    Unread,
}

/// Why a part, or one inside it, has its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueSource {
    /// It follows the code or the prefab.
    Inherited,
    /// The document sets it.
    Set,
    /// The document sets it over a prefab's value.
    Overridden,
    /// It was changed in this play.
    Tuned,
}

impl<'a> FormPart<'a> {
    /// The field whose value is at `index` in each block, hidden or not.
    pub(crate) fn of_field(
        form: &'a ComponentForm<'a>,
        index: usize,
        field: &'a Field,
        read_only: bool,
    ) -> Option<Self> {
        let values = form.blocks.iter().map(|block| block.values.get(index));
        Some(Self {
            form,
            path: Path::field(&field.name),
            options: 0,
            shape: &field.shape,
            hints: &field.hints,
            label: field.hints.label.clone(),
            name: field.hints.label.clone(),
            depth: 0,
            read_only: read_only || field.hints.read_only,
            first: 0,
            values: values.collect::<Option<_>>()?,
        })
    }

    /// Which control it gets.
    pub fn kind(&self) -> FormControl<'a> {
        match (self.structure(), self.definition_name()) {
            (FormControl::Struct(_), Some(Curve::DEFINITION | Gradient::DEFINITION)) => {
                FormControl::Keys
            }
            (FormControl::Tuple, _) if self.timer_fields().is_some() => FormControl::Timer,
            (structure, _) => structure,
        }
    }

    pub(crate) fn definition_name(&self) -> Option<&'a str> {
        match *self.shape {
            Shape::Defined(index) => Some(&self.form.definitions()[index as usize].name),
            _ => None,
        }
    }

    /// The control for its shape alone.
    pub(crate) fn structure(&self) -> FormControl<'a> {
        match self.shape {
            Shape::Bool => FormControl::Bool,
            Shape::Int(_) if self.is_named_layer() => FormControl::Layer,
            Shape::Int(_) | Shape::F32 | Shape::F64 => FormControl::Number,
            Shape::String => FormControl::Text,
            Shape::Vec2 | Shape::Vec3 | Shape::Vec4 => FormControl::Vector,
            Shape::Quat => FormControl::Rotation,
            Shape::Color => FormControl::Color,
            Shape::Entity | Shape::Asset(_) => FormControl::Reference,
            Shape::Option(_) => FormControl::Option,
            Shape::List(_) | Shape::Array(..) => FormControl::List,
            Shape::Map(_) => FormControl::Map,
            Shape::Tuple(_) => FormControl::Tuple,
            Shape::Defined(_) if self.is_cut() => FormControl::Unread,
            Shape::Defined(index) => match &self.form.definitions()[*index as usize].body {
                Body::Struct(fields) => FormControl::Struct(fields),
                Body::Enum { variants, .. } => FormControl::Enum(variants),
            },
        }
    }

    /// The active entity's value.
    pub fn value(&self) -> &'a Value {
        self.values[self.values.len() - 1]
    }

    /// Whether the entities' values differ.
    pub fn is_mixed(&self) -> bool {
        self.common(|value| value).is_none()
    }

    /// What `read` gives, if that is the same for every entity.
    pub(crate) fn common<T: PartialEq>(&self, read: impl Fn(&'a Value) -> T) -> Option<T> {
        let (active, others) = self.values.split_last()?;
        Some(read(active)).filter(|active| others.iter().all(|other| read(other) == *active))
    }

    /// Whether a `bool` is true, or an option has contents. `None` if the entities differ.
    pub fn is_on(&self) -> Option<bool> {
        match self.shape {
            Shape::Option(_) => self.common(|value| value.as_option().is_some()),
            _ => self.common(|value| *value == Value::Bool(true)),
        }
    }

    /// The active entity's number.
    pub fn number(&self) -> Option<Number> {
        Number::of(self.shape, self.value())
    }

    /// The active entity's text, if this is text.
    pub fn text(&self) -> Option<&'a str> {
        match (self.shape, self.value()) {
            (Shape::String, Value::String(text)) => Some(text),
            _ => None,
        }
    }

    /// An enum's variant, if every entity has the same.
    pub fn variant(&self) -> Option<&'a Variant> {
        let FormControl::Enum(variants) = self.kind() else {
            return None;
        };
        let name = self.common(|value| Some(value.as_variant()?.0))??;
        variants.iter().find(|variant| variant.name == name)
    }

    /// Whether any inspected entity's document sets it, or a part inside it.
    pub fn is_set(&self) -> bool {
        self.form.blocks.iter().any(|it| self.holds_any(&it.set))
    }

    /// Why it has its value.
    pub fn source(&self) -> ValueSource {
        let is_tuned = self.form.blocks.iter().any(|it| self.holds_any(&it.tuned));
        match (is_tuned, self.is_set(), self.form.block.from_prefab) {
            (true, ..) => ValueSource::Tuned,
            (_, true, true) => ValueSource::Overridden,
            (_, true, false) => ValueSource::Set,
            _ => ValueSource::Inherited,
        }
    }

    fn holds_any(&self, paths: &[Path]) -> bool {
        paths.iter().any(|path| path.starts_with(&self.path))
    }

    /// The core's warning about it, or if `with_children`, about a part inside it.
    pub fn flag(&self, with_children: bool) -> Option<&'a str> {
        let mut flags = self.form.blocks.iter().rev().flat_map(|block| &block.flags);
        let applies =
            |path: &Path| *path == self.path || with_children && path.starts_with(&self.path);
        Some(&flags.find(|(path, _)| applies(path))?.1)
    }

    /// The contents of an option, if every entity has some.
    pub fn contents(&self) -> Option<Self> {
        let Shape::Option(shape) = self.shape else {
            return None;
        };
        let values = self.values.iter().map(|value| value.as_option());
        Some(Self {
            values: values.collect::<Option<_>>()?,
            shape,
            options: self.options + 1,
            ..self.clone()
        })
    }

    /// The parts inside it. Each is made only when it is taken.
    pub fn children(&self) -> impl Iterator<Item = Self> {
        (0..self.child_count()).filter_map(|index| self.child(index))
    }

    /// The end of the indices for [`Self::child`]. Of a cut list or map, it counts what the view holds.
    pub fn child_count(&self) -> usize {
        match self.structure() {
            FormControl::Struct(fields) => fields.len(),
            FormControl::Enum(_) => 1,
            FormControl::Map => length(self.value()),
            FormControl::Vector | FormControl::Color | FormControl::List | FormControl::Tuple => {
                self.values.iter().map(|it| length(it)).min().unwrap_or(0)
            }
            _ => 0,
        }
    }

    /// A part inside it, unless that is hidden or some entity lacks it.
    pub fn child(&self, index: usize) -> Option<Self> {
        self.any_child(index)
            .filter(|child| match self.structure() {
                FormControl::Vector | FormControl::Color => true,
                FormControl::Struct(_) => child.is_shown_field(),
                _ => !self.form.block.hidden.contains(&child.path),
            })
    }

    /// For a field: whether neither its hints nor its condition hide it.
    pub(crate) fn is_shown_field(&self) -> bool {
        !self.hints.hidden && !self.form.block.hidden.contains(&self.path)
    }

    /// A part inside it, hidden or not.
    pub(crate) fn any_child(&self, index: usize) -> Option<Self> {
        let get_item = |value: &'a Value| value.as_list()?.get(index);
        let item = |shape| {
            let number = self.first + index;
            self.nested(self.path.index(number), number.to_string(), shape, get_item)
        };
        match (self.shape, self.structure()) {
            (Shape::List(shape) | Shape::Array(shape, _), _) => {
                let mut item = item(shape)?;
                if let Some(name) = item.own_name() {
                    item.label = format!("{}: {name}", item.label);
                }
                Some(item)
            }
            (Shape::Tuple(shapes), _) => {
                let item = item(shapes.get(index)?)?;
                let Some(Field { hints, .. }) = self.timer_fields().and_then(|it| it.get(index))
                else {
                    return Some(item);
                };
                Some(Self {
                    hints,
                    label: hints.label.clone(),
                    name: format!("{} {}", self.name, hints.label),
                    ..item
                })
            }
            (Shape::Map(shape), _) => {
                let (key, _) = self.value().as_map()?.get(index)?;
                self.nested(self.path.key(key), key.clone(), shape, |value| {
                    let entries = value.as_map()?;
                    Some(&entries[entries.binary_search_by(|(name, _)| name.cmp(key)).ok()?].1)
                })
            }
            (_, kind @ (FormControl::Vector | FormControl::Color)) => {
                let set = usize::from(kind == FormControl::Color);
                let key = *LANE_KEYS[set].get(index)?;
                let label = LANE_NAMES[set][index].into();
                self.nested(self.path.key(key), label, &Shape::F32, get_item)
            }
            (_, FormControl::Struct(fields)) => {
                let field = fields.get(index)?;
                let child = self.named(&field.name, &field.hints.label, &field.shape)?;
                Some(Self {
                    hints: &field.hints,
                    read_only: self.read_only || field.hints.read_only,
                    ..child
                })
            }
            _ => {
                let variant = self.variant()?;
                self.named(&variant.name, &variant.label, variant.data.as_ref()?)
            }
        }
    }

    fn named(&self, key: &str, label: &str, shape: &'a Shape) -> Option<Self> {
        self.nested(self.path.key(key), label.into(), shape, |it| it.get(key))
    }

    fn nested(
        &self,
        path: Path,
        label: String,
        shape: &'a Shape,
        get: impl Fn(&'a Value) -> Option<&'a Value>,
    ) -> Option<Self> {
        let values = (self.values.iter().copied().map(get)).collect::<Option<_>>()?;
        Some(self.inner_part(path, label, shape, values))
    }

    pub(crate) fn inner_part(
        &self,
        path: Path,
        label: String,
        shape: &'a Shape,
        values: Vec<&'a Value>,
    ) -> Self {
        Self {
            values,
            name: format!("{} {label}", self.name),
            depth: self.depth + 1,
            options: 0,
            first: 0,
            path,
            shape,
            label,
            ..*self
        }
    }
}

/// How many items or bytes a value holds.
pub(crate) fn length(value: &Value) -> usize {
    match value {
        Value::List(items) => items.len(),
        Value::Map(entries) => entries.len(),
        Value::String(text) => text.len(),
        _ => 0,
    }
}

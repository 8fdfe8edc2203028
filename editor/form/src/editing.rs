//! Turns a control's new value into a command.

use tenon_core::{Command, Edit, Target};
use tenon_schema::{Body, Definition, Entity, Hints, PageRange, Path, Shape, Value, Variant};

use crate::{FormPart, Number, Paging, parse_number};

/// Sets one part on a form's entities. It outlasts the view that it was made from.
#[derive(Clone)]
pub struct PartSetter {
    entities: Vec<Entity>,
    type_name: String,
    path: Path,
    options: usize,
}

impl PartSetter {
    /// Gives every entity `value`.
    pub fn set(&self, value: Value) -> Option<Command> {
        self.set_each(&[Some(value)])
    }

    /// Gives the last entities their own values, and any others the last one. `None` is no edit.
    pub(crate) fn set_each(&self, values: &[Option<Value>]) -> Option<Command> {
        let others = self.entities.len().saturating_sub(values.len());
        let values = std::iter::repeat_n(values.last()?, others).chain(values);
        let values = self.entities.iter().zip(values);
        one_step(values.filter_map(|(&entity, value)| {
            Some(Command::Edit {
                target: Target::new(entity, &self.type_name),
                path: self.path.clone(),
                edit: Edit::Set(in_options(value.clone()?, self.options)),
            })
        }))
    }
}

/// Commands as one undo step, if there are any.
pub fn one_step(commands: impl Iterator<Item = Command>) -> Option<Command> {
    let mut commands: Vec<_> = commands.collect();
    match commands.len() {
        0 | 1 => commands.pop(),
        _ => Some(Command::Batch(commands)),
    }
}

impl FormPart<'_> {
    /// It copies the selection, so make one for an edit and not for each frame.
    pub fn setter(&self) -> PartSetter {
        PartSetter {
            entities: self.form.entities.to_vec(),
            type_name: self.form.block.type_name.clone(),
            path: self.path.clone(),
            options: self.options,
        }
    }

    /// What its path must be set to, for it to be `value`.
    pub fn at_path(&self, value: Value) -> Value {
        in_options(value, self.options)
    }

    /// Makes the same edit on every entity.
    pub fn edit(&self, edit: Edit) -> Command {
        self.form.for_all(|target| Command::Edit {
            target,
            path: self.path.clone(),
            edit: edit.clone(),
        })
    }

    /// Sets a `bool`, or fills or empties an option. One that has contents keeps them.
    pub fn switch(&self, on: bool) -> Option<Command> {
        match self.shape {
            Shape::Option(inner) if on => {
                let fresh = first_value(self.form.definitions(), inner, self.hints).some();
                self.replace_unless(&fresh, |value| value.as_option().is_some())
            }
            Shape::Option(_) => self.setter().set(Value::Null),
            _ => self.setter().set(Value::Bool(on)),
        }
    }

    /// Sets an enum's variant. An entity that already has it keeps its data.
    pub fn choose(&self, Variant { name, data, .. }: &Variant) -> Option<Command> {
        let fresh = match data {
            Some(data) => {
                let data = first_value(self.form.definitions(), data, self.hints);
                Value::Map(vec![(name.clone(), data)])
            }
            None => Value::String(name.clone()),
        };
        self.replace_unless(&fresh, |value| {
            value.as_variant().is_some_and(|it| it.0 == name)
        })
    }

    /// A kept value is not sent if some of it is cut, since that would lose the rest.
    fn replace_unless(&self, fresh: &Value, keeps: impl Fn(&Value) -> bool) -> Option<Command> {
        let values = self.values.iter().zip(&self.form.blocks);
        let values = values.map(|(&old, block)| match keeps(old) {
            true => block.is_whole(&self.path).then(|| old.clone()),
            false => Some(fresh.clone()),
        });
        self.setter().set_each(&values.collect::<Vec<_>>())
    }

    /// Adds an entry to a map, or an item to the end of a list, whose last page then shows.
    pub fn add_item(&self, paging: &mut Paging) -> Command {
        let count = self.total();
        if !matches!(self.shape, Shape::Map(_)) {
            paging.turn_to(self, count / PageRange::ITEMS * PageRange::ITEMS);
            return self.edit(Edit::InsertItem(count));
        }
        // Keys that are cut cannot be checked, so start above any that earlier clicks added.
        let lowest = if self.is_cut() { count + 1 } else { 1 };
        let mut keys = (lowest..).map(|number| format!("key{number}"));
        let free = keys.find(|key| self.values.iter().all(|map| map.get(key).is_none()));
        self.edit(Edit::InsertKey(free.unwrap_or_default()))
    }
}

fn in_options(value: Value, options: usize) -> Value {
    (0..options).fold(value, |value, _| value.some())
}

/// What an option or a variant starts with. Its numbers are in range, so that the core takes it.
fn first_value(definitions: &[Definition], shape: &Shape, hints: &Hints) -> Value {
    let blank = shape.blank(definitions);
    let first = |item| first_value(definitions, item, hints);
    let is_struct = |index: u32| matches!(definitions[index as usize].body, Body::Struct(_));
    match (shape, Number::of(shape, &blank)) {
        (_, Some(zero)) => parse_number(shape, &zero.within(hints).to_string()),
        (Shape::Vec2 | Shape::Vec3 | Shape::Vec4, _) => {
            Value::List(vec![first(&Shape::F32); shape.lanes().unwrap_or(0)])
        }
        (Shape::Array(item, len), _) => Value::List(vec![first(item); *len as usize]),
        (Shape::Tuple(items), _) => Value::List(items.iter().map(first).collect()),
        // Fields that are left out follow their defaults.
        (&Shape::Defined(index), _) if is_struct(index) => Value::Map(Vec::new()),
        _ => blank,
    }
}

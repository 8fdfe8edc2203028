//! Migrates the packed columns of a snapshot.

use std::collections::BTreeSet;
use std::fmt;

use crate::fit::fit_to_first_loss;
use crate::{Named, Stored, fields_of, needs_upgrade, upgrade};
use tenon_schema::{
    Body, Column, Definition, Entity, FastSet, Field, MAX_DEPTH, MAX_STATE_DEPTH, PackError, Path,
    Shape, Table, TypeDescriptor, Value, pack_value, unpack_state,
};

/// The most values of one type that are converted. Each takes 32 bytes or more meanwhile.
const MAX_CONVERTED_VALUES: usize = 1 << 25;
/// The most in one field of one instance, if a migrate function must be given them.
const MAX_VALUES_TO_MIGRATE: usize = 1 << 23;

/// Why a table could not be migrated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TableError<E> {
    /// The table of the named type is not what its descriptor says.
    Malformed(String),
    /// The named field has too many values to convert.
    TooLarge(String),
    /// The named field nests too deeply to convert.
    TooDeep(String),
    /// The author's migrate function failed.
    Upgrade(E),
}

impl<E: fmt::Display> fmt::Display for TableError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed(name) => {
                write!(f, "the snapshot of `{name}` does not match its description")
            }
            Self::TooLarge(field) => write!(
                f,
                "`{field}` has too many running values to convert; stop the game to take the new code"
            ),
            Self::TooDeep(field) => write!(
                f,
                "`{field}` nests more than {MAX_STATE_DEPTH} levels deep; stop the game to take the new code"
            ),
            Self::Upgrade(error) => error.fmt(f),
        }
    }
}

impl<E: std::error::Error> std::error::Error for TableError<E> {}

/// Turns a table of the type `old` into one of `new`, with a note for each field that lost values.
///
/// `run` is the author's migrate function, as for [`upgrade`]; it sees attributes and runtime state.
/// `is_set` says whether the document sets a [`Path`], in `new`'s names, on an entity: where it
/// does not and a row holds the old default, the row follows the new one.
///
/// The table need not be trusted, but a column whose layout is unchanged is passed on unread.
/// `type_index` is left as it is.
pub fn migrate_table<E>(
    old: &TypeDescriptor,
    new: &TypeDescriptor,
    mut table: Table,
    mut run: impl FnMut(u32, Value) -> Result<Value, E>,
    is_set: impl Fn(Entity, &str) -> bool,
) -> Result<(Table, Vec<String>), TableError<E>> {
    let rows = table.entities.len();
    let in_order = |Column { skipped, .. }: &Column| {
        skipped.is_sorted_by(|a, b| a < b)
            && skipped.last().is_none_or(|&row| (row as usize) < rows)
    };
    if table.columns.len() != old.columns().count() || !table.columns.iter().all(in_order) {
        return Err(TableError::Malformed(old.name.clone()));
    }
    let mut sources: Vec<ColumnSource> = old
        .columns()
        .zip(std::mem::take(&mut table.columns))
        .enumerate()
        .map(|(index, (field, column))| ColumnSource {
            field,
            is_attribute: index < old.fields.len(),
            column,
        })
        .collect();
    let mut migration = Migration {
        old,
        new,
        entities: &table.entities,
        is_set: &is_set,
        notes: Vec::new(),
        values_left: MAX_CONVERTED_VALUES,
    };
    let at_old_version = Stored::new(old);
    let columns = if needs_upgrade(new, &at_old_version) {
        let mut blocks = vec![at_old_version; rows];
        // What is too deep to be handed to the migrate function, by row.
        let mut withheld = Vec::new();
        for source in &sources {
            let name = &source.field.name;
            let target = new.fields.iter().find(|target| target.answers_to(name));
            let values = migration.read(source, target, MAX_VALUES_TO_MIGRATE)?;
            for ((block, value), row) in blocks.iter_mut().zip(values).zip(0..) {
                match value {
                    // The block is one more level.
                    Some(value) if !is_within(&value, MAX_DEPTH - 1) => {
                        migration.note_withheld(name);
                        withheld.push((row, name.clone(), value));
                    }
                    value => block.values.extend(value.map(|it| (name.clone(), it))),
                }
            }
        }
        let blocks = blocks
            .iter()
            .map(|block| upgrade(new, block, &mut run).map(|block| block.values));
        let mut blocks = blocks
            .collect::<Result<Vec<_>, _>>()
            .map_err(TableError::Upgrade)?;
        for (row, name, value) in withheld {
            blocks[row].push((name, value));
        }
        let blocks = Vec::from_iter(blocks.into_iter().map(Value::Map));
        let entries = blocks.iter().filter_map(Value::as_map).flatten();
        let keys: BTreeSet<_> = entries.map(|(key, _)| key).collect();
        keys.into_iter()
            .filter(|key| !new.columns().any(|field| field.answers_to(key)))
            .for_each(|key| migration.note_gone(key));
        let column = |(index, field): (usize, &Field)| {
            let values = blocks
                .iter()
                .map(|block| field.names().find_map(|name| block.get(name)));
            migration.write(field, index < new.fields.len(), None, values)
        };
        new.columns().enumerate().map(column).collect()
    } else {
        let mut columns = Vec::new();
        for (index, field) in new.columns().enumerate() {
            let source = field
                .names()
                .find_map(|name| sources.iter().position(|source| source.field.name == *name));
            columns.push(match source {
                Some(source) => {
                    migration.column(sources.remove(source), field, index < new.fields.len())?
                }
                None => Column {
                    bytes: Vec::new(),
                    skipped: (0..rows as u32).collect(),
                },
            });
        }
        sources
            .iter()
            .filter(|source| source.column.skipped.len() < rows)
            .for_each(|source| migration.note_gone(&source.field.name));
        columns
    };
    let notes = migration.notes;
    Ok((Table { columns, ..table }, notes))
}

fn is_within(value: &Value, levels: usize) -> bool {
    let is_part_within = |part| is_within(part, levels - 1);
    levels > 0
        && match value {
            Value::List(items) => items.iter().all(is_part_within),
            Value::Map(entries) => entries.iter().map(|(_, part)| part).all(is_part_within),
            _ => true,
        }
}

/// A column of the old table.
struct ColumnSource<'a> {
    field: &'a Field,
    is_attribute: bool,
    column: Column,
}

struct Migration<'a> {
    old: &'a TypeDescriptor,
    new: &'a TypeDescriptor,
    entities: &'a [u64],
    is_set: &'a dyn Fn(Entity, &str) -> bool,
    notes: Vec<String>,
    values_left: usize,
}

impl Migration<'_> {
    fn note_gone(&mut self, field: &str) {
        self.notes.push(format!(
            "`{}.{field}` is gone, so its running values were dropped",
            self.new.name
        ));
    }

    fn note_withheld(&mut self, field: &str) {
        let note = format!(
            "`{}.{field}` nests too deeply for the migrate function, so it was carried past it",
            self.new.name
        );
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    fn column<E>(
        &mut self,
        source: ColumnSource,
        field: &Field,
        is_attribute: bool,
    ) -> Result<Column, TableError<E>> {
        let has_defaults = is_attribute && source.is_attribute;
        let old_default = has_defaults
            .then(|| self.fit(field, true, &source.field.default).0)
            .flatten();
        let mut layouts = Layouts {
            old: &self.old.definitions,
            new: &self.new.definitions,
            assumed: FastSet::default(),
        };
        if layouts.same(&source.field.shape, &field.shape)
            && (!has_defaults || old_default.as_ref() == Some(&field.default))
        {
            return Ok(source.column);
        }
        let values = self.read(&source, has_defaults.then_some(field), usize::MAX)?;
        let values = values.iter().map(Option::as_ref);
        Ok(self.write(field, is_attribute, old_default.as_ref(), values))
    }

    /// Each row's value, unless it has none or merely follows the default of the attribute `target`.
    /// No row may have more than `most` values.
    fn read<E>(
        &mut self,
        source: &ColumnSource,
        target: Option<&Field>,
        most: usize,
    ) -> Result<Vec<Option<Value>>, TableError<E>> {
        let (old, shape) = (self.old, &source.field.shape);
        let malformed = || TableError::Malformed(old.name.clone());
        let mut bytes = source.column.bytes.as_slice();
        let mut skipped = source.column.skipped.iter().peekable();
        let mut values = Vec::with_capacity(self.entities.len());
        for (&entity, row) in self.entities.iter().zip(0..) {
            let value = match skipped.next_if_eq(&&row) {
                Some(_) => None,
                None => {
                    let limit = most.min(self.values_left);
                    let name = || format!("{}.{}", old.name, source.field.name);
                    let (value, count) =
                        match unpack_state(shape, &old.definitions, &mut bytes, limit) {
                            Ok(unpacked) => unpacked.ok_or_else(|| TableError::TooLarge(name()))?,
                            Err(PackError::TooDeep(_)) => return Err(TableError::TooDeep(name())),
                            Err(PackError::Mismatch) => return Err(malformed()),
                        };
                    self.values_left -= count;
                    Some(value)
                }
            };
            let is_default = source.is_attribute && value.as_ref() == Some(&source.field.default);
            let follows = is_default
                && target.is_some_and(|target| !(self.is_set)(Entity(entity), &target.name));
            values.push(value.filter(|_| !follows));
        }
        bytes.is_empty().then_some(values).ok_or_else(malformed)
    }

    /// The canonical value if there is one, and what was lost first.
    fn fit(
        &self,
        field: &Field,
        is_attribute: bool,
        value: &Value,
    ) -> (Option<Value>, Option<Loss>) {
        let base = is_attribute.then_some(&field.default);
        let path = Path::field(&field.name);
        match fit_to_first_loss(&field.shape, &self.new.definitions, value, base, &path) {
            Some((fitted, unused)) => (Some(fitted), unused.map(Loss::Part)),
            None => (None, Some(Loss::Whole)),
        }
    }

    fn write<'v>(
        &mut self,
        field: &Field,
        is_attribute: bool,
        old_default: Option<&Value>,
        values: impl Iterator<Item = Option<&'v Value>>,
    ) -> Column {
        let (shape, definitions) = (&field.shape, &self.new.definitions);
        let (mut column, mut first_loss) = (Column::default(), None);
        for ((value, &entity), row) in values.zip(self.entities).zip(0..) {
            let (fitted, loss) =
                value.map_or((None, None), |value| self.fit(field, is_attribute, value));
            first_loss = first_loss.or(loss);
            let Some(mut fitted) = fitted else {
                column.skipped.push(row);
                continue;
            };
            if let Some(old_default) = old_default {
                let (path, new) = (Path::field(&field.name), &field.default);
                self.follow(Entity(entity), shape, &path, &mut fitted, old_default, new);
            }
            pack_value(shape, definitions, &fitted, &mut column.bytes)
                .expect("a fitted value is canonical");
        }
        let name = &self.new.name;
        self.notes.extend(first_loss.map(|loss| match loss {
            Loss::Whole => {
                let (field, shape) = (&field.name, shape.name(definitions));
                format!(
                    "`{name}.{field}` starts afresh where its running value does not fit {shape}"
                )
            }
            Loss::Part(unused) => format!(
                "the running value of `{name}.{}` was dropped: {}",
                unused.path, unused.reason
            ),
        }));
        column
    }

    /// Moves the struct fields that nobody set or changed from the `old` default to the `new` one.
    fn follow(
        &self,
        entity: Entity,
        shape: &Shape,
        path: &Path,
        value: &mut Value,
        old: &Value,
        new: &Value,
    ) {
        let fields = fields_of(shape, &self.new.definitions);
        match (fields, value, old.as_map().zip(new.as_map())) {
            _ if old == new => {}
            (Some(fields), Value::Map(entries), Some((old, new))) => {
                for (((field, (_, value)), (_, old)), (_, new)) in
                    fields.iter().zip(entries).zip(old).zip(new)
                {
                    let path = path.key(&field.name);
                    self.follow(entity, &field.shape, &path, value, old, new);
                }
            }
            (_, value, _) if value == old && !(self.is_set)(entity, &path.to_string()) => {
                *value = new.clone()
            }
            _ => {}
        }
    }
}

enum Loss {
    Whole,
    Part(crate::Unused),
}

/// Compares shapes of two descriptors.
struct Layouts<'a> {
    old: &'a [Definition],
    new: &'a [Definition],
    /// Pairs of definitions that are being, or have been, compared.
    assumed: FastSet<(u32, u32)>,
}

impl Layouts<'_> {
    /// Whether bytes packed for `old` mean the same for `new`.
    fn same(&mut self, old: &Shape, new: &Shape) -> bool {
        match (old, new) {
            (Shape::Option(old), Shape::Option(new))
            | (Shape::List(old), Shape::List(new))
            | (Shape::Map(old), Shape::Map(new)) => self.same(old, new),
            (Shape::Array(old, old_len), Shape::Array(new, new_len)) => {
                old_len == new_len && self.same(old, new)
            }
            (Shape::Tuple(old), Shape::Tuple(new)) => {
                old.len() == new.len() && old.iter().zip(new).all(|(old, new)| self.same(old, new))
            }
            (&Shape::Defined(old), &Shape::Defined(new)) => {
                !self.assumed.insert((old, new))
                    || self.same_body(&self.old[old as usize].body, &self.new[new as usize].body)
            }
            _ => old == new,
        }
    }

    fn same_body(&mut self, old: &Body, new: &Body) -> bool {
        match (old, new) {
            (Body::Struct(old), Body::Struct(new)) => {
                old.len() == new.len()
                    && old.iter().zip(new).all(|(old, new)| {
                        new.answers_to(&old.name) && self.same(&old.shape, &new.shape)
                    })
            }
            (Body::Enum { variants: old, .. }, Body::Enum { variants: new, .. }) => {
                old.len() <= new.len()
                    && old.iter().zip(new).all(|(old, new)| {
                        new.answers_to(&old.name)
                            && match (&old.data, &new.data) {
                                (Some(old), Some(new)) => self.same(old, new),
                                (old, new) => old == new,
                            }
                    })
            }
            _ => false,
        }
    }
}

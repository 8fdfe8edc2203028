//! Reads the contract's list of the layouts that built-ins cross in.

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use tenon_schema::{Body, BuiltinId, Definition, Field, Shape, Variant};

use super::translate::{Translation, find_field, find_variant, variant_value};
use crate::fault::StopReason;

const CONTRACT: &str = include_str!("../../../../wit/builtin-layouts.txt");

/// The fields that a built-in has, or once had.
pub(super) struct Layout {
    pub name: &'static str,
    pub builtin: BuiltinId,
    /// The first is the component itself.
    pub definitions: Vec<Definition>,
}

impl Layout {
    /// A name that only a later Tenon can have is a fault, or a read would seem to find nothing.
    pub fn named(name: &str) -> Result<Option<&'static Self>, StopReason> {
        static ALL: LazyLock<Vec<Layout>> = LazyLock::new(|| {
            let layout = |(name, text): (&'static str, _)| {
                let builtin = BuiltinId::named(name.split('@').next()?)?;
                let definitions = parse(text, &builtin.descriptor().definitions)?;
                Some(Layout {
                    name,
                    builtin,
                    definitions,
                })
            };
            let all: Option<_> = lines().map(layout).collect();
            all.expect("a test checks that each layout fits its built-in")
        });
        match ALL.iter().find(|layout| layout.name == name) {
            None if name.contains('@') || BuiltinId::is_qualified(name) => {
                Err(StopReason::Invalid(format!(
                    "it uses the built-in `{name:.80}`, which this Tenon lacks"
                )))
            }
            found => Ok(found),
        }
    }

    pub fn translation(&self) -> Translation<'_> {
        Translation {
            earlier: &self.definitions,
            current: &self.builtin.descriptor().definitions,
        }
    }
}

/// Each layout's name and text.
fn lines() -> impl Iterator<Item = (&'static str, &'static str)> {
    (CONTRACT.lines().filter(|line| !line.starts_with('#'))).filter_map(|line| line.split_once(' '))
}

/// A layout's definitions, if each of its fields and variants is still in `current` with its type.
/// The fields take their defaults from there.
fn parse(text: &str, current: &[Definition]) -> Option<Vec<Definition>> {
    let mut parser = LayoutParser {
        text,
        current,
        earlier: Vec::new(),
    };
    parser.shape(&Shape::Defined(0))?;
    parser.text.is_empty().then_some(parser.earlier)
}

struct LayoutParser<'a> {
    text: &'a str,
    current: &'a [Definition],
    earlier: Vec<Definition>,
}

impl<'a> LayoutParser<'a> {
    /// Reads the earlier form of `current`.
    fn shape(&mut self, current: &Shape) -> Option<Shape> {
        let (open, inner, wrap): (_, _, fn(_) -> _) = match current {
            Shape::Defined(index) => return self.definition(&self.current[*index as usize]),
            Shape::List(item) => ("Vec<", item, Shape::List),
            Shape::Map(item) => ("Map<String, ", item, Shape::Map),
            Shape::Option(inner) => ("Option<", inner, Shape::Option),
            _ => return self.take(&current.name(&[])).map(|()| current.clone()),
        };
        self.take(open)?;
        let inner = self.shape(inner)?;
        self.take(">").map(|()| wrap(Box::new(inner)))
    }

    fn definition(&mut self, current: &'a Definition) -> Option<Shape> {
        // Its index is taken before those of its parts.
        let index = self.earlier.len();
        self.earlier.push(current.clone());
        self.earlier[index].body = match &current.body {
            Body::Struct(fields) => Body::Struct(self.members("{", "}", |parser, name| {
                let field = find_field(fields, name)?;
                parser.take(": ")?;
                let shape = parser.shape(&field.shape)?;
                let translation = Translation {
                    earlier: &parser.earlier,
                    current: parser.current,
                };
                Some(Field {
                    default: translation.as_seen(&shape, &field.shape, &field.default),
                    ..Field::new(name, shape)
                })
            })?),
            Body::Enum { variants, .. } => {
                let variants = self.members("[", "]", |parser, name| {
                    let data = match &find_variant(variants, name)?.data {
                        Some(data) => Some(parser.take(": ").and_then(|()| parser.shape(data))?),
                        None => None,
                    };
                    Some(Variant::new(name, "", &[], data))
                })?;
                let first = variants.first()?;
                let default =
                    variant_value(first, || Some(first.data.as_ref()?.blank(&self.earlier)));
                Body::Enum { variants, default }
            }
        };
        Some(Shape::Defined(index as u32))
    }

    /// Reads named members between brackets. `rest` reads what follows a name.
    fn members<T>(
        &mut self,
        open: &str,
        close: &str,
        rest: impl Fn(&mut Self, &str) -> Option<T>,
    ) -> Option<Vec<T>> {
        self.take(open)?;
        let mut members = Vec::new();
        while self.take(close).is_none() {
            self.take(if members.is_empty() { "" } else { ", " })?;
            let name = &self.text[..self.text.find([':', ',', ']'])?];
            self.take(name)?;
            members.push(rest(self, name)?);
        }
        Some(members)
    }

    fn take(&mut self, expected: &str) -> Option<()> {
        self.text = self.text.strip_prefix(expected)?;
        Some(())
    }
}

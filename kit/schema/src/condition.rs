//! Fields that are shown only while a condition holds.

use crate::{Body, Definition, Field, Path, Shape, TypeDescriptor, Value};

/// A test of the field beside the one that it shows or hides.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    /// That field's name.
    pub sibling: String,
    /// It holds for these: a variant's name, `true` for a `bool`, or `Some` for an `Option`.
    pub cases: Vec<String>,
    /// It holds for all other cases instead.
    pub negated: bool,
}

/// A condition, and where its field is in a descriptor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConditionalField {
    /// The index of the struct that has the field, unless that is one of the type's own attributes.
    pub definition: Option<u32>,
    /// The field's index there.
    pub field: u32,
    /// When it is shown.
    pub condition: Condition,
}

impl Condition {
    fn holds(&self, shape: &Shape, value: &Value) -> bool {
        let case = match (shape, value) {
            (Shape::Option(_), Value::Null) => "None",
            (Shape::Option(_), _) => "Some",
            (_, Value::Bool(true)) => "true",
            (_, Value::Bool(false)) => "false",
            (_, Value::String(variant)) => variant,
            (_, Value::Map(entries)) if entries.len() == 1 => &entries[0].0,
            // A value that was cut says nothing, and hiding a field is the greater harm.
            _ => return true,
        };
        self.cases.iter().any(|it| it == case) != self.negated
    }
}

impl TypeDescriptor {
    /// Every field that has a condition.
    pub fn conditional_fields(&self) -> impl Iterator<Item = ConditionalField> {
        let structs = self
            .definitions
            .iter()
            .zip(0..)
            .filter_map(|(it, index)| match &it.body {
                Body::Struct(fields) => Some((Some(index), fields)),
                Body::Enum { .. } => None,
            });
        [(None, &self.fields)]
            .into_iter()
            .chain(structs)
            .flat_map(|(definition, fields)| {
                fields.iter().zip(0..).filter_map(move |(it, field)| {
                    let condition = it.hints.show_if.clone()?;
                    Some(ConditionalField {
                        definition,
                        field,
                        condition,
                    })
                })
            })
    }

    /// Gives a field its condition. Returns false if there is no such field.
    pub fn add_condition(&mut self, conditional: ConditionalField) -> bool {
        let fields = match conditional
            .definition
            .map(|it| self.definitions.get_mut(it as usize))
        {
            None => &mut self.fields,
            Some(Some(Definition {
                body: Body::Struct(fields),
                ..
            })) => fields,
            Some(_) => return false,
        };
        let field = fields.get_mut(conditional.field as usize);
        field
            .map(|it| it.hints.show_if = Some(conditional.condition))
            .is_some()
    }

    /// The fields, at any depth, whose condition does not hold for these values of the attributes.
    pub fn hidden_fields(&self, values: &[Value]) -> Vec<Path> {
        let mut search = Search::new(self);
        if self.conditional_fields().next().is_some() {
            search.fields(&self.fields, &|index| values.get(index), &Path::default());
        }
        search.hidden
    }

    /// Like [`Self::hidden_fields`], for the part at `path` alone.
    pub fn hidden_fields_in(&self, path: &Path, shape: &Shape, value: &Value) -> Vec<Path> {
        let mut search = Search::new(self);
        search.part(shape, value, &|| path.clone());
        search.hidden
    }
}

struct Search<'a> {
    definitions: &'a [Definition],
    /// Whether any struct has a condition. If none has, long lists need not be gone through.
    goes_inside: bool,
    hidden: Vec<Path>,
}

impl<'a> Search<'a> {
    fn new(descriptor: &'a TypeDescriptor) -> Self {
        Self {
            definitions: &descriptor.definitions,
            goes_inside: descriptor
                .conditional_fields()
                .any(|it| it.definition.is_some()),
            hidden: Vec::new(),
        }
    }

    fn fields<'v>(
        &mut self,
        fields: &[Field],
        value_of: &dyn Fn(usize) -> Option<&'v Value>,
        outer: &Path,
    ) {
        for (index, field) in fields.iter().enumerate() {
            let holds = field.hints.show_if.as_ref().and_then(|condition| {
                let sibling = fields.iter().position(|it| it.name == condition.sibling)?;
                Some(condition.holds(&fields[sibling].shape, value_of(sibling)?))
            });
            if holds == Some(false) {
                self.hidden.push(outer.key(&field.name));
            } else if let Some(value) = value_of(index) {
                self.part(&field.shape, value, &|| outer.key(&field.name));
            }
        }
    }

    fn part(&mut self, shape: &Shape, value: &Value, path: &dyn Fn() -> Path) {
        if !self.goes_inside {
            return;
        }
        let items = value.as_list().unwrap_or_default().iter().enumerate();
        let entries = value.as_map().unwrap_or_default();
        match shape {
            Shape::Option(inner) => value
                .as_option()
                .into_iter()
                .for_each(|it| self.part(inner, it, path)),
            Shape::List(item) | Shape::Array(item, _) => {
                items.for_each(|(index, it)| self.part(item, it, &|| path().index(index)))
            }
            Shape::Tuple(shapes) => (items.zip(shapes))
                .for_each(|((index, it), shape)| self.part(shape, it, &|| path().index(index))),
            Shape::Map(item) => {
                (entries.iter()).for_each(|(key, it)| self.part(item, it, &|| path().key(key)))
            }
            Shape::Defined(index) => match &self.definitions[*index as usize].body {
                Body::Struct(fields) => {
                    self.fields(fields, &|at| value.get(&fields[at].name), &path())
                }
                Body::Enum { variants, .. } => {
                    for (name, data) in entries {
                        let variant = variants.iter().find(|it| it.name == *name);
                        if let Some(shape) = variant.and_then(|it| it.data.as_ref()) {
                            self.part(shape, data, &|| path().key(name));
                        }
                    }
                }
            },
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Attribute, BuiltinId, Field, Shapes, TypeDescriptor, Value, Widget, WidgetKind};

    fn texts(descriptor: &TypeDescriptor, values: &[Value]) -> Vec<String> {
        Vec::from_iter(
            descriptor
                .hidden_fields(values)
                .iter()
                .map(ToString::to_string),
        )
    }

    #[test]
    fn a_widget_hides_what_its_kind_does_not_use() {
        let hidden = |kind| {
            let Value::Map(fields) = Widget {
                kind,
                ..Widget::default()
            }
            .to_value() else {
                unreachable!("a struct is a map");
            };
            let values = Vec::from_iter(fields.into_iter().map(|(_, value)| value));
            texts(BuiltinId::Widget.descriptor(), &values)
        };
        let some = |kind| {
            let watched = ["color", "image", "fill", "corner_radius", "clickable"];
            let hidden = hidden(kind);
            Vec::from_iter(
                watched
                    .into_iter()
                    .filter(|name| hidden.iter().any(|it| it == name)),
            )
        };
        assert_eq!(
            some(WidgetKind::Text),
            ["color", "image", "fill", "corner_radius", "clickable"]
        );
        assert_eq!(some(WidgetKind::Bar), ["image", "clickable"]);
        assert_eq!(some(WidgetKind::Button), ["fill"]);
        assert_eq!(some(WidgetKind::Slider), ["image"]);
    }

    #[test]
    fn conditions_apply_inside_lists_options_and_variants() {
        #[derive(tenon_macros::Attribute, Clone, Default, PartialEq)]
        struct Shot {
            homing: bool,
            #[attribute(show_if = homing)]
            turn: f32,
            fuse: Option<f32>,
            #[attribute(show_if = fuse.is_none())]
            reach: f32,
        }
        #[derive(tenon_macros::Attribute, Clone, Default, PartialEq)]
        enum Attack {
            #[default]
            Bite,
            Shoot(Option<Shot>),
        }
        let homing = Shot {
            homing: true,
            fuse: Some(1.0),
            ..Shot::default()
        };
        let attacks = vec![
            Attack::Bite,
            Attack::Shoot(Some(Shot::default())),
            Attack::Shoot(Some(homing)),
        ];
        let (shape, definitions) = Shapes::of::<Vec<Attack>>();
        let fields = vec![Field::new("attacks", shape)];
        let descriptor = TypeDescriptor {
            fields,
            definitions,
            ..TypeDescriptor::default()
        };
        assert_eq!(
            texts(&descriptor, &[attacks.to_value()]),
            ["attacks[1].Shoot.turn", "attacks[2].Shoot.reach"]
        );
    }
}

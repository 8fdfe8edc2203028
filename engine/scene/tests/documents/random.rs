//! Random schemas, changes to them, and values whose numbers and texts never repeat.

use fastrand::Rng;
use tenon_migrate::*;
use tenon_schema::*;

pub struct Random {
    pub rng: Rng,
    serial: i32,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            serial: 0,
        }
    }

    fn serial(&mut self) -> i32 {
        self.serial += 1;
        self.serial
    }

    pub fn name(&mut self) -> String {
        format!("n{}", self.serial())
    }

    /// A shape that uses only the first `defined` definitions.
    fn shape(&mut self, defined: usize) -> Shape {
        let inner = |random: &mut Self| Box::new(random.shape(defined));
        match self.rng.u8(..18) {
            0 => Shape::Bool,
            1 => Shape::Int(IntKind::I32),
            2 => Shape::F32,
            3 => Shape::F64,
            4 => Shape::Vec2,
            5 => Shape::Entity,
            6 => Shape::Option(inner(self)),
            7 | 8 => Shape::List(inner(self)),
            9 => Shape::Array(inner(self), 2),
            10 => Shape::Map(inner(self)),
            11 => Shape::Tuple(vec![Shape::F32, *inner(self)]),
            12..17 if defined > 0 => Shape::Defined(self.rng.u32(..defined as u32)),
            _ => Shape::String,
        }
    }

    pub fn value(&mut self, shape: &Shape, definitions: &[Definition]) -> Value {
        let len = self.rng.usize(..4);
        match shape {
            Shape::Bool => Value::Bool(self.rng.bool()),
            Shape::Int(_) => Value::Int(self.serial().into()),
            Shape::F32 => Value::F32(self.serial() as f32 + 0.5 * (len % 2) as f32),
            Shape::F64 => Value::F64(f64::from(self.serial()) + [0.0, 0.1, 0.5, 1e-9][len]),
            Shape::String => Value::String(format!("text {}", self.serial())),
            Shape::Vec2 => self.value(&Shape::Array(Box::new(Shape::F32), 2), definitions),
            Shape::Entity => Value::Entity(Entity(self.serial() as u64)),
            Shape::Option(_) if len == 0 => Value::Null,
            Shape::Option(inner) => self.value(inner, definitions).some(),
            Shape::List(item) => {
                Value::List((0..len).map(|_| self.value(item, definitions)).collect())
            }
            Shape::Array(item, len) => {
                Value::List((0..*len).map(|_| self.value(item, definitions)).collect())
            }
            Shape::Tuple(items) => {
                Value::List(items.iter().map(|it| self.value(it, definitions)).collect())
            }
            Shape::Map(item) => {
                let mut keys = vec!["$entity", "$some", "a.b", "k"];
                keys.retain(|_| self.rng.bool());
                let entry = |key: &str| (key.into(), self.value(item, definitions));
                Value::Map(keys.into_iter().map(entry).collect())
            }
            Shape::Defined(index) => match &definitions[*index as usize].body {
                Body::Struct(fields) => {
                    let entry = |it: &Field| (it.name.clone(), self.value(&it.shape, definitions));
                    Value::Map(fields.iter().map(entry).collect())
                }
                Body::Enum { variants, .. } => {
                    let Variant { name, data, .. } = self.rng.choice(variants).unwrap();
                    match data {
                        Some(data) => {
                            Value::Map(vec![(name.clone(), self.value(data, definitions))])
                        }
                        None => Value::String(name.clone()),
                    }
                }
            },
            _ => unreachable!("never generated"),
        }
    }

    fn field(&mut self, defined: usize) -> Field {
        Field::new(&self.name(), self.shape(defined))
    }

    fn variant(&mut self, defined: usize) -> Variant {
        Variant {
            name: self.name(),
            data: self.rng.bool().then(|| self.shape(defined)),
            ..Variant::default()
        }
    }

    pub fn descriptor(&mut self) -> TypeDescriptor {
        let definitions = (0..3).map(|defined| {
            let body = match self.rng.u8(..3) {
                0 => Body::Enum {
                    variants: (0..3).map(|_| self.variant(defined)).collect(),
                    default: Value::Null,
                },
                _ => Body::Struct((0..2).map(|_| self.field(defined)).collect()),
            };
            Definition {
                name: format!("D{defined}"),
                body,
            }
        });
        let definitions = definitions.collect();
        let fields = (0..3).map(|_| self.field(3)).collect();
        self.with_new_defaults(TypeDescriptor {
            name: "T".into(),
            fields,
            definitions,
            ..TypeDescriptor::default()
        })
    }

    /// The next revision: one member, at any depth, is renamed, retyped, moved, added or removed.
    pub fn change(&mut self, old: &TypeDescriptor) -> TypeDescriptor {
        let mut new = old.clone();
        let defined = self.rng.usize(..5).min(3);
        match new.definitions.get_mut(defined).map(|it| &mut it.body) {
            None => self.change_fields(&mut new.fields, defined),
            Some(Body::Struct(fields)) => self.change_fields(fields, defined),
            Some(Body::Enum { variants, .. }) => {
                let index = self.rng.usize(..variants.len());
                match self.rng.u8(..4) {
                    0 => {
                        variants[index].was =
                            vec![std::mem::replace(&mut variants[index].name, self.name())]
                    }
                    1 => variants[index].data = self.variant(defined).data,
                    2 if variants.len() > 1 => drop(variants.remove(index)),
                    _ => variants.insert(0, self.variant(defined)),
                }
            }
        }
        self.with_new_defaults(new)
    }

    fn change_fields(&mut self, fields: &mut Vec<Field>, defined: usize) {
        let (index, len) = (self.rng.usize(..fields.len()), fields.len());
        let field = &mut fields[index];
        match (self.rng.u8(..9), field.shape.clone()) {
            (0 | 1, _) => field.was = vec![std::mem::replace(&mut field.name, self.name())],
            (2 | 3, _) => field.shape = self.shape(defined),
            (4 | 5, Shape::List(inner) | Shape::Option(inner)) => field.shape = *inner,
            (4, shape) => field.shape = Shape::List(Box::new(shape)),
            (5, shape) => field.shape = Shape::Option(Box::new(shape)),
            (6, _) => self.rng.shuffle(fields),
            (7, _) if len > 1 => drop(fields.remove(index)),
            _ => fields.push(self.field(defined)),
        }
    }

    fn with_new_defaults(&mut self, mut descriptor: TypeDescriptor) -> TypeDescriptor {
        let definitions = descriptor.definitions.clone();
        let mut fields: Vec<_> = descriptor.fields.iter_mut().collect();
        for (definition, index) in descriptor.definitions.iter_mut().zip(0..) {
            match &mut definition.body {
                Body::Struct(own) => fields.extend(own),
                Body::Enum { default, .. } => {
                    *default = self.value(&Shape::Defined(index), &definitions)
                }
            }
        }
        fields
            .into_iter()
            .for_each(|field| field.default = self.value(&field.shape, &definitions));
        descriptor
    }

    /// A path that exists in `live`, the value of the attribute at `path`.
    pub fn path_into(&mut self, descriptor: &TypeDescriptor, mut path: Path, live: &Value) -> Path {
        loop {
            let next = match path.get(descriptor, live) {
                Some(Value::List(items)) => {
                    self.rng.choice(0..items.len()).map(|it| path.index(it))
                }
                Some(Value::Map(entries)) => self.rng.choice(entries).map(|(key, _)| path.key(key)),
                _ => None,
            };
            match next.filter(|next| self.rng.u8(..4) > 0 && next.get(descriptor, live).is_some()) {
                Some(next) => path = next,
                None => return path,
            }
        }
    }
}

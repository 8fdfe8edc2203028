//! Finds, reads and writes the values that tweens ease.

use tenon_migrate::Locate;
use tenon_schema::glam::{Quat, Vec3};
use tenon_schema::{
    Assignment, Attribute, BuiltinId, Catalog, Color, Entity, FastMap, Material, Path, Shape, Slot,
    Space, Step, Value, bytemuck, pack_value, skip_value, unpack_value,
};

use crate::session::Faulted;
use crate::world::AnyBuiltin;
use crate::{OptionalBuiltin, ResolvedComponent, Session};

/// A value's numbers. Those that it lacks are 0.
pub(super) type Lanes = [f64; 4];

/// Where a value is, in the code that is live.
#[derive(Clone, Debug)]
pub(super) enum Property {
    /// Some of a transform's ten floats.
    Transform {
        first: u8,
        count: u8,
    },
    MaterialColor,
    /// All of a plugin's attribute.
    Attribute {
        position: u32,
        field: u32,
        number: Number,
    },
    /// Anything else, which is read to be written.
    Part(Box<Part>),
}

#[derive(Clone, Debug)]
pub(super) struct Part {
    position: usize,
    field: usize,
    path: Path,
    number: Number,
}

/// The type of a value that can be eased.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Number {
    F32,
    F64,
    Int(tenon_schema::IntKind),
    Vector(u8),
    Rotation,
}

const ROTATION: u8 = 3;

impl Property {
    /// Earlier names are understood. The error follows "cannot ease it:".
    pub(super) fn find(catalog: &Catalog, name: &str) -> Result<Self, String> {
        let (type_name, path) = name.split_once('.').ok_or("write it as `Type.field`")?;
        let is_on_entities = |&it: &usize| catalog.types()[it].role.is_on_entities();
        let position = catalog.position(type_name).filter(is_on_entities);
        let position = position.ok_or_else(|| format!("there is no component `{type_name}`"))?;
        let descriptor = &catalog.types()[position];
        let path = path.parse::<Path>().map_err(|error| error.to_string())?;
        let place = path.locate(descriptor).map_err(|error| error.to_string())?;
        let number = match place.shape {
            Shape::F32 => Number::F32,
            Shape::F64 => Number::F64,
            Shape::Int(kind) if kind.size() <= 8 => Number::Int(*kind),
            Shape::Quat => Number::Rotation,
            shape => Number::Vector(shape.lanes().ok_or_else(|| {
                format!(
                    "it is {}, and no number, vector, colour or rotation",
                    shape.name(&descriptor.definitions)
                )
            })? as u8),
        };
        let (field, steps) = (place.attribute, &place.path.0[1..]);
        Ok(
            match (catalog.builtin(position), place.field.name.as_str(), steps) {
                (Some(BuiltinId::Transform), "rotation", [_]) => {
                    return Err("a rotation is eased whole".into());
                }
                (Some(BuiltinId::Transform), ..) => {
                    let lane = ["x", "y", "z"]
                        .iter()
                        .position(|&it| steps == [Step::Key(it.into())]);
                    let first = [0, ROTATION, 7][field] + lane.unwrap_or(0) as u8;
                    Self::Transform {
                        first,
                        count: number.lanes() as u8,
                    }
                }
                (Some(BuiltinId::Material), "color", []) => Self::MaterialColor,
                (None, _, []) => Self::Attribute {
                    position: position as u32,
                    field: field as u32,
                    number,
                },
                _ => Self::Part(Box::new(Part {
                    position,
                    field,
                    path: place.path,
                    number,
                })),
            },
        )
    }

    pub(super) fn number(&self) -> Number {
        match self {
            Self::Transform {
                first: ROTATION, ..
            } => Number::Rotation,
            Self::Transform { count, .. } => Number::Vector(*count),
            Self::MaterialColor => Number::Vector(4),
            Self::Attribute { number, .. } => *number,
            Self::Part(part) => part.number,
        }
    }
}

impl Number {
    pub(super) fn lanes(self) -> usize {
        match self {
            Self::Vector(lanes) => lanes.into(),
            Self::Rotation => 4,
            _ => 1,
        }
    }

    /// A whole number is rounded, and stops at the ends of its type.
    #[inline]
    fn pack(self, lanes: Lanes, out: &mut Vec<u8>) {
        match self {
            Self::F32 => (lanes[0] as f32).pack(out),
            Self::F64 => lanes[0].pack(out),
            Self::Int(kind) => {
                let (least, most) = kind.bounds();
                let whole = (libm::round(lanes[0]) as i128).clamp(least, most as i128);
                out.extend_from_slice(&whole.to_le_bytes()[..kind.size()]);
            }
            _ => lanes[..self.lanes()]
                .iter()
                .for_each(|&it| (it as f32).pack(out)),
        }
    }
}

pub(super) fn padded(numbers: impl IntoIterator<Item = f64>) -> Lanes {
    let mut numbers = numbers.into_iter();
    std::array::from_fn(|_| numbers.next().unwrap_or(0.0))
}

pub(super) fn as_rotation(lanes: Lanes) -> Quat {
    Quat::from_array(lanes.map(|it| it as f32))
}

pub(super) fn as_vector([x, y, z, _]: Lanes) -> Vec3 {
    Vec3::new(x as f32, y as f32, z as f32)
}

#[inline(always)]
fn write_transform(space: &mut Space, slot: Slot, first: u8, count: u8, lanes: Lanes) {
    let floats: &mut [f32; 10] = bytemuck::cast_mut(space.transform_mut(slot));
    let (floats, lanes) = (&mut floats[usize::from(first)..], lanes.map(|it| it as f32));
    // Each length is written out, since a copy of any length is a call.
    match count {
        3 => floats[..3].copy_from_slice(&lanes[..3]),
        4 => floats[..4].copy_from_slice(&lanes),
        _ => floats[0] = lanes[0],
    }
}

/// Reads and writes properties. Plugins' attributes cross in one call for each.
#[derive(Default)]
pub(super) struct PropertyAccess {
    pending: Vec<PendingWrites>,
    /// Each one's index, by its column.
    index_of: FastMap<(u32, u32), usize>,
    /// The index of the one that was last written, which the next is likely to share.
    last: usize,
}

struct PendingWrites {
    /// The type's position, and the field.
    column: (u32, u32),
    entities: Vec<u64>,
    packed: Vec<u8>,
}

impl PropertyAccess {
    /// Notes a write to an entity's attribute. The caller appends the packed value.
    #[inline(always)]
    pub(super) fn pending_for(&mut self, column: (u32, u32), entity: Entity) -> &mut Vec<u8> {
        if self
            .pending
            .get(self.last)
            .is_none_or(|it| it.column != column)
        {
            self.turn_to(column);
        }
        let writes = &mut self.pending[self.last];
        writes.entities.push(entity.0);
        &mut writes.packed
    }

    #[inline(never)]
    fn turn_to(&mut self, column: (u32, u32)) {
        self.last = *self.index_of.entry(column).or_insert(self.pending.len());
        if self.last == self.pending.len() {
            self.pending.push(PendingWrites {
                column,
                entities: Vec::new(),
                packed: Vec::new(),
            });
        }
    }

    /// The packed value of the last write to a column, if that was to `entity`. A step mostly begins
    /// where the one before it has just ended, and then no guest need be asked.
    fn just_written(&self, column: (u32, u32), entity: Entity) -> Option<&[u8]> {
        let writes = &self.pending[*self.index_of.get(&column)?];
        let size = writes.packed.len().checked_div(writes.entities.len())?;
        (writes.entities.last() == Some(&entity.0))
            .then(|| &writes.packed[writes.packed.len() - size..])
    }

    /// `None` if the entity has no such value.
    pub(super) fn read(
        &mut self,
        session: &mut Session,
        slot: Slot,
        property: &Property,
    ) -> Faulted<Option<Lanes>> {
        let floats = |floats: &[f32]| Some(padded(floats.iter().map(|&it| it.into())));
        let numbers = |value: &Value| match value.as_list() {
            Some(lanes) => Some(padded(lanes.iter().filter_map(Value::as_f64))),
            None => Some(padded([value.as_f64()?])),
        };
        Ok(match *property {
            Property::Transform { first, count } => {
                let all: &[f32; 10] =
                    bytemuck::cast_ref(&session.world.space.transforms()[slot as usize]);
                floats(&all[first.into()..][..count.into()])
            }
            Property::MaterialColor => floats(&material(session, slot).color.to_array()),
            Property::Attribute {
                position, field, ..
            } => self
                .attribute(session, slot, position as usize, field as usize)?
                .as_ref()
                .and_then(numbers),
            Property::Part(ref part) => {
                let whole = self.attribute(session, slot, part.position, part.field)?;
                let descriptor = &session.context.catalog.types()[part.position];
                whole.and_then(|whole| numbers(part.path.get(descriptor, &whole)?))
            }
        })
    }

    #[inline(always)]
    pub(super) fn write(
        &mut self,
        session: &mut Session,
        slot: Slot,
        property: &Property,
        lanes: Lanes,
    ) -> Faulted<()> {
        match *property {
            Property::Transform { first, count } => {
                write_transform(&mut session.world.space, slot, first, count, lanes)
            }
            Property::MaterialColor => write_color(session, slot, lanes),
            Property::Attribute {
                position,
                field,
                number,
            } => {
                let entity = session.world.space.entities()[slot as usize];
                number.pack(lanes, self.pending_for((position, field), entity));
            }
            Property::Part(ref part) => return self.write_part(session, slot, part, lanes),
        }
        Ok(())
    }

    pub(super) fn flush(&mut self, session: &mut Session) -> Faulted<()> {
        for writes in self.pending.iter_mut().filter(|it| !it.entities.is_empty()) {
            let (position, field) = writes.column;
            session.write_attribute(position as usize, field, &writes.entities, &writes.packed)?;
            writes.entities.clear();
            writes.packed.clear();
        }
        Ok(())
    }

    fn attribute(
        &mut self,
        session: &mut Session,
        slot: Slot,
        position: usize,
        field: usize,
    ) -> Faulted<Option<Value>> {
        if let Some(id) = session.context.catalog.builtin(position) {
            return Ok(PackedBuiltin::read(session, slot, id, field).map(|it| it.value));
        }
        let entity = session.world.space.entities()[slot as usize];
        if let Some(mut packed) = self.just_written((position as u32, field as u32), entity) {
            let shape = &session.context.catalog.types()[position].fields[field].shape;
            return Ok(unpack_value(shape, &[], &mut packed).ok());
        }
        self.flush(session)?;
        Ok(session
            .get(entity, position, false)?
            .map(|mut values| values.swap_remove(field)))
    }

    fn write_part(
        &mut self,
        session: &mut Session,
        slot: Slot,
        part: &Part,
        lanes: Lanes,
    ) -> Faulted<()> {
        let descriptor = session.context.catalog.types()[part.position].clone();
        let replace = |whole: &mut Value| {
            let (shape, mut packed) = (part.path.locate(&descriptor).ok()?.shape, Vec::new());
            part.number.pack(lanes, &mut packed);
            let mut new = unpack_value(shape, &[], &mut packed.as_slice()).ok();
            let old = std::ptr::from_ref(part.path.get(&descriptor, whole)?);
            whole.visit_mut(&mut |value| {
                if let Some(new) = new.take_if(|_| std::ptr::eq(value, old)) {
                    *value = new;
                }
            });
            Some(())
        };
        if let Some(id) = session.context.catalog.builtin(part.position) {
            if let Some(mut builtin) = PackedBuiltin::read(session, slot, id, part.field)
                && replace(&mut builtin.value).is_some()
            {
                builtin.write(session, slot);
            }
        } else if let Some(mut value) = self.attribute(session, slot, part.position, part.field)?
            && replace(&mut value).is_some()
        {
            let entity: Entity = session.world.space.entities()[slot as usize];
            let (position, values) = (
                part.position,
                vec![Assignment {
                    field: part.field as u32,
                    value,
                }],
            );
            // An earlier write of the whole attribute must not land after this one.
            self.flush(session)?;
            if !session.has(entity, position)? {
                return Ok(());
            }
            session.bind(vec![(entity, ResolvedComponent { position, values })])?;
        }
        Ok(())
    }
}

/// An entity with no material is drawn with the default one.
fn material(session: &Session, slot: Slot) -> Material {
    (Material::column(&session.world.store.builtins)
        .get(&slot)
        .cloned())
    .unwrap_or_default()
}

fn write_color(session: &mut Session, slot: Slot, lanes: Lanes) {
    let color = Color::from_array(lanes.map(|it| it as f32));
    let mut material = Some(Material {
        color,
        ..material(session, slot)
    });
    (session.world.store).set_builtin(&mut session.world.space, slot, &mut material);
}

/// A built-in, with one of its fields unpacked.
struct PackedBuiltin {
    id: BuiltinId,
    field: usize,
    bytes: Vec<u8>,
    range: std::ops::Range<usize>,
    value: Value,
}

impl PackedBuiltin {
    fn read(session: &Session, slot: Slot, id: BuiltinId, field: usize) -> Option<Self> {
        let mut bytes = Vec::new();
        match id {
            BuiltinId::Material => material(session, slot).pack(&mut bytes),
            _ => bytes = (session.world.store.builtins).packed(&session.world.space, slot, id)?,
        }
        let (descriptor, mut rest) = (id.descriptor(), bytes.as_slice());
        for earlier in &descriptor.fields[..field] {
            skip_value(&earlier.shape, &descriptor.definitions, &mut rest).ok()?;
        }
        let start = bytes.len() - rest.len();
        let value = unpack_value(
            &descriptor.fields[field].shape,
            &descriptor.definitions,
            &mut rest,
        )
        .ok()?;
        let range = start..bytes.len() - rest.len();
        Some(Self {
            id,
            field,
            bytes,
            range,
            value,
        })
    }

    fn write(mut self, session: &mut Session, slot: Slot) {
        let (descriptor, mut packed) = (self.id.descriptor(), Vec::new());
        pack_value(
            &descriptor.fields[self.field].shape,
            &descriptor.definitions,
            &self.value,
            &mut packed,
        )
        .expect("only a number has changed");
        self.bytes.splice(self.range, packed);
        let mut builtin = AnyBuiltin::unpack(self.id, Some(&self.bytes));
        (session.world.store).set_builtin(&mut session.world.space, slot, builtin.erased());
    }
}

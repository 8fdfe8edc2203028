//! Making, moving and placing entities.

use glam::{Affine3A, Quat, Vec3};
use tenon_migrate::Stored;
use tenon_scene::Record;
use tenon_schema::{
    Attribute, Builtin, Entity, LightKind, ModelNode, Path, Role, Transform, Value, WidgetKind,
    category, label_of,
};

use super::components::add_instance;
use super::{Destination, edit_field, require_finite};
use crate::command::{Answer, Edit, Reply, Result, Spawnable, Target, refuse, refused};
use crate::reading::{Reader, lineage};

pub(super) fn spawn(
    to: &mut dyn Destination,
    name: &str,
    what: &Spawnable,
    mut parent: Option<Entity>,
    at: Option<Vec3>,
) -> Answer {
    let reader = to.reader();
    parent.map(|parent| reader.name_of(parent)).transpose()?;
    if let Spawnable::Node(node) = what {
        let Some(model) = parent else {
            refuse!("a node needs a parent: the entity with the model");
        };
        if at.is_some() {
            refuse!("a node starts where its model has it; move it once it is there");
        }
        parent = Some(
            reader
                .session
                .parent_for_node(model, node)
                .map_err(refused)?,
        );
    }
    let (mut record, kind) = record_for(&reader, what)?;
    if !name.is_empty() {
        record.name = name.into();
    }
    if let Some(at) = at {
        let local_from_world = reader.into_world().world_from_local(parent).inverse();
        let local = local_from_world.transform_point3(at).to_value();
        require_finite("its position", &local)?;
        record = with(record, Transform::NAME, Some(("translation", local)));
    }
    let id = record.id;
    to.insert(record, parent)?;
    *to.selection() = vec![id];
    if matches!(what, Spawnable::Node(_)) {
        to.reader().session.refresh_model_nodes();
    }
    kind.map(|position| add_instance(to, id, position))
        .transpose()?;
    Ok(Reply::Entities(vec![id]))
}

/// The record with a built-in, and perhaps a value for one of its fields.
fn with(mut record: Record, type_name: &str, value: Option<(&str, Value)>) -> Record {
    let stored = (record.components).get_or_insert_with(type_name, Stored::default);
    (stored.values).extend(value.map(|(field, value)| (field.into(), value)));
    record
}

/// A new record, and the kind that it is to get.
fn record_for(reader: &Reader<'_>, what: &Spawnable) -> Result<(Record, Option<usize>)> {
    let record = match what {
        Spawnable::Empty => Record::new("Entity"),
        Spawnable::Camera => with(Record::new("Camera"), "Camera", None),
        Spawnable::Builtin(id) => with(Record::new(&id.descriptor().label), id.name(), None),
        Spawnable::Widget(kind) => {
            let name = tenon_schema::label_of(&format!("{kind:?}"));
            let has_text = matches!(
                kind,
                WidgetKind::Text | WidgetKind::Button | WidgetKind::Toggle
            );
            let record = with(
                Record::new(&name),
                "Widget",
                Some(("kind", kind.to_value())),
            );
            with(
                record,
                "Widget",
                has_text.then(|| ("text", name.to_value())),
            )
        }
        Spawnable::Sprite(path) => {
            let image = Some(("image", Value::Asset(path.clone())));
            with(
                Record::new(file_label(path)),
                tenon_schema::Sprite::NAME,
                image,
            )
        }
        Spawnable::Primitive(shape) => {
            let primitive = Some(("primitive", shape.to_value()));
            let record = with(Record::new(format!("{shape:?}")), "Mesh", primitive);
            with(record, "Material", None)
        }
        Spawnable::Light(kind) => {
            let record = Record::new(format!("{kind:?} Light"));
            let record = with(record, "Light", Some(("kind", kind.to_value())));
            // One that lay level would light next to nothing.
            let tilt_degrees: f32 = match kind {
                LightKind::Directional => -50.0,
                LightKind::Spot => -90.0,
                LightKind::Point => return Ok((record, None)),
            };
            let rotation = Quat::from_rotation_x(tilt_degrees.to_radians()).to_value();
            with(record, Transform::NAME, Some(("rotation", rotation)))
        }
        Spawnable::Model(path) => {
            if !category::accepts("model", path) {
                refuse!("`{path}` is not a glTF model");
            }
            reader.inputs.files.root().resolve(path).map_err(refused)?;
            let model = Some(("model", Value::Asset(path.clone())));
            with(Record::new(file_label(path)), "Mesh", model)
        }
        Spawnable::Node(name) => {
            let node = Some(("name", name.to_value()));
            with(Record::new(name.as_str()), ModelNode::NAME, node)
        }
        Spawnable::Prefab(path) => reader.instance_record(&file_label(path), path)?,
        Spawnable::Kind(name) => {
            let (position, descriptor) = reader.find_type(name)?;
            if !matches!(descriptor.role, Role::Kind(_)) {
                refuse!("`{name}` is not a kind of entity");
            }
            return Ok((Record::new(&descriptor.label), Some(position)));
        }
    };
    Ok((record, None))
}

pub(super) fn reparent(
    to: &mut dyn Destination,
    entities: &[Entity],
    parent: Option<Entity>,
    before: Option<Entity>,
) -> Result<()> {
    let reader = to.reader();
    parent.map(|parent| reader.name_of(parent)).transpose()?;
    let (roots, world) = (reader.topmost(entities)?, reader.session.world());
    if let Some(root) = parent.and_then(|it| lineage(world, it).find(|it| roots.contains(it))) {
        refuse!("{} cannot go under itself", reader.name_of(root)?);
    }
    // Among the entities that move, none can mark the place.
    let before = before.and_then(|before| {
        let mut later = world.children(parent).skip_while(|&it| it != before);
        later.find(|sibling| !roots.contains(sibling))
    });
    let moving = roots.iter().filter(|&&root| world.parent(root) != parent);
    let places = Vec::from_iter(moving.map(|&it| (it, world.world_from_local(Some(it)))));
    to.reparent(roots, parent, before)?;
    (places.into_iter()).try_for_each(|(entity, place)| place_matrix(to, entity, place))
}

pub(super) fn place(to: &mut dyn Destination, entity: Entity, world: Transform) -> Result<()> {
    to.reader().name_of(entity)?;
    let scene = to.reader().into_world();
    let (Some(parent), Some(mut local)) = (scene.parent(entity), scene.transform(entity)) else {
        // With no parent, the numbers are used as they are, with no rounding on the way.
        return set_transform(to, entity, world);
    };
    let now = Transform::from_affine(scene.world_from_local(Some(entity)));
    if (now.rotation, now.scale) != (world.rotation, world.scale) {
        return place_matrix(to, entity, world.to_affine());
    }
    // Under a stretched parent the entity is sheared, which no transform in world space holds.
    let local_from_world = scene.world_from_local(Some(parent)).inverse();
    local.translation = local_from_world.transform_point3(world.translation);
    set_transform(to, entity, local)
}

fn place_matrix(
    to: &mut dyn Destination,
    entity: Entity,
    world_from_local: Affine3A,
) -> Result<()> {
    let world = to.reader().into_world();
    let local = world.world_from_local(world.parent(entity)).inverse() * world_from_local;
    // Under a parent that is scaled to nothing, no transform would keep the place.
    if local.is_finite() {
        set_transform(to, entity, Transform::from_affine(local))
    } else {
        Ok(())
    }
}

/// Sets the parts that differ by more than a matrix's rounding, so that the others stay as stored.
fn set_transform(to: &mut dyn Destination, entity: Entity, new: Transform) -> Result<()> {
    const ROUNDING: f32 = 2e-6;
    let world = to.reader().into_world();
    let old = world.transform(entity).unwrap_or_default();
    let same =
        |old: Vec3, new: Vec3| old.abs_diff_eq(new, ROUNDING * old.abs().max_element().max(1.0));
    // A mirrored transform can be split into rotation and scale in several ways.
    let same_axes = old.to_affine().matrix3.abs_diff_eq(
        new.to_affine().matrix3,
        ROUNDING * old.scale.abs().max_element(),
    );
    let same_rotation = [old.rotation, -old.rotation]
        .iter()
        .any(|old| old.abs_diff_eq(new.rotation, ROUNDING));
    let target = Target::new(entity, Transform::NAME);
    let mut set = |field, value| edit_field(to, &target, &Path::field(field), Edit::Set(value));
    if !same(old.translation, new.translation) {
        set("translation", new.translation.to_value())?;
    }
    if !same_axes && !same_rotation {
        set("rotation", new.rotation.to_value())?;
    }
    if !same_axes && !same(old.scale, new.scale) {
        set("scale", new.scale.to_value())?;
    }
    Ok(())
}

/// `assets/models/oak-tree.glb` gives `Oak Tree`.
fn file_label(path: &str) -> String {
    let file = path.rsplit('/').next().unwrap_or(path);
    let stem = file.split('.').next().unwrap_or(file);
    label_of(&stem.replace(['-', ' '], "_"))
}

//! The markers of the built-in lights, cameras and decals.

use glam::{Affine3A, Vec2, Vec3};
use tenon_core::Shown;
use tenon_schema::{Builtin, Color, Decal, Entity, Light, LightKind, Markers, Transform, Value};

pub(crate) const LIGHT: Color = Color::rgb(1.0, 0.75, 0.2);
pub(crate) const CAMERA: Color = Color::rgb(0.75, 0.85, 1.0);

/// The lines of an entity's camera and, if it is selected, of its light, in world space.
pub(crate) fn lines(
    shown: &Shown,
    entity: Entity,
    world_from_local: Affine3A,
) -> (Affine3A, Markers) {
    let mut markers = Markers::default();
    if let Some(view) = shown.stage.camera_view(entity, 16.0 / 9.0) {
        let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(Vec2::from_array);
        let depth = 0.8 / view.half_size(1.0).length().clamp(0.8, 4.0);
        let at_depth =
            |depth| corners.map(|corner| (corner * view.half_size(depth)).extend(-depth));
        // A perspective camera's near end is a single point.
        let (near, far) = (at_depth(0.0), at_depth(depth));
        for end in [near, far] {
            markers.polyline(end.into_iter().cycle().take(5), CAMERA);
        }
        for (near, far) in near.into_iter().zip(far) {
            markers.polyline([near, far], CAMERA);
        }
    }
    if let Some(light) = inspected::<Light>(shown, entity) {
        add_light_range(&light, &mut markers);
    }
    let placed = Transform::from_affine(world_from_local);
    if inspected::<Decal>(shown, entity).is_some() {
        let half = placed.scale * 0.5;
        let square = |y| {
            [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
                .map(|[x, z]| half * Vec3::new(x, y, z))
        };
        for (top, bottom) in square(1.0).into_iter().zip(square(-1.0)) {
            markers.polyline([top, bottom], CAMERA);
        }
        for end in [square(1.0), square(-1.0)] {
            markers.polyline(end.into_iter().cycle().take(5), CAMERA);
        }
    }
    // Lights and cameras are not changed by their entities' scales.
    let unscaled = Affine3A::from_rotation_translation(placed.rotation, placed.translation);
    (unscaled, markers)
}

/// A built-in component of a selected entity.
pub(crate) fn inspected<T: Builtin>(shown: &Shown, entity: Entity) -> Option<T> {
    inspected_block(shown, entity).map(|(_, component)| component)
}

/// The same, after the name that it goes by: a plugin's type may have taken the short one.
pub(crate) fn inspected_block<T: Builtin>(shown: &Shown, entity: Entity) -> Option<(&str, T)> {
    let position = T::ID.position();
    let name = &shown.view.catalog.types().get(position)?.name;
    let inspected = shown.view.inspected.iter().find(|it| it.entity == entity)?;
    let block = inspected.blocks.iter().find(|it| it.type_name == *name)?;
    let fields = &block.descriptor.as_ref()?.fields;
    let names = fields.iter().map(|field| field.name.clone());
    let entries = names.zip(block.values.iter().cloned()).collect();
    Some((name, T::from_value(&Value::Map(entries))?))
}

fn add_light_range(light: &Light, markers: &mut Markers) {
    let around = [Vec3::X, Vec3::Y, Vec3::NEG_X, Vec3::NEG_Y];
    match light.kind {
        LightKind::Point => markers.sphere(Vec3::ZERO, light.range, Color { a: 0.6, ..LIGHT }),
        LightKind::Directional => {
            markers.circle(Vec3::ZERO, Vec3::Z, 0.4, LIGHT);
            around
                .into_iter()
                .for_each(|side| markers.polyline([side * 0.4, side * 0.4 - Vec3::Z * 2.0], LIGHT));
        }
        LightKind::Spot => {
            let (sin, cos) = (light.angle_degrees.to_radians() / 2.0).sin_cos();
            let (end, radius) = (Vec3::NEG_Z * light.range * cos, light.range * sin);
            markers.circle(end, Vec3::Z, radius, LIGHT);
            around
                .into_iter()
                .for_each(|side| markers.polyline([Vec3::ZERO, end + side * radius], LIGHT));
        }
    }
}

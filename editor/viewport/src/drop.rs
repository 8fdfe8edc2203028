//! Drops from the asset browser, which land on the surface under the pointer.

use egui::{Align2, Color32, Painter, Response};
use glam::{Affine3A, Vec3};
use tenon_core::{Command, Edit, Shown, Spawnable, Target};
use tenon_schema::{Builtin, Color, Entity, Markers, Material, Path, Primitive, Value};
use tenon_stage::{Aabb, PickHit, Ray, Stage};
use tenon_widgets::{DragPayload, FileKind, HiddenAndLocked};

use crate::screen::{Screen, on_plane};
use crate::screen_markers::{ScreenMarkers, caption};

/// Shows where a drag would land, and gives the command once it does.
pub(crate) fn receive(
    response: &Response,
    painter: &Painter,
    shown: &Shown,
    hidden: &HiddenAndLocked,
    screen: &Screen,
    focus: Vec3,
) -> Option<Command> {
    let dragged = response.dnd_hover_payload::<DragPayload>()?;
    let pointer = response.ctx.pointer_interact_pos()?;
    let ray = screen.ray(pointer);
    let hit = pick_unlocked(shown, hidden, ray);
    let command = match (&*dragged, dragged.spawnable()) {
        (_, Some(what)) => {
            let (point, normal) = drop_surface(hit, ray, focus);
            let (mut ring, mut screen_markers) = (Markers::default(), ScreenMarkers::default());
            ring.circle(point, normal, 0.5, Color::WHITE);
            ring.polyline([point, point + normal * 0.5], Color::WHITE);
            screen_markers.add(screen, Entity::NONE, Affine3A::IDENTITY, &ring.0);
            screen_markers.paint(painter);
            let at = Some(resting_position(&shown.stage, &what, point, normal));
            Command::Spawn {
                name: String::new(),
                what,
                parent: None,
                at,
            }
        }
        (DragPayload::File(path), None) if FileKind::of(path) == FileKind::Image => {
            let entity = hit?.entity;
            let text = format!("Texture of {}", shown.view.outline.get(entity)?.name);
            let at = pointer - egui::vec2(0.0, 8.0);
            caption(painter, at, Align2::CENTER_BOTTOM, &text, Color32::WHITE);
            Command::Edit {
                target: Target::new(entity, Material::NAME),
                path: Path::field("texture"),
                edit: Edit::Set(Value::Asset(path.clone())),
            }
        }
        _ => return None,
    };
    response.dnd_release_payload::<DragPayload>()?;
    Some(command)
}

/// The nearest surface along `ray`. It passes through locked entities.
pub(crate) fn pick_unlocked(shown: &Shown, hidden: &HiddenAndLocked, ray: Ray) -> Option<PickHit> {
    let is_free = |entity| !hidden.locks(&shown.view.outline, entity);
    shown.stage.pick_where(ray, is_free)
}

/// The point and normal of the surface that `ray` has hit; with none, of the grid, or else of the air.
pub(crate) fn drop_surface(hit: Option<PickHit>, ray: Ray, focus: Vec3) -> (Vec3, Vec3) {
    if let Some(hit) = hit {
        return (hit.point, hit.normal);
    }
    let distance = ray.origin.distance(focus);
    let on_grid = on_plane(ray, Vec3::ZERO, Vec3::Y)
        .filter(|point| point.distance(ray.origin) < distance * 10.0);
    let point = on_grid.map_or(ray.at(distance), |point| point.with_y(0.0));
    (point, Vec3::Y)
}

/// Where the origin of `what` goes, so that it rests on a surface and is not half inside it.
pub(crate) fn resting_position(stage: &Stage, what: &Spawnable, point: Vec3, normal: Vec3) -> Vec3 {
    let bounds = match what {
        Spawnable::Primitive(_) => Some(Aabb {
            center: Vec3::ZERO,
            half: Vec3::splat(0.5),
        }),
        Spawnable::Model(path) => stage.assets().model(path).map(|model| model.bounds()),
        _ => None,
    };
    let lift = match (what, bounds) {
        // Level with another surface, the two would flicker.
        (Spawnable::Primitive(Primitive::Plane), _) => 0.01,
        (Spawnable::Light(_) | Spawnable::Camera, _) => 1.5,
        (_, Some(bounds)) => bounds.half.dot(normal.abs()) - bounds.center.dot(normal),
        (_, None) => 0.0,
    };
    (point + normal * lift).map(|metres| (metres * 1e3).round() / 1e3 + 0.0)
}

//! What the editor shows for entities besides their meshes: icons, lines and handles.
//!
//! However many entities there are, only the selected and the nearest are drawn in full.

use egui::{Color32, Painter, Pos2, Rect};
use glam::{Affine3A, Vec3};
use tenon_core::{Look, Shown, Target};
use tenon_schema::{Entity, FastSet, MarkerShape, Path};
use tenon_widgets::{HiddenAndLocked, Icon};

use crate::builtin_markers;
use crate::screen::Screen;
use crate::screen_markers::{ICON_RADIUS, SELECTED, SHADE, ScreenMarkers, ScreenShape, tint};

/// How near a handle a click must be, in points.
const HANDLE_REACH: f32 = 14.0;
/// How many entities are drawn in full, at most, and how many points their lines may have.
const MAX_DETAILED: usize = 300;
const MAX_LINE_POINTS: usize = 12_000;
/// Of the rest, one shows as a speck in each square of this many points.
const SPECK_CELL: f32 = 12.0;

#[derive(Default)]
pub(crate) struct MarkerOverlay {
    screen_markers: ScreenMarkers,
    dots: Vec<HandleDot>,
    /// Where each marked entity that is in sight and not locked has its origin.
    origins: Vec<(Entity, Pos2)>,
    /// The entities that got more than an origin.
    drawn: Vec<Entity>,
}

/// Names a handle.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HandleId {
    pub target: Target,
    pub path: Path,
}

pub(crate) struct HandleDot {
    pub handle: HandleId,
    pub at: Pos2,
    color: Color32,
}

struct MarkedEntity {
    entity: Entity,
    world_from_local: Affine3A,
    /// Its origin, if that is in the picture.
    at: Option<Pos2>,
    selected: bool,
    distance: f32,
}

impl HandleId {
    /// Where the handle is in the world, while it exists.
    pub fn position(&self, shown: &Shown) -> Option<Vec3> {
        let mut representations = shown.view.markers.get(&self.target.entity)?.iter();
        let own = representations.find(|it| it.type_name == self.target.type_name)?;
        let handle = own.handles.iter().find(|handle| handle.path == self.path)?;
        let world_from_local = shown.stage.world_from_local(self.target.entity)?;
        Some(world_from_local.transform_point3(handle.position))
    }
}

impl MarkerOverlay {
    pub fn rebuild(&mut self, shown: &Shown, hidden: &HiddenAndLocked, screen: &Screen) {
        let view = &shown.view;
        let built_in = view.outline.lights_and_cameras();
        let built_in = built_in.filter(|entity| !view.markers.contains_key(entity));
        let entities = view.markers.keys().copied().chain(built_in);
        self.lay_out(shown, hidden, screen, entities);
    }

    /// Like [`MarkerOverlay::rebuild`], for only the entities that are drawn now. It keeps a handle's drag
    /// from visiting every marker in the scene.
    pub fn redraw(&mut self, shown: &Shown, hidden: &HiddenAndLocked, screen: &Screen) {
        let drawn = std::mem::take(&mut self.drawn);
        self.lay_out(shown, hidden, screen, drawn.into_iter());
    }

    fn lay_out(
        &mut self,
        shown: &Shown,
        hidden: &HiddenAndLocked,
        screen: &Screen,
        entities: impl Iterator<Item = Entity>,
    ) {
        *self = Self::default();
        let mut marked = Self::marked(shown, screen, entities);
        marked.sort_unstable_by_key(|one| {
            let distance = one.distance.to_bits();
            (!one.selected, one.at.is_none(), distance, one.entity)
        });

        let (mut points, mut taken_cells) = (0, FastSet::default());
        for (index, one) in marked.iter().enumerate() {
            let is_locked = hidden.locks(&shown.view.outline, one.entity);
            let owner = if is_locked { Entity::NONE } else { one.entity };
            let detailed = index < MAX_DETAILED && points < MAX_LINE_POINTS;
            if detailed {
                points += self.add_details(shown, screen, one, owner);
                self.drawn.push(one.entity);
            }
            let Some(at) = one.at else { continue };
            let meshless = shown.stage.bounds(one.entity).is_none();
            self.origins
                .extend(owner.some().filter(|_| meshless).map(|owner| (owner, at)));
            let cell = ((at.x / SPECK_CELL) as i32, (at.y / SPECK_CELL) as i32);
            if !detailed && !taken_cells.insert(cell) {
                continue;
            }
            self.drawn.extend((!detailed).then_some(one.entity));
            let icon = icon_of(shown, one.entity).filter(|_| meshless);
            let speck = (!detailed && meshless)
                .then(|| icon.map_or(Color32::LIGHT_GRAY, |(_, color)| color));
            let selected = one.selected;
            let (color, shape) = match (speck, icon) {
                (Some(_), _) if selected => (SELECTED, ScreenShape::Speck(at)),
                (Some(color), _) => (color, ScreenShape::Speck(at)),
                (None, Some((icon, color))) => (color, ScreenShape::Icon { at, icon, selected }),
                (None, None) => continue,
            };
            if !is_behind_geometry(shown, screen, one.world_from_local.translation.into(), at) {
                self.screen_markers.push(owner, color, shape);
            }
        }
    }

    fn marked(
        shown: &Shown,
        screen: &Screen,
        entities: impl Iterator<Item = Entity>,
    ) -> Vec<MarkedEntity> {
        let Shown { view, stage } = shown;
        let selected: FastSet<Entity> = view.selection.iter().copied().collect();
        let entities = entities.filter(|&entity| !stage.is_hidden(entity));
        let marked = entities.filter_map(|entity| {
            let world_from_local = stage.world_from_local(entity).filter(|it| it.is_finite())?;
            let origin = Vec3::from(world_from_local.translation);
            Some(MarkedEntity {
                entity,
                world_from_local,
                at: screen
                    .project(origin)
                    .filter(|&at| screen.rect.expand(ICON_RADIUS).contains(at)),
                selected: selected.contains(&entity),
                distance: origin.distance(screen.view.position),
            })
        });
        marked.collect()
    }

    /// Adds an entity's lines and handles, and returns how many points they have.
    fn add_details(
        &mut self,
        shown: &Shown,
        screen: &Screen,
        one: &MarkedEntity,
        owner: Entity,
    ) -> usize {
        let (marks, world_from_local) = (&mut self.screen_markers, one.world_from_local);
        let (unscaled, lines) = builtin_markers::lines(shown, one.entity, world_from_local);
        let mut points = marks.add(screen, Entity::NONE, unscaled, &lines.0);
        for representation in shown.view.markers.get(&one.entity).into_iter().flatten() {
            points += marks.add(screen, owner, world_from_local, &representation.markers);
            let handles = representation.handles.iter();
            for handle in handles.filter(|_| owner != Entity::NONE) {
                let position = world_from_local.transform_point3(handle.position);
                let Some(at) = screen.project(position) else {
                    continue;
                };
                let id = HandleId {
                    target: Target::new(owner, &representation.type_name),
                    path: handle.path.clone(),
                };
                self.dots.push(HandleDot {
                    handle: id,
                    at,
                    color: tint(handle.color),
                });
                points += 1;
            }
        }
        points
    }

    /// The nearest handle within reach.
    pub fn dot_near(&self, pointer: Pos2) -> Option<&HandleDot> {
        let distance = |dot: &HandleDot| dot.at.distance(pointer);
        let near = self.dots.iter().filter(|dot| distance(dot) <= HANDLE_REACH);
        near.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    pub fn pick(&self, pointer: Pos2) -> Option<Entity> {
        self.screen_markers.pick(pointer)
    }

    /// The entities with markers and no mesh that stand inside `area`.
    pub fn inside(&self, area: Rect) -> impl Iterator<Item = Entity> {
        let origins = self.origins.iter();
        origins.filter_map(move |&(entity, at)| area.contains(at).then_some(entity))
    }

    pub fn paint_markers(&self, painter: &Painter) {
        self.screen_markers.paint(painter);
    }

    pub fn paint_handles(
        &self,
        painter: &Painter,
        chosen: Option<&HandleId>,
        hovered: Option<&HandleId>,
    ) {
        for dot in &self.dots {
            if chosen == Some(&dot.handle) {
                painter.circle(dot.at, 7.0, SELECTED, (2.0, Color32::WHITE));
            } else {
                let is_hovered = hovered == Some(&dot.handle);
                let radius = if is_hovered { 7.0 } else { 5.0 };
                painter.circle(dot.at, radius, dot.color, (1.5, SHADE));
            }
        }
    }
}

fn icon_of(shown: &Shown, entity: Entity) -> Option<(Icon, Color32)> {
    use tenon_schema::Icon as Symbol;
    let mut markers = shown.view.markers_of(entity);
    let own = markers.find_map(|marker| {
        let MarkerShape::Icon(symbol) = marker.shape else {
            return None;
        };
        let icon = match symbol {
            Symbol::Flag => Icon::Flag,
            Symbol::Pin => Icon::MapPin,
            Symbol::Star => Icon::Star,
            Symbol::Gear => Icon::Settings,
            Symbol::Target => Icon::Target,
            Symbol::Bolt => Icon::Zap,
            Symbol::Speaker => Icon::Volume2,
            Symbol::Person => Icon::User,
        };
        Some((icon, tint(marker.color)))
    });
    own.or_else(|| match shown.view.outline.get(entity)?.look {
        Look::Light => Some((Icon::Lightbulb, tint(builtin_markers::LIGHT))),
        Look::Camera => Some((Icon::Video, tint(builtin_markers::CAMERA))),
        Look::Particles => Some((Icon::Sparkles, tint(builtin_markers::LIGHT))),
        Look::Decal => Some((Icon::Stamp, tint(builtin_markers::CAMERA))),
        Look::Empty | Look::Mesh | Look::Sprite | Look::Text | Look::Environment => None,
    })
}

/// An icon counts as a ball, so that the surface it stands on does not hide it.
fn is_behind_geometry(shown: &Shown, screen: &Screen, origin: Vec3, at: Pos2) -> bool {
    let radius = ICON_RADIUS * screen.metres_per_point(origin);
    let ray = screen.ray(at);
    let hit = shown.stage.pick(ray);
    hit.is_some_and(|hit| hit.distance < origin.distance(ray.origin) - radius)
}

#[cfg(test)]
mod tests {
    use tenon_core::{Handle, Representation, View};
    use tenon_engine::World;
    use tenon_schema::{Color, Markers, Transform};
    use tenon_stage::{Assets, Stage};

    use super::*;

    /// Flags in a square, each with a circle and a handle.
    fn crowd(side: u64) -> Shown {
        let (mut world, mut view) = (World::default(), View::default());
        let mut markers = Markers::default();
        markers.icon(tenon_schema::Icon::Flag, Color::GREEN);
        markers.circle(Vec3::ZERO, Vec3::Y, 0.4, Color::GREEN);
        let handle = Handle {
            path: Path::field("tip"),
            position: Vec3::Y,
            color: Color::RED,
        };
        let flag = Representation {
            type_name: "Flag".into(),
            markers: markers.0,
            handles: vec![handle],
        };
        for index in 0..side * side {
            let entity = Entity(index + 1);
            let at = Vec3::new((index % side) as f32, 0.0, (index / side) as f32);
            let placed = Transform::from_translation(at - Vec3::new(50.0, 0.0, 50.0));
            world.insert(entity, "Flag", None).unwrap();
            world.set(entity, &placed);
            view.markers.insert(entity, vec![flag.clone()]);
        }
        let mut stage = Stage::new(Assets::new(|_: &str| {
            Err(std::io::ErrorKind::NotFound.into())
        }));
        stage.sync(&world);
        Shown { view, stage }
    }

    #[test]
    fn a_crowd_is_drawn_within_a_budget_and_its_farthest_can_still_be_picked_and_edited() {
        let (mut shown, screen) = (crowd(100), Screen::from_eye(Vec3::new(0.0, 120.0, 90.0)));
        let (farthest, corner) = (Entity(1), Vec3::new(-50.0, 0.0, -50.0));
        let tip = screen.project(corner + Vec3::Y).unwrap();
        let mut overlay = MarkerOverlay::default();
        overlay.rebuild(&shown, &HiddenAndLocked::default(), &screen);
        assert!(overlay.dots.len() <= MAX_DETAILED && overlay.dot_near(tip).is_none());
        assert!(overlay.pick(screen.project(corner).unwrap()).is_some());
        assert_eq!(overlay.inside(screen.rect).count(), 10_000);

        shown.view.selection.push(farthest);
        overlay.rebuild(&shown, &HiddenAndLocked::default(), &screen);
        let dot = overlay.dot_near(tip).unwrap();
        assert_eq!(dot.handle.target.entity, farthest);
    }
}

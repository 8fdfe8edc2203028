//! Where the game's widgets are on the screen.
//!
//! One layout serves drawing and clicking. Clicks are part of the simulation, so it needs no font
//! and gives the same bits on every machine.

use tenon_schema::glam::{Vec2, Vec3};
use tenon_schema::{
    Anchor, Camera, Entity, FastMap, FontRef, Projection, Transform, Widget, WidgetKind,
};

use crate::World;

/// Where a game with no camera is seen from, and the point that it looks at.
pub const DEFAULT_VIEW: [Vec3; 2] = [Vec3::new(0.0, 3.5, 9.0), Vec3::new(0.0, 0.5, 0.0)];

/// A panel or a button that has the pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PointedWidget {
    pub(crate) entity: Entity,
    pub(crate) clickable: bool,
}

/// A copy of a world's enabled widgets, which can be laid out on any screen.
#[derive(Default)]
pub struct WidgetTree {
    /// In the order of the hierarchy.
    nodes: Vec<WidgetNode>,
    back_to_front: Vec<usize>,
}

struct WidgetNode {
    entity: Entity,
    widget: Widget,
    /// The node of the nearest ancestor that has a widget.
    parent: Option<usize>,
    /// The nearest node at or above it that has fonts.
    fonts: Option<usize>,
    layer: i64,
    in_world: bool,
    dim: bool,
}

/// A widget after layout, in pixels from the top left of the screen.
#[derive(Clone, Copy, Debug)]
pub struct PlacedWidget<'a> {
    /// Its entity.
    pub entity: Entity,
    /// What it shows.
    pub widget: &'a Widget,
    /// Its own, or else those of the nearest widget above it that has any.
    pub fonts: &'a [FontRef],
    /// Its top left corner.
    pub min: Vec2,
    /// Its width and height.
    pub size: Vec2,
    /// Whether it follows a point of the world, itself or through an ancestor.
    pub in_world: bool,
    /// Whether it is a button that takes no clicks, or is part of one.
    pub dim: bool,
}

impl WidgetTree {
    /// The widgets of `world`.
    pub fn of(world: &World) -> Self {
        Self::around(world, world.all::<Widget>().map(|(entity, _)| entity))
    }

    /// The pixels in one point, on a screen of so many pixels.
    pub fn pixels_per_point(screen: Vec2) -> f32 {
        screen.min_element() / 720.0
    }

    /// Every widget, with its entity.
    pub fn widgets(&self) -> impl Iterator<Item = (Entity, &Widget)> {
        (self.nodes.iter()).map(|node| (node.entity, &node.widget))
    }

    /// The widgets that have a place on a screen of so many pixels, from back to front.
    ///
    /// `project` says where an entity is, from (0, 0) at the top left to (1, 1) at the bottom right.
    pub fn lay_out(
        &self,
        screen: Vec2,
        project: impl Fn(Entity) -> Option<Vec2>,
    ) -> Vec<PlacedWidget<'_>> {
        let scale = Self::pixels_per_point(screen);
        let mut rects: Vec<Option<(Vec2, Vec2)>> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let widget = &node.widget;
            let frame = (node.parent).map_or(Some((Vec2::ZERO, screen)), |parent| rects[parent]);
            let size =
                |room| Vec2::select(widget.size.cmpeq(Vec2::ZERO), room, widget.size * scale);
            let rect = match anchor_fraction(widget.anchor) {
                Some(fraction) => {
                    frame.map(|(min, room)| (min + (room - size(room)) * fraction, size(room)))
                }
                None => project(node.entity).map(|point| {
                    let size = size(frame.map_or(screen, |(_, room)| room));
                    (point * screen - size * 0.5, size)
                }),
            };
            let rect = rect.map(|(min, size)| (min + widget.offset * scale, size));
            rects.push(
                rect.filter(|(min, size)| (min + size).is_finite() && size.min_element() > 0.0),
            );
        }
        let placed = |&index: &usize| {
            let (node, (min, size)) = (&self.nodes[index], rects[index]?);
            Some(PlacedWidget {
                entity: node.entity,
                widget: &node.widget,
                fonts: node
                    .fonts
                    .map_or(&[][..], |it| &self.nodes[it].widget.fonts),
                min,
                size,
                in_world: node.in_world,
                dim: node.dim,
            })
        };
        self.back_to_front.iter().filter_map(placed).collect()
    }

    /// The widgets of `wanted` and of their ancestors. Other branches of the world are not entered.
    fn around(world: &World, wanted: impl Iterator<Item = Entity>) -> Self {
        let paths = AncestorPaths::to(world, wanted);
        let (mut nodes, mut stack) = (Vec::<WidgetNode>::new(), Vec::new());
        paths.push_children(world, None, None, &mut stack);
        while let Some((entity, mut parent)) = stack.pop() {
            let slot = world.space().live_slot(entity);
            if slot.is_none_or(|slot| world.space().is_disabled(slot)) {
                continue;
            }
            if let Some(widget) = world.get::<Widget>(entity) {
                let above = parent.map(|parent: usize| &nodes[parent]);
                nodes.push(WidgetNode {
                    entity,
                    widget: widget.clone(),
                    parent,
                    fonts: match widget.fonts.is_empty() {
                        true => above.and_then(|it| it.fonts),
                        false => Some(nodes.len()),
                    },
                    layer: i64::from(widget.layer) + above.map_or(0, |it| it.layer),
                    in_world: widget.anchor == Anchor::World || above.is_some_and(|it| it.in_world),
                    dim: widget.kind == WidgetKind::Button && !widget.clickable
                        || above.is_some_and(|it| it.dim),
                });
                parent = Some(nodes.len() - 1);
            }
            paths.push_children(world, Some(entity), parent, &mut stack);
        }
        let mut back_to_front: Vec<_> = (0..nodes.len()).collect();
        back_to_front.sort_by_key(|&index| (nodes[index].layer, !nodes[index].in_world));
        Self {
            nodes,
            back_to_front,
        }
    }
}

/// The paths from the roots to some entities: for each entity on one, how many of its children are
/// too, and one of those.
struct AncestorPaths(FastMap<Option<Entity>, (usize, Entity)>);

impl AncestorPaths {
    fn to(world: &World, ends: impl Iterator<Item = Entity>) -> Self {
        let mut paths = FastMap::default();
        for end in ends {
            if paths.contains_key(&Some(end)) {
                continue;
            }
            paths.insert(Some(end), (0, end));
            let mut next = Some(end);
            while let Some(child) = next {
                let parent = world.parent(child);
                let is_new = !paths.contains_key(&parent);
                let branch = paths.entry(parent).or_insert((0, child));
                *branch = (branch.0 + 1, child);
                next = parent.filter(|_| is_new);
            }
        }
        Self(paths)
    }

    /// Pushes the children of `parent` that are on a path, each with `tag`, and the first one last.
    fn push_children<T: Copy>(
        &self,
        world: &World,
        parent: Option<Entity>,
        tag: T,
        stack: &mut Vec<(Entity, T)>,
    ) {
        match self.0.get(&parent) {
            None | Some((0, _)) => {}
            Some(&(1, only)) => stack.push((only, tag)),
            Some(&(count, _)) => {
                let start = stack.len();
                let children = world.children(parent);
                let on_path = children.filter(|&child| self.0.contains_key(&Some(child)));
                stack.extend(on_path.take(count).map(|child| (child, tag)));
                stack[start..].reverse();
            }
        }
    }
}

/// How far across and down a rectangle an anchor's point is.
fn anchor_fraction(anchor: Anchor) -> Option<Vec2> {
    Some(Vec2::from(match anchor {
        Anchor::TopLeft => (0.0, 0.0),
        Anchor::Top => (0.5, 0.0),
        Anchor::TopRight => (1.0, 0.0),
        Anchor::Left => (0.0, 0.5),
        Anchor::Center => (0.5, 0.5),
        Anchor::Right => (1.0, 0.5),
        Anchor::BottomLeft => (0.0, 1.0),
        Anchor::Bottom => (0.5, 1.0),
        Anchor::BottomRight => (1.0, 1.0),
        Anchor::World => return None,
    }))
}

/// The frontmost panel or button at a point, on a screen of so many pixels.
pub(crate) fn widget_at(world: &World, point: Vec2, screen: Vec2) -> Option<PointedWidget> {
    let is_solid = |widget: &Widget| matches!(widget.kind, WidgetKind::Panel | WidgetKind::Button);
    let solids = world.all::<Widget>().filter(|(_, widget)| is_solid(widget));
    let tree = WidgetTree::around(world, solids.map(|(entity, _)| entity));
    let (sight, pixel) = (sight(world, screen), point * screen);
    let placed = tree.lay_out(screen, |entity| {
        sight.project(world.world_from_local(Some(entity)).translation.into())
    });
    let hit = placed.iter().rfind(|it| {
        is_solid(it.widget) && pixel.cmpge(it.min).all() && pixel.cmplt(it.min + it.size).all()
    })?;
    Some(PointedWidget {
        entity: hit.entity,
        clickable: hit.widget.kind == WidgetKind::Button && !hit.dim,
    })
}

fn sight(world: &World, screen: Vec2) -> Projection {
    let entity = world.game_camera();
    match entity.and_then(|entity| world.get::<Camera>(entity)) {
        Some(camera) => Projection::new(camera, world.world_from_local(entity), screen),
        None => {
            let [eye, target] = DEFAULT_VIEW;
            let mut transform = Transform::from_translation(eye);
            transform.look_at(target);
            Projection::new(&Camera::default(), transform.to_affine(), screen)
        }
    }
}

#[cfg(test)]
mod tests {
    use tenon_schema::Disabled;

    use super::*;

    /// Two pixels to a point.
    const SCREEN: Vec2 = Vec2::new(2000.0, 1440.0);

    fn widget(kind: WidgetKind, anchor: Anchor, offset: [f32; 2], size: [f32; 2]) -> Widget {
        Widget {
            kind,
            anchor,
            offset: offset.into(),
            size: size.into(),
            ..Widget::default()
        }
    }

    fn add(world: &mut World, parent: Option<Entity>, widget: &Widget) -> Entity {
        let entity = world.spawn("widget", parent).unwrap();
        world.set(entity, widget);
        entity
    }

    fn at_middle(world: &World) -> Option<(Entity, bool)> {
        widget_at(world, Vec2::splat(0.5), SCREEN).map(|it| (it.entity, it.clickable))
    }

    #[test]
    fn widgets_hold_on_to_the_nearest_widget_above_them() {
        let mut world = World::default();
        let (offset, size) = ([0.0, -10.0], [0.0, 100.0]);
        let strip = widget(WidgetKind::Panel, Anchor::Bottom, offset, size);
        let strip = add(&mut world, None, &strip);
        let group = world.spawn("group", Some(strip)).ok();
        let label = widget(WidgetKind::Text, Anchor::Right, [-5.0, 0.0], [50.0, 20.0]);
        add(&mut world, group, &label);
        for broken in [f32::NAN, f32::INFINITY, -1.0] {
            let broken = widget(WidgetKind::Panel, Anchor::Top, [0.0; 2], [broken, 1.0]);
            let broken = add(&mut world, None, &broken);
            add(&mut world, Some(broken), &label);
        }
        let tree = WidgetTree::of(&world);
        let placed = tree.lay_out(SCREEN, |_| None);
        let rects: Vec<_> = (placed.iter().map(|it| (it.min.into(), it.size.into()))).collect();
        let strip = ([0.0, 1220.0], [2000.0, 200.0]);
        assert_eq!(rects, [strip, ([1890.0, 1300.0], [100.0, 40.0])]);
    }

    #[test]
    fn the_pointer_finds_the_frontmost_enabled_panel_or_button() {
        let mut world = World::default();
        let of = |kind| widget(kind, Anchor::Center, [0.0; 2], [50.0; 2]);
        let panel = add(&mut world, None, &of(WidgetKind::Panel));
        let first = add(&mut world, Some(panel), &of(WidgetKind::Button));
        let second = add(&mut world, Some(panel), &of(WidgetKind::Button));
        add(&mut world, None, &of(WidgetKind::Image));
        assert_eq!(at_middle(&world), Some((second, true)));
        assert_eq!(widget_at(&world, Vec2::splat(0.4), SCREEN), None);
        world.set_parent(second, Some(panel), Some(first)).unwrap();
        assert_eq!(at_middle(&world), Some((first, true)));

        let later = add(&mut world, None, &of(WidgetKind::Panel));
        assert_eq!(at_middle(&world), Some((later, false)));
        let raised = Widget {
            layer: 1,
            ..of(WidgetKind::Panel)
        };
        world.set(panel, &raised);
        let dim = Widget {
            clickable: false,
            ..of(WidgetKind::Button)
        };
        world.set(first, &dim);
        assert_eq!(at_middle(&world), Some((first, false)));
        world.set(panel, &Disabled {});
        assert_eq!(at_middle(&world), Some((later, false)));
    }

    #[test]
    fn a_widget_in_the_world_follows_the_camera_and_stays_behind_the_screens() {
        let mut world = World::default();
        let panel = widget(WidgetKind::Panel, Anchor::Center, [0.0; 2], [9.0; 2]);
        let panel = add(&mut world, None, &panel);
        let sign = widget(WidgetKind::Button, Anchor::World, [0.0; 2], [9.0; 2]);
        let sign = add(&mut world, None, &sign);
        world.set(sign, &Transform::from_translation(DEFAULT_VIEW[1]));
        assert_eq!(at_middle(&world), Some((panel, false)));
        world.remove(panel);
        assert_eq!(at_middle(&world), Some((sign, true)));

        let camera = world.spawn("camera", None).unwrap();
        world.set(camera, &Camera::default());
        for (z, found) in [(5.0, true), (-5.0, false)] {
            world.set(camera, &Transform::from_translation(Vec3::new(0.0, 0.5, z)));
            assert_eq!(at_middle(&world).is_some(), found);
        }
    }
}

//! Where the game's widgets are on the screen.
//!
//! One layout serves drawing and clicking. Clicks are part of the simulation, so it needs no font
//! and gives the same bits on every machine.

use tenon_schema::glam::{Vec2, Vec3};
use tenon_schema::{
    Anchor, Camera, Entity, FastMap, FontRef, Overflow, Projection, Transform, Widget, WidgetKind,
};

use super::PointedWidget;
use super::arrange::{MAX_ARRANGED, arrange, usable};
use crate::World;

/// Where a game with no camera is seen from, and the point that it looks at.
pub const DEFAULT_VIEW: [Vec3; 2] = [Vec3::new(0.0, 3.5, 9.0), Vec3::new(0.0, 0.5, 0.0)];

/// A copy of a world's enabled widgets, which can be laid out on any screen.
#[derive(Default)]
pub struct WidgetTree {
    /// In the order of the hierarchy.
    nodes: Vec<WidgetNode>,
    back_to_front: Vec<usize>,
}

pub(super) struct WidgetNode {
    entity: Entity,
    pub(super) widget: Widget,
    /// The nodes that its layout places.
    pub(super) arranged: Vec<usize>,
    is_arranged: bool,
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
    /// Whether it is a control that takes no input, or is part of one.
    pub dim: bool,
    /// Whether its parent's layout has placed it.
    pub is_arranged: bool,
    /// The corners of what the widgets above it let show.
    pub clip: [Vec2; 2],
    /// How far it can scroll, in points.
    pub scroll_range: Vec2,
}

impl PlacedWidget<'_> {
    /// Whether it shows at a pixel.
    pub fn contains(&self, pixel: Vec2) -> bool {
        pixel.cmpge(self.min.max(self.clip[0])).all()
            && pixel.cmplt((self.min + self.size).min(self.clip[1])).all()
    }

    /// How far it has scrolled, in points.
    pub fn scroll(&self) -> Vec2 {
        Vec2::from(self.widget.scroll.to_array().map(usable)).min(self.scroll_range)
    }

    /// How far across and down its anchor's point is.
    pub fn pivot(&self) -> Vec2 {
        anchor_fraction(self.widget.anchor).unwrap_or(Vec2::splat(0.5))
    }

    /// The left end of the way of a slider's knob's centre, and its length.
    pub fn slider_track(&self) -> (f32, f32) {
        let knob = self.size.y.min(self.size.x * 0.5);
        (self.min.x + knob * 0.5, self.size.x - knob)
    }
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
    /// `safe_area` is as in [`UiState`](crate::UiState).
    pub fn lay_out(
        &self,
        screen: Vec2,
        safe_area: [Vec2; 2],
        project: impl Fn(Entity) -> Option<Vec2>,
    ) -> Vec<PlacedWidget<'_>> {
        let (scale, whole) = (Self::pixels_per_point(screen), (Vec2::ZERO, screen));
        let safe = (
            safe_area[0] * screen,
            screen - (safe_area[0] + safe_area[1]) * screen,
        );
        let mut all: Vec<Option<PlacedWidget>> = Vec::with_capacity(self.nodes.len());
        let mut places = vec![None; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            let (widget, parent) = (&node.widget, node.parent.and_then(|it| all[it]));
            let frame = parent
                .map(|it| (it.min, it.size))
                .or(node.parent.is_none().then_some(whole));
            // Only a backdrop reaches under a notch.
            let is_backdrop = widget.size == Vec2::ZERO && widget.layout.is_none();
            let frame = frame.map(|it| {
                if it == whole && !is_backdrop {
                    safe
                } else {
                    it
                }
            });
            let own = Vec2::select(
                widget.size.cmpeq(Vec2::ZERO),
                frame.map_or(screen, |it| it.1),
                widget.size * scale,
            );
            let mut size = places[index].map_or(own, |(_, size)| size * scale);
            if node
                .arranged
                .first()
                .is_some_and(|&it| places[it].is_none())
                && size.is_finite()
            {
                size = arrange(&self.nodes, index, size / scale, &mut places) * scale;
            }
            let min = match anchor_fraction(widget.anchor) {
                _ if node.is_arranged => parent
                    .zip(places[index])
                    .map(|(it, (corner, _))| it.min + (corner - it.scroll()) * scale),
                Some(fraction) => frame.map(|(min, room)| min + (room - size) * fraction),
                None => project(node.entity).map(|point| point * screen - size * 0.5),
            };
            let min = min
                .map(|it| it + widget.offset * scale)
                .filter(|min| (min + size).is_finite() && size.min_element() > 0.0);
            let ends = node
                .arranged
                .iter()
                .filter_map(|&it| places[it])
                .map(|(corner, size)| corner + size);
            let content = widget
                .layout
                .filter(|it| it.overflow == Overflow::Scroll)
                .map(|it| ends.fold(Vec2::ZERO, Vec2::max) + usable(it.padding));
            let spare = content.map_or(Vec2::ZERO, |it| it - size / scale);
            all.push(min.map(|min| {
                PlacedWidget {
                    entity: node.entity,
                    widget,
                    fonts: node
                        .fonts
                        .map_or(&[][..], |it| &self.nodes[it].widget.fonts),
                    min,
                    size,
                    in_world: node.in_world,
                    dim: node.dim,
                    is_arranged: node.is_arranged,
                    clip: parent.map_or([Vec2::ZERO, screen], |it| {
                        match it.widget.clips || scrolls(it.widget) {
                            true => [it.min.max(it.clip[0]), (it.min + it.size).min(it.clip[1])],
                            false => it.clip,
                        }
                    }),
                    // Less is the error of rounding.
                    scroll_range: Vec2::select(spare.cmpgt(Vec2::splat(0.1)), spare, Vec2::ZERO),
                }
            }));
        }
        self.back_to_front
            .iter()
            .filter_map(|&index| all[index])
            .collect()
    }

    /// Those that decide what the pointer and the keys reach.
    pub(super) fn for_input(world: &World) -> Self {
        let has_layouts = world.all::<Widget>().any(|(_, it)| it.layout.is_some());
        let wanted = world
            .all::<Widget>()
            .filter(|(_, it)| has_layouts || is_solid(it));
        Self::around(world, wanted.map(|(entity, _)| entity))
    }

    /// As the game's camera sees them.
    pub(super) fn in_game(
        &self,
        world: &World,
        screen: Vec2,
        safe_area: [Vec2; 2],
    ) -> Vec<PlacedWidget<'_>> {
        let sight = sight(world, screen);
        self.lay_out(screen, safe_area, |entity| {
            sight.project(world.world_from_local(Some(entity)).translation.into())
        })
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
                let is_arranged = above.is_some_and(|it| it.widget.layout.is_some())
                    && !widget.floats
                    && widget.anchor != Anchor::World;
                nodes.push(WidgetNode {
                    arranged: Vec::new(),
                    is_arranged,
                    entity,
                    widget: widget.clone(),
                    parent,
                    fonts: match widget.fonts.is_empty() {
                        true => above.and_then(|it| it.fonts),
                        false => Some(nodes.len()),
                    },
                    layer: i64::from(widget.layer) + above.map_or(0, |it| it.layer),
                    in_world: widget.anchor == Anchor::World || above.is_some_and(|it| it.in_world),
                    dim: widget.kind.is_control() && !widget.clickable
                        || above.is_some_and(|it| it.dim),
                });
                let index = nodes.len() - 1;
                if let Some(above) =
                    parent.filter(|&it| is_arranged && nodes[it].arranged.len() < MAX_ARRANGED)
                {
                    nodes[above].arranged.push(index);
                }
                parent = Some(index);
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

fn scrolls(widget: &Widget) -> bool {
    widget
        .layout
        .is_some_and(|it| it.overflow == Overflow::Scroll)
}

/// Whether it keeps the pointer from what is behind it.
fn is_solid(widget: &Widget) -> bool {
    widget.kind == WidgetKind::Panel || widget.kind.is_control() || scrolls(widget)
}

/// The frontmost solid widget at a pixel.
pub(super) fn widget_at(placed: &[PlacedWidget], pixel: Vec2) -> Option<PointedWidget> {
    let hit = placed
        .iter()
        .rfind(|it| is_solid(it.widget) && it.contains(pixel))?;
    Some(PointedWidget {
        entity: hit.entity,
        clickable: hit.widget.kind.is_control() && !hit.dim,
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

    fn widget_at(world: &World, point: Vec2, screen: Vec2) -> Option<PointedWidget> {
        let tree = WidgetTree::for_input(world);
        super::widget_at(
            &tree.in_game(world, screen, Default::default()),
            point * screen,
        )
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
        let placed = tree.lay_out(SCREEN, Default::default(), |_| None);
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

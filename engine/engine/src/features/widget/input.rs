//! What one frame's input does to the widgets: the focus, sliders, toggles and scrolling.

use tenon_schema::glam::Vec2;
use tenon_schema::{Entity, InputEvent, Widget, WidgetKind};

use super::layout::{PlacedWidget, WidgetTree, widget_at};
use super::{GameUi, Interface, PointedWidget, UiEvent, UiPointer};
use crate::World;

/// The points that a line of the wheel scrolls.
const LINE: f32 = 60.0;
/// A press that moves further than this many points scrolls, and clicks nothing.
const SLOP: f32 = 12.0;

/// What the held button works.
#[derive(Clone, Copy)]
pub(super) enum Drag {
    Slider(Entity),
    /// With the pixel that it last was at, and whether it has begun to scroll.
    Scroll(Entity, Vec2, bool),
}

pub(super) struct UiInput<'w> {
    pub(super) world: &'w mut World,
    /// It is out of the world until [`UiInput::finish`].
    pub(super) ui: GameUi,
    is_cursor_locked: bool,
    /// Made when it is needed, and dropped when a widget changes.
    tree: Option<WidgetTree>,
}

impl<'w> UiInput<'w> {
    pub(super) fn new(world: &'w mut World, is_cursor_locked: bool) -> Self {
        let ui = GameUi {
            clicked: Vec::new(),
            ..std::mem::take(&mut world.store.features.widget)
        };
        let mut input = Self {
            world,
            ui,
            is_cursor_locked,
            tree: None,
        };
        let claims = |(entity, it): &(Entity, &Widget)| {
            it.focused && it.kind.is_control() && input.world.is_enabled(*entity)
        };
        let mut claims = Vec::from_iter(input.world.all::<Widget>().filter(claims).map(|it| it.0));
        claims.sort_by_key(|&it| (Some(it) == input.ui.focus, it));
        for &other in claims.iter().skip(1) {
            input.edit(other, |it| it.focused = false);
        }
        input.note_focus(claims.first().copied());
        input
    }

    pub(super) fn finish(mut self, clicked: Vec<Entity>, pointer: UiPointer) {
        self.ui.clicked.extend(clicked);
        self.ui.state.pointer = pointer;
        self.world.store.features.widget = self.ui;
    }

    pub(super) fn placed<R>(&mut self, screen: Vec2, read: impl FnOnce(&[PlacedWidget]) -> R) -> R {
        let tree = self
            .tree
            .get_or_insert_with(|| WidgetTree::for_input(self.world));
        read(&tree.in_game(self.world, screen, self.ui.state.safe_area))
    }

    pub(super) fn kind_of(&self, entity: Option<Entity>) -> Option<WidgetKind> {
        Some(self.world.get::<Widget>(entity?)?.kind)
    }

    /// Returns whether that has changed it.
    pub(super) fn edit(&mut self, entity: Entity, change: impl FnOnce(&mut Widget)) -> bool {
        let before = self.world.get::<Widget>(entity);
        let mut after = before.cloned();
        if let Some(widget) = &mut after {
            change(widget);
        }
        let is_changed = before != after.as_ref();
        if is_changed {
            self.world.set_builtin(entity, &mut after);
            self.tree = None;
        }
        is_changed
    }

    pub(super) fn set_focus(&mut self, focus: Option<Entity>) {
        for (entity, focused) in [(self.ui.focus, false), (focus, true)] {
            entity
                .into_iter()
                .for_each(|entity| _ = self.edit(entity, |it| it.focused = focused));
        }
        self.note_focus(focus);
    }

    fn note_focus(&mut self, focus: Option<Entity>) {
        if std::mem::replace(&mut self.ui.focus, focus) != focus {
            (self.ui.state.after_caret, self.ui.state.composition) = Default::default();
        }
    }

    /// Its components hear of it once a frame.
    pub(super) fn slide(&mut self, slider: Entity, fill: f32) {
        let is_moved = self.edit(slider, |it| {
            let (fill, steps) = (fill.clamp(0.0, 1.0), it.steps as f32);
            it.fill = if it.steps == 0 {
                fill
            } else {
                (fill * steps).round() / steps
            };
        });
        if is_moved && !self.ui.clicked.contains(&slider) {
            self.ui.clicked.push(slider);
        }
    }

    /// `by` is in points.
    pub(super) fn scroll(&mut self, scroller: Entity, by: Vec2, screen: Vec2) {
        let moved = |it: &PlacedWidget| (it.scroll() + by).clamp(Vec2::ZERO, it.scroll_range);
        if let Some(scroll) = self.placed(screen, |all| {
            all.iter().find(|it| it.entity == scroller).map(moved)
        }) {
            self.edit(scroller, |it| it.scroll = scroll);
        }
    }

    /// The nearest widget at or above `entity` that has somewhere to scroll, and how far.
    pub(super) fn scroller_of(&mut self, entity: Entity, screen: Vec2) -> Option<(Entity, Vec2)> {
        let lineage = Vec::from_iter(std::iter::successors(Some(entity), |&it| {
            self.world.parent(it)
        }));
        self.placed(screen, |all| {
            let scrollers = all.iter().filter(|it| it.scroll_range != Vec2::ZERO);
            let depths = scrollers
                .filter_map(|it| Some((lineage.iter().position(|&above| above == it.entity)?, it)));
            depths
                .min_by_key(|it| it.0)
                .map(|(_, it)| (it.entity, it.scroll_range))
        })
    }

    fn press(&mut self, pressed: Option<PointedWidget>, point: Vec2, screen: Vec2) {
        let control = pressed.filter(|it| it.clickable).map(|it| it.entity);
        let (kind, field) = (self.kind_of(control), Some(WidgetKind::TextField));
        // A game that focuses nothing keeps all its keys, whatever is clicked.
        if kind == field
            || control.is_some() && self.ui.focus.is_some() && self.kind_of(self.ui.focus) != field
        {
            self.set_focus(control);
        } else if self.kind_of(self.ui.focus) == field {
            self.set_focus(None);
        }
        self.ui.drag = match control.filter(|_| kind == Some(WidgetKind::Slider)) {
            Some(slider) => Some(Drag::Slider(slider)),
            None => pressed
                .and_then(|it| self.scroller_of(it.entity, screen))
                .map(|(it, _)| Drag::Scroll(it, point * screen, false)),
        };
        self.drag(point, screen);
    }

    /// Returns whether it has scrolled.
    fn drag(&mut self, point: Vec2, screen: Vec2) -> bool {
        let (pixel, scale) = (point * screen, WidgetTree::pixels_per_point(screen));
        match self.ui.drag {
            Some(Drag::Slider(slider)) => {
                let track = self.placed(screen, |all| {
                    Some(all.iter().find(|it| it.entity == slider)?.slider_track())
                });
                track
                    .into_iter()
                    .for_each(|(start, length)| self.slide(slider, (pixel.x - start) / length));
                false
            }
            Some(Drag::Scroll(scroller, last, has_begun))
                if has_begun || pixel.distance(last) > SLOP * scale =>
            {
                self.ui.drag = Some(Drag::Scroll(scroller, pixel, true));
                self.scroll(scroller, (last - pixel) / scale, screen);
                true
            }
            _ => false,
        }
    }

    /// Returns whether there was something to scroll.
    fn turn_wheel(&mut self, lines: Vec2, point: Vec2, screen: Vec2) -> Option<()> {
        let pointed = self.widget_at(point, screen)?;
        let (scroller, range) = self.scroller_of(pointed.entity, screen)?;
        // Most wheels turn only one way, and that has to serve a row too.
        let lines = if range.y == 0.0 {
            Vec2::X * lines.element_sum()
        } else {
            lines
        };
        self.scroll(scroller, lines * -LINE, screen);
        Some(())
    }
}

impl Interface for UiInput<'_> {
    fn widget_at(&mut self, point: Vec2, screen: Vec2) -> Option<PointedWidget> {
        (!self.is_cursor_locked)
            .then(|| self.placed(screen, |all| widget_at(all, point * screen)))?
    }

    fn takes(&mut self, event: UiEvent, screen: Vec2) -> bool {
        match event {
            UiEvent::Drag(point) => return self.drag(point, screen),
            UiEvent::Press(pressed, point) => self.press(pressed, point, screen),
            UiEvent::Input(event, pointer) => match event {
                InputEvent::Key(key, value) => return self.takes_key((0, key), value, screen),
                InputEvent::Pad(number, key, value) => {
                    return self.takes_key((number, key), value, screen);
                }
                InputEvent::Scroll(lines) => {
                    return pointer
                        .and_then(|it| self.turn_wheel(lines, it, screen))
                        .is_some();
                }
                InputEvent::Text(character) => self.type_character(character),
                InputEvent::Compose(character) => self.compose(character),
                InputEvent::SafeArea(insets) => self.ui.state.safe_area = insets,
                InputEvent::ReleaseAll => self.ui.held.clear(),
                _ => {}
            },
        }
        false
    }

    fn click(&mut self, control: Entity) -> Option<Entity> {
        match self.kind_of(Some(control))? {
            WidgetKind::Toggle => self
                .edit(control, |it| it.checked = !it.checked)
                .then_some(control),
            kind => (kind == WidgetKind::Button).then_some(control),
        }
    }
}

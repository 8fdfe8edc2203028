//! What keys and gamepads do while a control has the focus.

use tenon_schema::glam::Vec2;
use tenon_schema::{Control, Entity, Key, Widget, WidgetKind};

use super::Interface;
use super::input::UiInput;
use super::layout::{PlacedWidget, WidgetTree};

/// How many presses take a smooth slider from end to end.
const SLIDER_PRESSES: u32 = 20;

impl UiInput<'_> {
    /// Returns whether the key is the focused control's, and so not the game's. A release is always both's.
    pub(super) fn takes_key(
        &mut self,
        (gamepad, key): (u8, Key),
        value: f32,
        screen: Vec2,
    ) -> bool {
        if value < Control::HELD {
            self.ui.held.remove(&(gamepad, key));
            return false;
        }
        let is_new = self.ui.held.insert((gamepad, key));
        let Some((focus, kind)) = self.ui.focus.zip(self.kind_of(self.ui.focus)) else {
            return false;
        };
        let is_typed = kind == WidgetKind::TextField && key < Key::MouseLeft;
        let way = match key {
            Key::ArrowUp | Key::PadUp | Key::LeftStickUp => Some(Vec2::NEG_Y),
            Key::ArrowDown | Key::PadDown | Key::LeftStickDown => Some(Vec2::Y),
            Key::ArrowLeft | Key::PadLeft | Key::LeftStickLeft => Some(Vec2::NEG_X),
            Key::ArrowRight | Key::PadRight | Key::LeftStickRight => Some(Vec2::X),
            _ => None,
        };
        let is_taken = is_typed
            || way.is_some()
            || matches!(key, Key::Tab | Key::Enter | Key::Space | Key::PadSouth);
        // An input method has the keys while it composes.
        if !is_taken || !is_new || !self.ui.state.composition.is_empty() {
            return is_taken;
        }
        let is_usable = self.placed(screen, |all| {
            all.iter().any(|it| it.entity == focus && !it.dim)
        });
        match (key, way) {
            (Key::ArrowLeft | Key::ArrowRight | Key::Home | Key::End, _) if is_typed => {
                self.move_caret(key)
            }
            (Key::Escape, _) => self.set_focus(None),
            (Key::Tab, _) => {
                let is_back = self.ui.held.contains(&(0, Key::Shift));
                self.move_focus(screen, |all, from| next(all, from, is_back));
            }
            (_, Some(way)) if kind == WidgetKind::Slider && way.y == 0.0 && is_usable => {
                let slider = self
                    .world
                    .get::<Widget>(focus)
                    .map_or((0.0, 0), |it| (it.fill, it.steps));
                let steps = if slider.1 == 0 {
                    SLIDER_PRESSES
                } else {
                    slider.1
                };
                self.slide(focus, slider.0 + way.x / steps as f32);
            }
            (_, Some(way)) => self.move_focus(screen, |all, from| neighbour(all, from, way)),
            (Key::Enter | Key::PadSouth, _) if kind == WidgetKind::TextField && is_usable => {
                self.ui.clicked.push(focus)
            }
            (Key::Enter | Key::Space | Key::PadSouth, _) if is_usable => {
                let clicked = self.click(focus);
                self.ui.clicked.extend(clicked);
            }
            _ => {}
        }
        true
    }

    /// `choose` gets the controls within reach, and the index of the one that has the focus.
    fn move_focus(
        &mut self,
        screen: Vec2,
        choose: impl FnOnce(&[PlacedWidget], usize) -> Option<Entity>,
    ) {
        let focus = self.ui.focus;
        let chosen = self.placed(screen, |all| {
            // A panel that fills the screen is a dialog's backdrop, and what is behind it is out of reach.
            let is_backdrop = |it: &PlacedWidget| {
                it.widget.kind == WidgetKind::Panel && it.size.cmpge(screen).all()
            };
            let own = all.iter().position(|it| Some(it.entity) == focus)?;
            let first = all[..own].iter().rposition(is_backdrop).unwrap_or(0);
            let is_reachable = |it: &&PlacedWidget| {
                it.widget.kind.is_control() && !it.dim || Some(it.entity) == focus
            };
            let controls = Vec::from_iter(all[first..].iter().filter(is_reachable).copied());
            choose(
                &controls,
                controls.iter().position(|it| Some(it.entity) == focus)?,
            )
        });
        if let Some(chosen) = chosen {
            self.set_focus(Some(chosen));
            self.reveal(chosen, screen);
        }
    }

    fn reveal(&mut self, control: Entity, screen: Vec2) -> Option<()> {
        let (scroller, _) = self.scroller_of(control, screen)?;
        let by = self.placed(screen, |all| {
            let [inner, outer] =
                [control, scroller].map(|entity| all.iter().find(|it| it.entity == entity));
            let (inner, outer) = inner.zip(outer)?;
            let (before, after) = (
                inner.min - outer.min,
                inner.min + inner.size - outer.min - outer.size,
            );
            Some(after.max(Vec2::ZERO).min(before) / WidgetTree::pixels_per_point(screen))
        })?;
        self.scroll(scroller, by, screen);
        Some(())
    }
}

fn next(controls: &[PlacedWidget], from: usize, is_back: bool) -> Option<Entity> {
    let step = if is_back { controls.len() - 1 } else { 1 };
    Some(controls[(from + step) % controls.len()].entity)
}

/// The nearest control that lies `way` from another. One that is out of line counts as further.
fn neighbour(controls: &[PlacedWidget], from: usize, way: Vec2) -> Option<Entity> {
    let from = &controls[from];
    let costs = controls.iter().filter_map(|it| {
        let offset = it.min + it.size * 0.5 - from.min - from.size * 0.5;
        let gap = (offset.abs() - (it.size + from.size) * 0.5).max(Vec2::ZERO);
        let is_ahead = offset.dot(way) > 0.5 * it.size.min(from.size).dot(way.abs());
        is_ahead.then(|| {
            (
                offset.dot(way) + 4.0 * gap.dot(way.perp().abs()) + 0.01 * offset.length(),
                it.entity,
            )
        })
    });
    costs.min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
}

//! The window's own viewport, in an egui context that only this client's input reaches.
//!
//! egui takes all of a pass's input at once, so each press and release gets a pass to itself, and
//! only the moves between them are merged.

use std::time::Instant;

use egui::epaint::ClippedShape;
use egui::{
    ClippedPrimitive, Context, Event, Modifiers, PointerButton, Pos2, RawInput, Rect,
    TexturesDelta, Vec2, ViewportId,
};
use tenon_core::{Command, Shown};
use tenon_schema::Key;
use tenon_viewport::Viewport;
use tenon_widgets::HiddenAndLocked;

use super::changed_buttons;
use crate::message::{ClientSize, Incoming, PicturePoint};

/// In the order of their bits in a message.
const BUTTONS: [PointerButton; 3] = [
    PointerButton::Primary,
    PointerButton::Secondary,
    PointerButton::Middle,
];
/// How much larger gizmos, handles and icons are for a finger.
const COARSE_ZOOM: f32 = 1.4;
const MAX_FINGERS: usize = 10;

pub(crate) struct OffscreenViewport {
    pub viewport: Viewport,
    pub hidden: HiddenAndLocked,
    /// Changes to the font's texture that the GPU has yet to get.
    pub textures: TexturesDelta,
    ctx: Context,
    started: Instant,
    /// The client's room, and the picture's size in pixels.
    size: Option<(ClientSize, [u32; 2])>,
    events: Vec<Event>,
    modifiers: Modifiers,
    at: Pos2,
    buttons: u8,
    /// Oldest first. The first is the pointer, until a second joins it.
    fingers: Vec<(u32, Pos2)>,
}

impl Default for OffscreenViewport {
    fn default() -> Self {
        let ctx = Context::default();
        tenon_widgets::install(&ctx);
        ctx.options_mut(|options| options.zoom_with_keyboard = false);
        Self {
            viewport: Viewport::offscreen(),
            hidden: HiddenAndLocked::default(),
            textures: TexturesDelta::default(),
            ctx,
            started: Instant::now(),
            size: None,
            events: Vec::new(),
            modifiers: Modifiers::NONE,
            at: Pos2::ZERO,
            buttons: 0,
            fingers: Vec::new(),
        }
    }
}

impl Drop for OffscreenViewport {
    fn drop(&mut self) {
        self.textures.clear();
    }
}

impl OffscreenViewport {
    pub fn resize(&mut self, room: ClientSize, pixels: [u32; 2]) {
        self.size = Some((room, pixels));
    }

    /// The client's size in its own pixels, whatever the link allows.
    pub(super) fn full_size(&self) -> tenon_schema::glam::Vec2 {
        let sides = |(room, _): (ClientSize, _)| {
            [room.width, room.height].map(|it| (it * room.scale).round())
        };
        self.size.map(sides).unwrap_or_default().into()
    }

    pub fn pixels_per_point(&self) -> f32 {
        self.size.map_or(1.0, |(room, [width, _])| {
            width as f32 / room.width * if room.coarse { COARSE_ZOOM } else { 1.0 }
        })
    }

    fn points(&self) -> Vec2 {
        let pixels = self.size.map_or([0; 2], |(_, pixels)| pixels);
        Vec2::from(pixels.map(|side| side as f32)) / self.pixels_per_point()
    }

    fn to_points(&self, at: PicturePoint) -> Pos2 {
        (Vec2::from(at) * self.points()).to_pos2()
    }

    /// Whether the viewport is moving by itself, as in flight.
    pub fn is_animating(&self) -> bool {
        self.ctx.has_requested_repaint()
    }

    pub fn tessellate(&self, marks: Vec<ClippedShape>) -> Vec<ClippedPrimitive> {
        self.ctx.tessellate(marks, self.pixels_per_point())
    }

    /// Runs the viewport on the input that waits, and gives its marks.
    pub(super) fn pass(
        &mut self,
        shown: &mut Shown,
        commands: &mut Vec<Command>,
    ) -> Vec<ClippedShape> {
        let mut input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, self.points())),
            time: Some(self.started.elapsed().as_secs_f64()),
            events: std::mem::take(&mut self.events),
            ..RawInput::default()
        };
        let root = input.viewports.entry(ViewportId::ROOT).or_default();
        root.native_pixels_per_point = Some(self.pixels_per_point());
        let output = self.ctx.run_ui(input, |ui| {
            self.viewport.ui(ui, shown, &self.hidden, None, commands)
        });
        self.textures.append(output.textures_delta);
        output.shapes
    }

    /// Runs the viewport, if any input waits.
    pub fn flush(&mut self, shown: &mut Shown, commands: &mut Vec<Command>) {
        if !self.events.is_empty() {
            self.pass(shown, commands);
        }
    }

    fn pass_with_only(&mut self, event: Event, shown: &mut Shown, commands: &mut Vec<Command>) {
        self.flush(shown, commands);
        self.events.push(event);
        self.flush(shown, commands);
    }

    pub(super) fn handle(
        &mut self,
        message: &Incoming,
        shown: &mut Shown,
        commands: &mut Vec<Command>,
    ) {
        match *message {
            Incoming::Pointer { at, buttons, .. } if self.fingers.is_empty() => {
                self.viewport.settings().finger = false;
                self.point(at.map(|at| self.to_points(at)), buttons, shown, commands);
            }
            Incoming::Touch { id, at, .. } => {
                self.touch(id, at.map(|at| self.to_points(at)), shown, commands)
            }
            Incoming::Wheel { by } => self.events.push(Event::MouseWheel {
                unit: egui::MouseWheelUnit::Line,
                delta: by.into(),
                phase: egui::TouchPhase::Move,
                source: egui::MouseWheelSource::Unknown,
                modifiers: self.modifiers,
            }),
            Incoming::Key { ref code, down } => {
                if let Some(event) = Key::from_code(code).and_then(|key| self.key(key, down)) {
                    self.pass_with_only(event, shown, commands);
                }
            }
            _ => {}
        }
    }

    pub(super) fn release(&mut self, shown: &mut Shown, commands: &mut Vec<Command>) {
        self.flush(shown, commands);
        self.fingers.clear();
        self.end_drag(shown, commands);
        self.modifiers = Modifiers::NONE;
        for key in self.ctx.input(|input| input.keys_down.clone()) {
            self.events.push(self.key_event(key, false));
        }
        self.events.push(Event::ModifiersChanged(Modifiers::NONE));
        self.flush(shown, commands);
    }

    fn end_drag(&mut self, shown: &mut Shown, commands: &mut Vec<Command>) {
        if self.buttons != 0 {
            self.flush(shown, commands);
            self.viewport.end_drag(commands);
            self.point(None, 0, shown, commands);
        }
    }

    fn point(
        &mut self,
        at: Option<Pos2>,
        buttons: u8,
        shown: &mut Shown,
        commands: &mut Vec<Command>,
    ) {
        self.at = at.unwrap_or(self.at);
        self.events.extend(at.map(Event::PointerMoved));
        for (button, pressed) in changed_buttons(BUTTONS, &mut self.buttons, buttons) {
            let event = Event::PointerButton {
                pos: self.at,
                button,
                pressed,
                modifiers: self.modifiers,
            };
            self.pass_with_only(event, shown, commands);
        }
        if at.is_none() && buttons == 0 {
            self.events.push(Event::PointerGone);
        }
    }

    fn touch(&mut self, id: u32, at: Option<Pos2>, shown: &mut Shown, commands: &mut Vec<Command>) {
        let index = self.fingers.iter().position(|it| it.0 == id);
        let count = self.fingers.len();
        match (index, at) {
            (None, Some(at)) if count < MAX_FINGERS => {
                self.end_drag(shown, commands);
                self.fingers.push((id, at));
                self.viewport.settings().finger = true;
                if count == 0 {
                    self.point(Some(at), 1, shown, commands);
                }
            }
            (Some(index), Some(at)) => {
                let before = self.span();
                self.fingers[index].1 = at;
                match before.zip(self.span()) {
                    Some(((from, near), (to, far))) => {
                        self.viewport.pinch(to, to - from, far / near)
                    }
                    None if self.buttons != 0 => self.point(Some(at), 1, shown, commands),
                    // The finger that is left after a pinch does nothing.
                    None => {}
                }
            }
            (Some(index), None) => {
                self.fingers.remove(index);
                self.point(None, 0, shown, commands);
            }
            (None, _) => {}
        }
    }

    /// The middle of the first two fingers, and how far apart they are.
    fn span(&self) -> Option<(Pos2, f32)> {
        let [(_, a), (_, b)] = *self.fingers.first_chunk()?;
        Some((a.lerp(b, 0.5), a.distance(b).max(10.0)))
    }

    fn key(&mut self, key: Key, down: bool) -> Option<Event> {
        match key {
            Key::Shift => self.modifiers.shift = down,
            Key::Alt => self.modifiers.alt = down,
            Key::Control => (self.modifiers.ctrl, self.modifiers.command) = (down, down),
            _ => return Some(self.key_event(egui::Key::from_name(key.name())?, down)),
        }
        Some(Event::ModifiersChanged(self.modifiers))
    }

    fn key_event(&self, key: egui::Key, pressed: bool) -> Event {
        Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers: self.modifiers,
        }
    }
}

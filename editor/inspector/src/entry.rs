//! The boxes that take typed text and dragged numbers.

use egui::text::CCursorRange;
use egui::{Align2, Color32, CursorIcon, Key, Modifiers, Rect, Role, Sense};
use egui::{Stroke, StrokeKind, TextEdit, TextStyle, Ui, WidgetInfo, vec2};
use tenon_form::Number;
use tenon_schema::Hints;

use crate::memory::{ControlAddress, NumberDrag, TypingSession};
use crate::panel::{PanelFrame, SendTime};

/// Shown where the selected entities disagree.
pub(crate) const MIXED: &str = "—";

/// What both kinds of box need to know.
pub(crate) struct EntryBox<'e> {
    pub address: ControlAddress,
    pub rect: Rect,
    pub name: &'e str,
    pub mixed: bool,
    pub read_only: bool,
}

/// Hovering alone, for a control that is `read_only`.
pub(crate) fn sense_unless(read_only: bool, sense: Sense) -> Sense {
    if read_only { Sense::hover() } else { sense }
}

impl PanelFrame<'_> {
    /// A text box. It gives the text whenever the user changes it, for an edit that waits until
    /// [typing ends](SendTime::TypingEnds).
    pub fn text_entry(
        &mut self,
        ui: &mut Ui,
        entry: &EntryBox,
        value: &str,
        multiline: bool,
    ) -> Option<String> {
        let id = entry.address.id();
        let mut value = if entry.mixed { "" } else { value };
        let has_focus = |ui: &Ui| ui.memory(|memory| memory.has_focus(id));
        let typed = self.typing_at(&entry.address).filter(|it| it.touched);
        let mut text = typed.map_or(value, |typing| &typing.text).to_owned();

        let buffer: &mut dyn egui::TextBuffer = if entry.read_only {
            &mut value
        } else {
            &mut text
        };
        let edit = if multiline {
            TextEdit::multiline(buffer).desired_rows(1)
        } else {
            TextEdit::singleline(buffer).align(Align2::LEFT_CENTER)
        };
        let edit = edit.id(id).hint_text(if entry.mixed { MIXED } else { "" });
        let edit = edit.text_color_opt(entry.read_only.then(|| ui.visuals().weak_text_color()));
        let edit = edit
            .margin(vec2(5.0, 2.0))
            .desired_width(entry.rect.width())
            .min_size(entry.rect.size());
        let response = ui.place(entry.rect, edit).accessible_name(entry.name);
        let changed = response.changed() && !entry.read_only;

        if (has_focus(ui) || changed) && self.typing_at(&entry.address).is_none() {
            self.memory.finish_typing(ui, self.commands);
            self.memory.typing = Some(TypingSession {
                address: entry.address.clone(),
                rect: entry.rect,
                text: String::new(),
                touched: false,
                pending: None,
                stale: false,
                drawn: false,
            });
        }
        let typing = self.typing_at(&entry.address)?;
        // Once the focus has gone, the end of the frame sends what is pending.
        typing.drawn = has_focus(ui);
        typing.rect = response.rect;
        typing.touched |= changed;
        typing.text.clone_from(&text);
        (std::mem::take(&mut typing.stale) || changed).then(|| {
            typing.pending = None;
            text
        })
    }

    /// A number to drag, or to click and type. It gives the text of the new number.
    pub fn number_entry(
        &mut self,
        ui: &mut Ui,
        entry: &EntryBox,
        number: Number,
        hints: &Hints,
        tint: Option<Color32>,
    ) -> Option<(String, SendTime)> {
        let id = entry.address.id();
        let has_focus = !entry.read_only
            && ui.memory_mut(|memory| {
                memory.interested_in_focus(id, ui.layer_id());
                memory.has_focus(id)
            });
        if has_focus {
            return self.typed_number(ui, entry, number, hints);
        }
        let sense = sense_unless(entry.read_only, Sense::click_and_drag());
        let mut response = ui.interact(entry.rect, id, sense);
        if response.clicked() {
            response.request_focus();
        }
        if response.drag_started_by(egui::PointerButton::Primary) {
            self.memory.drag = Some(NumberDrag {
                address: entry.address.clone(),
                start: number,
                now: number,
                points: 0.0,
            });
        }
        let (mut shown, mut mixed, mut moved) = (number, entry.mixed, None);
        if let Some(drag) = &mut self.memory.drag
            && drag.address == entry.address
        {
            let is_fine = ui.input(|input| input.modifiers.shift);
            let pace = if is_fine { 0.1 } else { 1.0 };
            drag.points += f64::from(response.drag_delta().x) * pace;
            let now = drag.start.dragged(drag.points, hints);
            if now.to_string() != std::mem::replace(&mut drag.now, now).to_string() {
                moved = Some((now.to_string(), SendTime::InGesture));
            }
            (shown, mixed) = (now, mixed && !self.memory.in_gesture);
        }
        if !entry.read_only {
            response = response.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
        }
        let shown = (!mixed).then_some(shown);
        let exact = shown.map_or(MIXED.into(), |number| number.to_string());
        response
            .widget_info(|| WidgetInfo::labeled(Role::SpinButton, !entry.read_only, entry.name));
        ui.ctx()
            .accesskit_node_builder(id, |node| node.set_value(exact.as_str()));
        let active = !entry.read_only && (response.hovered() || response.dragged());
        if paint_number(ui, entry, shown, hints, tint, active) != exact {
            response.on_hover_text(exact);
        }
        moved
    }

    fn typed_number(
        &mut self,
        ui: &mut Ui,
        entry: &EntryBox,
        number: Number,
        hints: &Hints,
    ) -> Option<(String, SendTime)> {
        let id = entry.address.id();
        let steps = ui.input_mut(|input| {
            let mut count = |key| input.count_and_consume_key(Modifiers::NONE, key) as f64;
            count(Key::ArrowUp) - count(Key::ArrowDown)
        });
        let mut stepped = None;
        if let Some(typing) = self.typing_at(&entry.address).filter(|_| steps != 0.0) {
            let typed = number.retyped(digits(&typing.text, hints));
            typing.text = typed.unwrap_or(number).stepped(steps, hints).to_string();
            (typing.touched, typing.pending) = (true, None);
            stepped = Some((typing.text.clone(), SendTime::Now));
        }
        let exact = number.to_string();
        let follows =
            |typing: &mut TypingSession| !typing.touched && !entry.mixed && typing.text != exact;
        if stepped.is_some() || self.typing_at(&entry.address).is_none_or(follows) {
            let mut cursor = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
            let text = stepped.as_ref().map_or(&exact, |(text, _)| text);
            let all = CCursorRange::select_all_str(text);
            cursor.cursor.set_char_range(Some(all));
            cursor.store(ui.ctx(), id);
        }
        let Some(text) = self.text_entry(ui, entry, &exact, false) else {
            return stepped;
        };
        let digits = digits(&text, hints);
        (!digits.is_empty()).then(|| (digits.into(), SendTime::TypingEnds))
    }

    pub fn typing_at(&mut self, address: &ControlAddress) -> Option<&mut TypingSession> {
        let typing = self.memory.typing.as_mut();
        typing.filter(|typing| typing.address == *address)
    }
}

/// A typed number, without the unit that may follow it.
pub(crate) fn digits<'t>(text: &'t str, hints: &Hints) -> &'t str {
    let (text, unit) = (text.trim(), hints.unit.as_str());
    text.strip_suffix(unit).unwrap_or(text).trim_end()
}

/// Paints the background that the inspector's boxes share.
pub(crate) fn paint_box(ui: &Ui, rect: Rect, read_only: bool, active: bool) {
    let visuals = ui.visuals();
    let widgets = &visuals.widgets;
    let widget = match active {
        true => &widgets.hovered,
        false => &widgets.inactive,
    };
    let (fill, stroke) = match read_only {
        true => (Color32::TRANSPARENT, widgets.noninteractive.bg_stroke),
        false => (visuals.text_edit_bg_color(), widget.bg_stroke),
    };
    ui.painter()
        .rect(rect, widget.corner_radius, fill, stroke, StrokeKind::Inside);
}

/// Returns the text that there was room for.
fn paint_number(
    ui: &Ui,
    entry: &EntryBox,
    number: Option<Number>,
    hints: &Hints,
    tint: Option<Color32>,
    active: bool,
) -> String {
    let (rect, visuals) = (entry.rect, ui.visuals());
    paint_box(ui, rect, entry.read_only, active);
    let radius = visuals.widgets.inactive.corner_radius;
    let ends = hints.range.and_then(|range| range.min.zip(range.max));
    let ends = ends.filter(|(min, max)| min < max);
    if let Some((number, (min, max))) = number.zip(ends) {
        let share = ((number.approximate() - min) / (max - min)).clamp(0.0, 1.0) as f32;
        let filled = ui.painter_at(rect.with_max_x(rect.min.x + rect.width() * share.max(0.0)));
        let fill = visuals.selection.bg_fill.gamma_multiply(0.45);
        filled.rect_filled(rect.shrink(1.0), radius, fill);
    }
    if let Some(tint) = tint {
        let edge = ui.painter_at(rect.with_max_x(rect.min.x + 2.0));
        edge.rect(rect, radius, tint, Stroke::NONE, StrokeKind::Inside);
    }
    let inner = rect.shrink2(vec2(5.0, 0.0));
    let painter = ui.painter_at(inner);
    let font = TextStyle::Body.resolve(ui.style());
    let digit = painter.layout_no_wrap("0".into(), font.clone(), Color32::PLACEHOLDER);
    let letters =
        ((inner.width() / digit.size().x) as usize).saturating_sub(hints.unit.chars().count());
    let text = number.map_or(MIXED.into(), |number| number.abridged(letters));
    let color = if entry.read_only {
        visuals.weak_text_color()
    } else {
        visuals.widgets.inactive.text_color()
    };
    let align = Align2::LEFT_CENTER;
    let written = painter.text(inner.left_center(), align, &text, font.clone(), color);
    if number.is_some() {
        let touches = hints.unit.starts_with(['°', '%']);
        let at = written.right_center() + vec2(if touches { 0.0 } else { 3.0 }, 0.0);
        painter.text(at, align, &hints.unit, font, visuals.weak_text_color());
    }
    text
}

//! What clicks and drags do: select, pick a handle, work the gizmo or feed a tool.

mod context;

use egui::{Align2, Color32, Key, Painter, PointerButton, Pos2, Rect, StrokeKind, Ui};
use tenon_core::Command;
use tenon_schema::{ToolInput, ToolPhase};
use tenon_widgets::Palette;

pub(crate) use self::context::PointerContext;
use crate::gizmo::{DragResult, GizmoDrag, GizmoGeometry, GizmoMode, GizmoPart, GizmoSubject};
use crate::overlay::HandleId;
use crate::screen_markers::caption;
use crate::toolbar::ViewportSettings;
use crate::widget_handles::{self, WidgetGrip};

#[derive(Default)]
pub(crate) struct PointerInteraction {
    chosen: Option<ChosenHandle>,
    drag: Option<PointerDrag>,
    /// The buttons that are down are ignored until they are up, and click nothing.
    abandoned: bool,
}

/// The handle that has the gizmo.
struct ChosenHandle {
    handle: HandleId,
    /// Whether the view has caught up, and shown its entity as selected.
    confirmed: bool,
}

/// What the primary button is doing while it is down.
enum PointerDrag {
    Box {
        from: Pos2,
    },
    Orbit {
        last: Pos2,
    },
    Gizmo {
        drag: GizmoDrag,
        subject: GizmoSubject,
        sent: Option<DragResult>,
    },
    Widget {
        grip: WidgetGrip,
        sent: Option<Command>,
    },
    Tool {
        type_name: String,
        last: ToolInput,
    },
}

impl PointerInteraction {
    pub fn is_busy(&self) -> bool {
        self.drag.is_some()
    }

    /// The handle that has the gizmo.
    pub fn handle(&self) -> Option<&HandleId> {
        self.chosen.as_ref().map(|chosen| &chosen.handle)
    }

    pub fn update(
        &mut self,
        cx: &PointerContext,
        settings: &mut ViewportSettings,
        commands: &mut Vec<Command>,
    ) {
        self.check_chosen(cx, settings);
        let PointerContext { ui, response, .. } = cx;
        let (pointer, alt) = ui.input(|input| (input.pointer.clone(), input.modifiers.alt));
        let escaped = ui.input(|input| input.key_pressed(Key::Escape));
        if self.abandoned {
            self.abandoned = pointer.any_down();
            return;
        }
        let Some(at) = pointer.interact_pos() else {
            return self.finish(commands);
        };
        let pressed_at = pointer.press_origin().unwrap_or(at);

        if let (Some(type_name), None) = (cx.tool, &self.drag) {
            if pointer.primary_pressed()
                && !alt
                && (response.is_pointer_button_down_on() || response.clicked())
            {
                let last = cx.tool_input(ToolPhase::Press, pressed_at);
                commands.push(tool_command(type_name, last));
                let type_name = type_name.into();
                self.drag = Some(PointerDrag::Tool { type_name, last });
            }
        } else if self.drag.is_none() && !alt {
            if response.drag_started_by(PointerButton::Primary) {
                self.start(cx, settings, pressed_at, commands);
            } else if response.clicked() || response.secondary_clicked() {
                self.click(cx, settings, at, commands);
            }
        }

        if escaped {
            match self.drag.take() {
                Some(
                    PointerDrag::Gizmo { sent: Some(_), .. }
                    | PointerDrag::Widget { sent: Some(_), .. },
                ) => commands.push(Command::CancelGesture),
                Some(tool @ PointerDrag::Tool { .. }) => self.drag = Some(tool),
                Some(_) => {}
                None => self.chosen = None,
            }
        }
        self.follow(cx, settings, at, commands);
        if !pointer.primary_down() {
            if let Some(PointerDrag::Box { from }) = self.drag {
                commands.push(cx.select(cx.in_box(Rect::from_two_pos(from, at)), false));
            }
            self.finish(commands);
        }
    }

    /// How far a finger that orbits has moved since this was last asked.
    pub fn take_orbit(&mut self, ui: &Ui) -> Option<egui::Vec2> {
        let Some(PointerDrag::Orbit { last }) = &mut self.drag else {
            return None;
        };
        let at = ui.input(|input| input.pointer.interact_pos())?;
        Some(at - std::mem::replace(last, at))
    }

    /// Like [`PointerInteraction::finish`], and ignores the pointer until its buttons are up.
    pub fn abandon(&mut self, commands: &mut Vec<Command>) {
        self.finish(commands);
        self.abandoned = true;
    }

    /// Ends the drag in progress, keeping what it has done.
    pub fn finish(&mut self, commands: &mut Vec<Command>) {
        match self.drag.take() {
            Some(
                PointerDrag::Gizmo { sent: Some(_), .. }
                | PointerDrag::Widget { sent: Some(_), .. },
            ) => commands.push(Command::EndGesture),
            Some(PointerDrag::Tool { type_name, last }) => {
                let phase = ToolPhase::Release;
                commands.push(tool_command(&type_name, ToolInput { phase, ..last }));
            }
            _ => {}
        }
    }

    fn check_chosen(&mut self, cx: &PointerContext, settings: &ViewportSettings) {
        let Some(chosen) = &mut self.chosen else {
            return;
        };
        let entity = chosen.handle.target.entity;
        let selected = cx.shown.view.selection == [entity];
        chosen.confirmed |= selected;
        let gone = chosen.handle.position(cx.shown).is_none()
            || cx.shown.stage.is_hidden(entity)
            || cx.is_locked(entity);
        if gone || settings.mode != GizmoMode::Move || chosen.confirmed && !selected {
            self.chosen = None;
        }
    }

    fn choose(
        &mut self,
        handle: &HandleId,
        settings: &mut ViewportSettings,
        commands: &mut Vec<Command>,
    ) {
        commands.push(Command::Select(vec![handle.target.entity]));
        self.chosen = Some(ChosenHandle {
            handle: handle.clone(),
            confirmed: false,
        });
        settings.mode = GizmoMode::Move;
    }

    fn click(
        &mut self,
        cx: &PointerContext,
        settings: &mut ViewportSettings,
        at: Pos2,
        commands: &mut Vec<Command>,
    ) {
        if let Some(dot) = cx.overlay.dot_near(at) {
            self.choose(&dot.handle, settings, commands);
        } else if let Some(grip) = WidgetGrip::at(cx, at).filter(|_| cx.response.clicked()) {
            commands.push(cx.select(vec![grip.entity()], true));
        } else if cx.response.clicked() && cx.collider_side_at(at, settings).is_none() {
            let hit = cx.overlay.pick(at).or_else(|| Some(cx.hit(at)?.entity));
            let gizmo_part = || self.geometry(cx, settings).part_at(at, settings.finger);
            // A slip of the finger on the gizmo should not lose the selection.
            if hit.is_some() || gizmo_part().is_none() {
                self.chosen = None;
                let target = hit.map(|entity| cx.click_target(entity));
                commands.push(cx.select(Vec::from_iter(target), true));
            }
        }
    }

    fn start(
        &mut self,
        cx: &PointerContext,
        settings: &mut ViewportSettings,
        at: Pos2,
        commands: &mut Vec<Command>,
    ) {
        let (handle, mut part) = self.drag_target_at(cx, settings, at);
        if let Some(grip) = WidgetGrip::at(cx, at).filter(|_| handle.is_none() && part.is_none()) {
            commands.push(Command::Select(vec![grip.entity()]));
            self.drag = Some(PointerDrag::Widget { grip, sent: None });
            return;
        }
        if let Some(side) = cx
            .collider_side_at(at, settings)
            .filter(|_| handle.is_none())
        {
            let subject = GizmoSubject::of_collider_side(side);
            let (gizmo, part) = (
                subject.gizmo(GizmoMode::Move, true),
                GizmoPart::Axis(side.axis),
            );
            self.drag = Some(PointerDrag::Gizmo {
                drag: GizmoDrag::new(gizmo, part, cx.screen, at),
                subject,
                sent: None,
            });
            return;
        }
        if let Some(handle) = handle {
            self.choose(handle, settings, commands);
            part = Some(GizmoPart::Free);
        }
        self.drag = Some(match part.zip(self.with_subject(cx, GizmoSubject::clone)) {
            Some((part, subject)) => {
                let gizmo = subject.gizmo(settings.mode, settings.local);
                PointerDrag::Gizmo {
                    drag: GizmoDrag::new(gizmo, part, cx.screen, at),
                    subject,
                    sent: None,
                }
            }
            None if settings.finger => PointerDrag::Orbit { last: at },
            None => PointerDrag::Box { from: at },
        });
    }

    /// The handle or gizmo part that a drag from `at` would take. A direct hit on a handle wins.
    fn drag_target_at<'s>(
        &self,
        cx: &'s PointerContext,
        settings: &ViewportSettings,
        at: Pos2,
    ) -> (Option<&'s HandleId>, Option<GizmoPart>) {
        let direct = if settings.finger { 12.0 } else { 7.0 };
        let part = self.geometry(cx, settings).part_at(at, settings.finger);
        match (cx.overlay.dot_near(at), part) {
            (Some(dot), None) => (Some(&dot.handle), None),
            (Some(dot), _) if dot.at.distance(at) <= direct && settings.mode == GizmoMode::Move => {
                (Some(&dot.handle), None)
            }
            (_, part) => (None, part),
        }
    }

    fn follow(
        &mut self,
        cx: &PointerContext,
        settings: &ViewportSettings,
        at: Pos2,
        commands: &mut Vec<Command>,
    ) {
        match &mut self.drag {
            Some(PointerDrag::Gizmo {
                drag,
                subject,
                sent,
            }) => {
                let snaps = settings.snap != cx.ui.input(|input| input.modifiers.command);
                let change = drag.change(&cx.screen, at, snaps.then_some(settings.steps));
                if let Some(change) = change.filter(|&change| *sent != Some(change)) {
                    if sent.replace(change).is_none() {
                        commands.push(Command::BeginGesture);
                    }
                    commands.push(subject.command(&drag.gizmo, change));
                }
            }
            Some(PointerDrag::Widget { grip, sent }) => {
                if let Some(edit) = grip.dragged_to(at).filter(|it| sent.as_ref() != Some(it)) {
                    commands.extend(
                        sent.replace(edit.clone())
                            .is_none()
                            .then_some(Command::BeginGesture),
                    );
                    commands.push(edit);
                }
            }
            Some(PointerDrag::Tool { type_name, last })
                if cx.screen.ray(at).direction != last.direction =>
            {
                *last = cx.tool_input(ToolPhase::Drag, at);
                commands.push(tool_command(type_name, *last));
            }
            _ => {}
        }
    }

    fn with_subject<T>(
        &self,
        cx: &PointerContext,
        read: impl FnOnce(&GizmoSubject) -> T,
    ) -> Option<T> {
        match self.handle() {
            Some(handle) => GizmoSubject::of_handle(cx.shown, handle).as_ref().map(read),
            None => cx
                .selection
                .filter(|_| !widget_handles::has_selection(cx))
                .map(read),
        }
    }

    /// Where the gizmo has its centre, if one shows.
    pub fn gizmo_centre(&self, cx: &PointerContext) -> Option<Pos2> {
        let pivot = self.with_subject(cx, GizmoSubject::pivot);
        cx.screen.project(pivot.filter(|_| cx.tool.is_none())?)
    }

    fn geometry(&self, cx: &PointerContext, settings: &ViewportSettings) -> GizmoGeometry {
        let gizmo = self.with_subject(cx, |subject| subject.gizmo(settings.mode, settings.local));
        let geometry = gizmo.map(|gizmo| GizmoGeometry::of(&gizmo, &cx.screen));
        geometry.unwrap_or_default()
    }

    pub fn paint(&self, cx: &PointerContext, settings: &ViewportSettings, painter: &Painter) {
        let pointer = cx.ui.input(|input| input.pointer.latest_pos());
        let pointer = pointer.unwrap_or_default();
        let mut hovered = None;
        match &self.drag {
            Some(PointerDrag::Gizmo { drag, sent, .. }) => {
                let mut gizmo = drag.gizmo;
                if let Some(DragResult::MoveTo(to)) = *sent {
                    gizmo.pivot = to;
                }
                GizmoGeometry::of(&gizmo, &cx.screen).paint(painter, Some(drag.part), true);
                if let Some(change) = sent {
                    let at = pointer + egui::vec2(16.0, 16.0);
                    let text = change.readout(&drag.gizmo);
                    caption(painter, at, Align2::LEFT_TOP, &text, Color32::WHITE);
                }
            }
            Some(PointerDrag::Box { from }) => {
                let (area, accent) = (Rect::from_two_pos(*from, pointer), Palette::DARK.accent);
                let fill = accent.gamma_multiply(0.15);
                painter.rect(area, 0.0, fill, (1.0, accent), StrokeKind::Inside);
            }
            _ if cx.tool.is_some() => {
                if cx.response.hovered() {
                    cx.ui.ctx().set_cursor_icon(egui::CursorIcon::Crosshair);
                }
            }
            _ => {
                let idle = cx.response.hover_pos().filter(|_| !cx.response.dragged());
                let target = idle.map(|at| self.drag_target_at(cx, settings, at));
                let (handle, part) = target.unwrap_or_default();
                let side = idle.and_then(|at| cx.collider_side_at(at, settings));
                let part = part.filter(|_| side.is_none());
                self.geometry(cx, settings).paint(painter, part, false);
                for (one, at) in cx.collider_sides {
                    one.paint(painter, *at, side == Some(one));
                }
                hovered = handle;
            }
        }
        widget_handles::paint(cx, painter);
        cx.overlay.paint_handles(painter, self.handle(), hovered);
    }
}

fn tool_command(type_name: &str, input: ToolInput) -> Command {
    let type_name = type_name.into();
    Command::Tool { type_name, input }
}

//! The viewport's own controls: the toolbar, its keys, and the compass.

use egui::{
    Align2, Color32, DragValue, FontId, Frame, Key, Modifiers, Popup, PopupCloseBehavior, Rect,
    Sense, Ui, UiBuilder, vec2,
};
use glam::Vec3;
use tenon_widgets::{Icon, Palette, icon_button, icon_toggle};

use crate::camera::OrbitCamera;
use crate::gizmo::{GizmoMode, SnapSteps};
use crate::screen_markers::SHADE;

const MODES: [(GizmoMode, Icon, &str, Key); 3] = [
    (GizmoMode::Move, Icon::Move, "Move (W)", Key::W),
    (GizmoMode::Rotate, Icon::RotateCw, "Rotate (E)", Key::E),
    (GizmoMode::Scale, Icon::Scaling, "Scale (R)", Key::R),
];

const HELP: [(&str, &str); 8] = [
    ("Select", "Click, or drag a box. Shift adds"),
    ("Orbit", "Alt + drag"),
    ("Pan", "Middle drag, or Alt + Shift + drag"),
    ("Zoom", "Wheel or pinch"),
    ("Fly", "Right drag with W A S D, Q and E"),
    ("Flight speed", "Shift, or the wheel while flying"),
    ("Snap for one drag", "Ctrl"),
    ("Cancel a drag", "Escape"),
];

/// What a viewport's toolbar sets.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ViewportSettings {
    /// The gizmo.
    pub mode: GizmoMode,
    /// Whether the gizmo has the active entity's axes, and not the world's.
    pub local: bool,
    /// Whether drags go in steps.
    pub snap: bool,
    pub(crate) steps: SnapSteps,
    /// Whether the grid is left out.
    pub hide_grid: bool,
    /// Whether the outlines of colliders and joints are left out, and the colliders' handles.
    pub hide_outlines: bool,
    /// The pointer is a finger: gizmos are easier to hit, and a drag on nothing orbits.
    pub finger: bool,
    /// In play, whether to look through the editor's camera.
    pub editor_camera: bool,
    /// The camera is to frame the selection.
    pub frame: bool,
}

impl ViewportSettings {
    pub(crate) fn keys(&mut self, ui: &Ui) {
        let pressed =
            |key| ui.input(|input| input.modifiers == Modifiers::NONE && input.key_pressed(key));
        if let Some(&(mode, ..)) = MODES.iter().find(|(.., key)| pressed(*key)) {
            self.mode = mode;
        }
        self.local ^= pressed(Key::X);
        self.frame |= pressed(Key::F);
    }

    /// Floats over the top left of `rect`.
    pub(crate) fn toolbar(&mut self, ui: &mut Ui, rect: Rect, playing: bool) {
        let builder = UiBuilder::new().id_salt("toolbar");
        let mut ui = ui.new_child(builder.max_rect(rect.shrink(8.0)));
        ui.shrink_clip_rect(rect);
        let frame = Frame::new()
            .fill(ui.visuals().panel_fill)
            .corner_radius(6)
            .inner_margin(3);
        // The bar takes the clicks that fall between its buttons.
        ui.scope_builder(UiBuilder::new().sense(Sense::CLICK | Sense::DRAG), |ui| {
            frame.show(ui, |ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                ui.horizontal(|ui| {
                    if playing {
                        let (icon, on) = (Icon::SwitchCamera, self.editor_camera);
                        self.editor_camera ^= icon_toggle(ui, icon, "Editor Camera", on).clicked();
                    }
                    if !playing || self.editor_camera {
                        self.editing_buttons(ui);
                    }
                });
            });
        });
    }

    fn editing_buttons(&mut self, ui: &mut Ui) {
        for (mode, icon, label, _) in MODES {
            if icon_toggle(ui, icon, label, self.mode == mode).clicked() {
                self.mode = mode;
            }
        }
        ui.separator();
        let (icon, label) = if self.local {
            (Icon::Box, "Local Space (X)")
        } else {
            (Icon::Globe, "World Space (X)")
        };
        self.local ^= icon_button(ui, icon, label).clicked();
        self.snap ^= icon_toggle(ui, Icon::Magnet, "Snap", self.snap).clicked();
        let steps = icon_button(ui, Icon::Ruler, "Snap Steps");
        Popup::from_toggle_button_response(&steps)
            .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
            .show(|ui| {
                egui::Grid::new("steps").show(ui, |ui| {
                    for (label, step, unit, speed) in [
                        ("Move", &mut self.steps.metres, " m", 0.01),
                        ("Rotate", &mut self.steps.degrees, "°", 0.5),
                        ("Scale", &mut self.steps.factor, "×", 0.01),
                    ] {
                        let label = ui.label(label);
                        let number = DragValue::new(step).range(0.001..=1000.0).speed(speed);
                        ui.add(number.suffix(unit)).labelled_by(label.id);
                        ui.end_row();
                    }
                });
            });
        ui.separator();
        self.hide_grid ^= icon_toggle(ui, Icon::Grid3x3, "Grid", !self.hide_grid).clicked();
        let (icon, label) = (Icon::SquareDashed, "Collider Outlines");
        self.hide_outlines ^= icon_toggle(ui, icon, label, !self.hide_outlines).clicked();
        self.frame |= icon_button(ui, Icon::Focus, "Frame the Selection (F)").clicked();
        Popup::from_toggle_button_response(&icon_button(ui, Icon::Mouse, "Controls")).show(|ui| {
            egui::Grid::new("controls").show(ui, |ui| {
                for (what, how) in HELP {
                    ui.label(what);
                    ui.weak(how);
                    ui.end_row();
                }
            });
        });
    }
}

/// The world's axes, in the top right of `rect`. A click on one looks from that side.
pub(crate) fn compass(ui: &Ui, rect: Rect, camera: &mut OrbitCamera) {
    let centre = rect.right_top() + vec2(-46.0, 46.0);
    let painter = ui.painter_at(rect);
    let view_from_world = camera.rotation().inverse();
    let mut ends: Vec<_> = (0..3)
        .flat_map(|axis| [(axis, 1.0), (axis, -1.0)])
        .collect();
    let seen = |&(axis, sign): &(usize, f32)| view_from_world * Vec3::AXES[axis] * sign;
    ends.sort_by(|a, b| seen(a).z.total_cmp(&seen(b).z));
    for end @ (axis, sign) in ends {
        let at = centre + vec2(seen(&end).x, -seen(&end).y) * 28.0;
        let (letter, color) = (["X", "Y", "Z"][axis], Palette::DARK.axes[axis]);
        let name = format!("Look from {}{letter}", if sign > 0.0 { "+" } else { "-" });
        let button = Rect::from_center_size(at, vec2(16.0, 16.0));
        let response = ui.interact(button, ui.make_persistent_id(&name), Sense::CLICK);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &name));
        if sign > 0.0 {
            painter.line_segment([centre, at], (2.0, color));
            painter.circle_filled(at, 8.0, color);
            let font = FontId::proportional(11.0);
            painter.text(at, Align2::CENTER_CENTER, letter, font, Color32::BLACK);
        } else {
            painter.circle(at, 6.0, SHADE.gamma_multiply(0.5), (1.2, color));
        }
        if response.hovered() {
            painter.circle_stroke(at, 8.5, (1.5, Color32::WHITE));
        }
        if response.on_hover_text(&name).clicked() {
            camera.look_from(Vec3::AXES[axis] * sign);
        }
    }
}

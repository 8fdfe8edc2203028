//! The editor's camera, and the pointer and keys that move it.

use std::f32::consts::FRAC_PI_2;

use egui::{Key, PointerButton, Response, Ui};
use glam::{EulerRot, Quat, Vec2, Vec3};
use tenon_stage::{Aabb, Lens, Stage, View};

use crate::screen::Screen;

const RADIANS_PER_POINT: f32 = 0.006;

/// An upright camera that looks at `focus` from `distance` away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct OrbitCamera {
    pub focus: Vec3,
    distance: f32,
    yaw_radians: f32,
    pitch_radians: f32,
    /// Multiplies the speed of flight.
    flight_speed: f32,
}

impl Default for OrbitCamera {
    fn default() -> Self {
        Self {
            focus: Vec3::ZERO,
            distance: 12.0,
            yaw_radians: -0.5,
            pitch_radians: -0.45,
            flight_speed: 1.0,
        }
    }
}

impl OrbitCamera {
    pub fn view(&self, aspect: f32) -> View {
        View {
            position: self.eye(),
            rotation: self.rotation(),
            lens: Lens::Perspective {
                fov_y_radians: 50f32.to_radians(),
            },
            aspect,
            near: (self.distance * 0.01).min(0.05),
            far: (self.distance * 10.0).max(10_000.0),
            source: tenon_stage::ViewSource::Free,
        }
    }

    /// Its view, shown in `rect`.
    pub fn screen(&self, rect: egui::Rect) -> Screen {
        let view = self.view(rect.aspect_ratio());
        Screen { view, rect }
    }

    pub fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw_radians, self.pitch_radians, 0.0)
    }

    fn eye(&self) -> Vec3 {
        self.focus + self.rotation() * Vec3::Z * self.distance
    }

    pub fn look_at(&mut self, eye: Vec3, focus: Vec3) {
        self.focus = focus;
        self.set_distance(eye.distance(focus));
        self.look_from((eye - focus).normalize_or(Vec3::Z));
    }

    /// Goes round the focus to the side that the unit vector `back` points to.
    pub fn look_from(&mut self, back: Vec3) {
        self.yaw_radians = back.x.atan2(back.z);
        self.pitch_radians = -back.y.clamp(-1.0, 1.0).asin();
    }

    /// Moves, without turning, so that `bounds` is in sight at `share` of the picture's size.
    pub fn frame(&mut self, mut bounds: Aabb, aspect: f32, share: f32) {
        if bounds.radius() < 1e-4 {
            bounds.half = Vec3::ONE;
        }
        let eye = self.view(aspect).framing(bounds).position;
        let distance = eye.distance(bounds.center) / share;
        if distance.is_finite() {
            self.focus = bounds.center;
            self.set_distance(distance);
        }
    }

    /// Frames a scene that has just been opened.
    pub fn frame_opened_scene(&mut self, stage: &Stage, aspect: f32) {
        let Some(bounds) = stage.total_bounds() else {
            return;
        };
        self.frame(bounds, aspect, 1.25);
        // A huge mesh, such as a sea, would make the rest tiny, so prefer what the game's camera sees.
        if let Some(camera) = stage.game_camera()
            && let Some(game) = stage.camera_view(camera, aspect)
            && let Some(hit) = stage.pick(game.ray(Vec2::splat(0.5)))
            && game.position.distance(hit.point) * 8.0 < self.distance
        {
            self.look_at(hit.point.lerp(game.position, 1.25), hit.point);
        }
    }

    fn set_distance(&mut self, distance: f32) {
        self.distance = distance.clamp(0.01, 1e6);
    }

    pub fn orbit(&mut self, points: egui::Vec2) {
        self.yaw_radians -= points.x * RADIANS_PER_POINT;
        self.pitch_radians =
            (self.pitch_radians - points.y * RADIANS_PER_POINT).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    fn look(&mut self, points: egui::Vec2) {
        let eye = self.eye();
        self.orbit(points * 0.6);
        self.focus += eye - self.eye();
    }

    fn pan(&mut self, screen: &Screen, points: egui::Vec2) {
        self.focus += self.rotation()
            * Vec3::new(-points.x, points.y, 0.0)
            * screen.metres_per_point(self.focus);
    }

    /// Shrinks the distance by `factor`, keeping `towards` where it is on the screen.
    fn zoom(&mut self, factor: f32, towards: Vec3) {
        let before = self.distance;
        self.set_distance(before / factor);
        self.focus = towards.lerp(self.focus, self.distance / before);
    }

    /// Follows two fingers, whose middle has moved by `points` to `at` as they spread by `factor`.
    pub fn pinch(&mut self, screen: &Screen, at: egui::Pos2, points: egui::Vec2, factor: f32) {
        let share = screen.share(at - points);
        let held = screen.view.unproject(share, self.distance);
        self.pan(screen, points);
        self.zoom(factor, held);
    }

    /// Follows the pointer and the keys. `may_drag` is false while the primary button is doing something else.
    pub fn navigate(&mut self, ui: &Ui, response: &Response, screen: &Screen, may_drag: bool) {
        let modifiers = ui.input(|input| input.modifiers);
        let (wheel, pinch) = ui.input(|input| (input.smooth_scroll_delta, input.zoom_delta()));
        // With Shift down, egui turns the wheel sideways.
        let wheel = if modifiers.shift {
            wheel.x + wheel.y
        } else {
            wheel.y
        };
        let moved = response.drag_delta();
        let with_alt = may_drag && modifiers.alt && response.dragged_by(PointerButton::Primary);
        let with_middle = response.dragged_by(PointerButton::Middle);
        if with_alt && !modifiers.shift || with_middle && modifiers.alt {
            self.orbit(moved);
        } else if with_alt || with_middle {
            self.pan(screen, moved);
        }
        if is_flying(ui, response) {
            self.look(moved);
            self.flight_speed = (self.flight_speed * (wheel * 0.003).exp()).clamp(0.02, 50.0);
            self.fly(ui);
        } else if let Some(at) = response.hover_pos()
            && (wheel != 0.0 || pinch != 1.0)
        {
            let towards = screen.view.unproject(screen.share(at), self.distance);
            self.zoom((wheel * 0.003).exp() * pinch, towards);
        }
    }

    fn fly(&mut self, ui: &Ui) {
        let (local, up, seconds) = ui.input(|input| {
            let axis =
                |more, less| f32::from(input.key_down(more)) - f32::from(input.key_down(less));
            let hurry = if input.modifiers.shift { 4.0 } else { 1.0 };
            let local = Vec3::new(axis(Key::D, Key::A), 0.0, axis(Key::S, Key::W));
            let seconds = input.stable_dt.min(0.1) * hurry;
            (local, axis(Key::E, Key::Q), seconds)
        });
        if let Some(direction) = (self.rotation() * local + Vec3::Y * up).try_normalize() {
            self.focus +=
                direction * self.distance.clamp(3.0, 200.0) * 0.7 * self.flight_speed * seconds;
            ui.ctx().request_repaint();
        }
    }
}

pub(crate) fn is_flying(ui: &Ui, response: &Response) -> bool {
    response.is_pointer_button_down_on() && ui.input(|input| input.pointer.secondary_down())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn screen_of(camera: &OrbitCamera) -> Screen {
        camera.screen(Screen::from_eye(Vec3::Z).rect)
    }

    #[test]
    fn orbiting_keeps_the_focus_and_looking_keeps_the_eye() {
        let (mut camera, eye) = (OrbitCamera::default(), Vec3::new(3.0, 4.0, -5.0));
        camera.look_at(eye, Vec3::X);
        camera.look(egui::vec2(40.0, -25.0));
        assert!(camera.eye().abs_diff_eq(eye, 1e-4));
        let focus = camera.focus;
        camera.orbit(egui::vec2(90.0, 10.0));
        assert!(camera.focus == focus && !camera.eye().abs_diff_eq(eye, 0.5));
    }

    #[test]
    fn panning_and_zooming_keep_a_point_under_the_pointer() {
        let mut camera = OrbitCamera::default();
        let before = screen_of(&camera);
        camera.pan(&before, egui::vec2(120.0, -70.0));
        let at = screen_of(&camera).project(Vec3::ZERO).unwrap();
        assert!(at.distance(before.rect.center() + egui::vec2(120.0, -70.0)) < 0.1);
        camera.zoom(3.0, Vec3::ZERO);
        assert!(screen_of(&camera).project(Vec3::ZERO).unwrap().distance(at) < 0.1);
    }
}

//! The viewport and the inspector side by side, on a real core, with real pointer input.

mod inspector;
mod viewport;

use egui::{Event, Modifiers, PointerButton, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use egui_kittest::wgpu::{create_render_state, default_wgpu_setup};
use tenon_core::{Command, Core, Edit, Reply, Spawnable, Target};
use tenon_inspector::Inspector;
use tenon_schema::glam::Vec3;
use tenon_schema::{Attribute, Entity};
use tenon_viewport::Viewport;
use tenon_widgets::HiddenAndLocked;

use crate::support::TestProject;

const EYE: Vec3 = Vec3::new(3.0, 5.0, 9.0);

struct Panels {
    core: Core,
    viewport: Viewport,
    inspector: Inspector,
    hidden: HiddenAndLocked,
    tool: Option<&'static str>,
}

/// The panels on an empty scene.
struct Bench {
    harness: Harness<'static, Panels>,
    project: TestProject,
}

impl Panels {
    /// Waits for each command, so that a test need not.
    fn ui(ui: &mut egui::Ui, panels: &mut Self) {
        let Self {
            core,
            viewport,
            inspector,
            hidden,
            tool,
        } = panels;
        let mut commands = Vec::new();
        let mut shown = core.shown();
        egui::Panel::right("inspector")
            .exact_size(320.0)
            .show(ui, |ui| inspector.ui(ui, &shown.view, &mut commands));
        viewport.ui(ui, &mut shown, hidden, *tool, &mut commands);
        drop(shown);
        for command in commands {
            core.ask(command).wait().unwrap();
            ui.ctx().request_repaint();
        }
    }
}

impl Bench {
    fn new(source: &str, pixels_per_point: f32) -> Self {
        let project = TestProject::with(source);
        let core = project.core();
        core.ask(Command::Build).wait().unwrap();
        core.ask(Command::NewScene { discard: true })
            .wait()
            .unwrap();
        let mut viewport = Viewport::new(&create_render_state(
            default_wgpu_setup(),
            Default::default(),
        ));
        viewport.look_at(EYE, Vec3::ZERO);
        let panels = Panels {
            core,
            viewport,
            inspector: Inspector::default(),
            hidden: HiddenAndLocked::default(),
            tool: None,
        };
        let builder = Harness::builder()
            .with_size([960.0, 480.0])
            .with_pixels_per_point(pixels_per_point);
        let builder = builder
            .with_step_dt(0.02)
            .with_max_steps(100)
            .with_context_setup(tenon_widgets::install);
        Self {
            harness: builder.build_ui_state(Panels::ui, panels),
            project,
        }
    }

    fn panels(&mut self) -> &mut Panels {
        self.harness.state_mut()
    }

    #[track_caller]
    fn ask(&mut self, command: Command) -> Reply {
        let reply = self.panels().core.ask(command).wait().unwrap();
        self.harness.run();
        reply
    }

    fn spawn(&mut self, what: Spawnable, parent: Option<Entity>, at: Vec3) -> Entity {
        self.ask(Command::Spawn {
            name: String::new(),
            what,
            parent,
            at: Some(at),
        });
        let entity = self.selection()[0];
        self.ask(Command::Select(Vec::new()));
        entity
    }

    fn set(&mut self, entity: Entity, type_name: &str, field: &str, value: impl Attribute) {
        let (target, edit) = (Target::new(entity, type_name), Edit::Set(value.to_value()));
        self.ask(Command::Edit {
            target,
            path: field.parse().unwrap(),
            edit,
        });
    }

    fn get<T: Attribute>(&mut self, entity: Entity, type_name: &str, field: &str) -> T {
        let Reply::Value(values) = self.ask(Command::Get(Target::new(entity, type_name))) else {
            panic!("no values")
        };
        T::from_value(values.get(field).unwrap()).unwrap()
    }

    fn selection(&mut self) -> Vec<Entity> {
        self.panels().core.shown().view.selection.clone()
    }

    fn project(&mut self, point: Vec3) -> Pos2 {
        self.panels().viewport.project(point).unwrap()
    }

    fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool, modifiers: Modifiers) {
        self.harness.hover_at(pos);
        let event = Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers,
        };
        self.harness.event_modifiers(event, modifiers);
    }

    fn click_with(&mut self, at: Pos2, button: PointerButton, modifiers: Modifiers) {
        self.button(at, button, true, modifiers);
        self.button(at, button, false, modifiers);
        self.harness.run();
    }

    fn click(&mut self, at: Pos2) {
        self.click_with(at, PointerButton::Primary, Modifiers::NONE);
    }

    /// Clicks the widget that has this label.
    #[track_caller]
    fn choose(&mut self, label: &str) {
        self.harness.get_by_label(label).click();
        self.harness.run();
    }

    /// Presses at `from` and moves to `to`, over several frames.
    fn hold(&mut self, from: Pos2, to: Pos2) {
        self.button(from, PointerButton::Primary, true, Modifiers::NONE);
        for share in [0.3, 0.6, 1.0] {
            self.harness.hover_at(from.lerp(to, share));
        }
        self.harness.run();
    }

    fn release(&mut self, at: Pos2) {
        self.button(at, PointerButton::Primary, false, Modifiers::NONE);
        self.harness.run();
    }

    /// Drags between the places where two points of the world show.
    fn drag(&mut self, from: Vec3, to: Vec3) {
        let (from, to) = (self.project(from), self.project(to));
        self.hold(from, to);
        self.release(to);
    }

    fn key(&mut self, key: egui::Key) {
        self.harness.key_press(key);
        self.harness.run();
    }
}

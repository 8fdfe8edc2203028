//! Opens the window, and opens it again around the same core if its graphics device is lost.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use egui::{Context, ViewportBuilder, ViewportCommand};
use tenon_core::{Console, Project};
use tenon_render::DeviceWatch;

use crate::App;
use crate::prefs::Prefs;
use crate::workspace::OpenProject;

/// A device that is lost again this soon may have been stalled by the scene's own shaders.
const REPEATED_WITHIN: Duration = Duration::from_secs(30);

/// Runs the editor until its window is closed.
pub fn run(mut project: Option<Project>, console: Console) -> anyhow::Result<()> {
    let (user_dir, handover) = (tenon_core::user_dir(), Handover::default());
    let (mut last_loss, mut hides_scene) = (None::<Instant>, false);
    loop {
        // `App::new` reports a file that cannot be read.
        let size = Prefs::load(&user_dir).unwrap_or_default().window_size;
        let viewport = ViewportBuilder::default()
            .with_app_id("tenon")
            .with_inner_size(size)
            .with_min_inner_size([720.0, 480.0]);
        let options = eframe::NativeOptions {
            viewport,
            ..Default::default()
        };
        let create = |context: &eframe::CreationContext| -> Result<Box<dyn eframe::App>, _> {
            let mut app = App::new(context, project.take(), console.clone(), user_dir.clone())?;
            if let Some(open) = handover.take().flatten() {
                app.resume(&context.egui_ctx, open, hides_scene);
            }
            Ok(Box::new(WatchedApp {
                watch: DeviceWatch::new(app.device()),
                app,
                handover: handover.clone(),
            }))
        };
        let ended = eframe::run_native("Tenon", options, Box::new(create));
        if handover.borrow().is_none() {
            return ended.map_err(|error| anyhow!("cannot open the window: {error}"));
        }
        hides_scene = last_loss
            .replace(Instant::now())
            .is_some_and(|it| it.elapsed() < REPEATED_WITHIN);
    }
}

/// Is filled by a window that has lost its device, with its project if it had one.
type Handover = Rc<RefCell<Option<Option<OpenProject>>>>;

struct WatchedApp {
    app: App,
    watch: DeviceWatch,
    handover: Handover,
}

impl eframe::App for WatchedApp {
    fn logic(&mut self, ctx: &Context, frame: &mut eframe::Frame) {
        match self.watch.is_lost() {
            true => ctx.send_viewport_cmd(ViewportCommand::Close),
            false => self.app.logic(ctx, frame),
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        if !self.watch.is_lost() {
            self.app.ui(ui, frame);
        }
        // egui panics if it has shapes to draw on a lost device.
        if self.watch.is_lost() {
            ui.ctx().graphics_mut(std::mem::take);
            ui.ctx().request_repaint();
        }
    }

    fn raw_input_hook(&mut self, ctx: &Context, input: &mut egui::RawInput) {
        self.app.raw_input_hook(ctx, input);
    }

    fn on_exit(&mut self) {
        self.app.on_exit();
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        self.app.clear_color(visuals)
    }
}

impl Drop for WatchedApp {
    fn drop(&mut self) {
        if self.watch.is_lost() {
            self.handover.replace(Some(self.app.suspend()));
        }
    }
}

//! One open project: its core, and the state of its panels. Dropping it leaves nothing of either.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use eframe::egui_wgpu::RenderState;
use egui::{Area, CentralPanel, Context, DragAndDrop, Frame, Id, Key, Order, Ui, vec2};
use egui_tiles::Tree;
use tenon_core::{
    Command, Console, Core, DocumentId, Error, Options, Pending, PlayState, Project, Reply,
    Spawnable, View,
};
use tenon_inspector::{Inspector, InspectorRequest};
use tenon_schema::Role;
use tenon_schema::glam::Vec3;
use tenon_viewport::{Thumbnails, Viewport};
use tenon_widgets::{DragPayload, Icon, Palette, file_icon, glyph, paint_outline};

use crate::action::{LeaveTo, UiAction};
use crate::bars;
use crate::dialogs::{Notices, Question, RemoteDisplay};
use crate::dock::{self, Pane};
use crate::drawing::{short_name, spawnable_icon};
use crate::panels::{self, AssetBrowser, ConsolePanel, HierarchyPanel};
use crate::tabs::TabStates;

/// How often to look for an answer of the core's that the window waits for.
pub const POLL_INTERVAL: Duration = Duration::from_millis(30);

/// What to do with an answer of the core's.
pub enum FollowUp {
    /// Put the text on the clipboard, and then send this.
    Copied(Option<Command>),
    Saved(Option<LeaveTo>),
    /// The view now shows everything that was sent before, so it can tell whether work is unsaved.
    CaughtUp(LeaveTo),
    Opened(LeaveTo),
    /// The document that is to be asked about is now the active one.
    Activated(LeaveTo),
}

/// What outlasts a window.
pub struct OpenProject {
    remote: RemoteDisplay,
    core: Core,
    /// The window that the core wakes.
    woken: Arc<Mutex<Context>>,
}

pub struct ProjectWindow {
    /// Before the core, so that its clients let go while the project is still open.
    pub remote: RemoteDisplay,
    pub core: Core,
    woken: Arc<Mutex<Context>>,
    /// Whether the viewport waits to be asked, since drawing it may have cost the device.
    pub hides_scene: bool,
    pub notices: Notices,
    pub hierarchy: HierarchyPanel,
    pub assets: AssetBrowser,
    pub viewport: Viewport,
    /// The panel that was last clicked.
    pub focus: Pane,
    console: ConsolePanel,
    inspector: Inspector,
    thumbnails: Thumbnails,
    tabs: TabStates,
    tool: Option<String>,
    waiting: Vec<(Pending, FollowUp)>,
}

impl ProjectWindow {
    pub fn open(
        ctx: &Context,
        gpu: &RenderState,
        project: Project,
        user_dir: &Path,
        console: &Console,
    ) -> Self {
        let woken = Arc::new(Mutex::new(ctx.clone()));
        let window = woken.clone();
        let wake = Arc::new(move || {
            let ctx = window
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .clone();
            ctx.request_repaint();
        });
        let options = Options {
            interactive: true,
            consented: false,
            user_dir: user_dir.into(),
            console: console.clone(),
            wake,
        };
        let (remote, core) = (RemoteDisplay::default(), Core::open(project, options));
        Self::showing(
            ctx,
            gpu,
            OpenProject {
                remote,
                core,
                woken,
            },
        )
    }

    pub fn into_project(self) -> OpenProject {
        let Self {
            remote,
            core,
            woken,
            ..
        } = self;
        OpenProject {
            remote,
            core,
            woken,
        }
    }

    pub fn showing(
        ctx: &Context,
        gpu: &RenderState,
        OpenProject {
            remote,
            core,
            woken,
        }: OpenProject,
    ) -> Self {
        *woken.lock().unwrap_or_else(PoisonError::into_inner) = ctx.clone();
        Self {
            remote,
            core,
            woken,
            hides_scene: false,
            notices: Notices::default(),
            hierarchy: HierarchyPanel::default(),
            assets: AssetBrowser::default(),
            viewport: Viewport::new(gpu),
            focus: Pane::Viewport,
            console: ConsolePanel::default(),
            inspector: Inspector::default(),
            thumbnails: Thumbnails::new(gpu),
            tabs: TabStates::default(),
            tool: None,
            waiting: Vec::new(),
        }
    }

    pub fn ask(&mut self, command: Command, follow_up: FollowUp) {
        self.waiting.push((self.core.ask(command), follow_up));
    }

    /// Where a new entity goes when the user names no place.
    pub fn spawn_position(&self, what: &Spawnable) -> Vec3 {
        (self.viewport).spawn_position(&self.core.shown(), &self.tabs.hidden, what)
    }

    /// A document with unsaved edits, other than the active one. If there is one, this stops the
    /// game, so that it can be made active.
    fn another_unsaved(&self) -> Option<DocumentId> {
        let view = &self.core.shown().view;
        let found = (view.documents.iter()).find(|it| it.unsaved && it.id != view.scene.id)?;
        if view.play.state != PlayState::Editing {
            self.core.send(Command::Stop);
        }
        Some(found.id)
    }

    /// Drops the active document and its edits, if another has unsaved edits too.
    pub fn close_if_another_is_unsaved(&self) -> bool {
        let (document, discard) = (self.core.shown().view.scene.id, true);
        let close = |_: &_| self.core.send(Command::Close { document, discard });
        self.another_unsaved().inspect(close).is_some()
    }

    /// Turns the answers that have come into actions, and gives the failures that are left.
    pub fn take_answers(&mut self, ctx: &Context, actions: &mut Vec<UiAction>) -> Vec<Error> {
        let mut failures = Vec::new();
        for (pending, follow_up) in std::mem::take(&mut self.waiting) {
            let Some(answer) = pending.poll() else {
                ctx.request_repaint_after(POLL_INTERVAL);
                self.waiting.push((pending, follow_up));
                continue;
            };
            match (follow_up, answer) {
                (FollowUp::CaughtUp(leave), _) if !self.core.shown().view.scene.unsaved => actions
                    .push(match self.another_unsaved() {
                        Some(document) => {
                            self.core.send(Command::Activate(document));
                            UiAction::Leave(leave)
                        }
                        None => UiAction::Discard(leave),
                    }),
                (FollowUp::Opened(leave @ LeaveTo::CloseDocument(id)), Err(Error::Unsaved)) => {
                    ctx.request_repaint_after(POLL_INTERVAL);
                    self.ask(Command::Activate(id), FollowUp::Activated(leave));
                }
                (FollowUp::CaughtUp(leave), _) | (FollowUp::Activated(leave), Ok(_)) => {
                    actions.push(UiAction::Ask(Question::Unsaved(leave)))
                }
                (FollowUp::Saved(_), Err(Error::ChangedOnDisk(_))) => self.notices.save_refused(),
                (_, Err(error)) => failures.push(error),
                (FollowUp::Saved(then), Ok(_)) => actions.extend(then.map(UiAction::Leave)),
                (FollowUp::Opened(_), Ok(_)) => {}
                (FollowUp::Copied(then), Ok(reply)) => {
                    if let Reply::Text(text) = reply {
                        ctx.copy_text(text);
                        actions.extend(then.map(UiAction::Core));
                    }
                }
            }
        }
        failures
    }

    /// Draws everything under the menu bar.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        layout: &mut Tree<Pane>,
        console: &Console,
        actions: &mut Vec<UiAction>,
    ) {
        let (project, busy) = (self.core.project(), self.core.busy_for());
        if busy.is_some() {
            ui.ctx().request_repaint_after(bars::BUSY_AFTER);
        }
        self.remote.ui(ui.ctx(), &self.tabs.hidden.locked);
        let shown = &mut *self.core.shown();
        let view = &shown.view;
        self.tabs.follow(view);
        let escaped = ui.input(|input| input.key_pressed(Key::Escape) && !input.pointer.any_down());
        let role_of = |name: &str| view.catalog.get(name).map(|found| found.role);
        self.tool
            .take_if(|tool| escaped || role_of(tool) != Some(Role::Tool));

        let mut from_banners = Vec::new();
        bars::banners(ui, view, self.tabs.way_back(view), &mut from_banners);
        bars::status(ui, view, console, busy, self.remote.summary(), actions);
        let released = ui.input(|input| input.pointer.any_released());
        CentralPanel::no_frame().show(ui, |ui| {
            let plugin_tabs = dock::plugin_tabs(&shown.view);
            dock::show(ui, layout, &plugin_tabs, |ui, pane| {
                let area = ui.max_rect();
                if released && ui.rect_contains_pointer(area) {
                    self.focus = pane;
                }
                let (view, mut commands) = (&shown.view, Vec::new());
                match pane {
                    Pane::Hierarchy => self.hierarchy.ui(
                        ui,
                        view,
                        &mut self.tabs.hidden,
                        self.focus == pane,
                        actions,
                    ),
                    Pane::Console => self.console.ui(ui, console, view, project.dir(), actions),
                    Pane::Plugins => panels::plugins::ui(ui, view, project, actions),
                    Pane::Tools | Pane::Plugin(_) => {
                        let (inspector, tool) = (&mut self.inspector, &mut self.tool);
                        panels::tools::ui(ui, view, pane, inspector, tool, &mut commands);
                    }
                    Pane::Assets => {
                        let thumbnails = &mut self.thumbnails;
                        (self.assets).ui(ui, &self.core, shown, thumbnails, actions);
                    }
                    Pane::Inspector => {
                        let request = self.inspector.ui(ui, view, &mut commands);
                        actions.extend(request.map(|request| match request {
                            InspectorRequest::NewComponent => UiAction::Ask(Question::NewComponent),
                            InspectorRequest::OpenPrefab(path) => {
                                UiAction::Leave(LeaveTo::Scene(path))
                            }
                            InspectorRequest::OpenSource(source) => UiAction::OpenSource(source),
                        }));
                    }
                    Pane::Viewport if self.hides_scene => {
                        ui.label("The graphics device was lost twice. A shader in this scene may be too slow for it.");
                        self.hides_scene = !ui.button("Show the Scene").clicked();
                    }
                    Pane::Viewport => {
                        let (hidden, tool) = (&self.tabs.hidden, self.tool.as_deref());
                        self.viewport.ui(ui, shown, hidden, tool, &mut commands);
                        if shown.view.play.state != PlayState::Editing {
                            paint_outline(ui, area, 0.0, (2.0, Palette::of(ui).good));
                        }
                    }
                }
                actions.extend(commands.into_iter().map(UiAction::Core));
            });
        });
        // A field that a click on a tab has ended commits to its own document first.
        actions.append(&mut from_banners);
        (self.inspector)
            .load_pictures(|path| self.thumbnails.get(ui.ctx(), shown.stage.assets(), path));
        (self.assets).take_dropped_files(ui.ctx(), &self.core, actions);
        // The menu's item leaves the key alone while no entity is selected.
        let is_taken = ui.text_edit_focused() || ui.memory(|it| it.top_modal_layer().is_some());
        if self.focus == Pane::Assets && !is_taken && ui.input(|it| it.key_pressed(Key::Delete)) {
            actions.push(UiAction::Delete);
        }
        drag_preview(ui.ctx(), &shown.view);
        self.notices
            .ui(ui.ctx(), &shown.view, project.dir(), actions);
    }
}

/// Names what is being dragged, beside the pointer.
fn drag_preview(ctx: &Context, view: &View) {
    let dragged = DragAndDrop::payload::<DragPayload>(ctx);
    let Some((dragged, at)) = dragged.zip(ctx.pointer_latest_pos()) else {
        return;
    };
    let (icon, text) = match &*dragged {
        DragPayload::Entities(entities) => match entities[..] {
            [only] => {
                let name = view.outline.get(only).map_or("", |node| node.name);
                (Icon::Box, name.to_owned())
            }
            _ => (Icon::Boxes, format!("{} entities", entities.len())),
        },
        DragPayload::File(path) => (file_icon(path), short_name(path).into()),
        DragPayload::Spawnable(what) => (spawnable_icon(what), shelf_label(view, what)),
    };
    Area::new(Id::unique("dragged"))
        .order(Order::Tooltip)
        .interactable(false)
        .fixed_pos(at + vec2(16.0, 12.0))
        .show(ctx, |ui| {
            Frame::popup(ui.style()).show(ui, |ui| {
                ui.add(egui::Label::new(format!("{}  {text}", glyph(icon))).extend())
            });
        });
}

fn shelf_label(view: &View, what: &Spawnable) -> String {
    let shelves = panels::shelves::ALL.into_iter();
    let mut rows = shelves.flat_map(|shelf| panels::shelves::rows(&view.catalog, shelf));
    let row = rows.find(|row| row.what == *what);
    row.map(|row| row.label).unwrap_or_default()
}

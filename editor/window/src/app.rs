//! The window itself: one frame, and carrying out what it asked for.

use std::path::PathBuf;

use anyhow::Context as _;
use eframe::egui_wgpu::RenderState;
use egui::{CentralPanel, Context, Frame, Margin, MenuBar, Panel, Ui, ViewportCommand};
use tenon_core::{Command, Console, Core, Message, PlayState, Project};
use tenon_schema::{Level, MenuRoot};
use tenon_widgets::{FileKind, Palette, file_icon};

use crate::action::{LeaveTo, UiAction};
use crate::dialogs::{self, Notices, Question, QuestionDialog, SearchChoice, SearchDialog};
use crate::dock::{self, Pane};
use crate::drawing::{folder_of, short_name};
use crate::menus::{self, AllMenus};
use crate::pacing::InputPacer;
use crate::prefs::Prefs;
use crate::workspace::{FollowUp, OpenProject, ProjectWindow};
use crate::{bars, external, projects, start};

/// The editor as an [`eframe::App`].
pub struct App {
    workspace: Option<ProjectWindow>,
    gpu: RenderState,
    console: Console,
    user_dir: PathBuf,
    prefs: Prefs,
    saved_prefs: Prefs,
    window_size: [f32; 2],
    title: String,
    dialog: Option<QuestionDialog>,
    picker: Option<SearchDialog>,
    /// Why something that the user asked for did not happen.
    failure: Option<String>,
    open_menu: Option<MenuRoot>,
    /// What has been said about the plugins' menu items, so that it is said once.
    menu_problems: Vec<String>,
    quitting: bool,
    pacing: InputPacer,
}

impl App {
    /// `user_dir` holds the user's preferences and answers. `context` must render with wgpu.
    pub fn new(
        context: &eframe::CreationContext<'_>,
        project: Option<Project>,
        console: Console,
        user_dir: PathBuf,
    ) -> anyhow::Result<Self> {
        let ctx = &context.egui_ctx;
        let prefs = Prefs::load(&user_dir).unwrap_or_else(|error| {
            let text = format!("cannot read {}: {error}", Prefs::path(&user_dir).display());
            console.push(Message::new(Level::Warning, text));
            Prefs::default()
        });
        tenon_widgets::install(ctx);
        ctx.set_theme(prefs.theme);
        ctx.set_zoom_factor(prefs.zoom);
        ctx.options_mut(|options| options.zoom_with_keyboard = false);
        let waker = ctx.clone();
        console.on_message(move || waker.request_repaint());
        let gpu = context.wgpu_render_state.clone();
        let mut app = Self {
            workspace: None,
            gpu: gpu.context("the window has no wgpu device")?,
            console,
            user_dir,
            window_size: prefs.window_size,
            saved_prefs: prefs.clone(),
            prefs,
            title: String::new(),
            dialog: None,
            picker: None,
            failure: None,
            open_menu: None,
            menu_problems: Vec::new(),
            quitting: false,
            pacing: InputPacer::default(),
        };
        app.switch_project(ctx, project);
        Ok(app)
    }

    /// The core of the open project.
    pub fn core(&self) -> Option<&Core> {
        self.workspace.as_ref().map(|workspace| &workspace.core)
    }

    pub(crate) fn device(&self) -> &eframe::wgpu::Device {
        &self.gpu.device
    }

    /// Gives up its project, which stays open.
    pub(crate) fn suspend(&mut self) -> Option<OpenProject> {
        self.workspace.take().map(ProjectWindow::into_project)
    }

    /// Goes on with the project of an earlier window.
    pub(crate) fn resume(&mut self, ctx: &Context, project: OpenProject, hides_scene: bool) {
        let mut window = ProjectWindow::showing(ctx, &self.gpu, project);
        window.hides_scene = hides_scene;
        self.workspace = Some(window);
    }

    fn switch_project(&mut self, ctx: &Context, project: Option<Project>) {
        if self.workspace.take().is_some() {
            self.console.clear();
            ctx.data_mut(|data| data.clear());
        }
        self.workspace = project.map(|project| {
            self.prefs.remember(project.dir());
            ProjectWindow::open(ctx, &self.gpu, project, &self.user_dir, &self.console)
        });
    }

    fn menus(&self) -> AllMenus {
        let shown = self.core().map(|core| core.shown());
        AllMenus::new(shown.as_ref().map(|shown| &shown.view), &self.prefs)
    }

    fn menu_bar(&mut self, ui: &mut Ui, menus: &AllMenus, actions: &mut Vec<UiAction>) {
        let frame = Frame::new()
            .fill(Palette::of(ui).backdrop)
            .inner_margin(Margin::symmetric(6, 5));
        Panel::top("menu bar")
            .frame(frame)
            .show_separator_line(false)
            .show(ui, |ui| {
                MenuBar::new().style(menus::bar_style).ui(ui, |ui| {
                    menus.bar(ui, &mut self.open_menu, actions);
                    if let Some(core) = self.core() {
                        bars::transport(ui, &core.shown().view, actions);
                    }
                });
            });
        for problem in &menus.problems {
            if !self.menu_problems.contains(problem) {
                self.console.push(Message::new(Level::Error, problem));
            }
        }
        self.menu_problems.clone_from(&menus.problems);
    }

    fn dialogs(&mut self, ctx: &Context, actions: &mut Vec<UiAction>) {
        let core = self.workspace.as_ref().map(|workspace| &workspace.core);
        let (prefs, user_dir) = (&mut self.prefs, &self.user_dir);
        let dialog = (self.dialog).take_if(|it| !it.ui(ctx, core, prefs, user_dir, actions));
        let picker = self.picker.take_if(|picker| !picker.ui(ctx, actions));
        let failure = self.failure.take_if(|text| !dialogs::failure(ctx, text));
        if dialog.is_some() || picker.is_some() || failure.is_some() {
            ctx.request_repaint();
        }
    }

    fn perform_all(&mut self, ctx: &Context, actions: Vec<UiAction>) {
        if !actions.is_empty() {
            ctx.request_repaint();
        }
        for action in actions {
            if let Err(error) = self.perform(ctx, action) {
                self.failure = Some(format!("{error:#}"));
            }
        }
    }

    fn perform(&mut self, ctx: &Context, action: UiAction) -> anyhow::Result<()> {
        match action {
            UiAction::Ask(question) => {
                let shown = self.workspace.as_ref().map(|it| it.core.shown());
                let view = shown.as_ref().map(|shown| &shown.view);
                self.dialog = Some(QuestionDialog::new(question, view, &self.prefs));
            }
            UiAction::RestartGraphics => {
                self.gpu.device.destroy();
                // The device counts as lost once its queue is seen to be empty.
                let _ = self
                    .gpu
                    .device
                    .poll(eframe::wgpu::PollType::wait_indefinitely());
            }
            UiAction::Palette => {
                self.picker = Some(SearchDialog::new("Commands", commands(ctx, &self.menus())))
            }
            UiAction::Theme(theme) => self.prefs.theme = theme,
            UiAction::Zoom(zoom) => {
                self.prefs.zoom = (zoom.clamp(0.5, 3.0) * 10.0).round() / 10.0;
                ctx.set_zoom_factor(self.prefs.zoom);
            }
            UiAction::Show(pane) => dock::reveal(&mut self.prefs.layout, pane),
            UiAction::ResetLayout => self.prefs.layout = dock::default_layout(),
            UiAction::RequestPaste => ctx.send_viewport_cmd(ViewportCommand::RequestPaste),
            UiAction::RevealFolder(dir) => external::reveal(&dir)?,
            UiAction::Leave(leave) if self.workspace.is_none() => {
                self.perform(ctx, UiAction::Discard(leave))?
            }
            // "Don't Save" answers for one document, so each of the others is asked about in turn.
            UiAction::Discard(
                leave @ (LeaveTo::Project(_) | LeaveTo::CloseProject | LeaveTo::Quit),
            ) if let Some(workspace) = &self.workspace
                && workspace.close_if_another_is_unsaved() =>
            {
                self.perform(ctx, UiAction::Leave(leave))?
            }
            UiAction::Discard(LeaveTo::Project(dir)) => {
                self.switch_project(ctx, Some(Project::open(dir)?))
            }
            UiAction::Discard(LeaveTo::CloseProject) => self.switch_project(ctx, None),
            UiAction::Discard(LeaveTo::Quit) => {
                self.quitting = true;
                ctx.send_viewport_cmd(ViewportCommand::Close);
            }
            action => {
                if let Some(next) = self.perform_in_project(ctx, action)? {
                    self.perform(ctx, next)?;
                }
            }
        }
        Ok(())
    }

    /// Gives the action that this one comes down to, if there is one.
    fn perform_in_project(
        &mut self,
        ctx: &Context,
        action: UiAction,
    ) -> anyhow::Result<Option<UiAction>> {
        let Some(workspace) = &mut self.workspace else {
            return Ok(None);
        };
        let core = &workspace.core;
        let selection = || core.shown().view.selection.clone();
        let discard = matches!(action, UiAction::Discard(_));
        match action {
            UiAction::Core(command) => {
                core.send(command);
                // Nothing wakes the window while a plugin works on it, so repaint once to show that it is busy.
                ctx.request_repaint_after(bars::BUSY_AFTER);
            }
            UiAction::Save { then } if core.shown().view.scene.path.is_none() => {
                return Ok(Some(UiAction::Ask(Question::SaveAs { then })));
            }
            UiAction::Save { then } => {
                workspace.ask(Command::Save { overwrite: false }, FollowUp::Saved(then))
            }
            UiAction::Leave(leave) | UiAction::Discard(leave) => {
                let command = match leave.clone() {
                    LeaveTo::NewScene => Command::OpenBeside {
                        path: String::new(),
                    },
                    LeaveTo::Scene(path) if discard => Command::Open { path, discard },
                    LeaveTo::Scene(path) => Command::OpenBeside { path },
                    LeaveTo::CloseDocument(document) => Command::Close { document, discard },
                    // Copying nothing changes nothing, but its answer follows all that was sent before.
                    _ => {
                        workspace.ask(Command::Copy(Vec::new()), FollowUp::CaughtUp(leave));
                        return Ok(None);
                    }
                };
                workspace.ask(command, FollowUp::Opened(leave));
            }
            UiAction::PickScene => {
                let documents = documents(&core.shown().view.files);
                self.picker = Some(SearchDialog::new("Open Scene", documents));
            }
            UiAction::Spawn(what) => {
                // F2 then names the new entity, and not the asset that it came from.
                workspace.focus = Pane::Hierarchy;
                let at = Some(workspace.spawn_position(&what));
                return Ok(Some(UiAction::spawn_unnamed(what, None, at)));
            }
            UiAction::Delete
                if workspace.focus == Pane::Assets && workspace.assets.chosen().is_some() =>
            {
                workspace.assets.delete_chosen(core);
                return Ok(Some(UiAction::Show(Pane::Assets)));
            }
            UiAction::Copy | UiAction::Cut | UiAction::Delete | UiAction::Duplicate
                if selection().is_empty() => {}
            UiAction::Copy => workspace.ask(Command::Copy(selection()), FollowUp::Copied(None)),
            UiAction::Cut => workspace.ask(
                Command::Copy(selection()),
                FollowUp::Copied(Some(Command::Delete(selection()))),
            ),
            UiAction::Paste(text) => return Ok(Some(Command::Paste { text, parent: None }.into())),
            UiAction::Delete => return Ok(Some(Command::Delete(selection()).into())),
            UiAction::Duplicate => return Ok(Some(Command::Duplicate(selection()).into())),
            UiAction::SelectAll => {
                let outline = &core.shown().view.outline;
                let all = crate::panels::descend(outline, outline.roots());
                return Ok(Some(Command::Select(all.collect()).into()));
            }
            UiAction::Frame => workspace.viewport.frame_selection(),
            UiAction::Rename => {
                if let (Pane::Assets, Some(path)) = (workspace.focus, workspace.assets.chosen()) {
                    return Ok(Some(UiAction::Ask(Question::Move(path.into()))));
                }
                workspace.hierarchy.rename(&core.shown().view);
                return Ok(Some(UiAction::Show(Pane::Hierarchy)));
            }
            UiAction::MakePrefab => {
                let view = &core.shown().view;
                return Ok(view.selection.last().map(|&active| {
                    UiAction::Ask(Question::make_prefab(view, active, "assets/prefabs"))
                }));
            }
            UiAction::Unpack | UiAction::FitCollider => {
                let view = &core.shown().view;
                let commands = match action {
                    UiAction::Unpack => menus::instances(view).map(Command::Unpack).collect(),
                    _ => menus::colliders(view).map(Command::FitCollider).collect(),
                };
                return Ok(Some(Command::Batch(commands).into()));
            }
            UiAction::RevealAsset(path) => {
                workspace.assets.reveal(&path);
                return Ok(Some(UiAction::Show(Pane::Assets)));
            }
            UiAction::OpenSource(source) => {
                let file = core.project().dir().join(source.file);
                external::open_source(&self.prefs.code_editor, &file, source.line)?;
            }
            UiAction::OpenCode => {
                let file = core.project().plugins_dir().join("src/lib.rs");
                external::open_source(&self.prefs.code_editor, &file, 1)?;
            }
            UiAction::CreatePlugins => {
                projects::create_plugins(core.project().dir())?;
                core.send(Command::Build);
            }
            UiAction::RemoteDisplay => workspace.remote.open(ctx, core)?,
            UiAction::Interrupt => core.cancel(),
            UiAction::Review => workspace.notices = Notices::default(),
            UiAction::Ask(_)
            | UiAction::RestartGraphics
            | UiAction::Palette
            | UiAction::Theme(_)
            | UiAction::Zoom(_)
            | UiAction::Show(_)
            | UiAction::ResetLayout
            | UiAction::RequestPaste
            | UiAction::RevealFolder(_) => {
                unreachable!("{action:?} needs no project")
            }
        }
        Ok(None)
    }

    fn update_title(&mut self, ctx: &Context) {
        let title = self.core().map_or("Tenon".into(), |core| {
            let view = &core.shown().view;
            let is_editing = view.play.state == PlayState::Editing;
            let mode = if is_editing { "" } else { " (playing)" };
            let scene = bars::scene_title(&view.scene);
            let project = projects::name(core.project().dir());
            format!("{scene}{mode} - {project} - Tenon")
        });
        if title != self.title {
            self.title.clone_from(&title);
            ctx.send_viewport_cmd(ViewportCommand::Title(title));
        }
    }

    fn save_prefs(&mut self) {
        if self.prefs != self.saved_prefs {
            self.saved_prefs = self.prefs.clone();
            if let Err(error) = self.prefs.save(&self.user_dir) {
                let path = Prefs::path(&self.user_dir);
                let text = format!("cannot write {}: {error}", path.display());
                self.console.push(Message::new(Level::Warning, text));
            }
        }
    }
}

impl eframe::App for App {
    // This also runs while the window is minimised, when it can still be told to close.
    fn logic(&mut self, ctx: &Context, _: &mut eframe::Frame) {
        let mut actions = Vec::new();
        if ctx.input(|input| input.viewport().close_requested()) && !self.quitting {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            actions.push(UiAction::Leave(LeaveTo::Quit));
        }
        if let Some(workspace) = &mut self.workspace {
            for failure in workspace.take_answers(ctx, &mut actions) {
                self.failure = Some(failure.to_string());
            }
        }
        self.perform_all(ctx, actions);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let (ctx, menus) = (&ui.ctx().clone(), self.menus());
        let (mut actions, mut chosen) = (Vec::new(), Vec::new());
        if self.dialog.is_none()
            && self.picker.is_none()
            && ctx.memory(|memory| memory.top_modal_layer().is_none())
        {
            menus.shortcuts(ctx, &mut chosen);
        }
        self.menu_bar(ui, &menus, &mut chosen);
        match &mut self.workspace {
            Some(workspace) => {
                workspace.ui(ui, &mut self.prefs.layout, &self.console, &mut actions)
            }
            None => {
                _ = CentralPanel::no_frame()
                    .show(ui, |ui| start::ui(ui, &mut self.prefs, &mut actions))
            }
        }
        self.dialogs(ctx, &mut actions);
        // The panels go first, so that Save follows the edit that it interrupted.
        actions.append(&mut chosen);
        self.perform_all(ctx, actions);
        ctx.set_theme(self.prefs.theme);
        self.update_title(ctx);
        self.window_size = (ctx.viewport_rect().size() * ctx.zoom_factor()).into();
        if !ctx.input(|input| input.pointer.any_down()) {
            self.save_prefs();
        }
    }

    fn raw_input_hook(&mut self, ctx: &Context, input: &mut egui::RawInput) {
        if self.pacing.pace(&mut input.events) {
            ctx.request_repaint();
        }
    }

    fn on_exit(&mut self) {
        self.prefs.window_size = self.window_size;
        self.save_prefs();
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        visuals.panel_fill.to_normalized_gamma_f32()
    }
}

/// Every menu item that could be chosen now.
fn commands(ctx: &Context, menus: &AllMenus) -> Vec<SearchChoice> {
    let mut choices = Vec::new();
    for (trail, item) in menus.items() {
        let mut actions = Vec::new();
        item.choose_unopened(&mut actions);
        if item.action != UiAction::Palette && !actions.is_empty() {
            let shortcut = item.shortcuts.first().map(|keys| ctx.format_shortcut(keys));
            choices.push(SearchChoice {
                icon: item.icon,
                label: item.label.clone(),
                location: trail.replace('/', " › "),
                shortcut: shortcut.unwrap_or_default(),
                actions,
            });
        }
    }
    choices
}

/// The scenes, then the prefabs, and then the data assets.
fn documents(files: &[String]) -> Vec<SearchChoice> {
    let paths = [FileKind::Scene, FileKind::Prefab, FileKind::Data]
        .into_iter()
        .flat_map(|kind| files.iter().filter(move |path| FileKind::of(path) == kind));
    let choice = |path: &String| SearchChoice {
        icon: Some(file_icon(path)),
        label: short_name(path).into(),
        location: folder_of(path).into(),
        shortcut: String::new(),
        actions: vec![UiAction::Leave(LeaveTo::Scene(path.clone()))],
    };
    paths.map(choice).collect()
}

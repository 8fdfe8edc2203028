//! The dialogs that the user's own actions open. Most ask for one line of text.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};

use anyhow::{Context as _, bail, ensure};
use egui::{Context, Id, Key, Margin, TextEdit, Ui};
use tenon_core::{Command, Core, Pending, Project, Reply, View};
use tenon_schema::{Entity, SourceLine};
use tenon_widgets::{FileKind, Palette, file_name};

use super::{buttons, modal, take_key};
use crate::action::{LeaveTo, UiAction};
use crate::drawing::{focus_and_select, folder_of};
use crate::prefs::Prefs;
use crate::workspace::POLL_INTERVAL;
use crate::{external, projects};

#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    Unsaved(LeaveTo),
    SaveAs {
        then: Option<LeaveTo>,
    },
    MakePrefab {
        entity: Entity,
        path: String,
    },
    /// Where to move the file or folder at this path.
    Move(String),
    SaveRecording,
    Replay,
    NewComponent,
    NewProject,
    OpenProject,
    CodeEditor,
}

impl Question {
    pub fn make_prefab(view: &View, entity: Entity, folder: &str) -> Self {
        let name = view.outline.get(entity).map_or("", |node| node.name);
        let name = name.replace(|c: char| !c.is_alphanumeric(), "-");
        let path = format!(
            "{folder}/{}{}",
            name.to_lowercase(),
            FileKind::PREFAB_SUFFIX
        );
        Self::MakePrefab { entity, path }
    }

    /// The title, the explanation and the main button.
    fn wording(&self) -> [&'static str; 3] {
        match self {
            Self::Unsaved(_) => [
                "Save your changes?",
                "has edits that will be lost if you don't save them.",
                "Save",
            ],
            Self::SaveAs { .. } => ["Save Scene As", "The path in the project.", "Save"],
            Self::MakePrefab { .. } => [
                "Make Prefab",
                "The entity and its children go to this file, and become an instance of it.",
                "Make",
            ],
            Self::Move(_) => [
                "Rename or Move",
                "References in every scene and prefab follow. New folders are made for you.",
                "Move",
            ],
            Self::SaveRecording => [
                "Save Recording",
                "The input of this play, or the last, goes to this path in the project.",
                "Save",
            ],
            Self::Replay => [
                "Replay",
                "The path of a recording, from the editor or the game.",
                "Play",
            ],
            Self::NewComponent => [
                "New Component",
                "The name of its Rust type. A starter file opens in your code editor.",
                "Create",
            ],
            Self::NewProject => ["New Project", "A new or empty folder.", "Create"],
            Self::OpenProject => ["Open Project", "The project's folder.", "Open"],
            Self::CodeEditor => [
                "Code Editor",
                "The command that opens a file, such as code --goto {file}:{line}. Leave it empty to use the first well-known editor that is installed.",
                "Use",
            ],
        }
    }
}

pub struct QuestionDialog {
    question: Question,
    /// What is in its field, or the document that it asks about.
    text: String,
    /// Whether the field should take the focus.
    wants_focus: bool,
    error: Option<String>,
    /// The text for which the user has seen an offer of something more drastic, and its button.
    offer: Option<(String, &'static str)>,
    waiting: Option<Pending>,
    browsing: Option<Receiver<Option<PathBuf>>>,
}

impl QuestionDialog {
    pub fn new(question: Question, view: Option<&View>, prefs: &Prefs) -> Self {
        let projects = || {
            let beside_last = prefs.recent.first().and_then(|dir| dir.parent());
            let folder = beside_last.map(PathBuf::from).or_else(dirs::home_dir);
            folder.unwrap_or_default()
        };
        let text = match &question {
            Question::Unsaved(_) => (view.and_then(|view| view.scene.path.clone()))
                .unwrap_or("The untitled scene".into()),
            Question::SaveAs { .. } => view
                .and_then(|view| view.scene.path.clone())
                .unwrap_or(format!("scenes/untitled{}", FileKind::SCENE_SUFFIX)),
            Question::MakePrefab { path, .. } | Question::Move(path) => path.clone(),
            Question::SaveRecording | Question::Replay => "recordings/play.jsonl".into(),
            Question::NewComponent => "MyComponent".into(),
            Question::NewProject => projects().join("my-game").display().to_string(),
            Question::OpenProject => projects().join("").display().to_string(),
            Question::CodeEditor => prefs.code_editor.clone(),
        };
        Self {
            question,
            text,
            wants_focus: true,
            error: None,
            offer: None,
            waiting: None,
            browsing: None,
        }
    }

    /// Gives whether it stays open.
    pub fn ui(
        &mut self,
        ctx: &Context,
        core: Option<&Core>,
        prefs: &mut Prefs,
        user_dir: &Path,
        actions: &mut Vec<UiAction>,
    ) -> bool {
        let [title, explanation, verb] = self.question.wording();
        // Enter on a button that was reached with Tab is that button's.
        let on_button = ctx.memory(|memory| memory.focused().is_some()) && !ctx.text_edit_focused();
        let entered = !on_button && take_key(ctx, Key::Enter);
        if let Question::Unsaved(leave) = &self.question {
            let (clicked, escaped) = modal(ctx, title, |ui| {
                ui.label(format!("{} {explanation}", self.text));
                buttons(ui, &["Don't Save", "Cancel", verb]).or(entered.then_some(2))
            });
            match clicked {
                Some(0) => actions.push(UiAction::Discard(leave.clone())),
                Some(2) => actions.push(UiAction::Save {
                    then: Some(leave.clone()),
                }),
                _ => {}
            }
            return clicked.is_none() && !escaped;
        }
        let (clicked, escaped) = modal(ctx, title, |ui| {
            ui.weak(explanation);
            ui.horizontal(|ui| self.field(ui, title));
            if let Some(error) = &self.error {
                ui.colored_label(Palette::of(ui).error, error);
            }
            let verb = self.offer.as_ref().map_or(verb, |&(_, verb)| verb);
            buttons(ui, &["Cancel", verb]).or(entered.then_some(1))
        });
        let outcome = if let Some(waiting) = &self.waiting {
            ctx.request_repaint_after(POLL_INTERVAL);
            waiting
                .poll()
                .map(|answer| Ok(Some(self.follow_up(answer?))))
        } else {
            (clicked == Some(1)).then(|| self.submit(core, prefs, user_dir))
        };
        match outcome {
            Some(Ok(Some(next))) => {
                actions.extend(next);
                return false;
            }
            Some(Err(error)) => {
                (self.error, self.waiting, self.wants_focus) =
                    (Some(format!("{error:#}")), None, true)
            }
            _ => {}
        }
        clicked != Some(0) && !escaped
    }

    fn field(&mut self, ui: &mut Ui, title: &str) {
        let id = Id::unique("dialog text");
        if let Some(picked) = self.browsing.as_ref().and_then(|it| it.try_recv().ok()) {
            self.browsing = None;
            match picked {
                Some(dir) => {
                    (self.text, self.error, self.offer) = (dir.display().to_string(), None, None)
                }
                None => {
                    self.error = Some("No folder was chosen. You can also type its path.".into())
                }
            }
            self.wants_focus = true;
        }
        if self.wants_focus && !ui.is_sizing_pass() {
            self.wants_focus = false;
            focus_and_select(ui, id, self.name_range());
        }
        let browses = matches!(self.question, Question::NewProject | Question::OpenProject);
        let width = ui.available_width() - if browses { 82.0 } else { 0.0 };
        let field = TextEdit::singleline(&mut self.text)
            .id(id)
            .margin(Margin::symmetric(6, 4))
            .desired_width(width)
            .interactive(self.waiting.is_none());
        let field = ui.add(field).accessible_name(format!("{title} field"));
        if field.changed() {
            (self.error, self.offer) = (None, None);
        }
        let browse = egui::Button::new("Browse…");
        if browses && ui.add_enabled(self.browsing.is_none(), browse).clicked() {
            let (sender, receiver) = mpsc::channel();
            let picking = rfd::AsyncFileDialog::new().set_title(title).pick_folder();
            let ctx = ui.ctx().clone();
            std::thread::spawn(move || {
                // The dialog may have closed meanwhile.
                let _ =
                    sender.send(pollster::block_on(picking).map(|folder| folder.path().to_owned()));
                ctx.request_repaint();
            });
            self.browsing = Some(receiver);
        }
    }

    /// The characters that typing should replace: the name, without its folder or its ending.
    fn name_range(&self) -> Range<usize> {
        let end = self.text.chars().count();
        if self.question == Question::CodeEditor {
            return 0..end;
        }
        let mut parts = self.text.rsplit(std::path::is_separator);
        let name = parts.next().unwrap_or_default();
        let start = end - name.chars().count();
        start..start + name.chars().take_while(|&c| c != '.').count()
    }

    /// Gives what to do next, or `None` while the core is at work.
    fn submit(
        &mut self,
        core: Option<&Core>,
        prefs: &mut Prefs,
        user_dir: &Path,
    ) -> anyhow::Result<Option<Vec<UiAction>>> {
        let text = self.text.trim().to_owned();
        let accepted = self.offer.take().is_some_and(|(offer, _)| offer == text);
        let open = |project: Project| {
            let leave = LeaveTo::Project(project.dir().into());
            Ok(Some(vec![UiAction::Leave(leave)]))
        };
        let core = || core.context("no project is open");
        let in_project = || anyhow::Ok(core()?.project().dir().join(&text));
        let command = match &self.question {
            Question::Unsaved(_) => return Ok(Some(Vec::new())),
            Question::CodeEditor => {
                if !text.is_empty() {
                    external::arguments(&text, Path::new(""), 1)?;
                }
                prefs.code_editor = text;
                return Ok(Some(Vec::new()));
            }
            Question::NewProject => return open(projects::create(&folder(&text)?, user_dir)?),
            Question::OpenProject => {
                let dir = folder(&text)?;
                if accepted {
                    projects::create_plugins(&dir)?;
                } else if Project::lacks_only_plugins(&dir) {
                    self.offer = Some((text, "Create Plugins Folder"));
                    bail!("This project has no plugins folder.");
                }
                return open(Project::open(dir)?);
            }
            Question::SaveAs { .. } => Command::SaveAs {
                path: with_ending(&text, FileKind::SCENE_SUFFIX)?,
            },
            Question::MakePrefab { entity, .. } => Command::MakePrefab {
                entity: *entity,
                path: with_ending(&text, FileKind::PREFAB_SUFFIX)?,
            },
            Question::Move(from) if *from == text => return Ok(Some(Vec::new())),
            Question::Move(from) if !text.contains('/') => Command::MoveAsset {
                from: from.clone(),
                to: format!("{}/{text}", folder_of(from)),
            },
            Question::Move(from) => Command::MoveAsset {
                from: from.clone(),
                to: text,
            },
            Question::SaveRecording => Command::SaveRecording(in_project()?),
            Question::Replay => Command::Replay(in_project()?),
            Question::NewComponent => Command::NewComponent { name: text },
        };
        if let Command::MakePrefab { path, .. } | Command::MoveAsset { to: path, .. } = &command {
            self.text.clone_from(path);
        }
        self.waiting = Some(core()?.ask(command));
        Ok(None)
    }

    fn follow_up(&self, reply: Reply) -> Vec<UiAction> {
        match (&self.question, reply) {
            (Question::SaveAs { then: Some(leave) }, _) => vec![UiAction::Leave(leave.clone())],
            (Question::NewComponent, Reply::Text(file)) => {
                vec![UiAction::OpenSource(SourceLine { file, line: 1 })]
            }
            (Question::MakePrefab { .. } | Question::Move(_), _) => {
                vec![UiAction::RevealAsset(self.text.clone())]
            }
            _ => Vec::new(),
        }
    }
}

/// The folder that the user means by `text`, where `~` is their home.
fn folder(text: &str) -> anyhow::Result<PathBuf> {
    ensure!(!text.is_empty(), "Type the path of a folder.");
    Ok(match Path::new(text).strip_prefix("~") {
        Ok(rest) => dirs::home_dir()
            .context("there is no home folder for ~ to stand for")?
            .join(rest),
        Err(_) => text.into(),
    })
}

fn with_ending(path: &str, ending: &str) -> anyhow::Result<String> {
    let name = file_name(path);
    let is_named = !name.is_empty() && !name.starts_with('.');
    ensure!(is_named, "The file needs a name.");
    Ok(match FileKind::of(path) {
        FileKind::Scene | FileKind::Prefab | FileKind::Data => path.into(),
        _ => format!("{path}{ending}"),
    })
}

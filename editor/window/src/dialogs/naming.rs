//! Asks for the name of a new folder or data asset.

use egui::{Context, Id, Margin, TextEdit};
use tenon_core::{Command, Core, Pending};
use tenon_widgets::{FileKind, Palette};

use super::{buttons, modal, take_answer, take_enter};
use crate::action::UiAction;
use crate::drawing::focus_and_select;

pub enum NewAsset {
    Folder,
    /// A data asset of the type with this name.
    Data(String),
}

pub struct NamingDialog {
    what: NewAsset,
    title: String,
    folder: String,
    name: String,
    wants_focus: bool,
    error: Option<String>,
    making: Option<Pending>,
}

impl NamingDialog {
    /// `label` is what the user calls the thing.
    pub fn new(what: NewAsset, label: &str, folder: &str) -> Self {
        let name = label.replace(|c: char| !c.is_alphanumeric(), "-");
        Self {
            what,
            title: format!("New {label}"),
            folder: folder.into(),
            name: name.to_lowercase(),
            wants_focus: true,
            error: None,
            making: None,
        }
    }

    /// Gives whether it stays open.
    pub fn ui(&mut self, ctx: &Context, core: &Core, actions: &mut Vec<UiAction>) -> bool {
        let entered = take_enter(ctx);
        let (clicked, escaped) = modal(ctx, &self.title, |ui| {
            ui.weak(format!("Its name, in {}.", self.folder));
            let id = Id::unique("new asset's name");
            if self.wants_focus && !ui.is_sizing_pass() {
                self.wants_focus = false;
                focus_and_select(ui, id, 0..self.name.chars().count());
            }
            let field = TextEdit::singleline(&mut self.name)
                .id(id)
                .margin(Margin::symmetric(6, 4))
                .desired_width(f32::INFINITY)
                .interactive(self.making.is_none());
            if ui.add(field).accessible_name("Name field").changed() {
                self.error = None;
            }
            if let Some(error) = &self.error {
                ui.colored_label(Palette::of(ui).error, error);
            }
            buttons(ui, &["Cancel", "Create"]).or(entered.then_some(1))
        });
        if clicked == Some(1) && self.making.is_none() {
            self.submit(core);
        }
        match take_answer(ctx, &mut self.making) {
            Some(Ok(_)) => {
                actions.push(UiAction::RevealAsset(self.path()));
                return false;
            }
            Some(Err(error)) => (self.error, self.wants_focus) = (Some(error.to_string()), true),
            None => {}
        }
        clicked != Some(0) && !escaped
    }

    fn submit(&mut self, core: &Core) {
        if self.name().is_empty() {
            (self.error, self.wants_focus) = (Some("It needs a name.".into()), true);
            return;
        }
        let path = self.path();
        self.making = Some(core.ask(match &self.what {
            NewAsset::Folder => Command::NewFolder { path },
            NewAsset::Data(type_name) => Command::NewData {
                type_name: type_name.clone(),
                path,
            },
        }));
    }

    fn name(&self) -> &str {
        let name = self.name.trim().trim_matches('/');
        name.strip_suffix(self.ending()).unwrap_or(name)
    }

    fn ending(&self) -> &'static str {
        match self.what {
            NewAsset::Folder => "",
            NewAsset::Data(_) => FileKind::DATA_SUFFIX,
        }
    }

    fn path(&self) -> String {
        format!("{}/{}{}", self.folder, self.name(), self.ending())
    }
}

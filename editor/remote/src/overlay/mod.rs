//! The controls that a client draws beside the picture.
//!
//! A client names a control and a choice only by the ids that it was sent. What each one does stays
//! here, so nothing that a client writes becomes a name, a path or a command.

mod content;
mod fields;
mod images;
mod layout;
mod sections;
#[cfg(test)]
mod tests;

use tenon_core::{Command, View};
use tenon_form::{DecompositionMemory, Paging};
use tenon_schema::{Entity, FastMap, MenuRoot};
use tenon_viewport::ViewportSettings;

use self::content::{Effect, OverlayContent};
pub(crate) use self::content::{OverlaySection, abbreviated};
use self::fields::FormWriter;
use self::images::OverlayImages;
use crate::message::{Incoming, Outgoing, Scalar, VERSION};

/// Why a client's use of a control did nothing. It may only be out of date.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum ControlRefusal {
    #[error("That control is not on offer.")]
    NoControl,
    #[error("That control does not take that value.")]
    BadValue,
}

#[derive(Default)]
pub(crate) struct ControlOverlay {
    /// What the client was last sent.
    content: OverlayContent,
    decompositions: DecompositionMemory,
    pub images: OverlayImages,
    paging: Paging,
    /// The first row that shows of each list and table whose pages the client has turned.
    first_rows: FastMap<String, usize>,
    made_from: Option<(u64, ViewportSettings)>,
    /// The slider that is being dragged.
    held: Option<String>,
    /// The control that the user last began to type in.
    typing: Option<String>,
    /// The menu that the client last opened, and the entity that was active then.
    menu: Option<MenuRoot>,
    active: Option<Entity>,
}

impl ControlOverlay {
    pub fn is_current(&self, view: &View, settings: &ViewportSettings) -> bool {
        self.made_from == Some((view.revision, *settings))
    }

    /// The message that brings the client up to date, if it is not.
    pub fn update(
        &mut self,
        view: &View,
        settings: &ViewportSettings,
        commands: &mut Vec<Command>,
    ) -> Option<Outgoing> {
        self.made_from = Some((view.revision, *settings));
        let active = view.selection.last().copied();
        // Unlike the window's, a menu here stays open while the selection changes.
        if std::mem::replace(&mut self.active, active) != active {
            commands.extend(self.menu.map(Command::MenuWillOpen));
        }
        let writer = FormWriter {
            content: OverlayContent::default(),
            view,
            memory: &self.decompositions,
            paging: &mut self.paging,
            first_rows: &self.first_rows,
        };
        let content = sections::all(writer, settings);
        self.paging.end_frame(commands);
        self.images.show_only(&content.images);
        let mut before = std::mem::replace(&mut self.content, content);
        // Text that was half typed when its control went is still on its way.
        let (values, handlers) = (&self.content.values, &mut self.content.handlers);
        if let Some(id) = (self.typing.as_ref()).filter(|&id| !values.contains_key(id)) {
            handlers.extend(before.handlers.remove_entry(id));
        }
        let mut values = values.clone();
        if before.sections != self.content.sections {
            return Some(Outgoing::Overlay {
                version: VERSION,
                sections: self.content.sections.clone(),
                values,
            });
        }
        values.retain(|id, value| before.values.get(id) != Some(value));
        (!values.is_empty()).then_some(Outgoing::Values { values })
    }

    pub fn handle(
        &mut self,
        message: Incoming,
        settings: &mut ViewportSettings,
        commands: &mut Vec<Command>,
    ) -> Result<(), ControlRefusal> {
        let (id, value, held) = match message {
            Incoming::Press { id } => (id, None, false),
            Incoming::Set { id, value, held } => (id, Some(value), held),
            Incoming::Open { id } => {
                let section = self.content.sections.iter().find(|it| it.id == id);
                if let Some(root) = section.and_then(|section| section.menu) {
                    self.menu = Some(root);
                    commands.push(Command::MenuWillOpen(root));
                }
                return Ok(());
            }
            Incoming::Typing { id } => {
                self.typing = Some(id);
                return Ok(());
            }
            _ => return Ok(()),
        };
        if self.held.as_ref() != Some(&id) {
            self.release(commands);
        }
        let effect = self.effect(&id, value);
        if !self.content.values.contains_key(&id) && self.typing.take_if(|it| *it == id).is_some() {
            self.content.handlers.remove(&id);
        }
        match &effect {
            Ok(Effect::Core(command)) => {
                if held && self.held.replace(id).is_none() {
                    commands.push(Command::BeginGesture);
                }
                commands.push(command.clone());
            }
            Ok(Effect::Viewport(change)) => change(settings),
            Ok(Effect::Gizmo(mode)) => settings.mode = *mode,
            Ok(Effect::TurnPage(list, first)) => {
                self.first_rows.insert(list.clone(), *first);
                self.made_from = None;
            }
            Ok(Effect::Nothing) | Err(_) => {}
        }
        if !held {
            self.release(commands);
        }
        effect.map(drop)
    }

    /// Ends a slider's drag, keeping what it has done.
    pub fn release(&mut self, commands: &mut Vec<Command>) {
        commands.extend(self.held.take().map(|_| Command::EndGesture));
    }

    /// The commands that stop the core reading pages for a client that has gone.
    pub fn close(&mut self) -> Vec<Command> {
        let mut commands = Vec::new();
        self.paging.end_frame(&mut commands);
        commands
    }

    fn effect(&mut self, id: &str, value: Option<Scalar>) -> Result<Effect, ControlRefusal> {
        let handler = self.content.handlers.get(id);
        let handler = handler.ok_or(ControlRefusal::NoControl)?;
        handler(value, &mut self.decompositions).ok_or(ControlRefusal::BadValue)
    }
}

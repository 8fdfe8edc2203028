//! The controls that a client draws beside the picture.
//!
//! A client names a control and a choice only by the ids that it was sent. What each one does stays
//! here, so nothing that a client writes becomes a name, a path or a command.

mod fields;
mod sections;
mod sheet;
#[cfg(test)]
mod tests;

use tenon_core::{Command, View};
use tenon_form::DecompositionMemory;
use tenon_schema::{Entity, MenuRoot};
use tenon_viewport::Settings;
use tenon_widgets::parse_hex;

use self::sheet::{Effect, Offer, Sheet};
pub(crate) use self::sheet::{Section, brief};
use crate::message::{Incoming, Outgoing, Scalar, VERSION};

/// Why a client's use of a control did nothing. It may only be out of date.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("That control is not on offer.")]
    NoControl,
    #[error("That control does not take that value.")]
    BadValue,
}

#[derive(Default)]
pub(crate) struct Overlay {
    /// What the client was last sent.
    sheet: Sheet,
    decompositions: DecompositionMemory,
    made_from: Option<(u64, Settings)>,
    /// The slider that is being dragged.
    held: Option<String>,
    /// The control that the user last began to type in.
    typing: Option<String>,
    /// The menu that the client last opened, and the entity that was active then.
    menu: Option<MenuRoot>,
    active: Option<Entity>,
}

impl Overlay {
    pub fn is_current(&self, view: &View, settings: &Settings) -> bool {
        self.made_from == Some((view.revision, *settings))
    }

    /// The message that brings the client up to date, if it is not.
    pub fn update(
        &mut self,
        view: &View,
        settings: &Settings,
        commands: &mut Vec<Command>,
    ) -> Option<Outgoing> {
        self.made_from = Some((view.revision, *settings));
        let active = view.selection.last().copied();
        // Unlike the window's, a menu here stays open while the selection changes.
        if std::mem::replace(&mut self.active, active) != active {
            commands.extend(self.menu.map(Command::MenuWillOpen));
        }
        let sheet = sections::all(view, settings, &self.decompositions);
        let mut before = std::mem::replace(&mut self.sheet, sheet);
        // Text that was half typed when its control went is still on its way.
        if let Some(id) = (self.typing.as_ref()).filter(|&id| !self.sheet.values.contains_key(id)) {
            self.sheet.offers.extend(before.offers.remove_entry(id));
        }
        let mut values = self.sheet.values.clone();
        if before.sections != self.sheet.sections {
            return Some(Outgoing::Overlay {
                version: VERSION,
                sections: self.sheet.sections.clone(),
                values,
            });
        }
        values.retain(|id, value| before.values.get(id) != Some(value));
        (!values.is_empty()).then_some(Outgoing::Values { values })
    }

    pub fn take(
        &mut self,
        message: Incoming,
        settings: &mut Settings,
        commands: &mut Vec<Command>,
    ) -> Result<(), Refusal> {
        let (id, value, held) = match message {
            Incoming::Press { id } => (id, None, false),
            Incoming::Set { id, value, held } => (id, Some(value), held),
            Incoming::Open { id } => {
                let section = self.sheet.sections.iter().find(|section| section.id == id);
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
        if !self.sheet.values.contains_key(&id) && self.typing.take_if(|it| *it == id).is_some() {
            self.sheet.offers.remove(&id);
        }
        match &effect {
            Ok(Effect::Core(command)) => {
                if held && self.held.replace(id).is_none() {
                    commands.push(Command::BeginGesture);
                }
                commands.push(command.clone());
            }
            Ok(Effect::Viewport(change)) => change(settings),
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

    fn effect(&mut self, id: &str, value: Option<Scalar>) -> Result<Effect, Refusal> {
        let effect = match (self.sheet.offers.get(id).ok_or(Refusal::NoControl)?, value) {
            (Offer::Button(effect), None) => Some(effect.clone()),
            (Offer::Toggle(effects), Some(Scalar::Bool(on))) => {
                Some(effects[usize::from(on)].clone())
            }
            (Offer::Slider(command), Some(Scalar::Number(number))) => {
                command(number, &mut self.decompositions).map(Effect::Core)
            }
            (Offer::Swatch(command), Some(Scalar::Text(hex))) => {
                parse_hex(&hex).and_then(command).map(Effect::Core)
            }
            (Offer::Picker(choices), Some(Scalar::Text(chosen))) => {
                let choice = choices.iter().find(|(id, _)| *id == chosen);
                choice.map(|(_, effect)| effect.clone())
            }
            _ => None,
        };
        effect.ok_or(Refusal::BadValue)
    }
}

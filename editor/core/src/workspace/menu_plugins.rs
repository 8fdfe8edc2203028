//! The hooks of menu plugins that are no edit of their own: updates, open menus and strokes of tools.

use std::time::{Duration, Instant};

use tenon_schema::{Call, Entity, MenuRoot, Role, ToolInput, ToolPhase};

use super::{Active, Workspace};
use crate::command::{Answer, Error, Reply, Result, refuse};
use crate::menus;

const UPDATE_INTERVAL: Duration = Duration::from_millis(33);

#[derive(Default)]
pub(super) struct MenuPluginState {
    next_update: Option<Instant>,
    /// A tool has failed since the button went down.
    has_failed_stroke: bool,
}

impl Workspace {
    /// Keeps `on_editor_update` coming for as long as there is someone to get it.
    pub(super) fn schedule_menu_update(&mut self) -> Option<Instant> {
        let is_wanted = self.code.is_interactive()
            && self.game().is_none()
            && !menus::plugins(&self.edit_session).is_empty();
        let next = &mut self.menu_state.next_update;
        *next = is_wanted.then(|| next.unwrap_or_else(|| Instant::now() + UPDATE_INTERVAL));
        *next
    }

    pub(super) fn update_menu_plugins(&mut self, now: Instant) {
        if let Some(due) = self.menu_state.next_update.take_if(|due| *due <= now)
            && let Active::Editing(mut editing) = self.active()
        {
            editing.session_for_hook().drawn_mut().clear();
            let dt = (now - due + UPDATE_INTERVAL).as_secs_f32();
            // A fault switches its plugin off and is in the console.
            let _ = editing.tell_menus(&Call::EditorUpdate(dt));
        }
    }

    pub(crate) fn menu_will_open(&mut self, root: MenuRoot) -> Result<()> {
        self.guarded(|workspace| match workspace.active() {
            Active::Editing(it) => it.menus.will_open(it.session, root, &it.document.selection),
            Active::Playing(it) => {
                it.menus
                    .will_open(&mut it.game.session, root, &it.inputs.document.selection)
            }
        })
    }

    pub(crate) fn use_tool(&mut self, type_name: &str, input: ToolInput) -> Answer {
        let (reader, _) = self.reader();
        let (position, descriptor) = reader.find_type(type_name)?;
        if descriptor.role != Role::Tool {
            refuse!("`{type_name}` is not a tool");
        }
        reader.require_available(position)?;
        if input.phase == ToolPhase::Press {
            self.documents.active_mut().history.begin_gesture();
            self.menu_state.has_failed_stroke = false;
        } else if self.menu_state.has_failed_stroke {
            refuse!("the tool has failed in this stroke; press again");
        }
        let result = self.edit(&descriptor.label, |to| {
            to.perform(Entity::NONE, position, Call::Tool(input))
                .map(|()| Reply::Done)
        });
        // A stroke is one step, so all of it goes. In play, the game is back at its checkpoint.
        if matches!(result, Err(Error::Fault(_))) && self.game().is_none() {
            self.menu_state.has_failed_stroke = true;
            self.cancel_gesture()?;
        }
        if input.phase == ToolPhase::Release || result.is_err() {
            self.documents.active_mut().history.end_gesture();
        }
        result?
    }
}

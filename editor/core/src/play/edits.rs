//! The user's edits of a running game. Stop drops them.

use tenon_engine::Session;
use tenon_migrate::Locate;
use tenon_scene::{Document, Record};
use tenon_schema::{Call, Entity, Mode};

use super::Playing;
use crate::command::{Answer, Error, Reply, Result, Target, refused};
use crate::edit::{Destination, EditedField};
use crate::menus::Menus;
use crate::reading::Reader;

struct GameEdit<'a> {
    on: Playing<'a>,
    selection: Vec<Entity>,
}

impl Playing<'_> {
    /// Returns the selection afterwards too. A fault has been recovered from.
    pub(crate) fn edit(
        mut self,
        edit: impl FnOnce(&mut dyn Destination) -> Answer,
    ) -> Result<(Reply, Vec<Entity>)> {
        self.guarded(Self::prepare_for_change)?;
        let mut to = GameEdit {
            selection: self.inputs.document.selection.clone(),
            on: self,
        };
        let answer = edit(&mut to);
        if let Err(Error::Fault(report)) = &answer {
            to.on.recover_from(report);
        }
        Ok((answer?, to.selection))
    }
}

impl Destination for GameEdit<'_> {
    fn reader(&mut self) -> Reader<'_> {
        Reader {
            session: &mut self.on.game.session,
            mode: Mode::Play,
            inputs: self.on.inputs,
        }
    }

    fn selection(&mut self) -> &mut Vec<Entity> {
        &mut self.selection
    }

    fn menus(&mut self) -> (&mut Menus, &mut Session) {
        (self.on.menus, &mut self.on.game.session)
    }

    fn insert(&mut self, record: Record, parent: Option<Entity>) -> Result<()> {
        let (id, session) = (record.id, &mut self.on.game.session);
        session.load(&Document::from_records([record]).map_err(refused)?)?;
        session
            .world_mut()
            .set_parent(id, parent, None)
            .map_err(refused)?;
        Ok(session.settle()?)
    }

    fn delete(&mut self, roots: Vec<Entity>) -> Result<()> {
        let session = &mut self.on.game.session;
        roots
            .into_iter()
            .try_for_each(|root| session.destroy(root))?;
        Ok(session.settle()?)
    }

    fn rename(&mut self, entity: Entity, name: &str) -> Result<()> {
        self.on
            .game
            .session
            .world_mut()
            .set_name(entity, name)
            .map_err(refused)
    }

    fn reparent(
        &mut self,
        roots: Vec<Entity>,
        parent: Option<Entity>,
        before: Option<Entity>,
    ) -> Result<()> {
        let world = self.on.game.session.world_mut();
        (roots.into_iter())
            .try_for_each(|root| world.set_parent(root, parent, before).map_err(refused))
    }

    /// The session is all that holds it.
    fn keep_component(&mut self, _: Entity, _: usize) -> Result<()> {
        Ok(())
    }

    fn remove_component(&mut self, target: &Target) -> Result<()> {
        let mut reader = self.reader();
        let (position, _) = reader.find_type(&target.type_name)?;
        reader.require_instance(target, position)?;
        reader.session.unbind(target.entity, position)?;
        Ok(reader.session.settle()?)
    }

    fn keep_edit(&mut self, edit: EditedField<'_>) -> Result<()> {
        if edit.entity == Entity::NONE {
            return Ok(());
        }
        let descriptor = self.reader().descriptor(edit.position);
        let location = edit.path.locate(&descriptor).map_err(refused)?;
        Ok(self.on.tuned.note(
            &mut self.on.game.session,
            (edit.entity, edit.position),
            &location,
            &edit.before[location.attribute],
            edit.after.as_ref(),
            self.on.inputs.document.address(edit.entity).is_some(),
        )?)
    }

    fn perform(&mut self, entity: Entity, position: usize, call: Call) -> Result<()> {
        let session = &mut self.on.game.session;
        session.selection_mut().clone_from(&self.selection);
        session.call(entity, position, call)?;
        self.selection = std::mem::take(session.selection_mut());
        self.on.menus.keep_values(session, position)
    }
}

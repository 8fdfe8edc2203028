//! The commands that change a scene. Each is written once, for the document and for the game.

mod colliders;
mod components;
mod entities;
mod fields;
mod parameters;

use tenon_engine::Session;
use tenon_migrate::Stored;
use tenon_scene::Record;
use tenon_schema::{Call, Entity, HookName, Path, Value, label_of};

pub(crate) use self::fields::{edit_field, names_spawned_entity, require_finite};
use crate::command::{Answer, Command, Error, Reply, Result, Target, refuse, refused_in_play};
use crate::menus::Menus;
use crate::reading::Reader;

/// Where an edit goes: to the document and from there to its world, or straight to the game.
/// What these are given has been checked.
pub(crate) trait Destination {
    fn reader(&mut self) -> Reader<'_>;

    fn selection(&mut self) -> &mut Vec<Entity>;

    fn menus(&mut self) -> (&mut Menus, &mut Session);

    fn insert(&mut self, record: Record, parent: Option<Entity>) -> Result<()>;

    fn delete(&mut self, roots: Vec<Entity>) -> Result<()>;

    fn rename(&mut self, entity: Entity, name: &str) -> Result<()>;

    /// Their local transforms stay.
    fn reparent(
        &mut self,
        roots: Vec<Entity>,
        parent: Option<Entity>,
        before: Option<Entity>,
    ) -> Result<()>;

    /// Keeps a component that the session is about to be given.
    fn keep_component(&mut self, entity: Entity, position: usize) -> Result<()>;

    fn remove_component(&mut self, target: &Target) -> Result<()>;

    /// Keeps an edit that the session has been given.
    fn keep_edit(&mut self, edit: EditedField<'_>) -> Result<()>;

    /// Runs a hook that the user asked for, and keeps what it does.
    fn perform(&mut self, entity: Entity, position: usize, call: Call) -> Result<()>;

    /// Notes that the fault which ends this edit is that of something that the user asked for.
    fn blame_action(&mut self) {}

    /// Returns the copies.
    fn duplicate(&mut self, _roots: Vec<Entity>) -> Result<Vec<Entity>> {
        Err(refused_in_play("Duplicate"))
    }

    /// Returns the new roots.
    fn paste(&mut self, _text: &str, _parent: Option<Entity>) -> Result<Vec<Entity>> {
        Err(refused_in_play("Paste"))
    }

    fn apply_to_prefab(&mut self, _entity: Entity, _position: usize, _path: &Path) -> Result<()> {
        Err(refused_in_play("applying to a prefab"))
    }

    fn unpack(&mut self, _entity: Entity) -> Result<()> {
        Err(refused_in_play("Unpack"))
    }
}

/// One part of a component that the user has changed.
pub(crate) struct EditedField<'a> {
    pub(crate) entity: Entity,
    pub(crate) position: usize,
    pub(crate) path: &'a Path,
    /// The entity's own block with the edit in it, and the name that it was stored under.
    pub(crate) block: (Option<String>, Stored),
    /// The live values that the edit found; only that of its attribute is there.
    pub(crate) before: &'a [Value],
    /// If no document holds it: the value that the user gave the attribute, unless they took it back.
    pub(crate) after: Option<Value>,
}

/// The name of a command's undo step, or `None` if it is no edit. A selection has an empty one.
pub(crate) fn label(command: &Command) -> Option<String> {
    Some(match command {
        Command::Spawn { .. } => "Create".into(),
        Command::Delete(_) => "Delete".into(),
        Command::Duplicate(_) => "Duplicate".into(),
        Command::Paste { .. } => "Paste".into(),
        Command::Rename { .. } => "Rename".into(),
        Command::Reparent { .. } => "Reparent".into(),
        Command::Place { .. } => "Transform".into(),
        Command::Unpack(_) => "Unpack".into(),
        Command::FitCollider(_) => "Fit Collider".into(),
        Command::Add(target) => format!("Add {}", target.type_name),
        Command::Remove(target) => format!("Remove {}", target.type_name),
        Command::Edit { path, .. } => format!("Edit {path}"),
        Command::MoveHandle { path, .. } => format!("Move {path}"),
        Command::Action { action, .. } => label_of(action),
        Command::Select(_) => String::new(),
        Command::Batch(commands) => {
            let labels: Vec<_> = commands.iter().map(label).collect::<Option<_>>()?;
            labels
                .into_iter()
                .find(|it| !it.is_empty())
                .unwrap_or_default()
        }
        _ => return None,
    })
}

/// Runs a command that has a [`label`], or a menu's item.
pub(crate) fn run(to: &mut dyn Destination, command: Command) -> Answer {
    let select = |to: &mut dyn Destination, made: Vec<Entity>| {
        to.selection().clone_from(&made);
        Ok(Reply::Entities(made))
    };
    match command {
        Command::Spawn {
            name,
            what,
            parent,
            at,
        } => return entities::spawn(to, &name, &what, parent, at),
        Command::Duplicate(entities) => {
            let roots = to.reader().topmost(&entities)?;
            return to.duplicate(roots).and_then(|made| select(to, made));
        }
        Command::Paste { text, parent } => {
            return to.paste(&text, parent).and_then(|made| select(to, made));
        }
        Command::Batch(commands) => {
            return (commands.into_iter()).try_fold(Reply::Done, |_, it| run(to, it));
        }
        Command::Delete(entities) => {
            let roots = to.reader().topmost(&entities)?;
            to.delete(roots)?;
        }
        Command::Rename { entity, name } => to.rename(entity, &name)?,
        Command::Reparent {
            entities,
            parent,
            before,
        } => entities::reparent(to, &entities, parent, before)?,
        Command::Place { entity, world } => entities::place(to, entity, world)?,
        Command::Unpack(entity) => to.unpack(entity)?,
        Command::FitCollider(entity) => colliders::fit(to, entity)?,
        Command::Add(target) => components::add(to, &target)?,
        Command::Remove(target) => components::remove(to, &target)?,
        Command::Edit { target, path, edit } if colliders::is_shape(to, &target, &path) => {
            colliders::edit_shape(to, &target, &path, edit)?
        }
        Command::Edit { target, path, edit } => edit_field(to, &target, &path, edit)?,
        Command::MoveHandle {
            target,
            path,
            to: point,
        } => fields::move_handle(to, &target, &path, point)?,
        Command::Action { target, action } => components::run_action(to, &target, &action)?,
        Command::Select(entities) => *to.selection() = to.reader().selectable(entities),
        Command::Menu { root, path, value } => {
            let selection = to.selection().clone();
            let (menus, session) = to.menus();
            *session.selection_mut() = selection;
            let chosen = menus.choose(session, root, &path, value);
            if matches!(&chosen, Err(Error::Fault(it)) if it.fault.cursor.hook() == Some(HookName::Action))
            {
                to.blame_action();
            }
            if let Some((position, action)) = chosen? {
                to.perform(Entity::NONE, position, Call::Action(action))?;
            }
        }
        other => refuse!("{other:?} is no edit"),
    }
    Ok(Reply::Done)
}

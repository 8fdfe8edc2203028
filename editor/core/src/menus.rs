//! Menu plugins: their hooks, items and tools.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tenon_engine::{Component, FaultReport, Session};
use tenon_migrate::{check_edit, fit};
use tenon_schema::{
    Assignment, Body, Call, Entity, FastSet, HookName, Level, MenuRoot, MenuTarget, Path, Role,
    Shape, ToolInput, ToolPhase, TypeDescriptor, Value,
};

use crate::command::refused;
use crate::editing::value_in;
use crate::editor::Editor;
use crate::menu_values::MenuValues;
use crate::{Block, Error, MenuEntry, MenuState};

const UPDATE_INTERVAL: Duration = Duration::from_millis(33);

type Faulted<T> = Result<T, Box<FaultReport>>;

pub(crate) struct Menus {
    values: MenuValues,
    /// The items whose enabled test failed when a menu last opened.
    disabled: FastSet<(MenuRoot, String)>,
    /// A tool has failed since the button went down.
    has_failed_stroke: bool,
    pub(crate) next_update: Option<Instant>,
}

/// The menu plugins that are running, with their places in the catalog.
pub(crate) fn plugins(session: &Session) -> Vec<(usize, Arc<TypeDescriptor>)> {
    let types = session.catalog().types().iter().cloned().enumerate();
    types
        .filter(|(position, descriptor)| {
            descriptor.role.is_menu() && session.is_available(*position)
        })
        .collect()
}

impl Menus {
    pub(crate) fn new(project: &std::path::Path) -> Self {
        Self {
            values: MenuValues::read(project),
            has_failed_stroke: false,
            disabled: FastSet::default(),
            next_update: None,
        }
    }

    pub(crate) fn values(&self) -> &MenuValues {
        &self.values
    }

    pub(crate) fn set_values(&mut self, values: MenuValues) {
        self.values = values;
    }

    /// Restores the values, runs `on_load`, then makes one change call for each item with a value.
    pub(crate) fn load(&mut self, session: &mut Session) -> Faulted<()> {
        for (position, descriptor) in plugins(session) {
            let stored = self.values.fields(&descriptor);
            *stored = session.upgraded(position, stored)?.into_owned();
            session.bind(vec![(
                Entity::NONE,
                Component {
                    position,
                    values: fit(&descriptor, stored, None).values,
                },
            )])?;
        }
        self.call_all(session, &Call::Load)?;
        for (position, descriptor) in plugins(session) {
            (0..descriptor.menu_items.len())
                .try_for_each(|item| self.announce(session, position, item))?;
        }
        Ok(())
    }

    /// Tells a plugin the value of one of its items.
    fn announce(&mut self, session: &mut Session, position: usize, item: usize) -> Faulted<()> {
        let descriptor = session.catalog().types()[position].clone();
        match descriptor.menu_items[item].target {
            MenuTarget::Command(_) => return Ok(()),
            MenuTarget::Toggle(action) => session.call(
                Entity::NONE,
                position,
                Call::Toggle((action, self.values.toggle(&descriptor, action))),
            )?,
            MenuTarget::Field(_) => {}
        }
        session.call(Entity::NONE, position, Call::MenuDidChange(item as u32))
    }

    pub(crate) fn call_all(&self, session: &mut Session, call: &Call) -> Faulted<()> {
        plugins(session)
            .into_iter()
            .try_for_each(|(position, _)| session.call(Entity::NONE, position, call.clone()))
    }

    /// The items of the plugins whose live values are in `panels`.
    pub(crate) fn entries(&mut self, panels: &[Block]) -> Vec<MenuEntry> {
        let mut entries = Vec::new();
        for (descriptor, values) in panels
            .iter()
            .filter_map(|panel| Some((panel.descriptor.as_ref()?, &panel.values)))
        {
            for item in &descriptor.menu_items {
                let state = match item.target {
                    MenuTarget::Command(_) => MenuState::Command,
                    MenuTarget::Toggle(action) => {
                        MenuState::Toggle(self.values.toggle(descriptor, action))
                    }
                    MenuTarget::Field(field) => {
                        field_state(descriptor, field as usize, &values[field as usize])
                    }
                };
                let enabled = !self.disabled.contains(&(item.root, item.path.clone()));
                entries.push(MenuEntry {
                    plugin: descriptor.name.clone(),
                    item: item.clone(),
                    state,
                    enabled,
                });
            }
        }
        entries
    }
}

fn field_state(descriptor: &TypeDescriptor, field: usize, value: &Value) -> MenuState {
    if let (Shape::Defined(index), Value::String(chosen)) = (&descriptor.fields[field].shape, value)
        && let Body::Enum { variants, .. } = &descriptor.definitions[*index as usize].body
    {
        let choices = variants
            .iter()
            .map(|variant| (variant.name.clone(), variant.label.clone()))
            .collect();
        return MenuState::Radio {
            choices,
            chosen: chosen.clone(),
        };
    }
    MenuState::Toggle(*value == Value::Bool(true))
}

impl Editor {
    /// If the type is a menu plugin, stores the attributes that it has now.
    pub(crate) fn keep_menu_values(&mut self, position: usize) -> Result<(), Error> {
        let descriptor = self.session().catalog().types()[position].clone();
        if !descriptor.role.is_menu() {
            return Ok(());
        }
        let live = self
            .session_mut()
            .get(Entity::NONE, position, false)?
            .unwrap_or_default();
        let stored = self.menus.values.fields(&descriptor);
        let (before, known) = (stored.clone(), fit(&descriptor, stored, None).values);
        for (field, value) in live.iter().enumerate() {
            stored
                .set_difference(
                    &descriptor,
                    field,
                    value_in(&descriptor, &known, field),
                    value,
                )
                .map_err(refused)?;
        }
        if *stored != before {
            self.write_menu_values();
        }
        Ok(())
    }

    pub(crate) fn rename_menu_values(&mut self) {
        let mut renamed = false;
        for (_, descriptor) in plugins(self.session()) {
            renamed |= self.menus.values.rename_to_current(&descriptor);
        }
        if renamed {
            self.write_menu_values();
        }
    }

    fn write_menu_values(&mut self) {
        self.edit_is_stale |= self.play.is_some();
        if let Err(error) = self.menus.values.write(self.session().catalog()) {
            self.say(
                Level::Warning,
                format!("The menus' values cannot be kept for the next launch: {error}"),
            );
        }
    }

    pub(crate) fn menu_will_open(&mut self, root: MenuRoot) -> Result<(), Error> {
        self.menus.disabled.clear();
        for (position, descriptor) in plugins(self.session()) {
            let selection = self.selection.clone();
            let session = self.session_mut();
            *session.selection_mut() = selection;
            session.call(Entity::NONE, position, Call::MenuWillOpen(root))?;
            let disabled = descriptor
                .menu_items
                .iter()
                .zip(session.menu_enabled(position)?)
                .filter(|(_, enabled)| !enabled);
            self.menus
                .disabled
                .extend(disabled.map(|(item, _)| (item.root, item.path.clone())));
            self.keep_menu_values(position)?;
        }
        Ok(())
    }

    pub(crate) fn choose_menu_item(
        &mut self,
        root: MenuRoot,
        path: &str,
        value: Option<Value>,
    ) -> Result<(), Error> {
        let found = plugins(self.session())
            .into_iter()
            .find_map(|(position, descriptor)| {
                Some((
                    position,
                    descriptor
                        .menu_items
                        .iter()
                        .position(|item| item.root == root && item.path == path)?,
                    descriptor,
                ))
            });
        let (position, item, descriptor) =
            found.ok_or_else(|| refused(format!("there is no menu item {root:?}/{path}")))?;
        let selection = self.selection.clone();
        *self.session_mut().selection_mut() = selection;
        // A shortcut opens no menu, so the test runs here too.
        if self.session_mut().menu_enabled(position)?.get(item) == Some(&false) {
            return Err(refused(format!("{root:?}/{path} is disabled")));
        }
        let values_before = self.menus.values.clone();
        let flipped = |now: bool| value.clone().unwrap_or(Value::Bool(!now));
        match descriptor.menu_items[item].target {
            MenuTarget::Command(action) => {
                return self.perform(Entity::NONE, position, Call::Action(action));
            }
            MenuTarget::Toggle(action) => {
                let Value::Bool(on) = flipped(self.menus.values.toggle(&descriptor, action)) else {
                    return Err(refused(format!(
                        "{root:?}/{path} is a toggle; its value is true or false"
                    )));
                };
                self.menus.values.set_toggle(&descriptor, action, on);
            }
            MenuTarget::Field(field) => {
                let live = self
                    .session_mut()
                    .get(Entity::NONE, position, false)?
                    .unwrap_or_default();
                let (path, live) = (
                    Path::field(&descriptor.fields[field as usize].name),
                    live.get(field as usize).cloned().unwrap_or_default(),
                );
                if value.is_none()
                    && let MenuState::Radio { choices, .. } =
                        field_state(&descriptor, field as usize, &live)
                {
                    let names: Vec<_> = choices.into_iter().map(|(name, _)| name).collect();
                    return Err(refused(format!(
                        "this item takes a value: one of {}",
                        names.join(", ")
                    )));
                }
                let value = check_edit(&descriptor, &path, flipped(live == Value::Bool(true)))
                    .map_err(refused)?;
                self.menus
                    .values
                    .fields(&descriptor)
                    .set(&descriptor, &path, value.clone(), &live)
                    .map_err(refused)?;
                self.session_mut().bind(vec![(
                    Entity::NONE,
                    Component {
                        position,
                        values: vec![Assignment { field, value }],
                    },
                )])?;
            }
        }
        let session = (self.play.as_mut()).map_or(&mut self.edit, |play| &mut play.session);
        if let Err(report) = self.menus.announce(session, position, item) {
            // The next guest is told the values as it loads, and would fail on this one again.
            self.menus.values = values_before;
            if report.fault.cursor.hook() == Some(HookName::Action) {
                self.history.blame_action();
            }
            return Err(report.into());
        }
        self.write_menu_values();
        self.keep_menu_values(position)
    }

    pub(crate) fn use_tool(&mut self, type_name: &str, input: ToolInput) -> Result<(), Error> {
        let (position, descriptor) = self.find_type(type_name)?;
        if descriptor.role != Role::Tool {
            return Err(refused(format!("`{type_name}` is not a tool")));
        }
        self.require_available(position)?;
        if input.phase == ToolPhase::Press {
            self.history.begin_gesture();
            self.menus.has_failed_stroke = false;
        } else if self.menus.has_failed_stroke {
            return Err(refused("the tool has failed in this stroke; press again"));
        }
        let result = self.step(&descriptor.label, |editor| {
            editor.perform(Entity::NONE, position, Call::Tool(input))
        });
        // A stroke is one step, so all of it goes. In play, the game is back at its checkpoint.
        if matches!(result, Err(Error::Fault(_))) && self.play.is_none() {
            self.menus.has_failed_stroke = true;
            self.cancel_gesture()?;
        }
        if input.phase == ToolPhase::Release || result.is_err() {
            self.history.end_gesture();
        }
        result
    }

    pub(crate) fn announce_scene_reset(&mut self) {
        // A fault switches its plugin off and is in the console.
        let _ = self
            .guarded(|editor| Ok(editor.menus.call_all(&mut editor.edit, &Call::SceneReset)?));
    }

    /// Keeps `on_editor_update` coming for as long as there is someone to get it.
    pub(crate) fn schedule_menu_update(&mut self) {
        let wanted =
            self.options.interactive && self.play.is_none() && !plugins(&self.edit).is_empty();
        self.menus.next_update = wanted.then(|| {
            self.menus
                .next_update
                .unwrap_or_else(|| Instant::now() + UPDATE_INTERVAL)
        });
    }

    pub(crate) fn update_menu_plugins(&mut self, now: Instant) {
        let Some(due) = self
            .menus
            .next_update
            .take()
            .filter(|_| self.play.is_none())
        else {
            return;
        };
        let dt = (now - due + UPDATE_INTERVAL).as_secs_f32();
        self.edit.drawn_mut().clear();
        self.edit.selection_mut().clone_from(&self.selection);
        // A fault switches its plugin off and is in the console.
        let _ = self.guarded(|editor| {
            Ok(editor
                .menus
                .call_all(&mut editor.edit, &Call::EditorUpdate(dt))?)
        });
    }
}

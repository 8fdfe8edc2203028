//! Menu plugins: their values, hooks and items.

mod values;

use std::sync::Arc;

use tenon_engine::{ResolvedComponent, Session};
use tenon_migrate::{check_edit, fit, value_in};
use tenon_scene::Record;
use tenon_schema::{
    Body, Call, Catalog, Entity, FastSet, Level, MenuRoot, MenuTarget, Path, Shape, TypeDescriptor,
    Value,
};

use self::values::MenuValues;
use crate::command::{Faulted, Result, refuse, refused};
use crate::console::Console;
use crate::files::Transaction;
use crate::session_inputs::set_attribute;
use crate::view::{Block, MenuEntry, MenuState};

/// Owns what menu plugins keep from one session to the next.
pub(crate) struct Menus {
    values: MenuValues,
    /// Rises each time that the values are written.
    revision: u64,
    /// The items whose enabled test failed when a menu last opened.
    disabled: FastSet<(MenuRoot, String)>,
    console: Console,
}

/// The menu plugins that are running, with their positions in the catalog.
pub(crate) fn plugins(session: &Session) -> Vec<(usize, Arc<TypeDescriptor>)> {
    let types = session.catalog().types().iter().cloned().enumerate();
    Vec::from_iter(types.filter(|(at, it)| it.role.is_menu() && session.is_available(*at)))
}

/// Runs one hook of every menu plugin.
pub(crate) fn call_all(session: &mut Session, call: &Call) -> Faulted {
    (plugins(session).into_iter())
        .try_for_each(|(position, _)| session.call(Entity::NONE, position, call.clone()))
}

impl Menus {
    pub(crate) fn new(project: &std::path::Path, console: Console) -> Self {
        Self {
            values: MenuValues::read(project),
            revision: 0,
            disabled: FastSet::default(),
            console,
        }
    }

    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    /// Commits `transaction` together with the values as `rewrite` has them.
    pub(crate) fn commit_rewritten(
        &mut self,
        mut transaction: Transaction,
        catalog: &Catalog,
        rewrite: impl Fn(&Record) -> Option<Record>,
    ) -> Result<()> {
        let values = self.values.rewritten(&mut transaction, catalog, rewrite)?;
        transaction.commit().map(|()| self.values = values)
    }

    /// Restores the values, runs `on_load`, then makes one change call for each item with a value.
    pub(crate) fn load(&mut self, session: &mut Session) -> Faulted {
        for (position, descriptor) in plugins(session) {
            let stored = self.values.fields(&descriptor);
            *stored = session.upgraded(position, stored)?.into_owned();
            let values = fit(&descriptor, stored, None).values;
            session.bind(vec![(Entity::NONE, ResolvedComponent { position, values })])?;
        }
        call_all(session, &Call::Load)?;
        for (position, descriptor) in plugins(session) {
            (0..descriptor.menu_items.len())
                .try_for_each(|item| self.announce(session, position, item))?;
        }
        Ok(())
    }

    /// Tells a plugin the value of one of its items.
    fn announce(&mut self, session: &mut Session, position: usize, item: usize) -> Faulted {
        let descriptor = session.catalog().types()[position].clone();
        match descriptor.menu_items[item].target {
            MenuTarget::Command(_) => return Ok(()),
            MenuTarget::Toggle(action) => {
                let is_on = self.values.toggle(&descriptor, action);
                session.call(Entity::NONE, position, Call::Toggle((action, is_on)))?;
            }
            MenuTarget::Field(_) => {}
        }
        session.call(Entity::NONE, position, Call::MenuDidChange(item as u32))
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

    /// If the type is a menu plugin, stores the attributes that it has now.
    pub(crate) fn keep_values(&mut self, session: &mut Session, position: usize) -> Result<()> {
        let descriptor = session.catalog().types()[position].clone();
        if !descriptor.role.is_menu() {
            return Ok(());
        }
        let live = session.get(Entity::NONE, position, false)?;
        let stored = self.values.fields(&descriptor);
        let (before, known) = (stored.clone(), fit(&descriptor, stored, None).values);
        for (field, value) in live.iter().flatten().enumerate() {
            let known = value_in(&descriptor, &known, field);
            stored
                .set_difference(&descriptor, field, known, value)
                .map_err(refused)?;
        }
        if *stored != before {
            self.write_values(session.catalog());
        }
        Ok(())
    }

    pub(crate) fn rename_values(&mut self, session: &Session) {
        let mut renamed = false;
        for (_, descriptor) in plugins(session) {
            renamed |= self.values.rename_to_current(&descriptor);
        }
        if renamed {
            self.write_values(session.catalog());
        }
    }

    fn write_values(&mut self, catalog: &Catalog) {
        self.revision += 1;
        if let Err(error) = self.values.write(catalog) {
            let text = format!("The menus' values cannot be kept for the next launch: {error}");
            self.console.say(Level::Warning, text);
        }
    }

    pub(crate) fn will_open(
        &mut self,
        session: &mut Session,
        root: MenuRoot,
        selection: &[Entity],
    ) -> Result<()> {
        self.disabled.clear();
        for (position, descriptor) in plugins(session) {
            *session.selection_mut() = selection.into();
            session.call(Entity::NONE, position, Call::MenuWillOpen(root))?;
            let items = descriptor
                .menu_items
                .iter()
                .zip(session.menu_enabled(position)?);
            let disabled = items.filter(|(_, enabled)| !enabled);
            self.disabled
                .extend(disabled.map(|(item, _)| (item.root, item.path.clone())));
            self.keep_values(session, position)?;
        }
        Ok(())
    }

    /// Sets a toggle or a choice. A command is left to the caller: this returns its type's position and its action.
    pub(crate) fn choose(
        &mut self,
        session: &mut Session,
        root: MenuRoot,
        path: &str,
        value: Option<Value>,
    ) -> Result<Option<(usize, u32)>> {
        let find_item = |(position, descriptor): (usize, Arc<TypeDescriptor>)| {
            let mut items = descriptor.menu_items.iter();
            let item = items.position(|it| it.root == root && it.path == path)?;
            Some((position, item, descriptor))
        };
        let Some((position, item, descriptor)) = plugins(session).into_iter().find_map(find_item)
        else {
            refuse!("there is no menu item {root:?}/{path}");
        };
        // A shortcut opens no menu, so the test runs here too.
        if session.menu_enabled(position)?.get(item) == Some(&false) {
            refuse!("{root:?}/{path} is disabled");
        }
        let values_before = self.values.clone();
        let flipped = |now: bool| value.clone().unwrap_or(Value::Bool(!now));
        match descriptor.menu_items[item].target {
            MenuTarget::Command(action) => return Ok(Some((position, action))),
            MenuTarget::Toggle(action) => {
                let Value::Bool(on) = flipped(self.values.toggle(&descriptor, action)) else {
                    refuse!("{root:?}/{path} is a toggle; its value is true or false");
                };
                self.values.set_toggle(&descriptor, action, on);
            }
            MenuTarget::Field(field) => {
                let (field, live) = (field as usize, session.get(Entity::NONE, position, false)?);
                let live = live.into_iter().flatten().nth(field).unwrap_or_default();
                let path = Path::field(&descriptor.fields[field].name);
                if value.is_none()
                    && let MenuState::Radio { choices, .. } = field_state(&descriptor, field, &live)
                {
                    let names: Vec<_> = choices.into_iter().map(|(name, _)| name).collect();
                    refuse!("this item takes a value: one of {}", names.join(", "));
                }
                let value = check_edit(&descriptor, &path, flipped(live == Value::Bool(true)))
                    .map_err(refused)?;
                self.values
                    .fields(&descriptor)
                    .set(&descriptor, &path, value.clone(), &live)
                    .map_err(refused)?;
                set_attribute(session, Entity::NONE, position, field, value)?;
            }
        }

        if let Err(report) = self.announce(session, position, item) {
            // The next guest is told the values as it loads, and would fail on this one again.
            self.values = values_before;
            return Err(report.into());
        }
        self.write_values(session.catalog());
        self.keep_values(session, position).map(|()| None)
    }
}

fn field_state(descriptor: &TypeDescriptor, field: usize, value: &Value) -> MenuState {
    if let (Shape::Defined(index), Value::String(chosen)) = (&descriptor.fields[field].shape, value)
        && let Body::Enum { variants, .. } = &descriptor.definitions[*index as usize].body
    {
        let choices = (variants.iter()).map(|it| (it.name.clone(), it.label.clone()));
        let (choices, chosen) = (choices.collect(), chosen.clone());
        return MenuState::Radio { choices, chosen };
    }
    MenuState::Toggle(*value == Value::Bool(true))
}

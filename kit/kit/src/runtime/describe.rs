//! A type's descriptor, and its instances' fields as values.

use tenon_schema::{
    Action, Assignment, Definition, ErasedField, Excerpt, ExcerptRequest, Field, MenuItem,
    MenuTarget, Packed, Shapes, SourceLine, Step, TypeDescriptor, Uncarried, Value, label_or,
    owned, pack_value, stored_plugin_name, unpack_value,
};

use super::{Pool, Row};
use crate::MenuInfo;
use crate::registry::AnyPlugin;

/// The fields that can be carried: the attributes, then the runtime state.
pub(crate) struct Columns {
    /// Each with its row in the type's table of fields.
    pub(crate) fields: Vec<(usize, Field)>,
    pub(crate) attributes: usize,
    definitions: Vec<Definition>,
}

impl Pool {
    pub(crate) fn columns(&self) -> &Columns {
        self.columns.get_or_init(|| {
            let infos = self.registration.info.fields;
            let mut shapes = Shapes::default();
            let described = infos
                .iter()
                .enumerate()
                .filter_map(|(row, info)| Some((row, info.describe(&mut shapes)?)));
            let mut fields: Vec<_> = described.collect();
            fields.sort_by_key(|(row, _)| infos[*row].is_state);
            let attributes = fields.partition_point(|(row, _)| !infos[*row].is_state);
            Columns {
                fields,
                attributes,
                definitions: shapes.finish(),
            }
        })
    }

    pub(crate) fn menus(&self) -> impl Iterator<Item = &'static MenuInfo> {
        let info = &self.registration.info;
        info.field_menus.iter().chain(info.action_menus)
    }

    /// The descriptor, given the attributes of a default instance.
    pub(crate) fn descriptor(&self, defaults: Vec<Value>) -> TypeDescriptor {
        let (info, (path, file, line)) = (&self.registration.info, self.registration.source);
        let columns = self.columns();
        let mut fields: Vec<Field> = columns
            .fields
            .iter()
            .map(|(_, field)| field.clone())
            .collect();
        let state = fields.split_off(columns.attributes);
        fields
            .iter_mut()
            .zip(defaults)
            .for_each(|(field, default)| field.default = default);
        let field_item = |menu: &MenuInfo| {
            let index = fields
                .iter()
                .position(|field| field.name == menu.member)
                .expect("a menu item's field");
            menu_item(menu, MenuTarget::Field(index as u32))
        };
        let action_item = |menu: &MenuInfo| {
            let index = info
                .actions
                .iter()
                .position(|action| action.name == menu.member)
                .expect("a menu item's function");
            let target = if info.actions[index].takes_state {
                MenuTarget::Toggle
            } else {
                MenuTarget::Command
            };
            menu_item(menu, target(index as u32))
        };
        let uncarried = info.fields.iter().filter(|field| field.shape.is_none());
        let actions = info.actions.iter().map(|action| Action {
            name: action.name.into(),
            was: owned(action.was),
            label: label_or(action.label, action.name),
            tooltip: action.tooltip.into(),
        });
        TypeDescriptor {
            name: self.name.into(),
            was: Vec::from_iter(info.was.iter().map(|was| stored_plugin_name(was).into())),
            label: label_or(info.label, self.name.trim_start_matches("plugins::")),
            tooltip: info.tooltip.into(),
            path: path.into(),
            source: Some(SourceLine {
                file: file.into(),
                line,
            }),
            role: info.role,
            version: info.version,
            migrates: info.migrate.is_some(),
            menu_items: info
                .field_menus
                .iter()
                .map(field_item)
                .chain(info.action_menus.iter().map(action_item))
                .collect(),
            fields,
            state,
            uncarried: uncarried
                .map(|f| Uncarried {
                    name: f.name.into(),
                    type_name: f.type_name.into(),
                })
                .collect(),
            definitions: columns.definitions.clone(),
            actions: actions.collect(),
        }
    }
}

fn menu_item(menu: &MenuInfo, target: MenuTarget) -> MenuItem {
    MenuItem {
        root: menu.root,
        path: menu.path.into(),
        shortcut: menu.shortcut.into(),
        tooltip: menu.tooltip.into(),
        persist: menu.persist,
        target,
    }
}

/// The field in row `index` of a type's table, which [`Columns`] lists.
#[inline]
pub(crate) fn carried(plugin: &mut dyn AnyPlugin, index: usize) -> &mut dyn Packed {
    plugin
        .field(index)
        .expect("a field for each row of the table")
}

impl Row<'_> {
    pub(crate) fn save(self, column: usize, out: &mut Vec<u8>) {
        let (index, _) = self.pool.columns().fields[column];
        self.with(|plugin| carried(plugin, index).save(out));
    }

    pub(crate) fn load(self, column: usize, input: &mut &[u8]) {
        let (index, _) = self.pool.columns().fields[column];
        self.with(|plugin| carried(plugin, index).load(input));
    }

    pub(crate) fn packed_attributes(self) -> Vec<u8> {
        let mut bytes = Vec::new();
        (0..self.pool.columns().attributes).for_each(|column| self.save(column, &mut bytes));
        bytes
    }

    pub(crate) fn value_of(self, column: usize) -> Value {
        let columns = self.pool.columns();
        let (_, field) = &columns.fields[column];
        let mut bytes = Vec::new();
        self.save(column, &mut bytes);
        match unpack_value(&field.shape, &columns.definitions, &mut bytes.as_slice()) {
            Ok(value) => value,
            // Runtime state is read only to be shown, which must not end the game.
            Err(_) if column >= columns.attributes => Value::Null,
            Err(error) => panic!(
                "`{}.{}` cannot be read: {error}",
                self.pool.name, field.name
            ),
        }
    }

    pub(crate) fn excerpt(self, request: &ExcerptRequest) -> Option<Excerpt> {
        let columns = self.pool.columns();
        let Step::Key(name) = request.path.0.first()? else {
            return None;
        };
        let (index, field) = columns
            .fields
            .iter()
            .find(|(_, field)| field.name == *name)?;
        self.with(|plugin| {
            let source = ErasedField(carried(plugin, *index));
            request.answer(&source, &field.shape, &columns.definitions)
        })
    }

    pub(crate) fn values(self, with_state: bool) -> Vec<Value> {
        let columns = self.pool.columns();
        let count = if with_state {
            columns.fields.len()
        } else {
            columns.attributes
        };
        (0..count).map(|column| self.value_of(column)).collect()
    }

    pub(crate) fn assign(self, assignment: &Assignment) {
        self.with(|plugin| assign(self.pool, plugin, assignment));
    }
}

/// Sets one attribute of an instance of the pool's type.
pub(super) fn assign(pool: &Pool, plugin: &mut dyn AnyPlugin, assignment: &Assignment) {
    let columns = pool.columns();
    let (index, field) = &columns.fields[assignment.field as usize];
    let mut bytes = Vec::new();
    if let Err(error) = pack_value(
        &field.shape,
        &columns.definitions,
        &assignment.value,
        &mut bytes,
    ) {
        panic!("`{}.{}` cannot be set: {error}", pool.name, field.name);
    }
    carried(plugin, *index).load(&mut bytes.as_slice());
}

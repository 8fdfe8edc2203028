//! Descriptors as JSON, for people and for scripts.

use serde_json::{Value as Json, json};
use tenon_scene::to_json;
use tenon_schema::{
    Body, Catalog, Definition, Field, MenuItem, MenuTarget, Role, Shape, TypeDescriptor,
};

/// The plugins' types, and the built-in ones.
pub fn catalog(catalog: &Catalog) -> Json {
    let (builtins, plugins) = (catalog.builtin_types(), catalog.plugin_types());
    json!({
        "types": each(plugins, |descriptor| plugin(descriptor)),
        "builtins": each(builtins, |descriptor| plugin(descriptor)),
    })
}

fn plugin(it: &TypeDescriptor) -> Json {
    let (role, shelf) = match it.role {
        Role::Component => ("component", None),
        Role::Kind(shelf) => ("kind", Some(format!("{shelf:?}"))),
        Role::Resource => ("resource", None),
        Role::Event => ("event", None),
        Role::Menu => ("menu", None),
        Role::Tool => ("tool", None),
        Role::Data => ("data", None),
    };
    let known = &it.definitions;
    let mut json = said(json!({
        "name": it.name,
        "was": it.was,
        "label": it.label,
        "tooltip": it.tooltip,
        "role": role,
        "shelf": shelf,
        "path": it.path,
        "source": it.source.as_ref().map(|at| json!({ "file": at.file, "line": at.line })),
        "version": it.version,
        "migrates": it.migrates,
        "state": each(&it.state, |state| {
            said(json!({ "name": state.name, "was": state.was, "type": state.shape.name(known) }))
        }),
        "uncarried": each(&it.uncarried, |lost| json!({ "name": lost.name, "type": lost.type_name })),
        "definitions": each(known, |defined| definition(defined, known)),
    }));
    json["fields"] = each(&it.fields, |it| field(it, known));
    json["actions"] = each(&it.actions, |action| {
        said(json!({
            "name": action.name,
            "id": format!("{}.{}", it.name, action.name),
            "was": action.was,
            "label": action.label,
            "tooltip": action.tooltip,
        }))
    });
    json["menus"] = each(&it.menu_items, |item| menu_item(item, it));
    json
}

fn field(it: &Field, known: &[Definition]) -> Json {
    let hints = &it.hints;
    let range = hints.range.filter(|_| !it.is_required()).map(|range| {
        said(json!({ "min": range.min, "max": range.max, "excludes_max": range.excludes_max }))
    });
    let mut json = said(json!({
        "name": it.name,
        "was": it.was,
        "type": it.shape.name(known),
        "label": hints.label,
        "tooltip": hints.tooltip,
        "range": range,
        "step": hints.step,
        "unit": hints.unit,
        "multiline": hints.multiline,
        "read_only": hints.read_only,
        "required": it.is_required(),
        "hidden": hints.hidden,
        "group": hints.group,
        "category": hints.category,
    }));
    json["default"] = to_json(&it.default);
    json
}

fn definition(it: &Definition, known: &[Definition]) -> Json {
    match &it.body {
        Body::Struct(fields) => {
            json!({ "name": it.name, "fields": each(fields, |it| field(it, known)) })
        }
        Body::Enum { variants, default } => json!({
            "name": it.name,
            "default": to_json(default),
            "variants": each(variants, |variant| said(json!({
                "name": variant.name,
                "was": variant.was,
                "label": variant.label,
                "type": variant.data.as_ref().map(|shape| shape.name(known)),
            }))),
        }),
    }
}

fn menu_item(item: &MenuItem, owner: &TypeDescriptor) -> Json {
    let action = |index: u32| &owner.actions[index as usize].name;
    let (kind, key, member) = match item.target {
        MenuTarget::Command(index) => ("command", "action", action(index)),
        MenuTarget::Toggle(index) => ("toggle", "action", action(index)),
        MenuTarget::Field(index) => match &owner.fields[index as usize] {
            field if field.shape == Shape::Bool => ("toggle", "field", &field.name),
            field => ("radio", "field", &field.name),
        },
    };
    let mut json = said(json!({
        "root": format!("{:?}", item.root),
        "path": item.path,
        "kind": kind,
        key: member,
        "shortcut": item.shortcut,
        "tooltip": item.tooltip,
    }));
    json["persist"] = item.persist.into();
    json
}

fn each<T>(items: &[T], describe: impl Fn(&T) -> Json) -> Json {
    items.iter().map(describe).collect()
}

/// An object without the keys that are null, false or empty, which would bury the rest.
fn said(mut object: Json) -> Json {
    let silent = [Json::Null, json!(false), json!(""), json!([])];
    if let Some(entries) = object.as_object_mut() {
        entries.retain(|_, value| !silent.contains(value));
    }
    object
}

//! The core's view as JSON.

use anyhow::Result;
use serde_json::{Map, Value as Json, json};
use tenon_build::Diagnostic;
use tenon_core::{
    Block, Console, MenuState, MissingFile, Origin, Outline, PlayState, Referrer, SceneStatus,
    Shown, View,
};
use tenon_engine::FaultReport;
use tenon_scene::to_json;
use tenon_schema::{Attribute, Cut, Element, Entity, Excerpt, Marker, MarkerShape, Path, Role};

use super::names;

pub fn status(view: &View) -> Json {
    let (scene, play, build) = (&view.scene, &view.play, &view.build);
    let (state, report) = match &play.state {
        PlayState::Editing => ("editing", None),
        PlayState::Playing => ("playing", None),
        PlayState::Paused => ("paused", None),
        PlayState::Faulted(report) => ("faulted", Some(fault(report))),
    };
    let switched_off =
        (build.switched_off.iter()).map(|(name, report)| (name.clone(), fault(report)));
    let stages = (build.stages.iter())
        .map(|(name, time)| json!({ "name": name, "seconds": time.as_secs_f64() }));
    let shortcuts = build.shortcuts.iter().map(|it| {
        let shown = json!({ "used": it.unused_because.is_none(), "reason": it.unused_because });
        (it.name.to_owned(), shown)
    });
    let usage = view.usage.iter().map(|(name, usage)| {
        let seconds = usage.frame_time.as_secs_f64();
        let shown = json!({ "instances": usage.instances, "seconds": seconds });
        (name.clone(), shown)
    });
    let grants = (build.unapproved_grants.iter()).map(|dir| dir.to_string_lossy());
    json!({
        "revision": build.revision,
        "build": {
            "building": build.building,
            "rebuild_on_save": build.rebuild_on_save,
            "failure": build.failure,
            "diagnostics": diagnostics(&build.diagnostics),
            "compiler": build.compiler,
            "stages": Json::from_iter(stages),
            "shortcuts": Map::from_iter(shortcuts),
            "switched_off": Map::from_iter(switched_off),
            "unapproved_grants": Json::from_iter(grants),
        },
        "scene": document(scene),
        "documents": Json::from_iter(view.documents.iter().map(document)),
        "play": { "state": state, "frame": play.frame, "tuned": play.tuned, "fault": report },
        "selection": ids(&view.selection),
        "usage": Map::from_iter(usage),
        "guest_memory": view.guest_memory,
    })
}

fn document(scene: &SceneStatus) -> Json {
    json!({
        "id": scene.id.0,
        "path": scene.path,
        "unsaved": scene.unsaved,
        "changed_on_disk": scene.changed_on_disk,
        "problem": scene.problem,
        "can_recover": scene.can_recover,
        "undo": scene.undo,
        "redo": scene.redo,
    })
}

/// Every entity, as the hierarchy lists them.
pub fn entities(outline: &Outline) -> Json {
    let mut rows = Vec::new();
    let mut waiting: Vec<Entity> = outline.roots().iter().rev().copied().collect();
    while let Some(id) = waiting.pop() {
        let Some(node) = outline.get(id) else {
            continue;
        };
        waiting.extend(node.children.iter().rev());
        let (origin, prefab) = match node.origin {
            Origin::Document => ("document", None),
            Origin::Prefab(path) => ("prefab", Some(path)),
            Origin::InPrefab => ("in_prefab", None),
            Origin::Spawned => ("spawned", None),
        };
        rows.push(json!({
            "id": id.to_string(),
            "name": node.name,
            "parent": node.parent.map(|parent| parent.to_string()),
            "origin": origin,
            "prefab": prefab,
        }));
    }
    json!({ "entities": rows })
}

pub fn files(view: &View) -> Json {
    let folders = view.folders.descendants().skip(1).map(|it| it.path());
    json!({ "files": *view.files, "folders": Json::from_iter(folders) })
}

pub fn referrers(referrers: &[Referrer]) -> Json {
    let referrer =
        |it: &Referrer| json!({ "file": it.file, "entity": it.entity, "place": it.place });
    json!({ "referrers": Json::from_iter(referrers.iter().map(referrer)) })
}

pub fn missing(missing: &[MissingFile]) -> Json {
    let file = |it: &MissingFile| json!({ "path": it.path, "references": it.references, "found": it.found });
    json!({ "missing": Json::from_iter(missing.iter().map(file)) })
}

pub fn inspected(components: &[Block]) -> Json {
    json!({ "components": blocks(components) })
}

pub fn panels(all: &[Block]) -> Json {
    let is_resource = |block: &&Block| block.descriptor.iter().any(|it| it.role == Role::Resource);
    let (resources, panels): (Vec<_>, Vec<_>) = all.iter().partition(is_resource);
    json!({ "panels": blocks(panels), "resources": blocks(resources) })
}

pub fn page(page: &Excerpt) -> Json {
    json!({ "value": to_json(&page.value), "first": page.first, "cut": cuts(&page.cuts) })
}

fn cuts(cuts: &[Cut]) -> Json {
    let cut = |cut: &Cut| json!({ "field": cut.path.to_string(), "total": cut.total });
    cuts.iter().map(cut).collect()
}

fn blocks<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> Json {
    blocks.into_iter().map(block).collect()
}

fn block(block: &Block) -> Json {
    let columns = block.descriptor.iter().flat_map(|it| it.columns());
    let mut values =
        (columns.zip(&block.values)).map(|(field, value)| (field.name.clone(), to_json(value)));
    let attributes = block.descriptor.as_ref().map_or(0, |it| it.fields.len());
    let paths = |paths: &[Path]| Json::from_iter(paths.iter().map(Path::to_string));
    let unused = block.unused.iter().map(|it| {
        json!({ "field": it.path.to_string(), "value": to_json(&it.value), "reason": it.reason.to_string() })
    });
    let flags = (block.flags.iter())
        .map(|(path, text)| json!({ "field": path.to_string(), "message": text }));
    let is_serialized = |name: &str| {
        (block.descriptor.iter()).any(|it| {
            (it.state.iter())
                .any(|field| field.name == name && field.is_serialized(&it.definitions))
        })
    };
    json!({
        "type": block.type_name,
        "available": block.descriptor.is_some(),
        "value": Map::from_iter(values.by_ref().take(attributes)),
        "state": Map::from_iter(values.filter(|(name, _)| !is_serialized(name))),
        "cut": cuts(&block.cuts),
        "set": paths(&block.set),
        "tuned": paths(&block.tuned),
        "unused": Json::from_iter(unused),
        "flags": Json::from_iter(flags),
        "hidden": paths(&block.hidden),
        "layout": block.layout.as_ref().map(|it| layout(it)),
        "from_prefab": block.from_prefab,
        "removable": block.removable,
    })
}

fn layout(elements: &[Element]) -> Json {
    elements.iter().map(element).collect()
}

fn element(element: &Element) -> Json {
    match element {
        Element::Label(text) => json!({ "label": text }),
        Element::Heading(text) => json!({ "heading": text }),
        Element::Separator => json!("separator"),
        Element::Row(inner) => json!({ "row": layout(inner) }),
        Element::List(inner) => json!({ "list": layout(inner) }),
        Element::Table { columns, rows } => {
            json!({ "table": columns, "rows": Json::from_iter(rows.iter().map(|it| layout(it))) })
        }
        Element::Button { label, set, action } => {
            let mut button = json!({ "button": label });
            if let Some((path, value)) = set {
                button["field"] = path.to_string().into();
                button["value"] = to_json(value);
            }
            if let Some(action) = action {
                button["action"] = action.as_str().into();
            }
            button
        }
        Element::Field(path) => json!({ "field": path.to_string() }),
        Element::Attributes => json!("attributes"),
        Element::Picture { path, height } => json!({ "picture": path, "height": height }),
        Element::Plot { label, values } => json!({ "plot": label, "values": plain(values) }),
    }
}

pub fn menus(view: &View) -> Json {
    let items = view.menus.iter().map(|entry| {
        let mut item = match &entry.state {
            MenuState::Command => json!({ "kind": "command" }),
            MenuState::Toggle(on) => json!({ "kind": "toggle", "value": on }),
            MenuState::Radio { choices, chosen } => {
                let names = Json::from_iter(choices.iter().map(|(name, _)| name.as_str()));
                json!({ "kind": "radio", "value": chosen, "choices": names })
            }
        };
        item["path"] = format!("{:?}/{}", entry.item.root, entry.item.path).into();
        item["plugin"] = entry.plugin.as_str().into();
        item["enabled"] = entry.enabled.into();
        item["shortcut"] = entry.item.normal_shortcut().into();
        item
    });
    json!({ "menus": Json::from_iter(items) })
}

pub fn handles(shown: &Shown, name: &str) -> Result<Json> {
    let entity = names::entity(&shown.view.outline, name)?;
    let world_from_local = shown.stage.world_from_local(entity).unwrap_or_default();
    let all_drawn = shown.view.markers.get(&entity).into_iter().flatten();
    let handles = all_drawn.flat_map(|drawn| {
        drawn.handles.iter().map(|handle| {
            json!({
                "type": drawn.type_name,
                "field": handle.path.to_string(),
                "value": plain(&handle.position),
                "world": plain(&world_from_local.transform_point3(handle.position)),
            })
        })
    });
    Ok(json!({ "handles": Json::from_iter(handles) }))
}

/// An entity's editor representation, or else what hooks drew in the last frame.
pub fn markers(view: &View, name: Option<&str>) -> Result<Json> {
    let markers: Json = match name {
        Some(name) => {
            let drawn = view.markers.get(&names::entity(&view.outline, name)?);
            let markers = drawn.into_iter().flatten().flat_map(|it| &it.markers);
            markers.map(marker).collect()
        }
        None => view.drawn.iter().map(marker).collect(),
    };
    Ok(json!({ "markers": markers }))
}

fn marker(marker: &Marker) -> Json {
    let mut json = match &marker.shape {
        MarkerShape::Icon(icon) => json!({ "icon": format!("{icon:?}") }),
        MarkerShape::Point(point) => json!({ "point": plain(point) }),
        MarkerShape::Polyline(points) => json!({ "polyline": plain(points) }),
        MarkerShape::Text((point, text)) => json!({ "text": text, "at": plain(point) }),
        MarkerShape::Handle(field) => json!({ "handle": field }),
    };
    json["color"] = plain(&marker.color);
    json
}

/// Takes the messages out of the console.
pub fn console(console: &Console) -> Json {
    let taken = std::mem::take(&mut console.lock().list);
    let messages = taken.into_iter().map(|message| {
        json!({
            "level": format!("{:?}", message.level).to_lowercase(),
            "text": message.text,
            "file": message.source.as_ref().map(|at| &at.file),
            "line": message.source.as_ref().map(|at| at.line),
            "entity": message.entity.map(|id| id.to_string()),
            "count": message.count,
        })
    });
    json!({ "messages": Json::from_iter(messages) })
}

pub fn diagnostics(diagnostics: &[Diagnostic]) -> Json {
    let each = diagnostics.iter().map(|it| {
        json!({
            "level": it.level,
            "file": it.file.to_string_lossy(),
            "line": it.line,
            "column": it.column,
            "message": it.message,
            "rendered": it.rendered,
        })
    });
    each.collect()
}

pub fn fault(report: &FaultReport) -> Json {
    json!({
        "type": report.type_name,
        "entity": report.entity.as_ref().map(|(id, _)| id.to_string()),
        "hook": report.hook,
        "message": report.fault.to_string(),
    })
}

pub fn ids(entities: &[Entity]) -> Json {
    entities.iter().map(Entity::to_string).collect()
}

fn plain(value: &impl Attribute) -> Json {
    to_json(&value.to_value())
}

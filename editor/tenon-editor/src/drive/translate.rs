//! Turns a request into the core's command.

use anyhow::{Context, Result, bail, ensure};
use tenon_core::{Command, DocumentId, Edit, PlayState, Shown, Spawnable, Target, View};
use tenon_migrate::Locate;
use tenon_schema::glam::{Quat, Vec3};
use tenon_schema::{Entity, PageRange, Path, ToolHit, ToolInput, ToolPhase, Transform, Value};
use tenon_stage::{Ray, Stage};

use super::names;
use super::request::{Named, Phase, Request, Several, Spawn};

/// The command for `request`, with its names looked up in what is `shown` now.
pub fn command(request: Request, shown: &mut Shown) -> Result<Command> {
    let view = &shown.view;
    let one = |name: Named| names::entity(&view.outline, &name);
    let maybe = |name: Option<Named>| name.map(one).transpose();
    let several = |names: Several| match names {
        Several::One(name) => Ok(vec![one(name)?]),
        Several::Many(names) => names.into_iter().map(one).collect::<Result<_>>(),
    };
    let target = |entity: Option<Named>, type_name: String| -> Result<Target> {
        let is_data = view
            .scene
            .path
            .as_deref()
            .is_some_and(tenon_scene::is_data_file);
        let is_on_entities = (view.catalog.get(&type_name))
            .is_some_and(|it| it.role.is_on_entities() && !(it.is_in_files() && is_data));
        ensure!(
            entity.is_some() || !is_on_entities,
            "missing key `entity`: which {type_name} is meant?"
        );
        let entity = maybe(entity)?.unwrap_or(Entity::NONE);
        Ok(Target::new(entity, type_name))
    };
    let edit = |entity, type_name, field: String, edit| -> Result<Command> {
        Ok(Command::Edit {
            target: target(entity, type_name)?,
            path: field.parse()?,
            edit,
        })
    };

    Ok(match request {
        Request::Build {} => Command::Build,
        Request::Wait { revision } => Command::Wait { revision },
        Request::CancelBuild {} => Command::CancelBuild,
        Request::RebuildOnSave { on } => Command::RebuildOnSave(on),
        Request::Trust {} => Command::Trust,
        Request::ApproveGrants {} => Command::ApproveGrants,
        Request::NewComponent { name } => Command::NewComponent { name },

        Request::Spawn(spawn) => Command::Spawn {
            what: spawnable(&spawn)?,
            name: spawn.name,
            parent: maybe(spawn.parent)?,
            at: spawn.at.map(point).transpose()?,
        },
        Request::Delete { entity } => Command::Delete(several(entity)?),
        Request::Duplicate { entity } => Command::Duplicate(several(entity)?),
        Request::Copy { entity } => Command::Copy(several(entity)?),
        Request::Paste { text, parent } => Command::Paste {
            text,
            parent: maybe(parent)?,
        },
        Request::Rename { entity, name } => Command::Rename {
            entity: one(entity)?,
            name,
        },
        Request::Reparent {
            entity,
            parent,
            before,
        } => Command::Reparent {
            entities: several(entity)?,
            parent: maybe(parent)?,
            before: maybe(before)?,
        },
        Request::Place {
            entity,
            translation,
            rotation,
            scale,
        } => {
            let entity = one(entity)?;
            let now =
                Transform::from_affine(shown.stage.world_from_local(entity).unwrap_or_default());
            let world = Transform {
                translation: translation.map_or(Ok(now.translation), point)?,
                rotation: rotation.map_or(now.rotation, Quat::from_array),
                scale: scale.map_or(Ok(now.scale), point)?,
            };
            Command::Place { entity, world }
        }
        Request::Select { entity } => Command::Select(several(entity)?),

        Request::Add { entity, r#type } => Command::Add(target(Some(entity), r#type)?),
        Request::Remove { entity, r#type } => Command::Remove(target(Some(entity), r#type)?),
        Request::Get { entity, r#type } => Command::Get(target(entity, r#type)?),
        Request::Page {
            entity,
            r#type,
            field,
            first,
            count,
        } => Command::GetPage {
            target: target(entity, r#type)?,
            path: field.parse()?,
            range: PageRange { first, count },
        },
        Request::Set {
            entity,
            r#type,
            field,
            value,
        } => {
            let value = with_references(value.0, &r#type, &field.parse()?, view)?;
            edit(entity, r#type, field, Edit::Set(value))?
        }
        Request::Unset {
            entity,
            r#type,
            field,
        } => edit(entity, r#type, field, Edit::Unset)?,
        Request::Apply {
            entity,
            r#type,
            field,
        } => edit(entity, r#type, field, Edit::ApplyToPrefab)?,
        Request::InsertItem {
            entity,
            r#type,
            field,
            index,
        } => edit(entity, r#type, field, Edit::InsertItem(index))?,
        Request::RemoveItem {
            entity,
            r#type,
            field,
            index,
        } => edit(entity, r#type, field, Edit::RemoveItem(index))?,
        Request::MoveItem {
            entity,
            r#type,
            field,
            from,
            to,
        } => edit(entity, r#type, field, Edit::MoveItem(from, to))?,
        Request::InsertKey {
            entity,
            r#type,
            field,
            key,
        } => edit(entity, r#type, field, Edit::InsertKey(key))?,
        Request::RemoveKey {
            entity,
            r#type,
            field,
            key,
        } => edit(entity, r#type, field, Edit::RemoveKey(key))?,
        Request::RenameKey {
            entity,
            r#type,
            field,
            from,
            to,
        } => edit(entity, r#type, field, Edit::RenameKey(from, to))?,
        Request::TakeUnused {
            entity,
            r#type,
            field,
            from,
        } => edit(entity, r#type, field, Edit::TakeUnused(from.parse()?))?,
        Request::DiscardUnused {
            entity,
            r#type,
            field,
        } => edit(entity, r#type, field, Edit::DiscardUnused)?,
        Request::MoveHandle {
            entity,
            r#type,
            field,
            to,
        } => Command::MoveHandle {
            target: target(Some(entity), r#type)?,
            path: field.parse()?,
            to: point(to)?,
        },
        Request::Action { entity, name } => {
            let parts = name.split_once('.');
            let (type_name, action) =
                parts.with_context(|| format!("{name:?} must be like \"Type.action\""))?;
            Command::Action {
                target: target(entity, type_name.into())?,
                action: action.into(),
            }
        }

        Request::Batch { commands } => {
            let commands = commands.into_iter().map(|it| command(it, shown));
            Command::Batch(commands.collect::<Result<_>>()?)
        }
        Request::BeginGesture {} => Command::BeginGesture,
        Request::EndGesture {} => Command::EndGesture,
        Request::CancelGesture {} => Command::CancelGesture,
        Request::Undo {} => Command::Undo,
        Request::Redo {} => Command::Redo,

        Request::Save { overwrite } => Command::Save { overwrite },
        Request::SaveAs { path } => Command::SaveAs { path },
        Request::Open { path, discard } => Command::Open { path, discard },
        Request::NewScene { discard } => Command::NewScene { discard },
        Request::OpenBeside { path } => Command::OpenBeside { path },
        Request::Activate { document } => Command::Activate(DocumentId(document)),
        Request::Close { document, discard } => Command::Close {
            document: document.map_or(view.scene.id, DocumentId),
            discard,
        },
        Request::Recover { accept } => Command::Recover(accept),
        Request::MakePrefab { entity, path } => Command::MakePrefab {
            entity: one(entity)?,
            path,
        },
        Request::Unpack { entity } => Command::Unpack(one(entity)?),
        Request::FitCollider { entity } => Command::FitCollider(one(entity)?),
        Request::NewData { r#type, path } => Command::NewData {
            type_name: r#type,
            path,
        },
        Request::MoveAsset { from, to } => Command::MoveAsset { from, to },
        Request::Import { files, folder } => Command::ImportFiles {
            files,
            folder: folder.unwrap_or("assets".into()),
        },
        Request::NewFolder { path } => Command::NewFolder { path },
        Request::Referrers { path } => Command::Referrers { path },
        Request::DeleteAsset { path, force } => Command::DeleteAsset { path, force },
        Request::MissingFiles {} => Command::MissingFiles,
        Request::Relink { from, to } => Command::Relink { from, to },
        Request::Migrate { dry_run } => Command::Migrate { dry_run },

        Request::Play {} => Command::Play,
        Request::Replay { path } => Command::Replay(path),
        Request::SaveRecording { path } => Command::SaveRecording(path),
        Request::Input { events } => {
            let is_playing = view.play.state != PlayState::Editing;
            ensure!(is_playing, "the game is not playing");
            Command::Input(events.into_iter().map(Into::into).collect())
        }
        Request::Pause {} => Command::Pause,
        Request::Step { frames } => Command::Step {
            frames: frames.unwrap_or(1),
        },
        Request::Stop {} => Command::Stop,
        Request::SwitchOffFaulty {} => Command::SwitchOffFaulty,
        Request::KeepTuned {} => Command::KeepTuned,

        Request::Menu { path, value } => {
            let (root, path) = names::menu_item(&path)?;
            let value = value.map(|json| json.0);
            Command::Menu { root, path, value }
        }
        Request::Tool {
            r#type,
            phase,
            origin,
            direction,
        } => Command::Tool {
            type_name: r#type,
            input: tool_input(phase, origin, direction, &mut shown.stage)?,
        },

        Request::Status {}
        | Request::Entities {}
        | Request::Inspect { .. }
        | Request::Describe {}
        | Request::Menus {}
        | Request::Handles { .. }
        | Request::Markers { .. }
        | Request::Files {}
        | Request::Console {}
        | Request::Remote { .. }
        | Request::RemoteDisconnect { .. }
        | Request::RemoteStop {}
        | Request::Screenshot { .. } => bail!("a batch holds only commands that edit"),
    })
}

fn spawnable(spawn: &Spawn) -> Result<Spawnable> {
    let primitive = (spawn.primitive.clone()).map(|name| names::variant("primitive", name));
    let light = (spawn.light.clone()).map(|name| names::variant("light", name));
    let choices = [
        spawn.kind.clone().map(Spawnable::Kind),
        primitive.transpose()?.map(Spawnable::Primitive),
        light.transpose()?.map(Spawnable::Light),
        spawn.camera.then_some(Spawnable::Camera),
        spawn.model.clone().map(Spawnable::Model),
        spawn.node.clone().map(Spawnable::Node),
        spawn.prefab.clone().map(Spawnable::Prefab),
    ];
    let mut chosen = choices.into_iter().flatten();
    let what = chosen.next().unwrap_or(Spawnable::Empty);
    ensure!(
        chosen.next().is_none(),
        "give only one of `kind`, `primitive`, `light`, `camera`, `model`, `node` and `prefab`"
    );
    Ok(what)
}

/// An unknown type or field is left for the core to refuse.
fn with_references(mut value: Value, type_name: &str, path: &Path, view: &View) -> Result<Value> {
    if let Some(descriptor) = view.catalog.get(type_name)
        && let Ok(place) = path.locate(descriptor)
    {
        let known = &descriptor.definitions;
        names::references(&mut value, place.shape, known, &view.outline)?;
    }
    Ok(value)
}

fn point(lanes: [f32; 3]) -> Result<Vec3> {
    Some(Vec3::from(lanes))
        .filter(|point| point.is_finite())
        .context("a coordinate is too large for an f32")
}

fn tool_input(
    phase: Phase,
    origin: [f32; 3],
    direction: [f32; 3],
    stage: &mut Stage,
) -> Result<ToolInput> {
    let origin = point(origin)?;
    let direction = point(direction)?.try_normalize();
    let direction = direction.context("`direction` has no length")?;
    stage.finish_loading();
    let hit = stage.pick(Ray { origin, direction });
    Ok(ToolInput {
        phase: match phase {
            Phase::Press => ToolPhase::Press,
            Phase::Drag => ToolPhase::Drag,
            Phase::Release => ToolPhase::Release,
        },
        origin,
        direction,
        hit: hit.map(|hit| ToolHit {
            entity: hit.entity,
            point: hit.point,
            normal: hit.normal,
        }),
    })
}

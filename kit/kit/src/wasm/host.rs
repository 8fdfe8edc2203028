//! The WIT's imports as a `Host`, with a mirror of the host's space.

use glam::Vec3;
use tenon_schema::*;

use super::forward::{AsArgument, call_imports};
use super::{Wire, from_host, scene};

/// Transforms cross in runs of at most this many, so that each stays in the processor's cache.
const MAX_RUN_LEN: usize = 1024;

#[derive(Default)]
pub(super) struct WasmHost {
    /// The host has every change to the mirror up to here.
    pushed: Stamp,
}

impl WasmHost {
    pub(super) fn pull(&mut self, mirror: &mut Space) {
        from_host::<Changes>(scene::read_changes()).apply(mirror);
        self.pushed = mirror.stamp();
    }

    pub(super) fn flush(&mut self, mirror: &Space) {
        for moved in mirror.moved_since(self.pushed) {
            for (run, first) in mirror.transforms()[moved.clone()]
                .chunks(MAX_RUN_LEN)
                .zip(moved.step_by(MAX_RUN_LEN))
            {
                scene::write_transforms(first as Slot, bytemuck::cast_slice(run));
            }
        }
        self.pushed = mirror.stamp();
    }
}

impl GameHost for WasmHost {
    with_game_calls!(call_imports);
}

impl PhysicsHost for WasmHost {
    with_physics_calls!(call_imports);
}

impl TweenHost for WasmHost {
    with_tween_calls!(call_imports);
}

impl Host for WasmHost {
    with_scene_calls!(call_imports);

    fn spawn(&mut self, space: &mut Space, name: &str) -> Result<Entity, HostError> {
        let (id, slot) = scene::spawn(name).map_err(from_host::<HostError>)?;
        space.link(slot, Entity(id), Space::NO_SLOT);
        Ok(Entity(id))
    }

    fn instantiate(&mut self, space: &mut Space, prefab: &str) -> Result<Spawned, HostError> {
        let spawned = scene::instantiate(prefab).map_err(from_host::<HostError>)?;
        let changes: Changes = from_host(spawned.changes);
        changes.apply(space);
        Ok(Spawned {
            root: Entity(spawned.root),
            entities: changes.entities().collect(),
            bindings: from_host(spawned.bindings),
        })
    }

    fn destroy(&mut self, space: &mut Space, entity: Entity) -> Vec<Entity> {
        let doomed: Vec<Entity> = match scene::destroy_leaf(entity.0) {
            true => vec![entity],
            false => from_host(scene::destroy(entity.0)),
        };
        for &entity in &doomed {
            space.doom(space.slot(entity).expect("the mirror has every entity"));
        }
        doomed
    }

    fn set_parent(
        &mut self,
        space: &mut Space,
        entity: Entity,
        parent: Option<Entity>,
    ) -> Result<(), HostError> {
        scene::set_parent(entity.0, parent.into_wit()).map_err(from_host::<HostError>)?;
        let parent = parent
            .and_then(|parent| space.slot(parent))
            .unwrap_or(Space::NO_SLOT);
        space.link(
            space.slot(entity).expect("the mirror has every entity"),
            entity,
            parent,
        );
        Ok(())
    }

    fn builtin(&mut self, space: &Space, entity: Entity, layout: &str) -> Option<Vec<u8>> {
        // The mirror's transforms are newer than the host's.
        if layout == Transform::NAME {
            let transform = &space.transforms()[space.slot(entity)? as usize];
            return Some(bytemuck::bytes_of(transform).into());
        }
        scene::packed_builtin(entity.0, layout)
    }

    fn set_builtin(
        &mut self,
        space: &mut Space,
        entity: Entity,
        layout: &str,
        packed: Option<&[u8]>,
    ) -> Result<(), HostError> {
        match (layout, space.live_slot(entity), packed) {
            (Transform::NAME, Some(slot), Some(mut packed)) => {
                *space.transform_mut(slot) = Transform::unpack(&mut packed);
                return Ok(());
            }
            (_, Some(slot), _) if layout == Disabled::ID.layout() => {
                space.set_disabled(slot, packed.is_some())
            }
            _ => {}
        }
        scene::set_packed_builtin(entity.0, layout, packed).map_err(from_host)
    }

    fn set_geometry(&mut self, _: &Space, instance: Instance, geometry: Option<Geometry>) {
        scene::set_geometry(instance.into_wit(), geometry.into_wit().as_ref());
    }

    fn set_markers(&mut self, _: &Space, instance: Instance, markers: Vec<Marker>) {
        scene::set_markers(instance.into_wit(), &markers.into_wit());
    }

    fn read_asset(&mut self, path: &str) -> Result<Vec<u8>, HostError> {
        scene::read_asset(path).map_err(from_host)
    }
}

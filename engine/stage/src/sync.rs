//! Brings a stage up to date with a world.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use glam::Affine3A;
use tenon_assets::Assets;
use tenon_engine::World;
use tenon_schema::{
    Billboard, Camera, Entity, FastSet, Light, Mesh, Primitive, Rendering, Slot, Space, Stamp,
};

use crate::appearances::{Appearances, ByAddress, ModelSource};
use crate::flat::FlatThing;
use crate::materials::SharedMaterial;
use crate::nodes::node_materials;
use crate::stage::StagedWorld;
use crate::{InstanceMaterial, Stage, generated};

/// How far a stage has followed a world.
#[derive(Clone, Copy)]
pub(crate) struct SyncPoint {
    world: u64,
    stamp: Stamp,
}

impl Stage {
    /// Takes in all that has changed in `world` since the last call, and any assets that have
    /// loaded. A different world starts the stage afresh.
    pub fn sync(&mut self, world: &World) {
        let space = world.space();
        let now = SyncPoint {
            world: world.identity(),
            stamp: space.stamp(),
        };
        let since = match self.synced.replace(now) {
            Some(synced) if synced.world == now.world => synced.stamp,
            _ => {
                self.scene = StagedWorld::default();
                self.revision += 1;
                Stamp::default()
            }
        };
        let scene = &mut self.scene;
        scene.grow(space.entities().len());

        let moved: Vec<_> = space.moved_since(since).collect();
        let restyled: Vec<_> = world.restyled_since(since).collect();
        let mut stale = Vec::new();
        let relinked: Vec<_> = space.relinked_since(since).collect();
        for slot in slots(&relinked) {
            let (entity, parent) = (space.entities()[slot], space.parents()[slot]);
            if scene.link(slot as Slot, entity, parent) {
                stale.push(slot as Slot);
            }
            let disabled = space.is_disabled(slot as Slot);
            if std::mem::replace(&mut scene.states[slot].disabled, disabled) != disabled {
                stale.push(slot as Slot);
            }
        }
        for slot in slots(&restyled) {
            let slot = slot as Slot;
            scene.copy_appearance(slot, world, &self.assets, self.shows_bare_materials);
            stale.extend(
                scene
                    .copy_components(slot, world, &self.assets)
                    .then_some(slot),
            );
        }
        scene.follow(space, &moved, stale, &self.hidden);
        for slot in slots(&restyled) {
            scene.place(slot as Slot, scene.matrix(slot as Slot));
        }
        if !relinked.is_empty() || !restyled.is_empty() {
            scene.game_camera = world.game_camera();
            scene.widgets.copy(world, &self.assets);
            scene.copy_environment(world, &self.assets);
        }
        let has_effects = scene.emitters.follow(world) || !scene.parameters.is_empty();
        let seconds = std::mem::replace(&mut scene.effect_seconds, world.effect_seconds());
        self.revision += u64::from(has_effects && seconds != scene.effect_seconds);
        let renoded = slots(&restyled).chain(world.nodes_moved_since(since).flatten());
        self.revision += u64::from(scene.animate(world, renoded, &self.assets));
        self.revision += u64::from(
            !moved.is_empty() || !restyled.is_empty() || scene.widgets.state != *world.ui_state(),
        );
        scene.widgets.state.clone_from(world.ui_state());
        self.take_loaded();
    }

    /// Takes in the assets that have loaded or reloaded, with no need of the world.
    pub fn take_loaded(&mut self) {
        let revision = self.assets.revision();
        if std::mem::replace(&mut self.assets_revision, revision) == revision {
            return;
        }
        self.revision += u64::from(self.scene.widgets.refresh(&self.assets));
        self.scene.parameters.refresh(&self.assets);
        self.revision += u64::from(self.scene.emitters.refresh(&self.assets));
        if let Some(environment) = &mut self.scene.environment {
            environment.refresh(&self.assets);
            self.revision += 1;
        }
        let changed = self.scene.appearances.refresh(&self.assets);
        self.revision += u64::from(self.scene.refresh_poses(&self.assets));
        if changed.contains(&true) {
            self.revision += 1;
            for slot in 0..self.scene.states.len() {
                if changed.get(self.scene.states[slot].appearance as usize) == Some(&true) {
                    self.scene
                        .place(slot as Slot, self.scene.matrix(slot as Slot));
                }
            }
        }
    }

    /// Blocks until every asset in use is loaded and on stage, as a screenshot needs.
    pub fn finish_loading(&mut self) {
        // A shader names its textures only once it has loaded.
        for _ in 0..2 {
            self.assets.wait();
            self.take_loaded();
        }
    }
}

impl StagedWorld {
    /// Copies what a slot's entity looks like. It must be placed afterwards.
    fn copy_appearance(&mut self, slot: Slot, world: &World, assets: &Assets, shows_bare: bool) {
        let entity = self.entity(slot);
        let generated = self.generated_source(slot, world);
        let (source, material, billboard, order) = match FlatThing::of(world, entity) {
            Some(it) => (
                it.source,
                Some(Cow::Owned(it.material)),
                it.billboard,
                it.order,
            ),
            None => {
                let material = world.drawn_material(entity);
                let bare = (shows_bare && material.is_some())
                    .then_some(ModelSource::Shape(Primitive::Sphere));
                let source = generated.or_else(|| world.get::<Mesh>(entity).map(ModelSource::from));
                (source.or(bare), material, Billboard::Fixed, 0)
            }
        };
        let material = material.as_deref();
        let appearance = source.map_or(Appearances::NONE, |source| {
            let shared = material.map(SharedMaterial::from).unwrap_or_default();
            self.appearances
                .acquire((source, shared, node_materials(world, slot)), assets)
        });
        let state = &mut self.states[slot as usize];
        (state.billboard, state.order) = (billboard, order);
        self.appearances
            .release(std::mem::replace(&mut state.appearance, appearance));
        let shader = material.and_then(|it| Some((it.shader.path()?, &it.parameters)));
        let parameters = self.parameters.assign(slot, shader, assets) as f32;
        let material = material.map_or(InstanceMaterial::CLEAR, InstanceMaterial::from);
        self.instance_materials.set(
            slot,
            InstanceMaterial {
                parameters,
                ..material
            },
        );
    }

    /// Copies its other components. Returns whether that changes those below it too.
    fn copy_components(&mut self, slot: Slot, world: &World, assets: &Assets) -> bool {
        let entity = self.entity(slot);
        let (light, state) = (world.get::<Light>(entity), &mut self.states[slot as usize]);
        if std::mem::replace(&mut state.has_light, light.is_some()) || light.is_some() {
            self.lights.set(slot, light);
        }
        match world.get::<Camera>(entity) {
            Some(camera) => self.cameras.insert(slot, camera.clone()),
            None => self.cameras.remove(&slot),
        };
        self.emitters.set(slot, world.get(entity), assets);
        match world.get::<Rendering>(entity) {
            Some(&rendering) => self.renderings.insert(slot, rendering) != Some(rendering),
            None => self.renderings.remove(&slot).is_some(),
        }
    }

    /// Converts a slot's geometry once, however often its material or its neighbours change.
    fn generated_source(&mut self, slot: Slot, world: &World) -> Option<ModelSource> {
        let entity = self.entity(slot);
        let before = self.generated.remove(&slot);
        let geometry = world.geometry(entity)?;
        let model = match before {
            Some((known, model)) if Arc::ptr_eq(&known, geometry) => model,
            _ => generated::model(geometry)
                .map(Arc::new)
                .unwrap_or_else(|error| {
                    tracing::warn!("cannot draw the geometry of entity {entity}: {error}");
                    tenon_assets::Model::placeholder()
                }),
        };
        self.generated
            .insert(slot, (geometry.clone(), model.clone()));
        Some(ModelSource::Ready(ByAddress(model)))
    }

    /// Recomputes the matrices of what has moved, and of the subtrees of `stale`.
    fn follow(
        &mut self,
        space: &Space,
        moved: &[Range<usize>],
        mut stale: Vec<Slot>,
        hidden: &FastSet<Entity>,
    ) {
        // Stamps cover a run of slots, and a parent of thousands must not move with its neighbour.
        for slot in slots(moved) {
            if self.hierarchy.has_children(slot as Slot)
                && self.matrix(slot as Slot) != self.world_from_local(slot as Slot, space)
            {
                stale.push(slot as Slot);
            }
        }
        for &slot in &stale {
            self.states[slot as usize].stale = true;
        }
        for root in stale {
            let is_stale = |slot: Slot| self.states[slot as usize].stale;
            if is_stale(root) && !self.hierarchy.ancestors(root).any(is_stale) {
                self.follow_subtree(root, space, hidden);
            }
        }
        for slot in slots(moved) {
            if !self.hierarchy.has_children(slot as Slot) {
                self.follow_one(slot as Slot, space);
            }
        }
    }

    fn follow_subtree(&mut self, root: Slot, space: &Space, hidden: &FastSet<Entity>) {
        let mut next = Some(root);
        while let Some(slot) = next {
            self.states[slot as usize].stale = false;
            self.inherit(slot, hidden);
            self.follow_one(slot, space);
            next = self.hierarchy.next_in_subtree(slot, root);
        }
    }

    #[inline]
    fn follow_one(&mut self, slot: Slot, space: &Space) {
        self.place(slot, self.world_from_local(slot, space));
    }

    /// Where a slot belongs, given where its parent has been placed.
    #[inline]
    fn world_from_local(&self, slot: Slot, space: &Space) -> Affine3A {
        let local = space.transforms()[slot as usize].to_affine();
        let parent = self.hierarchy.parent(slot);
        parent.map_or(local, |parent| self.matrix(parent) * local)
    }
}

fn slots(runs: &[Range<usize>]) -> impl Iterator<Item = usize> {
    runs.iter().cloned().flatten()
}

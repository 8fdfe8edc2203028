//! The stage and its per-slot state.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use tenon_assets::{Aabb, Assets, Model};
use tenon_hierarchy::Hierarchy;
use tenon_schema::{
    Billboard, Camera, Entity, FastMap, FastSet, Geometry, Rendering, Slot, SlotIndex, Space,
};

use crate::appearances::{Appearances, ByAddress, ModelSource};
use crate::emitters::StagedEmitters;
use crate::lights::Lights;
use crate::materials::SharedMaterial;
use crate::octree::Octree;
use crate::parameters::ParameterBlocks;
use crate::poses::AnimatedPoses;
use crate::sync::SyncPoint;
use crate::widgets::StagedWidgets;
use crate::{InstanceMaterial, Placement, SlotColumn, StagedEnvironment};

/// A world's matrices, meshes, lights and cameras, kept in step by [`Stage::sync`] and arranged so
/// that a query costs in proportion to what it finds.
pub struct Stage {
    pub(crate) assets: Assets,
    pub(crate) assets_revision: u64,
    pub(crate) hidden: FastSet<Entity>,
    pub(crate) synced: Option<SyncPoint>,
    pub(crate) scene: StagedWorld,
    pub(crate) revision: u64,
    pub(crate) shows_bare_materials: bool,
}

/// All that belongs to one world.
#[derive(Default)]
pub(crate) struct StagedWorld {
    pub(crate) occupants: SlotIndex,
    pub(crate) hierarchy: Hierarchy,
    pub(crate) states: Vec<SlotState>,
    pub(crate) placements: SlotColumn<Placement>,
    pub(crate) instance_materials: SlotColumn<InstanceMaterial>,
    pub(crate) appearances: Appearances,
    pub(crate) generated: FastMap<Slot, (Arc<Geometry>, Arc<Model>)>,
    /// Only what is loaded and not hidden.
    pub(crate) meshes: Octree,
    pub(crate) lights: Lights,
    pub(crate) cameras: FastMap<Slot, Camera>,
    pub(crate) game_camera: Option<Entity>,
    pub(crate) widgets: StagedWidgets,
    pub(crate) poses: AnimatedPoses,
    pub(crate) renderings: FastMap<Slot, Rendering>,
    pub(crate) parameters: ParameterBlocks,
    pub(crate) environment: Option<StagedEnvironment>,
    pub(crate) emitters: StagedEmitters,
    pub(crate) effect_seconds: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct SlotState {
    pub(crate) appearance: u32,
    /// The nearest slot at or above it that has a `Rendering`, or else [`Space::NO_SLOT`].
    pub(crate) rendering: Slot,
    /// A sprite's own.
    pub(crate) order: i16,
    pub(crate) billboard: Billboard,
    pub(crate) has_light: bool,
    pub(crate) mirrored: bool,
    pub(crate) posed: bool,
    /// Itself, whatever its ancestors are.
    pub(crate) disabled: bool,
    /// Hidden or disabled, whatever its ancestors are.
    pub(crate) hidden_itself: bool,
    /// Hidden or disabled, itself or through an ancestor.
    pub(crate) hidden: bool,
    /// Within a sync: its subtree has yet to be placed.
    pub(crate) stale: bool,
}

impl Stage {
    /// An empty stage that draws on `assets`.
    pub fn new(assets: Assets) -> Self {
        Self {
            assets,
            assets_revision: 0,
            hidden: FastSet::default(),
            synced: None,
            scene: StagedWorld::default(),
            revision: 0,
            shows_bare_materials: false,
        }
    }

    /// A stage that holds only `model`, at the origin, as for a thumbnail.
    pub fn of_model(model: Arc<Model>) -> Self {
        let mut stage = Self::new(Assets::new(|_: &str| {
            Err(std::io::ErrorKind::NotFound.into())
        }));
        let scene = &mut stage.scene;
        scene.grow(1);
        scene.link(0, Entity(1), Space::NO_SLOT);
        let source = ModelSource::Ready(ByAddress(model));
        let key = (source, SharedMaterial::default(), Vec::new());
        scene.states[0].appearance = scene.appearances.acquire(key, &stage.assets);
        scene.place(0, Affine3A::IDENTITY);
        stage
    }

    /// The store that its models and textures come from.
    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// Rises whenever the picture may have changed.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Sets whether a material with no mesh shows on a sphere, as while its file is edited.
    pub fn show_bare_materials(&mut self, shows: bool) {
        if std::mem::replace(&mut self.shows_bare_materials, shows) != shows {
            self.synced = None;
        }
    }

    /// Replaces the set of entities that, with all below them, are not drawn, lit or picked.
    ///
    /// The set outlasts a change of world, so empty it for play.
    pub fn set_hidden(&mut self, entities: impl IntoIterator<Item = Entity>) {
        let before = std::mem::replace(&mut self.hidden, entities.into_iter().collect());
        for &entity in before.symmetric_difference(&self.hidden) {
            let Some(root) = self.scene.slot(entity) else {
                continue;
            };
            let mut next = Some(root);
            while let Some(slot) = next {
                self.scene.inherit(slot, &self.hidden);
                self.scene.place(slot, self.scene.matrix(slot));
                next = self.scene.hierarchy.next_in_subtree(slot, root);
            }
            self.scene.repose_above(root, &self.assets);
            self.revision += 1;
        }
    }
}

impl StagedWorld {
    pub(crate) fn grow(&mut self, len: usize) {
        if len > self.states.len() {
            let blank = SlotState {
                appearance: Appearances::NONE,
                rendering: Space::NO_SLOT,
                order: 0,
                billboard: Billboard::Fixed,
                has_light: false,
                mirrored: false,
                posed: false,
                disabled: false,
                hidden_itself: false,
                hidden: false,
                stale: false,
            };
            self.states.resize(len, blank);
            self.placements.grow(len, Affine3A::IDENTITY.into());
            self.instance_materials.grow(len, InstanceMaterial::CLEAR);
        }
    }

    pub(crate) fn slot(&self, entity: Entity) -> Option<Slot> {
        self.occupants.slot(entity)
    }

    pub(crate) fn entity(&self, slot: Slot) -> Entity {
        let entities = self.occupants.entities();
        entities.get(slot as usize).copied().unwrap_or_default()
    }

    /// Sets a slot's entity and parent. Returns whether either has changed.
    pub(crate) fn link(&mut self, slot: Slot, entity: Entity, parent: Slot) -> bool {
        let tree = &mut self.hierarchy;
        let is_reparented = tree.parent(slot).unwrap_or(Space::NO_SLOT) != parent;
        if is_reparented {
            tree.attach(slot, parent, tree.first_child(parent));
        }
        self.occupants.put(slot, entity) != entity || is_reparented
    }

    #[inline]
    pub(crate) fn matrix(&self, slot: Slot) -> Affine3A {
        self.placements.values()[slot as usize].into()
    }

    pub(crate) fn model(&self, slot: Slot) -> Option<&Arc<Model>> {
        self.appearances
            .model(self.states[slot as usize].appearance)
    }

    /// The box round a slot's model, in its pose and its own space.
    #[inline]
    pub(crate) fn local_bounds(&self, slot: Slot, model: &Model) -> Aabb {
        let posed = self.states[slot as usize]
            .posed
            .then(|| self.poses.by_slot.get(&slot)?.pose());
        posed.flatten().map_or(model.bounds(), |pose| pose.bounds)
    }

    /// A slot's triangles, in its pose.
    pub(crate) fn shape(&self, slot: Slot) -> Option<&Model> {
        let posed = self.poses.by_slot.get(&slot).and_then(|it| it.still());
        posed.or(self.model(slot).map(Arc::as_ref))
    }

    #[inline]
    pub(crate) fn rendering(&self, state: &SlotState) -> Option<&Rendering> {
        (state.rendering != Space::NO_SLOT).then(|| self.renderings.get(&state.rendering))?
    }

    /// Takes over from its parent whether it is hidden, and how it is rendered.
    pub(crate) fn inherit(&mut self, slot: Slot, hidden: &FastSet<Entity>) {
        let parent = self.hierarchy.parent(slot);
        let inherited = parent.is_some_and(|parent| self.states[parent as usize].hidden);
        let rendering = match self.renderings.contains_key(&slot) {
            true => slot,
            false => parent.map_or(Space::NO_SLOT, |parent| {
                self.states[parent as usize].rendering
            }),
        };
        let (entity, state) = (self.entity(slot), &mut self.states[slot as usize]);
        state.rendering = rendering;
        state.hidden_itself = state.disabled || hidden.contains(&entity);
        state.hidden = inherited || state.hidden_itself;
    }

    /// Puts a slot's mesh and light where `world_from_local` says.
    #[inline]
    pub(crate) fn place(&mut self, slot: Slot, world_from_local: Affine3A) {
        self.placements.set(slot, world_from_local.into());
        let state = &mut self.states[slot as usize];
        state.mirrored = world_from_local.matrix3.determinant() < 0.0;
        let state = *state;
        let model = self.appearances.model(state.appearance);
        match model.filter(|model| !state.hidden && !model.parts().is_empty()) {
            Some(model) => {
                let local = self.local_bounds(slot, model);
                let mut bounds = local.transformed(&world_from_local);
                if state.billboard != Billboard::Fixed {
                    let reach =
                        (local.center.length() + local.radius()) * longest_axis(&world_from_local);
                    (bounds.center, bounds.half) =
                        (world_from_local.translation.into(), Vec3::splat(reach));
                }
                if let Some(rendering) = self.rendering(&state) {
                    bounds.half += rendering.margin.max(0.0);
                }
                self.meshes.set(slot, bounds);
            }
            None => self.meshes.remove(slot),
        }
        if state.has_light {
            let position = (!state.hidden).then(|| world_from_local.translation.into());
            self.lights.place(slot, position);
        }
    }
}

/// The most that a matrix stretches one of its axes.
pub(crate) fn longest_axis(matrix: &Affine3A) -> f32 {
    (matrix.x_axis.length())
        .max(matrix.y_axis.length())
        .max(matrix.z_axis.length())
}

//! The poses of models, made from the world's times, the store's clips and the entities of nodes.

use std::sync::{Arc, OnceLock, Weak};

use tenon_assets::{Assets, BoundClip, Clips, Model, Pose, Sample};
use tenon_engine::{ClipLayer, World};
use tenon_schema::{Entity, FastMap, FastSet, Slot, category};

use crate::appearances::ByAddress;
use crate::nodes::{StagedNodes, warn_of_missing_targets};
use crate::stage::{SlotState, StagedWorld};
use crate::{DrawItem, Stage};

/// Past this many pairs of a model and a clip, they are bound afresh.
const MAX_BINDINGS: usize = 4096;

#[derive(Default)]
pub(crate) struct AnimatedPoses {
    pub(crate) by_slot: FastMap<Slot, PosedEntity>,
    /// Those of them that have clips.
    animated: Vec<Slot>,
    /// By the address of the model, which the weak reference keeps from being reused.
    bindings: FastMap<(usize, Arc<str>), (Weak<Model>, ClipBinding)>,
    /// The clips that have been said not to fit a model.
    warned_clips: FastSet<Arc<str>>,
    morph_warnings: FastSet<String>,
}

/// `None` for a clip that is loading or cannot be played. The file's clips are held to keep them loaded.
type ClipBinding = Option<(BoundClip, Arc<Clips>)>;

#[derive(Default)]
pub(crate) struct PosedEntity {
    layers: Vec<ClipLayer>,
    nodes: StagedNodes,
    /// What it was last posed with.
    model: Option<ByAddress<Model>>,
    /// `None` while there is no model, or nothing changes it.
    pose: Option<Pose>,
    /// Whether the model has been searched for the morph targets that `nodes` names.
    has_checked_targets: bool,
    /// Made by the first ray to come near.
    still: OnceLock<Model>,
    is_live: bool,
}

impl PosedEntity {
    pub(crate) fn pose(&self) -> Option<&Pose> {
        self.pose.as_ref()
    }

    /// The model's triangles in this pose.
    pub(crate) fn still(&self) -> Option<&Model> {
        let (ByAddress(model), pose) = (self.model.as_ref()?, self.pose.as_ref()?);
        Some(self.still.get_or_init(|| model.in_pose(pose)))
    }

    fn is_of(&self, model: Option<*const Model>) -> bool {
        self.model.as_ref().map(|it| Arc::as_ptr(&it.0)) == model
    }
}

/// An entity in a pose that is only for one picture.
#[derive(Clone, Debug)]
pub struct PosePreview {
    /// The entity, with the bounds of the pose.
    pub drawn: DrawItem,
    /// The pose.
    pub pose: Pose,
}

impl Stage {
    /// The pose of a [`DrawItem`] entity that is posed.
    pub fn pose(&self, slot: Slot) -> Option<&Pose> {
        self.scene.poses.by_slot.get(&slot)?.pose()
    }

    /// A visible entity at `time` in the clip that `reference` names, once both are loaded. The
    /// stage is not changed.
    pub fn preview(&self, entity: Entity, reference: &str, time: f32) -> Option<PosePreview> {
        let slot = self.scene.slot(entity)?;
        let (model, rest) = (self.scene.model(slot)?, self.scene.meshes.bounds(slot)?);
        let (clip, _) = bind(&self.assets, model, reference)?;
        let sample = Sample {
            clip: Some(&clip),
            time,
            weight: 1.0,
        };
        let unchanged = StagedNodes::default();
        let nodes = (self.scene.poses.by_slot.get(&slot)).map_or(&unchanged, |it| &it.nodes);
        let pose = Pose {
            materials: nodes.material_slots(),
            ..model.pose(&[sample], &nodes.changes(model, &self.scene.states))
        };
        let drawn = DrawItem {
            posed: true,
            bounds: pose.bounds.transformed(&self.scene.matrix(slot)),
            ..self.drawn(slot, rest)
        };
        Some(PosePreview { drawn, pose })
    }
}

fn bind(assets: &Assets, model: &Model, reference: &str) -> ClipBinding {
    let (path, name) = category::split_clip(Some(reference).filter(|it| !it.is_empty())?);
    let clips = assets.clips(path)?;
    Some((clips.get(name).ok()?.bind(model.tree()), clips))
}

impl StagedWorld {
    /// Poses the entities whose clips, nodes or models have changed, and says whether there were any.
    /// `renoded` has the slots whose nodes may have.
    pub(crate) fn animate(
        &mut self,
        world: &World,
        renoded: impl Iterator<Item = usize>,
        assets: &Assets,
    ) -> bool {
        let mut changed = Vec::from_iter(
            renoded
                .map(|it| it as Slot)
                .filter(|&it| self.copy_nodes(it, world)),
        );
        let before = std::mem::take(&mut self.poses.animated);
        for slot in &before {
            (self.poses.by_slot.entry(*slot)).and_modify(|posed| posed.is_live = false);
        }
        for (slot, layers) in world.clip_layers() {
            let model = self.model(slot).map(Arc::as_ptr);
            self.poses.animated.push(slot);
            let posed = self.poses.by_slot.entry(slot).or_default();
            posed.is_live = true;
            if posed.layers != layers || !posed.is_of(model) {
                layers.clone_into(&mut posed.layers);
                changed.push(slot);
            }
        }
        for slot in before {
            if let Some(posed) = self.poses.by_slot.get_mut(&slot).filter(|it| !it.is_live) {
                posed.layers.clear();
                changed.push(slot);
            }
        }
        changed.sort_unstable();
        changed.dedup();
        (self.poses.bindings).retain(|_, (model, _)| model.strong_count() > 0);
        self.repose(&changed, assets)
    }

    /// Returns whether the slot has to be posed again.
    fn copy_nodes(&mut self, slot: Slot, world: &World) -> bool {
        let nodes = StagedNodes::of(world, slot);
        if nodes.is_empty() && !self.poses.by_slot.contains_key(&slot) {
            return false;
        }
        let model = self.model(slot).map(Arc::as_ptr);
        let posed = self.poses.by_slot.entry(slot).or_default();
        let has_changed = posed.nodes != nodes || !posed.is_of(model);
        posed.has_checked_targets &= posed.nodes.has_same_targets(&nodes);
        posed.nodes = nodes;
        has_changed
    }

    /// Poses every entity again, after assets have loaded, and says whether there are any.
    pub(crate) fn refresh_poses(&mut self, assets: &Assets) -> bool {
        self.poses.bindings.clear();
        self.repose(&Vec::from_iter(self.poses.by_slot.keys().copied()), assets)
    }

    /// Poses the model again that a slot may stand for a node of.
    pub(crate) fn repose_above(&mut self, slot: Slot, assets: &Assets) {
        let above = self.hierarchy.ancestors(slot);
        let posed = Vec::from_iter(above.filter(|it| self.poses.by_slot.contains_key(it)));
        self.repose(&posed, assets);
    }

    fn repose(&mut self, slots: &[Slot], assets: &Assets) -> bool {
        for &slot in slots {
            let model = self.model(slot).cloned().map(ByAddress);
            self.states[slot as usize].posed = self.poses.pose(slot, model, &self.states, assets);
            self.place(slot, self.matrix(slot));
        }
        !slots.is_empty()
    }
}

impl AnimatedPoses {
    /// Returns whether the slot has a pose.
    fn pose(
        &mut self,
        slot: Slot,
        model: Option<ByAddress<Model>>,
        states: &[SlotState],
        assets: &Assets,
    ) -> bool {
        let posed = self.by_slot.get_mut(&slot);
        let Some(posed) = posed.filter(|it| !it.layers.is_empty() || !it.nodes.is_empty()) else {
            self.by_slot.remove(&slot);
            return false;
        };
        posed.has_checked_targets &= posed.model == model;
        (posed.model, posed.pose, posed.still) = (model, None, OnceLock::new());
        let Some(ByAddress(model)) = &posed.model else {
            return false;
        };
        let (changes, materials) = (
            posed.nodes.changes(model, states),
            posed.nodes.material_slots(),
        );
        if posed.layers.is_empty() && changes.is_empty() && materials.is_empty() {
            return false;
        }
        if !std::mem::replace(&mut posed.has_checked_targets, true) {
            warn_of_missing_targets(model, &changes, &mut self.morph_warnings);
        }
        if self.bindings.len() > MAX_BINDINGS {
            self.bindings.clear();
        }
        let key = |layer: &ClipLayer| (Arc::as_ptr(model).addr(), layer.clip.clone());
        for layer in &posed.layers {
            self.bindings.entry(key(layer)).or_insert_with(|| {
                let binding = bind(assets, model, &layer.clip);
                if binding.as_ref().is_some_and(|(clip, _)| clip.is_idle())
                    && self.warned_clips.insert(layer.clip.clone())
                {
                    tracing::warn!("`{}` moves no node of the model that plays it", layer.clip);
                }
                (Arc::downgrade(model), binding)
            });
        }
        let samples = Vec::from_iter(posed.layers.iter().map(|layer| Sample {
            clip: self.bindings[&key(layer)].1.as_ref().map(|(clip, _)| clip),
            time: layer.time,
            weight: layer.weight,
        }));
        posed.pose = Some(Pose {
            materials,
            ..model.pose(&samples, &changes)
        });
        true
    }
}

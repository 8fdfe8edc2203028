//! The poses of animated entities, made from the world's times and the store's clips.

use std::sync::{Arc, OnceLock, Weak};

use tenon_assets::{Assets, BoundClip, Clips, Model, Pose, Sample};
use tenon_engine::{ClipLayer, World};
use tenon_schema::{Entity, FastMap, FastSet, Slot, category};

use crate::appearances::ByAddress;
use crate::stage::StagedWorld;
use crate::{DrawItem, Stage};

/// Past this many pairs of a model and a clip, they are bound afresh.
const MAX_BINDINGS: usize = 4096;

#[derive(Default)]
pub(crate) struct AnimatedPoses {
    pub(crate) by_slot: FastMap<Slot, PosedEntity>,
    /// By the address of the model, which the weak reference keeps from being reused.
    bindings: FastMap<(usize, Arc<str>), (Weak<Model>, ClipBinding)>,
    /// The clips that have been said not to fit a model.
    warned_clips: FastSet<Arc<str>>,
}

/// `None` for a clip that is loading or cannot be played. The file's clips are held to keep them loaded.
type ClipBinding = Option<(BoundClip, Arc<Clips>)>;

#[derive(Default)]
pub(crate) struct PosedEntity {
    layers: Vec<ClipLayer>,
    /// With the model that it is of; `None` while there is no model.
    pose: Option<(ByAddress<Model>, Pose)>,
    /// Made by the first ray to come near.
    still: OnceLock<Model>,
    is_live: bool,
}

impl PosedEntity {
    pub(crate) fn pose(&self) -> Option<&Pose> {
        self.pose.as_ref().map(|(_, pose)| pose)
    }

    /// The model's triangles in this pose.
    pub(crate) fn still(&self) -> Option<&Model> {
        let (ByAddress(model), pose) = self.pose.as_ref()?;
        Some(self.still.get_or_init(|| model.in_pose(pose)))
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
        let pose = model.pose([Sample {
            clip: Some(&clip),
            time,
            weight: 1.0,
        }]);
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
    Some((clips.get(name).ok()?.bind(model), clips))
}

impl StagedWorld {
    /// Poses the entities whose clips or models have changed, and says whether there were any.
    pub(crate) fn animate(&mut self, world: &World, assets: &Assets) -> bool {
        let mut changed = Vec::new();
        for (slot, layers) in world.clip_layers() {
            let model = self.model(slot).map(Arc::as_ptr);
            let posed = self.poses.by_slot.entry(slot).or_default();
            posed.is_live = true;
            let posed_model = posed.pose.as_ref().map(|(model, _)| Arc::as_ptr(&model.0));
            if posed.layers != layers || posed_model != model {
                layers.clone_into(&mut posed.layers);
                changed.push(slot);
            }
        }
        self.poses.by_slot.retain(|&slot, posed| {
            changed.extend((!posed.is_live).then_some(slot));
            std::mem::take(&mut posed.is_live)
        });
        (self.poses.bindings).retain(|_, (model, _)| model.strong_count() > 0);
        self.repose(&changed, assets)
    }

    /// Poses every animated entity again, after assets have loaded, and says whether there are any.
    pub(crate) fn refresh_poses(&mut self, assets: &Assets) -> bool {
        self.poses.bindings.clear();
        self.repose(&Vec::from_iter(self.poses.by_slot.keys().copied()), assets)
    }

    fn repose(&mut self, slots: &[Slot], assets: &Assets) -> bool {
        for &slot in slots {
            let model = self.model(slot).cloned().map(ByAddress);
            self.states[slot as usize].posed = self.poses.pose(slot, model, assets);
            self.place(slot, self.matrix(slot));
        }
        !slots.is_empty()
    }
}

impl AnimatedPoses {
    /// Returns whether the slot has a pose.
    fn pose(&mut self, slot: Slot, model: Option<ByAddress<Model>>, assets: &Assets) -> bool {
        let Some(posed) = self.by_slot.get_mut(&slot) else {
            return false;
        };
        if self.bindings.len() > MAX_BINDINGS {
            self.bindings.clear();
        }
        posed.still.take();
        posed.pose = model.map(|model| {
            let key = |layer: &ClipLayer| (Arc::as_ptr(&model.0).addr(), layer.clip.clone());
            for layer in &posed.layers {
                self.bindings.entry(key(layer)).or_insert_with(|| {
                    let binding = bind(assets, &model.0, &layer.clip);
                    if binding.as_ref().is_some_and(|(clip, _)| clip.is_idle())
                        && self.warned_clips.insert(layer.clip.clone())
                    {
                        tracing::warn!("`{}` moves no node of the model that plays it", layer.clip);
                    }
                    (Arc::downgrade(&model.0), binding)
                });
            }
            let pose = model.0.pose(posed.layers.iter().map(|layer| Sample {
                clip: self.bindings[&key(layer)].1.as_ref().map(|(clip, _)| clip),
                time: layer.time,
                weight: layer.weight,
            }));
            (model, pose)
        });
        posed.pose.is_some()
    }
}

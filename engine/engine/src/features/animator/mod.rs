//! Animation: the clips that each `Animator` plays, and their times.

mod events;
mod mixer;

use std::sync::Arc;

use tenon_assets::{Clip, ClipError, Clips};
use tenon_schema::{
    Animator, ClipEvents, Entity, FastMap, FastSet, Level, Playback, Slot, Space, category,
};

pub use self::mixer::ClipLayer;
use self::mixer::ClipMixer;
use super::model_node::ModelNodes;
use super::{Fact, Feature};
use crate::session::{Faulted, WorldHost};
use crate::{AssetRoot, OptionalBuiltin, Session, World};

#[derive(Clone, Default)]
pub(super) struct Animations {
    mixers: FastMap<Slot, ClipMixer>,
    /// The entities whose clip restarts in the next step.
    rewound: FastSet<Entity>,
    /// Each file is read once a play, when it is first needed, so that no run sees it late.
    files: FastMap<String, Arc<Clips>>,
}

impl Feature for Animations {
    fn after_update(session: &mut Session, dt: f32, _events: &[usize]) -> Faulted<()> {
        // What code has moved was moved from the pose that it saw.
        ModelNodes::sync_with_world(session);
        let (World { space, store, .. }, context) = (&mut session.world, &mut session.context);
        let animators = Animator::column(&store.builtins);
        let own = &mut store.features.animator;
        let (mixers, rewound, files) = (&mut own.mixers, &mut own.rewound, &mut own.files);
        mixers.retain(|slot, _| animators.contains_key(slot));
        for slot in rewound.drain().filter_map(|entity| space.slot(entity)) {
            mixers.entry(slot).and_modify(|mixer| mixer.rewound = true);
        }
        let (listening, mut passages) = (ClipEvents::column(&store.builtins), Vec::new());
        for (&slot, animator) in animators.iter().filter(|(it, _)| space.is_enabled(**it)) {
            let passage = mixers.entry(slot).or_default().advance(animator, dt, || {
                let Some(reference) = animator.clip.path() else {
                    return 0.0;
                };
                clip_length(files, &context.content.root, reference).unwrap_or_else(|error| {
                    let text = format!("`{reference}` cannot be played: {error}");
                    context.note(Level::Warning, text, Some(space.entities()[slot as usize]));
                    0.0
                })
            });
            passages.extend(
                passage
                    .filter(|_| listening.contains_key(&slot))
                    .map(|it| (slot, it)),
            );
        }
        ModelNodes::follow_clips(session);
        events::send(session, passages)
    }

    fn free_slot(&mut self, slot: Slot) {
        self.mixers.remove(&slot);
    }

    fn facts(&self, slot: Slot, facts: &mut Vec<Fact>) {
        let mixer = self.mixers.get(&slot);
        facts.extend(mixer.map(|mixer| ("the animator's clips", format!("{mixer:?}"))));
    }
}

impl Animations {
    /// The clips that pose a slot.
    pub(super) fn layers(&self, slot: Slot) -> &[ClipLayer] {
        self.mixers.get(&slot).map_or(&[], |mixer| &mixer.layers)
    }

    /// A clip from a file that some animator has played.
    pub(super) fn clip(&self, reference: &str) -> Option<&Arc<Clip>> {
        let (path, name) = category::split_clip(reference);
        self.files.get(path)?.get(name).ok()
    }
}

fn clip_length(
    files: &mut FastMap<String, Arc<Clips>>,
    root: &AssetRoot,
    reference: &str,
) -> Result<f32, ClipError> {
    let (path, name) = category::split_clip(reference);
    if !files.contains_key(path) {
        // Missing files are not cached, since a plugin can name any number of them.
        (root.resolve(path)).map_err(|error| ClipError::Unreadable(error.to_string()))?;
        files.insert(path.into(), Arc::new(Clips::read(root, path)));
    }
    Ok(files[path].get(name)?.length())
}

impl World {
    /// The clips that pose each entity, in no particular order. Outside play there are none.
    pub fn clip_layers(&self) -> impl Iterator<Item = (Slot, &[ClipLayer])> {
        let mixers = self.store.features.animator.mixers.iter();
        mixers.map(|(&slot, mixer)| (slot, mixer.layers.as_slice()))
    }
}

impl WorldHost<'_> {
    pub(crate) fn playback_of(&mut self, space: &Space, entity: Entity) -> Option<Playback> {
        let Animations {
            mixers, rewound, ..
        } = &self.store.features.animator;
        let slot = space.slot(entity).filter(|_| !rewound.contains(&entity))?;
        let animator = Animator::column(&self.store.builtins).get(&slot)?;
        mixers.get(&slot)?.playback(animator)
    }

    pub(crate) fn rewind(&mut self, entity: Entity) {
        let rewound = &mut self.store.features.animator.rewound;
        if rewound.len() < World::MAX_ENTITIES {
            rewound.insert(entity);
        }
    }
}

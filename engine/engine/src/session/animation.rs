//! The time of each animator.

use std::sync::Arc;

use tenon_assets::{ClipError, Clips};
use tenon_schema::{Animator, Entity, FastMap, FastSet, Level, Playback, Slot, Space, category};

use super::Session;
use super::host::WorldHost;
use crate::playing::Playing;
use crate::{AssetRoot, ClipLayer, Optional, World};

/// Where every animator has come to. Checkpoints copy it with the world.
#[derive(Clone, Default)]
pub(crate) struct Animations {
    playing: FastMap<Slot, Playing>,
    /// Those whose clip is to begin again.
    rewound: FastSet<Entity>,
    /// Each file is read once a play, when it is first needed, so that no run sees it late.
    files: FastMap<String, Arc<Clips>>,
}

impl Animations {
    pub(crate) fn forget(&mut self, slot: Slot) {
        self.playing.remove(&slot);
    }

    /// The state that two runs must share, as names and exact values.
    pub(crate) fn facts(&self, slot: Slot) -> Vec<(&'static str, String)> {
        let playing = self.playing.get(&slot);
        Vec::from_iter(playing.map(|playing| ("the animator's clips", format!("{playing:?}"))))
    }
}

impl World {
    /// The clips that pose each entity, in no particular order. Outside play there are none.
    pub fn clip_layers(&self) -> impl Iterator<Item = (Slot, &[ClipLayer])> {
        let playing = self.details.animations.playing.iter();
        playing.map(|(&slot, playing)| (slot, playing.layers.as_slice()))
    }
}

impl Session {
    pub(super) fn advance_animations(&mut self, dt: f32) {
        let (space, details, shared) =
            (&self.world.space, &mut self.world.details, &mut self.shared);
        let (
            animators,
            Animations {
                playing,
                rewound,
                files,
            },
        ) = (Animator::column(&details.builtins), &mut details.animations);
        playing.retain(|slot, _| animators.contains_key(slot));
        for slot in rewound.drain().filter_map(|entity| space.slot(entity)) {
            playing
                .entry(slot)
                .and_modify(|playing| playing.rewound = true);
        }
        for (&slot, animator) in animators
            .iter()
            .filter(|(slot, _)| space.is_enabled(**slot))
        {
            playing.entry(slot).or_default().advance(animator, dt, || {
                let Some(reference) = animator.clip.path() else {
                    return 0.0;
                };
                length(files, &shared.content.root, reference).unwrap_or_else(|error| {
                    let text = format!("`{reference}` cannot be played: {error}");
                    shared.note(Level::Warning, text, Some(space.entities()[slot as usize]));
                    0.0
                })
            });
        }
    }
}

fn length(
    files: &mut FastMap<String, Arc<Clips>>,
    root: &AssetRoot,
    reference: &str,
) -> Result<f32, ClipError> {
    let (path, name) = category::split_clip(reference);
    if !files.contains_key(path) {
        // Paths that lead nowhere are not kept, as there is no end to them.
        (root.resolve(path)).map_err(|error| ClipError::Unreadable(error.to_string()))?;
        files.insert(path.into(), Arc::new(Clips::read(root, path)));
    }
    Ok(files[path].get(name)?.length())
}

impl WorldHost<'_> {
    pub(super) fn playback_of(&mut self, space: &Space, entity: Entity) -> Option<Playback> {
        let is_rewound = self.details.animations.rewound.contains(&entity);
        let slot = space.slot(entity).filter(|_| !is_rewound)?;
        let animator = Animator::column(&self.details.builtins).get(&slot)?;
        self.details
            .animations
            .playing
            .get(&slot)?
            .playback(animator)
    }

    pub(super) fn rewind(&mut self, entity: Entity) {
        let rewound = &mut self.details.animations.rewound;
        if rewound.len() < World::MAX_ENTITIES {
            rewound.insert(entity);
        }
    }
}

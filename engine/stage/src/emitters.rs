//! Emitters of particles, ready to draw.

use std::sync::Arc;

use glam::Affine3A;
use tenon_assets::{Aabb, Assets, Texture};
use tenon_engine::{Emission, World};
use tenon_schema::{Entity, FastMap, FastSet, Particles, Slot};

use crate::frustum::ALL_PLANES;
use crate::{DrawStyle, Frustum, Stage};

/// How finely what changes over a particle's life is sampled.
pub const LIFE_SAMPLES: usize = 32;

/// A `Particles` component, with its curves as tables.
pub struct Emitter {
    /// The component.
    pub particles: Particles,
    /// Its picture, once that has loaded.
    pub image: Option<Arc<Texture>>,
    /// A particle's colour, from birth to death.
    pub colors: [[f32; 4]; LIFE_SAMPLES],
    /// Its width.
    pub sizes: [f32; LIFE_SAMPLES],
    emission: Option<Arc<Emission>>,
}

/// An emitter with particles that may be in view.
pub struct ShownEmitter<'a> {
    /// What they are like.
    pub emitter: &'a Emitter,
    /// When they started.
    pub emission: Arc<Emission>,
    /// Where it is now.
    pub world_from_local: Affine3A,
    /// How it is drawn.
    pub style: DrawStyle,
}

#[derive(Default)]
pub(crate) struct StagedEmitters(FastMap<Slot, Box<Emitter>>);

impl StagedEmitters {
    pub(crate) fn set(&mut self, slot: Slot, particles: Option<&Particles>, assets: &Assets) {
        match particles {
            None => drop(self.0.remove(&slot)),
            Some(new) if self.0.get(&slot).is_some_and(|old| old.particles == *new) => {}
            Some(new) => drop(self.0.insert(slot, Box::new(Emitter::new(new, assets)))),
        }
    }

    /// Returns whether any has particles, or had.
    pub(crate) fn follow(&mut self, world: &World) -> bool {
        let mut any = false;
        for (&slot, emitter) in &mut self.0 {
            let now = world
                .emission(slot)
                .filter(|it| it.batches().next().is_some());
            any |=
                std::mem::replace(&mut emitter.emission, now.cloned()).is_some() || now.is_some();
        }
        any
    }

    /// Returns whether any has a picture.
    pub(crate) fn refresh(&mut self, assets: &Assets) -> bool {
        for emitter in self.0.values_mut() {
            emitter.image = emitter
                .particles
                .image
                .path()
                .and_then(|it| assets.texture(it));
        }
        self.0.values().any(|it| it.image.is_some())
    }
}

impl Emitter {
    fn new(particles: &Particles, assets: &Assets) -> Self {
        let life = |index: usize| index as f32 / (LIFE_SAMPLES - 1) as f32;
        let tint = glam::Vec4::from(particles.color.to_array());
        let color =
            |index| glam::Vec4::from(particles.color_over_life.sample(life(index)).to_array());
        Self {
            particles: particles.clone(),
            image: particles.image.path().and_then(|it| assets.texture(it)),
            colors: std::array::from_fn(|index| (color(index) * tint).into()),
            sizes: std::array::from_fn(|index| {
                particles.size_over_life.sample(life(index)) * particles.size
            }),
            emission: None,
        }
    }

    /// A box that holds all of an emission.
    fn bounds(&self, emission: &Emission, now: &Affine3A) -> Option<Aabb> {
        let it = &self.particles;
        let ends = emission.batches().flat_map(|batch| {
            let start = batch.world_from_local.translation;
            [start, start + batch.stride * batch.count as f32]
        });
        let mut bounds = Aabb::around(ends.chain([now.translation]).map(Into::into))?;
        let widest = self
            .sizes
            .iter()
            .fold(0.0, |widest, it| it.abs().max(widest));
        let own = it.shape_size.length()
            + it.speed.abs() * it.lifetime
            + 2.0 * it.turbulence.abs()
            + widest;
        bounds.half += own * crate::stage::longest_axis(now)
            + 0.5 * it.gravity.length() * it.lifetime * it.lifetime;
        Some(bounds)
    }
}

impl Stage {
    /// The emitters whose particles may touch `frustum`, in the order of their slots. With
    /// `preview`, those at and below some entities show what they would after so many seconds.
    pub fn emitters(
        &self,
        frustum: &Frustum,
        preview: Option<(&[Entity], f64)>,
    ) -> Vec<ShownEmitter<'_>> {
        let scene = &self.scene;
        let previewed = FastSet::from_iter(preview.iter().flat_map(|it| self.emitters_under(it.0)));
        let mut all = Vec::from_iter(&scene.emitters.0);
        all.sort_unstable_by_key(|(slot, _)| **slot);
        let shown = all.into_iter().filter_map(|(&slot, emitter)| {
            let world_from_local =
                Some(scene.matrix(slot)).filter(|_| !scene.states[slot as usize].hidden)?;
            let emission = match preview.filter(|_| previewed.contains(&slot)) {
                Some((_, seconds)) => Emission::preview(
                    scene.entity(slot),
                    &emitter.particles,
                    world_from_local,
                    seconds,
                )
                .into(),
                None => emitter.emission.clone()?,
            };
            frustum.cutting(emitter.bounds(&emission, &world_from_local)?, ALL_PLANES)?;
            Some(ShownEmitter {
                emitter,
                emission,
                world_from_local,
                style: scene.style(slot),
            })
        });
        shown.collect()
    }

    /// Whether a preview of these entities would move: one has particles or a shader.
    pub fn has_preview(&self, entities: &[Entity]) -> bool {
        let scene = &self.scene;
        let has_shader = |slot| {
            scene
                .model(slot)
                .is_some_and(|it| it.parts().iter().any(|it| it.surface.shader.is_some()))
        };
        self.emitters_under(entities).next().is_some()
            || !scene.parameters.is_empty()
                && entities
                    .iter()
                    .filter_map(|&it| scene.slot(it))
                    .any(has_shader)
    }

    /// The seconds of play that shaders and particles have had.
    pub fn effect_seconds(&self) -> f64 {
        self.scene.effect_seconds
    }

    fn emitters_under(&self, roots: &[Entity]) -> impl Iterator<Item = Slot> {
        let scene = &self.scene;
        let roots = roots.iter().take_while(|_| !scene.emitters.0.is_empty());
        let slots = roots
            .filter_map(|&it| scene.slot(it))
            .flat_map(|it| scene.hierarchy.subtree(it));
        slots.filter(|slot| scene.emitters.0.contains_key(slot))
    }
}

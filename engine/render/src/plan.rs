//! Culls and batches one view's draws.

use tenon_assets::Placing;
use tenon_stage::{Aabb, DrawStyle, Stage, Sun, View};

use crate::Options;
use crate::batches::{Batcher, DrawCall, SortedDraw};
use crate::cache::GpuCache;
use crate::lamps::{self, Lamps};
use crate::lighting::Lighting;
use crate::particles::ParticlePlan;
use crate::pipelines::Blending;
use crate::poses::PoseBuffer;
use crate::shadows::{CASCADES, Cascade, ShadowReceivers};

pub(crate) struct DrawPlan {
    pub(crate) suns: Vec<Sun>,
    pub(crate) cascades: [Option<Cascade>; CASCADES],
    pub(crate) lamps: Lamps,
    /// With the index of each map in use. The lamps' follow the cascades.
    pub(crate) shadows: Vec<(usize, Vec<DrawCall>)>,
    pub(crate) solid: Vec<DrawCall>,
    pub(crate) decals: Vec<DrawCall>,
    pub(crate) sorted: Vec<SortedDraw>,
    pub(crate) particles: ParticlePlan,
    pub(crate) selected: Vec<DrawCall>,
    pub(crate) selected_bounds: Option<Aabb>,
    /// How many entities are in view.
    pub(crate) visible: usize,
}

impl DrawPlan {
    pub(crate) fn new(
        (stage, view, options): (&Stage, &View, &Options),
        lighting: &Lighting,
        batcher: &mut Batcher,
        poses: &mut PoseBuffer,
        cache: &mut GpuCache,
    ) -> Self {
        let layers = stage
            .camera_of(view)
            .map(|it| &it.layers)
            .filter(|it| !it.is_empty());
        let layers = layers.map_or(u32::MAX, |all| {
            all.iter().fold(0, |mask, &it| mask | 1 << it.min(31))
        });
        let is_seen = |style: DrawStyle| layers >> style.layer & 1 == 1;
        let (frustum, mut receivers) = (view.frustum(), ShadowReceivers::new(view));
        batcher.instances.clear();
        poses.cull(&frustum, |drawn| {
            if is_seen(drawn.style) {
                receivers.add(drawn.bounds);
                batcher.add(drawn);
            }
        });
        let mut solid = batcher.finish(stage, cache);
        let visible = batcher.instances.len();
        let mut blended = Vec::from_iter(solid.extract_if(.., |it| !it.features.is_solid()));
        let decals = blended
            .extract_if(.., |it| it.features.placing == Placing::Decal)
            .collect();

        let mut emitters = stage.emitters(
            &frustum,
            options.effect_preview.map(|it| (options.selected, it)),
        );
        emitters.retain(|it| is_seen(it.style));
        let particles = ParticlePlan::new(emitters, view);
        let depths = particles.draws.iter().map(|it| (it.style.order, it.depth));
        let sorted = batcher.back_to_front(&blended, depths, stage, view);

        let (suns, lamps) = (
            stage.suns(),
            lamps::gather(stage, view, lighting.lamp_map_size()),
        );
        let shadowing = suns.first().filter(|sun| sun.shadows);
        let cascades = shadowing
            .map(|sun| receivers.cascades(sun.direction, lighting.sun_maps.size))
            .unwrap_or_default();
        let of_sun = cascades.iter().map(|it| Some(&it.as_ref()?.casters));
        let maps = of_sun
            .chain(lamps.maps.iter().map(|it| Some(&it.casters)))
            .enumerate();
        let shadows = maps.filter_map(|(index, casters)| {
            poses.cull(casters?, |drawn| {
                if !drawn.style.casts_no_shadow {
                    batcher.add(drawn);
                }
            });
            let mut draws = batcher.finish(stage, cache);
            draws.retain(|draw| draw.features.blending == Blending::Replace);
            Some((index, draws))
        });
        let shadows = shadows.collect();

        let outlined = stage
            .drawn_under(options.selected)
            .map(|drawn| poses.admit(drawn));
        let selected_bounds = outlined
            .inspect(|&drawn| batcher.add(drawn))
            .map(|drawn| drawn.bounds)
            .reduce(Aabb::union);
        let mut selected = batcher.finish(stage, cache);
        selected.retain(|it| it.features.placing != Placing::Decal);
        Self {
            suns,
            cascades,
            lamps,
            shadows,
            solid,
            decals,
            sorted,
            particles,
            selected,
            selected_bounds,
            visible,
        }
    }

    /// Those of every pass.
    pub(crate) fn mesh_draws(&self) -> impl Iterator<Item = &DrawCall> {
        let sorted = self.sorted.iter().filter_map(|it| match it {
            SortedDraw::Mesh(draw) => Some(draw),
            SortedDraw::Particles(_) => None,
        });
        let shadows = self.shadows.iter().flat_map(|(_, draws)| draws);
        shadows
            .chain(&self.solid)
            .chain(&self.decals)
            .chain(sorted)
            .chain(&self.selected)
    }
}

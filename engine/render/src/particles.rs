//! Hands the births of particles to `particles.wgsl`, which works out all the rest.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, UVec2, Vec3A};
use tenon_assets::{Sampling, Texture, Wrap};
use tenon_stage::{DrawStyle, Emitter, LIFE_SAMPLES, Placement, ShownEmitter, View};
use wgpu::BufferUsages;

use crate::buffers::GrowingBuffer;
use crate::context::RenderContext;
use crate::layouts::{bind, sampled};
use crate::pipelines::{Blending, PipelineKey, SceneFeatures};

/// In one picture. The emitters that are beyond any of these are left out, the farthest first.
const MAX_PARTICLES: u32 = 1 << 22;
const MAX_EMITTERS: usize = 1 << 14;
const MAX_BATCHES: usize = 1 << 19;
/// Two for each end of the shader's segments.
const TRAIL_VERTICES: u32 = 18;

/// `Emitter` in `particles.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct GpuEmitter {
    gravity: [f32; 3],
    drag: f32,
    shape_size: [f32; 3],
    shape: u32,
    lifetime: f32,
    variation: f32,
    spread_cosine: f32,
    speed: f32,
    turbulence: f32,
    spin: f32,
    trail: f32,
    has_image: u32,
    grid: [f32; 4],
    colors: [[f32; 4]; LIFE_SAMPLES],
    sizes: [f32; LIFE_SAMPLES],
}

/// `Batch` there.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct GpuBatch {
    relative_from_local: Placement,
    stride: [f32; 3],
    first_instance: u32,
    seed: u32,
    age: f32,
    interval: f32,
    emitter: u32,
}

pub(crate) struct ParticleDraw {
    pub(crate) style: DrawStyle,
    pub(crate) depth: f32,
    pub(crate) instances: Range<u32>,
    image: Option<Arc<Texture>>,
    blending: Blending,
    has_trail: bool,
}

/// One picture's particles.
#[derive(Default)]
pub(crate) struct ParticlePlan {
    emitters: Vec<GpuEmitter>,
    pub(crate) batches: Vec<GpuBatch>,
    /// One for each emitter.
    pub(crate) draws: Vec<ParticleDraw>,
}

impl ParticlePlan {
    pub(crate) fn new(mut shown: Vec<ShownEmitter>, view: &View) -> Self {
        let eye = Vec3A::from(view.position);
        let offset = |it: &ShownEmitter| it.world_from_local.translation - eye;
        shown.sort_by(|a, b| {
            offset(a)
                .length_squared()
                .total_cmp(&offset(b).length_squared())
        });
        let (mut plan, mut count) = (Self::default(), 0);
        for it in shown.iter().take(MAX_EMITTERS) {
            let (particles, first) = (&it.emitter.particles, count);
            let total: u32 = it.emission.batches().map(|batch| batch.count).sum();
            let is_loading = particles.image.path().is_some() && it.emitter.image.is_none();
            if is_loading || count + total > MAX_PARTICLES || plan.batches.len() > MAX_BATCHES {
                continue;
            }
            for batch in it.emission.batches() {
                let (place, stride) = match particles.attached {
                    true => (it.world_from_local, Vec3A::ZERO),
                    false => (batch.world_from_local, batch.stride),
                };
                plan.batches.push(GpuBatch {
                    relative_from_local: Affine3A {
                        translation: place.translation - eye,
                        ..place
                    }
                    .into(),
                    stride: stride.into(),
                    first_instance: count,
                    seed: batch.seed,
                    age: (it.emission.now - batch.born) as f32,
                    interval: batch.interval as f32,
                    emitter: plan.emitters.len() as u32,
                });
                count += batch.count;
            }
            plan.emitters.push(it.emitter.into());
            plan.draws.push(ParticleDraw {
                style: it.style,
                depth: offset(it).dot(view.forward().into()),
                instances: first..count,
                image: it.emitter.image.clone(),
                blending: if particles.additive {
                    Blending::Add
                } else {
                    Blending::Over
                },
                has_trail: particles.trail > 0.0,
            });
        }
        plan
    }
}

impl From<&Emitter> for GpuEmitter {
    fn from(emitter: &Emitter) -> Self {
        let it = &emitter.particles;
        Self {
            gravity: it.gravity.into(),
            drag: it.drag.max(0.0),
            shape_size: it.shape_size.into(),
            shape: it.shape as u32,
            lifetime: it.lifetime,
            variation: it.variation.clamp(0.0, 1.0),
            spread_cosine: (it.spread_degrees.clamp(0.0, 360.0) * 0.5)
                .to_radians()
                .cos(),
            speed: it.speed,
            turbulence: it.turbulence,
            spin: it.spin_degrees.to_radians(),
            trail: it.trail,
            has_image: emitter.image.is_some().into(),
            grid: it
                .grid
                .max(UVec2::ONE)
                .as_vec2()
                .extend(0.0)
                .extend(0.0)
                .into(),
            colors: emitter.colors,
            sizes: emitter.sizes,
        }
    }
}

pub(crate) struct ParticleBuffers {
    emitters: GrowingBuffer,
    batches: GrowingBuffer,
}

impl ParticleBuffers {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let storage = |label| GrowingBuffer::new(device, label, BufferUsages::STORAGE);
        Self {
            emitters: storage("emitters"),
            batches: storage("batches"),
        }
    }

    pub(crate) fn write(&mut self, context: &RenderContext, plan: &ParticlePlan) {
        self.emitters
            .write(&context.device, &context.queue, &plan.emitters);
        self.batches
            .write(&context.device, &context.queue, &plan.batches);
    }

    pub(crate) fn record(
        &self,
        context: &mut RenderContext,
        pass: &mut wgpu::RenderPass,
        scene: SceneFeatures,
        draw: &ParticleDraw,
    ) {
        let cache = &mut context.cache;
        let image = draw
            .image
            .as_ref()
            .map(|it| cache.texture(it, true))
            .unwrap_or_else(|| cache.white.clone());
        let sampler = cache.uploader.sampler(Sampling {
            wrap: [Wrap::Clamp; 2],
            pixelated: false,
            is_atlas: true,
        });
        let lists = [&self.emitters, &self.batches].map(|it| it.buffer.as_entire_binding());
        let resources = lists.into_iter().chain(sampled(&image, &sampler));
        pass.set_bind_group(
            1,
            &bind(&context.device, &context.layouts.particles, resources),
            &[],
        );
        let (blending, skips_depth_test) = (draw.blending, draw.style.skips_depth_test);
        for &(is_trail, vertices) in
            &[(true, TRAIL_VERTICES), (false, 4)][usize::from(!draw.has_trail)..]
        {
            if context.pipelines.set(
                pass,
                PipelineKey::Particles {
                    scene,
                    blending,
                    skips_depth_test,
                    is_trail,
                },
                None,
            ) {
                pass.draw(0..vertices, draw.instances.clone());
            }
        }
    }
}

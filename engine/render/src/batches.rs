//! Sorts entities into instanced draws.

use std::ops::Range;
use std::sync::Arc;

use glam::Affine3A;
use tenon_schema::Slot;
use tenon_stage::{DrawItem, DrawStyle, Stage, View};

use crate::cache::{GpuCache, GpuPart};
use crate::pipelines::{Deformation, MeshPass, PipelineFeatures, PipelineKey, Pipelines};

/// One part, drawn for a run of [`Batcher::instances`].
#[derive(Clone)]
pub(crate) struct DrawCall {
    order: i16,
    part: Arc<GpuPart>,
    pub(crate) features: PipelineFeatures,
    pub(crate) instances: Range<u32>,
}

/// What is drawn from far to near.
pub(crate) enum SortedDraw {
    Mesh(DrawCall),
    /// With its index among the emitters.
    Particles(usize),
}

/// Kept between frames for its allocations.
#[derive(Default)]
pub(crate) struct Batcher {
    /// The slots of all this frame's passes.
    pub(crate) instances: Vec<Slot>,
    /// The slots added so far for each appearance: plain, mirrored, posed, and both.
    buckets: Vec<Vec<Slot>>,
    filled: Vec<usize>,
    /// The few with an order or no depth test: their style, bucket and slot.
    styled: Vec<(DrawStyle, usize, Slot)>,
}

impl Batcher {
    #[inline]
    pub(crate) fn add(&mut self, drawn: DrawItem) {
        let index = drawn.appearance as usize * 4
            + usize::from(drawn.posed) * 2
            + usize::from(drawn.mirrored);
        let style = DrawStyle {
            layer: 0,
            casts_no_shadow: false,
            ..drawn.style
        };
        if style != DrawStyle::default() {
            return self.styled.push((style, index, drawn.slot));
        }
        if index >= self.buckets.len() {
            self.buckets.resize_with(index + 1, Vec::new);
        }
        if self.buckets[index].is_empty() {
            self.filled.push(index);
        }
        self.buckets[index].push(drawn.slot);
    }

    /// Turns all that was added into draws, by their orders and then by pipeline.
    pub(crate) fn finish(&mut self, stage: &Stage, cache: &mut GpuCache) -> Vec<DrawCall> {
        let (mut runs, mut draws) = (Vec::new(), Vec::new());
        for index in self.filled.drain(..) {
            let first = self.instances.len() as u32;
            self.instances.append(&mut self.buckets[index]);
            runs.push((
                DrawStyle::default(),
                index,
                first..self.instances.len() as u32,
            ));
        }
        self.styled.sort_unstable();
        for run in self.styled.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let first = self.instances.len() as u32;
            self.instances.extend(run.iter().map(|it| it.2));
            runs.push((run[0].0, run[0].1, first..self.instances.len() as u32));
        }
        self.styled.clear();
        for (style, index, instances) in runs {
            let Some(model) = stage.appearance(index as u32 / 4) else {
                continue;
            };
            draws.extend(cache.parts(model).iter().map(|part| DrawCall {
                order: style.order,
                part: part.clone(),
                features: PipelineFeatures {
                    skips_depth_test: style.skips_depth_test,
                    mirrored: part.features.mirrored != (index % 2 == 1),
                    motion: match (index & 2, &part.mesh.skin) {
                        (0, _) => Deformation::Still,
                        (_, None) => Deformation::Rigid,
                        (_, Some(_)) => Deformation::Skinned,
                    },
                    ..part.features
                },
                instances: instances.clone(),
            }));
        }
        draws.sort_by_key(|draw| (draw.order, draw.features));
        draws
    }

    /// Splits draws so that within each order they go from far to near, joining neighbours where it
    /// can. `emitters` has the order and the depth of each emitter.
    pub(crate) fn back_to_front(
        &mut self,
        draws: &[DrawCall],
        emitters: impl Iterator<Item = (i16, f32)>,
        stage: &Stage,
        view: &View,
    ) -> Vec<SortedDraw> {
        let emitters = emitters
            .zip(draws.len()..)
            .map(|((order, depth), index)| (order, depth, 0, index));
        let (mut singles, forward) = (Vec::from_iter(emitters), view.forward());
        for (index, draw) in draws.iter().enumerate() {
            for &slot in &self.instances[draw.instances.start as usize..draw.instances.end as usize]
            {
                let matrix = Affine3A::from(stage.placements().values()[slot as usize]);
                let offset = matrix.transform_point3(draw.part.center) - view.position;
                singles.push((draw.order, offset.dot(forward), slot, index));
            }
        }
        singles.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)).then(a.2.cmp(&b.2)));
        let join = |run: &[(i16, f32, Slot, usize)]| {
            let (first, index) = (self.instances.len() as u32, run[0].3);
            let Some(draw) = draws.get(index) else {
                return SortedDraw::Particles(index - draws.len());
            };
            self.instances.extend(run.iter().map(|single| single.2));
            SortedDraw::Mesh(DrawCall {
                instances: first..self.instances.len() as u32,
                ..draw.clone()
            })
        };
        singles.chunk_by(|a, b| a.3 == b.3).map(join).collect()
    }
}

/// Records `draws` for one kind of pass.
pub(crate) fn record(
    pass: &mut wgpu::RenderPass,
    kind: MeshPass,
    draws: &[DrawCall],
    pipelines: &mut Pipelines,
) {
    let pipeline = |draw: &DrawCall| {
        (
            draw.features,
            draw.part.shader.as_ref().map(|it| Arc::as_ptr(&it.0)),
        )
    };
    for run in draws.chunk_by(|a, b| pipeline(a) == pipeline(b)) {
        let shader = run[0].part.shader.as_ref().map(|it| &*it.0);
        if !pipelines.set(pass, PipelineKey::of_mesh(kind, run[0].features), shader) {
            continue;
        }
        for draw in run {
            let part = &draw.part;
            pass.set_bind_group(1, &part.bindings, &[]);
            if let Some((_, textures)) = &part.shader {
                pass.set_bind_group(3, textures, &[]);
            }
            match (draw.features.motion, &part.mesh.skin) {
                (Deformation::Skinned, Some([vertices, influences])) => {
                    pass.set_vertex_buffer(0, vertices.slice(..));
                    pass.set_vertex_buffer(3, influences.slice(..));
                }
                _ => pass.set_vertex_buffer(0, part.mesh.vertices.slice(..)),
            }
            pass.set_index_buffer(part.mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..part.mesh.index_count, 0, draw.instances.clone());
        }
    }
}

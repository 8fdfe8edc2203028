//! Sorts entities into instanced draws.

use std::ops::Range;
use std::sync::Arc;

use glam::Affine3A;
use tenon_schema::Slot;
use tenon_stage::{DrawItem, Stage, View};

use crate::cache::{GpuCache, GpuPart};
use crate::pipelines::{Deformation, PipelineFeatures, PipelineKey, Pipelines};

/// One part, drawn for a run of [`Batcher::instances`].
pub(crate) struct DrawCall {
    part: Arc<GpuPart>,
    pub(crate) features: PipelineFeatures,
    pub(crate) instances: Range<u32>,
}

/// Kept between frames for its allocations.
#[derive(Default)]
pub(crate) struct Batcher {
    /// The slots of all this frame's passes.
    pub(crate) instances: Vec<Slot>,
    /// The slots added so far for each appearance: plain, mirrored, posed, and both.
    buckets: Vec<Vec<Slot>>,
    filled: Vec<usize>,
}

impl Batcher {
    #[inline]
    pub(crate) fn add(&mut self, drawn: DrawItem) {
        let index = drawn.appearance as usize * 4
            + usize::from(drawn.posed) * 2
            + usize::from(drawn.mirrored);
        if index >= self.buckets.len() {
            self.buckets.resize_with(index + 1, Vec::new);
        }
        if self.buckets[index].is_empty() {
            self.filled.push(index);
        }
        self.buckets[index].push(drawn.slot);
    }

    /// Turns all that was added into draws, ordered by pipeline with the blended ones last.
    pub(crate) fn finish(&mut self, stage: &Stage, cache: &mut GpuCache) -> Vec<DrawCall> {
        let mut draws = Vec::new();
        for index in self.filled.drain(..) {
            let first = self.instances.len() as u32;
            self.instances.append(&mut self.buckets[index]);
            let Some(model) = stage.appearance(index as u32 / 4) else {
                continue;
            };
            draws.extend(cache.parts(model).iter().map(|part| DrawCall {
                part: part.clone(),
                features: PipelineFeatures {
                    mirrored: part.features.mirrored != (index % 2 == 1),
                    motion: match (index & 2, &part.mesh.skin) {
                        (0, _) => Deformation::Still,
                        (_, None) => Deformation::Rigid,
                        (_, Some(_)) => Deformation::Skinned,
                    },
                    ..part.features
                },
                instances: first..self.instances.len() as u32,
            }));
        }
        draws.sort_by_key(|draw| draw.features);
        draws
    }

    /// Splits blended draws so that they go from far to near, joining neighbours where it can.
    pub(crate) fn back_to_front(
        &mut self,
        draws: &[DrawCall],
        stage: &Stage,
        view: &View,
    ) -> Vec<DrawCall> {
        let (mut singles, forward) = (Vec::new(), view.forward());
        for (index, draw) in draws.iter().enumerate() {
            for &slot in &self.instances[draw.instances.start as usize..draw.instances.end as usize]
            {
                let matrix = Affine3A::from(stage.placements().values()[slot as usize]);
                let offset = matrix.transform_point3(draw.part.center) - view.position;
                singles.push((offset.dot(forward), slot, index));
            }
        }
        singles.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let join = |run: &[(f32, Slot, usize)]| {
            let (first, draw) = (self.instances.len() as u32, &draws[run[0].2]);
            self.instances.extend(run.iter().map(|single| single.1));
            DrawCall {
                part: draw.part.clone(),
                features: draw.features,
                instances: first..self.instances.len() as u32,
            }
        };
        singles.chunk_by(|a, b| a.2 == b.2).map(join).collect()
    }
}

/// Records `draws`, each with the pipeline that `choose` gives for its features.
pub(crate) fn record(
    pass: &mut wgpu::RenderPass,
    draws: &[DrawCall],
    pipelines: &mut Pipelines,
    choose: impl Fn(PipelineFeatures) -> PipelineKey,
) {
    for run in draws.chunk_by(|a, b| a.features == b.features) {
        pass.set_pipeline(pipelines.get(choose(run[0].features)));
        for draw in run {
            let part = &draw.part;
            pass.set_bind_group(1, &part.bindings, &[]);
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

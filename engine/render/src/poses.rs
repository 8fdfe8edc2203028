//! The matrices of the posed entities that one picture draws. Vertices are moved on the GPU.
//!
//! A pose is its matrices, then its morph weights and the slots of its nodes' materials, as floats that
//! fill whole matrices.

use tenon_assets::Pose;
use tenon_schema::{FastMap, Slot};
use tenon_stage::{DrawItem, Frustum, Placement, PosePreview, Stage};

use crate::batches::DrawCall;
use crate::pipelines::Deformation;

/// As many as the smallest storage buffer holds. Further entities are drawn at rest.
const MAX_MATRICES: usize = 1 << 21;
pub(crate) const MATRIX_FLOATS: usize = size_of::<Placement>() / size_of::<f32>();

pub(crate) struct PoseBuffer<'a> {
    stage: &'a Stage,
    preview: Option<&'a PosePreview>,
    pub(crate) matrices: Vec<Placement>,
    starts: FastMap<Slot, u32>,
}

impl<'a> PoseBuffer<'a> {
    pub(crate) fn new(stage: &'a Stage, preview: Option<&'a PosePreview>) -> Self {
        Self {
            stage,
            preview,
            matrices: Vec::new(),
            starts: FastMap::default(),
        }
    }

    /// Visits, as [`PoseBuffer::admit`] gives them, the entities that may touch `frustum`.
    #[inline]
    pub(crate) fn cull(&mut self, frustum: &Frustum, mut visit: impl FnMut(DrawItem)) {
        // The stage knows a previewed entity only by its bounds at rest.
        let previewed = self.preview.map(|preview| preview.drawn);
        self.stage.cull(frustum, |drawn| {
            if previewed.is_none_or(|previewed| previewed.slot != drawn.slot) {
                visit(self.admit(drawn));
            }
        });
        if let Some(drawn) = previewed {
            visit(self.admit(drawn));
        }
    }

    /// An entity as this picture draws it, with its pose among the matrices if it has one.
    #[inline]
    pub(crate) fn admit(&mut self, drawn: DrawItem) -> DrawItem {
        let (drawn, pose) = match self.preview {
            Some(preview) if preview.drawn.slot == drawn.slot => {
                (preview.drawn, Some(&preview.pose))
            }
            _ if drawn.posed => (drawn, self.stage.pose(drawn.slot)),
            _ => return drawn,
        };
        if self.starts.contains_key(&drawn.slot) {
            return drawn;
        }
        DrawItem {
            posed: pose.is_some_and(|pose| self.push(drawn.slot, pose)),
            ..drawn
        }
    }

    /// Returns whether there was room.
    fn push(&mut self, slot: Slot, pose: &Pose) -> bool {
        let floats_start = self.matrices.len() + pose.matrices.len();
        let end =
            floats_start + (pose.weights.len() + pose.materials.len()).div_ceil(MATRIX_FLOATS);
        if end > MAX_MATRICES {
            return false;
        }
        self.starts.insert(slot, self.matrices.len() as u32);
        (self.matrices).extend(pose.matrices.iter().copied().map(Placement::from));
        self.matrices.resize(end, bytemuck::Zeroable::zeroed());
        let room: &mut [f32] = bytemuck::cast_slice_mut(&mut self.matrices[floats_start..]);
        // A float holds any slot exactly.
        let slots = pose.materials.iter().map(|&slot| slot as f32);
        for (float, value) in room
            .iter_mut()
            .zip(pose.weights.iter().copied().chain(slots))
        {
            *float = value;
        }
        true
    }

    /// Beside `instances`, where the matrices of each posed one start.
    pub(crate) fn starts<'d>(
        &self,
        instances: &[Slot],
        draws: impl Iterator<Item = &'d DrawCall>,
    ) -> Vec<u32> {
        let mut starts = Vec::new();
        for draw in draws.filter(|draw| draw.features.motion != Deformation::Still) {
            starts.resize(instances.len(), 0);
            for index in draw.instances.clone().map(|index| index as usize) {
                starts[index] = self.starts[&instances[index]];
            }
        }
        starts
    }
}

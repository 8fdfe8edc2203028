//! All that tells one pipeline from another.

use tenon_assets::Placing;

/// What places a part in its model.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Deformation {
    #[default]
    Still,
    /// One matrix of a pose.
    Rigid,
    /// Four for each vertex.
    Skinned,
}

/// How a colour meets what is behind it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Blending {
    #[default]
    Replace,
    Over,
    Add,
}

/// What about a part decides its pipeline.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PipelineFeatures {
    pub(crate) blending: Blending,
    pub(crate) skips_depth_test: bool,
    pub(crate) has_shader: bool,
    /// Whether its shader leaves pixels out.
    pub(crate) discards: bool,
    pub(crate) placing: Placing,
    pub(crate) cutout: bool,
    pub(crate) color_map: bool,
    pub(crate) other_maps: bool,
    pub(crate) unlit: bool,
    pub(crate) double_sided: bool,
    pub(crate) mirrored: bool,
    pub(crate) motion: Deformation,
}

impl PipelineFeatures {
    /// Whether it hides what is behind it, and so can be drawn in any order.
    pub(crate) fn is_solid(self) -> bool {
        self.blending == Blending::Replace && !self.skips_depth_test
    }

    /// Whether its outline is more than its triangles and the holes in its texture.
    pub(super) fn needs_surface(self) -> bool {
        self.has_shader || matches!(self.placing, Placing::Sprite(_))
    }
}

/// What about a picture decides its pipelines.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SceneFeatures {
    pub(crate) lamps: bool,
    pub(crate) lamp_shadows: bool,
    pub(crate) environment: bool,
    pub(crate) bloom: bool,
}

/// What meshes are drawn for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum MeshPass {
    Lit(SceneFeatures),
    Shadow,
    Depth,
    Mask,
}

/// A pass of `screen.wgsl`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ScreenPass {
    Copy,
    Stack,
    Outline,
    BlurDown,
    BlurUp,
    Bloom,
    Occlusion,
    OcclusionBlur,
    Reflections,
    Author,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum PipelineKey {
    Mesh(MeshPass, PipelineFeatures),
    Sky(SceneFeatures),
    Grid(SceneFeatures),
    Particles {
        scene: SceneFeatures,
        blending: Blending,
        skips_depth_test: bool,
        is_trail: bool,
    },
    Screen(ScreenPass),
    Widgets,
}

impl PipelineKey {
    /// Leaves out the features that do not matter to the pass, so that fewer are compiled.
    pub(crate) fn of_mesh(pass: MeshPass, all: PipelineFeatures) -> Self {
        let is_culled = pass == MeshPass::Depth;
        let features = match pass {
            MeshPass::Lit(_) => all,
            _ if all.needs_surface() => PipelineFeatures {
                double_sided: all.double_sided || !is_culled,
                ..all
            },
            _ => PipelineFeatures {
                cutout: all.cutout,
                motion: all.motion,
                double_sided: all.double_sided || !is_culled,
                mirrored: all.mirrored && is_culled,
                ..PipelineFeatures::default()
            },
        };
        Self::Mesh(pass, features)
    }
}

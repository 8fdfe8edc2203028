//! What each pipeline is made of.

use tenon_assets::{Influence, Placing, Vertex};
use wgpu::{BlendComponent, BlendFactor, BlendState, ColorTargetState, CompareFunction};

use super::key::{Blending, MeshPass, PipelineFeatures, PipelineKey, SceneFeatures, ScreenPass};
use crate::Quality;
use crate::layouts::BindLayouts;
use crate::target::{COLOR, DEPTH, LIGHT, MASK};
use crate::widgets::QUAD_BUFFER;

/// Vertices, slots, where poses start, and influences.
const MESH_BUFFERS: [Option<wgpu::VertexBufferLayout>; 4] = [
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x4, 3 => Float32x4, 4 => Unorm16x4],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<u32>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![5 => Uint32],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<u32>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![6 => Uint32],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Influence>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![7 => Uint32x4, 8 => Float32x4],
    }),
];

const STRIP: wgpu::PrimitiveTopology = wgpu::PrimitiveTopology::TriangleStrip;

/// One of the renderer's own shader modules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Module {
    #[default]
    Mesh,
    Backdrop,
    Particles,
    Screen,
    Widgets,
}

/// What differs between pipelines.
#[derive(Default)]
pub(super) struct Recipe<'a> {
    pub(super) module: Module,
    pub(super) groups: Vec<Option<&'a wgpu::BindGroupLayout>>,
    pub(super) buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub(super) vertex: &'a str,
    pub(super) fragment: Option<&'a str>,
    pub(super) constants: Vec<(&'a str, f64)>,
    pub(super) primitive: wgpu::PrimitiveState,
    pub(super) colors: Vec<Option<ColorTargetState>>,
    pub(super) depth: Option<wgpu::DepthStencilState>,
    pub(super) is_multisampled: bool,
}

impl<'a> Recipe<'a> {
    pub(super) fn of(key: PipelineKey, layouts: &'a BindLayouts, quality: Quality) -> Self {
        let strip = wgpu::PrimitiveState {
            topology: STRIP,
            ..Default::default()
        };
        let backdrop = |scene, blending| Self {
            module: Module::Backdrop,
            ..Self::in_scene(scene, blending, false, &layouts.empty, layouts)
        };
        match key {
            PipelineKey::Mesh(MeshPass::Lit(scene), features) => {
                Self::lit(scene, features, layouts, quality)
            }
            PipelineKey::Mesh(pass, features) => Self::shape(pass, features, layouts),
            PipelineKey::Sky(scene) => Self {
                vertex: "screen_vertex",
                fragment: Some("sky_fragment"),
                depth: depth(false, CompareFunction::GreaterEqual, 0, 0.0),
                ..backdrop(scene, Blending::Replace)
            },
            PipelineKey::Grid(scene) => Self {
                vertex: "grid_vertex",
                fragment: Some("grid_fragment"),
                primitive: strip,
                // Pushed back, so that a floor at the same height hides it cleanly.
                depth: depth(false, CompareFunction::Greater, -256, -1.0),
                ..backdrop(scene, Blending::Over)
            },
            PipelineKey::Particles {
                scene,
                blending,
                skips_depth_test,
                is_trail,
            } => Self {
                module: Module::Particles,
                vertex: if is_trail {
                    "trail_vertex"
                } else {
                    "particle_vertex"
                },
                fragment: Some("particle_fragment"),
                primitive: strip,
                ..Self::in_scene(
                    scene,
                    blending,
                    skips_depth_test,
                    &layouts.particles,
                    layouts,
                )
            },
            PipelineKey::Screen(pass) => Self::screen(pass, layouts),
            PipelineKey::Widgets => Self {
                module: Module::Widgets,
                groups: vec![Some(&layouts.frame), Some(&layouts.widgets)],
                buffers: &QUAD_BUFFER,
                vertex: "widget_vertex",
                fragment: Some("widget_fragment"),
                primitive: strip,
                colors: vec![color(
                    COLOR.remove_srgb_suffix(),
                    Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                )],
                ..Self::default()
            },
        }
    }

    /// What all in the main pass have in common.
    fn in_scene(
        scene: SceneFeatures,
        blending: Blending,
        skips_depth_test: bool,
        own: &'a wgpu::BindGroupLayout,
        layouts: &'a BindLayouts,
    ) -> Self {
        let blend = match blending {
            Blending::Replace => None,
            Blending::Over => Some(BlendState::ALPHA_BLENDING),
            Blending::Add => Some(adding(BlendFactor::SrcAlpha)),
        };
        let compare = if skips_depth_test {
            CompareFunction::Always
        } else {
            CompareFunction::GreaterEqual
        };
        Self {
            groups: vec![Some(&layouts.frame), Some(own), Some(&layouts.lighting)],
            constants: vec![
                flag("HAS_ENVIRONMENT", scene.environment),
                flag("ADDITIVE", blending == Blending::Add),
            ],
            colors: [COLOR, LIGHT][..1 + usize::from(scene.bloom)]
                .iter()
                .map(|&it| color(it, blend))
                .collect(),
            depth: depth(blend.is_none() && !skips_depth_test, compare, 0, 0.0),
            is_multisampled: true,
            ..Self::default()
        }
    }

    fn lit(
        scene: SceneFeatures,
        features: PipelineFeatures,
        layouts: &'a BindLayouts,
        quality: Quality,
    ) -> Self {
        let is_decal = features.placing == Placing::Decal;
        let mut recipe = Self::in_scene(
            scene,
            features.blending,
            features.skips_depth_test || is_decal,
            &layouts.part,
            layouts,
        );
        recipe.fragment = Some("lit_fragment");
        recipe.constants.extend([
            flag("HAS_LAMPS", scene.lamps),
            flag("HAS_LAMP_SHADOWS", scene.lamp_shadows),
            ("SHADOW_TAPS", quality.shadow_taps.max(1).into()),
        ]);
        recipe.with_mesh(features, true, layouts)
    }

    fn shape(pass: MeshPass, features: PipelineFeatures, layouts: &'a BindLayouts) -> Self {
        let (is_mask, needs_surface) = (pass == MeshPass::Mask, features.needs_surface());
        let fragment = if needs_surface {
            "shaped_fragment"
        } else {
            "silhouette_fragment"
        };
        let recipe = Self {
            groups: vec![
                Some(&layouts.frame),
                Some(&layouts.part),
                Some(&layouts.lighting),
            ],
            fragment: (is_mask || features.cutout || features.discards).then_some(fragment),
            colors: Vec::from_iter(
                is_mask.then(|| color(MASK, needs_surface.then_some(adding(BlendFactor::One)))),
            ),
            depth: match pass {
                MeshPass::Shadow => depth(true, CompareFunction::Less, 4, 1.0),
                MeshPass::Depth => depth(true, CompareFunction::GreaterEqual, 0, 0.0),
                _ => None,
            },
            is_multisampled: is_mask,
            ..Self::default()
        };
        recipe.with_mesh(features, needs_surface, layouts)
    }

    fn with_mesh(
        mut self,
        features: PipelineFeatures,
        has_surface: bool,
        layouts: &'a BindLayouts,
    ) -> Self {
        let entry_points = match has_surface {
            true => ["still_lit", "rigid_lit", "skinned_lit"],
            false => ["still_silhouette", "rigid_silhouette", "skinned_silhouette"],
        };
        let billboard = match features.placing {
            Placing::Sprite(billboard) => Some(billboard as u8),
            _ => None,
        };
        self.vertex = entry_points[features.motion as usize];
        self.buffers = &MESH_BUFFERS[..2 + features.motion as usize];
        self.groups
            .extend(features.has_shader.then_some(Some(&layouts.shader)));
        self.constants.extend([
            flag("BLEND", features.blending != Blending::Replace),
            flag("CUTOUT", features.cutout),
            flag("HAS_COLOR_MAP", features.color_map),
            flag("HAS_OTHER_MAPS", features.other_maps),
            flag("UNLIT", features.unlit),
            flag("HAS_SHADER", features.has_shader),
            flag("DECAL", features.placing == Placing::Decal),
            flag("SPRITE", billboard.is_some()),
            ("BILLBOARD", billboard.unwrap_or(0).into()),
        ]);
        self.primitive.front_face = if features.mirrored {
            wgpu::FrontFace::Cw
        } else {
            wgpu::FrontFace::Ccw
        };
        // The far sides of a decal's cube show from inside it too.
        self.primitive.cull_mode = match features.placing {
            Placing::Decal => Some(wgpu::Face::Front),
            _ => (!features.double_sided).then_some(wgpu::Face::Back),
        };
        self
    }

    fn screen(pass: ScreenPass, layouts: &'a BindLayouts) -> Self {
        let (fragment, format, blend) = match pass {
            ScreenPass::Copy => ("copy_fragment", COLOR, None),
            ScreenPass::Stack => (
                "copy_fragment",
                COLOR,
                Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            ),
            ScreenPass::Outline => ("outline_fragment", COLOR, Some(BlendState::ALPHA_BLENDING)),
            ScreenPass::BlurDown => ("blur_fragment", LIGHT, None),
            ScreenPass::BlurUp => ("blur_fragment", LIGHT, Some(BlendState::ALPHA_BLENDING)),
            // It adds less to what is near white already.
            ScreenPass::Bloom => (
                "bloom_fragment",
                COLOR,
                Some(adding(BlendFactor::OneMinusDst)),
            ),
            ScreenPass::Occlusion => ("occlusion_fragment", MASK, None),
            ScreenPass::OcclusionBlur => ("occlusion_blur_fragment", MASK, None),
            ScreenPass::Reflections => ("reflections_fragment", LIGHT, None),
            ScreenPass::Author => ("author_fragment", COLOR, None),
        };
        let groups = [
            &layouts.frame,
            &layouts.source,
            &layouts.depth,
            &layouts.shader,
        ]
        .map(Some);
        Self {
            module: Module::Screen,
            groups: groups[..3 + usize::from(pass == ScreenPass::Author)].into(),
            vertex: "cover_vertex",
            fragment: Some(fragment),
            colors: vec![color(format, blend)],
            ..Self::default()
        }
    }
}

fn flag(name: &str, is_on: bool) -> (&str, f64) {
    (name, is_on.into())
}

fn color(format: wgpu::TextureFormat, blend: Option<BlendState>) -> Option<ColorTargetState> {
    Some(ColorTargetState {
        blend,
        ..format.into()
    })
}

/// Adds the colour times `src_factor`, and leaves alpha as it is.
fn adding(src_factor: BlendFactor) -> BlendState {
    let sum = |src_factor| BlendComponent {
        src_factor,
        dst_factor: BlendFactor::One,
        operation: wgpu::BlendOperation::Add,
    };
    BlendState {
        color: sum(src_factor),
        alpha: sum(BlendFactor::Zero),
    }
}

fn depth(
    write: bool,
    compare: CompareFunction,
    constant: i32,
    slope_scale: f32,
) -> Option<wgpu::DepthStencilState> {
    Some(wgpu::DepthStencilState {
        format: DEPTH,
        depth_write_enabled: Some(write),
        depth_compare: Some(compare),
        stencil: wgpu::StencilState::default(),
        bias: wgpu::DepthBiasState {
            constant,
            slope_scale,
            clamp: 0.0,
        },
    })
}

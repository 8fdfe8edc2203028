//! Pipelines, each compiled when it is first needed.

use tenon_assets::{Influence, Vertex};
use tenon_schema::FastMap;
use wgpu::CompareFunction;

use crate::Quality;
use crate::layouts::BindLayouts;
use crate::target::{COLOR, DEPTH, MASK};
use crate::widgets::QUAD_BUFFER;

const MESH_SOURCE: &str = concat!(
    include_str!("shaders/common.wgsl"),
    include_str!("shaders/lighting.wgsl"),
    include_str!("shaders/mesh.wgsl"),
    include_str!("shaders/motion.wgsl")
);
const BACKDROP_SOURCE: &str = concat!(
    include_str!("shaders/common.wgsl"),
    include_str!("shaders/backdrop.wgsl")
);
const WIDGET_SOURCE: &str = concat!(
    include_str!("shaders/common.wgsl"),
    include_str!("shaders/widgets.wgsl")
);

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

impl Deformation {
    fn buffers(self) -> &'static [Option<wgpu::VertexBufferLayout<'static>>] {
        &MESH_BUFFERS[..2 + self as usize]
    }
}

/// What about a part decides its pipeline.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PipelineFeatures {
    pub(crate) blend: bool,
    pub(crate) cutout: bool,
    pub(crate) color_map: bool,
    pub(crate) other_maps: bool,
    pub(crate) unlit: bool,
    pub(crate) double_sided: bool,
    pub(crate) mirrored: bool,
    pub(crate) motion: Deformation,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum PipelineKey {
    Lit {
        features: PipelineFeatures,
        lamps: bool,
    },
    Shadow {
        cutout: bool,
        motion: Deformation,
    },
    Mask {
        cutout: bool,
        motion: Deformation,
    },
    Sky,
    Grid,
    Outline,
    Widgets,
}

pub(crate) struct Pipelines {
    device: wgpu::Device,
    layouts: BindLayouts,
    quality: Quality,
    mesh: wgpu::ShaderModule,
    backdrop: wgpu::ShaderModule,
    widgets: wgpu::ShaderModule,
    compiled: FastMap<PipelineKey, wgpu::RenderPipeline>,
}

/// What differs between pipelines.
struct PipelineRecipe<'a> {
    module: &'a wgpu::ShaderModule,
    groups: Vec<&'a wgpu::BindGroupLayout>,
    buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    vertex: &'a str,
    fragment: Option<&'a str>,
    constants: Vec<(&'a str, f64)>,
    primitive: wgpu::PrimitiveState,
    color: Option<wgpu::ColorTargetState>,
    depth: Option<wgpu::DepthStencilState>,
    samples: u32,
}

impl Pipelines {
    pub(crate) fn new(device: &wgpu::Device, layouts: &BindLayouts, quality: Quality) -> Self {
        let module = |label, source: &str| {
            device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some(label),
                source: wgpu::ShaderSource::Wgsl(source.into()),
            })
        };
        Self {
            device: device.clone(),
            layouts: layouts.clone(),
            quality,
            mesh: module("mesh", MESH_SOURCE),
            backdrop: module("backdrop", BACKDROP_SOURCE),
            widgets: module("widgets", WIDGET_SOURCE),
            compiled: FastMap::default(),
        }
    }

    pub(crate) fn get(&mut self, pipeline: PipelineKey) -> &wgpu::RenderPipeline {
        if !self.compiled.contains_key(&pipeline) {
            self.compiled
                .insert(pipeline, self.compile(self.recipe(pipeline)));
        }
        &self.compiled[&pipeline]
    }

    fn recipe(&self, pipeline: PipelineKey) -> PipelineRecipe<'_> {
        let layouts = &self.layouts;
        let flag = |name, on: bool| (name, f64::from(on));
        let blended = Some(wgpu::ColorTargetState {
            blend: Some(wgpu::BlendState::ALPHA_BLENDING),
            ..COLOR.into()
        });
        let strip = wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        };
        let backdrop = PipelineRecipe {
            module: &self.backdrop,
            groups: vec![&layouts.frame],
            buffers: &[],
            vertex: "screen_vertex",
            fragment: None,
            constants: Vec::new(),
            primitive: wgpu::PrimitiveState::default(),
            color: Some(COLOR.into()),
            depth: depth(false, CompareFunction::GreaterEqual, 0, 0.0),
            samples: self.quality.samples(),
        };
        let silhouette = |cutout, motion: Deformation| PipelineRecipe {
            module: &self.mesh,
            groups: vec![&layouts.frame, &layouts.part],
            buffers: motion.buffers(),
            vertex: ["still_silhouette", "rigid_silhouette", "skinned_silhouette"][motion as usize],
            fragment: Some("mask_fragment"),
            constants: vec![flag("CUTOUT", cutout)],
            primitive: wgpu::PrimitiveState::default(),
            color: Some(MASK.into()),
            depth: None,
            samples: self.quality.samples(),
        };
        match pipeline {
            PipelineKey::Lit { features, lamps } => PipelineRecipe {
                module: &self.mesh,
                groups: vec![&layouts.frame, &layouts.part, &layouts.shadows],
                buffers: features.motion.buffers(),
                vertex: ["still_lit", "rigid_lit", "skinned_lit"][features.motion as usize],
                fragment: Some("lit_fragment"),
                constants: vec![
                    flag("BLEND", features.blend),
                    flag("CUTOUT", features.cutout),
                    flag("HAS_COLOR_MAP", features.color_map),
                    flag("HAS_OTHER_MAPS", features.other_maps),
                    flag("UNLIT", features.unlit),
                    flag("HAS_LAMPS", lamps),
                    ("SHADOW_TAPS", self.quality.shadow_taps.max(1).into()),
                ],
                primitive: wgpu::PrimitiveState {
                    front_face: if features.mirrored {
                        wgpu::FrontFace::Cw
                    } else {
                        wgpu::FrontFace::Ccw
                    },
                    cull_mode: (!features.double_sided).then_some(wgpu::Face::Back),
                    ..Default::default()
                },
                color: if features.blend {
                    blended
                } else {
                    backdrop.color
                },
                depth: depth(!features.blend, CompareFunction::GreaterEqual, 0, 0.0),
                ..backdrop
            },
            PipelineKey::Shadow { cutout, motion } => PipelineRecipe {
                fragment: cutout.then_some("shadow_fragment"),
                color: None,
                depth: depth(true, CompareFunction::Less, 4, 1.0),
                samples: 1,
                ..silhouette(cutout, motion)
            },
            PipelineKey::Mask { cutout, motion } => silhouette(cutout, motion),
            PipelineKey::Sky => PipelineRecipe {
                fragment: Some("sky_fragment"),
                ..backdrop
            },
            PipelineKey::Grid => PipelineRecipe {
                vertex: "grid_vertex",
                fragment: Some("grid_fragment"),
                primitive: strip,
                color: blended,
                // Pushed back, so that a floor at the same height hides it cleanly.
                depth: depth(false, CompareFunction::Greater, -256, -1.0),
                ..backdrop
            },
            PipelineKey::Outline => PipelineRecipe {
                groups: vec![&layouts.frame, &layouts.mask],
                fragment: Some("outline_fragment"),
                color: blended,
                depth: None,
                samples: 1,
                ..backdrop
            },
            PipelineKey::Widgets => PipelineRecipe {
                module: &self.widgets,
                groups: vec![&layouts.frame, &layouts.widgets],
                buffers: &QUAD_BUFFER,
                vertex: "widget_vertex",
                fragment: Some("widget_fragment"),
                primitive: strip,
                color: Some(wgpu::ColorTargetState {
                    blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                    ..COLOR.remove_srgb_suffix().into()
                }),
                depth: None,
                samples: 1,
                ..backdrop
            },
        }
    }

    fn compile(&self, recipe: PipelineRecipe) -> wgpu::RenderPipeline {
        let groups: Vec<_> = recipe.groups.into_iter().map(Some).collect();
        let device = &self.device;
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &groups,
            ..Default::default()
        });
        let options = wgpu::PipelineCompilationOptions {
            constants: &recipe.constants,
            ..Default::default()
        };
        let targets: Vec<_> = recipe.color.into_iter().map(Some).collect();
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: recipe.fragment.or(Some(recipe.vertex)),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: recipe.module,
                entry_point: Some(recipe.vertex),
                compilation_options: options.clone(),
                buffers: recipe.buffers,
            },
            fragment: recipe.fragment.map(|name| wgpu::FragmentState {
                module: recipe.module,
                entry_point: Some(name),
                compilation_options: options,
                targets: &targets,
            }),
            primitive: recipe.primitive,
            depth_stencil: recipe.depth,
            multisample: wgpu::MultisampleState {
                count: recipe.samples,
                ..Default::default()
            },
            multiview_mask: None,
            cache: None,
        })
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

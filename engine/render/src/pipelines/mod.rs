//! Pipelines, each compiled when it is first needed.

mod key;
mod recipes;

use std::sync::{Mutex, PoisonError};

use tenon_assets::Shader;
use tenon_schema::FastMap;
use tenon_shader::{NO_SHADER, PRELUDE};

pub(crate) use self::key::{
    Blending, Deformation, MeshPass, PipelineFeatures, PipelineKey, SceneFeatures, ScreenPass,
};
use self::recipes::{Module, Recipe};
use crate::Quality;
use crate::layouts::BindLayouts;

pub(crate) struct Pipelines {
    device: wgpu::Device,
    layouts: BindLayouts,
    quality: Quality,
    own: Compiled,
}

#[derive(Default)]
struct Compiled {
    modules: FastMap<Module, wgpu::ShaderModule>,
    /// `None` if the device has refused it.
    pipelines: FastMap<PipelineKey, Option<wgpu::RenderPipeline>>,
}

/// An author's shader, with the pipelines that have it. They go when it does.
pub(crate) struct GpuShader {
    path: String,
    wgsl: String,
    compiled: Mutex<Compiled>,
}

impl GpuShader {
    pub(crate) fn new(shader: &Shader) -> Self {
        Self {
            path: shader.path.clone(),
            wgsl: shader.wgsl.clone(),
            compiled: Mutex::default(),
        }
    }
}

impl Pipelines {
    pub(crate) fn new(device: &wgpu::Device, layouts: &BindLayouts, quality: Quality) -> Self {
        Self {
            device: device.clone(),
            layouts: layouts.clone(),
            quality,
            own: Compiled::default(),
        }
    }

    /// Sets a pipeline, with an author's `shader` in it if there is one. Returns false, and so nothing
    /// must be drawn, if the device refuses that.
    #[must_use]
    pub(crate) fn set(
        &mut self,
        pass: &mut wgpu::RenderPass,
        key: PipelineKey,
        shader: Option<&GpuShader>,
    ) -> bool {
        let mut authors =
            shader.map(|it| it.compiled.lock().unwrap_or_else(PoisonError::into_inner));
        let Compiled { modules, pipelines } = authors.as_deref_mut().unwrap_or(&mut self.own);
        let pipeline = pipelines.entry(key).or_insert_with(|| {
            let (device, recipe) = (&self.device, Recipe::of(key, &self.layouts, self.quality));
            let filters = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal];
            let scopes = shader.map(|_| filters.map(|it| device.push_error_scope(it)));
            let module = modules.entry(recipe.module).or_insert_with(|| {
                device.create_shader_module(wgpu::ShaderModuleDescriptor {
                    label: None,
                    source: wgpu::ShaderSource::Wgsl(
                        source(recipe.module, shader.map(|it| &*it.wgsl)).into(),
                    ),
                })
            });
            let pipeline = compile(device, recipe, module, self.quality.samples());
            let errors = scopes
                .into_iter()
                .flatten()
                .rev()
                .filter_map(|it| pollster::block_on(it.pop()));
            match shader.zip(Vec::from_iter(errors).pop()) {
                Some((shader, error)) => {
                    tracing::warn!("the graphics driver refuses {}: {error}", shader.path);
                    None
                }
                None => Some(pipeline),
            }
        });
        pipeline
            .as_ref()
            .inspect(|it| pass.set_pipeline(it))
            .is_some()
    }
}

fn source(module: Module, authors: Option<&str>) -> String {
    let environment = include_str!("../shaders/environment.wgsl");
    let screen = include_str!("../shaders/screen.wgsl");
    let own: &[&str] = match (module, authors) {
        (Module::Mesh, _) => &[
            environment,
            include_str!("../shaders/lighting.wgsl"),
            include_str!("../shaders/mesh.wgsl"),
            include_str!("../shaders/motion.wgsl"),
            PRELUDE,
            authors.unwrap_or(NO_SHADER),
        ],
        (Module::Backdrop, _) => &[environment, include_str!("../shaders/backdrop.wgsl")],
        (Module::Particles, _) => &[environment, include_str!("../shaders/particles.wgsl")],
        (Module::Screen, None) => &[screen],
        (Module::Screen, Some(authors)) => &[
            screen,
            include_str!("../shaders/author_screen.wgsl"),
            PRELUDE,
            authors,
        ],
        (Module::Widgets, _) => &[include_str!("../shaders/widgets.wgsl")],
    };
    include_str!("../shaders/common.wgsl").to_owned() + &own.concat()
}

fn compile(
    device: &wgpu::Device,
    recipe: Recipe,
    module: &wgpu::ShaderModule,
    samples: u32,
) -> wgpu::RenderPipeline {
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &recipe.groups,
        ..Default::default()
    });
    let options = wgpu::PipelineCompilationOptions {
        constants: &recipe.constants,
        ..Default::default()
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: recipe.fragment.or(Some(recipe.vertex)),
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(recipe.vertex),
            compilation_options: options.clone(),
            buffers: recipe.buffers,
        },
        fragment: recipe.fragment.map(|name| wgpu::FragmentState {
            module,
            entry_point: Some(name),
            compilation_options: options,
            targets: &recipe.colors,
        }),
        primitive: recipe.primitive,
        depth_stencil: recipe.depth,
        multisample: wgpu::MultisampleState {
            count: if recipe.is_multisampled { samples } else { 1 },
            ..Default::default()
        },
        multiview_mask: None,
        cache: None,
    })
}

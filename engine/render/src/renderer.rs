//! Forward rendering, tone mapped in the same pass so that edges are smoothed after it.
//!
//! A picture is: shadow maps; then solid meshes, the sky, the grid and blended meshes; then the
//! selection's mask, and the outline that is grown from it; then the game's widgets.

use glam::{UVec2, Vec2};
use tenon_stage::{Aabb, Stage, View};
use wgpu::{BindingResource, BufferUsages};

use crate::batches::{Batcher, DrawCall, record};
use crate::buffers::GrowingBuffer;
use crate::cache::GpuCache;
use crate::layouts::{BindLayouts, PASS_STRIDE, bind, sampled};
use crate::pipelines::{PipelineFeatures, PipelineKey, Pipelines};
use crate::poses::PoseBuffer;
use crate::shadows::{ShadowMaps, ShadowReceivers};
use crate::textures::TextureUploader;
use crate::widgets::{self, WidgetPass};
use crate::{Options, Quality, Target, frame, lamps};

/// Draws stages. It keeps the GPU's copies of what it has drawn, and sends only what has changed
/// since it last drew the same stage.
pub struct Renderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    quality: Quality,
    layouts: BindLayouts,
    pipelines: Pipelines,
    cache: GpuCache,
    batcher: Batcher,
    shadow_maps: ShadowMaps,
    mask_sampler: wgpu::Sampler,
    frame: GrowingBuffer,
    passes: GrowingBuffer,
    placements: GrowingBuffer,
    instance_materials: GrowingBuffer,
    lamps: GrowingBuffer,
    tiles: GrowingBuffer,
    instances: GrowingBuffer,
    poses: GrowingBuffer,
    pose_starts: GrowingBuffer,
    widgets: Option<WidgetPass>,
}

/// What one picture took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RenderStats {
    /// The entities left in view after culling.
    pub visible: usize,
    /// The draw calls for meshes, in all passes.
    pub draws: usize,
    /// The draw calls for widgets.
    pub widget_draws: usize,
    /// The bytes of matrices and colours sent to the GPU.
    pub uploaded_bytes: usize,
}

/// One picture's draws.
struct DrawPlan {
    /// With the index of each cascade in use.
    shadows: Vec<(usize, Vec<DrawCall>)>,
    solid: Vec<DrawCall>,
    blended: Vec<DrawCall>,
    selected: Vec<DrawCall>,
    selected_bounds: Option<Aabb>,
    has_lamps: bool,
    bindings: wgpu::BindGroup,
}

impl Renderer {
    /// A renderer on a device with wgpu's default limits. It needs no optional features.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, quality: Quality) -> Self {
        let layouts = BindLayouts::new(device);
        let linear = wgpu::FilterMode::Linear;
        let uploader = TextureUploader::new(device, queue, quality.anisotropic);
        let storage = |label| GrowingBuffer::new(device, label, BufferUsages::STORAGE);
        Self {
            device: device.clone(),
            queue: queue.clone(),
            quality,
            pipelines: Pipelines::new(device, &layouts, quality),
            cache: GpuCache::new(device, &layouts.part, uploader),
            batcher: Batcher::default(),
            shadow_maps: ShadowMaps::new(device, &layouts.shadows, quality.shadow_size),
            mask_sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: linear,
                min_filter: linear,
                ..Default::default()
            }),
            frame: GrowingBuffer::new(device, "frame", BufferUsages::UNIFORM),
            passes: GrowingBuffer::new(device, "passes", BufferUsages::UNIFORM),
            placements: storage("placements"),
            instance_materials: storage("instance materials"),
            lamps: storage("lamps"),
            tiles: storage("tiles"),
            instances: GrowingBuffer::new(device, "instances", BufferUsages::VERTEX),
            poses: storage("poses"),
            pose_starts: GrowingBuffer::new(device, "pose starts", BufferUsages::VERTEX),
            widgets: None,
            layouts,
        }
    }

    /// A target for this renderer. Each side is brought to within 1 and the device's limit.
    pub fn target(&self, size: [u32; 2]) -> Target {
        Target::new(&self.device, size, self.quality.samples())
    }

    /// Submits the work of drawing `stage` into `target`, and does not wait for it.
    pub fn render(
        &mut self,
        stage: &Stage,
        view: &View,
        options: &Options,
        target: &Target,
    ) -> RenderStats {
        let (plan, mut stats) = self.prepare(stage, view, options, target.size());
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.draw_shadows(&mut encoder, &plan);
        self.draw_scene(&mut encoder, &plan, options, target);
        if let Some(bounds) = plan.selected_bounds {
            let rect = lamps::screen_rect(view, bounds);
            self.draw_outline(&mut encoder, &plan, rect, options.outline_pixels, target);
        }
        let widgets = widgets::shown(stage, view, options, target);
        if !widgets.is_empty() {
            let new = || WidgetPass::new(&self.device, &self.queue, &self.layouts.widgets);
            let mut painter = self.widgets.take().unwrap_or_else(new);
            let runs = painter.prepare(&widgets, stage, options, target, &mut self.cache);
            let mut pass = self.begin_over(&mut encoder, &plan, "widgets", target.encoded_view());
            pass.set_pipeline(self.pipelines.get(PipelineKey::Widgets));
            painter.record(&mut pass, &runs);
            (self.widgets, stats.widget_draws) = (Some(painter), runs.len());
        }
        self.queue.submit([encoder.finish()]);
        self.cache.sweep();
        stats
    }

    /// Culls, batches and uploads.
    fn prepare(
        &mut self,
        stage: &Stage,
        view: &View,
        options: &Options,
        size: [u32; 2],
    ) -> (DrawPlan, RenderStats) {
        let (device, queue) = (&self.device, &self.queue);
        let (batcher, cache) = (&mut self.batcher, &mut self.cache);
        batcher.instances.clear();

        let mut receivers = ShadowReceivers::new(view);
        let mut poses = PoseBuffer::new(stage, options.preview);
        poses.cull(&view.frustum(), |drawn| {
            receivers.add(drawn.bounds);
            batcher.add(drawn);
        });
        let mut solid = batcher.finish(stage, cache);
        let visible = batcher.instances.len();
        let blended = solid.split_off(solid.partition_point(|draw| !draw.features.blend));
        let blended = batcher.back_to_front(&blended, stage, view);

        let suns = stage.suns();
        let shadowing = suns.first().filter(|sun| sun.shadows);
        let cascades = shadowing
            .map(|sun| receivers.cascades(sun.direction, self.shadow_maps.size))
            .unwrap_or_default();
        let mut shadows = Vec::new();
        for (index, cascade) in cascades.iter().enumerate() {
            let Some(cascade) = cascade else { continue };
            poses.cull(&cascade.casters, |drawn| batcher.add(drawn));
            let mut draws = batcher.finish(stage, cache);
            draws.retain(|draw| !draw.features.blend);
            shadows.push((index, draws));
        }

        let outlined = stage
            .drawn_under(options.selected)
            .map(|drawn| poses.admit(drawn))
            .inspect(|&drawn| batcher.add(drawn));
        let selected_bounds = outlined.map(|drawn| drawn.bounds).reduce(Aabb::union);
        let selected = batcher.finish(stage, cache);

        let (frame, passes) = frame::uniforms(view, size, stage.sky(), &suns, &cascades, options);
        let (lamps, tiles) = lamps::gather(stage, view);
        self.frame.write(device, queue, &[frame]);
        self.passes.write(device, queue, &passes);
        self.lamps.write(device, queue, &lamps);
        self.tiles.write(device, queue, &tiles);
        self.instances.write(device, queue, &batcher.instances);
        let draws = shadows.iter().flat_map(|(_, draws)| draws);
        let draws = draws.chain(&solid).chain(&blended).chain(&selected);
        (self.pose_starts).write(device, queue, &poses.starts(&batcher.instances, draws));
        self.poses.write(device, queue, &poses.matrices);
        let materials = stage.instance_materials();
        let uploaded_bytes = self.placements.mirror(device, queue, stage.placements())
            + self.instance_materials.mirror(device, queue, materials)
            + size_of_val(poses.matrices.as_slice());

        let shadow_draws: usize = shadows.iter().map(|(_, draws)| draws.len()).sum();
        let stats = RenderStats {
            visible,
            draws: shadow_draws + solid.len() + blended.len() + selected.len(),
            widget_draws: 0,
            uploaded_bytes,
        };
        let plan = DrawPlan {
            shadows,
            solid,
            blended,
            selected,
            selected_bounds,
            has_lamps: !lamps.is_empty(),
            bindings: self.bind_frame(),
        };
        (plan, stats)
    }

    fn bind_frame(&self) -> wgpu::BindGroup {
        let size = wgpu::BufferSize::new(PASS_STRIDE.into());
        let pass = BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &self.passes.buffer,
            offset: 0,
            size,
        });
        let lists = [
            &self.placements,
            &self.instance_materials,
            &self.lamps,
            &self.tiles,
            &self.poses,
        ]
        .map(|list| list.buffer.as_entire_binding());
        let uniforms = [self.frame.buffer.as_entire_binding(), pass];
        let resources = uniforms.into_iter().chain(lists);
        bind(&self.device, &self.layouts.frame, resources)
    }

    /// Starts a pass that looks through the view (matrix 0) or a cascade (1 and up).
    fn begin<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        plan: &DrawPlan,
        matrix: usize,
        descriptor: &wgpu::RenderPassDescriptor,
    ) -> wgpu::RenderPass<'a> {
        let mut pass = encoder.begin_render_pass(descriptor);
        pass.set_bind_group(0, &plan.bindings, &[matrix as u32 * PASS_STRIDE]);
        pass.set_vertex_buffer(1, self.instances.buffer.slice(..));
        pass.set_vertex_buffer(2, self.pose_starts.buffer.slice(..));
        pass
    }

    /// Starts a pass that draws over a finished picture.
    fn begin_over<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        plan: &DrawPlan,
        label: &str,
        view: &wgpu::TextureView,
    ) -> wgpu::RenderPass<'a> {
        let picture = wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Load,
                store: wgpu::StoreOp::Store,
            },
        };
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments: &[Some(picture)],
            ..Default::default()
        };
        self.begin(encoder, plan, 0, &descriptor)
    }

    fn draw_shadows(&mut self, encoder: &mut wgpu::CommandEncoder, plan: &DrawPlan) {
        for (cascade, draws) in &plan.shadows {
            let layer = &self.shadow_maps.layers[*cascade];
            let descriptor = wgpu::RenderPassDescriptor {
                label: Some("shadow"),
                depth_stencil_attachment: cleared_depth(layer, 1.0, wgpu::StoreOp::Store),
                ..Default::default()
            };
            let mut pass = self.begin(encoder, plan, 1 + cascade, &descriptor);
            let shadow =
                |PipelineFeatures { cutout, motion, .. }| PipelineKey::Shadow { cutout, motion };
            record(&mut pass, draws, &mut self.pipelines, shadow);
        }
    }

    fn draw_scene(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        plan: &DrawPlan,
        options: &Options,
        target: &Target,
    ) {
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("scene"),
            color_attachments: &[Some(target.color.cleared())],
            depth_stencil_attachment: cleared_depth(&target.depth, 0.0, wgpu::StoreOp::Discard),
            ..Default::default()
        };
        let lit = |features| PipelineKey::Lit {
            features,
            lamps: plan.has_lamps,
        };
        let mut pass = self.begin(encoder, plan, 0, &descriptor);
        pass.set_bind_group(2, &self.shadow_maps.bindings, &[]);
        record(&mut pass, &plan.solid, &mut self.pipelines, lit);
        for (wanted, pipeline, corners) in [
            (options.sky, PipelineKey::Sky, 3),
            (options.grid, PipelineKey::Grid, 4),
        ] {
            if wanted {
                pass.set_pipeline(self.pipelines.get(pipeline));
                pass.draw(0..corners, 0..1);
            }
        }
        record(&mut pass, &plan.blended, &mut self.pipelines, lit);
    }

    /// Touches only the pixels within `width` of the part of the screen between `min` and `max`.
    fn draw_outline(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        plan: &DrawPlan,
        (min, max): (Vec2, Vec2),
        width: f32,
        target: &Target,
    ) {
        let size = UVec2::from(target.size());
        let min = (min * size.as_vec2() - width - 2.0).as_uvec2().min(size);
        let max = (max * size.as_vec2() + width + 2.0).as_uvec2().min(size);
        if !min.cmplt(max).all() {
            return;
        }
        let mask = target.mask(&self.device);
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("mask"),
            color_attachments: &[Some(mask.cleared())],
            ..Default::default()
        };
        let mut pass = self.begin(encoder, plan, 0, &descriptor);
        let key = |PipelineFeatures { cutout, motion, .. }| PipelineKey::Mask { cutout, motion };
        record(&mut pass, &plan.selected, &mut self.pipelines, key);
        drop(pass);

        let mask = sampled(&mask.resolved, &self.mask_sampler);
        let mut pass = self.begin_over(encoder, plan, "outline", &target.color.resolved);
        pass.set_bind_group(1, &bind(&self.device, &self.layouts.mask, mask), &[]);
        pass.set_scissor_rect(min.x, min.y, max.x - min.x, max.y - min.y);
        pass.set_pipeline(self.pipelines.get(PipelineKey::Outline));
        pass.draw(0..3, 0..1);
    }
}

fn cleared_depth(
    view: &wgpu::TextureView,
    depth: f32,
    store: wgpu::StoreOp,
) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
    let depth_ops = Some(wgpu::Operations {
        load: wgpu::LoadOp::Clear(depth),
        store,
    });
    Some(wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops,
        stencil_ops: None,
    })
}

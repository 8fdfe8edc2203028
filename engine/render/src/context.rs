//! What every pass draws with.

use std::time::{Duration, Instant};

use wgpu::{BindingResource, BufferUsages};

use crate::Quality;
use crate::buffers::GrowingBuffer;
use crate::cache::{BoundShader, GpuCache};
use crate::layouts::{BindLayouts, PASS_STRIDE, bind, sampled};
use crate::pipelines::{PipelineKey, Pipelines, ScreenPass};
use crate::target::{DEPTH, readable};
use crate::textures::TextureUploader;

pub(crate) struct RenderContext {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) layouts: BindLayouts,
    pub(crate) pipelines: Pipelines,
    pub(crate) cache: GpuCache,
    pub(crate) buffers: FrameBuffers,
    /// Stands in where no depth is read.
    pub(crate) no_depth: wgpu::TextureView,
    /// While passes are timed, what each has taken.
    pub(crate) pass_times: Option<Vec<(&'static str, Duration)>>,
    clamping: wgpu::Sampler,
}

/// The first bind group's, and the instances. They hold one view's values until it is submitted.
pub(crate) struct FrameBuffers {
    pub(crate) frame: GrowingBuffer,
    pub(crate) passes: GrowingBuffer,
    pub(crate) placements: GrowingBuffer,
    pub(crate) instance_materials: GrowingBuffer,
    pub(crate) lamps: GrowingBuffer,
    pub(crate) tiles: GrowingBuffer,
    pub(crate) poses: GrowingBuffer,
    pub(crate) parameters: GrowingBuffer,
    pub(crate) instances: GrowingBuffer,
    pub(crate) pose_starts: GrowingBuffer,
}

/// The passes of one submission.
pub(crate) struct Commands {
    encoder: wgpu::CommandEncoder,
    frame: wgpu::BindGroup,
}

/// One pass of `screen.wgsl`.
pub(crate) struct ScreenDraw<'a> {
    pub(crate) pass: ScreenPass,
    pub(crate) source: &'a wgpu::TextureView,
    /// It is drawn over what this holds.
    pub(crate) target: &'a wgpu::TextureView,
    pub(crate) depth: Option<&'a wgpu::TextureView>,
    pub(crate) shader: Option<&'a BoundShader>,
    /// In place of one that clamps.
    pub(crate) sampler: Option<&'a wgpu::Sampler>,
    pub(crate) level: u32,
}

impl<'a> ScreenDraw<'a> {
    pub(crate) fn new(
        pass: ScreenPass,
        source: &'a wgpu::TextureView,
        target: &'a wgpu::TextureView,
    ) -> Self {
        Self {
            pass,
            source,
            target,
            depth: None,
            shader: None,
            sampler: None,
            level: 0,
        }
    }
}

impl RenderContext {
    pub(crate) fn new(device: &wgpu::Device, queue: &wgpu::Queue, quality: Quality) -> Self {
        let layouts = BindLayouts::new(device);
        let uploader = TextureUploader::new(device, queue, quality.anisotropic);
        let storage = |label| GrowingBuffer::new(device, label, BufferUsages::STORAGE);
        Self {
            device: device.clone(),
            queue: queue.clone(),
            pipelines: Pipelines::new(device, &layouts, quality),
            cache: GpuCache::new(device, &layouts, uploader),
            buffers: FrameBuffers {
                frame: GrowingBuffer::new(device, "frame", BufferUsages::UNIFORM),
                passes: GrowingBuffer::new(device, "passes", BufferUsages::UNIFORM),
                placements: storage("placements"),
                instance_materials: storage("instance materials"),
                lamps: storage("lamps"),
                tiles: storage("tiles"),
                poses: storage("poses"),
                parameters: storage("parameters"),
                instances: GrowingBuffer::new(device, "instances", BufferUsages::VERTEX),
                pose_starts: GrowingBuffer::new(device, "pose starts", BufferUsages::VERTEX),
            },
            no_depth: readable(device, [1, 1], DEPTH),
            pass_times: None,
            clamping: device.create_sampler(&smooth_sampler()),
            layouts,
        }
    }

    /// Call it once the buffers have been written, as they may have grown.
    pub(crate) fn commands(&self) -> Commands {
        let it = &self.buffers;
        let size = wgpu::BufferSize::new(PASS_STRIDE.into());
        let pass = BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &it.passes.buffer,
            offset: 0,
            size,
        });
        let lists = [
            &it.placements,
            &it.instance_materials,
            &it.lamps,
            &it.tiles,
            &it.poses,
            &it.parameters,
        ];
        let resources = [it.frame.buffer.as_entire_binding(), pass]
            .into_iter()
            .chain(lists.map(|it| it.buffer.as_entire_binding()));
        Commands {
            encoder: self.device.create_command_encoder(&Default::default()),
            frame: bind(&self.device, &self.layouts.frame, resources),
        }
    }

    /// Starts a pass that looks through the view (matrix 0) or a shadow map (1 and up).
    pub(crate) fn begin<'a>(
        &self,
        commands: &'a mut Commands,
        matrix: usize,
        descriptor: &wgpu::RenderPassDescriptor,
    ) -> wgpu::RenderPass<'a> {
        let mut pass = commands.encoder.begin_render_pass(descriptor);
        pass.set_bind_group(0, &commands.frame, &[matrix as u32 * PASS_STRIDE]);
        pass.set_vertex_buffer(1, self.buffers.instances.buffer.slice(..));
        pass.set_vertex_buffer(2, self.buffers.pose_starts.buffer.slice(..));
        pass
    }

    /// Starts a pass that draws over a finished picture.
    pub(crate) fn begin_over<'a>(
        &self,
        commands: &'a mut Commands,
        view: &wgpu::TextureView,
    ) -> wgpu::RenderPass<'a> {
        let ops = wgpu::Operations {
            load: wgpu::LoadOp::Load,
            store: wgpu::StoreOp::Store,
        };
        let picture = wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops,
        };
        self.begin(
            commands,
            0,
            &wgpu::RenderPassDescriptor {
                color_attachments: &[Some(picture)],
                ..Default::default()
            },
        )
    }

    pub(crate) fn cover(&mut self, commands: &mut Commands, draw: ScreenDraw) {
        self.cover_part(commands, draw, |_| {});
    }

    /// `limit` can set the viewport or the scissors.
    pub(crate) fn cover_part(
        &mut self,
        commands: &mut Commands,
        draw: ScreenDraw,
        limit: impl FnOnce(&mut wgpu::RenderPass),
    ) {
        let source = sampled(draw.source, draw.sampler.unwrap_or(&self.clamping));
        let depth = BindingResource::TextureView(draw.depth.unwrap_or(&self.no_depth));
        let mut pass = self.begin_over(commands, draw.target);
        pass.set_bind_group(1, &bind(&self.device, &self.layouts.source, source), &[]);
        pass.set_bind_group(2, &bind(&self.device, &self.layouts.depth, [depth]), &[]);
        pass.set_bind_group(3, draw.shader.map(|it| &it.1), &[]);
        limit(&mut pass);
        if (self.pipelines).set(
            &mut pass,
            PipelineKey::Screen(draw.pass),
            draw.shader.map(|it| &*it.0),
        ) {
            pass.draw(0..3, draw.level..draw.level + 1);
        }
    }

    /// While passes are timed, runs those that have been recorded since the last call, as `name`.
    pub(crate) fn time(&mut self, commands: &mut Commands, name: &'static str) {
        if let Some(times) = &mut self.pass_times {
            let recorded = std::mem::replace(
                &mut commands.encoder,
                self.device.create_command_encoder(&Default::default()),
            )
            .finish();
            let started = Instant::now();
            self.queue.submit([recorded]);
            // A device that fails here fails again for whoever reads the picture.
            let _ = self.device.poll(wgpu::PollType::wait_indefinitely());
            times.push((name, started.elapsed()));
        }
    }

    pub(crate) fn submit(&self, commands: Commands) {
        self.queue.submit([commands.encoder.finish()]);
    }
}

/// One that blends texels and mipmaps, and clamps.
pub(crate) fn smooth_sampler() -> wgpu::SamplerDescriptor<'static> {
    wgpu::SamplerDescriptor {
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    }
}

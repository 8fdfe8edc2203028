//! Draws a client's picture: the stage, then the viewport's marks straight onto it, and then a
//! compute pass that turns it into I420, which is three eighths as much to read back.

use eframe::egui_wgpu::{self, RendererOptions, ScreenDescriptor};
use egui::{ClippedPrimitive, TexturesDelta};
use tenon_assets::Model;
use tenon_core::Shown;
use tenon_render::wgpu::{self, BufferUsages};
use tenon_render::{Gpu, Options, Quality, RenderError, Renderer, Target};
use tenon_schema::Entity;
use tenon_stage::Stage;
use tenon_viewport::Viewpoint;

use super::stride;

pub(crate) struct PictureRenderer {
    gpu: Gpu,
    scene: Renderer,
    marks: egui_wgpu::Renderer,
    to_i420: wgpu::ComputePipeline,
    buffers: RenderBuffers,
}

/// All that has the picture's size.
struct RenderBuffers {
    target: Target,
    planes: wgpu::Buffer,
    readable: wgpu::Buffer,
    bindings: wgpu::BindGroup,
}

impl PictureRenderer {
    pub fn new(gpu: &Gpu) -> Self {
        let Gpu { device, queue, .. } = gpu;
        let mut scene = Renderer::new(device, queue, Quality::for_adapter(&gpu.adapter));
        let to_i420 = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("to I420"),
            layout: None,
            module: &device.create_shader_module(wgpu::include_wgsl!("i420.wgsl")),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let buffers = RenderBuffers::new(device, scene.target([16, 16]), &to_i420);
        // The usual pipelines are compiled now, and not later with the stage locked.
        let stage = Stage::of_model(Model::placeholder());
        let options = Options {
            grid: true,
            selected: &[Entity(1)],
            ..Options::default()
        };
        scene.render(&stage, &stage.overview(1.0), &options, &buffers.target);
        let format = wgpu::TextureFormat::Rgba8Unorm;
        Self {
            marks: egui_wgpu::Renderer::new(device, format, RendererOptions::default()),
            gpu: gpu.clone(),
            scene,
            to_i420,
            buffers,
        }
    }

    pub fn resize(&mut self, size: [u32; 2]) {
        if self.buffers.target.size() != size {
            self.buffers =
                RenderBuffers::new(&self.gpu.device, self.scene.target(size), &self.to_i420);
        }
    }

    /// Submits the scene, and waits for nothing. Only this needs the lock on `shown`.
    pub fn begin(&mut self, shown: &Shown, viewpoint: &Viewpoint, pixels_per_point: f32) {
        let (selection, target) = (&shown.view.selection, &self.buffers.target);
        let options = Options {
            grid: viewpoint.grid,
            all_widgets: viewpoint.is_game,
            selected: if viewpoint.is_game { &[] } else { selection },
            outline_pixels: 2.0 * pixels_per_point,
            ..Options::default()
        };
        (self.scene).render(&shown.stage, &viewpoint.view, &options, target);
    }

    /// Adds the marks, and waits for the picture's planes.
    pub fn finish(
        &mut self,
        marks: &[ClippedPrimitive],
        textures: &mut TexturesDelta,
        pixels_per_point: f32,
    ) -> Result<Vec<u8>, RenderError> {
        let (Gpu { device, queue, .. }, buffers) = (&self.gpu, &self.buffers);
        for (id, images) in textures.set.drain() {
            for image in images {
                self.marks.update_texture(device, queue, id, &image);
            }
        }
        let size @ [width, height] = buffers.target.size();
        let screen = ScreenDescriptor {
            size_in_pixels: size,
            pixels_per_point,
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        (self.marks).update_buffers(device, queue, &mut encoder, marks, &screen);
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: buffers.target.encoded_view(),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Load,
                    store: wgpu::StoreOp::Store,
                },
            })],
            ..Default::default()
        });
        (self.marks).render(&mut pass.forget_lifetime(), marks, &screen);

        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.to_i420);
        pass.set_bind_group(0, &buffers.bindings, &[]);
        pass.dispatch_workgroups(width.div_ceil(64), height.div_ceil(16), 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&buffers.planes, 0, &buffers.readable, 0, None);
        let submission = queue.submit([encoder.finish()]);
        for id in textures.free.drain() {
            self.marks.free_texture(&id);
        }

        // Another client's thread may be the one that runs the callback.
        let (done, mapped) = std::sync::mpsc::channel();
        (buffers.readable).map_async(wgpu::MapMode::Read, .., move |_| _ = done.send(()));
        device.poll(wgpu::PollType::Wait {
            submission_index: Some(submission),
            timeout: None,
        })?;
        // A failure to map shows as an error from `get_mapped_range`.
        let _ = mapped.recv();
        let planes = buffers.readable.get_mapped_range(..)?.to_vec();
        buffers.readable.unmap();
        Ok(planes)
    }
}

impl RenderBuffers {
    fn new(device: &wgpu::Device, target: Target, to_i420: &wgpu::ComputePipeline) -> Self {
        let [width, height] = target.size();
        let buffer = |usage| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("I420"),
                size: u64::from(stride(width) * height / 2 * 3),
                usage,
                mapped_at_creation: false,
            })
        };
        let planes = buffer(BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let entry = |binding, resource| wgpu::BindGroupEntry { binding, resource };
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("to I420"),
            layout: &to_i420.get_bind_group_layout(0),
            entries: &[
                entry(0, wgpu::BindingResource::TextureView(target.encoded_view())),
                entry(1, planes.as_entire_binding()),
            ],
        });
        Self {
            readable: buffer(BufferUsages::COPY_DST | BufferUsages::MAP_READ),
            target,
            planes,
            bindings,
        }
    }
}

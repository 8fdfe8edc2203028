//! The game's interface: instanced quads over the finished picture, rounded by a distance function.
//!
//! It is blended in sRGB, as paint programs and browsers do, which keeps the weight of text even.
//! Shapes and text share one draw; only a change of image starts another.

mod atlas;
mod controls;
mod quads;
mod text;

use std::ops::Range;

use glam::UVec2;
use tenon_assets::Texture;
use tenon_stage::{Stage, View};
use tenon_text::Typesetters;
use wgpu::{BindingResource, BufferUsages};

use self::atlas::Atlas;
use self::quads::{Quad, QuadBuilder, WidgetImage};
use self::text::ShapedTexts;
use crate::buffers::GrowingBuffer;
use crate::cache::GpuCache;
use crate::layouts::bind;
use crate::{Options, Target};

pub(crate) const QUAD_BUFFER: [Option<wgpu::VertexBufferLayout>; 1] = [Some(
    wgpu::VertexBufferLayout {
        array_stride: size_of::<Quad>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x3, 4 => Uint32, 5 => Float32x4, 6 => Float32x2],
    },
)];

/// Made by the first widget.
pub(crate) struct WidgetPass {
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    typesetters: Typesetters,
    texts: ShapedTexts,
    atlas: Atlas,
    quads: GrowingBuffer,
}

/// Quads that share an image.
pub(crate) type QuadBatch = (wgpu::BindGroup, Range<u32>);

/// The widgets that a picture shows, from back to front.
pub(crate) fn shown<'a>(
    stage: &'a Stage,
    view: &View,
    options: &Options,
    target: &Target,
) -> Vec<tenon_stage::PlacedWidget<'a>> {
    let screen = UVec2::from(target.size()).as_vec2();
    match options.all_widgets {
        true => stage.widgets(view, screen),
        false => stage.widgets_being_edited(view, screen, options.selected),
    }
}

impl WidgetPass {
    pub(crate) fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        layout: &wgpu::BindGroupLayout,
    ) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            layout: layout.clone(),
            sampler: device.create_sampler(&crate::context::smooth_sampler()),
            typesetters: Typesetters::default(),
            texts: ShapedTexts::default(),
            atlas: Atlas::new(device, queue),
            quads: GrowingBuffer::new(device, "quads", BufferUsages::VERTEX),
        }
    }

    /// Uploads the quads of `widgets`, and any glyphs and images that they lack.
    pub(crate) fn prepare(
        &mut self,
        widgets: &[tenon_stage::PlacedWidget],
        stage: &Stage,
        options: &Options,
        target: &Target,
        cache: &mut GpuCache,
    ) -> Vec<QuadBatch> {
        let screen = UVec2::from(target.size()).as_vec2();
        self.texts.begin_picture();
        let (quads, images) = self.atlas.fitting(|atlas| {
            let mut painter =
                QuadBuilder::new(stage, screen, &mut self.typesetters, &mut self.texts, atlas);
            for widget in widgets {
                painter.widget(widget);
                painter.scroll_bars(widget);
            }
            painter.outline(widgets, options);
            (painter.quads, painter.images)
        });
        self.quads.write(&self.device, &self.queue, &quads);

        let mut images: Vec<_> = (images.into_iter())
            .map(|(start, image)| match image {
                WidgetImage::File(texture) => (start, cache.widget_image(texture)),
                WidgetImage::Camera(camera) => {
                    let picture = cache.camera_picture(camera).map(crate::target::encoded);
                    (
                        start,
                        picture.unwrap_or_else(|| cache.widget_image(&Texture::placeholder())),
                    )
                }
            })
            .collect();
        match images.first_mut() {
            Some((start, _)) => *start = 0,
            None => images.push((0, self.atlas.view.clone())),
        }
        let ends = images.iter().skip(1).map(|(start, _)| *start);
        let run = |((start, image), end): (&(u32, wgpu::TextureView), u32)| {
            let resources = [
                BindingResource::TextureView(&self.atlas.view),
                BindingResource::TextureView(image),
                BindingResource::Sampler(&self.sampler),
            ];
            (bind(&self.device, &self.layout, resources), *start..end)
        };
        let ends = ends.chain([quads.len() as u32]);
        images.iter().zip(ends).map(run).collect()
    }

    /// How many texts the last picture had to shape.
    pub(crate) fn shaped_texts(&self) -> usize {
        self.texts.shaped
    }

    pub(crate) fn record(&self, pass: &mut wgpu::RenderPass, runs: &[QuadBatch]) {
        pass.set_vertex_buffer(0, self.quads.buffer.slice(..));
        for (bindings, quads) in runs {
            pass.set_bind_group(1, bindings, &[]);
            pass.draw(0..4, quads.clone());
        }
    }
}

//! The textures that one picture is drawn into.

use std::cell::OnceCell;

use image::RgbaImage;
use wgpu::{TextureFormat, TextureUsages};

use crate::RenderError;
use crate::textures::texture_descriptor;

/// Blending and resolving through an sRGB view do their sums in linear light.
pub(crate) const COLOR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
pub(crate) const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub(crate) const MASK: TextureFormat = TextureFormat::R8Unorm;

/// A picture on the GPU, from [`Renderer::target`](crate::Renderer::target). Make a new one when
/// the size changes.
pub struct Target {
    pub(crate) color: Attachment,
    pub(crate) depth: wgpu::TextureView,
    /// Made by the first outline, which a game never draws.
    mask: OnceCell<Attachment>,
    encoded: wgpu::TextureView,
}

/// A colour texture, with the multisampled one that resolves into it.
pub(crate) struct Attachment {
    pub(crate) resolved: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
}

impl Target {
    pub(crate) fn new(device: &wgpu::Device, size: [u32; 2], samples: u32) -> Self {
        let size = size.map(|side| side.clamp(1, device.limits().max_texture_dimension_2d));
        let color = Attachment::new(device, size, COLOR, samples);
        let encoded = wgpu::TextureViewDescriptor {
            format: Some(COLOR.remove_srgb_suffix()),
            ..Default::default()
        };
        let encoded = color.resolved.texture().create_view(&encoded);
        Self {
            color,
            depth: scratch(device, size, DEPTH, samples),
            mask: OnceCell::new(),
            encoded,
        }
    }

    /// The width and height, in pixels.
    pub fn size(&self) -> [u32; 2] {
        let texture = self.encoded.texture();
        [texture.width(), texture.height()]
    }

    /// The width over the height.
    pub fn aspect(&self) -> f32 {
        let [width, height] = self.size();
        width as f32 / height as f32
    }

    /// An `Rgba8Unorm` view, which samples as sRGB-encoded values. egui expects this one.
    pub fn encoded_view(&self) -> &wgpu::TextureView {
        &self.encoded
    }

    /// An `Rgba8UnormSrgb` view, which samples as linear values, for copying to an sRGB surface.
    pub fn linear_view(&self) -> &wgpu::TextureView {
        &self.color.resolved
    }

    /// Waits for the picture and copies it from the device.
    pub fn read(
        &self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
    ) -> Result<RgbaImage, RenderError> {
        let ([width, height], texture) = (self.size(), self.encoded.texture());
        let stride = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("read back"),
            size: u64::from(stride) * u64::from(height),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(stride),
            ..Default::default()
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo {
                buffer: &buffer,
                layout,
            },
            texture.size(),
        );
        queue.submit([encoder.finish()]);
        // A failure to map shows as an error from `get_mapped_range`.
        buffer.map_async(wgpu::MapMode::Read, .., |_| {});
        device.poll(wgpu::PollType::wait_indefinitely())?;
        let mapped = buffer.get_mapped_range(..)?;
        let mut image = RgbaImage::new(width, height);
        let rows = image.chunks_mut(width as usize * 4);
        for (row, padded) in rows.zip(mapped.chunks(stride as usize)) {
            row.copy_from_slice(&padded[..row.len()]);
        }
        Ok(image)
    }

    pub(crate) fn mask(&self, device: &wgpu::Device) -> &Attachment {
        let samples = self.depth.texture().sample_count();
        self.mask
            .get_or_init(|| Attachment::new(device, self.size(), MASK, samples))
    }
}

impl Attachment {
    fn new(device: &wgpu::Device, size: [u32; 2], format: TextureFormat, samples: u32) -> Self {
        let resolved = device.create_texture(&wgpu::TextureDescriptor {
            usage: TextureUsages::RENDER_ATTACHMENT
                | TextureUsages::TEXTURE_BINDING
                | TextureUsages::COPY_SRC,
            view_formats: &[format.remove_srgb_suffix()],
            ..texture_descriptor("picture", size, format)
        });
        let multisampled = (samples > 1).then(|| scratch(device, size, format, samples));
        Self {
            resolved: resolved.create_view(&Default::default()),
            multisampled,
        }
    }

    /// Starts clear, and leaves the result in `resolved`.
    pub(crate) fn cleared(&self) -> wgpu::RenderPassColorAttachment<'_> {
        let store = if self.multisampled.is_some() {
            wgpu::StoreOp::Discard
        } else {
            wgpu::StoreOp::Store
        };
        wgpu::RenderPassColorAttachment {
            view: self.multisampled.as_ref().unwrap_or(&self.resolved),
            depth_slice: None,
            resolve_target: self.multisampled.as_ref().map(|_| &self.resolved),
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT),
                store,
            },
        }
    }
}

fn scratch(
    device: &wgpu::Device,
    size: [u32; 2],
    format: TextureFormat,
    sample_count: u32,
) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        sample_count,
        usage: TextureUsages::RENDER_ATTACHMENT,
        ..texture_descriptor("samples", size, format)
    });
    texture.create_view(&Default::default())
}

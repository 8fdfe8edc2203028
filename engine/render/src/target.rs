//! The textures that one picture is drawn into.

use std::cell::{OnceCell, RefCell};

use image::RgbaImage;
use wgpu::{TextureFormat, TextureUsages};

use crate::RenderError;
use crate::textures::texture_descriptor;

/// Blending and resolving through an sRGB view do their sums in linear light.
pub(crate) const COLOR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
pub(crate) const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub(crate) const MASK: TextureFormat = TextureFormat::R8Unorm;
/// Holds light that is brighter than white.
pub(crate) const LIGHT: TextureFormat = TextureFormat::Rgba16Float;
/// Bloom halves the picture until it is about this high, so that it looks the same at any size.
const SMALLEST_BLOOM: u32 = 12;

/// A picture on the GPU, from [`Renderer::target`](crate::Renderer::target). Make a new one when
/// the size changes.
pub struct Target {
    pub(crate) color: Attachment,
    pub(crate) depth: wgpu::TextureView,
    encoded: wgpu::TextureView,
    // Each of these is made when it is first needed.
    mask: OnceCell<Attachment>,
    glow: OnceCell<(Attachment, Vec<wgpu::TextureView>)>,
    readable_depth: OnceCell<wgpu::TextureView>,
    occlusion: OnceCell<[wgpu::TextureView; 2]>,
    copy: OnceCell<wgpu::TextureView>,
    /// Those that the last picture's other cameras drew into.
    pub(crate) spares: RefCell<Vec<Target>>,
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
        let encoded = encoded(&color.resolved);
        Self {
            color,
            depth: scratch(device, size, DEPTH, samples),
            mask: OnceCell::new(),
            glow: OnceCell::new(),
            readable_depth: OnceCell::new(),
            occlusion: OnceCell::new(),
            copy: OnceCell::new(),
            spares: RefCell::default(),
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

    fn samples(&self) -> u32 {
        self.depth.texture().sample_count()
    }

    pub(crate) fn mask(&self, device: &wgpu::Device) -> &Attachment {
        self.mask
            .get_or_init(|| Attachment::new(device, self.size(), MASK, self.samples()))
    }

    /// The light that blooms, and its ever smaller copies.
    pub(crate) fn glow(&self, device: &wgpu::Device) -> &(Attachment, Vec<wgpu::TextureView>) {
        self.glow.get_or_init(|| {
            let levels = (self.size()[1] / SMALLEST_BLOOM).max(2).ilog2();
            let halved = |level: u32| {
                readable(
                    device,
                    self.size().map(|side| (side >> level).max(1)),
                    LIGHT,
                )
            };
            (
                Attachment::new(device, self.size(), LIGHT, self.samples()),
                (1..=levels).map(halved).collect(),
            )
        })
    }

    pub(crate) fn readable_depth(&self, device: &wgpu::Device) -> &wgpu::TextureView {
        self.readable_depth
            .get_or_init(|| readable(device, self.size(), DEPTH))
    }

    /// At half size, before it is blurred and after.
    pub(crate) fn occlusion(&self, device: &wgpu::Device) -> &[wgpu::TextureView; 2] {
        let half = self.size().map(|side| side.div_ceil(2));
        self.occlusion
            .get_or_init(|| [(); 2].map(|()| readable(device, half, MASK)))
    }

    /// Room for a copy of the picture.
    pub(crate) fn copy(&self, device: &wgpu::Device) -> &wgpu::TextureView {
        self.copy
            .get_or_init(|| readable(device, self.size(), COLOR))
    }
}

/// A texture to draw into, and then to read.
pub(crate) fn readable(
    device: &wgpu::Device,
    size: [u32; 2],
    format: TextureFormat,
) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        usage: TextureUsages::RENDER_ATTACHMENT
            | TextureUsages::TEXTURE_BINDING
            | TextureUsages::COPY_SRC,
        view_formats: &[format.remove_srgb_suffix()],
        ..texture_descriptor("picture", size, format)
    });
    texture.create_view(&Default::default())
}

/// A view of a [`COLOR`] texture that samples as sRGB-encoded values.
pub(crate) fn encoded(view: &wgpu::TextureView) -> wgpu::TextureView {
    view.texture().create_view(&wgpu::TextureViewDescriptor {
        format: Some(COLOR.remove_srgb_suffix()),
        ..Default::default()
    })
}

impl Attachment {
    fn new(device: &wgpu::Device, size: [u32; 2], format: TextureFormat, samples: u32) -> Self {
        let multisampled = (samples > 1).then(|| scratch(device, size, format, samples));
        Self {
            resolved: readable(device, size, format),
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

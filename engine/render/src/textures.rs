//! Uploads images. Mipmaps are made on the GPU, each level by filtering the one before, so that
//! sRGB images are averaged in linear light.

use std::collections::HashMap;

use image::RgbaImage;
use tenon_assets::{Sampling, Wrap};
use wgpu::{FilterMode, TextureFormat, TextureUsages};

use crate::layouts::{bind, sampled};

/// A plain two-dimensional texture with no uses yet.
pub(crate) fn texture_descriptor(
    label: &str,
    [width, height]: [u32; 2],
    format: TextureFormat,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d {
            width,
            height,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::empty(),
        view_formats: &[],
    }
}

pub(crate) fn mip_level(texture: &wgpu::Texture, base_mip_level: u32) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        base_mip_level,
        mip_level_count: Some(1),
        ..Default::default()
    })
}

pub(crate) struct TextureUploader {
    device: wgpu::Device,
    queue: wgpu::Queue,
    anisotropic: bool,
    halvers: HashMap<TextureFormat, wgpu::RenderPipeline>,
    samplers: HashMap<Sampling, wgpu::Sampler>,
}

impl TextureUploader {
    pub(crate) fn new(device: &wgpu::Device, queue: &wgpu::Queue, anisotropic: bool) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            anisotropic,
            halvers: HashMap::new(),
            samplers: HashMap::new(),
        }
    }

    pub(crate) fn upload(&mut self, image: &RgbaImage, srgb: bool) -> wgpu::TextureView {
        let format = if srgb {
            TextureFormat::Rgba8UnormSrgb
        } else {
            TextureFormat::Rgba8Unorm
        };
        self.upload_pixels(image, image.dimensions().into(), format)
    }

    pub(crate) fn upload_pixels(
        &mut self,
        pixels: &[u8],
        size: [u32; 2],
        format: TextureFormat,
    ) -> wgpu::TextureView {
        let levels = size[0].max(size[1]).ilog2() + 1;
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            mip_level_count: levels,
            usage: TextureUsages::TEXTURE_BINDING
                | TextureUsages::COPY_DST
                | TextureUsages::RENDER_ATTACHMENT,
            ..texture_descriptor("map", size, format)
        });
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(pixels.len() as u32 / size[1]),
            ..Default::default()
        };
        self.queue
            .write_texture(texture.as_image_copy(), pixels, layout, texture.size());

        let level = |level| mip_level(&texture, level);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        for next in 1..levels {
            self.halve(&mut encoder, &level(next - 1), &level(next));
        }
        self.queue.submit([encoder.finish()]);
        texture.create_view(&Default::default())
    }

    /// wgpu's own blitter will not do, as it takes the nearest texel when it shrinks.
    fn halve(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        from: &wgpu::TextureView,
        to: &wgpu::TextureView,
    ) {
        let sampler = self.sampler(Sampling {
            wrap: [Wrap::Clamp; 2],
            pixelated: true,
            is_atlas: false,
        });
        let format = to.texture().format();
        let pipeline = self.halvers.entry(format);
        let pipeline = pipeline.or_insert_with(|| halver(&self.device, format));
        let layout = pipeline.get_bind_group_layout(0);
        let source = bind(&self.device, &layout, sampled(from, &sampler));
        let level = wgpu::RenderPassColorAttachment {
            view: to,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("mipmap"),
            color_attachments: &[Some(level)],
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &source, &[]);
        pass.draw(0..3, 0..1);
    }

    pub(crate) fn sampler(&mut self, sampling: Sampling) -> wgpu::Sampler {
        let [address_mode_u, address_mode_v] = sampling.wrap.map(|wrap| match wrap {
            Wrap::Repeat => wgpu::AddressMode::Repeat,
            Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
            Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        });
        let is_anisotropic = self.anisotropic && !sampling.pixelated && !sampling.is_atlas;
        let descriptor = wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            mag_filter: if sampling.pixelated {
                FilterMode::Nearest
            } else {
                FilterMode::Linear
            },
            min_filter: FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            anisotropy_clamp: if is_anisotropic { 8 } else { 1 },
            ..Default::default()
        };
        let create = || self.device.create_sampler(&descriptor);
        self.samplers.entry(sampling).or_insert_with(create).clone()
    }
}

fn halver(device: &wgpu::Device, format: TextureFormat) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("shaders/mipmap.wgsl"));
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("mipmap"),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

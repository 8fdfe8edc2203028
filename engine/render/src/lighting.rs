//! The textures that light is read from: shadow maps, the sky and its reflections.

use std::sync::{Arc, Weak};

use tenon_assets::Panorama;
use wgpu::BindingResource::{Sampler, TextureView};

use crate::context::{Commands, RenderContext, ScreenDraw, smooth_sampler};
use crate::layouts::bind;
use crate::pipelines::ScreenPass;
use crate::shadows::{CASCADES, ShadowMaps};
use crate::target::LIGHT;
use crate::textures::{mip_level, texture_descriptor};

/// `screen.wgsl` and `lighting.wgsl` count on both.
const REFLECTIONS_SIZE: [u32; 2] = [512, 256];
const REFLECTION_LEVELS: u32 = 6;

pub(crate) struct Lighting {
    pub(crate) sun_maps: ShadowMaps,
    /// They grow with the lamps that need them.
    pub(crate) lamp_maps: ShadowMaps,
    /// The last panorama, its copy and its reflections.
    sky: Option<(Weak<Panorama>, [wgpu::TextureView; 2])>,
    comparison: wgpu::Sampler,
    wrapping: wgpu::Sampler,
    /// For the passes that draw into the others.
    pub(crate) blank: wgpu::BindGroup,
}

impl Lighting {
    pub(crate) fn new(context: &RenderContext, shadow_size: u32) -> Self {
        let device = &context.device;
        let compare = Some(wgpu::CompareFunction::LessEqual);
        let comparison = device.create_sampler(&wgpu::SamplerDescriptor {
            compare,
            ..smooth_sampler()
        });
        let address_mode_u = wgpu::AddressMode::Repeat;
        let wrapping = device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u,
            ..smooth_sampler()
        });
        let (lamp_maps, white) = (ShadowMaps::new(device, 0, 1), &context.cache.white);
        let textures = [
            &lamp_maps.all,
            &lamp_maps.all,
            white,
            white,
            white,
            &context.no_depth,
        ];
        Self {
            sun_maps: ShadowMaps::new(device, shadow_size, CASCADES),
            blank: bindings(context, textures, [&comparison, &wrapping]),
            lamp_maps,
            sky: None,
            comparison,
            wrapping,
        }
    }

    pub(crate) fn lamp_map_size(&self) -> u32 {
        self.sun_maps.size / 2
    }

    pub(crate) fn reserve_lamp_maps(&mut self, device: &wgpu::Device, count: usize) {
        if count > 0
            && (count > self.lamp_maps.layers.len() || self.lamp_maps.size < self.lamp_map_size())
        {
            self.lamp_maps =
                ShadowMaps::new(device, self.lamp_map_size(), count.next_multiple_of(6));
        }
    }

    /// Uploads a panorama and blurs it for rough surfaces, unless it is the last one.
    pub(crate) fn set_sky(
        &mut self,
        context: &mut RenderContext,
        commands: &mut Commands,
        panorama: &Arc<Panorama>,
    ) {
        if self
            .sky
            .as_ref()
            .is_some_and(|(last, _)| last.as_ptr() == Arc::as_ptr(panorama))
        {
            return;
        }
        let copy = (context.cache.uploader).upload_pixels(
            bytemuck::cast_slice(&panorama.pixels),
            panorama.size,
            LIGHT,
        );
        let reflections = context.device.create_texture(&wgpu::TextureDescriptor {
            mip_level_count: REFLECTION_LEVELS,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            ..texture_descriptor("reflections", REFLECTIONS_SIZE, LIGHT)
        });
        for level in 0..REFLECTION_LEVELS {
            let target = mip_level(&reflections, level);
            let draw = ScreenDraw::new(ScreenPass::Reflections, &copy, &target);
            context.cover(
                commands,
                ScreenDraw {
                    level,
                    sampler: Some(&self.wrapping),
                    ..draw
                },
            );
        }
        self.sky = Some((
            Arc::downgrade(panorama),
            [copy, reflections.create_view(&Default::default())],
        ));
    }

    pub(crate) fn bind(
        &self,
        context: &RenderContext,
        occlusion: Option<&wgpu::TextureView>,
        depth: Option<&wgpu::TextureView>,
    ) -> wgpu::BindGroup {
        let white = &context.cache.white;
        let [panorama, reflections] = self.sky.as_ref().map_or([white; 2], |it| it.1.each_ref());
        let (occlusion, depth) = (
            occlusion.unwrap_or(white),
            depth.unwrap_or(&context.no_depth),
        );
        let textures = [
            &self.sun_maps.all,
            &self.lamp_maps.all,
            panorama,
            reflections,
            occlusion,
            depth,
        ];
        bindings(context, textures, [&self.comparison, &self.wrapping])
    }
}

fn bindings(
    context: &RenderContext,
    textures: [&wgpu::TextureView; 6],
    samplers: [&wgpu::Sampler; 2],
) -> wgpu::BindGroup {
    let [sun, lamps, panorama, reflections, occlusion, depth] = textures.map(TextureView);
    let [comparison, wrapping] = samplers.map(Sampler);
    let resources = [
        sun,
        comparison,
        lamps,
        panorama,
        reflections,
        wrapping,
        occlusion,
        depth,
    ];
    bind(&context.device, &context.layouts.lighting, resources)
}

//! Draws the game to a window's surface, or to a host's layer.

use std::sync::Arc;

use anyhow::Context;
use tenon_render::wgpu::util::TextureBlitter;
use tenon_render::wgpu::{self, CurrentSurfaceTexture};
use tenon_render::{Gpu, Options, Quality, Renderer, Target};
use tenon_stage::Stage;

pub(crate) enum DrawOutcome {
    Shown,
    Skipped,
    Lost,
}

/// A surface, and all that draws to it.
pub(crate) struct GameSurface {
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// The window's size when the surface was last configured, while that still holds.
    configured: Option<[u32; 2]>,
    gpu: Gpu,
    watch: tenon_render::DeviceWatch,
    renderer: Renderer,
    target: Target,
    blitter: TextureBlitter,
}

impl GameSurface {
    pub(crate) fn new(
        instance: &wgpu::Instance,
        surface: wgpu::Surface<'static>,
    ) -> anyhow::Result<Self> {
        let gpu = Gpu::open(instance, Some(&surface))?;
        // By default wgpu panics, also when all that is wrong is a lost surface.
        gpu.device
            .on_uncaptured_error(Arc::new(|error| tracing::error!("{error}")));
        let mut config = surface
            .get_default_config(&gpu.adapter, 1, 1)
            .context("the graphics adapter cannot draw to the window")?;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        let srgb = formats.into_iter().find(wgpu::TextureFormat::is_srgb);
        config.format = srgb.unwrap_or(config.format);
        let renderer = Renderer::new(&gpu.device, &gpu.queue, Quality::for_adapter(&gpu.adapter));
        Ok(Self {
            surface,
            configured: None,
            target: renderer.target([1, 1]),
            blitter: TextureBlitter::new(&gpu.device, config.format),
            config,
            renderer,
            watch: tenon_render::DeviceWatch::new(&gpu.device),
            gpu,
        })
    }

    pub(crate) fn draw(
        &mut self,
        size: [u32; 2],
        stage: &Stage,
        before_showing: impl FnOnce(),
    ) -> DrawOutcome {
        if size.contains(&0) {
            return DrawOutcome::Skipped;
        }
        if self.watch.is_lost() {
            return DrawOutcome::Lost;
        }
        let device = &self.gpu.device;
        if self.configured.replace(size) != Some(size) {
            self.target = self.renderer.target(size);
            [self.config.width, self.config.height] = self.target.size();
            // Asking a surface that was never configured for a picture is fatal.
            let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
            self.surface.configure(device, &self.config);
            if let Some(error) = pollster::block_on(scope.pop()) {
                tracing::warn!("{error}");
                return DrawOutcome::Lost;
            }
        }
        let picture = match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(picture) => picture,
            CurrentSurfaceTexture::Suboptimal(picture) => {
                self.configured = None;
                picture
            }
            CurrentSurfaceTexture::Outdated => {
                self.configured = None;
                return DrawOutcome::Skipped;
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {
                return DrawOutcome::Skipped;
            }
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                return DrawOutcome::Lost;
            }
        };
        let view = stage.game_view(self.target.aspect());
        let options = Options::default();
        self.renderer.render(stage, &view, &options, &self.target);

        let source = if self.config.format.is_srgb() {
            self.target.linear_view()
        } else {
            self.target.encoded_view()
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        let destination = picture.texture.create_view(&Default::default());
        self.blitter
            .copy(device, &mut encoder, source, &destination);
        self.gpu.queue.submit([encoder.finish()]);
        before_showing();
        self.gpu.queue.present(picture);
        DrawOutcome::Shown
    }
}

//! The game's window.
//!
//! The display sets the pace while it takes pictures. While it does not, as when the window is
//! minimised, the game plays on by the clock.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use tenon_engine::FIXED_DT;
use tenon_render::wgpu::util::TextureBlitter;
use tenon_render::wgpu::{self, CurrentSurfaceTexture};
use tenon_render::{Gpu, Options, Quality, Renderer, Target};
use tenon_stage::{Stage, open_assets};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use crate::Game;

/// How often in a row a lost surface is replaced before the game gives up.
const MAX_LOSSES: u32 = 10;

/// Plays `game` in a window until that is closed, or until `frames` frames have been played.
pub(crate) fn run(game: Game, frames: Option<u64>) -> anyhow::Result<()> {
    let event_loop =
        EventLoop::new().context("cannot open a window; pass --headless to play without one")?;
    let display = Box::new(event_loop.owned_display_handle());
    let mut stage = Stage::new(open_assets(game.root().clone()));
    stage.sync(game.world());
    stage.finish_loading();
    let mut app = App {
        game,
        frames,
        stage,
        instance: wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(
            display,
        )),
        window: None,
        size: [0; 2],
        screen: None,
        last_frame: Instant::now(),
        shown: false,
        losses: 0,
        outcome: Ok(()),
    };
    event_loop.run_app(&mut app)?;
    app.outcome?;
    app.game.finish()
}

struct App {
    game: Game,
    frames: Option<u64>,
    stage: Stage,
    instance: wgpu::Instance,
    window: Option<Arc<Window>>,
    /// In pixels. Kept from events, as winit panics if asked about a window that X has destroyed.
    size: [u32; 2],
    /// Absent while the game is suspended.
    screen: Option<Screen>,
    last_frame: Instant,
    /// Whether the last frame played has reached the display.
    shown: bool,
    /// How often the surface has been lost since a frame was last shown.
    losses: u32,
    outcome: anyhow::Result<()>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.attempt(event_loop, Self::open);
    }

    fn suspended(&mut self, _: &ActiveEventLoop) {
        self.screen = None;
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::Resized(size) => self.size = size.into(),
            WindowEvent::RedrawRequested => self.attempt(event_loop, Self::draw),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.attempt(event_loop, Self::play);
    }

    /// The surface has to go while the display's connection is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.screen = None;
        self.window = None;
    }
}

impl App {
    /// Runs a step, unless the game is ending. A failure ends it.
    fn attempt(
        &mut self,
        event_loop: &ActiveEventLoop,
        step: fn(&mut Self, &ActiveEventLoop) -> anyhow::Result<()>,
    ) {
        if !event_loop.exiting()
            && let Err(error) = step(self, event_loop)
        {
            self.outcome = Err(error);
            event_loop.exit();
        }
    }

    fn open(&mut self, event_loop: &ActiveEventLoop) -> anyhow::Result<()> {
        let window = match &self.window {
            Some(window) => window.clone(),
            None => {
                let project = std::path::absolute(self.game.root().project())?;
                let title = project.file_name().unwrap_or_default().to_string_lossy();
                let attributes = Window::default_attributes()
                    .with_title(title)
                    .with_inner_size(LogicalSize::new(1280, 720));
                let window = event_loop
                    .create_window(attributes)
                    .context("cannot open a window")?;
                self.size = window.inner_size().into();
                Arc::new(window)
            }
        };
        // A window can have only one surface.
        self.screen = None;
        self.screen = Some(Screen::new(&self.instance, window.clone())?);
        self.window = Some(window);
        self.last_frame = Instant::now();
        Ok(())
    }

    fn play(&mut self, event_loop: &ActiveEventLoop) -> anyhow::Result<()> {
        let (now, interval) = (Instant::now(), Duration::from_secs_f32(FIXED_DT));
        if self
            .frames
            .is_some_and(|frames| self.game.frames() >= frames)
        {
            event_loop.exit();
        } else if std::mem::take(&mut self.shown) || now >= self.last_frame + interval {
            self.game.frame((now - self.last_frame).as_secs_f32())?;
            self.last_frame = now;
            if let Some(window) = &self.window {
                window.request_redraw();
            }
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(self.last_frame + interval));
        Ok(())
    }

    fn draw(&mut self, event_loop: &ActiveEventLoop) -> anyhow::Result<()> {
        let (Some(window), Some(screen)) = (&self.window, &mut self.screen) else {
            return Ok(());
        };
        self.stage.sync(self.game.world());
        match screen.draw(window, self.size, &self.stage) {
            Drawing::Shown => (self.shown, self.losses) = (true, 0),
            Drawing::Skipped => {}
            Drawing::Lost => {
                self.losses += 1;
                anyhow::ensure!(
                    self.losses <= MAX_LOSSES,
                    "the window keeps losing its surface"
                );
                // The device may have gone with the surface, so both are made again.
                self.open(event_loop)
                    .context("the window lost its surface")?;
            }
        }
        Ok(())
    }
}

enum Drawing {
    Shown,
    Skipped,
    Lost,
}

/// A window's surface, and all that draws to it.
struct Screen {
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// The window's size when the surface was last configured, while that still holds.
    configured: Option<[u32; 2]>,
    gpu: Gpu,
    renderer: Renderer,
    target: Target,
    blitter: TextureBlitter,
}

impl Screen {
    fn new(instance: &wgpu::Instance, window: Arc<Window>) -> anyhow::Result<Self> {
        let surface = instance
            .create_surface(window)
            .context("cannot draw to the window")?;
        let gpu = Gpu::open(instance, Some(&surface))?;
        // By default wgpu panics, also when all that is wrong is a lost surface.
        gpu.device
            .on_uncaptured_error(Arc::new(|error| tracing::error!("{error}")));
        let mut config = surface
            .get_default_config(&gpu.adapter, 1, 1)
            .context("the graphics adapter cannot draw to the window")?;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        config.format = formats
            .into_iter()
            .find(wgpu::TextureFormat::is_srgb)
            .unwrap_or(config.format);
        let renderer = Renderer::new(&gpu.device, &gpu.queue, Quality::for_adapter(&gpu.adapter));
        Ok(Self {
            surface,
            configured: None,
            target: renderer.target([1, 1]),
            blitter: TextureBlitter::new(&gpu.device, config.format),
            config,
            renderer,
            gpu,
        })
    }

    fn draw(&mut self, window: &Window, size: [u32; 2], stage: &Stage) -> Drawing {
        if size.contains(&0) || window.is_minimized() == Some(true) {
            return Drawing::Skipped;
        }
        if self.configured.replace(size) != Some(size) {
            self.target = self.renderer.target(size);
            [self.config.width, self.config.height] = self.target.size();
            // Asking a surface that was never configured for a picture is fatal.
            let scope = self
                .gpu
                .device
                .push_error_scope(wgpu::ErrorFilter::Validation);
            self.surface.configure(&self.gpu.device, &self.config);
            if let Some(error) = pollster::block_on(scope.pop()) {
                tracing::warn!("{error}");
                return Drawing::Lost;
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
                return Drawing::Skipped;
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {
                return Drawing::Skipped;
            }
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                return Drawing::Lost;
            }
        };
        self.renderer.render(
            stage,
            &stage.game_view(self.target.aspect()),
            &Options::default(),
            &self.target,
        );

        let source = if self.config.format.is_srgb() {
            self.target.linear_view()
        } else {
            self.target.encoded_view()
        };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.blitter.copy(
            &self.gpu.device,
            &mut encoder,
            source,
            &picture.texture.create_view(&Default::default()),
        );
        self.gpu.queue.submit([encoder.finish()]);
        window.pre_present_notify();
        self.gpu.queue.present(picture);
        Drawing::Shown
    }
}

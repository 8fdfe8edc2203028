//! The game's window.
//!
//! The display sets the pace while it takes pictures. While it does not, as when the window is
//! minimised, the game plays on by the clock. While the system has suspended it, no time passes.

mod input;
mod setup;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use tenon_devices::MouseMotion;
use tenon_engine::FIXED_DT;
use tenon_render::wgpu;
use tenon_schema::InputEvent;
use tenon_schema::glam::Vec2;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use self::input::InputTranslator;
use crate::arguments::Arguments;
use crate::media::Media;
use crate::play::GameRun;
use crate::reporting::{exit_status, guard};
use crate::screen::{DrawOutcome, GameSurface};

/// How often in a row a lost surface is replaced before the game gives up.
const MAX_LOSSES: u32 = 10;

/// Plays in a window until that is closed, the game quits, or the last frame has been played.
pub(crate) fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let event_loop =
        EventLoop::new().context("cannot open a window; pass --headless to play without one")?;
    let display = Box::new(event_loop.owned_display_handle());
    let instance = wgpu::InstanceDescriptor::new_with_display_handle_from_env(display);
    let play = GameRun::start(arguments)?;
    let mut app = GameApp {
        running: Some(WindowedGame {
            media: Media::new(&play.game),
            play,
            frames: arguments.frames,
            instance: wgpu::Instance::new(instance),
            screen: None,
            window: None,
            size: [0; 2],
            translator: InputTranslator::default(),
            mouse: MouseMotion::default(),
            has_focus: true,
            cursor_locked: false,
            typing_area: None,
            safe_area: Default::default(),
            last_frame: Instant::now(),
            shown: false,
            losses: 0,
        }),
        outcome: Ok(()),
    };
    let ended = event_loop.run_app(&mut app);
    app.finish(ended.context("the window failed"));
    app.outcome
}

struct GameApp {
    running: Option<WindowedGame>,
    outcome: anyhow::Result<()>,
}

struct WindowedGame {
    play: GameRun,
    media: Media,
    frames: Option<u64>,
    instance: wgpu::Instance,
    /// Absent while the game is suspended.
    screen: Option<GameSurface>,
    window: Option<Arc<Window>>,
    /// In pixels. Kept from events, as winit panics if asked about a window that X has destroyed.
    size: [u32; 2],
    translator: InputTranslator,
    mouse: MouseMotion,
    has_focus: bool,
    cursor_locked: bool,
    /// The corner and the size of the text field that has the focus.
    typing_area: Option<(Vec2, Vec2)>,
    safe_area: [Vec2; 2],
    last_frame: Instant,
    /// Whether the last frame played has reached the display.
    shown: bool,
    /// How often the surface has been lost since a frame was last shown.
    losses: u32,
}

impl ApplicationHandler for GameApp {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.attempt(event_loop, |running| running.resume(event_loop));
    }

    fn suspended(&mut self, event_loop: &ActiveEventLoop) {
        self.attempt(event_loop, WindowedGame::suspend);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.exit(event_loop, Ok(())),
            WindowEvent::RedrawRequested => self.attempt(event_loop, |it| it.draw(event_loop)),
            _ => (self.running.iter_mut()).for_each(|running| running.take(&event)),
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (x, y) } = event
            && let Some(running) = self.running.as_mut().filter(|running| running.has_focus)
        {
            let by = Vec2::new(x as f32, y as f32);
            if !running.mouse.is_echo(by, running.cursor_locked) {
                running.play.send(InputEvent::Look(by));
            }
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.running.as_ref().is_some_and(WindowedGame::is_over) {
            self.exit(event_loop, Ok(()));
        }
        self.attempt(event_loop, |running| running.step(event_loop));
    }

    /// The surface has to go while the display's connection is still open, and on Apple's systems
    /// the process may end without the event loop returning.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.finish(Ok(()));
    }
}

impl GameApp {
    /// Runs `work`, unless the game has ended. A failure ends it.
    fn attempt(
        &mut self,
        event_loop: &ActiveEventLoop,
        work: impl FnOnce(&mut WindowedGame) -> anyhow::Result<()>,
    ) {
        if let Some(running) = &mut self.running
            && let Err(error) = guard(|| work(running))
        {
            self.exit(event_loop, Err(error));
        }
    }

    fn exit(&mut self, event_loop: &ActiveEventLoop, outcome: anyhow::Result<()>) {
        self.finish(outcome);
        // There the event loop cannot end.
        if cfg!(target_os = "ios") {
            let outcome = std::mem::replace(&mut self.outcome, Ok(()));
            std::process::exit(exit_status(outcome).into());
        }
        event_loop.exit();
    }

    fn finish(&mut self, outcome: anyhow::Result<()>) {
        if let Some(running) = self.running.take() {
            self.outcome = running.play.finish(outcome);
        }
    }
}

impl WindowedGame {
    fn take(&mut self, event: &WindowEvent) {
        match *event {
            WindowEvent::Resized(size) => self.size = size.into(),
            WindowEvent::Focused(has_focus) => self.has_focus = has_focus,
            _ => {}
        }
        if let Some(event) = self.translator.translate(event, self.size) {
            self.play.send(event);
        }
        input::typed(event)
            .into_iter()
            .for_each(|it| self.play.send(it));
    }

    fn resume(&mut self, event_loop: &ActiveEventLoop) -> anyhow::Result<()> {
        self.open(event_loop)?;
        self.media.set_suspended(false);
        Ok(())
    }

    fn suspend(&mut self) -> anyhow::Result<()> {
        self.screen = None;
        self.translator.release_all();
        self.media.set_suspended(true);
        self.play.suspend()
    }

    fn open(&mut self, event_loop: &ActiveEventLoop) -> anyhow::Result<()> {
        let window = match &self.window {
            Some(window) => window.clone(),
            None => {
                let assets = self.media.stage(&self.play.game).assets();
                let window = event_loop
                    .create_window(setup::attributes(&self.play, assets))
                    .context("cannot open a window")?;
                self.take(&WindowEvent::Resized(setup::size(&window).into()));
                Arc::new(window)
            }
        };
        // A window can have only one surface.
        self.screen = None;
        let surface = self.instance.create_surface(window.clone());
        let surface = surface.context("cannot draw to the window")?;
        self.screen = Some(GameSurface::new(&self.instance, surface)?);
        self.window = Some(window);
        self.last_frame = Instant::now();
        Ok(())
    }

    fn is_over(&self) -> bool {
        let game = &self.play.game;
        game.is_quitting() || self.frames.is_some_and(|frames| game.frames() >= frames)
    }

    fn step(&mut self, event_loop: &ActiveEventLoop) -> anyhow::Result<()> {
        let (Some(window), Some(_)) = (&self.window, &self.screen) else {
            event_loop.set_control_flow(ControlFlow::Wait);
            return Ok(());
        };
        let (now, interval) = (Instant::now(), Duration::from_secs_f32(FIXED_DT));
        if std::mem::take(&mut self.shown) || now >= self.last_frame + interval {
            let (game, dt) = (&mut self.play.game, now - self.last_frame);
            self.media.frame(game, dt.as_secs_f32(), self.has_focus)?;
            self.last_frame = now;
            let locked = game.session.status().cursor_locked && self.has_focus;
            if locked != self.cursor_locked && setup::lock_cursor(window, locked) {
                self.cursor_locked = locked;
            }
            window.request_redraw();
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(self.last_frame + interval));
        Ok(())
    }

    fn draw(&mut self, event_loop: &ActiveEventLoop) -> anyhow::Result<()> {
        let (Some(window), Some(screen)) = (&self.window, &mut self.screen) else {
            return Ok(());
        };
        if window.is_minimized() == Some(true) {
            return Ok(());
        }
        let safe_area = setup::safe_area(window);
        if std::mem::replace(&mut self.safe_area, safe_area) != safe_area {
            self.play.send(InputEvent::SafeArea(safe_area));
        }
        let stage = self.media.stage(&self.play.game);
        let size = Vec2::from(self.size.map(|side| side.max(1) as f32));
        let typing_area = stage.typing_area(&stage.game_view(size.x / size.y), size);
        if std::mem::replace(&mut self.typing_area, typing_area) != typing_area {
            setup::show_input_method(window, typing_area);
        }
        match screen.draw(self.size, stage, || window.pre_present_notify()) {
            DrawOutcome::Shown => (self.shown, self.losses) = (true, 0),
            DrawOutcome::Skipped => {}
            DrawOutcome::Lost => {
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

//! One client's own thread: it takes the client's input, and sends its pictures and its overlay.
//!
//! It locks what the core shows only to run the viewport and to submit a picture. Waiting for the GPU
//! happens outside the lock, and encoding on a further thread.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use egui::epaint::ClippedShape;
use tenon_core::{Command, CoreHandle, Pending, PlayState, Shown};
use tenon_render::{Gpu, RenderError, wgpu};
use tenon_schema::Entity;
use tenon_stage::Lens;
use tenon_viewport::Viewpoint;

use crate::input::InputRouter;
use crate::lock;
use crate::message::{ClientSize, Incoming, LatencyTrace, Outgoing, ViewStatus, milliseconds};
use crate::net::{Outbox, ToLink};
use crate::overlay::ControlOverlay;
use crate::remote::ServerState;
use crate::video::{FlowControl, I420Picture, PictureRenderer, ResolutionChooser, encode_all};

const MAX_WAITING_MESSAGES: usize = 2048;
/// With this many commands unanswered, input waits, so that a slow core gets fewer and larger moves.
const MAX_UNANSWERED: usize = 8;
/// How long a picture waits for the core to carry out the input that it should show.
const CORE_TIMEOUT: Duration = Duration::from_millis(12);
const OVERLAY_INTERVAL: Duration = Duration::from_millis(100);
/// Polling intervals, for what sends no wake-up: the core's answers, room on the link, and its bitrate.
const ANSWER_POLL: Duration = Duration::from_micros(250);
const LINK_POLL: Duration = Duration::from_millis(2);
const IDLE_POLL: Duration = Duration::from_millis(250);

/// The link's end of a display. The display ends when its flow closes.
pub(crate) struct DisplayHandle {
    messages: SyncSender<(Incoming, Instant)>,
    thread: Thread,
}

impl DisplayHandle {
    pub fn start(
        server: &Arc<ServerState>,
        flow: &Arc<FlowControl>,
        outbox: &Outbox,
    ) -> io::Result<Self> {
        let (messages, inbox) = mpsc::sync_channel(MAX_WAITING_MESSAGES);
        let (for_encoder, to_link) = (flow.clone(), outbox.clone());
        spawn("tenon-encoder", server, outbox, move || {
            encode_all(&for_encoder, &to_link).map_err(|error| format!("cannot encode: {error}"))
        })?;
        let parts = (server.clone(), flow.clone(), outbox.clone());
        let thread = spawn("tenon-display", server, outbox, move || {
            let (server, flow, outbox) = parts;
            let renderer =
                PictureRenderer::new(&working_gpu(&server).map_err(|it| it.to_string())?);
            let mut display = ClientDisplay::new(server, flow, outbox, renderer);
            let result = display.serve(&inbox);
            display.handle(vec![(Incoming::Release {}, Instant::now())]);
            let mut commands = display.overlay.close();
            display.ask(&mut Vec::new(), &mut commands);
            result.map_err(|error| error.to_string())
        })?;
        Ok(Self { messages, thread })
    }

    /// Gives whether there was room for it.
    pub fn deliver(&self, message: Incoming) -> bool {
        let sent = self.messages.try_send((message, Instant::now()));
        self.thread.unpark();
        // A display that has ended is about to tell the link why.
        !matches!(sent, Err(mpsc::TrySendError::Full(_)))
    }
}

impl Drop for DisplayHandle {
    fn drop(&mut self) {
        self.thread.unpark();
    }
}

/// The device that the clients share. One that was lost is replaced, so they can connect again.
fn working_gpu(server: &ServerState) -> Result<Gpu, tenon_render::RenderError> {
    let mut shared = lock(&server.gpu);
    if let Some((gpu, _)) = shared.as_ref().filter(|(_, watch)| !watch.is_lost()) {
        return Ok(gpu.clone());
    }
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let gpu = Gpu::open(&wgpu::Instance::new(descriptor), None)?;
    *shared = Some((gpu.clone(), tenon_render::DeviceWatch::new(&gpu.device)));
    Ok(gpu)
}

/// Starts a thread whose failure ends the link.
fn spawn(
    name: &str,
    server: &ServerState,
    outbox: &Outbox,
    work: impl FnOnce() -> Result<(), String> + Send + 'static,
) -> io::Result<Thread> {
    let outbox = outbox.clone();
    let handle = thread::Builder::new().name(name.into()).spawn(move || {
        // wgpu panics when its device is lost or full.
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
        if let Err(error) = result.unwrap_or_else(|_| Err("its thread panicked".into())) {
            tracing::warn!("the remote display failed: {error}");
            let reason = format!("The remote display failed: {error}");
            let _ = outbox.send(ToLink::Failed(reason));
        }
    })?;
    let (thread, mut threads) = (handle.thread().clone(), lock(&server.threads));
    threads.retain(|thread| !thread.is_finished());
    threads.push(handle);
    Ok(thread)
}

struct ClientDisplay {
    server: Arc<ServerState>,
    flow: Arc<FlowControl>,
    outbox: Outbox,
    /// Two handles, each with its own gesture, since one finger can drag a gizmo while
    /// another drags a slider.
    for_viewport: CoreHandle,
    for_overlay: CoreHandle,
    unanswered: VecDeque<Pending>,
    asked_at: Instant,
    input: InputRouter,
    overlay: ControlOverlay,
    next_overlay: Instant,
    next_image: Instant,
    renderer: PictureRenderer,
    resolution: ResolutionChooser,
    room: Option<ClientSize>,
    /// The revisions of the view and the stage, and the size, when the viewport last ran.
    seen: Option<([u64; 2], [u32; 2])>,
    has_input: bool,
    drawn: Option<PictureInputs>,
    next_picture: Instant,
    view_status: Option<ViewStatus>,
    traced: Option<PendingTrace>,
}

/// All that a picture depends on.
#[derive(PartialEq)]
struct PictureInputs {
    stage_revision: u64,
    size: [u32; 2],
    viewpoint: Viewpoint,
    selection: Vec<Entity>,
    marks: Vec<ClippedShape>,
}

/// An input whose way to the screen is being timed.
struct PendingTrace {
    id: u32,
    received: Instant,
    /// When the core had taken it, and the game's frame then.
    applied: Option<(Instant, u64)>,
}

impl ClientDisplay {
    fn new(
        server: Arc<ServerState>,
        flow: Arc<FlowControl>,
        outbox: Outbox,
        renderer: PictureRenderer,
    ) -> Self {
        let now = Instant::now();
        Self {
            for_viewport: server.core.another(),
            for_overlay: server.core.another(),
            server,
            flow,
            outbox,
            unanswered: VecDeque::new(),
            asked_at: now,
            input: InputRouter::default(),
            overlay: ControlOverlay::default(),
            next_overlay: now,
            next_image: now,
            renderer,
            resolution: ResolutionChooser::default(),
            room: None,
            seen: None,
            has_input: false,
            drawn: None,
            next_picture: now,
            view_status: None,
            traced: None,
        }
    }

    fn serve(&mut self, inbox: &Receiver<(Incoming, Instant)>) -> Result<(), RenderError> {
        let this = thread::current();
        let wake: Arc<dyn Fn() + Send + Sync> = Arc::new(move || this.unpark());
        self.server.core.also_wake(&wake);
        while !self.flow.is_closed() {
            if self.unanswered.len() < MAX_UNANSWERED {
                self.handle(inbox.try_iter().take(MAX_WAITING_MESSAGES).collect());
            }
            self.take_answers();
            let wait = if self.unanswered.is_empty() {
                self.send_picture()?.min(self.send_overlay())
            } else if self.asked_at.elapsed() < CORE_TIMEOUT {
                ANSWER_POLL
            } else {
                self.send_picture()?.min(self.send_overlay()).min(LINK_POLL)
            };
            thread::park_timeout(wait.min(self.send_image()));
        }
        Ok(())
    }

    fn send_message(&self, message: Outgoing) {
        // The link is gone only once the flow has closed.
        let _ = self.outbox.send(ToLink::Message(message));
    }

    fn handle(&mut self, messages: Vec<(Incoming, Instant)>) {
        if messages.is_empty() {
            return;
        }
        self.has_input = true;
        (self.input.offscreen.hidden.locked).clone_from(&lock(&self.server.locked));
        let (mut of_viewport, mut of_overlay) = (Vec::new(), Vec::new());
        let mut messages = messages.into_iter().peekable();
        while let Some((message, received)) = messages.next() {
            if let Some(id) = message.trace() {
                self.traced.get_or_insert(PendingTrace {
                    id,
                    received,
                    applied: None,
                });
            }
            match message {
                Incoming::Size(room) => self.room = Some(room),
                Incoming::Set { id, held: true, .. } if matches!(messages.peek(), Some((Incoming::Set { id: next, .. }, _)) if *next == id) =>
                    {}
                Incoming::Press { .. }
                | Incoming::Set { .. }
                | Incoming::Open { .. }
                | Incoming::Typing { .. } => {
                    let settings = self.input.offscreen.viewport.settings();
                    if let Err(refusal) = self.overlay.handle(message, settings, &mut of_overlay) {
                        let text = refusal.to_string();
                        self.send_message(Outgoing::Notice { text });
                    }
                }
                message => {
                    if message == (Incoming::Release {}) {
                        self.overlay.release(&mut of_overlay);
                    }
                    (self.input).handle(message, &mut self.server.core.shown(), &mut of_viewport);
                }
            }
            self.ask(&mut of_viewport, &mut of_overlay);
        }
        (self.input.offscreen).flush(&mut self.server.core.shown(), &mut of_viewport);
        self.ask(&mut of_viewport, &mut of_overlay);
    }

    fn ask(&mut self, of_viewport: &mut Vec<Command>, of_overlay: &mut Vec<Command>) {
        if self.unanswered.is_empty() {
            self.asked_at = Instant::now();
        }
        let of_viewport = of_viewport.drain(..).map(|it| self.for_viewport.ask(it));
        let of_overlay = of_overlay.drain(..).map(|it| self.for_overlay.ask(it));
        self.unanswered.extend(of_viewport.chain(of_overlay));
    }

    fn take_answers(&mut self) {
        let mut failure = None;
        while let Some(answer) = self.unanswered.front().and_then(Pending::poll) {
            self.unanswered.pop_front();
            failure = answer.err().or(failure);
        }
        if let Some(error) = failure {
            let text = crate::overlay::abbreviated(&error.to_string());
            self.send_message(Outgoing::Notice { text });
        }
        if let Some(traced) = self.traced.as_mut().filter(|_| self.unanswered.is_empty()) {
            let now = || (Instant::now(), self.server.core.shown().view.play.frame);
            traced.applied.get_or_insert_with(now);
        }
    }

    /// Sends what has changed in the overlay, and gives the time until the next check.
    fn send_overlay(&mut self) -> Duration {
        let (now, settings) = (Instant::now(), *self.input.offscreen.viewport.settings());
        let shown = self.server.core.shown();
        if self.overlay.is_current(&shown.view, &settings) {
            return IDLE_POLL;
        }
        if now < self.next_overlay || !self.flow.takes_messages() {
            return (self.next_overlay - now).max(LINK_POLL);
        }
        self.next_overlay = now + OVERLAY_INTERVAL;
        let mut commands = Vec::new();
        let news = self.overlay.update(&shown.view, &settings, &mut commands);
        drop(shown);
        news.into_iter()
            .for_each(|message| self.send_message(message));
        self.ask(&mut Vec::new(), &mut commands);
        OVERLAY_INTERVAL
    }

    /// Sends one image that the overlay shows and the client lacks, and gives the time until the next check.
    fn send_image(&mut self) -> Duration {
        let now = Instant::now();
        if !self.overlay.images.any_shown() {
            return IDLE_POLL;
        }
        if now >= self.next_image && self.flow.takes_messages() {
            self.next_image = now + OVERLAY_INTERVAL;
            let image = (self.overlay.images).next_unsent(self.server.core.shown().stage.assets());
            if let Some(image) = image {
                self.send_message(image.to_message());
            }
        }
        OVERLAY_INTERVAL
    }

    /// Sends a picture if one is due and would differ, and gives the time until the next check.
    fn send_picture(&mut self) -> Result<Duration, RenderError> {
        let Some(room) = self.room else {
            return Ok(IDLE_POLL);
        };
        let (began, bitrate) = (Instant::now(), self.flow.bitrate());
        self.resolution.follow(room, bitrate, began);
        let size = self.resolution.size(room);
        if began < self.next_picture {
            return Ok(self.next_picture - began);
        }
        if !self.flow.takes_picture(began) {
            return Ok(LINK_POLL);
        }
        self.renderer.resize(size);
        self.input.offscreen.resize(room, size);

        let server = self.server.clone();
        let mut shown = server.core.shown();
        let Some(drawn) = self.run_viewport(&mut shown, size) else {
            return Ok(IDLE_POLL);
        };
        let mut trace = self.take_trace(&shown, drawn.viewpoint.is_game, began);
        if self.drawn.as_ref() == Some(&drawn) {
            return Ok(LINK_POLL * 4);
        }
        let offscreen = &mut self.input.offscreen;
        let scale = offscreen.pixels_per_point();
        self.renderer.begin(&shown, &drawn.viewpoint, scale);
        drop(shown);
        let marks = offscreen.tessellate(drawn.marks.clone());
        let textures = &mut offscreen.textures;
        let planes = self.renderer.finish(&marks, textures, scale)?;
        if let Some(trace) = &mut trace {
            trace.render = milliseconds(began.elapsed());
        }
        let trace = trace.map(|trace| (trace, Instant::now()));
        self.flow.put(I420Picture {
            size,
            planes,
            trace,
        });
        self.drawn = Some(drawn);
        // Half an interval of slack lets pictures follow a game's frames or a finger's moves, which
        // come at the same rate but not evenly, without waiting.
        let interval = Duration::from_secs(1) / ResolutionChooser::rate(size, bitrate);
        self.next_picture = (self.next_picture + interval).max(began + interval / 2);
        Ok(Duration::ZERO)
    }

    /// Runs the viewport, unless nothing can have changed.
    fn run_viewport(&mut self, shown: &mut Shown, size: [u32; 2]) -> Option<PictureInputs> {
        shown.stage.take_loaded();
        let now = Some(([shown.view.revision, shown.stage.revision()], size));
        let is_new = std::mem::replace(&mut self.seen, now) != now;
        if !std::mem::take(&mut self.has_input) && !is_new && !self.input.offscreen.is_animating() {
            return None;
        }
        let mut commands = Vec::new();
        let looked = self.input.run_viewport(shown, &mut commands);
        self.ask(&mut commands, &mut Vec::new());
        let (viewpoint, marks) = looked?;
        let view_status = ViewStatus {
            game: viewpoint.is_game,
            cursor_locked: viewpoint.is_game && shown.view.play.cursor_locked,
            fov_y: match viewpoint.view.lens {
                Lens::Perspective { fov_y_radians } => Some(fov_y_radians),
                _ => None,
            },
        };
        if self.view_status.replace(view_status) != Some(view_status) {
            self.send_message(Outgoing::View(view_status));
        }
        Some(PictureInputs {
            stage_revision: shown.stage.revision(),
            size,
            viewpoint,
            selection: shown.view.selection.clone(),
            marks,
        })
    }

    /// The traced input, if a picture begun now shows all that it does. A game needs a frame for it.
    fn take_trace(&mut self, shown: &Shown, is_game: bool, now: Instant) -> Option<LatencyTrace> {
        let (applied, frame) = self.traced.as_ref()?.applied?;
        let play = &shown.view.play;
        let is_early = is_game && play.state == PlayState::Playing && play.frame == frame;
        let traced = self.traced.take_if(|_| !is_early)?;
        Some(LatencyTrace {
            id: traced.id,
            apply: milliseconds(applied - traced.received),
            pace: milliseconds(now - applied),
            ..LatencyTrace::default()
        })
    }
}

//! The sound device, which may come and go.

use std::any::Any;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use kira::backend::Backend;
use kira::clock::{ClockHandle, ClockSpeed, ClockTime};
use kira::track::{TrackBuilder, TrackHandle};
use kira::{AudioManager, AudioManagerSettings, DefaultBackend};

/// A device that takes no samples for this long is gone. With none, one is sought this often.
pub(crate) const CHECK_INTERVAL: Duration = Duration::from_secs(2);
/// Sounds that were stopped keep their places while they fade.
const MAX_SOUNDS: usize = 512;

/// An open device.
pub(crate) struct Device {
    track: TrackHandle,
    /// It runs for as long as the device takes samples.
    clock: ClockHandle,
    _manager: Box<dyn Any + Send>,
}

impl Device {
    /// The system's default.
    pub(crate) fn open() -> Option<Self> {
        // Or else ALSA writes a page to the terminal when it finds no card.
        #[cfg(target_os = "linux")]
        let _ = alsa::Output::local_error_handler();
        let manager = AudioManager::<DefaultBackend>::new(AudioManagerSettings::default());
        Self::on(
            manager
                .inspect_err(|error| tracing::debug!("there is no sound: {error}"))
                .ok()?,
        )
    }

    pub(crate) fn on<B: Backend + Send + 'static>(mut manager: AudioManager<B>) -> Option<Self> {
        let mut clock = manager.add_clock(ClockSpeed::TicksPerSecond(100.0)).ok()?;
        clock.start();
        let track = manager
            .add_sub_track(TrackBuilder::new().sound_capacity(MAX_SOUNDS))
            .ok()?;
        Some(Self {
            track,
            clock,
            _manager: Box::new(manager),
        })
    }
}

/// The device, and the search for another. kira follows a change of device, but gives up once there is none.
pub(crate) struct Output {
    open: Arc<dyn Fn() -> Option<Device> + Send + Sync>,
    device: Option<Device>,
    pub(crate) search: Option<JoinHandle<Option<Device>>>,
    /// When it was last checked, and what the device's clock said then.
    checked: (Instant, Option<ClockTime>),
}

impl Output {
    pub(crate) fn new(open: impl Fn() -> Option<Device> + Send + Sync + 'static) -> Self {
        Self {
            device: open(),
            open: Arc::new(open),
            search: None,
            checked: (Instant::now(), None),
        }
    }

    /// Absent with no device.
    pub(crate) fn track(&mut self) -> Option<&mut TrackHandle> {
        Some(&mut self.device.as_mut()?.track)
    }

    /// Returns true if the device has just been given up, with all its sounds. Another is sought only
    /// while it `is_needed`, and on another thread, since that can take longer than a frame.
    pub(crate) fn check(&mut self, now: Instant, is_needed: bool) -> bool {
        if let Some(search) = self.search.take_if(|it| it.is_finished()) {
            (self.device, self.checked) = (search.join().ok().flatten(), (now, None));
        }
        if now.saturating_duration_since(self.checked.0) < CHECK_INTERVAL {
            return false;
        }
        let time = self.device.as_ref().map(|it| it.clock.time());
        let (_, earlier) = std::mem::replace(&mut self.checked, (now, time));
        let is_lost = self.device.take_if(|_| time == earlier).is_some();
        if is_needed && self.device.is_none() && self.search.is_none() {
            let (open, thread) = (self.open.clone(), std::thread::Builder::new());
            self.search = thread
                .name("sound device".into())
                .spawn(move || open())
                .ok();
        }
        is_lost
    }
}

//! A game whose host owns the clock, the input and the display.

use anyhow::Result;

#[cfg(feature = "media")]
use super::pictures::HostGraphics;
use crate::arguments::Arguments;
#[cfg(feature = "media")]
use crate::media::Media;
use crate::play::GameRun;

pub(super) const NO_PICTURE: &str = "a headless game has no picture";

pub(super) struct HostedGame {
    pub(super) play: GameRun,
    suspended: bool,
    /// Absent if it is headless.
    #[cfg(feature = "media")]
    pub(super) media: Option<Media>,
    #[cfg(feature = "media")]
    pub(super) pictures: HostGraphics,
}

impl HostedGame {
    pub(super) fn start(arguments: &Arguments) -> Result<Self> {
        let play = GameRun::start(arguments)?;
        Ok(Self {
            #[cfg(feature = "media")]
            media: (!arguments.headless).then(|| Media::new(&play.game)),
            #[cfg(feature = "media")]
            pictures: HostGraphics::default(),
            play,
            suspended: false,
        })
    }

    pub(super) fn is_quitting(&self) -> bool {
        self.play.game.is_quitting()
    }

    pub(super) fn frame(&mut self, dt: f32) -> Result<()> {
        if self.suspended || self.is_quitting() {
            return Ok(());
        }
        #[cfg(feature = "media")]
        if let Some(media) = &mut self.media {
            return media.frame(&mut self.play.game, dt, true);
        }
        self.play.game.frame(dt)
    }

    pub(super) fn set_suspended(&mut self, suspended: bool) -> Result<()> {
        if std::mem::replace(&mut self.suspended, suspended) == suspended {
            return Ok(());
        }
        #[cfg(feature = "media")]
        if let Some(media) = &mut self.media {
            media.set_suspended(suspended);
        }
        if suspended {
            self.play.suspend()
        } else {
            Ok(())
        }
    }

    pub(super) fn finish(self, outcome: Result<()>) -> Result<()> {
        self.play.finish(outcome)
    }
}

#[cfg(not(feature = "media"))]
impl HostedGame {
    pub(super) fn picture(&mut self, _: [u32; 2]) -> Result<Vec<u8>> {
        anyhow::bail!(NO_PICTURE)
    }

    #[cfg(target_vendor = "apple")]
    pub(super) unsafe fn draw_layer(
        &mut self,
        _: [u32; 2],
        _: *mut std::ffi::c_void,
    ) -> Result<()> {
        anyhow::bail!(NO_PICTURE)
    }
}

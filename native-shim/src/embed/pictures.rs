//! Gives a host the game's picture.

use anyhow::{Context, Result};
use tenon_render::{Headless, Options};
use tenon_schema::InputEvent;

use super::hosted::{HostedGame, NO_PICTURE};
#[cfg(target_vendor = "apple")]
use crate::screen::{DrawOutcome, GameSurface};

/// Graphics devices, which open when they are first needed.
#[derive(Default)]
pub(super) struct HostGraphics {
    size: [u32; 2],
    offscreen: Option<Headless>,
    #[cfg(target_vendor = "apple")]
    layer: Option<(*mut std::ffi::c_void, GameSurface)>,
}

impl HostedGame {
    /// Four bytes for each pixel of `size`.
    pub(super) fn picture(&mut self, size: [u32; 2]) -> Result<Vec<u8>> {
        let media = self.media.as_mut().context(NO_PICTURE)?;
        let stage = media.stage(&self.play.game);
        let renderer = match &mut self.pictures.offscreen {
            Some(renderer) => renderer,
            none => none.insert(Headless::new()?),
        };
        let view = stage.game_view(size[0].max(1) as f32 / size[1].max(1) as f32);
        let picture = renderer.render(stage, &view, size, &Options::default())?;
        self.note_size(size);
        Ok(picture.into_raw())
    }

    /// # Safety
    /// `layer` is a `CAMetalLayer` that outlives the game.
    #[cfg(target_vendor = "apple")]
    pub(super) unsafe fn draw_layer(
        &mut self,
        size: [u32; 2],
        layer: *mut std::ffi::c_void,
    ) -> Result<()> {
        use tenon_render::wgpu::{Instance, InstanceDescriptor, SurfaceTargetUnsafe};

        let stage = self
            .media
            .as_mut()
            .context(NO_PICTURE)?
            .stage(&self.play.game);
        let mut screen = match self.pictures.layer.take() {
            Some((known, screen)) if known == layer => screen,
            _ => {
                let instance = Instance::new(InstanceDescriptor::new_without_display_handle());
                let target = SurfaceTargetUnsafe::CoreAnimationLayer(layer);
                // SAFETY: the caller's promise.
                let surface = unsafe { instance.create_surface_unsafe(target) };
                GameSurface::new(&instance, surface.context("cannot draw to the layer")?)?
            }
        };
        let is_lost = matches!(screen.draw(size, stage, || {}), DrawOutcome::Lost);
        anyhow::ensure!(!is_lost, "the layer's surface was lost; draw again");
        self.pictures.layer = Some((layer, screen));
        self.note_size(size);
        Ok(())
    }

    fn note_size(&mut self, size: [u32; 2]) {
        if std::mem::replace(&mut self.pictures.size, size) != size {
            self.play
                .send(InputEvent::Screen(size.map(|side| side as f32).into()));
        }
    }
}

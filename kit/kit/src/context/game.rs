//! The pace of the game, its sounds and clips, and its end.

use tenon_schema::{Animator, ClipRef, Playback, Request, Sound};

use super::entities::expect_unless_gone;
use super::{Context, Target};

impl Context<'_> {
    #[track_caller]
    pub(super) fn request(&self, request: Request) {
        expect_unless_gone(self.host.borrow_mut().request(request));
    }

    /// The game's seconds in one real second.
    #[doc = example!("let is_paused = cx.time_scale() == 0.0;")]
    pub fn time_scale(&self) -> f32 {
        self.host.borrow_mut().status().time_scale
    }

    /// Slows the game down or speeds it up, from the next frame. At 0, `on_update` still runs, with
    /// a `dt` of 0, and buttons still work.
    ///
    /// ```
    /// # use tenon_kit::prelude::*;
    /// # fn hook(cx: &mut Context) {
    /// if cx.input().pressed(Key::P) {
    ///     cx.set_time_scale(1.0 - cx.time_scale());
    /// }
    /// # }
    /// ```
    ///
    /// # Panics
    /// Outside 0 to 100.
    #[track_caller]
    pub fn set_time_scale(&mut self, scale: f32) {
        self.request(Request::TimeScale(scale));
    }

    /// The real seconds of this frame, whatever the time scale.
    #[doc = example!("let turn = Quat::from_rotation_y(cx.real_dt()); // Also in a pause.")]
    pub fn real_dt(&self) -> f32 {
        self.host.borrow_mut().status().real_dt
    }

    /// Ends the game after this frame. In the editor, play stops.
    #[doc = example!(
        "if cx.input().pressed(Key::Escape) {",
        "    cx.quit();",
        "}"
    )]
    pub fn quit(&mut self) {
        self.request(Request::Quit);
    }

    /// Plays a sound once, through the bus `effects`. For music and loops, there is the built-in `Speaker`.
    ///
    /// ```
    /// # use tenon_kit::prelude::*;
    /// # fn hook(cx: &mut Context) {
    /// cx.play_sound(Sound::new("assets/boom.ogg").volume(0.5).at(cx.position(), 30.0));
    /// # }
    /// ```
    ///
    /// # Panics
    /// If one of its numbers is not finite.
    #[track_caller]
    pub fn play_sound(&self, sound: Sound) {
        self.request(Request::Play(sound));
    }

    /// Plays a sound once, through a bus of your choice.
    #[doc = example!(r#"cx.play_sound_on("voices", Sound::new("assets/hello.ogg"));"#)]
    ///
    /// # Panics
    /// If one of its numbers is not finite, or the bus's name is empty or over 64 bytes.
    #[track_caller]
    pub fn play_sound_on(&self, bus: &str, sound: Sound) {
        let played = self.host.borrow_mut().play_on_bus(bus, sound);
        if let Err(error) = played {
            panic!("{error}");
        }
    }

    /// The loudness of one bus's sounds. It is 1 until it is set.
    #[doc = example!(r#"let has_music = cx.bus_volume("music") > 0.0;"#)]
    pub fn bus_volume(&self, bus: &str) -> f32 {
        self.host.borrow_mut().bus_volume(bus)
    }

    /// Sets the loudness of one bus's sounds, also of those that are playing.
    #[doc = example!(r#"cx.set_bus_volume("music", 0.3);"#)]
    ///
    /// # Panics
    /// Outside 0 to 4, or if the bus's name is empty or over 64 bytes.
    #[track_caller]
    pub fn set_bus_volume(&mut self, bus: &str, volume: f32) {
        if let Err(error) = self.host.get_mut().set_bus_volume(bus, volume) {
            panic!("{error}");
        }
    }

    /// The loudness of all sound.
    #[doc = example!("let is_muted = cx.volume() == 0.0;")]
    pub fn volume(&self) -> f32 {
        self.host.borrow_mut().status().volume
    }

    /// Sets the loudness of all sound; 1 is as recorded.
    #[doc = example!("cx.set_volume(cx.volume() * 0.5);")]
    ///
    /// # Panics
    /// Outside 0 to 4.
    #[track_caller]
    pub fn set_volume(&mut self, volume: f32) {
        self.request(Request::Volume(volume));
    }

    /// Fades an entity's model over to a clip, and loops it. The clip that loops already goes on.
    ///
    /// ```
    /// # use tenon_kit::prelude::*;
    /// # fn hook(cx: &mut Context) {
    /// let clip = if cx.input().held(Key::W) { "walk" } else { "idle" };
    /// cx.loop_clip(cx.entity(), format!("assets/hero.glb#{clip}"));
    /// # }
    /// ```
    pub fn loop_clip(&mut self, target: impl Target, clip: impl AsRef<str>) {
        self.choose_clip(target, clip.as_ref(), true);
    }

    /// Fades an entity's model over to a clip, and plays it once from its start.
    #[doc = example!(r#"cx.play_clip(other, "assets/hero.glb#die");"#)]
    pub fn play_clip(&mut self, target: impl Target, clip: impl AsRef<str>) {
        self.choose_clip(target.id(), clip.as_ref(), false);
        self.request(Request::Rewind(target.id()));
    }

    fn choose_clip(&mut self, target: impl Target, clip: &str, looping: bool) {
        self.edit_builtin(target, |animator: &mut Animator| {
            (animator.clip, animator.playing, animator.looping) =
                (ClipRef::new(clip), true, looping);
        });
    }

    /// How far an entity's animator has come.
    ///
    /// ```
    /// # use tenon_kit::prelude::*;
    /// # fn hook(cx: &mut Context) {
    /// if cx.playback(cx.entity()).is_some_and(|clip| clip.finished) {
    ///     cx.destroy(cx.entity());
    /// }
    /// # }
    /// ```
    pub fn playback(&self, target: impl Target) -> Option<Playback> {
        self.host.borrow_mut().playback(self.space, target.id())
    }
}

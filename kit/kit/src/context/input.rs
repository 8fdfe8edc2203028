//! What the player does, and where that is in the world.

use std::rc::Rc;

use glam::{Vec2, Vec3};
use tenon_schema::{Camera, Entity, Input, Key, Projection, Ray, Request};

use super::Context;

impl Context<'_> {
    /// The player's input. It does not borrow the context.
    ///
    /// ```
    /// # use tenon_kit::prelude::*;
    /// # fn hook(cx: &mut Context, dt: f32) {
    /// let input = cx.input();
    /// cx.transform_mut().translation.x += input.axis(Key::A, Key::D) * dt;
    /// if input.pressed("jump") {
    ///     cx.apply_impulse(cx.entity(), Vec3::Y * 5.0);
    /// }
    /// # }
    /// ```
    pub fn input(&self) -> Rc<Input> {
        let fetch = || Rc::new(self.host.borrow_mut().input());
        self.input.get_or_init(fetch).clone()
    }

    /// The keys and actions of one gamepad alone. Gamepads are numbered from 0 as they are first used.
    #[doc = example!("let second_player_jumps = cx.gamepad(1).pressed(Key::PadSouth);")]
    pub fn gamepad(&self, number: u32) -> Input {
        Input {
            controls: self.host.borrow_mut().gamepad(number),
            ..Input::default()
        }
    }

    /// The keys that an action has now.
    #[doc = example!(r#"cx.save("jump-keys", &cx.action_keys("jump")).expect("the disk has room");"#)]
    ///
    /// # Panics
    /// If the settings have no such action.
    #[track_caller]
    pub fn action_keys(&self, action: &str) -> Vec<Key> {
        match self.host.borrow_mut().action_keys(action) {
            Ok(names) => names.iter().filter_map(|it| Key::named(it)).collect(),
            Err(error) => panic!("{error}"),
        }
    }

    /// Gives an action other keys, for the rest of this play.
    #[doc = example!(
        "if let Some(key) = cx.input().pressed_key() {",
        r#"    cx.rebind("jump", &[key]);"#,
        "}"
    )]
    ///
    /// # Panics
    /// If the settings have no such action.
    #[track_caller]
    pub fn rebind(&mut self, action: &str, keys: &[Key]) {
        let names = keys.iter().map(|key| key.name().into()).collect();
        if let Err(error) = self.host.get_mut().rebind(action, names) {
            panic!("{error}");
        }
        self.input.take();
    }

    /// Gives every action its keys from the settings again.
    #[doc = example!("cx.reset_bindings();")]
    pub fn reset_bindings(&mut self) {
        self.host.get_mut().reset_bindings();
        self.input.take();
    }

    /// Hides the pointer and holds it in place, or frees it. [`Input::look`] still reports the mouse.
    #[doc = example!(
        "cx.lock_cursor(true);",
        "let turn = Quat::from_rotation_y(-cx.input().look.x * 0.002);"
    )]
    pub fn lock_cursor(&mut self, locked: bool) {
        self.request(Request::LockCursor(locked));
    }

    /// Whether the game has locked the cursor.
    #[doc = example!("cx.lock_cursor(!cx.is_cursor_locked());")]
    pub fn is_cursor_locked(&self) -> bool {
        self.host.borrow_mut().status().cursor_locked
    }

    /// The entity whose camera the game looks through.
    #[doc = example!("let eye = cx.camera().map(|camera| cx.position_of(camera));")]
    pub fn camera(&self) -> Option<Entity> {
        self.host.borrow_mut().camera(self.space)
    }

    /// The ray from the game's camera through a point on the screen, which runs from (0, 0) at the
    /// top left to (1, 1).
    #[doc = example!("let aimed_at = cx.camera_ray(vec2(0.5, 0.5)).and_then(|ray| cx.raycast(ray, 50.0));")]
    pub fn camera_ray(&self, point: Vec2) -> Option<Ray> {
        Some(self.sight()?.ray(point))
    }

    /// The ray from the game's camera through the pointer, unless the game's UI has the pointer.
    ///
    /// ```
    /// # use tenon_kit::prelude::*;
    /// # fn hook(cx: &mut Context) {
    /// if let Some(spot) = cx.pointer_ray().and_then(|ray| ray.meet_plane(Vec3::ZERO, Vec3::Y)) {
    ///     cx.set_position(cx.entity(), spot);
    /// }
    /// # }
    /// ```
    pub fn pointer_ray(&self) -> Option<Ray> {
        let input = self.input();
        self.camera_ray(input.pointer.filter(|_| !input.pointer_on_ui)?)
    }

    /// Where a point of the world is on the screen, unless it is behind the game's camera.
    #[doc = example!("let is_on_the_left = cx.screen_point(cx.position()).is_some_and(|at| at.x < 0.5);")]
    pub fn screen_point(&self, position: Vec3) -> Option<Vec2> {
        self.sight()?.project(position)
    }

    fn sight(&self) -> Option<Projection> {
        let entity = self.camera()?;
        let (camera, place) = (
            self.builtin::<Camera>(entity)?,
            self.world_matrix_of(entity),
        );
        Some(Projection::new(&camera, place, self.input().screen))
    }
}

//! Plays the player. Hooks see each of these from the next frame on.

use tenon_schema::glam::Vec2;
use tenon_schema::{InputEvent, Key};

use crate::TestWorld;

impl TestWorld {
    /// Holds a key or a button down.
    pub fn press(&mut self, key: Key) {
        self.input(InputEvent::Key(key, 1.0));
    }

    /// Lets it go.
    pub fn release(&mut self, key: Key) {
        self.input(InputEvent::Key(key, 0.0));
    }

    /// Presses and releases it.
    pub fn tap(&mut self, key: Key) {
        self.press(key);
        self.release(key);
    }

    /// Clicks at a point from (0, 0) at the top left of the screen to (1, 1) at the bottom right.
    pub fn click(&mut self, point: Vec2) {
        self.input(InputEvent::Pointer(Some(point)));
        self.tap(Key::MouseLeft);
    }

    /// Sends any other input, such as a stick's tilt, a finger or the screen's size.
    pub fn input(&mut self, event: InputEvent) {
        self.session.player().send(event);
    }
}

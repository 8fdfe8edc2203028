//! Sound output and gamepads, for the editor and the game. Neither needs its device to be there.
//!
//! ```no_run
//! # fn play(mut session: tenon_engine::Session, root: tenon_engine::AssetRoot) {
//! use tenon_devices::{Gamepads, Mixer};
//!
//! let (mut mixer, mut gamepads) = (Mixer::new(root), Gamepads::new());
//! gamepads.poll().for_each(|event| session.player().send(event));
//! session.frame(0.016).unwrap();
//! for problem in mixer.update(&mut session) {
//!     eprintln!("{problem}");
//! }
//! # }
//! ```

mod decode;
mod gamepads;
mod library;
mod mixer;
mod mouse;
mod output;
mod source;
mod stream;
#[cfg(test)]
mod tests;
mod voice;

pub use gamepads::Gamepads;
pub use library::{SoundError, check_sound};
pub use mixer::Mixer;
pub use mouse::MouseMotion;

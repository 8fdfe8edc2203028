//! What the editor's panels share: the theme, icons, and the things that pass between them.
//!
//! ```
//! use tenon_widgets::{Icon, Palette, icon_button, install};
//!
//! fn toolbar(ui: &mut egui::Ui) {
//!     icon_button(ui, Icon::Trash2, "Remove");
//!     ui.colored_label(Palette::of(ui).axes[0], "X");
//! }
//! install(&egui::Context::default());
//! ```

mod clips;
mod hex;
mod icons;
mod shared;
mod theme;

pub use clips::{ClipPreview, clips_of, share_assets};
pub use hex::{hex_text, parse_hex};
pub use icons::{button, file_icon, glyph, icon_button, icon_toggle, named, search_field};
pub use lucide_icons::Icon;
pub use shared::{Dragged, FileKind, Hidden};
pub use theme::{Palette, install};

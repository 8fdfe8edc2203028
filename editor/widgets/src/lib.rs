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
mod drag;
mod file_kind;
mod hex;
mod hidden;
mod icons;
mod search;
mod theme;

pub use clips::{ClipPreview, clips_of, share_assets};
pub use drag::DragPayload;
pub use file_kind::{FileKind, file_name};
pub use hex::{hex_text, parse_hex};
pub use hidden::HiddenAndLocked;
pub use icons::{
    button, file_icon, glyph, icon_button, icon_toggle, paint_icon, paint_outline, with_tooltip,
};
pub use lucide_icons::Icon;
pub use search::{SearchQuery, search_field};
pub use theme::{Palette, install};

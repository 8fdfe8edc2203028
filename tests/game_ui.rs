//! game_ui.

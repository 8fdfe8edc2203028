//! Forms and panels in the window.

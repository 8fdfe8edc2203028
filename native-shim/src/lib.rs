//! Links Tenon plugins into a native game.

//! Sound output and gamepads, for the Tenon editor and the game.

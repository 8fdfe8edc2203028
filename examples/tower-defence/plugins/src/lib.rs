//! Lantern Keep: build towers beside the road, and keep the raiders from the castle.

mod buttons;
mod cheats;
mod effects;
mod enemy;
mod hud;
mod placing;
mod road;
mod shot;
mod siege;
mod title;
mod tower;

//! Flat pictures in the world.

use glam::{UVec2, Vec2};
use tenon_macros::Attribute;

use crate::{BlendMode, Color, TextureFilter, TextureRef};

/// A picture that faces the entity's +Z, in place of its mesh.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let flipbook = Some(Flipbook::default());
/// let coin = Sprite { image: "assets/coin.png".into(), grid: uvec2(8, 1), flipbook, ..Sprite::default() };
/// ```
#[derive(Attribute, Clone, Debug, PartialEq)]
pub struct Sprite {
    /// Its picture. With none, it is a square of a metre.
    pub image: TextureRef,
    /// Multiplies the picture.
    pub color: Color,
    /// How many of the picture's pixels make a metre.
    #[attribute(range = 0.001..)]
    pub pixels_per_metre: f32,
    /// Its point that lies on the entity, from (0, 0) at the top left to (1, 1) at the bottom right.
    pub pivot: Vec2,
    /// Mirrors it from side to side.
    pub flip_x: bool,
    /// Mirrors it from top to bottom.
    pub flip_y: bool,
    /// The part of an atlas that it uses.
    pub region: Option<ImageRegion>,
    /// The columns and the rows of frames that the picture, or its region, is cut into.
    pub grid: UVec2,
    /// The one that shows, counted along the rows from 0.
    pub frame: u32,
    /// Steps through the frames in play.
    pub flipbook: Option<Flipbook>,
    /// Whether it turns to the camera.
    pub billboard: Billboard,
    /// Higher orders are in front. It is added to that of its `Rendering`.
    pub order: i16,
    /// How it looks from close by.
    pub filter: TextureFilter,
    /// How it covers what is behind it. `Automatic` blends.
    pub blend: BlendMode,
    /// Whether lights and shadows fall on it.
    pub lit: bool,
}

impl Default for Sprite {
    fn default() -> Self {
        Self {
            image: TextureRef::default(),
            color: Color::WHITE,
            pixels_per_metre: 100.0,
            pivot: Vec2::splat(0.5),
            flip_x: false,
            flip_y: false,
            region: None,
            grid: UVec2::ONE,
            frame: 0,
            flipbook: None,
            billboard: Billboard::Fixed,
            order: 0,
            filter: TextureFilter::Smooth,
            blend: BlendMode::Automatic,
            lit: false,
        }
    }
}

impl Sprite {
    /// The frames that its flipbook steps through, or else all. There is at least one.
    pub fn frames(&self) -> std::ops::Range<u32> {
        let all = self.grid.x.max(1).saturating_mul(self.grid.y.max(1));
        let Flipbook { first, count, .. } = self.flipbook.unwrap_or_default();
        let first = first.min(all - 1);
        first..if count == 0 {
            all
        } else {
            first.saturating_add(count).min(all)
        }
    }

    /// Whether a flipbook that does not loop has gone past its last frame. Set `frame` to play it again.
    pub fn has_ended(&self) -> bool {
        self.flipbook
            .is_some_and(|it| it.at_end != FlipbookEnd::Loop)
            && self.frame >= self.frames().end
    }
}

/// A rectangle of a picture, in pixels.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageRegion {
    /// Its top left corner.
    pub corner: UVec2,
    /// Its width and height.
    pub size: UVec2,
}

impl Default for ImageRegion {
    fn default() -> Self {
        Self {
            corner: UVec2::ZERO,
            size: UVec2::splat(32),
        }
    }
}

/// A run of a sprite's frames.
#[derive(Attribute, Clone, Copy, Debug, PartialEq)]
pub struct Flipbook {
    /// Its first frame.
    pub first: u32,
    /// How many it has. 0 is all the rest.
    pub count: u32,
    /// At 0, it waits.
    #[attribute(range = 0.0..)]
    pub frames_per_second: f32,
    /// What follows the last.
    pub at_end: FlipbookEnd,
}

impl Default for Flipbook {
    fn default() -> Self {
        Self {
            first: 0,
            count: 0,
            frames_per_second: 12.0,
            at_end: FlipbookEnd::Loop,
        }
    }
}

/// What follows a flipbook's last frame.
#[derive(Attribute, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FlipbookEnd {
    /// The first.
    #[default]
    Loop,
    /// It stays.
    Hold,
    /// Nothing is drawn.
    Hide,
}

/// How something flat turns to the camera.
#[derive(Attribute, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Billboard {
    /// It does not.
    #[default]
    Fixed,
    /// Wholly. It keeps its entity's turn about Z.
    Facing,
    /// About the vertical, like a tree.
    Upright,
}

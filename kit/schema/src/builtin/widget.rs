//! The game's own interface.

use glam::Vec2;
use tenon_macros::Attribute;

use crate::{Color, EntityRef, FontRef, TextureRef};

/// Text, an image, a bar or a button, drawn over the scene.
///
/// Lengths are in points, of which the screen's shorter side has 720. X runs right and Y down.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let play = Widget { kind: WidgetKind::Button, text: "Play".into(), ..Widget::default() };
/// ```
#[derive(Attribute, Clone, Debug, PartialEq)]
pub struct Widget {
    /// What it is.
    pub kind: WidgetKind,
    /// What it holds on to: in the nearest widget above it, or else on the screen.
    pub anchor: Anchor,
    /// How far it is from there.
    pub offset: Vec2,
    /// Its width and height. A side of 0 is as long as its parent's, or the screen's.
    pub size: Vec2,
    /// What it says. Long lines wrap.
    #[attribute(multiline)]
    pub text: String,
    /// The height of a line of text.
    #[attribute(range = 1.0..=400.0)]
    pub text_size: f32,
    /// Each character comes from the first font that has it. With none, these are its parent's.
    pub fonts: Vec<FontRef>,
    /// The colour of the text.
    pub text_color: Color,
    /// Where the lines of text sit.
    pub align: Align,
    /// The colour of a panel, a button or a bar's filled part, or an image's tint.
    #[attribute(show_if = kind != WidgetKind::Text)]
    pub color: Color,
    /// The picture of an image, or the face of a panel or a button.
    #[attribute(show_if = !matches!(kind, WidgetKind::Text | WidgetKind::Bar))]
    pub image: TextureRef,
    /// A camera that draws to a texture, whose picture takes the place of `image`.
    #[attribute(show_if = !matches!(kind, WidgetKind::Text | WidgetKind::Bar))]
    pub camera: EntityRef,
    /// How full a bar is.
    #[attribute(range = 0.0..=1.0, show_if = kind == WidgetKind::Bar)]
    pub fill: f32,
    /// How round its corners are.
    #[attribute(range = 0.0.., show_if = kind != WidgetKind::Text)]
    pub corner_radius: f32,
    /// A button without this is dim, and takes no clicks.
    #[attribute(show_if = kind == WidgetKind::Button)]
    pub clickable: bool,
    /// Added to its parent's. Higher layers are in front. Within one, children and later siblings
    /// are, and the screen's widgets are in front of the world's.
    pub layer: i32,
}

impl Default for Widget {
    fn default() -> Self {
        Self {
            kind: WidgetKind::Text,
            anchor: Anchor::Center,
            offset: Vec2::ZERO,
            size: Vec2::new(240.0, 56.0),
            text: String::new(),
            text_size: 26.0,
            text_color: Color::WHITE,
            align: Align::Center,
            color: Color::rgb(0.05, 0.2, 0.6),
            image: TextureRef::default(),
            fonts: Vec::new(),
            camera: EntityRef::default(),
            fill: 1.0,
            corner_radius: 8.0,
            clickable: true,
            layer: 0,
        }
    }
}

/// What a [`Widget`] is. Each shows its text, if it has any.
#[derive(Attribute, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WidgetKind {
    /// Only the text.
    #[default]
    Text,
    /// A filled rectangle, which keeps the pointer from what is behind it.
    Panel,
    /// A picture.
    Image,
    /// A bar that fills from the left.
    Bar,
    /// A panel that takes clicks: see `on_click`.
    Button,
}

/// Which of a [`Widget`]'s points lies on the same point of its parent or the screen.
#[derive(Attribute, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is named after its point")]
pub enum Anchor {
    TopLeft,
    Top,
    TopRight,
    Left,
    #[default]
    Center,
    Right,
    BottomLeft,
    Bottom,
    BottomRight,
    /// Its centre lies on its entity's place in the world.
    World,
}

/// Where lines of text sit, from side to side.
#[derive(Attribute, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is named after its side")]
pub enum Align {
    Left,
    #[default]
    Center,
    Right,
}

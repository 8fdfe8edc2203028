//! The game's own interface.

use glam::Vec2;
use tenon_macros::Attribute;

use crate::{Color, EntityRef, FontRef, TextureRef};

/// Text, a picture or a control, drawn over the scene.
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
    /// Arranges the widgets in it, in place of their anchors.
    pub layout: Option<Layout>,
    /// Whether it keeps to its anchor although its parent has a layout.
    pub floats: bool,
    /// Whether what reaches out of it is cut off.
    pub clips: bool,
    /// How far a layout that scrolls has been moved.
    #[attribute(show_if = layout.is_some())]
    pub scroll: Vec2,
    /// What it says. Long lines wrap.
    #[attribute(multiline)]
    pub text: String,
    /// What a text field shows while it is empty.
    #[attribute(show_if = kind == WidgetKind::TextField)]
    pub placeholder: String,
    /// The most characters that can be typed.
    #[attribute(range = 0..=10_000, show_if = kind == WidgetKind::TextField)]
    pub max_length: u32,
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
    #[attribute(show_if = !matches!(kind, WidgetKind::Text | WidgetKind::Group))]
    pub color: Color,
    /// The picture of an image, or the face of a panel or a button.
    #[attribute(show_if = matches!(kind, WidgetKind::Panel | WidgetKind::Image | WidgetKind::Button | WidgetKind::TextField))]
    pub image: TextureRef,
    /// A camera that draws to a texture, whose picture takes the place of `image`.
    #[attribute(show_if = matches!(kind, WidgetKind::Panel | WidgetKind::Image | WidgetKind::Button | WidgetKind::TextField))]
    pub camera: EntityRef,
    /// The width of the picture's border in pixels, which is not stretched.
    #[attribute(range = 0.0.., show_if = matches!(kind, WidgetKind::Panel | WidgetKind::Image | WidgetKind::Button | WidgetKind::TextField))]
    pub slice: f32,
    /// How full a bar is, or how far along a slider.
    #[attribute(range = 0.0..=1.0, show_if = matches!(kind, WidgetKind::Bar | WidgetKind::Slider))]
    pub fill: f32,
    /// How many equal steps a slider has. At 0, it is smooth.
    #[attribute(show_if = kind == WidgetKind::Slider)]
    pub steps: u32,
    /// Whether a toggle is on.
    #[attribute(show_if = kind == WidgetKind::Toggle)]
    pub checked: bool,
    /// How round its corners are.
    #[attribute(range = 0.0.., show_if = !matches!(kind, WidgetKind::Text | WidgetKind::Group))]
    pub corner_radius: f32,
    /// A control without this is dim, and takes no input.
    #[attribute(show_if = matches!(kind, WidgetKind::Button | WidgetKind::Slider | WidgetKind::Toggle | WidgetKind::TextField))]
    pub clickable: bool,
    /// Whether the keyboard and gamepads work this control. Setting it takes that from any other.
    #[attribute(show_if = matches!(kind, WidgetKind::Button | WidgetKind::Slider | WidgetKind::Toggle | WidgetKind::TextField))]
    pub focused: bool,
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
            layout: None,
            floats: false,
            clips: false,
            scroll: Vec2::ZERO,
            placeholder: String::new(),
            max_length: 100,
            slice: 0.0,
            steps: 0,
            checked: false,
            focused: false,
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
    /// Nothing. It holds others.
    Group,
    /// A bar with a knob, with which the player sets `fill`.
    Slider,
    /// A switch beside its text, with which the player sets `checked`.
    Toggle,
    /// A line into which the player types `text`.
    TextField,
}

impl WidgetKind {
    /// Whether the player can work it.
    pub fn is_control(self) -> bool {
        matches!(
            self,
            Self::Button | Self::Slider | Self::Toggle | Self::TextField
        )
    }
}

/// How a [`Widget`] arranges those in it. A side of 0 on one of them takes the room that is left.
#[derive(Attribute, Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    /// Which way they follow one another.
    pub flow: Flow,
    /// How many are in each row of a grid.
    #[attribute(range = 1..=64, show_if = flow == Flow::Grid)]
    pub columns: u32,
    /// The room between two.
    #[attribute(range = 0.0..)]
    pub gap: f32,
    /// The room between them and its edges.
    #[attribute(range = 0.0..)]
    pub padding: f32,
    /// Where they sit along the flow.
    pub justify: Justify,
    /// Where each sits across it, or in its cell.
    pub align: Justify,
    /// What happens if they need more or less room than it has.
    pub overflow: Overflow,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            flow: Flow::Column,
            columns: 3,
            gap: 12.0,
            padding: 0.0,
            justify: Justify::Start,
            align: Justify::Center,
            overflow: Overflow::Spill,
        }
    }
}

/// Which way the widgets of a [`Layout`] follow one another.
#[derive(Attribute, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Flow {
    /// Downwards.
    #[default]
    Column,
    /// To the right.
    Row,
    /// To the right, in rows that follow downwards.
    Grid,
}

/// Where widgets sit when there is room to spare.
#[derive(Attribute, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Justify {
    /// At the top or the left.
    #[default]
    Start,
    /// In the middle.
    Center,
    /// At the bottom or the right.
    End,
    /// With all the room between them. Across the flow, it is the middle.
    Apart,
}

/// What a [`Layout`] does about its length.
#[derive(Attribute, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Overflow {
    /// It keeps it, and those that do not fit reach out.
    #[default]
    Spill,
    /// It is just as long as they need.
    Fit,
    /// It keeps it and cuts them off, and the player can scroll.
    Scroll,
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

//! What each kind of widget looks like.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};
use tenon_assets::Texture;
use tenon_schema::{Entity, FastSet, WidgetKind};
use tenon_stage::{PlacedWidget, Stage, WidgetTree};
use tenon_text::{ShapedText, Typesetters};

use super::atlas::{Atlas, GlyphStyle};
use super::text::ShapedTexts;
use crate::Options;

/// Any more in one picture are left out.
const MAX_QUADS: usize = 1 << 20;
/// The points between text and the sides of a widget that has a face.
pub(super) const PADDING: f32 = 12.0;
/// The height of a button's shaded lower edge, in points.
const LIP: f32 = 3.0;
const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

/// `Quad` in `widgets.wgsl`, which explains the fields.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct Quad {
    rect: [f32; 4],
    source: [f32; 4],
    color: [f32; 4],
    radius: f32,
    lip: f32,
    pub(super) edge: f32,
    kind: u32,
    clip: [f32; 4],
    slice: [f32; 2],
}

const SHAPE: u32 = 0;
const IMAGE: u32 = 1;
const GLYPH: u32 = 2;
const COLORED_GLYPH: u32 = 3;

/// What a widget's face shows.
#[derive(Clone, Copy)]
pub(super) enum WidgetImage<'a> {
    File(&'a Arc<Texture>),
    Camera(Entity),
}

impl PartialEq for WidgetImage<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File(one), Self::File(other)) => Arc::ptr_eq(one, other),
            (Self::Camera(one), Self::Camera(other)) => one == other,
            _ => false,
        }
    }
}

impl Quad {
    pub(super) fn shape(min: Vec2, size: Vec2, radius: f32, color: Vec4) -> Self {
        Self {
            rect: rect(min, size),
            source: rect(min, size),
            color: color.into(),
            radius: radius.max(0.0).min(size.min_element() * 0.5),
            lip: 0.0,
            edge: 0.0,
            kind: SHAPE,
            clip: [0.0; 4],
            slice: [0.0; 2],
        }
    }
}

fn rect(min: Vec2, size: Vec2) -> [f32; 4] {
    [min.x, min.y, min.x + size.x, min.y + size.y]
}

/// Whole pixels keep edges sharp. A widget that moves with the world must not change size as it does.
pub(super) fn snapped(placed: &PlacedWidget) -> (Vec2, Vec2) {
    let min = placed.min.round();
    let size = match placed.in_world {
        true => placed.size.round(),
        false => (placed.min + placed.size).round() - min,
    };
    (min, size.max(Vec2::ONE))
}

/// Turns one picture's widgets into quads.
pub(super) struct QuadBuilder<'a, 'b> {
    pub(super) stage: &'a Stage,
    screen: Vec2,
    /// The pixels in a point.
    pub(super) scale: f32,
    /// The corners of what may be drawn now.
    pub(super) clip: [Vec2; 2],
    typesetters: &'b mut Typesetters,
    texts: &'b mut ShapedTexts,
    atlas: &'b mut Atlas,
    pub(super) quads: Vec<Quad>,
    /// Each change of image, with the first quad that needs it.
    pub(super) images: Vec<(u32, WidgetImage<'a>)>,
}

impl<'a, 'b> QuadBuilder<'a, 'b> {
    pub(super) fn new(
        stage: &'a Stage,
        screen: Vec2,
        typesetters: &'b mut Typesetters,
        texts: &'b mut ShapedTexts,
        atlas: &'b mut Atlas,
    ) -> Self {
        Self {
            stage,
            screen,
            scale: WidgetTree::pixels_per_point(screen),
            clip: [Vec2::ZERO, screen],
            typesetters,
            texts,
            atlas,
            quads: Vec::new(),
            images: Vec::new(),
        }
    }

    pub(super) fn widget(&mut self, placed: &PlacedWidget) {
        let (widget, pointer) = (placed.widget, self.stage.ui_state().pointer);
        self.clip = placed.clip.map(Vec2::round);
        let (mut min, mut size) = snapped(placed);
        let color = shade(widget.color.to_array(), placed.dim);
        let radius = widget.corner_radius * self.scale;
        match widget.kind {
            WidgetKind::Text | WidgetKind::Group => {}
            WidgetKind::Slider => self.slider(placed, color),
            WidgetKind::Toggle => {
                let taken = self.switch(placed, color);
                (min.x, size.x) = (min.x + taken, size.x - taken);
            }
            WidgetKind::TextField => self.face(
                placed,
                Quad::shape(min, size, radius, (color.xyz() * 0.25).extend(color.w)),
            ),
            WidgetKind::Panel | WidgetKind::Image => {
                self.face(placed, Quad::shape(min, size, radius, color));
            }
            WidgetKind::Bar => self.bar(min, size, radius, color, widget.fill),
            WidgetKind::Button => {
                let mut lip = (LIP * self.scale).min(size.y * 0.1).round();
                let mut face = color.xyz();
                if pointer.pressed == Some(placed.entity) {
                    (min.y, size.y, lip) = (min.y + lip, size.y - lip, 0.0);
                    face *= 0.7;
                } else if pointer.hovered == Some(placed.entity) {
                    face = face * 1.3 + 0.04;
                }
                let quad = Quad::shape(min, size, radius, face.extend(color.w));
                self.face(placed, Quad { lip, ..quad });
                size.y -= lip;
            }
        }
        if widget.focused && widget.kind.is_control() {
            self.focus_ring(placed, radius);
        }
        if widget.kind == WidgetKind::TextField {
            self.typed_text(placed, min, size);
        } else if !widget.text.is_empty() {
            self.text(placed, min, size);
        }
    }

    /// Shows the extent of the selected widgets.
    pub(super) fn outline(&mut self, widgets: &[PlacedWidget], options: &Options) {
        self.clip = [Vec2::ZERO, self.screen];
        let selected: FastSet<_> = options.selected.iter().collect();
        let color = Vec4::from(options.outline_color.to_array()).with_w(1.0);
        for placed in widgets.iter().filter(|it| selected.contains(&it.entity)) {
            let (min, size) = snapped(placed);
            self.push(Quad {
                edge: options.outline_pixels,
                ..Quad::shape(min, size, 0.0, color)
            });
        }
    }

    fn face(&mut self, placed: &PlacedWidget, quad: Quad) {
        let image = match (placed.widget.camera.id().some(), placed.widget.image.path()) {
            (Some(camera), _) => Some(WidgetImage::Camera(camera)),
            (None, Some(path)) => self.stage.widget_image(path).map(WidgetImage::File),
            (None, None) => return self.push(quad),
        };
        let Some(image) = image.filter(|_| self.shows(quad.rect)) else {
            return;
        };
        if self.images.last().is_none_or(|(_, last)| *last != image) {
            self.images.push((self.quads.len() as u32, image));
        }
        let slice = placed.widget.slice.max(0.0);
        self.push(Quad {
            kind: IMAGE,
            slice: [slice * self.scale, slice],
            ..quad
        });
    }

    pub(super) fn bar(&mut self, min: Vec2, size: Vec2, radius: f32, color: Vec4, fill: f32) {
        let track = Vec3::splat(0.005).extend(0.7 * color.w);
        self.push(Quad::shape(min, size, radius, track));
        let inset = (size.min_element() * 0.15).min(2.0 * self.scale).round();
        let (min, size) = (min + inset, size - 2.0 * inset);
        if fill > 0.0 {
            let filled = (size.x * fill.min(1.0)).ceil();
            self.push(Quad {
                rect: rect(min, size.with_x(filled)),
                ..Quad::shape(min, size, radius - inset, color)
            });
        }
    }

    fn text(&mut self, placed: &PlacedWidget, min: Vec2, size: Vec2) {
        let widget = placed.widget;
        let padding = match widget.kind {
            WidgetKind::Text | WidgetKind::Image | WidgetKind::Group => 0.0,
            _ => (PADDING * self.scale).min(size.x * 0.1),
        };
        if let Some((shaped, height)) =
            self.shape_text(placed, &widget.text, Some(size.x - 2.0 * padding))
        {
            let origin = min + Vec2::new(padding, (size.y - shaped.size.y * height) * 0.5);
            self.glyphs(
                placed,
                (&shaped, height),
                origin,
                shade(widget.text_color.to_array(), placed.dim),
            );
        }
    }

    /// Text in a widget's fonts that wraps at so many pixels, and the pixels in the height of its lines.
    pub(super) fn shape_text(
        &mut self,
        placed: &PlacedWidget,
        text: &str,
        width: Option<f32>,
    ) -> Option<(Arc<ShapedText>, f32)> {
        // Half pixels, so that text which grows shares some glyphs from frame to frame.
        let height = (placed.widget.text_size.clamp(0.0, 400.0) * self.scale * 2.0).round() * 0.5;
        let fonts = self
            .stage
            .widget_fonts(placed.fonts)
            .filter(|_| height >= 1.0 && self.is_near(placed))?;
        let room = width.map(|it| it / height);
        Some((
            self.texts
                .get(self.typesetters.of(&fonts), text, room, placed.widget.align),
            height,
        ))
    }

    /// What has scrolled far out of sight is not worth shaping.
    fn is_near(&self, placed: &PlacedWidget) -> bool {
        !placed.is_arranged
            || self.shows(rect(
                placed.min - self.screen * 0.25,
                placed.size + self.screen * 0.5,
            ))
    }

    pub(super) fn glyphs(
        &mut self,
        placed: &PlacedWidget,
        (shaped, height): (&ShapedText, f32),
        origin: Vec2,
        color: Vec4,
    ) {
        let has_face = matches!(
            placed.widget.kind,
            WidgetKind::Panel | WidgetKind::Button | WidgetKind::TextField
        );
        let fonts = self.stage.widget_fonts(placed.fonts).unwrap_or_default();
        // Text that may lie straight on the scene gets a halo of the opposite brightness.
        let halo = match color.xyz().dot(LUMINANCE) > 0.08 {
            true => Vec3::ZERO.extend(0.7 * color.w * color.w),
            false => Vec3::ONE.extend(0.5 * color.w * color.w),
        };
        let inks = [(GlyphStyle::Halo, halo), (GlyphStyle::Solid, color)];
        for &(ink, color) in &inks[usize::from(has_face)..] {
            for &(glyph, place) in &shaped.glyphs {
                let pen = origin + place * height;
                if !self.shows(rect(pen - height, Vec2::splat(2.0 * height))) {
                    continue;
                }
                if let Some(stamp) =
                    (self.atlas).place_glyph(self.typesetters.of(&fonts), glyph, height, pen, ink)
                {
                    self.push(Quad {
                        rect: rect(stamp.min, stamp.size),
                        source: stamp.source,
                        color: color.into(),
                        edge: stamp.contrast,
                        kind: if stamp.is_colored {
                            COLORED_GLYPH
                        } else {
                            GLYPH
                        },
                        ..bytemuck::Zeroable::zeroed()
                    });
                }
            }
        }
    }

    fn shows(&self, [left, top, right, bottom]: [f32; 4]) -> bool {
        Vec2::new(left, top)
            .max(self.clip[0])
            .cmplt(Vec2::new(right, bottom).min(self.clip[1]))
            .all()
            && (left + top + right + bottom).is_finite()
    }

    pub(super) fn push(&mut self, quad: Quad) {
        if quad.color[3] > 0.0 && self.shows(quad.rect) && self.quads.len() < MAX_QUADS {
            let [min, max] = self.clip;
            self.quads.push(Quad {
                clip: [min.x, min.y, max.x, max.y],
                ..quad
            });
        }
    }
}

/// A widget's colour, made grey and faint if it is dim.
pub(super) fn shade(color: [f32; 4], dim: bool) -> Vec4 {
    let color = Vec4::from(color).max(Vec4::ZERO).min(Vec4::ONE);
    if !dim {
        return color;
    }
    let grey = Vec3::splat(color.xyz().dot(LUMINANCE));
    (color.xyz().lerp(grey, 0.75) * 0.55).extend(color.w * 0.75)
}

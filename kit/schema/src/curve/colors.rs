//! Gradients.

use super::keys::{Keyframe, Keys, Span, lerp};
use crate::{Attribute, Color, ExcerptReader, Shape, Shapes, Value};

/// A colour that blends from key to key in linear light, with a strip to edit in the inspector. By
/// default it goes from black at 0 to white at 1.
///
/// ```
/// # use tenon_schema::{Color, Gradient};
/// let health = Gradient::linear([(0.0, Color::RED), (1.0, Color::GREEN)]);
/// assert_eq!(health.sample(0.25), Color::rgb(0.75, 0.25, 0.0));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Gradient(Keys<GradientKey>);

/// A colour that a [`Gradient`] runs through.
#[derive(tenon_macros::Attribute, Clone, Copy, Debug, Default, PartialEq)]
pub struct GradientKey {
    /// Where the key is, usually from 0 to 1.
    pub time: f32,
    /// The gradient's colour there.
    pub color: Color,
}

impl Gradient {
    /// Its name in descriptors, which no Rust type can have.
    #[doc(hidden)]
    pub const DEFINITION: &str = "tenon::Gradient";

    /// A gradient through keys, which may be in any order.
    pub fn new(keys: impl IntoIterator<Item = GradientKey>) -> Self {
        Self(Keys::new(keys.into_iter().collect()))
    }

    /// The same colour at every time.
    pub fn constant(color: Color) -> Self {
        Self::linear([(0.0, color)])
    }

    /// A gradient through pairs of a time and a colour.
    pub fn linear(colors: impl IntoIterator<Item = (f32, Color)>) -> Self {
        Self::new((colors.into_iter()).map(|(time, color)| GradientKey { time, color }))
    }

    /// The keys, as they were given or stored.
    pub fn keys(&self) -> &[GradientKey] {
        &self.0.given
    }

    /// The colour at `time`, which is always finite. Beyond its ends the gradient keeps their
    /// colours, and with no keys it is white.
    pub fn sample(&self, time: f32) -> Color {
        match self.0.span(time) {
            Span::NoKeys => Color::WHITE,
            Span::At(key) => key.color,
            Span::After(index, share) => {
                let [from, to] =
                    [index, index + 1].map(|at| self.0.in_order()[at].color.to_array());
                Color::from_array(std::array::from_fn(|at| lerp(from[at], to[at], share)))
            }
        }
    }
}

impl Default for Gradient {
    fn default() -> Self {
        Self::linear([(0.0, Color::BLACK), (1.0, Color::WHITE)])
    }
}

impl Keyframe for GradientKey {
    fn time(&self) -> f32 {
        self.time
    }

    fn is_finite(&self) -> bool {
        self.time.is_finite() && self.color.to_array().iter().all(|it| it.is_finite())
    }
}

impl Attribute for Gradient {
    fn shape(shapes: &mut Shapes) -> Shape {
        Keys::<GradientKey>::shape::<Self>(Self::DEFINITION, shapes)
    }

    fn pack(&self, out: &mut Vec<u8>) {
        self.0.given.pack(out);
    }

    fn unpack(input: &mut &[u8]) -> Self {
        Self(Keys::new(Vec::unpack(input)))
    }

    fn excerpt(&self, reader: &mut ExcerptReader<'_>) -> Option<Value> {
        self.0.excerpt(reader)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_blend_in_order_and_two_at_one_time_make_an_edge() {
        let gradient = Gradient::linear([
            (1.0, Color::rgba(0.0, 0.0, 5.0, 0.0)),
            (0.5, Color::RED),
            (0.5, Color::BLUE),
            (0.7, Color::rgb(f32::NAN, 0.0, 0.0)),
        ]);
        assert_eq!(
            [0.49, 0.5, 0.75].map(|time| gradient.sample(time)),
            [Color::RED, Color::BLUE, Color::rgba(0.0, 0.0, 3.0, 0.5)]
        );
        assert_eq!(Gradient::new([]).sample(0.0), Color::WHITE);
    }
}

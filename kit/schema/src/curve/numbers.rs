//! Curves. They use only the four basic operations, which give the same bits on every platform.

use super::keys::{Keyframe, Keys, Span, lerp};
use crate::{Attribute, ExcerptReader, Shape, Shapes, Value};

/// A number that runs through keys, with a graph to edit in the inspector. By default it is a line
/// from (0, 0) to (1, 1).
///
/// ```
/// # use tenon_schema::Curve;
/// let damage = Curve::linear([(0.0, 40.0), (10.0, 40.0), (30.0, 0.0)]);
/// assert_eq!(damage.sample(20.0), 20.0);
/// assert_eq!(damage.sample(99.0), 0.0);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Curve(Keys<CurveKey>);

/// A point that a [`Curve`] runs through.
#[derive(tenon_macros::Attribute, Clone, Copy, Debug, Default, PartialEq)]
pub struct CurveKey {
    /// Where the key is, in whatever unit the curve is sampled by.
    pub time: f32,
    /// The curve's value there.
    pub value: f32,
    /// How the curve goes on to the next key.
    pub interpolation: Interpolation,
}

/// How a [`Curve`] gets from one key to the next.
#[derive(tenon_macros::Attribute, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interpolation {
    /// In a straight line.
    #[default]
    Linear,
    /// With no corner, and never beyond either key's value. It is level at the curve's ends.
    Smooth,
    /// It keeps the value until the next key.
    Step,
}

impl Curve {
    /// Its name in descriptors, which no Rust type can have.
    #[doc(hidden)]
    pub const DEFINITION: &str = "tenon::Curve";

    /// A curve through keys, which may be in any order.
    pub fn new(keys: impl IntoIterator<Item = CurveKey>) -> Self {
        Self(Keys::new(keys.into_iter().collect()))
    }

    /// The same value at every time.
    pub fn constant(value: f32) -> Self {
        Self::linear([(0.0, value)])
    }

    /// Straight lines through pairs of a time and a value.
    pub fn linear(points: impl IntoIterator<Item = (f32, f32)>) -> Self {
        Self::through(points, Interpolation::Linear)
    }

    /// A [smooth](Interpolation::Smooth) line through pairs of a time and a value.
    pub fn smooth(points: impl IntoIterator<Item = (f32, f32)>) -> Self {
        Self::through(points, Interpolation::Smooth)
    }

    /// Each value from its time until the next.
    pub fn stepped(points: impl IntoIterator<Item = (f32, f32)>) -> Self {
        Self::through(points, Interpolation::Step)
    }

    fn through(points: impl IntoIterator<Item = (f32, f32)>, interpolation: Interpolation) -> Self {
        Self::new(points.into_iter().map(|(time, value)| CurveKey {
            time,
            value,
            interpolation,
        }))
    }

    /// The keys, as they were given or stored.
    pub fn keys(&self) -> &[CurveKey] {
        &self.0.given
    }

    /// The value at `time`, which is always finite. Beyond its ends the curve is level, and with no
    /// keys it is 0.
    pub fn sample(&self, time: f32) -> f32 {
        let (index, share) = match self.0.span(time) {
            Span::NoKeys => return 0.0,
            Span::At(key) => return key.value,
            Span::After(index, share) => (index, share),
        };
        let keys = self.0.in_order();
        let (from, to) = (keys[index], keys[index + 1]);
        match from.interpolation {
            Interpolation::Linear => lerp(from.value, to.value, share),
            Interpolation::Smooth => lerp(from.value, to.value, smoothed(keys, index, share)),
            Interpolation::Step => from.value,
        }
    }
}

/// How much of the rise after `keys[index]` a cubic has made at `share` of the way.
fn smoothed(keys: &[CurveKey], index: usize, share: f64) -> f64 {
    let slope_after = |index: usize| {
        let (from, to) = (keys[index], keys.get(index + 1)?);
        let run = f64::from(to.time) - f64::from(from.time);
        let is_joined = run > 0.0 && from.interpolation != Interpolation::Step;
        is_joined.then(|| (f64::from(to.value) - f64::from(from.value)) / run)
    };
    let own = slope_after(index).unwrap_or(0.0);
    // The harmonic mean of two slopes, as a multiple of ours. It is under 2, so nothing overshoots.
    let tangent = |other: Option<f64>| match other {
        Some(other) if other * own > 0.0 => 2.0 * other / (other + own),
        _ => 0.0,
    };
    let start = tangent(index.checked_sub(1).and_then(slope_after));
    let end = tangent(slope_after(index + 1));
    let rest = 1.0 - share;
    (share * rest * (start * rest - end * share) + share * share * (1.0 + 2.0 * rest))
        .clamp(0.0, 1.0)
}

impl Default for Curve {
    fn default() -> Self {
        Self::linear([(0.0, 0.0), (1.0, 1.0)])
    }
}

impl Keyframe for CurveKey {
    fn time(&self) -> f32 {
        self.time
    }

    fn is_finite(&self) -> bool {
        self.time.is_finite() && self.value.is_finite()
    }
}

impl Attribute for Curve {
    fn shape(shapes: &mut Shapes) -> Shape {
        Keys::<CurveKey>::shape::<Self>(Self::DEFINITION, shapes)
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
    fn each_interpolation_runs_through_its_keys_and_is_level_beyond_them() {
        let points = [(1.0, 2.0), (3.0, 6.0)];
        let times = [f32::NAN, -9.0, 1.0, 1.5, 2.0, 3.0, f32::INFINITY];
        for (curve, quarter, half) in [
            (Curve::linear(points), 3.0, 4.0),
            (Curve::smooth(points), 2.625, 4.0),
            (Curve::stepped(points), 2.0, 2.0),
        ] {
            let values = times.map(|time| curve.sample(time));
            assert_eq!(values, [2.0, 2.0, 2.0, quarter, half, 6.0, 6.0]);
        }
        assert_eq!(Curve::new([]).sample(0.5), 0.0);
        assert_eq!(Curve::constant(7.0).sample(0.5), 7.0);
    }

    #[test]
    fn a_smooth_curve_has_no_corner_and_no_overshoot() {
        let curve = Curve::smooth([(0.0, 0.0), (1.0, 0.1), (1.5, 5.0), (4.0, 5.5), (5.0, 1.0)]);
        let rising = Vec::from_iter((0..=400).map(|step| curve.sample(step as f32 / 100.0)));
        assert!(rising.is_sorted() && rising[400] == 5.5);
        for key in [1.0, 1.5, 4.0] {
            let [before, at, after] = [key - 1e-3, key, key + 1e-3].map(|it| curve.sample(it));
            assert!(((at - before) - (after - at)).abs() < 1e-4, "at {key}");
        }
    }

    #[test]
    fn disordered_keys_are_kept_as_they_are_and_sampled_in_order() {
        let curve = Curve::linear([
            (2.0, 9.0),
            (1.0, 1.0),
            (f32::NAN, 4.0),
            (0.5, f32::INFINITY),
            (1.0, 5.0),
            (0.0, 0.0),
        ]);
        assert_eq!([0.5, 1.0, 1.5].map(|it| curve.sample(it)), [0.5, 5.0, 7.0]);
        let again = Curve::from_value(&curve.to_value()).unwrap();
        assert_eq!((again.keys().len(), again.keys()[0].time), (6, 2.0));
        assert_eq!(again.sample(1.5), 7.0);
    }

    #[test]
    fn no_keys_give_a_value_that_is_not_finite() {
        let tiny = f32::from_bits(1);
        let odd = [f32::MIN, -0.0, 0.0, tiny, 1.0, f32::MAX, f32::NAN];
        for code in 0..odd.len().pow(6) {
            let [a, b, c, d, e, f] =
                std::array::from_fn(|at| odd[code / 7_usize.pow(at as u32) % 7]);
            let curve = Curve::smooth([(a, b), (c, d), (e, f)]);
            for time in [-1e38, 0.0, 0.5, 1e38] {
                assert!(curve.sample(time).is_finite(), "{curve:?} at {time}");
            }
        }
    }
}

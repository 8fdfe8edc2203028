//! Adding, moving and removing the keys of a curve or a gradient.
//!
//! Each change gives the whole track, in order of time and without the keys that sampling ignores.

use tenon_schema::{
    Attribute, Color, Curve, CurveKey, Gradient, GradientKey, Keyframe, PageRange, Value,
};

use crate::{FormControl, FormPart, Paging};

/// A curve or a gradient. Keys are named by their index, and a point is a time and a value.
#[derive(Clone, Debug, PartialEq)]
pub enum KeyTrack {
    /// A curve.
    Curve(Curve),
    /// A gradient. Its points have a value of 0.
    Gradient(Gradient),
}

impl<'a> FormPart<'a> {
    /// The active entity's curve or gradient, and the list of its keys. `None` unless the view has
    /// every key, which it never does beyond [`KeyTrack::MAX_KEYS`].
    pub fn track(&self, paging: &mut Paging) -> Option<(KeyTrack, Self)> {
        let keys = self
            .any_child(0)
            .filter(|_| self.kind() == FormControl::Keys)?;
        if keys.totals().any(|total| total > KeyTrack::MAX_KEYS) {
            return None;
        }
        let keys = Some(paging.page_of(&keys)).filter(|keys| !keys.is_cut())?;
        let value = Value::Map(vec![("keys".into(), keys.value().clone())]);
        let track = match self.definition_name()? {
            Curve::DEFINITION => KeyTrack::Curve(Curve::from_value(&value)?),
            _ => KeyTrack::Gradient(Gradient::from_value(&value)?),
        };
        Some((track, keys))
    }
}

impl KeyTrack {
    /// The most keys that are edited as a whole, since the view holds no more of a list at once.
    pub const MAX_KEYS: usize = PageRange::ITEMS;

    /// What to set its part to.
    pub fn to_value(&self) -> Value {
        match self {
            Self::Curve(curve) => curve.to_value(),
            Self::Gradient(gradient) => gradient.to_value(),
        }
    }

    /// Each key's point. A key that is not finite has none.
    pub fn points(&self) -> Vec<Option<[f32; 2]>> {
        match self {
            Self::Curve(curve) => points_of(curve.keys(), |key| key.value),
            Self::Gradient(gradient) => points_of(gradient.keys(), |_| 0.0),
        }
    }

    /// The ends of the times and of the values to show: the keys', and 0 and 1.
    pub fn bounds(&self) -> [[f32; 2]; 2] {
        let points = self.points();
        [0, 1].map(|axis| {
            let lanes = points.iter().flatten().map(|point| point[axis]);
            lanes.fold([0.0_f32, 1.0], |[low, high], it| {
                [low.min(it), high.max(it)]
            })
        })
    }

    /// So many evenly spaced times, from one end of its [bounds](Self::bounds) to the other.
    pub fn times(&self, count: usize) -> impl Iterator<Item = f32> + use<> {
        let [start, end] = self.bounds()[0].map(f64::from);
        (0..count).map(move |at| (start + (end - start) * at as f64 / (count - 1) as f64) as f32)
    }

    /// The track with a key at another point, and that key's new index.
    pub fn moved(&self, index: usize, [time, value]: [f32; 2]) -> (Self, usize) {
        match self {
            Self::Curve(curve) => {
                let moved = |&key| CurveKey { time, value, ..key };
                let key = curve.keys().get(index).map(moved);
                let (keys, index) = rearranged(curve.keys(), Some(index), key);
                (Self::Curve(Curve::new(keys)), index)
            }
            Self::Gradient(gradient) => {
                let key = (gradient.keys().get(index)).map(|&key| GradientKey { time, ..key });
                let (keys, index) = rearranged(gradient.keys(), Some(index), key);
                (Self::Gradient(Gradient::new(keys)), index)
            }
        }
    }

    /// The track with one more key, and that key's index. Without a `value`, the key is on the track.
    pub fn with_key(&self, time: f32, value: Option<f32>) -> (Self, usize) {
        match self {
            Self::Curve(curve) => {
                let (keys, _) = rearranged(curve.keys(), None, None);
                let before = keys.iter().rfind(|key| key.time <= time).or(keys.first());
                let key = CurveKey {
                    time,
                    value: value.unwrap_or_else(|| curve.sample(time)),
                    ..before.copied().unwrap_or_default()
                };
                let (keys, index) = rearranged(&keys, None, Some(key));
                (Self::Curve(Curve::new(keys)), index)
            }
            Self::Gradient(gradient) => {
                let color = gradient.sample(time);
                let key = GradientKey { time, color };
                let (keys, index) = rearranged(gradient.keys(), None, Some(key));
                (Self::Gradient(Gradient::new(keys)), index)
            }
        }
    }

    /// The track without one key.
    pub fn without_key(&self, index: usize) -> Self {
        match self {
            Self::Curve(it) => Self::Curve(Curve::new(rearranged(it.keys(), Some(index), None).0)),
            Self::Gradient(it) => {
                Self::Gradient(Gradient::new(rearranged(it.keys(), Some(index), None).0))
            }
        }
    }

    /// A time for a new key: a free end of the bounds, or else the middle of the widest gap.
    pub fn free_time(&self) -> f32 {
        let mut times = Vec::from_iter(self.points().into_iter().flatten().map(|[time, _]| time));
        times.sort_by(f32::total_cmp);
        let free_end = self.bounds()[0]
            .into_iter()
            .find(|end| !times.contains(end));
        let width = |pair: &[f32]| pair[1] - pair[0];
        let widest = times
            .windows(2)
            .min_by(|a, b| width(b).total_cmp(&width(a)));
        (free_end.or(widest.map(|pair| pair[0].midpoint(pair[1])))).unwrap_or(0.0)
    }
}

/// Linear channels from 0 to 1 that stand for a colour on a screen. One above white keeps its hue.
pub fn displayable(color: Color) -> [f32; 4] {
    let Color { r, g, b, a } = color;
    let intensity = r.max(g).max(b).max(1.0);
    [r / intensity, g / intensity, b / intensity, a].map(|channel| channel.clamp(0.0, 1.0))
}

fn points_of<K: Keyframe>(keys: &[K], value: fn(&K) -> f32) -> Vec<Option<[f32; 2]>> {
    let point = |key: &K| key.is_finite().then(|| [key.time(), value(key)]);
    keys.iter().map(point).collect()
}

/// The finite keys in order, with `new` in place of the one at `old`, and the index of `new`.
fn rearranged<K: Keyframe>(keys: &[K], old: Option<usize>, new: Option<K>) -> (Vec<K>, usize) {
    // Among keys with one time, the indices keep each on its side of the jump.
    let place = old.unwrap_or(keys.len());
    let others = keys.iter().copied().zip(0..).filter(|&(_, at)| at != place);
    let mut keys = Vec::from_iter(others.chain(new.map(|key| (key, place))));
    keys.retain(|(key, _)| key.is_finite());
    keys.sort_by(|(a, i), (b, j)| ((a.time() + 0.0).total_cmp(&(b.time() + 0.0))).then(i.cmp(j)));
    let index = keys.iter().position(|&(_, at)| at == place).unwrap_or(0);
    (keys.into_iter().map(|(key, _)| key).collect(), index)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stepped<const N: usize>(points: [(f32, f32); N]) -> KeyTrack {
        KeyTrack::Curve(Curve::stepped(points))
    }

    #[test]
    fn a_moved_key_passes_others_but_keeps_its_side_of_a_jump() {
        let jump = stepped([(0.0, 0.0), (0.5, 1.0), (0.5, 2.0)]);
        let raised = stepped([(0.0, 0.0), (0.5, 9.0), (0.5, 2.0)]);
        assert_eq!(jump.moved(1, [0.5, 9.0]), (raised, 1));
        let passed = stepped([(0.5, 1.0), (0.5, 2.0), (0.7, 0.0)]);
        assert_eq!(jump.moved(0, [0.7, 0.0]), (passed, 2));
    }

    #[test]
    fn a_new_key_is_on_the_track_in_the_widest_gap_and_like_the_one_before() {
        let track = stepped([(1.0, 5.0), (f32::NAN, 0.0), (0.0, 3.0), (0.25, 4.0)]);
        let wanted = stepped([(0.0, 3.0), (0.25, 4.0), (0.625, 4.0), (1.0, 5.0)]);
        assert_eq!(track.with_key(track.free_time(), None), (wanted, 2));
        assert_eq!(stepped([]).free_time(), 0.0);
        assert_eq!(stepped([(0.0, 1.0)]).free_time(), 1.0);
    }
}

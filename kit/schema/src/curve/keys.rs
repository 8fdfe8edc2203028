//! What curves and gradients share: keys as they are stored, and finding those round a time.

use crate::{Attribute, ExcerptReader, FieldInfo, Shape, Shapes, Value};

/// A key of a [`Curve`](crate::Curve) or a [`Gradient`](crate::Gradient).
pub trait Keyframe: Attribute + Copy {
    /// Where it is.
    fn time(&self) -> f32;

    /// Whether all its numbers are finite. Sampling ignores a key whose numbers are not.
    fn is_finite(&self) -> bool;
}

/// Keys stay as they were given, since an edit names one by its index.
#[derive(Clone, Debug)]
pub(super) struct Keys<K> {
    pub given: Vec<K>,
    /// The finite ones in order of time, unless `given` is just that.
    repaired: Option<Vec<K>>,
}

/// Where a time falls among keys.
pub(super) enum Span<K> {
    NoKeys,
    /// On a key, or beyond the first or the last.
    At(K),
    /// So far from the key at this index to the next, which is later.
    After(usize, f64),
}

impl<K: Keyframe> Keys<K> {
    pub fn new(given: Vec<K>) -> Self {
        let is_sound = given.iter().all(K::is_finite) && given.is_sorted_by_key(K::time);
        let repaired = (!is_sound).then(|| {
            let mut keys = Vec::from_iter(given.iter().copied().filter(K::is_finite));
            // Adding zero makes -0 and 0 one time.
            keys.sort_by(|a, b| (a.time() + 0.0).total_cmp(&(b.time() + 0.0)));
            keys
        });
        Self { given, repaired }
    }

    pub fn in_order(&self) -> &[K] {
        self.repaired.as_deref().unwrap_or(&self.given)
    }

    /// Of keys with one time, the last holds from that time on. NaN comes before every key.
    pub fn span(&self, time: f32) -> Span<K> {
        let keys = self.in_order();
        let Some(index) = keys.partition_point(|it| it.time() <= time).checked_sub(1) else {
            return keys.first().map_or(Span::NoKeys, |&first| Span::At(first));
        };
        match keys.get(index + 1).filter(|_| keys[index].time() < time) {
            Some(next) => {
                let [start, end, time] = [keys[index].time(), next.time(), time].map(f64::from);
                Span::After(index, (time - start) / (end - start))
            }
            None => Span::At(keys[index]),
        }
    }

    /// Describes `T` as a struct whose one field is `keys`.
    pub fn shape<T: Attribute + Default>(name: &str, shapes: &mut Shapes) -> Shape {
        shapes.define_struct::<T>(name, &[FieldInfo::attribute::<Vec<K>>("keys")])
    }

    pub fn excerpt(&self, reader: &mut ExcerptReader<'_>) -> Option<Value> {
        reader.fields(&[&self.given])
    }
}

impl<K: PartialEq> PartialEq for Keys<K> {
    fn eq(&self, other: &Self) -> bool {
        self.given == other.given
    }
}

/// In double precision, where no finite `f32`s overflow.
pub(super) fn lerp(from: f32, to: f32, share: f64) -> f32 {
    let (from, to) = (f64::from(from), f64::from(to));
    (from + (to - from) * share) as f32
}

//! Keys that order siblings, with room for another between any two.

/// A place among siblings: a list of whole numbers, compared as words are. Ids break ties.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SiblingOrder {
    // Apart from the rest, so that the usual key allocates nothing.
    first: i64,
    rest: Box<[i64]>,
}

impl From<i64> for SiblingOrder {
    fn from(first: i64) -> Self {
        Self {
            first,
            rest: Box::default(),
        }
    }
}

impl SiblingOrder {
    /// A key above `low` and below `high`, which must be in that order.
    pub fn between(low: Option<&Self>, high: Option<&Self>) -> Self {
        let [low, high] =
            [low, high].map(|key| key.map_or(Vec::new(), |key| key.parts().collect()));
        let shared = low.iter().zip(&high).take_while(|(a, b)| a == b).count();
        let after = |part: &i64| part.saturating_add(1);
        let (kept, last) = match (low.get(shared), high.get(shared)) {
            (None, None) => (shared, 0),
            (None, Some(high)) => (shared, high.saturating_sub(1)),
            (Some(part), high) if high.is_none_or(|&high| after(part) < high) => {
                (shared, after(part))
            }
            _ => (shared + 1, low.get(shared + 1).map_or(0, after)),
        };
        Self::from_parts(low[..kept].iter().copied().chain([last]))
    }

    pub(crate) fn from_parts(parts: impl IntoIterator<Item = i64>) -> Self {
        let mut parts = parts.into_iter();
        Self {
            first: parts.next().unwrap_or(0),
            rest: parts.collect(),
        }
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = i64> {
        [self.first].into_iter().chain(self.rest.iter().copied())
    }
}

#[cfg(test)]
mod tests {
    use super::SiblingOrder;

    fn longest_key(mut position: impl FnMut(usize) -> usize) -> usize {
        let mut keys: Vec<SiblingOrder> = Vec::new();
        for _ in 0..2000 {
            let at = position(keys.len());
            let low = at.checked_sub(1).map(|low| &keys[low]);
            keys.insert(at, SiblingOrder::between(low, keys.get(at)));
        }
        assert!(keys.is_sorted_by(|a, b| a < b));
        keys.iter().map(|key| key.parts().count()).max().unwrap()
    }

    #[test]
    fn keys_stay_ordered_and_short() {
        assert_eq!(longest_key(|len| len), 1);
        assert_eq!(longest_key(|_| 0), 1);
        assert_eq!(longest_key(|len| len.min(1)), 2);
        assert_eq!(longest_key(|len| len.saturating_sub(1)), 2);
        let mut random = fastrand::Rng::with_seed(1);
        assert!(longest_key(|len| random.usize(..=len)) < 16);
    }
}

//! Tells which item of a list has become which, from two versions of the list alone.
//!
//! `docs/prefabs.md` has the rule. It leaves an item unpaired rather than pick one of several.

use tenon_schema::{Definition, FastMap, Field, Shape, Value};

use crate::fields_of;

/// The index in `new` of each item of `old`, unless it has gone. Both are canonical.
pub(super) fn align(
    item: &Shape,
    definitions: &[Definition],
    old: &[Value],
    new: &[Value],
) -> Vec<Option<usize>> {
    let mut pairing = Pairing {
        old,
        new,
        partners: vec![None; old.len()],
        is_taken: vec![false; new.len()],
        telling_fields: FastMap::default(),
    };
    pairing.pair_unmoved();
    pairing.pair_equal();
    if pairing.partners.iter().all(Option::is_some) {
        return pairing.partners;
    }
    // That a number equals the one its neighbour had is more often chance than a move.
    let is_plain = matches!(item, Shape::Bool | Shape::Int(_) | Shape::F32 | Shape::F64);
    if is_plain && old.len() == new.len() {
        return (0..old.len()).map(Some).collect();
    }
    if let Some(fields) = fields_of(item, definitions) {
        pairing.pair_alike(fields);
    }
    pairing.pair_by_place();
    pairing.partners
}

struct Pairing<'a> {
    old: &'a [Value],
    new: &'a [Value],
    partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
    /// For old structs that have changed, the fields in which each differed from all the others.
    telling_fields: FastMap<usize, Vec<&'a Field>>,
}

/// What one old item's telling fields say of one new item.
#[derive(Default)]
struct Likeness {
    shares_a_name: bool,
    shared_fields: usize,
}

impl<'a> Pairing<'a> {
    fn pair(&mut self, old: usize, new: usize) {
        (self.partners[old], self.is_taken[new]) = (Some(new), true);
    }

    fn pair_if_equal(&mut self, old: usize, new: usize) -> bool {
        let is_free = self.partners[old].is_none() && !self.is_taken[new];
        let is_pair = is_free && self.old[old] == self.new[new];
        if is_pair {
            self.pair(old, new);
        }
        is_pair
    }

    /// Equal items at the same distance from the start or the end.
    fn pair_unmoved(&mut self) {
        let (old, new) = (self.old.len(), self.new.len());
        for index in 0..old.min(new) {
            if !self.pair_if_equal(index, index) && old != new {
                break;
            }
        }
        for back in 1..=old.min(new) {
            if !self.pair_if_equal(old - back, new - back) {
                break;
            }
        }
    }

    /// Equal items anywhere, in order.
    fn pair_equal(&mut self) {
        let mut free = FastMap::<String, Vec<usize>>::default();
        for new in (0..self.new.len()).rev().filter(|&it| !self.is_taken[it]) {
            free.entry(self.new[new].to_string()).or_default().push(new);
        }
        for old in 0..self.old.len() {
            if self.partners[old].is_none()
                && let Some(new) = free.get_mut(&self.old[old].to_string()).and_then(Vec::pop)
            {
                self.pair(old, new);
            }
        }
    }

    /// Structs that have kept a text or a reference, or most of the fields, that told them apart.
    fn pair_alike(&mut self, fields: &'a [Field]) {
        let mut likeness = FastMap::<(usize, usize), Likeness>::default();
        for field in fields {
            let in_new = sole_holders(self.new, field);
            for (value, old) in sole_holders(self.old, field) {
                let Some(old) = old.filter(|&it| self.partners[it].is_none()) else {
                    continue;
                };
                self.telling_fields.entry(old).or_default().push(field);
                let new = in_new.get(&value).copied().flatten();
                if let Some(new) = new.filter(|&it| !self.is_taken[it]) {
                    let likeness = likeness.entry((old, new)).or_default();
                    likeness.shares_a_name |= is_name(field);
                    likeness.shared_fields += 1;
                }
            }
        }
        let mut candidates = Vec::from_iter(likeness);
        candidates.retain(|((old, _), it)| {
            it.shares_a_name || it.shared_fields * 2 > self.telling_fields[old].len()
        });
        // The order of a hash map must not decide, as every platform has to agree.
        candidates.sort_by_key(|&((old, new), ref it)| {
            let strength = std::cmp::Reverse((it.shares_a_name, it.shared_fields));
            (strength, old.abs_diff(new), old, new)
        });
        for ((old, new), _) in candidates {
            if self.partners[old].is_none() && !self.is_taken[new] {
                self.pair(old, new);
            }
        }
    }

    /// Runs of equal length after the same neighbour. At the end of the list, more may follow.
    fn pair_by_place(&mut self) {
        let mut start = 0;
        while start < self.old.len() {
            let unpaired = self.partners[start..].iter().take_while(|it| it.is_none());
            let count = unpaired.count();
            if count > 0 {
                let neighbour = start.checked_sub(1).and_then(|it| self.partners[it]);
                let first = neighbour.map_or(0, |it| it + 1);
                let room = self.is_taken[first..].iter().take_while(|&&it| !it).count();
                let is_last = start + count == self.old.len() && first + room == self.new.len();
                if room == count || room > count && is_last {
                    for (old, new) in (start..start + count).zip(first..) {
                        if !self.is_replaced(old, new) {
                            self.pair(old, new);
                        }
                    }
                }
            }
            start += count + 1;
        }
    }

    /// Whether an item has neither its name nor anything else that told it apart. A new name
    /// alone is a renaming.
    fn is_replaced(&self, old: usize, new: usize) -> bool {
        let differs =
            |field: &&Field| self.old[old].get(&field.name) != self.new[new].get(&field.name);
        self.telling_fields.get(&old).is_some_and(|fields| {
            fields.len() > 1 && fields.iter().any(|it| is_name(it)) && fields.iter().all(differs)
        })
    }
}

fn is_name(field: &Field) -> bool {
    matches!(field.shape, Shape::String | Shape::Asset(_) | Shape::Entity)
}

/// For each value of `field` but its default, the item that has it, unless several do.
fn sole_holders(items: &[Value], field: &Field) -> FastMap<String, Option<usize>> {
    let mut holders = FastMap::default();
    for (index, item) in items.iter().enumerate() {
        if let Some(value) = item.get(&field.name).filter(|&it| *it != field.default) {
            let entry = holders.entry(value.to_string());
            entry.and_modify(|it| *it = None).or_insert(Some(index));
        }
    }
    holders
}

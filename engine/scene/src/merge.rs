//! Makes edits again on a document that has changed since they were made.
//!
//! This is a three-way merge: `base` is what the edits were made on, `ours` is their result, and
//! `theirs` is the document as it is now.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use tenon_migrate::{ItemOverrides, Stored};
use tenon_schema::{Entity, FastSet, Value};

use crate::{
    Document, DocumentDelta, EntityAddress, Override, PrefabInstance, Record, StoredComponents,
};

/// Changes to a document, with what they were based on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edits {
    /// The records as they were. One that is missing here is new.
    pub before: DocumentDelta,
    /// The records as the edits left them.
    pub after: DocumentDelta,
}

/// What [`Edits::merge_onto`] gives.
#[derive(Debug, Default)]
pub struct MergeOutcome {
    /// The delta for the document.
    pub delta: DocumentDelta,
    /// Where the edits and the document conflict.
    pub conflicts: Vec<MergeConflict>,
}

/// One thing that both the edits and the document have changed, in different ways.
///
/// Of two values, the edits' is taken. Of a change and a removal, the change is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MergeConflict {
    /// The record.
    pub entity: Entity,
    /// Names the entity and the part, and says what each side has.
    pub text: String,
}

impl fmt::Display for MergeConflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Edits {
    /// The edits that turn one document into another.
    pub fn between(before: &Document, after: &Document) -> Self {
        let mut edits = Self::default();
        for id in before.records().chain(after.records()).map(|it| it.id) {
            let (old, new) = (before.get(id), after.get(id));
            if old != new {
                edits.before.set(id, old.cloned());
                edits.after.set(id, new.cloned());
            }
        }
        edits
    }

    /// The edits that take these back.
    pub fn reversed(&self) -> Self {
        let mut after = DocumentDelta::default();
        for (id, _) in self.after.iter() {
            after.set(id, self.before.get(id).cloned());
        }
        Self {
            before: self.after.clone(),
            after,
        }
    }

    /// Replaces each record, on both sides, for which `rewrite` has another.
    pub fn rewrite(&mut self, rewrite: impl Fn(&Record) -> Option<Record>) {
        self.before.rewrite(&rewrite);
        self.after.rewrite(&rewrite);
    }

    /// Makes the edits on `document`, and keeps all that it has gained since.
    ///
    /// Where both have changed a record, its three versions first go through `migrate`, which
    /// brings them to the same names and versions.
    pub fn merge_onto<E>(
        &self,
        document: &Document,
        mut migrate: impl FnMut(&Record) -> Result<Record, E>,
    ) -> Result<MergeOutcome, E> {
        let mut merged = MergeOutcome::default();
        for (id, ours) in self.after.iter() {
            let versions = [self.before.get(id), ours, document.get(id)];
            let mut sides = versions.map(|record| record.map(|record| as_in_a_file(record)));
            let [base, ours, theirs] = &sides;
            if ours == base || ours == theirs {
                continue;
            }
            if theirs != base {
                for record in sides.iter_mut().flatten() {
                    *record = as_in_a_file(&migrate(record)?);
                }
            }
            let [base, ours, theirs] = sides.each_ref().map(Option::as_ref);
            let mut merger = Merger::of(ours.or(theirs), &mut merged.conflicts);
            let record = merger.optional("it", [base, ours, theirs], Merger::record);
            merged.delta.set(id, record.map(Arc::new));
        }
        mend_tree(document, &mut merged);
        merged.delta.drop_unchanged(document);
        Ok(merged)
    }
}

/// The record as its file would give it back, so that equal values compare equal.
fn as_in_a_file(record: &Record) -> Record {
    let line = Record::to_line([record]).ok();
    let read = line.and_then(|line| Record::from_line(&line).ok()?.pop());
    read.map_or_else(|| record.clone(), Arc::unwrap_or_clone)
}

/// The version that holds the changes of both sides, unless both made one.
fn agreed<T: PartialEq>([base, ours, theirs]: [T; 3]) -> Option<T> {
    if ours == base || ours == theirs {
        Some(theirs)
    } else {
        (theirs == base).then_some(ours)
    }
}

/// What is theirs and was not removed by us, then what we added.
fn merged_set<T: Clone + PartialEq, S: FromIterator<T>>([base, ours, theirs]: [&S; 3]) -> S
where
    for<'a> &'a S: IntoIterator<Item = &'a T>,
{
    let has = |set: &S, item: &T| set.into_iter().any(|other| other == item);
    let kept = (theirs.into_iter()).filter(|item| has(ours, item) || !has(base, item));
    let added = (ours.into_iter()).filter(|item| !has(base, item) && !has(theirs, item));
    kept.chain(added).cloned().collect()
}

/// Merges one record. Every array holds the base, ours and theirs.
struct Merger<'a> {
    entity: Entity,
    name: &'a str,
    conflicts: &'a mut Vec<MergeConflict>,
}

impl<'a> Merger<'a> {
    fn of(record: Option<&'a Record>, conflicts: &'a mut Vec<MergeConflict>) -> Self {
        Self {
            entity: record.map_or(Entity::NONE, |record| record.id),
            name: record.map_or("", |record| &record.name),
            conflicts,
        }
    }

    fn conflict(&mut self, text: impl fmt::Display) {
        self.conflicts.push(MergeConflict {
            entity: self.entity,
            text: format!("\"{}\": {text}", self.name),
        });
    }

    /// Something that cannot be merged in parts.
    fn whole<T: Clone + PartialEq>(
        &mut self,
        part: &str,
        sides: [&T; 3],
        show: impl Fn(&T) -> String,
    ) -> T {
        let [_, ours, theirs] = sides;
        let chosen = agreed(sides).unwrap_or_else(|| {
            let (ours_shown, theirs_shown) = (show(ours), show(theirs));
            self.conflict(format_args!(
                "{part} is {ours_shown} in the edits, and {theirs_shown} in the file"
            ));
            ours
        });
        chosen.clone()
    }

    /// Something that a side may have added or removed.
    fn optional<T: Clone + Default + PartialEq>(
        &mut self,
        part: &str,
        sides: [Option<&T>; 3],
        merge: impl FnOnce(&mut Self, [&T; 3]) -> T,
    ) -> Option<T> {
        if let Some(agreed) = agreed(sides) {
            return agreed.cloned();
        }
        let (removed_in, changed_in) = match sides {
            [base, Some(ours), Some(theirs)] => {
                return Some(merge(self, [base.unwrap_or(&T::default()), ours, theirs]));
            }
            [_, None, _] => ("edits", "file"),
            [_, _, None] => ("file", "edits"),
        };
        self.conflict(format_args!(
            "{part} is removed in the {removed_in}, and changed in the {changed_in}"
        ));
        sides[1].or(sides[2]).cloned()
    }

    /// Entries by key. `part` names one.
    fn entries<'v, K: Ord + Clone + 'v, T: Clone + Default + PartialEq + 'v>(
        &mut self,
        sides: [impl IntoIterator<Item = (&'v K, &'v T)>; 3],
        part: impl Fn(&K) -> String,
        merge: fn(&mut Self, &str, [&T; 3]) -> T,
    ) -> Vec<(K, T)> {
        let sides = sides.map(BTreeMap::from_iter);
        let keys: BTreeSet<&K> = sides.iter().flat_map(BTreeMap::keys).copied().collect();
        let entry = |key: &K| {
            let (part, sides) = (part(key), sides.each_ref().map(|it| it.get(key).copied()));
            let value = self.optional(&part, sides, |merger, sides| merge(merger, &part, sides));
            Some((key.clone(), value?))
        };
        keys.into_iter().filter_map(entry).collect()
    }

    fn record(&mut self, sides: [&Record; 3]) -> Record {
        let [_, ours, theirs] = sides;
        let parent = self.whole("its parent", sides.map(|it| &it.parent), |parent| {
            parent.map_or("none".into(), |parent| parent.id().to_string())
        });
        // An order means something only under the parent that it was given for.
        let order = match [ours, theirs].map(|side| side.parent == parent) {
            [true, true] => agreed(sides.map(|it| &it.order)).unwrap_or(&ours.order),
            [true, false] => &ours.order,
            [false, _] => &theirs.order,
        };
        let prefabs = sides.map(|it| it.prefab.as_deref());
        Record {
            id: ours.id,
            name: self.whole("its name", sides.map(|it| &it.name), |it| format!("{it:?}")),
            parent,
            missing_parent: None,
            order: order.clone(),
            components: self.components("", sides.map(|it| &it.components)),
            prefab: (self.optional("its prefab", prefabs, Self::instance)).map(Box::new),
        }
    }

    fn instance(&mut self, sides: [&PrefabInstance; 3]) -> PrefabInstance {
        let part = |id: &Entity| format!("the override of {id}");
        let overrides = self.entries(sides.map(|it| &it.overrides), part, Self::change);
        PrefabInstance {
            path: self.whole("its prefab", sides.map(|it| &it.path), String::clone),
            without: merged_set(sides.map(|it| &it.without)),
            overrides: overrides.into_iter().collect(),
        }
    }

    fn change(&mut self, part: &str, sides: [&Override; 3]) -> Override {
        let show = |name: &Option<String>| format!("{:?}", name.as_deref().unwrap_or_default());
        let names = sides.map(|it| &it.name);
        Override {
            name: self.whole(&format!("in {part}, the name"), names, show),
            removed: self.whole(part, sides.map(|it| &it.removed), bool::to_string),
            without: merged_set(sides.map(|it| &it.without)),
            components: self.components(&format!("in {part}, "), sides.map(|it| &it.components)),
        }
    }

    fn components(&mut self, prefix: &str, sides: [&StoredComponents; 3]) -> StoredComponents {
        let blocks = sides.map(|it| pairs(&it.0));
        StoredComponents(self.entries(blocks, |name| format!("{prefix}{name}"), Self::block))
    }

    fn block(&mut self, part: &str, sides: [&Stored; 3]) -> Stored {
        let [base, ours, theirs] = sides;
        // The same field can mean something else in another version.
        if ours.version != theirs.version || !base.is_empty() && base.version != ours.version {
            return self.whole(part, sides, |block| {
                let values = Value::Map(block.values.clone());
                format!("{values} of version {}", block.version)
            });
        }
        Stored {
            version: ours.version,
            values: self.fields(part, sides.map(|it| it.values.as_slice())),
            unused: merged_set(sides.map(|it| &it.unused)),
        }
    }

    fn fields(&mut self, part: &str, sides: [&[(String, Value)]; 3]) -> Vec<(String, Value)> {
        self.entries(sides.map(pairs), |key| format!("{part}.{key}"), Self::value)
    }

    fn value(&mut self, part: &str, sides: [&Value; 3]) -> Value {
        match sides.map(ItemOverrides::of) {
            [None, None, None] => {}
            [base, Some(ours), Some(theirs)]
                if ours.base == theirs.base && base.is_none_or(|it| it.base == ours.base) =>
            {
                let sets = [base.map_or(&[][..], |it| it.set), ours.set, theirs.set];
                let set = self.entries(sets.map(pairs), |key| format!("{part}{key}"), Self::value);
                return ItemOverrides::stored(ours.base.clone(), set);
            }
            // An index means something only in the list that it was given for.
            _ => return self.whole(part, sides, Value::to_string),
        }
        let [base, ours, theirs] = sides.map(Value::as_map);
        match (ours, theirs) {
            // These may be two variants of an enum, which cannot be both.
            (Some([(one, _)]), Some([(other, _)])) if one != other => {}
            (Some(ours), Some(theirs)) => {
                return Value::Map(self.fields(part, [base.unwrap_or_default(), ours, theirs]));
            }
            _ => {}
        }
        self.whole(part, sides, Value::to_string)
    }
}

fn pairs<T>(entries: &[(String, T)]) -> impl Iterator<Item = (&String, &T)> {
    entries.iter().map(|(key, value)| (key, value))
}

/// Records that were merged one by one may not form a forest. This repairs their parents.
fn mend_tree(document: &Document, MergeOutcome { delta, conflicts }: &mut MergeOutcome) {
    let now = |delta: &DocumentDelta, id| match delta.records.get(&id) {
        Some(record) => record.clone(),
        None => document.get(id).cloned(),
    };
    let ids: Vec<Entity> = delta.iter().map(|(id, _)| id).collect();

    // What the edits delete stays if something that they did not know of is still under it.
    let is_needed = |delta: &DocumentDelta, id| {
        let mut children = document.children(id).filter_map(|child| now(delta, child));
        children.any(|child| child.parent_record() == id)
    };
    for &id in &ids {
        for record in document.lineage(id) {
            if now(delta, record.id).is_some() || !is_needed(delta, record.id) {
                break;
            }
            delta.set(record.id, Some(record.clone()));
            Merger::of(Some(record), conflicts)
                .conflict("it is removed in the edits, and the file has more under it");
        }
    }

    for &id in &ids {
        let Some(record) = now(delta, id) else {
            continue;
        };
        let Some(parent @ EntityAddress { record: above, .. }) = record.parent else {
            continue;
        };
        let mut seen = FastSet::default();
        let mut lineage =
            std::iter::successors(now(delta, above), |it| now(delta, it.parent_record()))
                .take_while(|it| seen.insert(it.id));
        let is_in_a_cycle = lineage.any(|it| it.id == id);
        let is_orphan = now(delta, above).is_none();
        if is_in_a_cycle {
            Merger::of(Some(&record), conflicts)
                .conflict("it is a root for now, as its parent is under it in the file");
        }
        let was_orphan = document.get(id).and_then(|it| it.missing_parent) == Some(parent);
        if is_orphan && !was_orphan {
            Merger::of(Some(&record), conflicts)
                .conflict("it is a root for now, as its parent is removed in the file");
        }
        if is_in_a_cycle || is_orphan {
            let record = delta.edit(document, id).expect("it was just found");
            (record.parent, record.missing_parent) = (None, is_orphan.then_some(parent));
        }
    }
}

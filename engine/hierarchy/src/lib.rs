//! A tree of slots with ordered children. A [`Space`] knows only parents, as guests need no more.
//!
//! The world keeps one for its entities. The stage and physics each keep one for what they have
//! copied, since they compare it with the world or use it on another thread.
//!
//! ```
//! use tenon_hierarchy::Hierarchy;
//!
//! let mut tree = Hierarchy::default();
//! tree.attach(1, 0, None);
//! tree.attach(2, 0, Some(1));
//! tree.attach(3, 2, None);
//! assert_eq!(Vec::from_iter(tree.subtree(0)), [0, 2, 3, 1]);
//! ```

mod lists;

use tenon_schema::{Slot, Space};

pub use self::lists::SlotLists;

const NO_SLOT: Slot = Space::NO_SLOT;

#[inline]
fn some(slot: Slot) -> Option<Slot> {
    (slot != NO_SLOT).then_some(slot)
}

/// Each slot's parent and children. As a parent, [`Space::NO_SLOT`] holds the roots.
///
/// Every slot starts detached: it can have children, but is no root and no child. The caller must
/// not walk a tree in which a slot is its own ancestor.
#[derive(Clone, Debug)]
pub struct Hierarchy {
    nodes: Vec<HierarchyNode>,
    siblings: SlotLists,
    first_root: Slot,
}

#[derive(Clone, Copy, Debug)]
struct HierarchyNode {
    parent: Slot,
    first_child: Slot,
}

impl Default for Hierarchy {
    fn default() -> Self {
        Self {
            nodes: Vec::new(),
            siblings: SlotLists::default(),
            first_root: NO_SLOT,
        }
    }
}

impl Hierarchy {
    /// Moves a slot under `parent`: just before `before`, which is another child of it, or else last.
    pub fn attach(&mut self, slot: Slot, parent: Slot, before: Option<Slot>) {
        self.detach(slot);
        let highest = slot.max(some(parent).unwrap_or(0)) as usize;
        if self.nodes.len() <= highest {
            let detached = HierarchyNode {
                parent: NO_SLOT,
                first_child: NO_SLOT,
            };
            self.nodes.resize(highest + 1, detached);
        }
        self.nodes[slot as usize].parent = parent;
        let (siblings, first) = self.children_mut(parent);
        siblings.insert(first, slot, before);
    }

    /// Takes a slot from its parent, which it returns, or from the roots. It keeps its children.
    pub fn detach(&mut self, slot: Slot) -> Slot {
        if !self.is_attached(slot) {
            return NO_SLOT;
        }
        let parent = std::mem::replace(&mut self.nodes[slot as usize].parent, NO_SLOT);
        let (siblings, first) = self.children_mut(parent);
        siblings.remove(first, slot);
        parent
    }

    /// Detaches `root` and every slot below it, and visits each after its children.
    pub fn detach_subtree(&mut self, root: Slot, mut visit: impl FnMut(Slot)) {
        let mut slot = root;
        loop {
            while let Some(child) = self.first_child(slot) {
                slot = child;
            }
            visit(slot);
            let parent = self.detach(slot);
            if slot == root {
                return;
            }
            slot = parent;
        }
    }

    fn children_mut(&mut self, parent: Slot) -> (&mut SlotLists, &mut Slot) {
        let node = self.nodes.get_mut(parent as usize);
        let first = node.map_or(&mut self.first_root, |node| &mut node.first_child);
        (&mut self.siblings, first)
    }

    /// Whether a slot is a root or a child.
    #[inline]
    pub fn is_attached(&self, slot: Slot) -> bool {
        self.siblings.contains(slot)
    }

    /// A slot's parent, unless it is a root or detached.
    #[inline]
    pub fn parent(&self, slot: Slot) -> Option<Slot> {
        some(self.nodes.get(slot as usize)?.parent)
    }

    /// A slot's first child, or the first root.
    #[inline]
    pub fn first_child(&self, parent: Slot) -> Option<Slot> {
        match self.nodes.get(parent as usize) {
            Some(node) => some(node.first_child),
            None => some(self.first_root).filter(|_| parent == NO_SLOT),
        }
    }

    /// Whether any slot is attached to `parent`.
    #[inline]
    pub fn has_children(&self, parent: Slot) -> bool {
        self.first_child(parent).is_some()
    }

    /// The sibling after a slot.
    #[inline]
    pub fn next_sibling(&self, slot: Slot) -> Option<Slot> {
        self.siblings.next(slot)
    }

    /// The sibling before a slot.
    #[inline]
    pub fn previous_sibling(&self, slot: Slot) -> Option<Slot> {
        self.siblings.previous(slot)
    }

    /// A slot's children, or the roots, in order.
    #[inline]
    pub fn children(&self, parent: Slot) -> impl Iterator<Item = Slot> {
        (self.siblings).iter(self.first_child(parent).unwrap_or(NO_SLOT))
    }

    /// A slot's parent, that one's parent, and so on.
    #[inline]
    pub fn ancestors(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        std::iter::successors(self.parent(slot), |&slot| self.parent(slot))
    }

    /// `root` and every slot below it, each before its children.
    #[inline]
    pub fn subtree(&self, root: Slot) -> impl Iterator<Item = Slot> {
        std::iter::successors(Some(root), move |&slot| self.next_in_subtree(slot, root))
    }

    /// One step of [`Hierarchy::subtree`], for a caller that cannot hold a borrow.
    #[inline]
    pub fn next_in_subtree(&self, mut slot: Slot, root: Slot) -> Option<Slot> {
        let mut next = self.first_child(slot);
        while next.is_none() && slot != root {
            next = self.next_sibling(slot);
            slot = self.nodes[slot as usize].parent;
        }
        next
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    /// Each parent's children.
    type ChildLists = BTreeMap<Slot, Vec<Slot>>;

    fn walk(lists: &ChildLists, root: Slot, parents_first: bool) -> Vec<Slot> {
        let children = lists.get(&root).into_iter().flatten();
        let mut slots = Vec::from_iter(children.flat_map(|&it| walk(lists, it, parents_first)));
        slots.insert(if parents_first { 0 } else { slots.len() }, root);
        slots
    }

    #[test]
    fn random_changes_agree_with_plain_lists() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut tree, mut lists) = (Hierarchy::default(), ChildLists::new());
        for _ in 0..2000 {
            let slot = random.u32(..20);
            let parent = Some(random.u32(..24))
                .filter(|&it| it < 20)
                .unwrap_or(NO_SLOT);
            let below = walk(&lists, slot, false);
            (lists.values_mut()).for_each(|list| list.retain(|&it| it != slot));
            if below.contains(&parent) {
                let mut visited = Vec::new();
                tree.detach_subtree(slot, |slot| visited.push(slot));
                assert_eq!(visited, below);
                lists.retain(|parent, _| !below.contains(parent));
            } else {
                let list = lists.entry(parent).or_default();
                let index = random.usize(..=list.len());
                tree.attach(slot, parent, list.get(index).copied());
                list.insert(index, slot);
            }
            for parent in (0..20).chain([NO_SLOT]) {
                assert_eq!(
                    Vec::from_iter(tree.subtree(parent)),
                    walk(&lists, parent, true)
                );
                let list = lists.get(&parent).map_or(&[][..], Vec::as_slice);
                for (index, &child) in list.iter().enumerate() {
                    assert_eq!(tree.parent(child), some(parent));
                    assert_eq!(tree.previous_sibling(child), list[..index].last().copied());
                }
                let is_listed = lists.values().flatten().any(|&it| it == parent);
                assert_eq!(tree.is_attached(parent), is_listed);
            }
        }
    }
}

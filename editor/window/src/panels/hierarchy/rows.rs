//! Which entity is on which row of the hierarchy.
//!
//! Rows are held as runs of siblings, so their cost follows the number of open parents, not the
//! number of entities.

use tenon_schema::{Entity, FastMap};

/// A tree: the children of an entity, or of `None` the roots.
pub trait RowSource {
    fn children(&self, parent: Option<Entity>) -> &[Entity];
    fn parent(&self, entity: Entity) -> Option<Entity>;
}

impl RowSource for tenon_core::Outline {
    fn children(&self, parent: Option<Entity>) -> &[Entity] {
        match parent {
            Some(parent) => self.get(parent).map_or(&[], |node| node.children),
            None => self.roots(),
        }
    }

    fn parent(&self, entity: Entity) -> Option<Entity> {
        self.get(entity)?.parent
    }
}

#[derive(Default)]
pub struct HierarchyRows {
    /// The open entities, each with where it was last seen among its siblings.
    open: FastMap<Entity, usize>,
    runs: Vec<SiblingRun>,
    len: usize,
}

/// Siblings on consecutive rows.
struct SiblingRun {
    parent: Option<Entity>,
    siblings: std::ops::Range<usize>,
    first_row: usize,
    depth: usize,
}

impl HierarchyRows {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_open(&self, entity: Entity) -> bool {
        self.open.contains_key(&entity)
    }

    /// Takes effect at the next [`HierarchyRows::rebuild`].
    pub fn set_open(&mut self, entity: Entity, open: bool) {
        if open {
            self.open.entry(entity).or_default();
        } else {
            self.open.remove(&entity);
        }
    }

    /// The entity on `row`, and its depth.
    pub fn get(&self, tree: &impl RowSource, row: usize) -> Option<(Entity, usize)> {
        let started = self.runs.partition_point(|run| run.first_row <= row);
        let run = &self.runs[started.checked_sub(1)?];
        let siblings = tree.children(run.parent).get(run.siblings.clone())?;
        Some((*siblings.get(row - run.first_row)?, run.depth))
    }

    pub fn row_of(&self, tree: &impl RowSource, entity: Entity) -> Option<usize> {
        let parent = tree.parent(entity);
        let index = tree.children(parent).iter().position(|&it| it == entity)?;
        let mut runs = self.runs.iter();
        let run = runs.find(|run| run.parent == parent && run.siblings.contains(&index))?;
        Some(run.first_row + index - run.siblings.start)
    }

    pub fn rebuild(&mut self, tree: &impl RowSource) {
        let mut open_under: FastMap<Option<Entity>, Vec<usize>> = FastMap::default();
        for (parent, entities) in self.open_by_parent(tree) {
            let siblings = tree.children(parent);
            let has_moved = |entity: &Entity| siblings.get(self.open[entity]) != Some(entity);
            if entities.iter().any(has_moved) {
                for (index, sibling) in siblings.iter().enumerate() {
                    self.open.entry(*sibling).and_modify(|at| *at = index);
                }
            }
            let mut indices: Vec<_> = entities.iter().map(|entity| self.open[entity]).collect();
            indices.sort_unstable_by(|a, b| b.cmp(a));
            open_under.insert(parent, indices);
        }
        (self.runs, self.len) = (Vec::new(), 0);
        let mut stack = vec![(None, 0)];
        while let Some((parent, start)) = stack.pop() {
            let siblings = tree.children(parent);
            let next_open = open_under.get_mut(&parent).and_then(Vec::pop);
            let end = next_open.map_or(siblings.len(), |index| index + 1);
            if start < end {
                self.runs.push(SiblingRun {
                    parent,
                    siblings: start..end,
                    first_row: self.len,
                    depth: stack.len(),
                });
                self.len += end - start;
            }
            if let Some(index) = next_open {
                stack.extend([(parent, end), (Some(siblings[index]), 0)]);
            }
        }
    }

    /// Leaves out what is gone or childless, which stays marked in case an undo brings it back.
    fn open_by_parent(&self, tree: &impl RowSource) -> FastMap<Option<Entity>, Vec<Entity>> {
        let mut groups: FastMap<_, Vec<_>> = FastMap::default();
        for &entity in self.open.keys() {
            if !tree.children(Some(entity)).is_empty() {
                groups.entry(tree.parent(entity)).or_default().push(entity);
            }
        }
        groups
    }
}

/// `top` and everything under it, parents first.
pub fn descend<'a>(tree: &'a impl RowSource, top: &[Entity]) -> impl Iterator<Item = Entity> + 'a {
    let mut stack: Vec<_> = top.iter().rev().copied().collect();
    std::iter::from_fn(move || {
        let entity = stack.pop()?;
        stack.extend(tree.children(Some(entity)).iter().rev());
        Some(entity)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default)]
    struct PlainTree(FastMap<Option<Entity>, Vec<Entity>>);

    impl RowSource for PlainTree {
        fn children(&self, parent: Option<Entity>) -> &[Entity] {
            self.0.get(&parent).map_or(&[], Vec::as_slice)
        }

        fn parent(&self, entity: Entity) -> Option<Entity> {
            let mut families = self.0.iter();
            *families.find(|(_, children)| children.contains(&entity))?.0
        }
    }

    fn flatten(
        tree: &PlainTree,
        rows: &HierarchyRows,
        parent: Option<Entity>,
        depth: usize,
        flat: &mut Vec<(Entity, usize)>,
    ) {
        for &child in tree.children(parent) {
            flat.push((child, depth));
            if rows.is_open(child) {
                flatten(tree, rows, Some(child), depth + 1, flat);
            }
        }
    }

    #[test]
    fn rows_match_a_plain_walk_for_every_set_of_open_parents() {
        let mut tree = PlainTree::default();
        for (id, parent) in (1..).zip([0, 0, 1, 1, 3, 0, 6, 7, 1]) {
            let parent = (parent > 0).then_some(Entity(parent));
            tree.0.entry(parent).or_default().push(Entity(id));
        }
        let mut rows = HierarchyRows::default();
        for bits in 0..1 << 10 {
            (1..=10).for_each(|id| rows.set_open(Entity(id), bits >> (id - 1) & 1 == 1));
            tree.0
                .values_mut()
                .for_each(|children| children.rotate_left(1));
            rows.rebuild(&tree);
            let mut flat = Vec::new();
            flatten(&tree, &rows, None, 0, &mut flat);
            let listed: Vec<_> = (0..).map_while(|row| rows.get(&tree, row)).collect();
            assert_eq!(listed, flat);
            assert_eq!(rows.len(), flat.len());
            for (row, &(entity, _)) in flat.iter().enumerate() {
                assert_eq!(rows.row_of(&tree, entity), Some(row));
            }
        }
    }

    #[test]
    fn many_siblings_are_one_run() {
        let mut rows = HierarchyRows::default();
        let roots = (1..=100_000).map(Entity).collect();
        rows.rebuild(&PlainTree(FastMap::from_iter([(None, roots)])));
        assert_eq!((rows.len(), rows.runs.len()), (100_000, 1));
    }
}

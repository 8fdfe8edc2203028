//! A loose octree of boxes, keyed by slot.
//!
//! A node takes in boxes by their centre but keeps them while they stay within twice its size. So
//! most moves touch nothing, and unlike a refitted hierarchy it never degrades or needs rebuilding.

use glam::Vec3;
use tenon_assets::Aabb;
use tenon_schema::Ray;

use crate::Frustum;
use crate::frustum::{ALL_PLANES, PlaneMask};

const NONE: u32 = u32::MAX;
/// The root is never culled, so it also holds whatever lies beyond its size.
const ROOT: u32 = 0;
const ROOT_HALF: f32 = 65_536.0;
/// Stops a pile of tiny things in one place from splitting for ever.
const MIN_HALF: f32 = 1.0 / 16.0;
const SPLIT_ABOVE: usize = 64;

pub(crate) struct Octree {
    nodes: Vec<OctreeNode>,
    free: Vec<u32>,
    items: Vec<OctreeItem>,
}

struct OctreeNode {
    center: Vec3,
    half: f32,
    parent: u32,
    /// Once split, it passes down all that is small enough.
    split: bool,
    children: [u32; 8],
    slots: Vec<u32>,
}

#[derive(Clone, Copy)]
struct OctreeItem {
    bounds: Aabb,
    node: u32,
    /// Its place in the node's `slots`.
    index: u32,
}

impl OctreeNode {
    fn new(center: Vec3, half: f32, parent: u32) -> Self {
        Self {
            center,
            half,
            parent,
            split: false,
            children: [NONE; 8],
            slots: Vec::new(),
        }
    }

    fn loose(&self) -> Aabb {
        Aabb {
            center: self.center,
            half: Vec3::splat(self.half * 2.0),
        }
    }

    #[inline]
    fn covers(&self, center: Vec3) -> bool {
        let offset = (center - self.center).abs();
        offset.cmple(Vec3::splat(self.half)).all()
    }

    #[inline]
    fn holds(&self, bounds: Aabb) -> bool {
        let reach = (bounds.center - self.center).abs() + bounds.half;
        reach.cmple(Vec3::splat(self.half * 2.0)).all()
    }

    #[inline]
    fn passes_down(&self, bounds: Aabb) -> bool {
        self.split
            && bounds.half.cmple(Vec3::splat(self.half * 0.4)).all()
            && self.covers(bounds.center)
    }

    fn children(&self) -> impl Iterator<Item = u32> {
        self.children.into_iter().filter(|&child| child != NONE)
    }
}

impl Default for Octree {
    fn default() -> Self {
        Self {
            nodes: vec![OctreeNode::new(Vec3::ZERO, ROOT_HALF, NONE)],
            free: Vec::new(),
            items: Vec::new(),
        }
    }
}

impl Octree {
    pub(crate) fn bounds(&self, slot: u32) -> Option<Aabb> {
        let item = self.items.get(slot as usize)?;
        (item.node != NONE).then_some(item.bounds)
    }

    /// Adds or moves a slot's box. One that is not finite is nowhere, and is removed.
    #[inline]
    pub(crate) fn set(&mut self, slot: u32, bounds: Aabb) {
        if let Some(item) = self.items.get_mut(slot as usize)
            && let Some(node) = self.nodes.get(item.node as usize)
            && node.holds(bounds)
            && !node.passes_down(bounds)
        {
            item.bounds = bounds;
        } else {
            self.relocate(slot, bounds);
        }
    }

    fn relocate(&mut self, slot: u32, bounds: Aabb) {
        if !(bounds.center + bounds.half).is_finite() {
            return self.remove(slot);
        }
        if self.items.len() <= slot as usize {
            let unlinked = OctreeItem {
                bounds,
                node: NONE,
                index: 0,
            };
            self.items.resize(slot as usize + 1, unlinked);
        }
        let old = self.unlink(slot);
        let mut start = old.unwrap_or(ROOT);
        while start != ROOT
            && !(self.node(start).covers(bounds.center) && self.node(start).holds(bounds))
        {
            start = self.node(start).parent;
        }
        self.items[slot as usize].bounds = bounds;
        self.insert(start, slot);
        if let Some(old) = old {
            self.prune(old);
        }
    }

    pub(crate) fn remove(&mut self, slot: u32) {
        if let Some(node) = self.unlink(slot) {
            self.prune(node);
        }
    }

    /// Visits each box that may touch `frustum`.
    pub(crate) fn cull(&self, frustum: &Frustum, mut visit: impl FnMut(u32, Aabb)) {
        let mut pending: Vec<(u32, PlaneMask)> = vec![(ROOT, ALL_PLANES)];
        while let Some((node, planes)) = pending.pop() {
            let node = self.node(node);
            for &slot in &node.slots {
                let bounds = self.items[slot as usize].bounds;
                if frustum.cutting(bounds, planes).is_some() {
                    visit(slot, bounds);
                }
            }
            let inside = |child| Some((child, frustum.cutting(self.node(child).loose(), planes)?));
            pending.extend(node.children().filter_map(inside));
        }
    }

    /// Offers `hit` the boxes along `ray`, roughly nearest first. It gets the distance to beat, and
    /// returns a nearer one if it has one.
    pub(crate) fn raycast(&self, ray: Ray, mut hit: impl FnMut(u32, f32) -> Option<f32>) {
        let mut limit = f32::INFINITY;
        let mut pending = vec![(ROOT, 0.0)];
        while let Some((node, entered)) = pending.pop() {
            if entered > limit {
                continue;
            }
            let node = self.node(node);
            for &slot in &node.slots {
                let bounds = self.items[slot as usize].bounds;
                if bounds.ray_entry(ray, limit).is_some() {
                    limit = hit(slot, limit).unwrap_or(limit);
                }
            }
            let first = pending.len();
            let met = |child| Some((child, self.node(child).loose().ray_entry(ray, limit)?));
            pending.extend(node.children().filter_map(met));
            pending[first..].sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        }
    }

    #[inline]
    fn node(&self, index: u32) -> &OctreeNode {
        &self.nodes[index as usize]
    }

    fn insert(&mut self, mut at: u32, slot: u32) {
        let bounds = self.items[slot as usize].bounds;
        while self.node(at).passes_down(bounds) {
            at = self.child_towards(at, bounds.center);
        }
        let node = &mut self.nodes[at as usize];
        self.items[slot as usize] = OctreeItem {
            bounds,
            node: at,
            index: node.slots.len() as u32,
        };
        node.slots.push(slot);
        if !node.split && node.slots.len() > SPLIT_ABOVE && node.half > MIN_HALF {
            node.split = true;
            for slot in std::mem::take(&mut node.slots) {
                self.insert(at, slot);
            }
        }
    }

    fn child_towards(&mut self, parent: u32, point: Vec3) -> u32 {
        let node = self.node(parent);
        let above = point.cmpge(node.center);
        let octant = above.bitmask() as usize;
        if node.children[octant] == NONE {
            let half = node.half * 0.5;
            let offset = Vec3::select(above, Vec3::splat(half), Vec3::splat(-half));
            let child = OctreeNode::new(node.center + offset, half, parent);
            let index = self.free.pop().unwrap_or(self.nodes.len() as u32);
            match self.nodes.get_mut(index as usize) {
                Some(unused) => *unused = child,
                None => self.nodes.push(child),
            }
            self.nodes[parent as usize].children[octant] = index;
        }
        self.node(parent).children[octant]
    }

    /// Takes a slot out of its node, and returns that node.
    fn unlink(&mut self, slot: u32) -> Option<u32> {
        let OctreeItem { node, index, .. } = *self.items.get(slot as usize)?;
        let slots = &mut self.nodes.get_mut(node as usize)?.slots;
        slots.swap_remove(index as usize);
        if let Some(&moved) = slots.get(index as usize) {
            self.items[moved as usize].index = index;
        }
        self.items[slot as usize].node = NONE;
        Some(node)
    }

    fn prune(&mut self, mut at: u32) {
        while at != ROOT && self.node(at).slots.is_empty() && self.node(at).children == [NONE; 8] {
            let parent = self.node(at).parent;
            let siblings = &mut self.nodes[parent as usize].children;
            *siblings = siblings.map(|child| if child == at { NONE } else { child });
            self.free.push(at);
            at = parent;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use glam::Vec2;

    use super::*;
    use crate::View;

    #[test]
    fn queries_agree_with_trying_every_box() {
        let mut random = fastrand::Rng::with_seed(2);
        let point =
            |random: &mut fastrand::Rng| Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5;
        let (mut tree, mut all) = (Octree::default(), BTreeMap::<u32, Aabb>::new());
        for _ in 0..12 {
            for _ in 0..1500 {
                let slot = random.u32(..2000);
                let half = Vec3::splat(random.f32().powi(8) * 8.0);
                let center = match (random.u8(..20), all.get(&slot)) {
                    (0, _) => Vec3::NAN,
                    (1, _) => point(&mut random) * 1e6,
                    (2..5, _) => Vec3::splat(30.0),
                    (5..14, Some(old)) => old.center + point(&mut random) * 4.0,
                    _ => point(&mut random) * 100.0,
                };
                tree.set(slot, Aabb { center, half });
                match center.is_nan() {
                    true => all.remove(&slot),
                    false => all.insert(slot, Aabb { center, half }),
                };
            }
            let view = View::looking_at(point(&mut random) * 100.0, Vec3::ZERO, 1.5);
            let (frustum, mut seen) = (view.frustum(), Vec::new());
            tree.cull(&frustum, |slot, _| seen.push(slot));
            seen.sort_unstable();
            let inside = all
                .iter()
                .filter(|(_, bounds)| frustum.cutting(**bounds, ALL_PLANES).is_some());
            assert!(!seen.is_empty());
            assert_eq!(seen, inside.map(|(slot, _)| *slot).collect::<Vec<_>>());

            let (ray, mut nearest) = (view.ray(Vec2::splat(0.5)), None);
            tree.raycast(ray, |slot, limit| {
                all[&slot]
                    .ray_entry(ray, limit)
                    .inspect(|d| nearest = Some(*d))
            });
            let distances = all
                .values()
                .filter_map(|it| it.ray_entry(ray, f32::INFINITY));
            assert_eq!(nearest, distances.min_by(f32::total_cmp));
        }
        all.keys().for_each(|&slot| tree.remove(slot));
        assert_eq!(tree.nodes.len() - tree.free.len(), 1);
    }
}

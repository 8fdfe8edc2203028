//! What a renderer reads.

use std::sync::Arc;

use glam::{Affine3A, Vec3A};
use tenon_assets::{Aabb, Model};
use tenon_schema::{Entity, Material, Slot};

use crate::{Frustum, SlotColumn, Stage};

/// An entity's world matrix, as its top three rows.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Placement([[f32; 4]; 3]);

impl From<Affine3A> for Placement {
    #[inline]
    fn from(matrix: Affine3A) -> Self {
        let (x, y, z) = (matrix.x_axis, matrix.y_axis, matrix.z_axis);
        let w = matrix.translation;
        Self([
            [x.x, y.x, z.x, w.x],
            [x.y, y.y, z.y, w.y],
            [x.z, y.z, z.z, w.z],
        ])
    }
}

impl From<Placement> for Affine3A {
    #[inline]
    fn from(Placement([x, y, z]): Placement) -> Self {
        let column = |i: usize| Vec3A::new(x[i], y[i], z[i]);
        Self::from_cols(column(0), column(1), column(2), column(3))
    }
}

/// The parts of an entity's material that may differ between entities drawn together.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct InstanceMaterial {
    /// Multiplies the surface's colour.
    pub color: [f32; 4],
    /// Adds to the surface's emission. Alpha is unused.
    pub emissive: [f32; 4],
    /// Metallic, roughness, then 1 if those replace the surface's own. The last is unused.
    pub finish: [f32; 4],
}

impl InstanceMaterial {
    /// Leaves a surface as it is.
    pub(crate) const CLEAR: Self = Self {
        color: [1.0; 4],
        emissive: [0.0; 4],
        finish: [0.0; 4],
    };
}

impl From<&Material> for InstanceMaterial {
    fn from(material: &Material) -> Self {
        Self {
            color: material.color.to_array(),
            emissive: material.emissive.to_array(),
            finish: [material.metallic, material.roughness, 1.0, 0.0],
        }
    }
}

/// An entity to draw.
#[derive(Clone, Copy, Debug)]
pub struct DrawItem {
    /// Its index in [`Stage::placements`] and [`Stage::instance_materials`].
    pub slot: Slot,
    /// A small number, shared by entities that can be drawn together. See [`Stage::appearance`].
    pub appearance: u32,
    /// Whether its matrix reverses the winding of triangles.
    pub mirrored: bool,
    /// Whether clips or other entities change its parts. See [`Stage::pose`].
    pub posed: bool,
    /// The box round it, in world space.
    pub bounds: Aabb,
}

impl Stage {
    /// Every slot's world matrix.
    pub fn placements(&self) -> &SlotColumn<Placement> {
        &self.scene.placements
    }

    /// Every slot's colours.
    pub fn instance_materials(&self) -> &SlotColumn<InstanceMaterial> {
        &self.scene.instance_materials
    }

    /// What to draw for a [`DrawItem::appearance`].
    pub fn appearance(&self, appearance: u32) -> Option<&Arc<Model>> {
        self.scene.appearances.model(appearance)
    }

    /// Visits each visible entity that may touch `frustum`.
    pub fn cull(&self, frustum: &Frustum, mut visit: impl FnMut(DrawItem)) {
        self.scene
            .meshes
            .cull(frustum, |slot, bounds| visit(self.drawn(slot, bounds)));
    }

    /// The visible entities among `roots` and below them.
    pub fn drawn_under(&self, roots: &[Entity]) -> impl Iterator<Item = DrawItem> {
        let scene = &self.scene;
        let roots = roots.iter().filter_map(|&root| scene.slot(root));
        let slots = roots.flat_map(|root| scene.hierarchy.subtree(root));
        slots.filter_map(|slot| Some(self.drawn(slot, self.scene.meshes.bounds(slot)?)))
    }

    #[inline]
    pub(crate) fn drawn(&self, slot: Slot, bounds: Aabb) -> DrawItem {
        let state = self.scene.states[slot as usize];
        DrawItem {
            slot,
            appearance: state.appearance,
            mirrored: state.mirrored,
            posed: state.posed,
            bounds,
        }
    }
}

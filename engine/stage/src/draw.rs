//! What a renderer reads.

use std::sync::Arc;

use glam::{Affine3A, Vec3A};
use tenon_assets::{Aabb, Model};
use tenon_schema::{Entity, Material, Slot};

use crate::materials::is_tiled;
use crate::stage::StagedWorld;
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
    /// Adds to the surface's emission.
    pub emissive: [f32; 3],
    /// The index of its shader's [block](Stage::parameter_blocks).
    pub parameters: f32,
    /// Metallic and roughness, which replace the surface's own unless they are negative.
    pub finish: [f32; 2],
    /// Adds to the mesh's UVs.
    pub uv_offset: [f32; 2],
}

impl InstanceMaterial {
    /// Leaves a surface as it is.
    pub(crate) const CLEAR: Self = Self {
        color: [1.0; 4],
        emissive: [0.0; 3],
        parameters: 0.0,
        finish: [-1.0; 2],
        uv_offset: [0.0; 2],
    };
}

impl From<&Material> for InstanceMaterial {
    fn from(material: &Material) -> Self {
        let [emissive @ .., _] = material.emissive.to_array();
        // It is added before the tiling multiplies.
        let untiled = Some(material.uv_offset / material.tiling)
            .filter(|it| is_tiled(material) && it.is_finite());
        Self {
            color: material.color.to_array(),
            emissive,
            parameters: 0.0,
            finish: [material.metallic.max(0.0), material.roughness.max(0.0)],
            uv_offset: untiled.unwrap_or(material.uv_offset).into(),
        }
    }
}

/// What the nearest `Rendering` at or above an entity says. The default is that of none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct DrawStyle {
    /// Higher ones are drawn later.
    pub order: i16,
    /// Whether it shows through what is in front.
    pub skips_depth_test: bool,
    /// Whether light passes it.
    pub casts_no_shadow: bool,
    /// From 0 to 31.
    pub layer: u8,
}

impl StagedWorld {
    #[inline]
    pub(crate) fn style(&self, slot: Slot) -> DrawStyle {
        let state = &self.states[slot as usize];
        let own = DrawStyle {
            order: state.order,
            ..DrawStyle::default()
        };
        self.rendering(state).map_or(own, |it| DrawStyle {
            order: it.order.saturating_add(state.order),
            skips_depth_test: !it.depth_test,
            casts_no_shadow: !it.casts_shadow,
            layer: it.layer.min(31),
        })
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
    /// How it is drawn.
    pub style: DrawStyle,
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
            style: self.scene.style(slot),
            bounds,
        }
    }
}

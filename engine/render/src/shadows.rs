//! Cascaded shadow maps for the sun.
//!
//! Each cascade covers the sphere round a fixed slice of the view and moves in whole texels, so
//! that shadows hold still as the camera moves. It draws only what can shade something visible.

use glam::camera::rh::proj::directx;
use glam::{Affine3A, Mat4, Quat, Vec2, Vec3};
use tenon_stage::{Aabb, Frustum, View};

use crate::target::DEPTH;
use crate::textures::texture_descriptor;

pub(crate) const CASCADES: usize = 4;
/// The view depth at which each cascade ends, in metres. There are no shadows beyond the last.
pub(crate) const CASCADE_ENDS: [f32; CASCADES] = [5.0, 14.0, 42.0, 150.0];
/// A cascade starts this far into the one before, which fades into it.
const OVERLAP: f32 = 0.9;
/// How far towards the sun, in metres, something can be and still cast a shadow.
const CASTER_REACH: f32 = 500.0;

/// The layers of one texture, for the sun or for the lamps.
pub(crate) struct ShadowMaps {
    pub(crate) layers: Vec<wgpu::TextureView>,
    pub(crate) all: wgpu::TextureView,
    pub(crate) size: u32,
}

impl ShadowMaps {
    pub(crate) fn new(device: &wgpu::Device, size: u32, count: usize) -> Self {
        let size = size.clamp(64, device.limits().max_texture_dimension_2d);
        let mut descriptor = texture_descriptor("shadow maps", [size; 2], DEPTH);
        descriptor.size.depth_or_array_layers = count as u32;
        descriptor.usage =
            wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
        let texture = device.create_texture(&descriptor);
        let view = |dimension, base_array_layer, array_layer_count| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(dimension),
                base_array_layer,
                array_layer_count,
                ..Default::default()
            })
        };
        let layers =
            (0..count as u32).map(|layer| view(wgpu::TextureViewDimension::D2, layer, Some(1)));
        Self {
            layers: layers.collect(),
            all: view(wgpu::TextureViewDimension::D2Array, 0, None),
            size,
        }
    }
}

/// One shadow map's view for a frame.
pub(crate) struct Cascade {
    pub(crate) shadow_from_relative: Mat4,
    /// The width of a texel, in metres.
    pub(crate) texel: f32,
    /// Holds all that can shade what is visible in this cascade.
    pub(crate) casters: Frustum,
}

/// Gathers the box round what is visible in each slice of a view.
pub(crate) struct ShadowReceivers {
    view: View,
    forward: Vec3,
    corners: [(Vec3, Vec3); CASCADES],
}

fn start(cascade: usize) -> f32 {
    cascade
        .checked_sub(1)
        .map_or(0.0, |before| CASCADE_ENDS[before] * OVERLAP)
}

impl ShadowReceivers {
    pub(crate) fn new(view: &View) -> Self {
        Self {
            view: *view,
            forward: view.forward(),
            corners: [(Vec3::INFINITY, Vec3::NEG_INFINITY); CASCADES],
        }
    }

    #[inline]
    pub(crate) fn add(&mut self, bounds: Aabb) {
        let depth = (bounds.center - self.view.position).dot(self.forward);
        let reach = bounds.half.dot(self.forward.abs());
        for (cascade, (min, max)) in self.corners.iter_mut().enumerate() {
            if depth - reach <= CASCADE_ENDS[cascade] && depth + reach >= start(cascade) {
                (*min, *max) = (min.min(bounds.min()), max.max(bounds.max()));
            }
        }
    }

    /// The cascades for light that travels in `direction`; `None` where there is nothing to shade.
    pub(crate) fn cascades(&self, direction: Vec3, map_size: u32) -> [Option<Cascade>; CASCADES] {
        let world_from_light = View::looking_at(Vec3::ZERO, direction, 1.0).rotation;
        std::array::from_fn(|cascade| self.cascade(cascade, world_from_light, map_size as f32))
    }

    fn cascade(&self, index: usize, world_from_light: Quat, map_size: f32) -> Option<Cascade> {
        let (view, (min, max)) = (&self.view, self.corners[index]);
        if !min.is_finite() {
            return None;
        }
        let light_from_world = Affine3A::from_quat(world_from_light.inverse());
        let (near, far) = (start(index), CASCADE_ENDS[index]);
        let spread = [near, far].map(|depth| view.half_size(depth).length_squared());
        let middle = ((near + far + (spread[1] - spread[0]) / (far - near)) * 0.5).min(far);
        // The border leaves room for snapping and for the filter.
        let radius = ((far - middle).powi(2) + spread[1]).sqrt() * (1.0 + 16.0 / map_size);
        let texel = radius * 2.0 / map_size;
        let center = light_from_world.transform_point3(view.position + self.forward * middle);
        let eye =
            light_from_world.transform_point3(view.position) - (center / texel).round() * texel;
        let sunward = -radius - CASTER_REACH;
        let projection = directx::orthographic(-radius, radius, -radius, radius, sunward, radius);

        let screen = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE];
        let corners = [near, far]
            .into_iter()
            .flat_map(|depth| screen.map(|corner| view.unproject(corner, depth)));
        let slice = Aabb::around(corners.map(|corner| light_from_world.transform_point3(corner)))?;
        let receivers = Aabb::from_min_max(min, max).transformed(&light_from_world);
        let low = world_from_light * (slice.min().max(receivers.min()) - texel * 6.0);
        let high = world_from_light
            * (slice.max().min(receivers.max()) + texel * 6.0 + Vec3::Z * CASTER_REACH);
        let [x, y, z] = Vec3::AXES.map(|axis| world_from_light * axis);
        Some(Cascade {
            shadow_from_relative: projection * Mat4::from_translation(eye) * light_from_world,
            texel,
            casters: Frustum::from_planes([
                (low, x),
                (low, y),
                (low, z),
                (high, -x),
                (high, -y),
                (high, -z),
            ]),
        })
    }
}

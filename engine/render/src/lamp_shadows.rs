//! Shadow maps for the nearest lamps: one for a spot light, and six for a point light.

use glam::camera::rh::proj::directx;
use glam::{Mat4, Vec3};
use tenon_stage::{Frustum, Lamp, Lens, View};

/// `Frame` in `common.wgsl` has as many matrices.
pub(crate) const MAX_LAMP_MAPS: usize = 24;
/// A little over a right angle, which leaves room for the filter.
const FACE_RADIANS: f32 = 1.6;
/// A wider cone is coarse in its middle, and has no shadows beyond this.
const MAX_CONE_RADIANS: f32 = 2.9;

/// One shadow map's view for a frame.
pub(crate) struct LampMap {
    pub(crate) shadow_from_relative: Mat4,
    pub(crate) casters: Frustum,
}

/// Adds a lamp's maps, if it wants them and there is room. Returns the index of the first, and their
/// width a metre away.
pub(crate) fn add_maps(lamp: &Lamp, eye: Vec3, maps: &mut Vec<LampMap>) -> Option<(usize, f32)> {
    const FACES: [Vec3; 6] = [
        Vec3::X,
        Vec3::NEG_X,
        Vec3::Y,
        Vec3::NEG_Y,
        Vec3::Z,
        Vec3::NEG_Z,
    ];
    let (directions, fov_y_radians) = match lamp.cone_radians {
        Some(cone) => (
            std::slice::from_ref(&lamp.direction),
            (cone * 1.02).clamp(0.01, MAX_CONE_RADIANS),
        ),
        None => (&FACES[..], FACE_RADIANS),
    };
    let (first, near, far) = (maps.len(), (lamp.range * 0.1).min(0.05), lamp.range);
    if !lamp.shadows || first + directions.len() > MAX_LAMP_MAPS {
        return None;
    }
    maps.extend(directions.iter().map(|&direction| {
        let (position, lens) = (lamp.position, Lens::Perspective { fov_y_radians });
        let view = View {
            position,
            lens,
            near,
            far,
            ..View::looking_at(Vec3::ZERO, direction, 1.0)
        };
        LampMap {
            shadow_from_relative: directx::perspective(fov_y_radians, 1.0, near, far)
                * Mat4::from_quat(view.rotation.inverse())
                * Mat4::from_translation(eye - position),
            casters: view.frustum(),
        }
    }));
    Some((first, 2.0 * (fov_y_radians * 0.5).tan()))
}

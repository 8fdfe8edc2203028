//! The values that hold for a whole picture.

use glam::{Mat4, Vec3};
use tenon_stage::{Lens, Sky, Sun, View};

use crate::Options;
use crate::layouts::PASS_STRIDE;
use crate::shadows::{CASCADE_ENDS, CASCADES, Cascade};

const MAX_SUNS: usize = 4;

/// `Frame` in `common.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct FrameUniform {
    relative_from_clip: [f32; 16],
    shadow_from_relative: [[f32; 16]; CASCADES],
    cascade_end: [f32; CASCADES],
    cascade_texel: [f32; CASCADES],
    eye: [f32; 3],
    exposure: f32,
    forward: [f32; 3],
    orthographic: u32,
    zenith: [f32; 3],
    ambient: f32,
    horizon: [f32; 3],
    sun_count: u32,
    ground: [f32; 3],
    shadows: u32,
    outline_color: [f32; 3],
    outline_pixels: f32,
    size: [f32; 2],
    grid_reach: f32,
    grid_level: f32,
    suns: [[[f32; 4]; 2]; MAX_SUNS],
}

/// One pass's matrix, padded to where the next may start.
pub(crate) type PassUniform = [f32; PASS_STRIDE as usize / size_of::<f32>()];

/// The frame's values, and the matrices of the view and then of each cascade.
pub(crate) fn uniforms(
    view: &View,
    size: [u32; 2],
    sky: Sky,
    suns: &[Sun],
    cascades: &[Option<Cascade>; CASCADES],
    options: &Options,
) -> (FrameUniform, [PassUniform; 1 + CASCADES]) {
    let clip_from_relative = view.clip_from_view() * Mat4::from_quat(view.rotation.inverse());
    let used = cascades.each_ref().map(Option::as_ref);
    let shadow_from_relative =
        used.map(|it| it.map_or([0.0; 16], |c| c.shadow_from_relative.to_cols_array()));
    // How far away the ground seems, which sets the grid's spacing and reach.
    let altitude = match view.lens {
        Lens::Perspective { .. } => view.position.y.abs(),
        Lens::Orthographic { height } => height,
    };
    let sun = |index| {
        let (towards, color) = suns.get(index).map_or((Vec3::Y, Vec3::ZERO), |sun: &Sun| {
            (-sun.direction, sun.color)
        });
        [towards.extend(0.0).into(), color.extend(0.0).into()]
    };
    let frame = FrameUniform {
        relative_from_clip: (Mat4::from_quat(view.rotation) * view.clip_from_view().inverse())
            .to_cols_array(),
        shadow_from_relative,
        cascade_end: CASCADE_ENDS,
        cascade_texel: used.map(|it| it.map_or(0.0, |c| c.texel)),
        eye: view.position.into(),
        exposure: sky.exposure,
        forward: view.forward().into(),
        orthographic: matches!(view.lens, Lens::Orthographic { .. }).into(),
        zenith: sky.zenith.into(),
        ambient: sky.ambient,
        horizon: sky.horizon.into(),
        sun_count: suns.len().min(MAX_SUNS) as u32,
        ground: sky.ground.into(),
        shadows: cascades.iter().any(Option::is_some).into(),
        outline_color: Vec3::from_slice(&options.outline_color.to_array()).into(),
        outline_pixels: options.outline_pixels,
        size: size.map(|side| side as f32),
        grid_reach: 60.0 + altitude * 25.0,
        grid_level: (altitude / 8.0).log10().max(0.0),
        suns: std::array::from_fn(sun),
    };
    let mut passes: [PassUniform; 1 + CASCADES] = bytemuck::Zeroable::zeroed();
    let matrices = std::iter::once(clip_from_relative.to_cols_array()).chain(shadow_from_relative);
    for (pass, matrix) in passes.iter_mut().zip(matrices) {
        pass[..16].copy_from_slice(&matrix);
    }
    (frame, passes)
}

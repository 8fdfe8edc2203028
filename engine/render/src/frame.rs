//! The values that hold for a whole picture.

use glam::{Mat4, Vec3};
use tenon_stage::{Lens, Stage, StagedEnvironment, Sun, View};

use crate::Options;
use crate::lamp_shadows::MAX_LAMP_MAPS;
use crate::layouts::PASS_STRIDE;
use crate::plan::DrawPlan;
use crate::shadows::{CASCADE_ENDS, CASCADES};

const MAX_SUNS: usize = 4;
/// A shader's `time` starts again after so many seconds, which keeps it precise.
const TIME_PERIOD: f64 = 3600.0;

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
    right: [f32; 3],
    time: f32,
    up: [f32; 3],
    environment: EnvironmentUniform,
    particle_batches: u32,
    padding: u32,
    lamp_shadow_from_relative: [[f32; 16]; MAX_LAMP_MAPS],
}

#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
struct EnvironmentUniform {
    tone_mapping: u32,
    fog_color: [f32; 3],
    fog_density: f32,
    fog_falloff: f32,
    has_panorama: u32,
    sky_intensity: f32,
    sky_rotation: f32,
    bloom_threshold: f32,
    bloom_intensity: f32,
    bloom_spread: f32,
    occlusion_strength: f32,
    occlusion_radius: f32,
    screen_parameters: u32,
}

impl FrameUniform {
    /// For passes that only lay things over a picture.
    pub(crate) fn of_size(size: [u32; 2]) -> Self {
        Self {
            size: size.map(|side| side as f32),
            ..bytemuck::Zeroable::zeroed()
        }
    }
}

impl EnvironmentUniform {
    fn new(environment: &StagedEnvironment, eye: Vec3) -> Self {
        use std::f32::consts::LN_2;
        let it = &environment.settings;
        let mut uniform = Self {
            tone_mapping: it.tone_mapping as u32,
            has_panorama: environment.panorama.is_some().into(),
            sky_intensity: it.sky_intensity.max(0.0),
            sky_rotation: it.sky_rotation_degrees / 360.0,
            screen_parameters: environment.parameters,
            ..Self::default()
        };
        if let Some(fog) = it.fog {
            uniform.fog_color = Vec3::from_slice(&fog.color.to_array()).into();
            uniform.fog_falloff = if fog.falloff > 0.0 {
                LN_2 / fog.falloff.max(0.01)
            } else {
                0.0
            };
            let thinning = ((fog.height - eye.y) * uniform.fog_falloff)
                .clamp(-30.0, 30.0)
                .exp();
            uniform.fog_density = LN_2 / fog.distance.max(0.01) * thinning;
        }
        if let Some(bloom) = it.bloom {
            (uniform.bloom_threshold, uniform.bloom_intensity) =
                (bloom.threshold, bloom.intensity.max(0.0));
            uniform.bloom_spread = 0.3 + 0.6 * bloom.spread.clamp(0.0, 1.0);
        }
        if let Some(occlusion) = it.occlusion {
            (uniform.occlusion_strength, uniform.occlusion_radius) =
                (occlusion.strength, occlusion.radius.max(0.01));
        }
        uniform
    }
}

/// One pass's matrix, padded to where the next may start.
pub(crate) type PassUniform = [f32; PASS_STRIDE as usize / size_of::<f32>()];

/// The frame's values, and the matrices of the view, of each cascade and of each lamp's map.
pub(crate) fn uniforms(
    stage: &Stage,
    view: &View,
    size: [u32; 2],
    plan: &DrawPlan,
    options: &Options,
) -> (FrameUniform, Vec<PassUniform>) {
    let (sky, suns, cascades) = (stage.sky(), &plan.suns, &plan.cascades);
    let of_lamps = plan
        .lamps
        .maps
        .iter()
        .map(|it| it.shadow_from_relative.to_cols_array());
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
        right: (view.rotation * Vec3::X).into(),
        time: (options.effect_preview.unwrap_or(stage.effect_seconds()) % TIME_PERIOD) as f32,
        up: (view.rotation * Vec3::Y).into(),
        environment: (stage.environment()).map_or_else(Default::default, |it| {
            EnvironmentUniform::new(it, view.position)
        }),
        particle_batches: plan.particles.batches.len() as u32,
        padding: 0,
        lamp_shadow_from_relative: std::array::from_fn(|index| {
            of_lamps.clone().nth(index).unwrap_or_default()
        }),
    };
    let matrices = [clip_from_relative.to_cols_array()]
        .into_iter()
        .chain(shadow_from_relative)
        .chain(of_lamps);
    let padded = |matrix: [f32; 16]| std::array::from_fn(|index| matrix[index % 16]);
    (frame, matrices.map(padded).collect())
}

//! Point and spot lights, binned into tiles of the screen so that a pixel shades only those near it.

use glam::{Vec2, Vec3};
use tenon_stage::{Aabb, Lamp, Stage, View};

use crate::lamp_shadows::{LampMap, add_maps};

/// Along each side of the screen. `lighting.wgsl` has the same two constants.
const TILES: usize = 16;
const TILE_WORDS: usize = 8;
/// Of more than this many in view, the nearest shine.
const MAX_LAMPS: usize = TILE_WORDS * 32;

/// `Lamp` in `lighting.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct GpuLamp {
    position: [f32; 3],
    range: f32,
    color: [f32; 3],
    cone_scale: f32,
    direction: [f32; 3],
    cone_offset: f32,
    shadow_map: i32,
    shadow_texel: f32,
    padding: [u32; 2],
}

/// The lamps in view.
pub(crate) struct Lamps {
    pub(crate) all: Vec<GpuLamp>,
    /// For each tile, a bit for each lamp that may reach it.
    pub(crate) tiles: Vec<[u32; TILE_WORDS]>,
    pub(crate) maps: Vec<LampMap>,
}

/// `map_size` is the side of a lamp's shadow map, in texels.
pub(crate) fn gather(stage: &Stage, view: &View, map_size: u32) -> Lamps {
    let mut lamps = stage.lamps(&view.frustum());
    let distance = |lamp: &Lamp| lamp.position.distance_squared(view.position);
    lamps.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    lamps.truncate(MAX_LAMPS);

    let mut tiles = vec![[0; TILE_WORDS]; if lamps.is_empty() { 0 } else { TILES * TILES }];
    for (index, lamp) in lamps.iter().enumerate() {
        let (center, half) = (lamp.position, Vec3::splat(lamp.range));
        let (min, max) = screen_rect(view, Aabb { center, half });
        let tile = |at: f32| ((at * TILES as f32) as usize).min(TILES - 1);
        for row in tile(min.y)..=tile(max.y) {
            for column in tile(min.x)..=tile(max.x) {
                tiles[row * TILES + column][index / 32] |= 1 << (index % 32);
            }
        }
    }
    let mut maps = Vec::new();
    let packed = lamps.iter().map(|lamp| {
        let plain = pack(lamp, view.position);
        add_maps(lamp, view.position, &mut maps).map_or(plain, |(first, width)| GpuLamp {
            shadow_map: first as i32,
            shadow_texel: width / map_size as f32,
            ..plain
        })
    });
    Lamps {
        all: packed.collect(),
        tiles,
        maps,
    }
}

/// The corners of a part of the screen that covers `bounds`: all of it, if they reach past the eye.
pub(crate) fn screen_rect(view: &View, bounds: Aabb) -> (Vec2, Vec2) {
    let grow =
        |(min, max): (Vec2, Vec2), corner| view.project(corner).map(|p| (min.min(p), max.max(p)));
    let mut corners = bounds.corners().into_iter();
    let rect = corners.try_fold((Vec2::ONE, Vec2::ZERO), grow);
    rect.map_or((Vec2::ZERO, Vec2::ONE), |(min, max)| {
        (min.max(Vec2::ZERO), max.min(Vec2::ONE))
    })
}

fn pack(lamp: &Lamp, eye: Vec3) -> GpuLamp {
    // A spot is at full strength over the middle three quarters of its cone.
    let (cone_scale, cone_offset) = lamp.cone_radians.map_or((0.0, 1.0), |cone| {
        let (inner, outer) = ((cone * 0.375).cos(), (cone * 0.5).cos());
        let scale = 1.0 / (inner - outer).max(1e-5);
        (scale, -outer * scale)
    });
    GpuLamp {
        position: (lamp.position - eye).into(),
        range: lamp.range,
        color: lamp.color.into(),
        cone_scale,
        direction: lamp.direction.into(),
        cone_offset,
        shadow_map: -1,
        shadow_texel: 0.0,
        padding: [0; 2],
    }
}

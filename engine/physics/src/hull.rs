//! Convex hulls, in whole numbers. Parry's own start from the platform's `acos`, so they can differ
//! between the editor and the game, and they assert on some degenerate meshes.

use std::collections::BTreeSet;

use rapier3d::parry::utils::point_cloud_support_point_id;
use rapier3d::prelude::{Aabb, Pose, SharedShape};
use tenon_schema::glam::Vec3;

use crate::shapes::{cuboid, usable_size};

/// Steps across the points' box. The product of three fits an `i64`.
const GRID: f32 = 65536.0;

type GridPoint = [i64; 3];
type Face = [u32; 3];

/// The hull of the outermost points, or for points too thin to have one, their box.
pub(crate) fn hull(points: &[Vec3]) -> SharedShape {
    let bounds = Aabb::from_points(points.iter().copied());
    let (center, size) = (bounds.center(), usable_size(bounds.extents()));
    let on_grid = |&point: &Vec3| ((point - center) / size * GRID).round();
    let corners = outermost(&points.iter().map(on_grid).collect::<Vec<_>>());
    let whole = |corner: &Vec3| corner.to_array().map(|number| number as i64);
    let faces = faces(&corners.iter().map(whole).collect::<Vec<_>>());
    let hull = faces.and_then(|mut faces| {
        let off_grid = |&corner: &Vec3| corner / GRID * size + center;
        let mut corners = corners.iter().map(off_grid).collect();
        rapier3d::parry::utils::remove_unused_points(&mut corners, &mut faces);
        SharedShape::convex_mesh(corners, &faces)
    });
    hull.unwrap_or_else(|| {
        SharedShape::compound(vec![(Pose::from_translation(center), cuboid(size))])
    })
}

/// The furthest point in each of 218 directions.
fn outermost(points: &[Vec3]) -> Vec<Vec3> {
    let steps = || (-3_i8..=3).map(f32::from);
    let furthest: BTreeSet<_> = steps()
        .flat_map(|x| steps().flat_map(move |y| steps().map(move |z| Vec3::new(x, y, z))))
        .filter(|direction| direction.abs().max_element() == 3.0)
        .map(|direction| point_cloud_support_point_id(direction, points))
        .collect();
    furthest.into_iter().map(|index| points[index]).collect()
}

/// Adds the points one by one, each in place of the faces that it sees. `None` if they are flat.
fn faces(points: &[GridPoint]) -> Option<Vec<Face>> {
    let from = |a: u32, b: u32| -> GridPoint {
        std::array::from_fn(|axis| points[b as usize][axis] - points[a as usize][axis])
    };
    let normal = |[a, b, c]: Face| -> GridPoint {
        let (u, v) = (from(a, b), from(a, c));
        [(1, 2), (2, 0), (0, 1)].map(|(i, j)| u[i] * v[j] - u[j] * v[i])
    };
    let height = |face: Face, point: u32| -> i64 {
        let (normal, to) = (normal(face), from(face[0], point));
        (0..3).map(|axis| normal[axis] * to[axis]).sum()
    };
    let all = || 0..points.len() as u32;
    let b = all().find(|&b| from(0, b) != [0; 3])?;
    let c = all().find(|&c| normal([0, b, c]) != [0; 3])?;
    let apex = all().find(|&point| height([0, b, c], point) != 0)?;
    let mut faces = vec![[0, b, c], [0, c, b]];
    for point in std::iter::once(apex).chain(all()) {
        let seen = faces.extract_if(.., |face| height(*face, point) > 0);
        let edges = BTreeSet::from_iter(seen.flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]));
        let horizon = edges.iter().filter(|&&(a, b)| !edges.contains(&(b, a)));
        faces.extend(horizon.map(|&(a, b)| [a, b, point]));
    }
    Some(faces)
}

//! A body's centre of mass and inertia. Parry finds principal axes with the platform's `acos` and
//! `cos`, which differ between the editor and the game, so this does that with square roots alone.

use rapier3d::parry::shape::ConvexPolyhedron;
use rapier3d::prelude::{MassProperties, Pose, SharedShape};
use tenon_schema::glam::{Mat3, Quat, Vec3};

/// A solid of density one.
struct MassDistribution {
    volume: f32,
    center: Vec3,
    /// About its centre.
    inertia: Mat3,
}

/// A shape with its pose on a body built in. Rapier adds up a body's colliders, and would find the
/// axes again for any that is off the origin, even with no mass.
pub(crate) fn placed(shape: &SharedShape, pose: Pose) -> SharedShape {
    if pose == Pose::IDENTITY {
        return shape.clone();
    }
    let (own, inner) = unwrapped(shape);
    SharedShape::compound(vec![(pose * own, inner.clone())])
}

/// Every compound here holds one shape.
fn unwrapped(shape: &SharedShape) -> (Pose, &SharedShape) {
    let inner = shape.as_compound().and_then(|it| it.shapes().first());
    inner.map_or((Pose::IDENTITY, shape), |(pose, inner)| (*pose, inner))
}

/// `mass`, spread evenly through some shapes. With none, it turns like a ball a metre wide.
pub(crate) fn spread<'a>(
    mass: f32,
    shapes: impl Iterator<Item = &'a SharedShape>,
) -> MassProperties {
    let solids: Vec<_> = shapes.map(mass_distribution).collect();
    let volume: f32 = solids.iter().map(|it| it.volume).sum();
    let center: Vec3 = (solids.iter().map(|it| it.center * (it.volume / volume))).sum();
    let about_center = |it: &MassDistribution| {
        let arm = it.center - center;
        it.inertia + inertia_of(outer(arm) * it.volume)
    };
    let inertia: Mat3 = solids.iter().map(about_center).sum();
    let (moments, axes) = principal(inertia / volume);
    if !(center.is_finite() && moments.is_finite() && axes.is_finite()) {
        return MassProperties::new(Vec3::ZERO, mass, Vec3::splat(mass * 0.1));
    }
    // A needle would spin without bound about its length.
    let moments = moments.max(Vec3::splat(moments.max_element() * 1e-4));
    MassProperties::with_principal_inertia_frame(center, mass, moments * mass, axes)
}

fn mass_distribution(shape: &SharedShape) -> MassDistribution {
    let (pose, shape) = unwrapped(shape);
    let own = if let Some(hull) = shape.as_convex_polyhedron() {
        hull_mass_distribution(hull)
    } else {
        let known = shape.mass_properties(1.0);
        MassDistribution {
            volume: known.mass(),
            center: known.local_com,
            inertia: known.reconstruct_inertia_matrix(),
        }
    };
    let turn = Mat3::from_quat(pose.rotation);
    MassDistribution {
        center: pose * own.center,
        inertia: turn * own.inertia * turn.transpose(),
        ..own
    }
}

/// Sums the tetrahedra from one corner to each triangle.
fn hull_mass_distribution(hull: &ConvexPolyhedron) -> MassDistribution {
    let (points, triangles) = hull.to_trimesh();
    let (mut volume, mut first, mut second) = (0.0, Vec3::ZERO, Mat3::ZERO);
    for triangle in triangles {
        let [a, b, c] = triangle.map(|corner| points[corner as usize] - points[0]);
        let (own, sum) = (a.dot(b.cross(c)).abs() / 6.0, a + b + c);
        volume += own;
        first += sum * (own / 4.0);
        second += (outer(a) + outer(b) + outer(c) + outer(sum)) * (own / 20.0);
    }
    let center = first / volume;
    MassDistribution {
        volume,
        center: center + points[0],
        inertia: inertia_of(second - outer(center) * volume),
    }
}

fn outer(vector: Vec3) -> Mat3 {
    Mat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

fn inertia_of(second_moments: Mat3) -> Mat3 {
    let trace = second_moments.diagonal().element_sum();
    Mat3::IDENTITY * trace - second_moments
}

/// The moments about the principal axes, and those axes, by Jacobi's rotations.
fn principal(mut inertia: Mat3) -> (Vec3, Quat) {
    let mut axes = Mat3::IDENTITY;
    for (p, q) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(15) {
        let (first, second, across) = (inertia.col(p)[p], inertia.col(q)[q], inertia.col(p)[q]);
        if across.abs() <= (first + second) * 1e-6 {
            continue;
        }
        let cot_twice = (second - first) / (2.0 * across);
        let tan = cot_twice.signum() / (cot_twice.abs() + (cot_twice * cot_twice + 1.0).sqrt());
        let cos = (tan * tan + 1.0).sqrt().recip();
        let mut turn = Mat3::IDENTITY;
        (turn.col_mut(p)[p], turn.col_mut(p)[q]) = (cos, -tan * cos);
        (turn.col_mut(q)[p], turn.col_mut(q)[q]) = (tan * cos, cos);
        inertia = turn.transpose() * inertia * turn;
        axes *= turn;
    }
    (inertia.diagonal(), Quat::from_mat3(&axes).normalize())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hull::hull;

    #[test]
    fn halves_and_a_hull_weigh_like_the_box_that_they_make() {
        let (size, turn) = (Vec3::new(1.0, 2.0, 3.0), Quat::from_scaled_axis(Vec3::ONE));
        let pose = Pose::from_parts(Vec3::X * 5.0, turn);
        let mut expected = MassProperties::from_cuboid(1.0, size).transform_by(&pose);
        expected.set_mass(7.0, true);
        let half = SharedShape::cuboid(0.5, 2.0, 3.0);
        let halves = [-0.5, 0.5].map(|x| placed(&half, pose * Pose::from_translation(Vec3::X * x)));
        let corners = rapier3d::prelude::Aabb::new(-size, size).vertices();
        let whole = hull(&corners);
        for found in [
            spread(7.0, halves.iter()),
            spread(7.0, [placed(&whole, pose)].iter()),
        ] {
            assert!(found.local_com.abs_diff_eq(expected.local_com, 1e-4));
            let [found, expected] = [found, expected].map(|it| it.reconstruct_inertia_matrix());
            assert!(found.abs_diff_eq(expected, 1e-3), "{found} {expected}");
        }
    }
}

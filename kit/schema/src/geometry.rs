//! Meshes that plugins generate.

use std::fmt;

use glam::{Vec2, Vec3};

/// A triangle mesh in an entity's own space.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let floor = Geometry::surface(8, 8, |u, v| (vec3(u, 0.0, -v), Vec3::Y));
/// assert_eq!(floor.validate(), Ok(()));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Geometry {
    /// The corners.
    pub positions: Vec<Vec3>,
    /// One for each position, or none to have them computed.
    pub normals: Vec<Vec3>,
    /// One for each position, or none.
    pub uvs: Vec<Vec2>,
    /// Three for each triangle, anticlockwise seen from outside.
    pub indices: Vec<u32>,
}

/// Why a [`Geometry`] cannot be drawn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GeometryError {
    /// It has more than [`Geometry::MAX_VERTICES`] positions or [`Geometry::MAX_INDICES`] indices.
    TooLarge,
    /// The count of indices is no multiple of three.
    PartialTriangle(usize),
    /// An index is past the last position.
    BadIndex(u32, usize),
    /// The named list is neither empty nor as long as the positions.
    WrongLength(&'static str),
    /// An item of the named list is NaN or infinite.
    NotFinite(&'static str, usize),
}

impl Geometry {
    /// The most positions that a mesh may have.
    pub const MAX_VERTICES: usize = 4_000_000;
    /// The most indices, which is enough for a grid of the most positions.
    pub const MAX_INDICES: usize = 6 * Self::MAX_VERTICES;

    /// A surface of `columns` by `rows` quads. `point` maps `u` and `v`, from 0 to 1, to a position
    /// and its normal. Seen from outside, `u` runs to the right and `v` upwards.
    pub fn surface(
        columns: u32,
        rows: u32,
        mut point: impl FnMut(f32, f32) -> (Vec3, Vec3),
    ) -> Self {
        let mut mesh = Self::default();
        for row in 0..=rows {
            for column in 0..=columns {
                let uv = Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32);
                let (position, normal) = point(uv.x, uv.y);
                let here = mesh.positions.len() as u32;
                mesh.positions.push(position);
                mesh.normals.push(normal);
                mesh.uvs.push(uv);
                if row < rows && column < columns {
                    let above = here + columns + 1;
                    mesh.indices
                        .extend([here, here + 1, above + 1, here, above + 1, above]);
                }
            }
        }
        mesh
    }

    /// Checks that it can be drawn.
    pub fn validate(&self) -> Result<(), GeometryError> {
        let count = self.positions.len();
        if count > Self::MAX_VERTICES || self.indices.len() > Self::MAX_INDICES {
            return Err(GeometryError::TooLarge);
        }
        if !self.indices.len().is_multiple_of(3) {
            return Err(GeometryError::PartialTriangle(self.indices.len()));
        }
        if let Some(&index) = self.indices.iter().find(|&&index| index as usize >= count) {
            return Err(GeometryError::BadIndex(index, count));
        }
        let check = |list, len, first_bad: Option<usize>| {
            if len != 0 && len != count {
                return Err(GeometryError::WrongLength(list));
            }
            first_bad.map_or(Ok(()), |index| Err(GeometryError::NotFinite(list, index)))
        };
        let first_bad = |list: &[Vec3]| list.iter().position(|it| !it.is_finite());
        check("positions", count, first_bad(&self.positions))?;
        check("normals", self.normals.len(), first_bad(&self.normals))?;
        let first_bad_uv = self.uvs.iter().position(|uv| !uv.is_finite());
        check("uvs", self.uvs.len(), first_bad_uv)
    }
}

impl fmt::Display for GeometryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => write!(
                f,
                "it is larger than {} vertices or {} triangles",
                Geometry::MAX_VERTICES,
                Geometry::MAX_INDICES / 3
            ),
            Self::PartialTriangle(count) => {
                write!(f, "{count} indices make no whole number of triangles")
            }
            Self::BadIndex(index, count) => {
                write!(f, "index {index} is past its {count} positions")
            }
            Self::WrongLength(list) => {
                write!(f, "`{list}` must be empty or as long as `positions`")
            }
            Self::NotFinite(list, index) => write!(f, "`{list}[{index}]` is NaN or infinite"),
        }
    }
}

impl std::error::Error for GeometryError {}

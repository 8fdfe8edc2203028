//! Models: meshes with their surfaces, placed in a tree of nodes.

use std::sync::{Arc, LazyLock};

use glam::{Affine2, Affine3A, Vec3, Vec4};
use tenon_schema::Ray;

use crate::{Aabb, MeshData, NodeTree, Texture, TriangleHit, primitive_mesh};

/// Everything that one entity draws.
#[derive(Debug)]
pub struct Model {
    tree: Arc<NodeTree>,
    parts: Vec<ModelPart>,
    bounds: Aabb,
}

/// One mesh with one surface.
#[derive(Clone, Debug)]
pub struct ModelPart {
    /// The triangles.
    pub mesh: Arc<MeshData>,
    /// How they look.
    pub surface: Surface,
    /// Their place in the model, through all of their node's ancestors.
    pub model_from_part: Affine3A,
    /// The index of the node that holds them.
    pub node: Option<usize>,
    /// Which of a pose's [materials](crate::Pose::materials) it has, in place of its entity's.
    pub node_material: Option<usize>,
}

impl Model {
    /// A model of `parts`, less those that have no triangles.
    pub fn new(tree: Arc<NodeTree>, mut parts: Vec<ModelPart>) -> Self {
        parts.retain(|part| !part.mesh.indices().is_empty());
        let boxes = parts
            .iter()
            .map(|part| part.mesh.bounds().transformed(&part.model_from_part));
        Self {
            bounds: boxes.reduce(Aabb::union).unwrap_or_default(),
            tree,
            parts,
        }
    }

    /// A model of one mesh.
    pub fn of_mesh(mesh: Arc<MeshData>, surface: Surface) -> Self {
        let part = ModelPart {
            mesh,
            surface,
            model_from_part: Affine3A::IDENTITY,
            node: None,
            node_material: None,
        };
        Self::new(Arc::default(), vec![part])
    }

    /// The checked magenta cube that stands in for what cannot be loaded.
    pub fn placeholder() -> Arc<Self> {
        static CUBE: LazyLock<Arc<Model>> = LazyLock::new(|| {
            let mut surface = Surface::default();
            surface.maps.color = Some(TextureMap::new(Texture::placeholder()));
            let cube = primitive_mesh(tenon_schema::Primitive::Cube);
            Arc::new(Model::of_mesh(cube, surface))
        });
        CUBE.clone()
    }

    /// Its nodes.
    pub fn tree(&self) -> &Arc<NodeTree> {
        &self.tree
    }

    /// What there is to draw.
    pub fn parts(&self) -> &[ModelPart] {
        &self.parts
    }

    /// The box round all parts.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// The nearest visible triangle within `limit` of the model placed at `world_from_model`. The
    /// normal is in world space and faces the ray.
    pub fn raycast(
        &self,
        world_from_model: &Affine3A,
        ray: Ray,
        mut limit: f32,
    ) -> Option<TriangleHit> {
        let mut nearest = None;
        for part in &self.parts {
            let part_from_world = invertible(*world_from_model * part.model_from_part).inverse();
            // Its direction is not normalised, so that distances stay in the world's units.
            let in_part = Ray {
                origin: part_from_world.transform_point3(ray.origin),
                direction: part_from_world.transform_vector3(ray.direction),
            };
            if let Some(hit) = part.mesh.raycast(in_part, limit, part.surface.double_sided) {
                let world_from_normal = part_from_world.matrix3.transpose();
                let normal = world_from_normal.mul_vec3(hit.normal).normalize_or_zero();
                limit = hit.distance;
                nearest = Some(TriangleHit {
                    distance: limit,
                    normal: normal * -normal.dot(ray.direction).signum(),
                });
            }
        }
        nearest
    }
}

/// Gives a little thickness to what is scaled flat along one axis, as it can still be seen.
fn invertible(mut transform: Affine3A) -> Affine3A {
    let axes = &mut transform.matrix3;
    for axis in 0..3 {
        if axes.col(axis) == glam::Vec3A::ZERO {
            let across = axes.col((axis + 1) % 3).cross(axes.col((axis + 2) % 3));
            *axes.col_mut(axis) = across.normalize_or_zero() * 1e-4;
        }
    }
    transform
}

/// A metallic-roughness material, as glTF defines it. Colours are linear.
#[derive(Clone, Debug)]
pub struct Surface {
    /// The base colour and opacity.
    pub color: Vec4,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// 0 for a mirror, 1 for matt.
    pub roughness: f32,
    /// The light that it gives off.
    pub emissive: Vec3,
    /// How strongly the normal map bends normals.
    pub normal_scale: f32,
    /// How strongly the occlusion map darkens ambient light.
    pub occlusion_strength: f32,
    /// What opacity means.
    pub alpha: Alpha,
    /// Whether the back of a triangle is drawn.
    pub double_sided: bool,
    /// Whether the base colour is shown as it is, with no lighting.
    pub unlit: bool,
    /// The textures that multiply the values above.
    pub maps: TextureMaps,
    /// A camera whose picture takes the place of the colour texture's.
    pub camera: Option<tenon_schema::Entity>,
    /// The author's own code for it.
    pub shader: Option<crate::SurfaceShader>,
    /// How its mesh becomes pixels.
    pub placing: Placing,
}

/// How a mesh becomes pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Placing {
    /// As its triangles.
    #[default]
    Mesh,
    /// Likewise, perhaps turned to the camera. It shows one frame, and nothing of those around it.
    Sprite(tenon_schema::Billboard),
    /// It is a unit cube, and colours what is inside it.
    Decal,
}

impl Default for Surface {
    fn default() -> Self {
        Self {
            color: Vec4::ONE,
            metallic: 0.0,
            roughness: 0.6,
            emissive: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha: Alpha::Opaque,
            double_sided: false,
            unlit: false,
            maps: TextureMaps::default(),
            camera: None,
            shader: None,
            placing: Placing::Mesh,
        }
    }
}

/// What a surface's opacity means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    /// Nothing.
    Opaque,
    /// There is a hole wherever it is below this.
    Cutout(f32),
    /// What lies behind shows through.
    Blend,
    /// Its light is added to what is behind it.
    Additive,
}

/// The textures of a surface.
#[derive(Clone, Debug, Default)]
pub struct TextureMaps {
    /// sRGB colour and opacity.
    pub color: Option<TextureMap>,
    /// Roughness in green, metalness in blue.
    pub metallic_roughness: Option<TextureMap>,
    /// Tangent-space normals, with green pointing up the image.
    pub normal: Option<TextureMap>,
    /// Ambient occlusion in red.
    pub occlusion: Option<TextureMap>,
    /// sRGB emission.
    pub emissive: Option<TextureMap>,
}

/// A texture, and how it is laid on a mesh.
#[derive(Clone, Debug)]
pub struct TextureMap {
    /// The image.
    pub texture: Arc<Texture>,
    /// How it is read.
    pub sampling: Sampling,
    /// Whether it follows the mesh's second set of coordinates.
    pub second_uv: bool,
    /// Moves the mesh's coordinates.
    pub image_from_uv: Affine2,
}

impl TextureMap {
    /// The texture, smooth and repeating, on the first coordinates.
    pub fn new(texture: Arc<Texture>) -> Self {
        Self {
            texture,
            sampling: Sampling::default(),
            second_uv: false,
            image_from_uv: Affine2::IDENTITY,
        }
    }
}

/// How a texture is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampling {
    /// What lies beyond its edges, along u and v.
    pub wrap: [Wrap; 2],
    /// Whether enlarged texels stay square.
    pub pixelated: bool,
    /// Whether it has several pictures, which an anisotropic filter would run together.
    pub is_atlas: bool,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// Its reflection.
    Mirror,
    /// The edge's colour.
    Clamp,
}

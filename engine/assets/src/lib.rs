//! Meshes, models, clips and textures, and the store that loads them in the background. Needs no GPU.
//!
//! ```
//! use glam::Vec3;
//! use tenon_assets::primitive_mesh;
//! use tenon_schema::{Primitive, Ray};
//!
//! let ray = Ray { origin: Vec3::new(0.0, 0.0, 2.0), direction: Vec3::NEG_Z };
//! let hit = primitive_mesh(Primitive::Cube).raycast(ray, f32::INFINITY, false).unwrap();
//! assert_eq!((hit.distance, hit.normal), (1.5, Vec3::Z));
//! ```

mod bounds;
mod budget;
mod clip;
mod error;
mod files;
mod import;
mod loader;
mod mesh;
mod model;
mod morph;
mod nodes;
mod panorama;
mod pose;
mod raycast;
mod shader;
mod shapes;
mod skin;
mod store;
mod texture;

pub use bounds::Aabb;
pub use budget::MAX_ASSET_BYTES;
pub use clip::{BoundClip, Clip, Clips};
pub use error::{AssetError, AssetErrorCause, ClipError, MeshError};
pub use files::{AssetFiles, normalize};
pub use loader::{AssetLoader, AssetReader};
pub use mesh::{MeshData, Vertex};
pub use model::{
    Alpha, Model, ModelPart, Placing, Sampling, Surface, TextureMap, TextureMaps, Wrap,
};
pub use morph::{MorphOffset, MorphTargets};
pub use nodes::{Node, NodeTree};
pub use panorama::Panorama;
pub use pose::{NodeChange, Pose, Sample, with_offset};
pub use raycast::TriangleHit;
pub use shader::{Shader, SurfaceShader};
pub use shapes::primitive_mesh;
pub use skin::{Influence, Skin};
pub use store::Assets;
pub use texture::Texture;

//! Reads glTF and GLB files into models and clips.

mod accessor;
#[cfg(test)]
mod clip_tests;
mod clips;
mod geometry;
mod skin;
mod surface;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use glam::Affine3A;

use self::tree::Tree;
use crate::files::normalize;
use crate::texture::SharedTextures;
use crate::{AssetError, Cause, Clips, Files, MeshData, Model, Part, Texture};

/// Extensions that a file may require. Material and light extensions are let through as well,
/// since a model is still recognisable without them.
const EXTENSIONS: [&str; 2] = ["KHR_texture_transform", "KHR_mesh_quantization"];

/// The loading of one asset, and what it came across.
pub(crate) struct Load<'a> {
    pub(crate) files: &'a dyn Files,
    pub(crate) textures: &'a SharedTextures,
    /// Every file that it tried to read.
    pub(crate) inputs: Vec<String>,
    pub(crate) problems: Vec<AssetError>,
}

impl<'a> Load<'a> {
    pub(crate) fn new(files: &'a dyn Files, textures: &'a SharedTextures) -> Self {
        Self {
            files,
            textures,
            inputs: Vec::new(),
            problems: Vec::new(),
        }
    }

    /// The glTF parser panics on some corrupt files.
    pub(crate) fn guarded<T>(
        &mut self,
        load: impl FnOnce(&mut Self) -> Result<T, Cause>,
    ) -> Result<T, Cause> {
        catch_unwind(AssertUnwindSafe(|| load(self)))
            .unwrap_or_else(|_| Err(malformed("the file is corrupt")))
    }

    pub(crate) fn texture(&mut self, path: &str) -> Result<Arc<Texture>, Cause> {
        let bytes = self.read(path)?;
        self.textures.decode(&bytes)
    }

    pub(crate) fn model(&mut self, path: &str) -> Result<Model, Cause> {
        let path = normalize("", path)?;
        let (document, buffers) = self.document(&path)?;
        Import {
            load: self,
            path: &path,
            document: &document,
            buffers: &buffers,
            images: HashMap::new(),
        }
        .model()
    }

    pub(crate) fn clips(&mut self, path: &str) -> Result<Clips, Cause> {
        let (document, buffers) = self.document(&normalize("", path)?)?;
        clips::read(&document, &buffers)
    }

    /// A file and its buffers.
    fn document(&mut self, path: &str) -> Result<(gltf::Document, Vec<Vec<u8>>), Cause> {
        let gltf::Gltf { document, mut blob } =
            gltf::Gltf::from_slice_without_validation(&self.read(path)?)?;
        let mut json = document.into_json();
        for name in std::mem::take(&mut json.extensions_required) {
            let cosmetic = name.starts_with("KHR_materials_") || name.starts_with("KHR_lights_");
            if !cosmetic && !EXTENSIONS.contains(&name.as_str()) {
                return Err(Cause::Extension(name));
            }
        }
        let document = gltf::Document::from_json(json)?;
        let buffers = document.buffers().map(|buffer| match buffer.source() {
            gltf::buffer::Source::Bin => blob
                .take()
                .ok_or_else(|| malformed("its binary chunk is missing")),
            gltf::buffer::Source::Uri(uri) => match self.uri(path, uri) {
                Ok((_, bytes)) => Ok(bytes),
                Err(error) => Err(Cause::Buffer(Box::new(error))),
            },
        });
        let buffers = buffers.collect::<Result<Vec<_>, _>>()?;
        Ok((document, buffers))
    }

    fn read(&mut self, path: &str) -> Result<Vec<u8>, Cause> {
        let path = normalize("", path)?;
        let bytes = self.files.read(&path);
        self.inputs.push(path);
        Ok(bytes?)
    }

    /// The bytes that a URI in the file `from` stands for, and the file that holds them.
    fn uri(&mut self, from: &str, uri: &str) -> Result<(String, Vec<u8>), AssetError> {
        let here = |cause| AssetError {
            path: from.to_owned(),
            cause,
        };
        if let Ok(data) = data_url::DataUrl::process(uri) {
            let (bytes, _) = data
                .decode_to_vec()
                .map_err(|_| here(malformed("a data URI is not valid base64")))?;
            return Ok((from.to_owned(), bytes));
        }
        let decoded = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        let path = normalize(from, &decoded).map_err(here)?;
        match self.read(&path) {
            Ok(bytes) => Ok((path, bytes)),
            Err(cause) => Err(AssetError { path, cause }),
        }
    }
}

fn malformed(message: impl Into<String>) -> Cause {
    Cause::Malformed(message.into())
}

/// A parsed file on its way to being a model.
struct Import<'a, 'b> {
    load: &'a mut Load<'b>,
    path: &'a str,
    document: &'a gltf::Document,
    buffers: &'a [Vec<u8>],
    images: HashMap<usize, Arc<Texture>>,
}

impl Import<'_, '_> {
    fn model(mut self) -> Result<Model, Cause> {
        let tree = Tree::of(self.document)?;
        let mut parts = Vec::new();
        let mut shared: HashMap<(usize, usize), Arc<MeshData>> = HashMap::new();
        for (index, node) in tree.sources.iter().enumerate() {
            let Some(source) = node.mesh() else { continue };
            let joints = node
                .skin()
                .map(|skin| skin::joints(&skin, &tree, self.buffers))
                .transpose()?;
            let weights = node.weights().or(source.weights()).unwrap_or_default();
            for primitive in source.primitives() {
                let joints = joints
                    .as_deref()
                    .filter(|_| primitive.get(&gltf::Semantic::Joints(0)).is_some());
                let read = || {
                    geometry::mesh(&primitive, weights, joints, &tree.placed, self.buffers)
                        .map(Arc::new)
                };
                let key = (source.index(), primitive.index());
                let mesh = if joints.is_some() || node.weights().is_some() {
                    read()?
                } else if let Some(mesh) = shared.get(&key) {
                    mesh.clone()
                } else {
                    shared.entry(key).insert_entry(read()?).get().clone()
                };
                // Joints alone place a skinned mesh.
                let model_from_part = if joints.is_some() {
                    Affine3A::IDENTITY
                } else {
                    tree.placed[index]
                };
                parts.push(Part {
                    mesh,
                    surface: self.surface(&primitive.material()),
                    model_from_part,
                    node: Some(index),
                });
            }
        }
        let model = Model::new(tree.nodes, parts);
        if model.parts().is_empty() {
            return Err(malformed("its scene has no triangles"));
        }
        Ok(model)
    }
}

//! Reads glTF and GLB files into models.

mod accessor;
mod geometry;
mod surface;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, Mat4};

use crate::files::normalize;
use crate::texture::SharedTextures;
use crate::{AssetError, Cause, Files, MeshData, Model, Node, Part, Texture};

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

impl Load<'_> {
    pub(crate) fn texture(&mut self, path: &str) -> Result<Arc<Texture>, Cause> {
        let bytes = self.read(path)?;
        self.textures.decode(&bytes)
    }

    pub(crate) fn model(&mut self, path: &str) -> Result<Model, Cause> {
        let path = normalize("", path)?;
        let gltf::Gltf { document, mut blob } =
            gltf::Gltf::from_slice_without_validation(&self.read(&path)?)?;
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
            gltf::buffer::Source::Uri(uri) => match self.uri(&path, uri) {
                Ok((_, bytes)) => Ok(bytes),
                Err(error) => Err(Cause::Buffer(Box::new(error))),
            },
        });
        let buffers = buffers.collect::<Result<Vec<_>, _>>()?;
        Import {
            load: self,
            path: &path,
            document: &document,
            buffers: &buffers,
            images: HashMap::new(),
        }
        .model()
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

impl<'a> Import<'a, '_> {
    fn model(mut self) -> Result<Model, Cause> {
        let (mut nodes, mut holders) = (Vec::new(), Vec::new());
        let mut placed: Vec<Option<Affine3A>> = vec![None; self.document.nodes().len()];
        let mut pending: Vec<_> = self
            .roots()
            .into_iter()
            .rev()
            .map(|node| (node, None, Affine3A::IDENTITY))
            .collect();
        while let Some((node, parent, model_from_parent)) = pending.pop() {
            let parent_from_node =
                Affine3A::from_mat4(Mat4::from_cols_array_2d(&node.transform().matrix()));
            let model_from_node = model_from_parent * parent_from_node;
            if placed[node.index()].replace(model_from_node).is_some() {
                return Err(malformed(format!(
                    "node {} appears twice in the node tree",
                    node.index()
                )));
            }
            if !model_from_node.is_finite() {
                return Err(malformed(format!(
                    "the transform of node {} is not finite",
                    node.index()
                )));
            }
            let children: Vec<_> = node.children().collect();
            pending.extend(
                children
                    .into_iter()
                    .rev()
                    .map(|child| (child, Some(nodes.len()), model_from_node)),
            );
            nodes.push(Node {
                name: node.name().unwrap_or_default().to_owned(),
                parent,
                parent_from_node,
            });
            holders.push((node, model_from_node));
        }

        let mut parts = Vec::new();
        let mut shared: HashMap<(usize, usize), Arc<MeshData>> = HashMap::new();
        for (index, (node, model_from_node)) in holders.into_iter().enumerate() {
            let Some(source) = node.mesh() else { continue };
            let joints = node
                .skin()
                .map(|skin| geometry::joints(&skin, &placed, self.buffers))
                .transpose()?;
            let weights = node.weights().or(source.weights()).unwrap_or_default();
            for primitive in source.primitives() {
                let joints = joints
                    .as_deref()
                    .filter(|_| primitive.get(&gltf::Semantic::Joints(0)).is_some());
                let read =
                    || geometry::mesh(&primitive, weights, joints, self.buffers).map(Arc::new);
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
                    model_from_node
                };
                parts.push(Part {
                    mesh,
                    surface: self.surface(&primitive.material()),
                    model_from_part,
                    node: Some(index),
                });
            }
        }
        let model = Model::new(nodes, parts);
        if model.parts().is_empty() {
            return Err(malformed("its scene has no triangles"));
        }
        Ok(model)
    }

    /// The top nodes of the default scene, or of the whole file where it has no scene.
    fn roots(&self) -> Vec<gltf::Node<'a>> {
        let document = self.document;
        if let Some(scene) = document
            .default_scene()
            .or_else(|| document.scenes().next())
        {
            return scene.nodes().collect();
        }
        let mut is_child = vec![false; document.nodes().len()];
        for child in document.nodes().flat_map(|node| node.children()) {
            is_child[child.index()] = true;
        }
        document
            .nodes()
            .filter(|node| !is_child[node.index()])
            .collect()
    }
}

//! Reads glTF and GLB files into models and clips.

mod accessor;
#[cfg(test)]
mod clip_tests;
mod clips;
mod geometry;
mod morph;
#[cfg(test)]
mod node_tests;
mod parse;
mod skin;
#[cfg(test)]
mod spec_tests;
mod surface;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use glam::Affine3A;

use self::accessor::Buffers;
use self::parse::ParsedFile;
use self::tree::SceneNodes;
use crate::budget::{AssetBudget, Reservation};
use crate::files::normalize;
use crate::texture::SharedTextures;
use crate::{
    AssetError, AssetErrorCause, AssetFiles, Clips, MeshData, Model, ModelPart, NodeTree, Texture,
};

/// What a part counts as, with its surface and the GPU's copy of that.
const PART_BYTES: u64 = 2048;
/// The triangles that one model may draw. Its nodes can show a mesh any number of times.
const MAX_DRAWN_TRIANGLES: usize = 250_000_000;

/// The loading of one asset, and what it came across.
pub(crate) struct AssetLoad<'a> {
    pub(crate) files: &'a dyn AssetFiles,
    pub(crate) textures: &'a SharedTextures,
    /// Every file that it tried to read.
    pub(crate) inputs: Vec<String>,
    pub(crate) problems: Vec<AssetError>,
    /// For the asset that it makes.
    pub(crate) memory: Reservation,
    /// For the files that it reads.
    file_memory: Reservation,
}

impl<'a> AssetLoad<'a> {
    pub(crate) fn new(
        files: &'a dyn AssetFiles,
        textures: &'a SharedTextures,
        budget: &AssetBudget,
    ) -> Self {
        Self {
            files,
            textures,
            inputs: Vec::new(),
            problems: Vec::new(),
            memory: budget.reservation(),
            file_memory: budget.reservation(),
        }
    }

    /// The glTF parser panics on some corrupt files.
    pub(crate) fn guarded<T>(
        &mut self,
        load: impl FnOnce(&mut Self) -> Result<T, AssetErrorCause>,
    ) -> Result<T, AssetErrorCause> {
        catch_unwind(AssertUnwindSafe(|| load(self)))
            .unwrap_or_else(|_| Err(malformed("the file is corrupt")))
    }

    pub(crate) fn texture(&mut self, path: &str) -> Result<Arc<Texture>, AssetErrorCause> {
        let bytes = self.read(path)?;
        self.decode(&bytes)
    }

    fn decode(&mut self, image: &[u8]) -> Result<Arc<Texture>, AssetErrorCause> {
        self.textures.decode(image, &mut self.memory)
    }

    pub(crate) fn model(&mut self, path: &str) -> Result<Model, AssetErrorCause> {
        let path = normalize("", path)?;
        let (file, buffers) = self.document(&path)?;
        Import {
            load: self,
            path: &path,
            document: &file.document,
            buffers: &buffers,
            images: HashMap::new(),
            second_uv_set: None,
        }
        .model(SceneNodes::of(&file)?)
    }

    pub(crate) fn clips(&mut self, path: &str) -> Result<Clips, AssetErrorCause> {
        let (file, buffers) = self.document(&normalize("", path)?)?;
        clips::read(&file, &buffers, &mut self.memory)
    }

    pub(crate) fn nodes(&mut self, path: &str) -> Result<NodeTree, AssetErrorCause> {
        let (file, _) = parse::parse(&self.read(path)?)?;
        Ok(SceneNodes::of(&file)?.nodes)
    }

    /// A file and its buffers.
    fn document(&mut self, path: &str) -> Result<(ParsedFile, Buffers), AssetErrorCause> {
        let bytes = self.read(path)?;
        let (file, binary) = parse::parse(&bytes)?;
        let buffers = file.document.buffers().map(|buffer| match buffer.source() {
            // Only the first can be the binary chunk. Others with no URI are for extensions.
            gltf::buffer::Source::Bin if buffer.index() > 0 => Ok(Vec::new()),
            gltf::buffer::Source::Bin => Ok(binary.unwrap_or_default().to_vec()),
            gltf::buffer::Source::Uri(uri) => match self.uri(path, uri) {
                Ok((_, bytes)) => Ok(bytes),
                Err(error) => Err(AssetErrorCause::Buffer(Box::new(error))),
            },
        });
        let buffers = buffers.collect::<Result<Vec<_>, _>>()?;
        Ok((file, Buffers::new(buffers)))
    }

    pub(crate) fn read(&mut self, path: &str) -> Result<Vec<u8>, AssetErrorCause> {
        let path = normalize("", path)?;
        let bytes = self.files.read(&path);
        self.inputs.push(path);
        let bytes = bytes?;
        self.file_memory.grow(bytes.len() as u64)?;
        Ok(bytes)
    }

    /// The bytes that a URI in the file `from` stands for, and the file that holds them.
    fn uri(&mut self, from: &str, uri: &str) -> Result<(String, Vec<u8>), AssetError> {
        if let Ok(data) = data_url::DataUrl::process(uri) {
            let invalid = |_| malformed("a data URI is not valid base64").in_file(from);
            let (bytes, _) = data.decode_to_vec().map_err(invalid)?;
            return Ok((from.to_owned(), bytes));
        }
        let decoded = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        let path = normalize(from, &decoded).map_err(|cause| cause.in_file(from))?;
        let bytes = self.read(&path).map_err(|cause| cause.in_file(&path))?;
        Ok((path, bytes))
    }
}

fn malformed(message: impl Into<String>) -> AssetErrorCause {
    AssetErrorCause::Malformed(message.into())
}

/// A parsed file on its way to being a model.
struct Import<'a, 'b> {
    load: &'a mut AssetLoad<'b>,
    path: &'a str,
    document: &'a gltf::Document,
    buffers: &'a Buffers,
    images: HashMap<usize, Arc<Texture>>,
    /// Of the material that is being read.
    second_uv_set: Option<u32>,
}

impl Import<'_, '_> {
    fn model(mut self, tree: SceneNodes) -> Result<Model, AssetErrorCause> {
        let meshes = tree.sources.iter().filter_map(gltf::Node::mesh);
        let part_count: u64 = meshes.map(|mesh| mesh.primitives().len() as u64).sum();
        self.load.memory.grow(part_count * PART_BYTES)?;
        let (mut parts, mut triangles, mut morph_problem) = (Vec::new(), 0, None);
        let mut shared: HashMap<(usize, usize), Arc<MeshData>> = HashMap::new();
        for (index, node) in tree.sources.iter().enumerate() {
            let Some(source) = node.mesh() else { continue };
            let joints = node
                .skin()
                .map(|skin| skin::joints(&skin, &tree, self.buffers))
                .transpose()?;
            let weights = node.weights().or(source.weights()).unwrap_or_default();
            for primitive in source.primitives().filter(geometry::has_triangles) {
                let (surface, uv_set) = self.surface(&primitive.material());
                let joints = joints
                    .as_deref()
                    .filter(|_| primitive.get(&gltf::Semantic::Joints(0)).is_some());
                let (placed, buffers, memory) = (&tree.placed, self.buffers, &mut self.load.memory);
                let mut read = || {
                    let read = geometry::mesh(
                        &primitive, uv_set, weights, joints, placed, buffers, memory,
                    );
                    read.map(|(mesh, problem)| {
                        morph_problem = morph_problem.take().or(problem.map(|it| (index, it)));
                        Arc::new(mesh)
                    })
                };
                let key = (source.index(), primitive.index());
                let mesh = if joints.is_some() || node.weights().is_some() {
                    read()?
                } else if let Some(mesh) = shared.get(&key) {
                    mesh.clone()
                } else {
                    shared.entry(key).insert_entry(read()?).get().clone()
                };
                triangles += mesh.triangles().len();
                if triangles > MAX_DRAWN_TRIANGLES {
                    let text = format!("it draws more than {MAX_DRAWN_TRIANGLES} triangles");
                    return Err(AssetErrorCause::Limit(text));
                }
                // Joints alone place a skinned mesh.
                let model_from_part = if joints.is_some() {
                    Affine3A::IDENTITY
                } else {
                    tree.placed[index]
                };
                parts.push(ModelPart {
                    mesh,
                    surface,
                    model_from_part,
                    node: Some(index),
                    node_material: None,
                });
            }
        }
        if let Some((node, cause)) = morph_problem {
            let (path, name) = (self.path, &tree.nodes.nodes()[node].name);
            tracing::warn!("the morph targets of `{name}` in `{path}` stay as saved: {cause}");
        }
        Ok(Model::new(Arc::new(tree.nodes), parts))
    }
}

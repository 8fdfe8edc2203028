//! Appearances: the distinct pairs of a model and a material's textures. Entities that share one
//! are drawn together, whatever their colours.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use tenon_assets::{Assets, Model, NodeTree, Surface, primitive_mesh};
use tenon_schema::{FastMap, Mesh, Primitive};
use tenon_text::{Font, Typesetters};

use crate::flat::{self, SpriteQuad, TextBlock};
use crate::materials::{MaterialAssets, SharedMaterial};

/// Where an appearance's triangles come from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum ModelSource {
    Shape(Primitive),
    File(String),
    Ready(ByAddress<Model>),
    Sprite(SpriteQuad),
    Text(TextBlock),
    Decal,
}

impl From<&Mesh> for ModelSource {
    fn from(mesh: &Mesh) -> Self {
        if let Some(path) = mesh.model.path() {
            return Self::File(path.to_owned());
        }
        Self::Shape(mesh.primitive)
    }
}

/// Compares by identity.
pub(crate) struct ByAddress<T>(pub(crate) Arc<T>);

impl<T> Clone for ByAddress<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for ByAddress<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Eq for ByAddress<T> {}

impl<T> Hash for ByAddress<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

/// The nodes that have a material of their own, by name.
pub(crate) type NodeMaterials = Vec<(Arc<str>, SharedMaterial)>;

type AppearanceKey = (ModelSource, SharedMaterial, NodeMaterials);

/// The assets that an appearance is made of; each is `None` while it loads.
#[derive(PartialEq)]
struct AppearanceAssets {
    model: Option<ByAddress<Model>>,
    textures: MaterialAssets,
    /// One for each of the key's nodes.
    node_textures: Vec<MaterialAssets>,
    fonts: Vec<Option<ByAddress<Font>>>,
}

struct Appearance {
    key: AppearanceKey,
    users: usize,
    loaded: AppearanceAssets,
    model: Option<Arc<Model>>,
}

#[derive(Default)]
pub(crate) struct Appearances {
    appearances: Vec<Option<Appearance>>,
    free: Vec<u32>,
    by_key: FastMap<AppearanceKey, u32>,
    typesetters: Typesetters,
}

impl Appearances {
    /// The appearance of an entity that draws nothing.
    pub(crate) const NONE: u32 = u32::MAX;

    /// What to draw for an appearance, once it is loaded.
    #[inline]
    pub(crate) fn model(&self, appearance: u32) -> Option<&Arc<Model>> {
        let appearance = self.appearances.get(appearance as usize)?.as_ref()?;
        appearance.model.as_ref()
    }

    /// Adds a user to an appearance, making it if it is the first.
    pub(crate) fn acquire(&mut self, key: AppearanceKey, assets: &Assets) -> u32 {
        if let Some(&index) = self.by_key.get(&key)
            && let Some(appearance) = &mut self.appearances[index as usize]
        {
            appearance.users += 1;
            return index;
        }
        let index = self.free.pop().unwrap_or_else(|| {
            self.appearances.push(None);
            self.appearances.len() as u32 - 1
        });
        let loaded = AppearanceAssets::gather(&key, assets);
        self.by_key.insert(key.clone(), index);
        self.appearances[index as usize] = Some(Appearance {
            model: loaded.combine(&key, &mut self.typesetters),
            loaded,
            key,
            users: 1,
        });
        index
    }

    pub(crate) fn release(&mut self, index: u32) {
        let Some(entry) = self.appearances.get_mut(index as usize) else {
            return;
        };
        if let Some(appearance) = entry {
            appearance.users -= 1;
        }
        if let Some(appearance) = entry.take_if(|appearance| appearance.users == 0) {
            self.by_key.remove(&appearance.key);
            self.free.push(index);
        }
    }

    /// Takes in assets that have loaded or reloaded, and says which appearances have changed.
    pub(crate) fn refresh(&mut self, assets: &Assets) -> Vec<bool> {
        let mut refresh = |appearance: &mut Appearance| {
            let loaded = AppearanceAssets::gather(&appearance.key, assets);
            let changed = loaded != appearance.loaded;
            if changed {
                appearance.model = loaded.combine(&appearance.key, &mut self.typesetters);
                appearance.loaded = loaded;
            }
            changed
        };
        self.appearances
            .iter_mut()
            .map(|appearance| appearance.as_mut().is_some_and(&mut refresh))
            .collect()
    }
}

impl AppearanceAssets {
    fn gather((source, material, node_materials): &AppearanceKey, assets: &Assets) -> Self {
        let model = match source {
            ModelSource::File(path) => assets.model(path).map(ByAddress),
            ModelSource::Ready(model) => Some(model.clone()),
            _ => None,
        };
        let fonts = match source {
            ModelSource::Text(block) => &block.fonts[..],
            _ => &[],
        };
        Self {
            model,
            textures: material.gather(assets),
            node_textures: node_materials
                .iter()
                .map(|it| it.1.gather(assets))
                .collect(),
            fonts: fonts
                .iter()
                .map(|it| assets.load::<Font>(it).map(ByAddress))
                .collect(),
        }
    }

    fn combine(
        &self,
        (source, material, node_materials): &AppearanceKey,
        typesetters: &mut Typesetters,
    ) -> Option<Arc<Model>> {
        let bare = match source {
            ModelSource::Shape(shape) => {
                let surface = Surface {
                    double_sided: *shape == Primitive::Plane,
                    ..Surface::default()
                };
                Arc::new(Model::of_mesh(primitive_mesh(*shape), surface))
            }
            ModelSource::File(_) | ModelSource::Ready(_) => self.model.clone()?.0,
            ModelSource::Sprite(quad) => {
                return Some(Arc::new(quad.model(material.flat_surface(&self.textures)?)));
            }
            ModelSource::Decal => {
                return Some(Arc::new(flat::decal_model(
                    material.flat_surface(&self.textures)?,
                )));
            }
            ModelSource::Text(block) => {
                let fonts: Vec<_> = self
                    .fonts
                    .iter()
                    .map(|it| Some(it.clone()?.0))
                    .collect::<Option<_>>()?;
                let surface = material.flat_surface(&self.textures)?;
                return Some(Arc::new(block.model(surface, typesetters.of(&fonts))));
            }
        };
        if *material == SharedMaterial::default() && node_materials.is_empty() {
            return Some(bare);
        }
        let nearest = nearest_materials(bare.tree(), node_materials);
        let mut parts = bare.parts().to_vec();
        for part in &mut parts {
            part.node_material = part.node.and_then(|node| nearest[node]);
            match part.node_material {
                Some(at) => node_materials[at]
                    .1
                    .apply(&self.node_textures[at], &mut part.surface)?,
                None => material.apply(&self.textures, &mut part.surface)?,
            }
        }
        Some(Arc::new(Model::new(bare.tree().clone(), parts)))
    }
}

/// For each node, which of `materials` is on it or nearest above it.
fn nearest_materials(tree: &NodeTree, materials: &NodeMaterials) -> Vec<Option<usize>> {
    let mut nearest = vec![None; tree.nodes().len()];
    for (index, (name, _)) in materials.iter().enumerate() {
        if let Some(node) = tree.find(name) {
            nearest[node] = Some(index);
        }
    }
    for (index, node) in tree.nodes().iter().enumerate() {
        nearest[index] = nearest[index].or(node.parent.and_then(|parent| nearest[parent]));
    }
    nearest
}

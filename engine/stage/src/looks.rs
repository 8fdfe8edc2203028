//! Looks: the distinct pairs of a model and a material's textures. Entities that share one are
//! drawn together, whatever their colours.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use glam::Affine2;
use tenon_assets::{Alpha, Assets, Map, Model, Surface, Texture, primitive_mesh};
use tenon_schema::{FastMap, Material, Mesh, Primitive};

/// Where a look's triangles come from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Shape(Primitive),
    File(String),
    Ready(Same<Model>),
}

impl From<&Mesh> for Source {
    fn from(mesh: &Mesh) -> Self {
        if let Some(path) = mesh.model.path() {
            return Self::File(path.to_owned());
        }
        Self::Shape(mesh.primitive)
    }
}

/// Compares by identity.
pub(crate) struct Same<T>(pub(crate) Arc<T>);

impl<T> Clone for Same<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Eq for Same<T> {}

impl<T> Hash for Same<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

/// The parts of a material that cannot vary within one draw.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Coat {
    texture: Option<String>,
    normal_map: Option<String>,
    /// The bits of the tiling, where there is a texture to tile.
    tiling: [u32; 2],
    blend: bool,
    unlit: bool,
    double_sided: bool,
}

impl From<&Material> for Coat {
    fn from(material: &Material) -> Self {
        let textured = material
            .texture
            .path()
            .or(material.normal_map.path())
            .is_some();
        Self {
            texture: material.texture.path().map(str::to_owned),
            normal_map: material.normal_map.path().map(str::to_owned),
            tiling: if textured {
                material.tiling.to_array().map(f32::to_bits)
            } else {
                [0; 2]
            },
            blend: material.color.a < 1.0,
            unlit: material.unlit,
            double_sided: material.double_sided,
        }
    }
}

type Key = (Source, Coat);

/// The assets that a look is made of; each is `None` while it loads.
#[derive(PartialEq)]
struct Ingredients {
    model: Option<Same<Model>>,
    texture: Option<Same<Texture>>,
    normal_map: Option<Same<Texture>>,
}

struct Look {
    key: Key,
    users: usize,
    ingredients: Ingredients,
    model: Option<Arc<Model>>,
}

#[derive(Default)]
pub(crate) struct Looks {
    looks: Vec<Option<Look>>,
    free: Vec<u32>,
    by_key: FastMap<Key, u32>,
}

impl Looks {
    /// The look of an entity that draws nothing.
    pub(crate) const NONE: u32 = u32::MAX;

    /// What to draw for a look, once it is loaded.
    #[inline]
    pub(crate) fn model(&self, look: u32) -> Option<&Arc<Model>> {
        self.looks.get(look as usize)?.as_ref()?.model.as_ref()
    }

    /// Adds a user to a look, making it if it is the first.
    pub(crate) fn acquire(&mut self, key: Key, assets: &Assets) -> u32 {
        if let Some(&index) = self.by_key.get(&key)
            && let Some(look) = &mut self.looks[index as usize]
        {
            look.users += 1;
            return index;
        }
        let index = self.free.pop().unwrap_or_else(|| {
            self.looks.push(None);
            self.looks.len() as u32 - 1
        });
        let ingredients = Ingredients::gather(&key, assets);
        self.by_key.insert(key.clone(), index);
        self.looks[index as usize] = Some(Look {
            model: ingredients.combine(&key),
            ingredients,
            key,
            users: 1,
        });
        index
    }

    pub(crate) fn release(&mut self, index: u32) {
        let Some(entry) = self.looks.get_mut(index as usize) else {
            return;
        };
        if let Some(look) = entry {
            look.users -= 1;
        }
        if let Some(look) = entry.take_if(|look| look.users == 0) {
            self.by_key.remove(&look.key);
            self.free.push(index);
        }
    }

    /// Takes in assets that have loaded or reloaded, and says which looks that changed.
    pub(crate) fn refresh(&mut self, assets: &Assets) -> Vec<bool> {
        let refresh = |look: &mut Look| {
            let ingredients = Ingredients::gather(&look.key, assets);
            let changed = ingredients != look.ingredients;
            if changed {
                look.model = ingredients.combine(&look.key);
                look.ingredients = ingredients;
            }
            changed
        };
        self.looks
            .iter_mut()
            .map(|look| look.as_mut().is_some_and(refresh))
            .collect()
    }
}

impl Ingredients {
    fn gather((source, coat): &Key, assets: &Assets) -> Self {
        let texture = |path: &Option<String>| assets.texture(path.as_ref()?).map(Same);
        let model = match source {
            Source::Shape(_) => None,
            Source::File(path) => assets.model(path).map(Same),
            Source::Ready(model) => Some(model.clone()),
        };
        Self {
            model,
            texture: texture(&coat.texture),
            normal_map: texture(&coat.normal_map),
        }
    }

    fn combine(&self, (source, coat): &Key) -> Option<Arc<Model>> {
        let bare = match source {
            Source::Shape(shape) => {
                let surface = Surface {
                    double_sided: *shape == Primitive::Plane,
                    ..Surface::default()
                };
                Arc::new(Model::of_mesh(primitive_mesh(*shape), surface))
            }
            Source::File(_) | Source::Ready(_) => self.model.clone()?.0,
        };
        if *coat == Coat::default() {
            return Some(bare);
        }
        let image_from_uv = Affine2::from_scale(coat.tiling.map(f32::from_bits).into());
        let map = |texture: &Arc<Texture>| {
            Some(Map {
                image_from_uv,
                ..Map::new(texture.clone())
            })
        };
        let mut parts = bare.parts().to_vec();
        for surface in parts.iter_mut().map(|part| &mut part.surface) {
            if let Some(Same(texture)) = &self.texture {
                surface.maps.color = map(texture);
                if !texture.is_opaque() && surface.alpha == Alpha::Opaque {
                    surface.alpha = Alpha::Cutout(0.5);
                }
            }
            if let Some(Same(texture)) = &self.normal_map {
                surface.maps.normal = map(texture);
            }
            surface.unlit |= coat.unlit;
            surface.double_sided |= coat.double_sided;
            if coat.blend {
                surface.alpha = Alpha::Blend;
            }
        }
        Some(Arc::new(Model::new(bare.nodes().to_vec(), parts)))
    }
}

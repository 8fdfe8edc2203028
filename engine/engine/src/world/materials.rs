//! The materials that are files.

use std::borrow::Cow;
use std::collections::BTreeMap;

use tenon_schema::{Color, Entity, Material};

use super::World;

/// By path.
pub(crate) type SharedMaterials = BTreeMap<String, Material>;

impl World {
    /// Replaces the materials that entities can share, by their paths.
    pub fn set_shared_materials(&mut self, materials: SharedMaterials) {
        if *self.store.shared_materials == materials {
            return;
        }
        self.store.shared_materials = materials.into();
        let users = self
            .all::<Material>()
            .filter(|(_, it)| it.asset.path().is_some());
        // Setting them again has whoever follows the world look at them.
        for (entity, material) in Vec::from_iter(users.map(|(entity, it)| (entity, it.clone()))) {
            self.set_builtin(entity, &mut Some(material));
        }
    }

    /// An entity's material as it is drawn: its own, or the one that it shares, or magenta if that is missing.
    pub fn drawn_material(&self, entity: Entity) -> Option<Cow<'_, Material>> {
        let own = self.get::<Material>(entity)?;
        Some(
            match own.asset.path().map(|path| self.shared_material(path)) {
                None => Cow::Borrowed(own),
                Some(None) => Cow::Owned(Color::rgb(1.0, 0.0, 1.0).into()),
                Some(Some(shared)) if own.parameters.is_empty() => Cow::Borrowed(shared),
                Some(Some(shared)) => {
                    let mut both = shared.clone();
                    both.parameters.extend(own.parameters.clone());
                    Cow::Owned(both)
                }
            },
        )
    }

    /// The material in the file at `path`.
    pub fn shared_material(&self, path: &str) -> Option<&Material> {
        self.store.shared_materials.get(path)
    }
}

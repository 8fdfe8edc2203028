//! Which scene or prefab gave an entity its values, also in a game that has spawned it or has gone
//! on to another scene.

use tenon_engine::{Checkpoint, Origins, Source, World};
use tenon_migrate::Stored;
use tenon_scene::Expanded;
use tenon_schema::{Entity, TypeDescriptor};

use crate::editing::OpenScene;
use crate::editor::Editor;

/// The scene that the game is in, unless that is the open one. Its ids may be those of the open
/// scene too, as in a copied file.
pub(super) fn other_scene<'a>(origins: &'a Origins, open: &OpenScene) -> Option<&'a Source> {
    let is_other = |scene: &&Source| open.path.as_deref() != Some(scene.path());
    origins.scene().filter(is_other)
}

impl Editor {
    /// All that scenes and prefabs say about an entity of the session that is shown.
    pub(crate) fn origin(&self, entity: Entity) -> Option<Expanded<'static>> {
        match &self.play {
            Some(play) => self.origin_in_game(play.session.origins(), play.session.world(), entity),
            None => self.scene.expanded(entity, &self.prefabs),
        }
    }

    fn origin_in_game(
        &self,
        origins: &Origins,
        world: &World,
        entity: Entity,
    ) -> Option<Expanded<'static>> {
        let in_scene = match other_scene(origins, &self.scene) {
            _ if entity.is_spawned() => return origins.spawned(world, entity),
            Some(scene) => scene.expanded(entity),
            None => self.scene.expanded(entity, &self.prefabs),
        };
        in_scene.or_else(|| origins.placed().find_map(|it| it.expanded(entity)))
    }

    /// Every block that sets values of one of the checkpoint's instances: its origin's, and the tuned.
    pub(super) fn blocks_at(
        &self,
        checkpoint: &Checkpoint,
        entity: Entity,
        descriptor: &TypeDescriptor,
    ) -> Vec<Stored> {
        let origin = self.origin_in_game(checkpoint.origins(), checkpoint.world(), entity);
        let catalog = &self.code.live.catalog;
        let stacks = origin.iter().flat_map(|origin| origin.stacks(catalog));
        let stacks = stacks.filter(|stack| stack.type_name == descriptor.name);
        let layers = stacks.flat_map(|stack| stack.layers);
        let tuned = self.tuned.block(entity, descriptor);
        layers
            .filter_map(|layer| layer.stored.as_deref())
            .chain(tuned.map(|block| &block.values))
            .cloned()
            .collect()
    }
}

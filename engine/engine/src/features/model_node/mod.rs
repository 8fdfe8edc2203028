//! Models' nodes: keeps each entity with a `ModelNode` and the node that it stands for in one place.
//!
//! Transforms are written only between calls into guests, since a wasm guest has its own copy of them.

mod binding;
mod files;
mod placing;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use tenon_schema::{
    Builtin, BuiltinId, ErasedBuiltin, FastMap, InputEvent, Level, Mode, ModelNode, Slot, Space,
    Stamp, Stamps,
};

use self::binding::BoundModel;
pub use self::binding::BoundNode;
use self::files::NodeFiles;
use self::placing::NodeEntity;
use super::Feature;
use crate::world::EntityStore;
use crate::{OptionalBuiltin, Session, World};

/// A node's entity, with its share of the nodes above it.
const NODE_BYTES: u64 = 2048;

#[derive(Clone, Default)]
pub(super) struct ModelNodes {
    /// By the slot of the entity that shows the model.
    models: FastMap<Slot, BoundModel>,
    /// In order, so that those in a run of moved slots are found without visiting the others.
    entities: BTreeMap<Slot, NodeEntity>,
    /// The entities whose children may stand for other nodes now.
    to_bind: BTreeSet<Slot>,
    /// The models whose nodes may have moved.
    to_place: BTreeSet<Slot>,
    /// The entities that may have stopped standing for a node.
    released: BTreeSet<Slot>,
    /// Transforms have been looked at up to here.
    seen: Stamp,
    /// When each model's offsets last changed.
    offset_stamps: Stamps,
    files: NodeFiles,
    problems: BTreeMap<Slot, String>,
}

impl Feature for ModelNodes {
    fn sync_with_world(session: &mut Session) {
        let (World { space, store, .. }, context) = (&mut session.world, &mut session.context);
        let own = &mut store.features.model_node;
        if own.files.root.is_none() {
            own.files.root = Some(context.content.root.clone());
        }
        if own.entities.is_empty() && own.to_bind.is_empty() && own.problems.is_empty() {
            return;
        }
        let is_playing = context.settings.mode == Mode::Play;
        store.bind_nodes(space);
        store.place_nodes(space, is_playing);
        for (slot, text) in std::mem::take(&mut store.features.model_node.problems) {
            context.note(Level::Warning, text, space.entities()[slot as usize].some());
        }
    }

    /// The user may have granted a folder, or taken one back.
    fn begin_frame(session: &mut Session, _input: &[InputEvent]) {
        let files = &mut session.world.store.features.model_node.files;
        files.root = Some(session.context.content.root.clone());
    }

    fn free_slot(&mut self, slot: Slot) {
        let model = self.entities.remove(&slot).and_then(|entity| entity.model);
        self.to_bind.extend(model);
        self.to_bind
            .extend(self.models.contains_key(&slot).then_some(slot));
    }

    fn component_bytes(type_name: &str) -> Option<u64> {
        (type_name == ModelNode::NAME).then_some(NODE_BYTES)
    }
}

impl ModelNodes {
    /// Moves the nodes on, after clips have.
    pub(super) fn follow_clips(session: &mut Session) {
        let features = &mut session.world.store.features;
        for (&slot, model) in &mut features.model_node.models {
            let is_animated = !features.animator.layers(slot).is_empty();
            if std::mem::replace(&mut model.is_animated, is_animated) || is_animated {
                features.model_node.to_place.insert(slot);
            }
        }
        Self::sync_with_world(session);
    }

    /// The entity with the model that a slot stands for a node of.
    fn model_of(&self, slot: Slot) -> Option<Slot> {
        self.entities.get(&slot)?.model
    }
}

impl EntityStore {
    /// Moves a `ModelNode` into the slot, or removes the slot's.
    pub(crate) fn set_model_node(
        &mut self,
        space: &mut Space,
        slot: Slot,
        component: &mut dyn ErasedBuiltin,
    ) {
        let component: &mut dyn std::any::Any = component;
        let new: &mut Option<ModelNode> = component.downcast_mut().expect("an id names one type");
        let old = ModelNode::column(&self.builtins).get(&slot);
        let is_same_node = old.map(|it| &it.name) == new.as_ref().map(|it| &it.name);
        // The field is the engine's. What is written there is only a question.
        let first = old.and_then(|it| it.first_transform);
        let given = (new.as_mut()).and_then(|it| std::mem::replace(&mut it.first_transform, first));
        let question = given.filter(|_| is_same_node && first.is_none());
        self.builtins.take_from(space, slot, new);
        if is_same_node {
            let own = &mut self.features.model_node;
            own.to_place.extend(own.model_of(slot));
        } else {
            self.restyled.touch(slot, space.now());
            self.note_node_relinked(slot);
        }
        if let Some(transform) = question {
            self.bind_nodes(space);
            self.answer_first_transform(space, slot, transform);
        }
    }

    /// Follows the change of any other built-in.
    pub(crate) fn note_builtin_for_nodes(&mut self, space: &Space, slot: Slot, id: BuiltinId) {
        let own = &mut self.features.model_node;
        match id {
            _ if ModelNode::column(&self.builtins).is_empty() => {}
            BuiltinId::Mesh if self.hierarchy.has_children(slot) => _ = own.to_bind.insert(slot),
            // The model's entity draws the node.
            BuiltinId::Material | BuiltinId::Morphs | BuiltinId::Disabled => {
                if let Some(model) = own.model_of(slot) {
                    self.restyled.touch(model, space.now());
                }
            }
            _ => {}
        }
    }

    /// Follows a change of a slot's parent or of its `ModelNode`.
    pub(crate) fn note_node_relinked(&mut self, slot: Slot) {
        let (old, new) = (
            self.features.model_node.model_of(slot),
            self.model_at_or_above(slot),
        );
        let slots = [Some(slot), old, new].into_iter().flatten();
        self.features.model_node.to_bind.extend(slots);
    }
}

impl Session {
    /// Places the entities that stand for nodes. Outside play, it first reads the models again whose
    /// files have changed.
    pub fn refresh_model_nodes(&mut self) {
        let store = &mut self.world.store;
        let own = &mut store.features.model_node;
        if self.context.settings.mode == Mode::Edit && own.files.refresh(&self.context.content.root)
        {
            let slots = ModelNode::column(&store.builtins).keys().copied();
            for slot in Vec::from_iter(slots) {
                store.note_node_relinked(slot);
            }
        }
        ModelNodes::sync_with_world(self);
    }
}

impl World {
    /// The nodes of a slot's model that entities stand for, parents first. When the list changes, or
    /// how one of them looks, the slot counts as [restyled](World::restyled_since).
    pub fn bound_nodes(&self, slot: Slot) -> &[BoundNode] {
        let model = self.store.features.model_node.models.get(&slot);
        model.map_or(&[], |model| &model.nodes)
    }

    /// The runs of slots whose [nodes](World::bound_nodes) may have other offsets than at `since`.
    pub fn nodes_moved_since(&self, since: Stamp) -> impl Iterator<Item = Range<usize>> {
        let stamps = &self.store.features.model_node.offset_stamps;
        stamps.since(since, self.space.entities().len())
    }
}

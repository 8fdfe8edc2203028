//! A model's nodes, its morph targets and its clips' events.

use std::any::TypeId;

use tenon_schema::{ClipEvent, ClipEvents, Entity, ModelNode, MorphWeight, Morphs};

use super::{Context, Target};
use crate::{Event, registry};

impl Context<'_> {
    /// The entity that stands for a node of `model`'s model, which is made as its child if there is
    /// none. `model` can also stand for a node that is above the one that is wanted.
    ///
    /// The entity follows the node through its clips, and moving the entity moves the node. Disabling
    /// it hides the node, and its `Material` is the node's. The console reports a name that the
    /// model lacks. A model that has just been destroyed gives itself.
    ///
    /// ```
    /// # use tenon_kit::prelude::*;
    /// # fn hook(cx: &mut Context, sword: Entity) {
    /// let hand = cx.node(cx.entity(), "Hand.R");
    /// cx.set_parent(sword, hand);
    /// # }
    /// ```
    ///
    /// # Panics
    /// If `model` does not exist.
    #[track_caller]
    pub fn node(&mut self, model: impl Target, name: &str) -> Entity {
        let parent = model.id();
        // Its fault names the reference that is unset.
        self.transform_of(model);
        if !self.exists(parent) {
            return parent;
        }
        let (entity, mut node) = self.find_node(parent, name).unwrap_or_else(|| {
            let entity = self.spawn(name);
            self.set_parent(entity, parent);
            self.set_builtin(entity, ModelNode::from(name));
            (entity, ModelNode::from(name))
        });
        if node.first_transform.is_none() {
            node.first_transform = Some(self.transform_of(entity));
            self.set_builtin(entity, node);
            let answer = self.builtin::<ModelNode>(entity);
            if let Some(transform) = answer.and_then(|node| node.first_transform) {
                *self.transform_of_mut(entity) = transform;
            }
        }
        entity
    }

    /// Searches all of the model's nodes, since two entities cannot stand for one.
    fn find_node(&self, below: Entity, name: &str) -> Option<(Entity, ModelNode)> {
        let mut lineage = std::iter::successors(Some(below), |&entity| self.parent(entity));
        let model = lineage.find(|&entity| self.builtin::<ModelNode>(entity).is_none())?;
        let mut parents = vec![model];
        while let Some(parent) = parents.pop() {
            for child in self.children(parent) {
                match self.builtin::<ModelNode>(child) {
                    Some(node) if node.name == name => return Some((child, node)),
                    Some(_) => parents.push(child),
                    None => {}
                }
            }
        }
        None
    }

    /// Sets the weight of a morph target, for a whole model or for one of its [nodes](Self::node).
    /// Clips then leave that target alone.
    #[doc = example!(r#"cx.set_morph(other, "Smile", cx.time().sin().abs());"#)]
    #[track_caller]
    pub fn set_morph(&mut self, target: impl Target, name: &str, weight: f32) {
        self.edit_builtin(target, |Morphs { weights }: &mut Morphs| {
            match weights.iter_mut().rfind(|it| it.name == name) {
                Some(known) => known.weight = weight,
                None => weights.push(MorphWeight {
                    name: name.into(),
                    weight,
                }),
            }
        });
    }

    /// Takes back [`set_morph`](Self::set_morph), so that the target follows the model's clips again.
    #[doc = example!(r#"cx.clear_morph(other, "Smile");"#)]
    #[track_caller]
    pub fn clear_morph(&mut self, target: impl Target, name: &str) {
        if let Some(mut morphs) = self.builtin::<Morphs>(target.id()) {
            morphs.weights.retain(|it| it.name != name);
            self.set_builtin(target, morphs);
        }
    }

    /// Sends a `T` each time that an entity's animator passes so many `seconds` of `clip`. The event has
    /// its defaults, but a field `entity` gets that entity, and a field `label` gets `label`. Adding
    /// the same again changes nothing.
    #[doc = example!(r#"cx.add_clip_event::<Alarm>(other, "assets/guard.glb#shout", 0.4, "");"#)]
    #[track_caller]
    pub fn add_clip_event<T: Event>(
        &mut self,
        target: impl Target,
        clip: impl AsRef<str>,
        seconds: f32,
        label: &str,
    ) {
        let event = ClipEvent {
            clip: clip.as_ref().into(),
            seconds,
            event: registry::stored_name(TypeId::of::<T>()).into(),
            label: label.into(),
        };
        self.edit_builtin(target, |ClipEvents { events }: &mut ClipEvents| {
            if !events.contains(&event) {
                events.push(event);
            }
        });
    }
}

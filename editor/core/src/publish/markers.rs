//! Follows what plugins draw in the editor, at the cost of what changed.

use tenon_migrate::Locate;
use tenon_schema::glam::Vec3;
use tenon_schema::{
    Attribute, Builtin, Collider, Entity, Level, Marker, MarkerShape, Mode, Path, Stamp,
};

use super::update;
use crate::command::Result;
use crate::reading::Reader;
use crate::view::{Handle, Representation, View};

/// The world that the markers are from, and how far they have followed it.
#[derive(Default)]
pub(super) struct MarkerFollower(Option<(u64, Stamp)>);

#[derive(Default)]
pub(super) struct MarkerChanges {
    starts_afresh: bool,
    /// Those whose markers may have changed.
    entities: Vec<(Entity, Vec<Representation>)>,
    /// How many of the last markers in [`View::drawn`] come from hooks.
    drawn_by_hooks: usize,
}

impl View {
    /// The two parts of [`View::drawn`]: the outlines of the selection's colliders and joints, and
    /// what hooks drew.
    pub fn outlines_and_debug_lines(&self) -> (&[Marker], &[Marker]) {
        let outlines = self.markers_of(Entity::NONE).count();
        self.drawn.split_at(outlines.min(self.drawn.len()))
    }
}

impl MarkerFollower {
    pub(super) fn follow(&mut self, reader: &mut Reader<'_>) -> Result<MarkerChanges> {
        let world = reader.session.world();
        let now = (world.identity(), world.space().stamp());
        let since = self
            .0
            .filter(|(identity, _)| *identity == now.0)
            .map(|(_, stamp)| stamp);
        let slots = world
            .restyled_since(since.unwrap_or_default())
            .flatten()
            .filter(|_| reader.mode == Mode::Edit);
        let entities = slots.filter_map(|slot| world.space().entities()[slot].some());
        let raw: Vec<_> = entities
            .map(|entity| (entity, world.markers(entity).to_vec()))
            .filter(|(_, markers)| since.is_some() || !markers.is_empty())
            .collect();
        let mut changed = Vec::new();
        for (entity, instances) in raw {
            let representations = instances
                .into_iter()
                .map(|(type_name, markers)| representation(reader, entity, type_name, markers));
            changed.push((entity, representations.collect::<Result<_, _>>()?));
        }
        self.0 = Some(now);
        Ok(MarkerChanges {
            starts_afresh: since.is_none(),
            entities: changed,
            drawn_by_hooks: reader.session.drawn_mut().len(),
        })
    }
}

impl MarkerChanges {
    /// Returns whether the view has changed.
    pub(super) fn apply(self, view: &mut View, outline_before: u64) -> bool {
        let count = view.markers.len();
        if self.starts_afresh {
            view.markers.clear();
        } else if view.outline.revision() != outline_before {
            for entity in view.outline.removed() {
                if view.outline.get(*entity).is_none() {
                    view.markers.remove(entity);
                }
            }
        }
        let mut changed = view.markers.len() != count;
        // Outlines are in world space, so they are the markers of no entity.
        let outlines = &view.drawn[..view.drawn.len().saturating_sub(self.drawn_by_hooks)];
        let outlines = (!outlines.is_empty()).then(|| Representation {
            type_name: Collider::NAME.into(),
            markers: outlines.to_vec(),
            handles: Vec::new(),
        });
        let outlines = (Entity::NONE, Vec::from_iter(outlines));
        for (entity, representations) in self.entities.into_iter().chain([outlines]) {
            changed |= match representations.is_empty() {
                true => view.markers.remove(&entity).is_some(),
                false => update(view.markers.entry(entity).or_default(), representations),
            };
        }
        changed
    }
}

fn representation(
    reader: &mut Reader<'_>,
    entity: Entity,
    type_name: String,
    markers: Vec<Marker>,
) -> Result<Representation> {
    let (named, markers): (Vec<_>, _) = markers
        .into_iter()
        .partition(|marker| matches!(marker.shape, MarkerShape::Handle(_)));
    let mut handles = Vec::new();
    if !named.is_empty() {
        let (position, descriptor) = reader.find_type(&type_name)?;
        let values = reader
            .session
            .get(entity, position, false)?
            .unwrap_or_default();
        for Marker { shape, color } in named {
            let MarkerShape::Handle(text) = shape else {
                continue;
            };
            let handle = text.parse::<Path>().ok().and_then(|path| {
                let position = Vec3::from_value(path.get(
                    &descriptor,
                    values.get(path.locate(&descriptor).ok()?.attribute)?,
                )?)?;
                Some(Handle {
                    path,
                    position,
                    color,
                })
            });
            let problem =
                format!("A handle of `{type_name}` names `{text}`, which is no Vec3 attribute.");
            if handle.is_none() {
                reader.inputs.console.say_once(Level::Warning, problem);
            }
            handles.extend(handle);
        }
    }
    Ok(Representation {
        type_name,
        markers,
        handles,
    })
}

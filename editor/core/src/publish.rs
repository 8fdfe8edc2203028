//! Copies what has changed into the view and the stage, and wakes whoever shows them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tenon_migrate::Locate;
use tenon_schema::glam::Vec3;
use tenon_schema::{Attribute, Entity, Marker, MarkerShape, Path, Stamp};

use crate::editor::Editor;
use crate::inspect::StoredCache;
use crate::pages::{Extent, ShownPages};
use crate::{
    Block, Error, Handle, Inspected, Message, Representation, SceneStatus, Shown, Usage, View,
};

/// Times are averaged over at least this long, so that they can be read.
const USAGE_INTERVAL: Duration = Duration::from_millis(500);

pub(crate) struct Published {
    shown: Arc<Mutex<Shown>>,
    /// The world that the markers are from, and how far they have followed it.
    markers: Option<(u64, Stamp)>,
    /// When the times were last sampled, in which frame, and each type's seconds until then.
    sampled: (Instant, u64, BTreeMap<String, f64>),
    frame_times: BTreeMap<String, Duration>,
    pub(crate) pages: ShownPages,
    pub(crate) stored: StoredCache,
}

impl Published {
    pub(crate) fn new(shown: Arc<Mutex<Shown>>) -> Self {
        Self {
            shown,
            markers: None,
            sampled: (Instant::now(), 0, BTreeMap::new()),
            frame_times: BTreeMap::new(),
            pages: ShownPages::default(),
            stored: StoredCache::default(),
        }
    }
}

/// Whether the markers start afresh, and the entities whose markers may have changed.
type MarkerChanges = (bool, Vec<(Entity, Vec<Representation>)>);

/// All that has to be asked of guests. It is gathered first, so that the view is locked only briefly.
#[derive(Default)]
struct Gathered {
    inspected: Vec<Inspected>,
    resources: Vec<Block>,
    panels: Vec<Block>,
    usage: BTreeMap<String, Usage>,
    markers: MarkerChanges,
}

impl Editor {
    pub(crate) fn publish(&mut self) {
        // A fault leaves a new session, without the type or paused, which can be read instead.
        let gathered = self
            .guarded(Self::gather)
            .or_else(|_| self.guarded(Self::gather))
            .unwrap_or_default();
        let selection = self.selection.clone();
        let mut drawn = self.session_mut().collider_outlines(&selection);
        drawn.extend_from_slice(self.session_mut().drawn_mut());
        self.say_notes();
        self.schedule_menu_update();
        self.schedule_recovery();
        let menus = self.menus.entries(&gathered.panels);
        let [undo, redo] = self.history.labels();
        let scene = SceneStatus {
            path: self.scene.path.clone(),
            unsaved: self.history.is_unsaved(),
            changed_on_disk: self.scene.changed_on_disk,
            problem: self.scene.problem.clone(),
            can_recover: self.recovery.has_orphan(),
            undo,
            redo,
        };

        let mut shown = self
            .published
            .shown
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let Shown { view, stage } = &mut *shown;
        if std::mem::take(&mut self.scene.origins_changed) {
            view.outline.forget();
        }
        let (world, before) = (
            self.session().world(),
            (stage.revision(), view.outline.revision()),
        );
        stage.sync(world);
        view.outline.sync(world, |entity| self.scene.origin(entity));
        let changes = [
            before != (stage.revision(), view.outline.revision()),
            !Arc::ptr_eq(
                &std::mem::replace(&mut view.catalog, self.session().catalog().clone()),
                &view.catalog,
            ),
            !Arc::ptr_eq(
                &std::mem::replace(&mut view.files, self.files.list.clone()),
                &view.files,
            ),
            update(&mut view.scene, scene),
            update(&mut view.play, self.play_status()),
            update(&mut view.build, self.code.status()),
            update(&mut view.selection, selection),
            update(&mut view.inspected, gathered.inspected),
            update(&mut view.resources, gathered.resources),
            update(&mut view.panels, gathered.panels),
            update(&mut view.menus, menus),
            update(&mut view.drawn, drawn),
            update(&mut view.usage, gathered.usage),
            update(&mut view.guest_memory, self.watch.memory_bytes()),
            update_markers(view, gathered.markers, before.1),
        ];
        if changes.contains(&true) {
            view.revision += 1;
            drop(shown);
            (self.options.wake)();
        }
    }

    fn say_notes(&mut self) {
        for note in self.session_mut().take_notes() {
            if self.said.insert(note.text.clone()) {
                self.options.console.push(Message {
                    entity: note.entity,
                    ..Message::new(note.level, note.text)
                });
            }
        }
    }

    fn gather(&mut self) -> Result<Gathered, Error> {
        let mut gathered = Gathered::default();
        let world = self
            .play
            .as_ref()
            .map_or(&self.edit, |play| &play.session)
            .world();
        self.selection.retain(|&entity| world.contains(entity));
        self.prune_stored_cache();
        for index in self.selection.len().saturating_sub(View::MAX_INSPECTED)..self.selection.len()
        {
            gathered
                .inspected
                .push(self.inspect(self.selection[index], Extent::OnView)?);
        }
        let catalog = self.session().catalog().clone();
        let (frame, mut seconds) = (self.session().frames(), BTreeMap::new());
        for (position, used) in self.session_mut().usage()? {
            let descriptor = &catalog.types()[position];
            seconds.insert(descriptor.name.clone(), used.seconds);
            let frame_time = self
                .published
                .frame_times
                .get(&descriptor.name)
                .copied()
                .unwrap_or_default();
            gathered.usage.insert(
                descriptor.name.clone(),
                Usage {
                    instances: used.instances,
                    frame_time,
                },
            );
        }
        self.sample_times(frame, seconds);
        gathered.resources = self.resource_blocks(Extent::OnView)?;
        gathered.panels = self.panel_blocks(Extent::OnView)?;
        gathered.markers = self.changed_markers()?;
        Ok(gathered)
    }

    fn sample_times(&mut self, frame: u64, seconds: BTreeMap<String, f64>) {
        let Published {
            sampled: (when, first_frame, earlier),
            frame_times,
            ..
        } = &mut self.published;
        if frame < *first_frame || frame > *first_frame && when.elapsed() >= USAGE_INTERVAL {
            let per_frame = |(name, now): (&String, &f64)| {
                let mean = (now - earlier.get(name).unwrap_or(&0.0))
                    / (frame as f64 - *first_frame as f64);
                (
                    name.clone(),
                    Duration::try_from_secs_f64(mean).unwrap_or_default(),
                )
            };
            *frame_times = seconds
                .iter()
                .filter(|_| frame > *first_frame)
                .map(per_frame)
                .collect();
            (*when, *first_frame, *earlier) = (Instant::now(), frame, seconds);
        }
    }

    fn changed_markers(&mut self) -> Result<MarkerChanges, Error> {
        let world = self.session().world();
        let now = (world.identity(), world.space().stamp());
        let since = self
            .published
            .markers
            .filter(|(identity, _)| *identity == now.0)
            .map(|(_, stamp)| stamp);
        let slots = world
            .restyled_since(since.unwrap_or_default())
            .flatten()
            .filter(|_| self.play.is_none());
        let entities = slots.filter_map(|slot| world.space().entities()[slot].some());
        let raw: Vec<_> = entities
            .map(|entity| (entity, world.markers(entity).to_vec()))
            .filter(|(_, markers)| since.is_some() || !markers.is_empty())
            .collect();
        let mut changed = Vec::new();
        for (entity, instances) in raw {
            let representations = instances
                .into_iter()
                .map(|(type_name, markers)| self.representation(entity, type_name, markers));
            changed.push((entity, representations.collect::<Result<_, _>>()?));
        }
        self.published.markers = Some(now);
        Ok((since.is_none(), changed))
    }

    fn representation(
        &mut self,
        entity: Entity,
        type_name: String,
        markers: Vec<Marker>,
    ) -> Result<Representation, Error> {
        let (named, markers): (Vec<_>, _) = markers
            .into_iter()
            .partition(|marker| matches!(marker.shape, MarkerShape::Handle(_)));
        let mut handles = Vec::new();
        if !named.is_empty() {
            let (position, descriptor) = self.find_type(&type_name)?;
            let values = self.edit.get(entity, position, false)?.unwrap_or_default();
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
                let problem = format!(
                    "A handle of `{type_name}` names `{text}`, which is no Vec3 attribute."
                );
                if handle.is_none() && self.said.insert(problem.clone()) {
                    self.say(tenon_schema::Level::Warning, problem);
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
}

fn update<T: PartialEq>(shown: &mut T, new: T) -> bool {
    let changed = *shown != new;
    *shown = new;
    changed
}

fn update_markers(view: &mut View, (afresh, entities): MarkerChanges, outline_before: u64) -> bool {
    let count = view.markers.len();
    if afresh {
        view.markers.clear();
    } else if view.outline.revision() != outline_before {
        for entity in view.outline.removed() {
            if view.outline.get(*entity).is_none() {
                view.markers.remove(entity);
            }
        }
    }
    let mut changed = view.markers.len() != count;
    for (entity, representations) in entities {
        changed |= match representations.is_empty() {
            true => view.markers.remove(&entity).is_some(),
            false => update(view.markers.entry(entity).or_default(), representations),
        };
    }
    changed
}

//! Copies what has changed into the view and the stage, and wakes whoever shows them.

mod inspect;
mod markers;
mod shaders;
mod stored;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tenon_engine::Session;
use tenon_schema::Entity;

use self::inspect::Inspection;
use self::markers::{MarkerChanges, MarkerFollower};
use self::stored::StoredCache;
use crate::command::Result;
use crate::console::Message;
use crate::reading::ShownPages;
use crate::view::{Block, Inspected, Shown, Usage, View};
use crate::workspace::Workspace;

/// Times are averaged over at least this long, so that they can be read.
const USAGE_INTERVAL: Duration = Duration::from_millis(500);

/// Owns what is shown, and how far that has followed the workspace.
pub(crate) struct Publisher {
    shown: Arc<Mutex<Shown>>,
    wake: Arc<dyn Fn() + Send + Sync>,
    pub(crate) pages: ShownPages,
    stored: StoredCache,
    markers: MarkerFollower,
    origins_revision: u64,
    /// When the times were last sampled, in which frame, and each type's seconds until then.
    sampled: (Instant, u64, BTreeMap<String, f64>),
    frame_times: BTreeMap<String, Duration>,
}

/// All that has to be asked of guests. It is gathered first, so that the view is locked only briefly.
#[derive(Default)]
struct Gathered {
    inspected: Vec<Inspected>,
    resources: Vec<Block>,
    panels: Vec<Block>,
    usage: BTreeMap<String, Usage>,
    markers: MarkerChanges,
}

impl Publisher {
    pub(crate) fn new(shown: Arc<Mutex<Shown>>, wake: Arc<dyn Fn() + Send + Sync>) -> Self {
        Self {
            shown,
            wake,
            pages: ShownPages::default(),
            stored: StoredCache::default(),
            markers: MarkerFollower::default(),
            origins_revision: 0,
            sampled: (Instant::now(), 0, BTreeMap::new()),
            frame_times: BTreeMap::new(),
        }
    }

    pub(crate) fn publish(&mut self, workspace: &mut Workspace) {
        // A fault leaves a new session, without the type or paused, which can be read instead.
        let mut gather = || workspace.guarded(|workspace| self.gather(workspace));
        let gathered = gather().or_else(|_| gather()).unwrap_or_default();
        workspace.report_contained_faults();
        let selection = workspace.documents.active().selection.clone();
        let session = workspace.session_mut();
        let mut drawn = session.collider_outlines(&selection);
        drawn.extend_from_slice(session.drawn_mut());
        for note in session.take_notes() {
            workspace.console.push_once(Message {
                entity: note.entity,
                ..Message::new(note.level, note.text)
            });
        }
        let menus = workspace.menus.entries(&gathered.panels);
        let (scene, documents) = workspace.documents.status();
        let (session, document) = (workspace.session(), workspace.documents.active());

        let mut shown = self.shown.lock().unwrap_or_else(PoisonError::into_inner);
        let Shown { view, stage } = &mut *shown;
        if update(&mut self.origins_revision, document.origins_revision()) {
            view.outline.forget();
        }
        let before = (stage.revision(), view.outline.revision());
        stage.show_bare_materials(document.is_data() && workspace.play_status().document.is_none());
        stage.sync(session.world());
        (view.outline).sync(session.world(), |entity| document.origin(entity));
        let changes = [
            before != (stage.revision(), view.outline.revision()),
            update_shared(&mut view.catalog, session.catalog()),
            update_shared(&mut view.files, workspace.files.list()),
            update_shared(&mut view.folders, workspace.files.folders()),
            update(&mut view.breakages, workspace.files.breakages()),
            update_shared(&mut view.prefabs, workspace.files.shared_prefabs()),
            update(
                &mut view.layers,
                workspace.code.settings().game.layers.to_vec(),
            ),
            update(&mut view.scene, scene),
            update(&mut view.documents, documents),
            update(&mut view.play, workspace.play_status()),
            update(&mut view.build, workspace.code.status()),
            update(&mut view.selection, selection),
            update(&mut view.inspected, gathered.inspected),
            update(&mut view.resources, gathered.resources),
            update(&mut view.panels, gathered.panels),
            update(&mut view.menus, menus),
            update(&mut view.drawn, drawn),
            update(&mut view.usage, gathered.usage),
            update(&mut view.guest_memory, workspace.code.guest_memory()),
            gathered.markers.apply(view, before.1),
        ];
        if changes.contains(&true) {
            view.revision += 1;
            drop(shown);
            (self.wake)();
        }
    }

    /// An entity's blocks, or else those of the menu plugins and the resources, with nothing cut.
    pub(crate) fn whole_blocks(
        &mut self,
        workspace: &mut Workspace,
        entity: Option<Entity>,
    ) -> Result<Vec<Block>> {
        let inspection = self.inspection(workspace);
        Inspection {
            shown: None,
            ..inspection
        }
        .whole_blocks(entity)
    }

    fn inspection<'a>(&'a mut self, workspace: &'a mut Workspace) -> Inspection<'a> {
        let (reader, tuned) = workspace.reader();
        let mut inspection = Inspection {
            reader,
            tuned,
            cache: &mut self.stored,
            shown: Some(&self.pages),
        };
        inspection.prune_stored_cache();
        inspection
    }

    fn gather(&mut self, workspace: &mut Workspace) -> Result<Gathered> {
        let mut selection = std::mem::take(&mut workspace.documents.active_mut().selection);
        let world = workspace.reader().0.session.world();
        selection.retain(|&entity| world.contains(entity));
        workspace.documents.active_mut().selection = selection;
        let mut inspection = self.inspection(workspace);
        let selection = &inspection.reader.inputs.document.selection;
        let inspected = &selection[selection.len().saturating_sub(View::MAX_INSPECTED)..];
        Ok(Gathered {
            inspected: inspected
                .iter()
                .map(|&it| inspection.inspect(it))
                .collect::<Result<_, _>>()?,
            resources: inspection.resource_blocks()?,
            panels: inspection.panel_blocks()?,
            usage: self.usage(workspace.session_mut())?,
            markers: self.markers.follow(&mut workspace.reader().0)?,
        })
    }

    fn usage(&mut self, session: &mut Session) -> Result<BTreeMap<String, Usage>> {
        let (mut usage, mut seconds) = (BTreeMap::new(), BTreeMap::new());
        for (position, used) in session.usage()? {
            let (name, instances) = (&session.catalog().types()[position].name, used.instances);
            let frame_time = self.frame_times.get(name).copied().unwrap_or_default();
            usage.insert(
                name.clone(),
                Usage {
                    instances,
                    frame_time,
                },
            );
            seconds.insert(name.clone(), used.seconds);
        }
        self.sample_times(session.frames(), seconds);
        Ok(usage)
    }

    fn sample_times(&mut self, frame: u64, seconds: BTreeMap<String, f64>) {
        let (when, first_frame, earlier) = &mut self.sampled;
        if frame < *first_frame || frame > *first_frame && when.elapsed() >= USAGE_INTERVAL {
            let per_frame = |(name, now): (&String, &f64)| {
                let mean = (now - earlier.get(name).unwrap_or(&0.0))
                    / (frame as f64 - *first_frame as f64);
                (
                    name.clone(),
                    Duration::try_from_secs_f64(mean).unwrap_or_default(),
                )
            };
            self.frame_times = seconds
                .iter()
                .filter(|_| frame > *first_frame)
                .map(per_frame)
                .collect();
            (*when, *first_frame, *earlier) = (Instant::now(), frame, seconds);
        }
    }
}

fn update<T: PartialEq>(shown: &mut T, new: T) -> bool {
    let changed = *shown != new;
    *shown = new;
    changed
}

fn update_shared<T>(shown: &mut Arc<T>, new: &Arc<T>) -> bool {
    !Arc::ptr_eq(&std::mem::replace(shown, new.clone()), new)
}

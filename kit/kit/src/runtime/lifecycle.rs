//! Runs the hooks that fall due as instances come, change and go.

use std::mem::{swap, take};

use tenon_schema::{Cursor, HookName, Markers, Mode, Role};

use super::state::{RowId, id_of, instance_of};
use super::{Row, flag};
use crate::{Context, ScenePlugin};

/// The rows whose hooks are running now. Between calls, the lists only keep their capacity.
#[derive(Default)]
pub(crate) struct HookBatches {
    leaving: Vec<RowId>,
    attaching: Vec<RowId>,
}

impl<'w> Context<'w> {
    /// Runs an author's code with this context and the cursor on `row`, unless it is switched off.
    pub(crate) fn enter<R>(
        &mut self,
        row: Row<'_>,
        cursor: Cursor,
        run: impl FnOnce(&mut Self) -> R,
    ) -> Option<R> {
        if row.pool.disabled.get() || row.head.has(flag::OFF | flag::DROPPED) {
            return None;
        }
        let outer = std::mem::replace(&mut self.slot, row.head.slot);
        let result = self.state.at(cursor, || run(self));
        self.slot = outer;
        Some(result)
    }

    #[inline]
    pub(crate) fn scene_hook<R>(
        &mut self,
        row: Row<'_>,
        hook: HookName,
        run: impl FnOnce(&mut dyn ScenePlugin, &mut Self) -> R,
    ) -> Option<R> {
        let erase = row
            .pool
            .registration
            .scene
            .filter(|_| row.pool.uses(hook))?;
        self.enter(row, cursor_on(row, hook), |cx| {
            row.with_as(erase, |plugin| run(plugin, cx))
        })
    }

    /// Runs a hook whose effects in edit mode are not saved, and marks the row if it has any.
    #[inline]
    pub(crate) fn deriving_hook(
        &mut self,
        row: Row<'_>,
        hook: HookName,
        run: impl FnOnce(&mut dyn ScenePlugin, &mut Self),
    ) {
        let since = (self.state.mode == Mode::Edit && row.pool.uses(hook)).then(|| {
            self.state.has_changed.set(false);
            self.space.stamp()
        });
        self.scene_hook(row, hook, run);
        if let Some(since) = since {
            let (moved, relinked) = (
                self.space.moved_since(since),
                self.space.relinked_since(since),
            );
            if self.state.has_changed.get() || moved.chain(relinked).next().is_some() {
                row.head.set(flag::DERIVED, true);
            }
        }
    }

    /// Runs every `on_create` that is due.
    #[inline]
    pub(crate) fn run_creates(&mut self) {
        let state = self.state;
        while let Some(id) = { state.queues.borrow_mut().created.pop_front() } {
            if !state.row(id).head.has(flag::LEAVING) {
                self.scene_hook(state.row(id), HookName::Create, |plugin, cx| {
                    plugin.on_create(cx)
                });
            }
        }
    }

    /// Runs every hook that is due. No instance may be borrowed.
    #[inline(never)]
    pub(crate) fn settle(&mut self) {
        let state = self.state;
        let mut batches = state.batches.borrow_mut();
        while state.unsettled.replace(false) {
            self.run_creates();
            let HookBatches { leaving, attaching } = &mut *batches;
            let mut queues = state.queues.borrow_mut();
            swap(&mut queues.leaving, leaving);
            swap(&mut queues.attaching, attaching);
            drop(queues);
            if !leaving.is_empty() {
                self.stop_and_detach(leaving);
                leaving.clear();
            }
            attaching.sort_unstable();
            self.run_lifecycle_hook(attaching, flag::ATTACHED, HookName::Attach, |plugin, cx| {
                plugin.on_attach(cx)
            });
            if state.mode == Mode::Play {
                self.run_lifecycle_hook(attaching, flag::STARTED, HookName::Start, |plugin, cx| {
                    plugin.on_start(cx)
                });
            }
            attaching.clear();
        }
    }

    #[inline(always)]
    fn run_lifecycle_hook(
        &mut self,
        rows: &[RowId],
        reached: u16,
        hook: HookName,
        run: fn(&mut dyn ScenePlugin, &mut Self),
    ) {
        let state = self.state;
        for row in rows
            .iter()
            .map(|&id| state.row(id))
            .filter(|row| !row.head.has(flag::LEAVING))
        {
            row.head.set(reached, true);
            self.deriving_hook(row, hook, run);
        }
    }

    fn stop_and_detach(&mut self, leaving: &[RowId]) {
        let state = self.state;
        let rows = || leaving.iter().map(|&id| state.row(id));
        for row in rows().filter(|row| row.head.has(flag::STARTED)) {
            self.scene_hook(row, HookName::Stop, |plugin, cx| plugin.on_stop(cx));
        }
        for row in rows().filter(|row| row.head.has(flag::ATTACHED)) {
            self.scene_hook(row, HookName::Detach, |plugin, cx| plugin.on_detach(cx));
        }
        rows().for_each(|row| self.discard(row));
    }

    #[inline]
    fn discard(&mut self, row: Row<'_>) {
        if row.head.has(flag::DERIVED) {
            self.state.has_unrecorded_changes.set(true);
        }
        if row.head.has(flag::HAS_GEOMETRY) {
            self.host
                .get_mut()
                .set_geometry(self.space, instance_of(row), None);
        }
        if row.head.has(flag::HAS_MARKERS) {
            self.host
                .get_mut()
                .set_markers(self.space, instance_of(row), Vec::new());
        }
        if let Role::Kind(_) = row.pool.registration.info.role {
            row.pool.built_from.borrow_mut().remove(&row.head.slot);
        }
        self.state
            .at(cursor_on(row, HookName::Drop), || row.pool.drop_value(row));
    }

    /// Stops and detaches every instance on an entity, in the reverse of the order that they run.
    pub(crate) fn end(&mut self) {
        let state = self.state;
        self.settle();
        let all = || {
            let pools = state
                .pools
                .iter()
                .rev()
                .filter(|pool| pool.registration.info.role.is_on_entities());
            pools
                .flat_map(|pool| pool.rows().rev())
                .map(id_of)
                .collect::<Vec<_>>()
        };
        self.stop_and_detach(&all());
        // Instances that those hooks made are dropped unattached, or ending could go on for ever.
        let queues = state.queues.take();
        all()
            .iter()
            .chain(&queues.leaving)
            .for_each(|&id| self.discard(state.row(id)));
        state.unsettled.set(false);
    }

    /// Rebuilds the geometry and markers of instances that may have changed.
    pub(crate) fn refresh(&mut self) {
        let state = self.state;
        let stale = take(&mut state.queues.borrow_mut().stale);
        for row in stale.into_iter().map(|id| state.row(id)) {
            row.head.set(flag::STALE, false);
            if row.head.has(flag::LEAVING) {
                continue;
            }
            if let Role::Kind(_) = row.pool.registration.info.role {
                self.refresh_geometry(row);
            }
            if state.mode == Mode::Edit {
                let mut markers = Markers::default();
                self.scene_hook(row, HookName::Markers, |plugin, _| {
                    plugin.markers(&mut markers)
                });
                if row.head.set(flag::HAS_MARKERS, !markers.0.is_empty()) || !markers.0.is_empty() {
                    self.host
                        .get_mut()
                        .set_markers(self.space, instance_of(row), markers.0);
                }
            }
        }
    }

    fn refresh_geometry(&mut self, row: Row<'_>) {
        let attributes = row.packed_attributes();
        if row.pool.built_from.borrow().get(&row.head.slot) == Some(&attributes) {
            return;
        }
        row.pool
            .built_from
            .borrow_mut()
            .insert(row.head.slot, attributes);
        let geometry = self
            .scene_hook(row, HookName::Geometry, |plugin, _| plugin.geometry())
            .flatten();
        if row.head.set(flag::HAS_GEOMETRY, geometry.is_some()) || geometry.is_some() {
            self.host
                .get_mut()
                .set_geometry(self.space, instance_of(row), geometry);
        }
    }
}

pub(crate) fn cursor_on(row: Row<'_>, hook: HookName) -> Cursor {
    Cursor::at(row.pool.type_index, row.head.slot, hook)
}

//! What clicks and drags do: select, pick a handle, work the gizmo or feed a tool.

use egui::{Align2, Color32, Key, Painter, PointerButton, Pos2, Rect, Response, StrokeKind, Ui};
use tenon_core::{Command, Origin, Shown};
use tenon_schema::{Entity, FastSet, ToolHit, ToolInput, ToolPhase};
use tenon_stage::Hit;
use tenon_widgets::{Hidden, Palette};

use crate::gizmo::{Change, Drag, Figure, Grip, Mode, Subject};
use crate::overlay::{HandleId, Overlay};
use crate::screen::Screen;
use crate::sketch::caption;
use crate::toolbar::Settings;

/// One frame's surroundings.
pub(crate) struct Scene<'a> {
    pub ui: &'a Ui,
    pub response: &'a Response,
    pub shown: &'a Shown,
    pub hidden: &'a Hidden,
    pub screen: Screen,
    pub overlay: &'a Overlay,
    /// What the gizmo acts on while no handle is chosen.
    pub selection: Option<&'a Subject>,
    pub tool: Option<&'a str>,
}

#[derive(Default)]
pub(crate) struct Pointer {
    chosen: Option<Chosen>,
    job: Option<Job>,
    /// The buttons that are down mean nothing more, not even a click as they come up.
    abandoned: bool,
}

/// The handle that has the gizmo.
struct Chosen {
    handle: HandleId,
    /// Whether the view has caught up, and shown its entity as selected.
    confirmed: bool,
}

/// What the primary button is doing while it is down.
enum Job {
    Box {
        from: Pos2,
    },
    Orbit {
        last: Pos2,
    },
    Gizmo {
        drag: Drag,
        subject: Subject,
        sent: Option<Change>,
    },
    Tool {
        type_name: String,
        last: ToolInput,
    },
}

impl Pointer {
    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// The handle that has the gizmo.
    pub fn handle(&self) -> Option<&HandleId> {
        self.chosen.as_ref().map(|chosen| &chosen.handle)
    }

    pub fn update(&mut self, scene: &Scene, settings: &mut Settings, commands: &mut Vec<Command>) {
        self.check_chosen(scene, settings);
        let Scene { ui, response, .. } = scene;
        let (pointer, alt, escaped) = ui.input(|input| {
            (
                input.pointer.clone(),
                input.modifiers.alt,
                input.key_pressed(Key::Escape),
            )
        });
        if self.abandoned {
            self.abandoned = pointer.any_down();
            return;
        }
        let Some(at) = pointer.interact_pos() else {
            return self.finish(commands);
        };
        let pressed_at = pointer.press_origin().unwrap_or(at);

        if let (Some(type_name), None) = (scene.tool, &self.job) {
            if pointer.primary_pressed()
                && !alt
                && (response.is_pointer_button_down_on() || response.clicked())
            {
                let last = scene.tool_input(ToolPhase::Press, pressed_at);
                commands.push(Command::Tool {
                    type_name: type_name.into(),
                    input: last,
                });
                self.job = Some(Job::Tool {
                    type_name: type_name.into(),
                    last,
                });
            }
        } else if self.job.is_none() && !alt {
            if response.drag_started_by(PointerButton::Primary) {
                self.start(scene, settings, pressed_at, commands);
            } else if response.clicked() || response.secondary_clicked() {
                self.click(scene, settings, at, commands);
            }
        }

        if escaped {
            match self.job.take() {
                Some(Job::Gizmo { sent: Some(_), .. }) => commands.push(Command::CancelGesture),
                Some(tool @ Job::Tool { .. }) => self.job = Some(tool),
                Some(_) => {}
                None => self.chosen = None,
            }
        }
        self.follow(scene, settings, at, commands);
        if !pointer.primary_down() {
            if let Some(Job::Box { from }) = self.job {
                commands.push(scene.select(scene.in_box(Rect::from_two_pos(from, at)), false));
            }
            self.finish(commands);
        }
    }

    /// How far a finger that orbits has moved since this was last asked.
    pub fn take_orbit(&mut self, ui: &Ui) -> Option<egui::Vec2> {
        let Some(Job::Orbit { last }) = &mut self.job else {
            return None;
        };
        let at = ui.input(|input| input.pointer.interact_pos())?;
        Some(at - std::mem::replace(last, at))
    }

    /// Like [`Pointer::finish`], and ignores the pointer until its buttons are up.
    pub fn abandon(&mut self, commands: &mut Vec<Command>) {
        self.finish(commands);
        self.abandoned = true;
    }

    /// Ends the job in hand, keeping what it has done.
    pub fn finish(&mut self, commands: &mut Vec<Command>) {
        match self.job.take() {
            Some(Job::Gizmo { sent: Some(_), .. }) => commands.push(Command::EndGesture),
            Some(Job::Tool { type_name, last }) => {
                commands.push(Command::Tool {
                    type_name,
                    input: ToolInput {
                        phase: ToolPhase::Release,
                        ..last
                    },
                });
            }
            _ => {}
        }
    }

    fn check_chosen(&mut self, scene: &Scene, settings: &Settings) {
        let Some(chosen) = &mut self.chosen else {
            return;
        };
        let entity = chosen.handle.target.entity;
        let selected = scene.shown.view.selection == [entity];
        chosen.confirmed |= selected;
        let gone = chosen.handle.position(scene.shown).is_none()
            || scene.shown.stage.is_hidden(entity)
            || scene.is_locked(entity);
        if gone || settings.mode != Mode::Move || chosen.confirmed && !selected {
            self.chosen = None;
        }
    }

    fn choose(&mut self, handle: &HandleId, settings: &mut Settings, commands: &mut Vec<Command>) {
        commands.push(Command::Select(vec![handle.target.entity]));
        self.chosen = Some(Chosen {
            handle: handle.clone(),
            confirmed: false,
        });
        settings.mode = Mode::Move;
    }

    fn click(
        &mut self,
        scene: &Scene,
        settings: &mut Settings,
        at: Pos2,
        commands: &mut Vec<Command>,
    ) {
        if let Some(dot) = scene.overlay.dot_near(at) {
            self.choose(&dot.handle, settings, commands);
        } else if scene.response.clicked() {
            let hit = scene
                .overlay
                .pick(at)
                .or_else(|| Some(scene.hit(at)?.entity));
            // A slip of the finger on the gizmo should not lose the selection.
            if hit.is_some()
                || self
                    .figure(scene, settings)
                    .grip_at(at, settings.finger)
                    .is_none()
            {
                self.chosen = None;
                commands.push(scene.select(
                    hit.map(|entity| scene.meant(entity)).into_iter().collect(),
                    true,
                ));
            }
        }
    }

    fn start(
        &mut self,
        scene: &Scene,
        settings: &mut Settings,
        at: Pos2,
        commands: &mut Vec<Command>,
    ) {
        let (handle, mut grip) = self.under(scene, settings, at);
        if let Some(handle) = handle {
            self.choose(handle, settings, commands);
            grip = Some(Grip::Free);
        }
        self.job = Some(match grip.zip(self.with_subject(scene, Subject::clone)) {
            Some((grip, subject)) => {
                let drag = Drag::new(
                    subject.gizmo(settings.mode, settings.local),
                    grip,
                    scene.screen,
                    at,
                );
                Job::Gizmo {
                    drag,
                    subject,
                    sent: None,
                }
            }
            None if settings.finger => Job::Orbit { last: at },
            None => Job::Box { from: at },
        });
    }

    /// The handle or the grip that a drag from `at` would take. A direct hit on a dot beats the gizmo.
    fn under<'s>(
        &self,
        scene: &'s Scene,
        settings: &Settings,
        at: Pos2,
    ) -> (Option<&'s HandleId>, Option<Grip>) {
        let direct = if settings.finger { 12.0 } else { 7.0 };
        match (
            scene.overlay.dot_near(at),
            self.figure(scene, settings).grip_at(at, settings.finger),
        ) {
            (Some(dot), None) => (Some(&dot.handle), None),
            (Some(dot), _) if dot.at.distance(at) <= direct && settings.mode == Mode::Move => {
                (Some(&dot.handle), None)
            }
            (_, grip) => (None, grip),
        }
    }

    fn follow(
        &mut self,
        scene: &Scene,
        settings: &Settings,
        at: Pos2,
        commands: &mut Vec<Command>,
    ) {
        match &mut self.job {
            Some(Job::Gizmo {
                drag,
                subject,
                sent,
            }) => {
                let snaps = settings.snap != scene.ui.input(|input| input.modifiers.command);
                let change = drag.change(&scene.screen, at, snaps.then_some(settings.steps));
                if let Some(change) = change.filter(|&change| *sent != Some(change)) {
                    commands.extend(
                        sent.replace(change)
                            .is_none()
                            .then_some(Command::BeginGesture),
                    );
                    commands.push(subject.command(&drag.gizmo, change));
                }
            }
            Some(Job::Tool { type_name, last })
                if scene.screen.ray(at).direction != last.direction =>
            {
                *last = scene.tool_input(ToolPhase::Drag, at);
                commands.push(Command::Tool {
                    type_name: type_name.clone(),
                    input: *last,
                });
            }
            _ => {}
        }
    }

    fn with_subject<T>(&self, scene: &Scene, read: impl FnOnce(&Subject) -> T) -> Option<T> {
        match self.handle() {
            Some(handle) => Subject::of_handle(scene.shown, handle).as_ref().map(read),
            None => scene.selection.map(read),
        }
    }

    fn figure(&self, scene: &Scene, settings: &Settings) -> Figure {
        let gizmo = self.with_subject(scene, |subject| {
            subject.gizmo(settings.mode, settings.local)
        });
        gizmo
            .map(|gizmo| Figure::of(&gizmo, &scene.screen))
            .unwrap_or_default()
    }

    pub fn paint(&self, scene: &Scene, settings: &Settings, painter: &Painter) {
        let pointer = scene
            .ui
            .input(|input| input.pointer.latest_pos())
            .unwrap_or_default();
        let mut hovered = None;
        match &self.job {
            Some(Job::Gizmo { drag, sent, .. }) => {
                let mut gizmo = drag.gizmo;
                if let Some(Change::MoveTo(to)) = *sent {
                    gizmo.pivot = to;
                }
                Figure::of(&gizmo, &scene.screen).paint(painter, Some(drag.grip), true);
                if let Some(change) = sent {
                    let at = pointer + egui::vec2(16.0, 16.0);
                    caption(
                        painter,
                        at,
                        Align2::LEFT_TOP,
                        &change.readout(&drag.gizmo),
                        Color32::WHITE,
                    );
                }
            }
            Some(Job::Box { from }) => {
                let (area, accent) = (Rect::from_two_pos(*from, pointer), Palette::DARK.accent);
                painter.rect(
                    area,
                    0.0,
                    accent.gamma_multiply(0.15),
                    (1.0, accent),
                    StrokeKind::Inside,
                );
            }
            _ if scene.tool.is_some() => {
                if scene.response.hovered() {
                    scene.ui.ctx().set_cursor_icon(egui::CursorIcon::Crosshair);
                }
            }
            _ => {
                let idle = scene
                    .response
                    .hover_pos()
                    .filter(|_| !scene.response.dragged());
                let (handle, grip) = idle
                    .map(|at| self.under(scene, settings, at))
                    .unwrap_or_default();
                self.figure(scene, settings).paint(painter, grip, false);
                hovered = handle;
            }
        }
        scene.overlay.paint_handles(painter, self.handle(), hovered);
    }
}

impl Scene<'_> {
    fn is_locked(&self, entity: Entity) -> bool {
        self.hidden.locks(&self.shown.view.outline, entity)
    }

    fn hit(&self, at: Pos2) -> Option<Hit> {
        self.shown
            .stage
            .pick_where(self.screen.ray(at), |entity| !self.is_locked(entity))
    }

    /// A tool sees locked entities, as the ground that it paints on often is.
    fn tool_input(&self, phase: ToolPhase, at: Pos2) -> ToolInput {
        let ray = self.screen.ray(at);
        let hit = self.shown.stage.pick(ray).map(
            |Hit {
                 entity,
                 point,
                 normal,
                 ..
             }| ToolHit {
                entity,
                point,
                normal,
            },
        );
        ToolInput {
            phase,
            origin: ray.origin,
            direction: ray.direction,
            hit,
        }
    }

    /// The prefab instance that `entity` is part of, or else itself.
    fn whole(&self, entity: Entity) -> Entity {
        let outline = &self.shown.view.outline;
        let outer = |&inner: &Entity| {
            outline
                .get(inner)
                .filter(|node| node.origin == Origin::InPrefab)?
                .parent
        };
        std::iter::successors(Some(entity), outer)
            .last()
            .unwrap_or(entity)
    }

    /// A click selects a whole instance, and a second one the part under the pointer.
    fn meant(&self, entity: Entity) -> Entity {
        let whole = self.whole(entity);
        if self.shown.view.selection == [whole] && !self.extends() {
            entity
        } else {
            whole
        }
    }

    fn in_box(&self, area: Rect) -> Vec<Entity> {
        let area = area.intersect(self.screen.rect).expand(0.5);
        let frustum = self
            .screen
            .view
            .frustum_between(self.screen.share(area.min), self.screen.share(area.max));
        let meshes = self
            .shown
            .stage
            .select(&frustum)
            .into_iter()
            .filter(|&entity| !self.is_locked(entity));
        let mut entities: Vec<_> = meshes
            .chain(self.overlay.inside(area))
            .map(|entity| self.whole(entity))
            .collect();
        entities.sort_unstable();
        entities.dedup();
        entities
    }

    fn extends(&self) -> bool {
        self.ui
            .input(|input| input.modifiers.shift || input.modifiers.command)
    }

    /// Shift or Ctrl adds to the selection, or if `toggles`, takes out what is already in it.
    fn select(&self, mut entities: Vec<Entity>, toggles: bool) -> Command {
        if !self.extends() {
            return Command::Select(entities);
        }
        let before = &self.shown.view.selection;
        let named: FastSet<Entity> = entities.iter().copied().collect();
        entities.retain(|entity| !toggles || !before.contains(entity));
        Command::Select(
            before
                .iter()
                .copied()
                .filter(|entity| !named.contains(entity))
                .chain(entities)
                .collect(),
        )
    }
}

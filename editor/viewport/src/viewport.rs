//! The panel, and the order of its frame: camera, picture, markers, pointer, controls.

use std::mem::replace;

use eframe::egui_wgpu::RenderState;
use egui::emath::GuiRounding;
use egui::{Align2, Color32, Painter, Pos2, Response, Sense, Ui, WidgetInfo};
use glam::{Affine3A, Vec3};
use tenon_core::{Command, DocumentId, PlayState, Shown, Spawnable, View};
use tenon_schema::{Entity, FastMap, FastSet, MarkerShape};
use tenon_stage::Aabb;
use tenon_widgets::HiddenAndLocked;

use crate::camera::{OrbitCamera, is_flying};
use crate::collider_handles::ColliderSide;
use crate::game_input::GameInput;
use crate::gizmo::GizmoSubject;
use crate::overlay::MarkerOverlay;
use crate::picture::{PictureKind, StagePainter};
use crate::pointer::{PointerContext, PointerInteraction};
use crate::screen::Screen;
use crate::screen_markers::{ScreenMarkers, caption};
use crate::toolbar::{ViewportSettings, compass};
use crate::{camera_preview, drop, outlines};

/// The 3D view of one project. Make a new one for another project.
pub struct Viewport {
    /// `None` in an offscreen viewport.
    picture: Option<StagePainter>,
    camera: OrbitCamera,
    settings: ViewportSettings,
    pointer: PointerInteraction,
    game_input: GameInput,
    overlay: MarkerOverlay,
    selection: Option<GizmoSubject>,
    /// The revisions of the view and the stage, and all else that the last two were made from.
    made_from: Option<([u64; 2], Screen)>,
    drags_handle: bool,
    locked: FastSet<Entity>,
    /// What the stage was last told to hide.
    hidden: FastSet<Entity>,
    screen: Option<Screen>,
    is_game: bool,
    opened: OpenedScene,
    /// The document that `camera` and `opened` belong to.
    document: Option<DocumentId>,
    /// The same two, for the other open documents.
    other_documents: FastMap<DocumentId, (OrbitCamera, OpenedScene)>,
    previewed: Option<tenon_stage::View>,
}

/// What lies under an offscreen viewport's marks, for its owner to render.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// The point of view.
    pub view: tenon_stage::View,
    /// Whether that is the game's. The selection is then not outlined.
    pub is_game: bool,
    /// Whether the grid shows.
    pub grid: bool,
}

/// Tells when another scene has been opened, which the camera then frames.
#[derive(Default)]
struct OpenedScene {
    path: Option<String>,
    first_root: Option<Entity>,
    framed: bool,
}

impl Viewport {
    /// Draws on the window's device.
    pub fn new(render_state: &RenderState) -> Self {
        Self {
            picture: Some(StagePainter::new(render_state)),
            ..Self::offscreen()
        }
    }

    /// A viewport for a display other than the window. It paints only what lies over the scene. Its
    /// owner renders the [`viewpoint`](Self::viewpoint), offers the [`settings`](Self::settings), and gives
    /// the game its input.
    pub fn offscreen() -> Self {
        Self {
            picture: None,
            camera: OrbitCamera::default(),
            settings: ViewportSettings::default(),
            pointer: PointerInteraction::default(),
            game_input: GameInput::default(),
            overlay: MarkerOverlay::default(),
            selection: None,
            made_from: None,
            drags_handle: false,
            locked: FastSet::default(),
            hidden: FastSet::default(),
            screen: None,
            is_game: false,
            opened: OpenedScene::default(),
            document: None,
            other_documents: FastMap::default(),
            previewed: None,
        }
    }

    /// Fills the room that is left in `ui`. While `active_tool` names a tool's type, the primary
    /// button goes to that tool.
    ///
    /// It reads the keys W, E, R, X and F, unless text is being typed or the game's camera shows.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        shown: &mut Shown,
        hidden: &HiddenAndLocked,
        active_tool: Option<&str>,
        commands: &mut Vec<Command>,
    ) {
        let playing = shown.view.play.state != PlayState::Editing;
        let mut sense = Sense::CLICK | Sense::DRAG;
        sense.set(Sense::FOCUSABLE, playing && !self.settings.editor_camera);
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), sense);
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Canvas, true, "Scene View"));
        let rect = rect.round_to_pixels(ui.pixels_per_point());
        if rect.width() < 2.0 || rect.height() < 2.0 {
            return self.pointer.finish(commands);
        }
        self.follow_active_document(&shown.view, commands);
        self.previewed = None;
        self.settings.editor_camera &= playing;
        let nothing = FastSet::default();
        let hide = if playing { &nothing } else { &hidden.hidden };
        if self.hidden != *hide {
            self.hidden.clone_from(hide);
            shown.stage.set_hidden(hide.iter().copied());
        }
        shown.stage.take_loaded();

        let painter = ui.painter_at(rect);
        self.is_game = playing && !self.settings.editor_camera;
        let screen = if self.is_game {
            self.pointer.finish(commands);
            let view = shown.stage.game_view(rect.aspect_ratio());
            let screen = Screen { view, rect };
            if let Some(picture) = &mut self.picture {
                self.game_input
                    .forward(ui, &response, &shown.view.play, commands);
                crate::game_input::show_input_method(&response, &shown.stage, &view);
                let (grid, selected) = (false, &[][..]);
                picture.paint(
                    &painter,
                    &shown.stage,
                    &screen,
                    PictureKind::Scene {
                        grid,
                        selected,
                        previews_effects: false,
                    },
                );
            }
            paint_debug(&painter, shown, &screen);
            screen
        } else {
            self.game_input.withdraw(&response, commands);
            let screen = self.navigate_camera(ui, &response, shown, rect);
            if let Some(picture) = &mut self.picture {
                let (grid, selected) = (!self.settings.hide_grid, &shown.view.selection[..]);
                picture.paint(
                    &painter,
                    &shown.stage,
                    &screen,
                    PictureKind::Scene {
                        grid,
                        selected,
                        previews_effects: shown.view.play.document.is_none(),
                    },
                );
            }
            self.refresh(shown, hidden, screen);
            self.overlay.paint_markers(&painter);
            paint_debug(&painter, shown, &screen);
            let collider_sides = match self.settings.hide_outlines {
                true => Vec::new(),
                false => ColliderSide::all(shown, hidden, &screen),
            };
            let scene = PointerContext {
                ui,
                response: &response,
                shown,
                hidden,
                screen,
                overlay: &self.overlay,
                selection: self.selection.as_ref(),
                collider_sides: &collider_sides,
                tool: active_tool,
            };
            let gizmo = self.pointer.gizmo_centre(&scene);
            if !self.settings.hide_outlines {
                let (lines, _) = shown.view.outlines_and_debug_lines();
                outlines::paint(&painter, &screen, lines, gizmo);
            }
            self.pointer.update(&scene, &mut self.settings, commands);
            self.pointer.paint(&scene, &self.settings, &painter);
            let focus = self.camera.focus;
            commands.extend(drop::receive(
                &response, &painter, shown, hidden, &screen, focus,
            ));
            if let Some(tool) = active_tool.and_then(|name| shown.view.catalog.get(name)) {
                let at = rect.center_bottom() - egui::vec2(0.0, 8.0);
                let text = format!("Tool: {}", tool.label);
                caption(&painter, at, Align2::CENTER_BOTTOM, &text, Color32::WHITE);
            }
            compass(ui, rect, &mut self.camera);
            if let Some(picture) = self.picture.as_mut().filter(|_| !playing) {
                self.previewed = camera_preview::show(ui, rect, gizmo, shown, picture);
            }
            screen
        };
        self.screen = Some(screen);
        if self.picture.is_some() {
            self.settings.toolbar(ui, rect, playing);
        }
    }

    /// What the last frame looked at.
    pub fn viewpoint(&self) -> Option<Viewpoint> {
        self.screen.map(|screen| Viewpoint {
            view: screen.view,
            is_game: self.is_game,
            grid: !self.is_game && !self.settings.hide_grid,
        })
    }

    /// What the last frame's preview of a selected camera looked at, if there was one.
    pub fn camera_preview(&self) -> Option<tenon_stage::View> {
        self.previewed
    }

    /// What the toolbar sets.
    pub fn settings(&mut self) -> &mut ViewportSettings {
        &mut self.settings
    }

    /// Pans and zooms with two fingers, whose middle has moved by `points` to `at` as they spread
    /// by `factor`.
    pub fn pinch(&mut self, at: Pos2, points: egui::Vec2, factor: f32) {
        if let Some(Screen { rect, .. }) = self.screen {
            let screen = self.camera.screen(rect);
            self.camera.pinch(&screen, at, points, factor);
        }
    }

    /// Ends any drag, keeping what it has done. The buttons that are down click nothing as they
    /// come up.
    pub fn end_drag(&mut self, commands: &mut Vec<Command>) {
        self.pointer.abandon(commands);
    }

    /// Brings the selection into sight in the next frame, or everything if nothing is selected.
    pub fn frame_selection(&mut self) {
        self.settings.frame = true;
    }

    /// Puts the editor's camera at `eye`, looking at and orbiting `focus`.
    pub fn look_at(&mut self, eye: Vec3, focus: Vec3) {
        self.camera.look_at(eye, focus);
        self.opened.framed = true;
    }

    /// Where a new entity goes when the user names no place: on the surface in the middle of the view.
    pub fn spawn_position(
        &self,
        shown: &Shown,
        hidden: &HiddenAndLocked,
        what: &Spawnable,
    ) -> Vec3 {
        let ray = self.camera.view(1.0).ray(glam::Vec2::splat(0.5));
        let hit = drop::pick_unlocked(shown, hidden, ray);
        let (point, normal) = drop::drop_surface(hit, ray, self.camera.focus);
        drop::resting_position(&shown.stage, what, point, normal)
    }

    /// Where a point of the world showed in the last frame, unless it was behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        self.screen?.project(point)
    }

    /// How many times the scene has been rendered, for the viewport or a camera's preview.
    pub fn renders(&self) -> u64 {
        (self.picture.as_ref()).map_or(0, |it| it.scene.renders + it.camera_preview.renders)
    }

    /// Gives each open document a camera of its own.
    fn follow_active_document(&mut self, view: &View, commands: &mut Vec<Command>) {
        // Until the core has opened its first document, there is none to follow.
        if view.documents.is_empty() {
            return;
        }
        let active = view.scene.id;
        let Some(left) = self.document.replace(active).filter(|&it| it != active) else {
            return;
        };
        self.pointer.abandon(commands);
        let (camera, opened) = self.other_documents.remove(&active).unwrap_or_default();
        let kept = (
            replace(&mut self.camera, camera),
            replace(&mut self.opened, opened),
        );
        self.other_documents.insert(left, kept);
        (self.other_documents).retain(|id, _| view.documents.iter().any(|it| it.id == *id));
    }

    /// Moves the editor's camera as the user asks.
    fn navigate_camera(
        &mut self,
        ui: &Ui,
        response: &Response,
        shown: &Shown,
        rect: egui::Rect,
    ) -> Screen {
        let aspect = rect.aspect_ratio();
        let before = self.camera.screen(rect);
        self.camera
            .navigate(ui, response, &before, !self.pointer.is_busy());
        if let Some(points) = self.pointer.take_orbit(ui) {
            self.camera.orbit(points);
        }
        self.opened.framed |= self.camera.view(aspect) != before.view;
        let has_keys =
            !ui.ctx().text_edit_focused() && ui.memory(|memory| memory.top_modal_layer().is_none());
        if has_keys && !is_flying(ui, response) && !self.pointer.is_busy() {
            self.settings.keys(ui);
        }
        if std::mem::take(&mut self.settings.frame) {
            let selection = self.selection_bounds(shown).map(|bounds| (bounds, 0.6));
            let everything = || Some((shown.stage.total_bounds()?, 1.0));
            if let Some((bounds, share)) = selection.or_else(everything) {
                self.camera.frame(bounds, aspect, share);
            }
        } else if self.opened.wants_framing(shown) {
            self.camera.frame_opened_scene(&shown.stage, aspect);
        }
        self.camera.screen(rect)
    }

    fn selection_bounds(&self, shown: &Shown) -> Option<Aabb> {
        let boxes = shown.view.selection.iter().filter_map(|&entity| {
            let world_from_local = shown.stage.world_from_local(entity)?;
            let markers = shown.view.markers_of(entity);
            let points = markers.flat_map(|marker| match &marker.shape {
                MarkerShape::Polyline(points) => points.as_slice(),
                MarkerShape::Point(point) => std::slice::from_ref(point),
                _ => &[],
            });
            let lines = Aabb::around(points.map(|&point| world_from_local.transform_point3(point)));
            let meshes = shown.stage.subtree_bounds(entity);
            lines.into_iter().chain(meshes).reduce(Aabb::union)
        });
        boxes.reduce(Aabb::union)
    }

    /// Lays out the markers and the gizmo again, if they may have changed.
    fn refresh(&mut self, shown: &Shown, hidden: &HiddenAndLocked, screen: Screen) {
        let revisions = [shown.view.revision, shown.stage.revision()];
        let before = self.made_from.replace((revisions, screen));
        let changed =
            before.is_none_or(|(before, _)| before != revisions) || self.locked != hidden.locked;
        if changed {
            self.locked.clone_from(&hidden.locked);
            self.selection = GizmoSubject::of_selection(shown, hidden);
        }
        let drags_handle = self.pointer.is_busy() && self.pointer.handle().is_some();
        let was_dragging = replace(&mut self.drags_handle, drags_handle);
        if before.is_none_or(|(_, before)| before != screen)
            || !drags_handle && (changed || was_dragging)
        {
            self.overlay.rebuild(shown, hidden, &screen);
        } else if changed {
            self.overlay.redraw(shown, hidden, &screen);
        }
    }
}

impl OpenedScene {
    fn wants_framing(&mut self, shown: &Shown) -> bool {
        let Shown { view, stage } = shown;
        if self.path != view.scene.path {
            self.path.clone_from(&view.scene.path);
            // Save As changes the path and keeps the entities.
            let exists = |root| view.outline.get(root).is_some();
            self.framed &= self.first_root.is_none_or(exists);
        }
        self.first_root = view.outline.roots().first().copied();
        let ready = view.scene.path.is_some() && stage.assets().pending() == 0;
        ready && !replace(&mut self.framed, true)
    }
}

/// Paints the lines and text that hooks drew.
fn paint_debug(painter: &Painter, shown: &Shown, screen: &Screen) {
    let mut screen_markers = ScreenMarkers::default();
    let (_, lines) = shown.view.outlines_and_debug_lines();
    screen_markers.add(screen, Entity::NONE, Affine3A::IDENTITY, lines);
    screen_markers.paint(painter);
}

//! The game's interface, ready to draw.

use std::sync::Arc;

use glam::Vec2;
use tenon_assets::{Assets, Texture};
use tenon_engine::{PlacedWidget, UiState, WidgetTree, World};
use tenon_schema::{Entity, FastMap, FastSet, FontRef, Slot, Widget, WidgetKind};
use tenon_text::{Font, MAX_FONTS};

use crate::appearances::ByAddress;
use crate::{Stage, View, ViewSource};

#[derive(Default)]
pub(crate) struct StagedWidgets {
    tree: WidgetTree,
    pub(crate) state: UiState,
    /// By path; `None` while one loads.
    images: FastMap<String, Option<ByAddress<Texture>>>,
    fonts: FastMap<String, Option<ByAddress<Font>>>,
}

impl StagedWidgets {
    pub(crate) fn copy(&mut self, world: &World, assets: &Assets) {
        self.tree = WidgetTree::of(world);
        let paths = (self.tree.widgets()).filter_map(|(_, widget)| widget.image.path());
        let paths: FastSet<_> = paths.collect();
        let image = |path: &str| (path.to_owned(), assets.texture(path).map(ByAddress));
        self.images = paths.into_iter().map(image).collect();
        let paths = FastSet::from_iter(
            self.tree
                .widgets()
                .flat_map(|(_, widget)| font_paths(&widget.fonts)),
        );
        let font = |path: &str| (path.to_owned(), assets.load::<Font>(path).map(ByAddress));
        self.fonts = paths.into_iter().map(font).collect();
    }

    /// Takes in images and fonts that have loaded or reloaded, and says whether there were any.
    pub(crate) fn refresh(&mut self, assets: &Assets) -> bool {
        let mut changed = false;
        for (path, image) in &mut self.images {
            changed |= std::mem::replace(image, assets.texture(path).map(ByAddress)) != *image;
        }
        for (path, font) in &mut self.fonts {
            changed |= std::mem::replace(font, assets.load::<Font>(path).map(ByAddress)) != *font;
        }
        changed
    }
}

fn font_paths(fonts: &[FontRef]) -> impl Iterator<Item = &str> {
    fonts.iter().filter_map(FontRef::path).take(MAX_FONTS)
}

impl Stage {
    /// The widgets that `view` shows on a screen of so many pixels, from back to front.
    pub fn widgets(&self, view: &View, screen: Vec2) -> Vec<PlacedWidget<'_>> {
        let camera = self
            .camera_of(view)
            .filter(|_| view.source == ViewSource::Game);
        let (corner, size) = camera.map_or((Vec2::ZERO, Vec2::ONE), |it| it.screen_part());
        // Clicks find a widget however near it is.
        let view = View {
            aspect: view.aspect * size.x / size.y,
            near: f32::MIN_POSITIVE,
            ..*view
        };
        let mut placed =
            self.scene
                .widgets
                .tree
                .lay_out(screen, self.ui_state().safe_area, |entity| {
                    Some(
                        corner
                            + view.project(self.world_from_local(entity)?.translation.into())?
                                * size,
                    )
                });
        if !self.hidden.is_empty() {
            placed.retain(|it| !self.is_hidden(it.entity));
        }
        placed
    }

    /// The image at a path that a widget names, once it is loaded.
    pub fn widget_image(&self, path: &str) -> Option<&Arc<Texture>> {
        Some(&self.scene.widgets.images.get(path)?.as_ref()?.0)
    }

    /// A widget's fonts, once all are loaded.
    pub fn widget_fonts(&self, fonts: &[FontRef]) -> Option<Vec<Arc<Font>>> {
        font_paths(fonts)
            .map(|path| Some(self.scene.widgets.fonts.get(path)?.clone()?.0))
            .collect()
    }

    /// Whether an entity has a widget that does not follow its place in the world.
    pub fn is_screen_widget(&self, entity: Entity) -> bool {
        (self.scene.widgets.tree.widgets())
            .any(|(it, widget)| it == entity && widget.anchor != tenon_schema::Anchor::World)
    }

    /// The pointer, the caret and the safe area.
    pub fn ui_state(&self) -> &UiState {
        &self.scene.widgets.state
    }

    /// The corner and the size of the text field that has the focus, for an input method.
    pub fn typing_area(&self, view: &View, screen: Vec2) -> Option<(Vec2, Vec2)> {
        let is_typed_in = |it: &Widget| it.focused && it.kind == WidgetKind::TextField;
        let (entity, _) = self
            .scene
            .widgets
            .tree
            .widgets()
            .find(|(_, it)| is_typed_in(it))?;
        self.widgets(view, screen)
            .iter()
            .find(|it| it.entity == entity)
            .map(|it| (it.min, it.size))
    }

    /// As [`Stage::widgets`], for an editor: those on the screen show only with a selected entity of their tree.
    pub fn widgets_being_edited(
        &self,
        view: &View,
        screen: Vec2,
        selected: &[Entity],
    ) -> Vec<PlacedWidget<'_>> {
        let mut widgets = self.widgets(view, screen);
        if widgets.iter().any(|it| !it.in_world) {
            let laid_out = self.widgets_with(selected);
            widgets.retain(|it| it.in_world || laid_out.contains(&it.entity));
        }
        widgets
    }

    /// The widgets that are laid out with `selected`: those below it, and for a selected widget,
    /// all below the entity that groups its outermost widget with others.
    fn widgets_with(&self, selected: &[Entity]) -> FastSet<Entity> {
        let scene = &self.scene;
        let widgets = self.scene.widgets.tree.widgets();
        let widgets: FastSet<_> = widgets.map(|(entity, _)| entity).collect();
        if widgets.is_empty() {
            return widgets;
        }
        let is_widget = |slot: &Slot| widgets.contains(&scene.entity(*slot));
        let top = |slot| {
            let outermost = [slot].into_iter().chain(scene.hierarchy.ancestors(slot));
            let outermost = outermost.filter(is_widget).last();
            outermost.map_or(slot, |widget| {
                scene.hierarchy.parent(widget).unwrap_or(widget)
            })
        };
        let slots = selected.iter().filter_map(|&entity| scene.slot(entity));
        let tops: FastSet<_> = slots.map(top).collect();
        let below = tops
            .into_iter()
            .flat_map(|top| scene.hierarchy.subtree(top));
        below.filter(is_widget).map(|it| scene.entity(it)).collect()
    }
}

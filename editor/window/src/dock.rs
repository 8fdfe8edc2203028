//! The dockable panels, and where they start.

use egui::{Color32, Frame, Id, Response, Stroke, Style, Ui, Visuals, WidgetText};
use egui_tiles::{
    Behavior, Linear, LinearDir, SimplificationOptions, TabState, TileId, Tiles, Tree, UiResponse,
};
use serde::{Deserialize, Serialize};
use tenon_widgets::{Icon, Palette, glyph};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pane {
    Viewport,
    Hierarchy,
    Inspector,
    Assets,
    Console,
    Plugins,
    Tools,
    /// A plugin's panel, by a hash of its type's name.
    Plugin(u64),
}

impl Pane {
    pub const ALL: [Self; 7] = [
        Self::Viewport,
        Self::Hierarchy,
        Self::Inspector,
        Self::Assets,
        Self::Console,
        Self::Plugins,
        Self::Tools,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Viewport => "Viewport",
            Self::Hierarchy => "Hierarchy",
            Self::Inspector => "Inspector",
            Self::Assets => "Assets",
            Self::Console => "Console",
            Self::Plugins => "Plugins",
            Self::Tools | Self::Plugin(_) => "Tools",
        }
    }

    pub fn icon(self) -> Icon {
        match self {
            Self::Viewport => Icon::Axis3d,
            Self::Hierarchy => Icon::ListTree,
            Self::Inspector => Icon::SlidersHorizontal,
            Self::Assets => Icon::Folder,
            Self::Console => Icon::SquareTerminal,
            Self::Plugins => Icon::Puzzle,
            Self::Tools | Self::Plugin(_) => Icon::Wrench,
        }
    }
}

pub fn default_layout() -> Tree<Pane> {
    let mut tiles = Tiles::default();
    let mut tabs = |panes: &[Pane]| {
        let children = panes.iter().map(|&pane| tiles.insert_pane(pane)).collect();
        tiles.insert_tab_tile(children)
    };
    let hierarchy = tabs(&[Pane::Hierarchy]);
    let viewport = tabs(&[Pane::Viewport]);
    let below = tabs(&[Pane::Assets, Pane::Console, Pane::Plugins]);
    let right = tabs(&[Pane::Inspector, Pane::Tools]);
    let mut split = |direction, children, fraction| {
        tiles.insert_container(Linear::new_binary(direction, children, fraction))
    };
    let above = split(LinearDir::Horizontal, [hierarchy, viewport], 0.23);
    let left = split(LinearDir::Vertical, [above, below], 0.69);
    let root = split(LinearDir::Horizontal, [left, right], 0.755);
    Tree::new(Id::unique("dock"), root, tiles)
}

/// Brings a panel's tab to the front.
pub fn reveal(layout: &mut Tree<Pane>, pane: Pane) {
    layout.make_active(|_, tile| *tile == egui_tiles::Tile::Pane(pane));
}

/// The panels that plugins lay out, with their titles.
pub fn plugin_tabs(_view: &tenon_core::View) -> Vec<(Pane, String)> {
    Vec::new()
}

/// Draws the tabs, and has `content` fill the panels that are in front.
pub fn show(
    ui: &mut Ui,
    layout: &mut Tree<Pane>,
    _plugin_tabs: &[(Pane, String)],
    content: impl FnMut(&mut Ui, Pane),
) {
    let palette = Palette::of(ui);
    layout.ui(&mut Dock { content, palette }, ui);
}

struct Dock<F> {
    content: F,
    palette: &'static Palette,
}

impl<F: FnMut(&mut Ui, Pane)> Behavior<Pane> for Dock<F> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, pane: &mut Pane) -> UiResponse {
        ui.painter()
            .rect_filled(ui.max_rect(), 0.0, self.palette.panel);
        let margin = if *pane == Pane::Viewport { 0 } else { 6 };
        Frame::new()
            .inner_margin(margin)
            .show(ui, |ui| (self.content)(ui, *pane));
        UiResponse::None
    }

    fn tab_title_for_pane(&mut self, pane: &Pane) -> WidgetText {
        format!("{}  {}", glyph(pane.icon()), pane.title()).into()
    }

    fn on_tab_button(
        &mut self,
        tiles: &mut Tiles<Pane>,
        tile: TileId,
        response: Response,
    ) -> Response {
        match tiles.get_pane(&tile) {
            Some(pane) => response.accessible_name(format!("{} tab", pane.title())),
            None => response,
        }
    }

    fn tab_hover_cursor_icon(&self) -> egui::CursorIcon {
        egui::CursorIcon::Default
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions {
            all_panes_must_have_tabs: true,
            ..SimplificationOptions::default()
        }
    }

    fn tab_bar_height(&self, _: &Style) -> f32 {
        27.0
    }

    fn gap_width(&self, _: &Style) -> f32 {
        3.0
    }

    fn min_size(&self) -> f32 {
        120.0
    }

    fn tab_title_spacing(&self, _: &Visuals) -> f32 {
        11.0
    }

    fn tab_bar_color(&self, _: &Visuals) -> Color32 {
        self.palette.backdrop
    }

    fn tab_bar_hline_stroke(&self, _: &Visuals) -> Stroke {
        Stroke::NONE
    }

    fn tab_outline_stroke(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, _: &TabState) -> Stroke {
        Stroke::NONE
    }

    fn tab_text_color(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, state: &TabState) -> Color32 {
        self.palette.text_or_weak(state.active)
    }

    fn drag_preview_stroke(&self, _: &Visuals) -> Stroke {
        Stroke::new(1.0, self.palette.accent)
    }

    fn drag_preview_color(&self, _: &Visuals) -> Color32 {
        self.palette.accent.gamma_multiply(0.25)
    }
}

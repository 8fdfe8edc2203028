//! The dockable panels, and where they start.

use egui::{Color32, Frame, Id, Response, Stroke, Style, Ui, Visuals, WidgetText};
use egui_tiles::{
    Behavior, Container, Linear, LinearDir, SimplificationOptions, TabState, Tile, TileId, Tiles,
    Tree, UiResponse,
};
use serde::{Deserialize, Serialize};
use tenon_core::{Block, View};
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

    /// The pane of a menu plugin that has a layout.
    pub fn of_plugin(block: &Block) -> Option<Self> {
        // FNV-1a, since the hash is stored and must not change with the compiler.
        let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let hash = block.type_name.bytes().fold(0xcbf2_9ce4_8422_2325, step);
        block.layout.is_some().then_some(Self::Plugin(hash))
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Viewport => "Viewport",
            Self::Hierarchy => "Hierarchy",
            Self::Inspector => "Inspector",
            Self::Assets => "Assets",
            Self::Console => "Console",
            Self::Plugins => "Plugins",
            Self::Tools => "Tools",
            Self::Plugin(_) => "Plugin",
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
            Self::Tools => Icon::Wrench,
            Self::Plugin(_) => Icon::PanelsTopLeft,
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
    layout.make_active(|_, tile| *tile == Tile::Pane(pane));
}

/// The panels that plugins lay out, with their titles.
pub fn plugin_tabs(view: &View) -> Vec<(Pane, String)> {
    let tab = |block: &Block| {
        Some((
            Pane::of_plugin(block)?,
            block.descriptor.as_ref()?.label.clone(),
        ))
    };
    view.panels.iter().filter_map(tab).collect()
}

/// Draws the tabs, and has `content` fill the panels that are in front.
pub fn show(
    ui: &mut Ui,
    layout: &mut Tree<Pane>,
    plugin_tabs: &[(Pane, String)],
    content: impl FnMut(&mut Ui, Pane),
) {
    show_only(layout, plugin_tabs);
    let stand_ins = stand_ins(&layout.tiles);
    let mut dock = Dock {
        content,
        palette: Palette::of(ui),
        plugin_tabs,
        clicked: None,
    };
    layout.ui(&mut dock, ui);
    for [group, absent, stand_in] in stand_ins {
        if let Some(Tile::Container(Container::Tabs(tabs))) = layout.tiles.get_mut(group)
            && tabs.is_active(stand_in)
            && dock.clicked != Some(stand_in)
        {
            tabs.set_active(absent);
        }
    }
}

/// Gives each of these panels a tab, at first beside Tools. Those of other plugins are only hidden,
/// since the layout outlasts builds and projects.
fn show_only(layout: &mut Tree<Pane>, plugin_tabs: &[(Pane, String)]) {
    let tiles = &mut layout.tiles;
    for (pane, _) in plugin_tabs {
        let tools = tiles.find_pane(&Pane::Tools);
        if tiles.find_pane(pane).is_none()
            && let Some(group) = tools.and_then(|tools| tiles.parent_of(tools))
        {
            let tab = tiles.insert_pane(*pane);
            if let Some(Tile::Container(group)) = tiles.get_mut(group) {
                group.add_child(tab);
            }
        }
    }
    for tile in Vec::from_iter(tiles.tile_ids()) {
        if let Some(&pane @ Pane::Plugin(_)) = tiles.get_pane(&tile) {
            tiles.set_visible(tile, plugin_tabs.iter().any(|(it, _)| *it == pane));
        }
    }
}

/// Each group whose front tab is hidden, that tab, and the one that shows until it is back.
fn stand_ins(tiles: &Tiles<Pane>) -> Vec<[TileId; 3]> {
    let of_group = |(&group, tile): (&TileId, &Tile<Pane>)| {
        let Tile::Container(Container::Tabs(tabs)) = tile else {
            return None;
        };
        let absent = tabs.active.filter(|&tab| !tiles.is_visible(tab))?;
        Some([group, absent, tabs.next_active(tiles)?])
    };
    tiles.iter().filter_map(of_group).collect()
}

struct Dock<'a, F> {
    content: F,
    palette: &'static Palette,
    plugin_tabs: &'a [(Pane, String)],
    /// The tab that was clicked in this frame.
    clicked: Option<TileId>,
}

impl<F> Dock<'_, F> {
    fn title(&self, pane: Pane) -> &str {
        let plugin = self.plugin_tabs.iter().find(|(it, _)| *it == pane);
        plugin.map_or(pane.title(), |(_, title)| title)
    }
}

impl<F: FnMut(&mut Ui, Pane)> Behavior<Pane> for Dock<'_, F> {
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
        format!("{}  {}", glyph(pane.icon()), self.title(*pane)).into()
    }

    fn on_tab_button(
        &mut self,
        tiles: &mut Tiles<Pane>,
        tile: TileId,
        response: Response,
    ) -> Response {
        if response.clicked() {
            self.clicked = Some(tile);
        }
        match tiles.get_pane(&tile) {
            Some(&pane) => response.accessible_name(format!("{} tab", self.title(pane))),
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

#[cfg(test)]
mod tests {
    use super::*;

    const PLANNER: Pane = Pane::Plugin(u64::MAX);

    /// The panels in front, after a frame in which Planner exists or not, and a relaunch.
    fn in_front(layout: &mut Tree<Pane>, exists: bool) -> Vec<Pane> {
        let tabs = Vec::from_iter(exists.then(|| (PLANNER, "Planner".into())));
        let mut panes = Vec::new();
        egui::__run_test_ui(|ui| show(ui, layout, &tabs, |_, pane| panes.push(pane)));
        *layout = serde_json::from_slice(&serde_json::to_vec(layout).unwrap()).unwrap();
        panes
    }

    fn group_of(layout: &Tree<Pane>, pane: Pane) -> TileId {
        let tile = layout.tiles.find_pane(&pane).unwrap();
        layout.tiles.parent_of(tile).unwrap()
    }

    #[test]
    fn a_plugins_tab_starts_beside_tools_and_keeps_its_place_while_it_is_absent() {
        let layout = &mut default_layout();
        assert!(!in_front(layout, true).contains(&PLANNER));
        assert_eq!(group_of(layout, PLANNER), group_of(layout, Pane::Tools));

        let (tile, below) = (
            layout.tiles.find_pane(&PLANNER),
            group_of(layout, Pane::Console),
        );
        layout.move_tile_to_container(tile.unwrap(), below, 1, false);
        for exists in [true, false, false, true] {
            let panes = in_front(layout, exists);
            assert_eq!(panes.contains(&PLANNER), exists);
            assert_eq!(panes.contains(&Pane::Assets), !exists);
            assert_eq!(group_of(layout, PLANNER), below);
        }

        in_front(layout, false);
        reveal(layout, Pane::Console);
        in_front(layout, false);
        assert!(in_front(layout, true).contains(&Pane::Console));
    }
}

//! The two panels: the selection's, and a menu plugin's or a resource's.

use egui::load::SizedTexture;
use egui::{Id, IdMap, ScrollArea, Ui};
use tenon_core::{Block, Command, View};
use tenon_form::ComponentForm;
use tenon_schema::{Entity, SourceLine};

use crate::memory::PanelMemory;
use crate::panel::PanelFrame;
use crate::pictures::Pictures;
use crate::{add, header};

/// What the panels remember between frames.
#[derive(Default)]
pub struct Inspector {
    panels: IdMap<PanelMemory>,
    pictures: Pictures,
}

/// Something that the user asked for, and that only the window can do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InspectorRequest {
    /// Ask for a name, write a starter component and open its file.
    NewComponent,
    /// Edit the prefab at this project-relative path.
    OpenPrefab(String),
    /// Show a type's declaration in the code editor.
    OpenSource(SourceLine),
}

impl Inspector {
    /// Fetches the pictures that panels have in sight, by their paths. Call it once a frame, after
    /// drawing them.
    pub fn load_pictures(&mut self, load: impl FnMut(&str) -> Option<SizedTexture>) {
        self.pictures.load(load);
    }

    /// Shows the selection, in a scroll area of its own.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        view: &View,
        commands: &mut Vec<Command>,
    ) -> Option<InspectorRequest> {
        let id = Id::unique("inspector");
        self.panel(ui, id, view, &view.selection, commands, |ui, panel| {
            let Some(active) = view.inspected.last() else {
                ui.centered_and_justified(|ui| ui.weak("Select an entity to inspect it."));
                return;
            };
            if !panel.shows_data_asset() {
                header::show(ui, panel, active);
            }
            let area = ScrollArea::vertical().id_salt(id).auto_shrink(false);
            area.show(ui, |ui| {
                let mut shared = 0;
                for form in ComponentForm::of_selection(view) {
                    panel.block(ui, &form);
                    shared += 1;
                }
                if view.inspected.iter().any(|one| one.blocks.len() > shared) {
                    ui.weak("Components that only some of the selection have are not shown.");
                }
                if !panel.shows_data_asset() {
                    add::button(ui, panel);
                }
            });
        })
    }

    /// Shows a menu plugin's layout or else its members that are not menu items, or a resource's
    /// values, which are read-only. It has no title, and does not scroll.
    pub fn panel_ui(
        &mut self,
        ui: &mut Ui,
        view: &View,
        block: &Block,
        commands: &mut Vec<Command>,
    ) {
        let id = Id::unique(("inspector panel", &block.type_name));
        self.panel(ui, id, view, &[Entity::NONE], commands, |ui, panel| {
            panel.body(ui, &ComponentForm::of_block(&Entity::NONE, block));
        });
    }

    fn panel<'a>(
        &'a mut self,
        ui: &mut Ui,
        id: Id,
        view: &'a View,
        entities: &'a [Entity],
        commands: &'a mut Vec<Command>,
        contents: impl FnOnce(&mut Ui, &mut PanelFrame<'a>),
    ) -> Option<InspectorRequest> {
        let memory = self.panels.entry(id).or_default();
        let selection_id = id.with((entities.len(), entities.first(), entities.last()));
        memory.begin(ui, view, commands);
        let mut panel = PanelFrame {
            view,
            entities,
            selection_id,
            memory,
            pictures: &mut self.pictures,
            label_end: 0.0,
            commands,
            request: None,
        };
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing = egui::vec2(4.0, 3.0);
            contents(ui, &mut panel);
        });
        panel.memory.end(ui, panel.commands);
        panel.request
    }
}

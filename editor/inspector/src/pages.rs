//! The row that turns the pages of a long list, map or text.

use egui::{Rect, Ui};
use tenon_form::{FormPart, Number};
use tenon_schema::{Hints, IntKind, Shape};
use tenon_widgets::Icon;

use crate::entry::EntryBox;
use crate::panel::PanelFrame;
use crate::row::{BUTTON, RowLayout, cut_right, icon_button, paint_weak};

impl PanelFrame<'_> {
    /// Draws nothing for a part with one page.
    pub fn pager(&mut self, ui: &mut Ui, part: &FormPart) {
        let Some(pager) = self.memory.paging.pager(part) else {
            return;
        };
        let mut row = RowLayout::allocate(ui, part.depth + 1);
        let label = match part.shape {
            Shape::String => "From byte",
            _ => "From item",
        };
        paint_weak(ui, row.label, label);
        let buttons = [
            ("Last", Icon::ChevronsRight, pager.last),
            ("Next", Icon::ChevronRight, pager.next),
            ("Previous", Icon::ChevronLeft, pager.previous),
            ("First", Icon::ChevronsLeft, 0),
        ];
        let mut turned = None;
        for (slot, icon, to) in buttons {
            let rect = cut_right(&mut row.control, BUTTON);
            let name = format!("{slot} Page of {}", part.name);
            if icon_button(ui, rect, self.id(part, slot), icon, &name).clicked() {
                turned = Some(to);
            }
        }
        if let Some(to) = turned.or(self.first_box(ui, row.control, part, pager.current)) {
            self.memory.paging.turn_to(part, to);
            ui.ctx().request_repaint();
        }
    }

    fn first_box(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        part: &FormPart,
        first: usize,
    ) -> Option<usize> {
        let entry = EntryBox {
            address: self.address(part, "first"),
            rect,
            name: &format!("{} From", part.name),
            mixed: false,
            read_only: false,
        };
        let number = Number::Unsigned(first as u128, IntKind::U32);
        let (text, _) = self.number_entry(ui, &entry, number, &Hints::default(), None)?;
        text.parse().ok()
    }
}

//! Draws a plugin's own layout as the overlay's controls. A long list or table shows a page at a time.

use std::ops::Range;

use tenon_form::{ComponentForm, LayoutButton, LayoutItem, LayoutTable};
use tenon_schema::Element;

use super::content::{Caption, Effect, TextStyle, id_of};
use super::fields::FormWriter;

/// The rows on a page of a list or a table, and the elements on a page of a whole layout.
const PAGE_ROWS: usize = 20;
const PAGE_ELEMENTS: usize = 60;
/// One layout's share of a message, so that the sections after it have room.
const MAX_LAYOUT_BYTES: usize = 100 << 10;

/// Where an element is.
#[derive(Clone)]
struct Site<'a> {
    form: &'a ComponentForm<'a>,
    /// Stands for the indices that lead to it.
    id: String,
    /// Its column's title, or empty.
    title: &'a str,
    /// The size of the content at which the layout ends.
    last_byte: usize,
}

impl Site<'_> {
    fn child(&self, index: usize) -> Self {
        Self {
            id: id_of((&self.id, index)),
            ..self.clone()
        }
    }
}

impl FormWriter<'_> {
    pub fn layout(&mut self, form: &ComponentForm, elements: &[Element]) {
        let site = Site {
            form,
            id: id_of(("layout", &form.block.type_name)),
            title: "",
            last_byte: self.content.bytes() + MAX_LAYOUT_BYTES,
        };
        self.list(&site, elements, PAGE_ELEMENTS);
        if !self.has_room(&site) {
            let text = "The rest is only in the editor.";
            (self.content).text((&site.id, "more"), TextStyle::Plain, text);
        }
    }

    fn has_room(&self, site: &Site) -> bool {
        self.content.bytes() <= site.last_byte && !self.content.is_full()
    }

    fn element(&mut self, site: &Site, element: &Element) {
        if !self.has_room(site) {
            return;
        }
        let (form, id, content) = (site.form, &site.id, &mut self.content);
        match form.resolve(element, self.view, self.paging) {
            LayoutItem::Label(text) if site.title.is_empty() => {
                content.text(id, TextStyle::Plain, &text)
            }
            LayoutItem::Label(text) => content.label(Caption::new(id, site.title), &text),
            LayoutItem::Heading(text) => content.text(id, TextStyle::Heading, &text),
            LayoutItem::Problem(text) => content.text(id, TextStyle::Problem, &text),
            LayoutItem::Unread => content.text(id, TextStyle::Plain, "…"),
            LayoutItem::Separator => content.separator(id),
            LayoutItem::Row(elements) => self.in_row(site, |writer| {
                for (index, element) in elements.iter().enumerate() {
                    writer.element(&site.child(index), element);
                }
            }),
            LayoutItem::List(elements) => self.list(site, elements, PAGE_ROWS),
            LayoutItem::Table(table) => self.table(site, &table),
            LayoutItem::Button(button) => self.button(form, &button),
            LayoutItem::Field(part) if site.title.is_empty() => self.part(&part, &part.label),
            LayoutItem::Field(part) => self.part(&part, site.title),
            LayoutItem::Attributes => {
                self.parts(form.attributes());
                self.actions(form);
            }
            LayoutItem::Picture(path, height) => content.picture(id, path, height),
            LayoutItem::Plot(title, values) => content.plot(Caption::new(id, &title), values),
            LayoutItem::Hidden => {}
        }
    }

    /// Its id follows what it does and not its place, so a late press cannot reach another row.
    fn button(&mut self, form: &ComponentForm, button: &LayoutButton) {
        let set = button.set.map(|(path, value)| (path, value.to_string()));
        let action = button.action.map(|action| &action.name);
        let key = (form.entities, &form.block.type_name, "button", set, action);
        let caption = Caption::new(key, &button.label).hint(button.tooltip());
        (self.content).button(
            caption.enabled(button.is_enabled()),
            &[],
            button.press(form).into(),
        );
    }

    fn list(&mut self, site: &Site, elements: &[Element], page_size: usize) {
        for index in self.page(site, elements.len(), page_size) {
            self.element(&site.child(index), &elements[index]);
        }
    }

    /// A phone has no room for columns, so each cell is labelled with its title.
    fn table(&mut self, site: &Site, table: &LayoutTable) {
        for index in self.page(site, table.rows.len(), PAGE_ROWS) {
            let row = site.child(index);
            if !self.has_room(site) {
                return;
            }
            self.in_row(&row, |writer| {
                for (column, cell) in table.rows[index].iter().enumerate() {
                    let title = &table.title(column);
                    writer.element(
                        &Site {
                            title,
                            ..row.child(column)
                        },
                        cell,
                    );
                }
            });
            self.content.separator((&row.id, "end"));
        }
    }

    /// Puts what `write` adds side by side, unless it already is in a row.
    fn in_row(&mut self, site: &Site, write: impl FnOnce(&mut Self)) {
        if !self.content.row.is_empty() {
            return write(self);
        }
        self.content.row.clone_from(&site.id);
        write(self);
        self.content.row.clear();
    }

    /// The rows to show of so many. If those are not all, it adds the buttons that turn the page.
    fn page(&mut self, site: &Site, count: usize, size: usize) -> Range<usize> {
        if count <= size {
            return 0..count;
        }
        let last = (count - 1) / size * size;
        let first = self.first_rows.get(&site.id).map_or(0, |&it| it.min(last));
        let rows = first..count.min(first + size);
        self.in_row(site, |FormWriter { content, .. }| {
            let text = format!("{} to {} of {count}", first + 1, rows.end);
            content.text((&site.id, "page"), TextStyle::Plain, &text);
            for (label, hint, to) in [
                ("«", "First Page", 0),
                ("‹", "Previous Page", first.saturating_sub(size)),
                ("›", "Next Page", last.min(first + size)),
                ("»", "Last Page", last),
            ] {
                let caption = Caption::new((&site.id, hint), label).hint(hint);
                let turn = Effect::TurnPage(site.id.clone(), to);
                content.button(caption.enabled(to != first), &[], turn);
            }
        });
        rows
    }
}

//! Parts that the view holds only the start of. The core reads a page while it is drawn.

use tenon_core::{Command, PageId};
use tenon_schema::{FastMap, PageRange, Path, Shape};

use crate::FormPart;
use crate::part::length;

/// The pages that one panel shows.
#[derive(Default)]
pub struct Paging {
    /// Where the user has put the start of each page, by type and path.
    firsts: FastMap<(String, Path), usize>,
    requested: Vec<PageId>,
    drawn: Vec<PageId>,
}

/// The first item or byte of a part's pages. At either end, a step beyond it stays in place.
#[expect(missing_docs, reason = "each field names its page")]
pub struct Pager {
    pub previous: usize,
    pub current: usize,
    pub next: usize,
    pub last: usize,
}

impl FormPart<'_> {
    /// How many items or bytes it really has, on each entity.
    pub fn totals(&self) -> impl Iterator<Item = usize> {
        let blocks = self.form.blocks.iter().zip(&self.values);
        blocks.map(|(block, value)| block.total(&self.path).unwrap_or(length(value)))
    }

    /// How many of them every entity has.
    pub fn total(&self) -> usize {
        self.totals().min().unwrap_or(0)
    }

    /// Whether an entity's value lacks some of its own items, bytes or fields.
    pub fn is_cut(&self) -> bool {
        (self.totals().zip(&self.values)).any(|(total, value)| length(value) < total)
    }

    /// The part with the page at `first` as its value, if the view has that for every entity.
    pub(crate) fn page_at(&self, first: u32) -> Option<Self> {
        let values = self.form.blocks.iter().zip(&self.values);
        let values = values.map(|(block, &start)| {
            (block.page(&self.path, first)).or((first == 0).then_some(start))
        });
        Some(Self {
            values: values.collect::<Option<_>>()?,
            first: first as usize,
            ..self.clone()
        })
    }

    /// What it is remembered by, whichever entities are selected.
    pub(crate) fn memory_key(&self) -> (String, Path) {
        (self.form.block.type_name.clone(), self.path.clone())
    }
}

impl Paging {
    /// `None` unless the part has several pages.
    pub fn pager(&self, part: &FormPart) -> Option<Pager> {
        let (size, most_on_one) = match part.shape {
            Shape::String => (PageRange::BYTES, PageRange::WHOLE_TEXT),
            _ => (PageRange::ITEMS, PageRange::ITEMS),
        };
        let total = Some(part.total()).filter(|&total| total > most_on_one && part.is_cut())?;
        let last = (total - 1) / size * size;
        let chosen = self.firsts.get(&part.memory_key()).copied().unwrap_or(0);
        let current = if chosen < total { chosen } else { last };
        Some(Pager {
            previous: current.saturating_sub(size),
            current,
            next: current + if current + size < total { size } else { 0 },
            last: last.max(current),
        })
    }

    /// Chooses the page that starts at `first`.
    pub fn turn_to(&mut self, part: &FormPart, first: usize) {
        self.firsts.insert(part.memory_key(), first);
    }

    /// The part with the chosen page as its value. Until the core has read that, it has another page.
    pub fn page_of<'a>(&mut self, part: &FormPart<'a>) -> FormPart<'a> {
        if !part.is_cut() {
            return part.clone();
        }
        let chosen = self.pager(part).map_or(0, |pager| pager.current as u32);
        self.request(part, &part.path, chosen);
        let others = (part.form.block.pages.iter()).filter(|page| page.path == part.path);
        let mut firsts = [chosen].into_iter().chain(others.map(|page| page.first));
        (firsts.find_map(|first| part.page_at(first))).unwrap_or_else(|| part.clone())
    }

    /// Has the core read a page of what is at `path` in the part's component.
    pub(crate) fn request(&mut self, part: &FormPart, path: &Path, first: u32) {
        let id = PageId {
            type_name: part.form.block.type_name.clone(),
            path: path.clone(),
            first,
        };
        if !self.drawn.contains(&id) {
            self.drawn.push(id);
        }
    }

    /// Asks the core for the pages that this frame drew, and for no others.
    pub fn end_frame(&mut self, commands: &mut Vec<Command>) {
        for (pages, others, shown) in [
            (&self.drawn, &self.requested, true),
            (&self.requested, &self.drawn, false),
        ] {
            let changed = pages.iter().filter(|page| !others.contains(page)).cloned();
            commands.extend(changed.map(|page| Command::ShowPage { page, shown }));
        }
        self.requested = std::mem::take(&mut self.drawn);
    }
}

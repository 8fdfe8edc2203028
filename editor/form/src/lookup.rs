//! Finds the part that a layout names by its path.

use tenon_schema::{PageRange, Path, Shape, Step};

use crate::part::LANE_KEYS;
use crate::{ComponentForm, FormControl, FormPart, Paging};

/// Why a path leads to no part.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum NoPart {
    /// The type has no such part, or the value of an inspected entity lacks it.
    Missing,
    /// It is runtime state, and no game runs.
    NotPlaying,
    /// The view lacks it until the core has read a page.
    Unread,
}

impl ComponentForm<'_> {
    /// The part at `path`, hidden or not. Earlier names are understood.
    pub(crate) fn part_at(&self, path: &Path, paging: &mut Paging) -> Result<FormPart<'_>, NoPart> {
        let (Some(descriptor), Some((first, rest))) = (self.descriptor, path.0.split_first())
        else {
            return Err(NoPart::Missing);
        };
        let mut columns = descriptor.columns().enumerate();
        let found = columns.find(|(_, field)| is_named(first, &field.name, &field.was));
        let (index, field) = found.ok_or(NoPart::Missing)?;
        let read_only = self.is_read_only() || index >= descriptor.fields.len();
        let part = FormPart::of_field(self, index, field, read_only).ok_or(NoPart::NotPlaying)?;
        (rest.iter()).try_fold(part, |part, step| part.innermost().step(step, paging))
    }
}

impl FormPart<'_> {
    /// What is inside its options, as far as every entity has contents.
    pub fn innermost(&self) -> Self {
        self.contents()
            .map_or_else(|| self.clone(), |inner| inner.innermost())
    }

    fn step(&self, step: &Step, paging: &mut Paging) -> Result<Self, NoPart> {
        let number = match step {
            Step::Index(index) => Some(*index),
            Step::Key(key) => key.parse().ok(),
        };
        let index = match self.structure() {
            FormControl::Unread => {
                let page = Some(paging.page_of(self));
                let page = page.filter(|page| page.structure() != FormControl::Unread);
                return page.ok_or(NoPart::Unread)?.step(step, paging);
            }
            FormControl::List => return self.item(number.ok_or(NoPart::Missing)?, paging),
            FormControl::Map => return self.entry(step, paging),
            FormControl::Tuple => number,
            kind @ (FormControl::Vector | FormControl::Color) => {
                let mut lanes = LANE_KEYS[usize::from(kind == FormControl::Color)].iter();
                lanes.position(|lane| is_named(step, lane, &[])).or(number)
            }
            FormControl::Struct(fields) => {
                (fields.iter()).position(|field| is_named(step, &field.name, &field.was))
            }
            FormControl::Enum(_) => {
                let variant = self.variant();
                (variant.filter(|it| is_named(step, &it.name, &it.was))).map(|_| 0)
            }
            _ => None,
        };
        (index.and_then(|index| self.any_child(index))).ok_or(NoPart::Missing)
    }

    fn item(&self, index: usize, paging: &mut Paging) -> Result<Self, NoPart> {
        if index >= self.total() {
            return Err(NoPart::Missing);
        }
        if let Some(item) = self.any_child(index) {
            return Ok(item);
        }
        let first = index / PageRange::ITEMS * PageRange::ITEMS;
        paging.request(self, &self.path, first as u32);
        let page = self.page_at(first as u32);
        (page.and_then(|page| page.any_child(index - first))).ok_or(NoPart::Unread)
    }

    fn entry(&self, step: &Step, paging: &mut Paging) -> Result<Self, NoPart> {
        let (Shape::Map(shape), Step::Key(key)) = (self.shape, step) else {
            return Err(NoPart::Missing);
        };
        let entries = self.value().as_map().unwrap_or_default();
        let index = entries.binary_search_by(|(name, _)| name.cmp(key)).ok();
        if let Some(entry) = index.and_then(|index| self.any_child(index)) {
            return Ok(entry);
        } else if !self.is_cut() {
            return Err(NoPart::Missing);
        }
        // No index says which page has the key, so the entry is read as a page of its own.
        let path = self.path.key(key);
        paging.request(self, &path, 0);
        let values = self.form.blocks.iter().map(|block| block.page(&path, 0));
        let values = values.collect::<Option<_>>().ok_or(NoPart::Unread)?;
        Ok(self.inner_part(path, key.clone(), shape, values))
    }
}

fn is_named(step: &Step, name: &str, was: &[String]) -> bool {
    matches!(step, Step::Key(key) if key == name || was.contains(key))
}

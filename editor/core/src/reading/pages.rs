//! Reads an instance's values: their starts for the view, pages on request, and all where needed.

use std::collections::VecDeque;
use std::ops::Range;

use tenon_migrate::Locate;
use tenon_schema::{
    Cut, Entity, Excerpt, ExcerptRequest, Mode, PackedValue, PageRange, Path, Step, Value,
    pack_value,
};

use super::Reader;
use crate::command::{Result, Target, refuse, refused};
use crate::view::{Page, PageId};

/// The most values that one instance is read whole as. Each takes 32 bytes or more.
const MAX_WHOLE_VALUES: usize = 1 << 23;

/// The pages that panels show, once for each panel that asked.
#[derive(Default)]
pub(crate) struct ShownPages(VecDeque<PageId>);

impl ShownPages {
    /// Beyond so many, the oldest is taken to have been forgotten.
    const MAX: usize = 256;

    pub(crate) fn set(&mut self, page: PageId, shown: bool) {
        if shown {
            self.0.push_front(page);
            self.0.truncate(Self::MAX);
        } else if let Some(index) = self.0.iter().position(|other| *other == page) {
            self.0.remove(index);
        }
    }

    fn of(&self, type_name: &str) -> Vec<PageId> {
        let pages = self.0.iter().filter(|page| page.type_name == type_name);
        let mut pages: Vec<_> = pages.cloned().collect();
        pages.sort();
        pages.dedup();
        pages
    }
}

/// An instance's values, as in a [`Block`](crate::Block).
#[derive(Default)]
pub(crate) struct InstanceValues {
    pub(crate) values: Vec<Value>,
    pub(crate) cuts: Vec<Cut>,
    pub(crate) pages: Vec<Page>,
}

impl Reader<'_> {
    /// The attributes, and in play the runtime state. With `shown`, that is the start of each field
    /// and those pages. Without, it is all of each field that is not too large.
    pub(crate) fn read_instance(
        &mut self,
        entity: Entity,
        position: usize,
        shown: Option<&ShownPages>,
    ) -> Result<Option<InstanceValues>> {
        let Some(mut reading) = self.read_starts(entity, position, self.mode == Mode::Play)? else {
            return Ok(None);
        };
        let all = 0..reading.values.len();
        match shown {
            _ if reading.cuts.is_empty() => {}
            Some(shown) => self.add_shown_pages(entity, position, shown, &mut reading)?,
            None => self.complete(entity, position, all, &mut reading)?,
        }
        Ok(Some(reading))
    }

    fn read_starts(
        &mut self,
        entity: Entity,
        position: usize,
        with_state: bool,
    ) -> Result<Option<InstanceValues>> {
        let descriptor = self.descriptor(position);
        let state = if with_state { &*descriptor.state } else { &[] };
        let fields = descriptor.fields.iter().chain(state);
        let requests = fields.map(|field| ExcerptRequest::start_of(&field.name));
        let answers = self.session.read(entity, position, requests.collect())?;
        let has_attributes = |answers: &Vec<Option<Excerpt>>| {
            (answers.iter().take(descriptor.fields.len())).all(Option::is_some)
        };
        let Some(answers) = answers.filter(has_attributes) else {
            let values = self.live_values(entity, position, with_state)?;
            return Ok(values.map(|values| InstanceValues {
                values,
                ..InstanceValues::default()
            }));
        };
        let mut reading = InstanceValues::default();
        // Runtime state that nests too deeply shows as null.
        for excerpt in answers.into_iter().map(Option::unwrap_or_default) {
            reading.values.push(excerpt.value);
            reading.cuts.extend(excerpt.cuts);
        }
        Ok(Some(reading))
    }

    fn add_shown_pages(
        &mut self,
        entity: Entity,
        position: usize,
        shown: &ShownPages,
        reading: &mut InstanceValues,
    ) -> Result<()> {
        let shown = shown.of(&self.descriptor(position).name);
        if shown.is_empty() {
            return Ok(());
        }
        let request = |page: &PageId| ExcerptRequest {
            path: page.path.clone(),
            page: Some(PageRange {
                first: page.first,
                count: None,
            }),
        };
        let requests = shown.iter().map(request).collect();
        let answers = self.session.read(entity, position, requests)?;
        for (PageId { path, first, .. }, answer) in
            shown.into_iter().zip(answers.unwrap_or_default())
        {
            if let Some(Excerpt { value, cuts, .. }) = answer {
                reading.cuts.extend(cuts);
                reading.pages.push(Page { path, first, value });
            }
        }
        Ok(())
    }

    /// Reads the rest of each of `columns` that is cut, as far as the limit goes.
    fn complete(
        &mut self,
        entity: Entity,
        position: usize,
        columns: Range<usize>,
        reading: &mut InstanceValues,
    ) -> Result<()> {
        let descriptor = self.descriptor(position);
        let mut values_left = MAX_WHOLE_VALUES;
        for (column, field) in columns
            .clone()
            .zip(descriptor.columns().skip(columns.start))
        {
            let path = Path::field(&field.name);

            if reading.cuts.iter().any(|cut| cut.path.starts_with(&path))
                && let Some(value) =
                    self.session
                        .read_whole(entity, position, column, &mut values_left)?
            {
                reading.values[column] = value;
                reading.cuts.retain(|cut| !cut.path.starts_with(&path));
            }
        }
        Ok(())
    }

    /// Whether there is a live instance, or a stored one of a type that is switched off.
    pub(crate) fn has_instance(&mut self, entity: Entity, position: usize) -> Result<bool> {
        Ok(self.session.has(entity, position)?
            || self.live_values(entity, position, false)?.is_some())
    }

    pub(crate) fn require_instance(&mut self, target: &Target, position: usize) -> Result<()> {
        let owner = match target.entity {
            Entity::NONE => "the project".into(),
            entity => self.name_of(entity)?,
        };
        match self.has_instance(target.entity, position)? {
            true => Ok(()),
            false => refuse!("{owner} has no {}", target.type_name),
        }
    }

    /// Every attribute, with nothing cut.
    pub(crate) fn whole_attributes(
        &mut self,
        target: &Target,
        position: usize,
    ) -> Result<Vec<Value>> {
        let count = self.session.catalog().types()[position].fields.len();
        self.only_attributes(target, position, 0..count)
    }

    /// The attributes for an edit at `path`: that one whole, and null in place of the others.
    pub(crate) fn values_to_edit(
        &mut self,
        target: &Target,
        position: usize,
        path: &Path,
    ) -> Result<Vec<Value>> {
        let location = path.locate(&self.session.catalog().types()[position]);
        let edited = location.map_or(0..0, |location| location.attribute..location.attribute + 1);
        self.only_attributes(target, position, edited)
    }

    /// Nothing that is cut leaves here, so none of it can be written back.
    fn only_attributes(
        &mut self,
        target: &Target,
        position: usize,
        wanted: Range<usize>,
    ) -> Result<Vec<Value>> {
        self.require_instance(target, position)?;
        let descriptor = self.descriptor(position);
        let reading = self.read_starts(target.entity, position, false)?;
        let mut reading =
            reading.ok_or_else(|| refused(format!("the {} is gone", descriptor.name)))?;
        self.complete(target.entity, position, wanted.clone(), &mut reading)?;
        let attributes = descriptor.fields.iter().zip(&mut reading.values);
        for (index, (field, value)) in attributes.enumerate() {
            let path = Path::field(&field.name);
            if !wanted.contains(&index) {
                *value = Value::Null;
            } else if reading.cuts.iter().any(|cut| cut.path.starts_with(&path)) {
                refuse!(
                    "{}.{path} is too large to read whole or to edit, which takes at most \
                     {MAX_WHOLE_VALUES} values; read it in pages",
                    descriptor.name
                );
            }
        }
        Ok(reading.values)
    }

    pub(crate) fn get_page(
        &mut self,
        target: &Target,
        path: Path,
        page: PageRange,
    ) -> Result<Excerpt> {
        if page.count > Some(PageRange::MAX_COUNT) {
            let most = PageRange::MAX_COUNT;
            refuse!("a page holds at most {most} items");
        }
        let (position, descriptor) = self.find_type(&target.type_name)?;
        self.require_instance(target, position)?;
        let missing = refused(format!("{} has no part `{path}`", descriptor.name));
        let is_first =
            |name: &String| matches!(path.0.first(), Some(Step::Key(key)) if key == name);
        let Some((column, field)) =
            (descriptor.columns().enumerate()).find(|it| is_first(&it.1.name))
        else {
            return Err(missing);
        };
        let request = ExcerptRequest {
            path,
            page: Some(page),
        };
        let answers = self
            .session
            .read(target.entity, position, vec![request.clone()])?;
        let answer = match answers {
            Some(mut answers) => answers.pop().flatten(),
            // Built-ins, and guests that give only whole values.
            None => {
                let with_state = column >= descriptor.fields.len();
                let values = self.live_values(target.entity, position, with_state)?;
                let (definitions, mut bytes) = (&descriptor.definitions, Vec::new());
                values.unwrap_or_default().get(column).and_then(|value| {
                    pack_value(&field.shape, definitions, value, &mut bytes).ok()?;
                    request.answer(&PackedValue(&bytes), &field.shape, definitions)
                })
            }
        };
        answer.ok_or(missing)
    }
}

//! A plugin's own layout. Elements are resolved one at a time, so only those that are drawn cost anything.

use std::borrow::Cow;

use tenon_core::{Command, Edit, Target, View};
use tenon_schema::{Action, Element, Path, Role, Shape, Value, category};

use crate::lookup::NoPart;
use crate::{ComponentForm, FormPart, Paging, one_step};

/// How much of one text is shown.
const MAX_TEXT_BYTES: usize = 2000;
/// The least and the greatest height of a picture, in points.
const PICTURE_HEIGHTS: [f32; 2] = [8.0, 1024.0];

/// What an [`Element`] shows now.
pub enum LayoutItem<'a> {
    /// Plain text.
    Label(Cow<'a, str>),
    /// The title of what follows.
    Heading(Cow<'a, str>),
    /// A line across.
    Separator,
    /// Elements side by side.
    Row(&'a [Element]),
    /// Elements below one another.
    List(&'a [Element]),
    /// A grid.
    Table(LayoutTable<'a>),
    /// A button.
    Button(LayoutButton<'a>),
    /// The usual control for a part.
    Field(FormPart<'a>),
    /// [`ComponentForm::attributes`], then [`ComponentForm::actions`].
    Attributes,
    /// The path of one of the project's images, and its height in points.
    Picture(&'a str, f32),
    /// The title and the values of a [`Plot`](crate::Plot).
    Plot(Cow<'a, str>, &'a [f32]),
    /// Why the element cannot be shown.
    Problem(String),
    /// A field whose value the core has been asked for.
    Unread,
    /// A field whose condition does not hold, or runtime state outside play.
    Hidden,
}

/// A grid under titles.
pub struct LayoutTable<'a> {
    titles: &'a [String],
    /// Each row's cells. Rows may differ in length.
    pub rows: &'a [Vec<Element>],
}

impl<'a> LayoutTable<'a> {
    /// How many columns it takes to show every title and every cell.
    pub fn column_count(&self) -> usize {
        (self.rows.iter().map(Vec::len)).fold(self.titles.len(), usize::max)
    }

    /// Whether any column has a title.
    pub fn has_titles(&self) -> bool {
        self.titles.iter().any(|title| !title.is_empty())
    }

    /// A column's title, which may be empty.
    pub fn title(&self, column: usize) -> Cow<'a, str> {
        shortened(self.titles.get(column).map_or("", String::as_str))
    }
}

/// A button whose path and action exist.
pub struct LayoutButton<'a> {
    /// Its text.
    pub label: Cow<'a, str>,
    /// The part that it sets, and the value.
    pub set: Option<&'a (Path, Value)>,
    /// What it runs after that.
    pub action: Option<&'a Action>,
}

impl LayoutButton<'_> {
    /// Whether it does anything.
    pub fn is_enabled(&self) -> bool {
        self.set.is_some() || self.action.is_some()
    }

    /// Its action's doc comment.
    pub fn tooltip(&self) -> &str {
        self.action.map_or("", |action| &action.tooltip)
    }

    /// One undo step that sets and then runs, on each of the form's entities.
    pub fn press(&self, form: &ComponentForm) -> Option<Command> {
        one_step(form.entities.iter().flat_map(|&entity| {
            let set =
                (self.set).map(|(path, to)| form.edit_of(entity, path, Edit::Set(to.clone())));
            set.into_iter()
                .chain(self.action.map(|action| Command::Action {
                    target: Target::new(entity, &form.block.type_name),
                    action: action.name.clone(),
                }))
        }))
    }
}

impl<'a> ComponentForm<'a> {
    /// What the active entity's plugin shows in place of its attributes and actions.
    pub fn layout(&self) -> Option<&'a [Element]> {
        self.block.layout.as_deref().map(Vec::as_slice)
    }

    /// What one element shows. `paging` notes the pages that its value is on.
    pub fn resolve(
        &'a self,
        element: &'a Element,
        view: &View,
        paging: &mut Paging,
    ) -> LayoutItem<'a> {
        match element {
            Element::Label(text) => LayoutItem::Label(shortened(text)),
            Element::Heading(text) => LayoutItem::Heading(shortened(text)),
            Element::Separator => LayoutItem::Separator,
            Element::Row(elements) => LayoutItem::Row(elements),
            Element::List(elements) => LayoutItem::List(elements),
            Element::Table { columns, rows } => LayoutItem::Table(LayoutTable {
                titles: columns,
                rows,
            }),
            Element::Button { label, set, action } => {
                match self.button(label, set.as_ref(), action.as_deref()) {
                    Ok(button) => LayoutItem::Button(button),
                    Err(reason) => problem(&format!("{label}: {reason}")),
                }
            }
            Element::Field(path) => self.field(path, paging),
            Element::Attributes => LayoutItem::Attributes,
            Element::Picture { path, .. } if view.files.binary_search(path).is_err() => {
                problem(&format!("The picture `{path}` is missing"))
            }
            Element::Picture { path, .. } if !category::accepts("texture", path) => {
                problem(&format!("`{path}` is not a PNG or JPEG image"))
            }
            Element::Picture { path, height } => {
                let [least, most] = PICTURE_HEIGHTS;
                LayoutItem::Picture(path, height.max(least).min(most))
            }
            Element::Plot { label, values } => LayoutItem::Plot(shortened(label), values),
        }
    }

    fn field(&'a self, path: &Path, paging: &mut Paging) -> LayoutItem<'a> {
        let is_hidden = |path: &Path| self.block.hidden.iter().any(|it| path.starts_with(it));
        match self.part_at(path, paging) {
            Ok(part) if !is_hidden(&part.path) => LayoutItem::Field(FormPart { depth: 0, ..part }),
            Err(NoPart::Missing) if !is_hidden(path) => problem(&self.missing(path)),
            Err(NoPart::Unread) => LayoutItem::Unread,
            _ => LayoutItem::Hidden,
        }
    }

    fn button(
        &self,
        label: &'a str,
        set: Option<&'a (Path, Value)>,
        action: Option<&str>,
    ) -> Result<LayoutButton<'a>, String> {
        if let Some((path, _)) = set {
            self.check_settable(path)?;
        }
        let find = |name: &str| {
            let descriptor = self.descriptor.filter(|it| it.role != Role::Resource);
            let found = descriptor.and_then(|it| it.actions.get(it.action(name)?));
            found.ok_or_else(|| format!("{} has no action `{name}`", self.block.type_name))
        };
        Ok(LayoutButton {
            label: shortened(label),
            set,
            action: action.map(find).transpose()?,
        })
    }

    fn check_settable(&self, path: &Path) -> Result<(), String> {
        // No value is shown, so no page is worth asking for.
        let find = |path: &Path| self.part_at(path, &mut Paging::default());
        // Setting a key that a map lacks adds it.
        let outer = Path(path.0[..path.0.len().saturating_sub(1)].to_vec());
        let map = || (find(&outer).ok()).filter(|it| matches!(it.innermost().shape, Shape::Map(_)));
        match find(path).or_else(|reason| map().ok_or(reason)) {
            Ok(FormPart {
                read_only: false, ..
            })
            | Err(NoPart::Unread) => Ok(()),
            Ok(_) | Err(NoPart::NotPlaying) => Err(format!("`{path}` is read-only")),
            Err(NoPart::Missing) => Err(self.missing(path)),
        }
    }

    fn missing(&self, path: &Path) -> String {
        match self.blocks.len() {
            1 => format!("{} has no `{path}`", self.block.type_name),
            _ => format!("Not every selected {} has `{path}`", self.block.type_name),
        }
    }
}

fn problem<'a>(text: &str) -> LayoutItem<'a> {
    LayoutItem::Problem(shortened(text).into())
}

fn shortened(text: &str) -> Cow<'_, str> {
    match text.floor_char_boundary(MAX_TEXT_BYTES) {
        end if end < text.len() => format!("{}…", &text[..end]).into(),
        _ => text.into(),
    }
}

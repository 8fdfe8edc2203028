//! What a guest says about each of its types.

use std::fmt;

use crate::{Definition, Field};

/// Everything that the host knows of one type.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TypeDescriptor {
    /// The stored name.
    pub name: String,
    /// Earlier names.
    pub was: Vec<String>,
    /// What the editor shows.
    pub label: String,
    /// The doc comment.
    pub tooltip: String,
    /// The path in the source language, such as `plugins::enemies::Drone`.
    pub path: String,
    /// Where it is declared.
    pub source: Option<SourceLine>,
    /// What it is for.
    pub role: Role,
    /// Raised by the author when stored values need their migrate function.
    pub version: u32,
    /// Whether it has a migrate function.
    pub migrates: bool,
    /// The attributes: shown and saved.
    pub fields: Vec<Field>,
    /// Runtime fields that a snapshot carries.
    pub state: Vec<Field>,
    /// Runtime fields that start afresh after a reload.
    pub uncarried: Vec<Uncarried>,
    /// The structs and enums that [`Shape::Defined`](crate::Shape::Defined) points at.
    pub definitions: Vec<Definition>,
    /// Its functions, in declaration order.
    pub actions: Vec<Action>,
    /// The items of a menu plugin, in declaration order.
    pub menu_items: Vec<MenuItem>,
}

impl TypeDescriptor {
    /// Whether a data asset can hold one.
    pub fn is_in_files(&self) -> bool {
        self.role.is_in_files() || self.name == crate::BuiltinId::Material.name()
    }

    /// The attribute called `name`, and its index.
    pub fn field(&self, name: &str) -> Option<(usize, &Field)> {
        let mut fields = self.fields.iter().enumerate();
        fields.find(|(_, field)| field.name == name)
    }

    /// The attributes, then the runtime state: the columns of a snapshot.
    pub fn columns(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().chain(&self.state)
    }

    /// The index of the action that is or was called `name`.
    pub fn action(&self, name: &str) -> Option<usize> {
        let current = self.actions.iter().position(|action| action.name == name);
        let was_called_so = |action: &Action| action.was.iter().any(|was| was == name);
        current.or_else(|| self.actions.iter().position(was_called_so))
    }
}

/// What a type is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// Added to entities.
    #[default]
    Component,
    /// A kind of entity, offered on a shelf.
    Kind(Shelf),
    /// Project-wide state.
    Resource,
    /// A message between plugins.
    Event,
    /// Menu items, and a panel if it has other attributes or actions.
    Menu,
    /// A menu plugin that also takes clicks and drags in the viewport.
    Tool,
    /// A kind of file. While such a file is open, its one entity holds an instance.
    Data,
}

impl Role {
    /// Whether a data asset's file can hold such a type.
    pub fn is_in_files(self) -> bool {
        matches!(self, Self::Data | Self::Resource)
    }

    /// Whether instances belong to entities.
    pub fn is_on_entities(self) -> bool {
        matches!(self, Self::Component | Self::Kind(_) | Self::Data)
    }

    /// Whether it is a menu plugin, which only the editor has.
    pub fn is_menu(self) -> bool {
        matches!(self, Self::Menu | Self::Tool)
    }
}

/// Where the asset browser offers a kind of entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shelf {
    /// Beside the cube and the sphere.
    Primitives,
    /// Beside the built-in lights.
    Lights,
    /// Everything else.
    #[default]
    Entities,
}

/// A place in a source file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceLine {
    /// Absolute, or relative to the project.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// A runtime field that no snapshot can hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Uncarried {
    /// The field's name.
    pub name: String,
    /// Its type in the source language.
    pub type_name: String,
}

/// A function that the editor and scripts can call, as `Type.name`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Action {
    /// The name that scripts store.
    pub name: String,
    /// Earlier names.
    pub was: Vec<String>,
    /// The text on its button.
    pub label: String,
    /// The doc comment.
    pub tooltip: String,
}

/// One of the menus that plugins can add to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "each is named after its menu")]
pub enum MenuRoot {
    File,
    View,
    Debug,
    Tools,
}

/// One entry that a plugin adds to a menu.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MenuItem {
    /// The menu it is in.
    pub root: MenuRoot,
    /// Submenus and the label, such as `Pulse/Fast Pulse`.
    pub path: String,
    /// Such as `Ctrl+Shift+P`, or empty.
    pub shortcut: String,
    /// Shown on hover, or empty.
    pub tooltip: String,
    /// Whether its value is kept between launches.
    pub persist: bool,
    /// What choosing it does.
    pub target: MenuTarget,
}

impl MenuItem {
    /// The shortcut in one spelling: `shift + cmd + p` gives `Ctrl+Shift+P`.
    pub fn normal_shortcut(&self) -> Option<String> {
        let spelled = |key: &str| match label_of(&key.trim().to_lowercase()) {
            key if key == "Cmd" => "Ctrl".into(),
            key => key,
        };
        let mut keys: Vec<String> = self.shortcut.split('+').map(spelled).collect();
        let modifiers = ["Ctrl", "Alt", "Shift"];
        keys.sort_by_key(|key| modifiers.iter().position(|name| name == key).unwrap_or(3));
        (!self.shortcut.is_empty()).then(|| keys.join("+"))
    }
}

/// What choosing a menu item does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MenuTarget {
    /// Sets the attribute with this index: a `bool` is a toggle, an enum is a radio submenu.
    Field(u32),
    /// Runs the action with this index.
    Command(u32),
    /// Runs the action with this index, passing the new state of a toggle.
    Toggle(u32),
}

/// An author's `label`, or else the one for `identifier`.
pub fn label_or(label: &str, identifier: &str) -> String {
    if label.is_empty() {
        label_of(identifier)
    } else {
        label.into()
    }
}

/// Names from an author's constant table, as a descriptor holds them.
pub fn owned(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.into()).collect()
}

/// The label for an identifier: `jump_height` and `JumpHeight` both give `Jump Height`.
pub fn label_of(identifier: &str) -> String {
    let letters: Vec<char> = identifier.chars().collect();
    let mut label = String::new();
    for (index, &letter) in letters.iter().enumerate() {
        if letter == '_' {
            continue;
        }
        let before = index.checked_sub(1).map_or('_', |before| letters[before]);
        let ends_acronym = letters.get(index + 1).is_some_and(|it| it.is_lowercase());
        if before == '_' || letter.is_uppercase() && (before.is_lowercase() || ends_acronym) {
            if !label.is_empty() {
                label.push(' ');
            }
            label.extend(letter.to_uppercase());
        } else {
            label.push(letter);
        }
    }
    label
}

#[cfg(test)]
mod tests {
    use super::label_of;

    #[test]
    fn labels_split_words() {
        assert_eq!(label_of("jump_height"), "Jump Height");
        assert_eq!(label_of("SpawnPoint"), "Spawn Point");
        assert_eq!(label_of("HUDPanel"), "HUD Panel");
        assert_eq!(label_of("_p0"), "P0");
    }
}

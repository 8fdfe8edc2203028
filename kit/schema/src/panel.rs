//! What a plugin's panel or custom inspector shows.

use crate::{Path, Value};

/// One part of a panel. It holds no state: fields and buttons lead to the plugin's attributes and
/// actions, so their edits are undone like any other.
#[derive(Clone, Debug, PartialEq)]
pub enum Element {
    /// Plain text.
    Label(String),
    /// The title of what follows.
    Heading(String),
    /// A line across.
    Separator,
    /// Elements side by side.
    Row(Vec<Element>),
    /// Elements below one another, which scroll when there are many.
    List(Vec<Element>),
    /// A grid under titles.
    Table {
        /// The title of each column.
        columns: Vec<String>,
        /// Each row's cells. A row may be shorter than the titles.
        rows: Vec<Vec<Element>>,
    },
    /// A button. All that it does is one undo step.
    Button {
        /// Its text.
        label: String,
        /// A part of an attribute that it sets first, such as the row that the action is about.
        set: Option<(Path, Value)>,
        /// The name of the action that it runs.
        action: Option<String>,
    },
    /// The usual control for an attribute or a part of one, such as `waves[2].count`.
    Field(Path),
    /// The usual controls for every attribute, and the actions' buttons.
    Attributes,
    /// An image of the project.
    Picture {
        /// Its project-relative path.
        path: String,
        /// Its height in points.
        height: f32,
    },
    /// A line through evenly spaced values.
    Plot {
        /// Its title.
        label: String,
        /// The values, from left to right.
        values: Vec<f32>,
    },
}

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

/// An [`Element`] as a guest gives it: in a flat list, where each is followed by its children.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "as in `Element`; a `u32` counts the children")]
pub enum ElementNode {
    Label(String),
    Heading(String),
    Separator,
    Row(u32),
    List(u32),
    Table((Vec<String>, u32)),
    Button(PanelButton),
    Field(String),
    Attributes,
    Picture((String, f32)),
    Plot((String, Vec<f32>)),
}

/// A button, with its path still as text.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "as in `Element::Button`")]
pub struct PanelButton {
    pub label: String,
    pub set: Option<(String, Value)>,
    pub action: Option<String>,
}

/// Why a panel is not shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LayoutError(pub String);

const MAX_ELEMENTS: usize = 10_000;
const MAX_LEVELS: usize = 16;
const MAX_COLUMNS: usize = 64;
/// Of all texts together.
const MAX_TEXT_BYTES: usize = 1 << 20;
/// Of all plots and buttons together.
const MAX_VALUES: usize = 100_000;

impl Element {
    /// Builds the trees from a guest's nodes, which need not be trusted.
    pub fn from_nodes(nodes: Vec<ElementNode>) -> Result<Vec<Self>, LayoutError> {
        at_most(nodes.len(), MAX_ELEMENTS, "elements")?;
        let mut reader = NodeReader {
            nodes: nodes.into_iter(),
            text_bytes: 0,
            values: 0,
        };
        let mut roots = Vec::new();
        while reader.nodes.len() > 0 {
            roots.push(reader.element(1)?);
        }
        Ok(roots)
    }
}

fn at_most(count: usize, most: usize, what: &str) -> Result<(), LayoutError> {
    match count <= most {
        true => Ok(()),
        false => Err(LayoutError(format!("it has more than {most} {what}"))),
    }
}

struct NodeReader {
    nodes: std::vec::IntoIter<ElementNode>,
    text_bytes: usize,
    values: usize,
}

impl NodeReader {
    fn element(&mut self, level: usize) -> Result<Element, LayoutError> {
        at_most(level, MAX_LEVELS, "levels")?;
        let lacks_children = || LayoutError("a row, list or table lacks its children".into());
        Ok(match self.nodes.next().ok_or_else(lacks_children)? {
            ElementNode::Label(text) => Element::Label(self.text(text)?),
            ElementNode::Heading(text) => Element::Heading(self.text(text)?),
            ElementNode::Separator => Element::Separator,
            ElementNode::Attributes => Element::Attributes,
            ElementNode::Row(count) => Element::Row(self.children(count, level)?),
            ElementNode::List(count) => Element::List(self.children(count, level)?),
            ElementNode::Table((titles, count)) => {
                let cells = |row| match row {
                    Element::Row(cells) => cells,
                    only => vec![only],
                };
                let rows = Vec::from_iter(self.children(count, level)?.into_iter().map(cells));
                let widest = rows.iter().map(Vec::len).fold(titles.len(), usize::max);
                at_most(widest, MAX_COLUMNS, "columns in a table")?;
                let mut columns: Vec<_> = titles
                    .into_iter()
                    .map(|it| self.text(it))
                    .collect::<Result<_, _>>()?;
                columns.resize(widest, String::new());
                Element::Table { columns, rows }
            }
            ElementNode::Button(PanelButton { label, set, action }) => Element::Button {
                label: self.text(label)?,
                set: set
                    .map(|(path, value)| Ok((self.path(path)?, self.value(value)?)))
                    .transpose()?,
                action: action.map(|it| self.text(it)).transpose()?,
            },
            ElementNode::Field(path) => Element::Field(self.path(path)?),
            ElementNode::Picture((path, height)) => Element::Picture {
                path: self.text(path)?,
                height: if height.is_nan() {
                    1.0
                } else {
                    height.clamp(1.0, 1024.0)
                },
            },
            ElementNode::Plot((label, mut values)) => {
                self.values += values.len();
                at_most(self.values, MAX_VALUES, "values")?;
                // NaN differs from itself, so the view would seem to change all the time.
                values
                    .iter_mut()
                    .filter(|it| it.is_nan())
                    .for_each(|it| *it = f32::INFINITY);
                Element::Plot {
                    label: self.text(label)?,
                    values,
                }
            }
        })
    }

    fn children(&mut self, count: u32, level: usize) -> Result<Vec<Element>, LayoutError> {
        (0..count).map(|_| self.element(level + 1)).collect()
    }

    fn text(&mut self, text: String) -> Result<String, LayoutError> {
        self.text_bytes += text.len();
        at_most(self.text_bytes, MAX_TEXT_BYTES, "bytes of text").map(|()| text)
    }

    fn path(&mut self, text: String) -> Result<Path, LayoutError> {
        let text = self.text(text)?;
        text.parse()
            .map_err(|_| LayoutError(format!("`{text}` is not the path of a field")))
    }

    fn value(&mut self, value: Value) -> Result<Value, LayoutError> {
        value.any(&mut |part| {
            self.values += 1;
            if let Value::String(text) | Value::Asset(text) = part {
                self.text_bytes += text.len();
            }
            false
        });
        at_most(self.text_bytes, MAX_TEXT_BYTES, "bytes of text")?;
        at_most(self.values, MAX_VALUES, "values").map(|()| value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(nodes: Vec<ElementNode>) -> String {
        Element::from_nodes(nodes).unwrap_err().0
    }

    #[test]
    fn children_follow_their_parent() {
        let node = |text: &str| ElementNode::Label(text.into());
        let label = |text: &str| Element::Label(text.into());
        let table = ElementNode::Table((vec!["Name".into()], 2));
        let nodes = vec![
            table,
            ElementNode::Row(2),
            node("a"),
            node("b"),
            node("c"),
            node("after"),
        ];
        let table = Element::Table {
            columns: vec!["Name".into(), String::new()],
            rows: vec![vec![label("a"), label("b")], vec![label("c")]],
        };
        assert_eq!(Element::from_nodes(nodes), Ok(vec![table, label("after")]));
    }

    #[test]
    fn what_passes_a_limit_is_refused() {
        use ElementNode::*;
        assert!(refusal(vec![Separator; 10_001]).contains("10000 elements"));
        assert!(refusal(vec![Row(1); 17]).contains("16 levels"));
        assert!(refusal(vec![Row(u32::MAX)]).contains("lacks its children"));
        assert!(refusal(vec![Label("x".repeat(600_000)); 2]).contains("bytes of text"));
        assert!(refusal(vec![Plot((String::new(), vec![0.0; 100_001]))]).contains("values"));
        assert!(refusal(vec![Field("a[".into())]).contains("`a[` is not the path"));
    }
}

//! What `on_inspect` lays out.

use tenon_schema::{Attribute, ElementNode, PanelButton, TextureRef};

/// A custom inspector or a dockable panel, from top to bottom.
///
/// It holds no state. Fields and buttons lead to the plugin's own attributes and actions, so the
/// editor checks, saves and undoes them like any other edit.
///
/// ```
/// # use tenon_kit::{prelude::*, Panel, SceneView};
/// #[derive(ComponentPlugin)]
/// struct Lift {
///     #[attribute]
///     floors: Vec<f32>,
/// }
///
/// impl ScenePlugin for Lift {
///     fn on_inspect(&self, _: &SceneView, panel: &mut Panel) {
///         panel.plot("Heights", self.floors.iter().copied());
///         panel.attributes();
///     }
/// }
/// ```
pub struct Panel {
    nodes: Vec<ElementNode>,
    /// How many elements the innermost open row, list or table has.
    children: u32,
    is_custom: bool,
}

impl Panel {
    pub(crate) fn new() -> Self {
        Self {
            nodes: Vec::new(),
            children: 0,
            is_custom: true,
        }
    }

    pub(crate) fn keep_usual_form(&mut self) {
        self.is_custom = false;
    }

    pub(crate) fn finish(self) -> Option<Vec<ElementNode>> {
        self.is_custom.then_some(self.nodes)
    }

    fn add(&mut self, node: ElementNode) -> &mut Self {
        self.nodes.push(node);
        self.children += 1;
        self
    }

    fn nest(
        &mut self,
        node: impl FnOnce(u32) -> ElementNode,
        fill: impl FnOnce(&mut Self),
    ) -> &mut Self {
        let index = self.nodes.len();
        let siblings = std::mem::take(&mut self.add(ElementNode::Separator).children);
        fill(self);
        self.nodes[index] = node(std::mem::replace(&mut self.children, siblings));
        self
    }

    /// Adds plain text.
    pub fn label(&mut self, text: impl ToString) -> &mut Self {
        self.add(ElementNode::Label(text.to_string()))
    }

    /// Adds the title of what follows.
    pub fn heading(&mut self, text: impl ToString) -> &mut Self {
        self.add(ElementNode::Heading(text.to_string()))
    }

    /// Adds a line across.
    pub fn separator(&mut self) -> &mut Self {
        self.add(ElementNode::Separator)
    }

    /// Adds the usual control for an attribute or a part of one, such as `waves[2].count`.
    pub fn field(&mut self, path: impl Into<String>) -> &mut Self {
        self.add(ElementNode::Field(path.into()))
    }

    /// Adds the usual controls for every attribute, and the actions' buttons.
    pub fn attributes(&mut self) -> &mut Self {
        self.add(ElementNode::Attributes)
    }

    /// Adds a button that runs one of the plugin's actions.
    pub fn button(&mut self, label: impl ToString, action: &str) -> &mut Self {
        let (label, action) = (label.to_string(), Some(action.into()));
        self.add(ElementNode::Button(PanelButton {
            label,
            set: None,
            action,
        }))
    }

    /// Adds a button that sets the attribute at `path`.
    pub fn button_setting(
        &mut self,
        label: impl ToString,
        path: &str,
        value: impl Attribute,
    ) -> &mut Self {
        let (label, set) = (label.to_string(), Some((path.into(), value.to_value())));
        self.add(ElementNode::Button(PanelButton {
            label,
            set,
            action: None,
        }))
    }

    /// Adds a button that sets the attribute at `path` and then runs an action, which so learns the
    /// line that it is about.
    pub fn button_with(
        &mut self,
        label: impl ToString,
        action: &str,
        path: &str,
        value: impl Attribute,
    ) -> &mut Self {
        let (set, action) = (Some((path.into(), value.to_value())), Some(action.into()));
        self.add(ElementNode::Button(PanelButton {
            label: label.to_string(),
            set,
            action,
        }))
    }

    /// Adds an image, so many points high. An unset one adds an empty label.
    pub fn picture(&mut self, image: &TextureRef, height: f32) -> &mut Self {
        match image.path() {
            Some(path) => self.add(ElementNode::Picture((path.into(), height))),
            None => self.label(""),
        }
    }

    /// Adds a line through evenly spaced values.
    pub fn plot(
        &mut self,
        title: impl ToString,
        values: impl IntoIterator<Item = f32>,
    ) -> &mut Self {
        self.add(ElementNode::Plot((
            title.to_string(),
            values.into_iter().collect(),
        )))
    }

    /// Puts what `fill` adds side by side.
    pub fn row(&mut self, fill: impl FnOnce(&mut Self)) -> &mut Self {
        self.nest(ElementNode::Row, fill)
    }

    /// Puts what `fill` adds in a list that scrolls.
    pub fn list(&mut self, fill: impl FnOnce(&mut Self)) -> &mut Self {
        self.nest(ElementNode::List, fill)
    }

    /// Adds a table, with a line for each [`row`](Self::row) that `fill` adds.
    pub fn table(&mut self, titles: &[&str], fill: impl FnOnce(&mut Self)) -> &mut Self {
        self.nest(
            |rows| ElementNode::Table((tenon_schema::owned(titles), rows)),
            fill,
        )
    }
}

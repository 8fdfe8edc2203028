//! What a reference to an entity or a file names, and what it could name.

use tenon_core::{Node, Outline, View};
use tenon_schema::{Entity, Shape, Value, category};

use crate::FormPart;

impl<'a> FormPart<'a> {
    /// The name of the active entity's target, or the path of its file. `None` if it is empty.
    pub fn referent(&self, view: &'a View) -> Option<&'a str> {
        match self.value() {
            Value::Entity(entity) => {
                Some(view.outline.get(*entity).map_or("Missing", |it| it.name))
            }
            Value::Asset(path) => Some(path),
            _ => None,
        }
    }

    /// Whether it can refer to the file at `path`.
    pub fn accepts_file(&self, view: &View, path: &str) -> bool {
        let Shape::Asset(kind) = self.shape else {
            return false;
        };
        let Some(wanted) = category::data_type(kind) else {
            return category::accepts(kind, path);
        };
        (view.prefabs.data_type(&view.catalog, path)).is_some_and(|it| it.name == wanted)
    }

    /// Each entity or file that it can refer to, with its name or path. It costs only what is taken.
    pub fn candidates(&self, view: &'a View) -> Box<dyn Iterator<Item = (Value, &'a str)> + '_> {
        if *self.shape == Shape::Entity {
            let entities = entities_in_order(&view.outline);
            return Box::new(entities.map(|(entity, node)| (Value::Entity(entity), node.name)));
        }
        let files = view
            .files
            .iter()
            .filter(|path| self.accepts_file(view, path));
        Box::new(files.map(|path| (Value::Asset(path.clone()), path.as_str())))
    }
}

/// The entities in the hierarchy's order. It costs only what is taken.
pub fn entities_in_order(outline: &Outline) -> impl Iterator<Item = (Entity, Node<'_>)> {
    let mut stack = vec![outline.roots().iter()];
    std::iter::from_fn(move || {
        loop {
            let Some(&entity) = stack.last_mut()?.next() else {
                stack.pop();
                continue;
            };
            if let Some(node) = outline.get(entity) {
                stack.push(node.children.iter());
                return Some((entity, node));
            }
        }
    })
}

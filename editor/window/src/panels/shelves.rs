//! What the three shelves hold: the built-in rows, then the plugins' kinds of entity.

use tenon_core::Spawnable;
use tenon_schema::{Catalog, LightKind, Primitive, Role, Shelf};
use tenon_widgets::Icon;

pub const ALL: [Shelf; 3] = [Shelf::Primitives, Shelf::Lights, Shelf::Entities];

#[derive(Clone)]
pub struct ShelfRow {
    pub label: String,
    pub tooltip: String,
    pub what: Spawnable,
}

pub fn title(shelf: Shelf) -> &'static str {
    match shelf {
        Shelf::Primitives => "Primitives",
        Shelf::Lights => "Lights",
        Shelf::Entities => "Entities",
    }
}

pub fn icon(shelf: Shelf) -> Icon {
    match shelf {
        Shelf::Primitives => Icon::Shapes,
        Shelf::Lights => Icon::Lightbulb,
        Shelf::Entities => Icon::Puzzle,
    }
}

pub fn rows(catalog: &Catalog, shelf: Shelf) -> Vec<ShelfRow> {
    use Primitive::{Capsule, Cone, Cube, Cylinder, Plane, Sphere};
    let row = |label, what| ShelfRow {
        label,
        tooltip: String::new(),
        what,
    };
    let mut rows = match shelf {
        Shelf::Primitives => [Cube, Sphere, Plane, Cylinder, Cone, Capsule]
            .map(|shape| row(format!("{shape:?}"), Spawnable::Primitive(shape)))
            .into(),
        Shelf::Lights => [LightKind::Directional, LightKind::Point, LightKind::Spot]
            .map(|kind| row(format!("{kind:?} Light"), Spawnable::Light(kind)))
            .into(),
        Shelf::Entities => Vec::new(),
    };
    let types = catalog.plugin_types().iter();
    let kinds = types.filter(|kind| kind.role == Role::Kind(shelf));
    rows.extend(kinds.map(|kind| ShelfRow {
        label: kind.label.clone(),
        tooltip: kind.tooltip.clone(),
        what: Spawnable::Kind(kind.name.clone()),
    }));
    rows
}

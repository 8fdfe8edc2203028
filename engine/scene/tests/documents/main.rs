//! Stored values, documents and files together, through JSON text.

// The derive reaches the schema through the kit, which the engine must not depend on.
extern crate self as tenon_kit;
use tenon_migrate::Locate;
use tenon_schema as schema;

mod edits;
mod files;
mod fitting;
mod items;
mod merging;
mod prefabs;
mod properties;
mod random;
mod snapshots;
mod three_way;
mod tree;

use tenon_migrate::{Stored, fit};
use tenon_scene::{Document, DocumentDelta, Json, Record};
use tenon_schema::{Attribute, Body, Entity, Field, Path, Shapes, TypeDescriptor, Value};

fn json(text: &str) -> Value {
    serde_json::from_str::<Json>(text).unwrap().0
}

fn path(text: &str) -> Path {
    text.parse().unwrap()
}

fn stored(text: &str) -> Stored {
    Stored {
        values: json(text).as_map().unwrap().to_vec(),
        ..Stored::default()
    }
}

/// A type `T` whose attributes are the fields of a struct.
fn describe<T: Attribute>() -> TypeDescriptor {
    let (_, definitions) = Shapes::of::<T>();
    let Body::Struct(fields) = definitions[0].body.clone() else {
        panic!("not a struct")
    };
    TypeDescriptor {
        name: "T".into(),
        fields,
        definitions,
        ..TypeDescriptor::default()
    }
}

/// A type `T` with the one attribute `v`.
fn single<T: Attribute + Default>() -> TypeDescriptor {
    let (shape, definitions) = Shapes::of::<T>();
    let fields = vec![Field {
        default: T::default().to_value(),
        ..Field::new("v", shape)
    }];
    TypeDescriptor {
        name: "T".into(),
        fields,
        definitions,
        ..TypeDescriptor::default()
    }
}

/// What reaches the code, then what is unused. It must be the same after saving and reopening.
fn show(descriptor: &TypeDescriptor, stored: &Stored) -> String {
    let text = |stored| {
        let fitted = fit(descriptor, stored, None);
        let name = |field: u32| &descriptor.fields[field as usize].name;
        let values = (fitted.values.iter()).map(|it| format!("{} = {}", name(it.field), it.value));
        let unused = (fitted.unused.iter()).map(|it| format!("unused {} = {}", it.path, it.value));
        values.chain(unused).collect::<Vec<_>>().join("; ")
    };
    let reopened = reopen(stored);
    assert_eq!(text(stored), text(&reopened));
    text(stored)
}

/// The block after saving and reading. Saving it again must give the same text.
fn reopen(stored: &Stored) -> Stored {
    let text = holding(stored.clone()).to_text().unwrap();
    let document = Document::from_text(&text).unwrap();
    assert_eq!(document.to_text().unwrap(), text);
    block_of(&document, Entity(1), "T").clone()
}

/// A document of one entity, whose `T` is `stored`.
fn holding(stored: Stored) -> Document {
    let mut record = Record {
        id: Entity(1),
        ..Record::default()
    };
    record.components.insert("T", stored);
    Document::from_records([record]).unwrap()
}

fn block_of<'a>(document: &'a Document, id: Entity, name: &str) -> &'a Stored {
    document.get(id).unwrap().components.get(name).unwrap()
}

fn through_text(document: &Document) -> Document {
    Document::from_text(&document.to_text().unwrap()).unwrap()
}

/// The type at a later `version`, with a `migrate` function.
fn versioned(descriptor: TypeDescriptor, version: u32) -> TypeDescriptor {
    TypeDescriptor {
        version,
        migrates: true,
        ..descriptor
    }
}

/// The whole value of the attribute that `path` starts at.
fn live(descriptor: &TypeDescriptor, stored: &Stored, path: &Path) -> Value {
    let index = path.locate(descriptor).unwrap().attribute;
    let values = fit(descriptor, stored, None).values;
    let set = values.into_iter().find(|it| it.field as usize == index);
    set.map_or(descriptor.fields[index].default.clone(), |it| it.value)
}

/// Swaps a delta in, having checked that it undoes and redoes.
fn apply(document: &mut Document, mut delta: DocumentDelta) {
    let before = document.clone();
    document.swap(&mut delta);
    let after = document.clone();
    document.swap(&mut delta);
    assert_eq!(*document, before);
    let in_tree_order = document.subtree(Entity::NONE);
    assert!(in_tree_order.eq(before.subtree(Entity::NONE)));
    document.swap(&mut delta);
    assert_eq!(*document, after);
}

/// A document from the inside of its `entities` object.
fn document(entities: &str) -> Document {
    Document::from_text(&format!(r#"{{"format": 1, "entities": {{{entities}}}}}"#)).unwrap()
}

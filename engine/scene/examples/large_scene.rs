//! Times loading and saving a large scene against serde_json's own `Value`.
//!
//! `cargo run --release -p tenon-scene --example large_scene`

use std::error::Error;
use std::fs;
use std::hint::black_box;
use std::time::Instant;

use tenon_scene::{Document, Patch, Record, SceneFile, write_atomically};
use tenon_schema::{Catalog, Entity, Stored, Value, fit};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// A scene of groups of ten, each entity with a transform and two components.
fn large_document(entities: usize) -> Outcome<Document> {
    let (mut random, mut group) = (fastrand::Rng::with_seed(1), Entity::NONE);
    let block = |values: Vec<(&str, Value)>| Stored {
        values: values
            .into_iter()
            .map(|(name, value)| (name.into(), value))
            .collect(),
        ..Stored::default()
    };
    let records = (0..entities as i64).map(|index| {
        let id = Entity(random.u64(1..Entity::SPAWNED_BIT));
        let parent = (index % 10 != 0).then_some(group.into());
        group = if parent.is_some() { group } else { id };
        let mut record = Record {
            id,
            name: format!("Entity {index}"),
            parent,
            order: index.into(),
            ..Record::default()
        };
        let mut floats = |lanes| Value::floats((0..lanes).map(|_| random.f32() * 200.0 - 100.0));
        record.components.insert(
            "Transform",
            block(vec![("rotation", floats(4)), ("translation", floats(3))]),
        );
        record.components.insert(
            "Spinner",
            block(vec![
                ("speed", Value::F32(random.f32())),
                ("target", Value::Entity(group)),
            ]),
        );
        record.components.insert(
            "Mesh",
            block(vec![("model", Value::Asset("assets/tree.glb".into()))]),
        );
        record
    });
    Ok(Document::from_records(records)?)
}

/// The least of several times, in milliseconds. Dropping the result is not counted.
fn time<T>(mut work: impl FnMut() -> Outcome<T>) -> Outcome<f64> {
    (0..9).try_fold(f64::INFINITY, |least, _| {
        let start = Instant::now();
        let _result = black_box(work()?);
        Ok(least.min(start.elapsed().as_secs_f64() * 1000.0))
    })
}

fn main() -> Outcome<()> {
    let folder = tempfile::tempdir()?;
    for entities in [1_000, 100_000] {
        let (path, other) = (
            folder.path().join("large.scene.json"),
            folder.path().join("other.json"),
        );
        SceneFile::new(&path).overwrite(&large_document(entities)?)?;
        let read_json = || {
            Ok(serde_json::from_str::<serde_json::Value>(
                &fs::read_to_string(&path)?,
            )?)
        };
        let load = [time(|| Ok(SceneFile::open(&path)?))?, time(read_json)?];

        let ((mut file, mut document), json) = (SceneFile::open(&path)?, read_json()?);
        let mut edit = Patch::default();
        edit.put(Record::new("Edit"));
        let save = time(|| {
            document.swap(&mut edit);
            Ok(file.save(&document)?)
        })?;
        let save = [
            save,
            time(|| {
                Ok(write_atomically(
                    &other,
                    &serde_json::to_vec_pretty(&json)?,
                )?)
            })?,
        ];

        let catalog = Catalog::default();
        let blocks = || {
            document
                .records()
                .filter_map(|record| record.components.get("Transform"))
        };
        let fitting = time(|| {
            Ok(blocks()
                .map(|block| fit(&catalog.types()[0], block, None).values.len())
                .sum::<usize>())
        })?;

        println!(
            "{entities} entities, {} kB; fitting their transforms takes {fitting:.2} ms",
            fs::metadata(&path)?.len() / 1000
        );
        for (name, [ours, baseline]) in [("load", load), ("save", save)] {
            println!(
                "  {name}: {ours:.2} ms, against {baseline:.2} ms: {:.2}x",
                ours / baseline
            );
        }
    }
    Ok(())
}

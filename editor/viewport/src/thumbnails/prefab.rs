//! Puts a prefab on a stage of its own. No plugin runs, so it has only its built-in components.

use std::collections::BTreeSet;
use std::sync::Arc;

use tenon_assets::Assets;
use tenon_engine::{ProjectContent, Session, SessionSettings};
use tenon_scene::{Document, Prefabs, Record};
use tenon_schema::{Catalog, Value};
use tenon_stage::Stage;
use tenon_widgets::FileKind;

use super::{Inputs, source};

#[derive(Default)]
pub(super) struct StagedPrefab {
    /// `None` if the prefab cannot be expanded.
    pub(super) stage: Option<Stage>,
    pub(super) inputs: Inputs,
}

impl StagedPrefab {
    /// Blocks until its models and textures are loaded.
    pub(super) fn new(all: &Prefabs, assets: Assets, path: &str) -> Self {
        let catalog = Arc::<Catalog>::default();
        // A session prepares every prefab that it is given, so it gets only those that it needs.
        let (mut needed, mut files) = (Prefabs::default(), BTreeSet::from([path.to_owned()]));
        let mut waiting = vec![path.to_owned()];
        while let Some(path) = waiting.pop() {
            let Ok(document) = all.get(&path) else {
                continue;
            };
            for record in document.records() {
                let nested = record.prefab.iter().map(|it| it.path.clone());
                waiting.extend(nested.filter(|it| files.insert(it.clone())));
                add_drawn_files(&catalog, record, &mut files);
            }
            if let Ok(unlit) = Document::from_records(document.records().map(|it| unlit(it))) {
                needed.insert(path, Ok(unlit));
            }
        }
        // Holding them until the stage does keeps them in the store.
        let load = || Vec::from_iter(files.iter().map(|path| source(all, &assets, path)));
        let _asked = load();
        assets.wait();
        let sources = load();
        let weak = sources.iter().map(|it| it.as_ref().map(Arc::downgrade));
        Self {
            inputs: files.iter().cloned().zip(weak).collect(),
            stage: stage(catalog, needed, &assets, path),
        }
    }
}

fn stage(catalog: Arc<Catalog>, prefabs: Prefabs, assets: &Assets, path: &str) -> Option<Stage> {
    prefabs.check(path).ok()?;
    let content = ProjectContent {
        prefabs,
        ..ProjectContent::default()
    };
    let settings = SessionSettings::default();
    let mut session = Session::new(Vec::new(), catalog, content, settings).ok()?;
    let scene = Document::from_records([Record::instance("", path)]).ok()?;
    session.load(&scene).ok()?;
    let mut stage = Stage::new(assets.clone());
    stage.sync(session.world());
    stage.finish_loading();
    Some(stage)
}

/// The models and images that a record's built-in components name.
fn add_drawn_files(catalog: &Catalog, record: &Record, files: &mut BTreeSet<String>) {
    let built_in = (record.blocks()).filter(|(name, _)| catalog.get(name).is_some());
    for (_, value) in built_in.flat_map(|(_, stored)| &stored.values) {
        value.any(&mut |part| {
            if let Value::Asset(path) = part
                && matches!(FileKind::of(path), FileKind::Model | FileKind::Image)
            {
                files.insert(path.clone());
            }
            false
        });
    }
}

/// A stage with no light has a sun, where a prefab's own lamp would leave it in the dark.
fn unlit(record: &Record) -> Record {
    let mut record = record.clone();
    for components in record.all_components_mut() {
        components.remove("Light");
    }
    record
}

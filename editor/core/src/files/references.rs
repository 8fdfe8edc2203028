//! Finds the references to files: in documents, models, settings, recordings and code.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::sync::Arc;

use tenon_engine::AssetRoot;
use tenon_migrate::{Locate, fit};
use tenon_scene::{Document, Prefabs, Record, SceneFile};
use tenon_schema::{Catalog, Path, Value, category};

use super::ProjectFiles;
use super::listing::FileList;
use super::moving::{MANIFEST, has_scene_within, lines_that_name, models, other_files};
use super::paths::{is_document, is_within, plain_path, project_files, relative, rust_sources};
use crate::view::Referrer;

/// The project as it was at one moment, for any thread to look through.
pub(crate) struct ReferenceSearch {
    pub(super) root: AssetRoot,
    pub(super) list: FileList,
    prefabs: Arc<Prefabs>,
    catalog: Arc<Catalog>,
    open: Vec<OpenRecords>,
}

struct OpenRecords {
    /// Empty for an untitled scene.
    path: String,
    records: Document,
    /// Whether its file may say something else.
    is_unsaved: bool,
}

/// What holds a reference in a record: a type and its attribute, or else the record's own prefab.
type Holder<'a> = Option<(&'a str, &'a str)>;

impl ReferenceSearch {
    pub(crate) fn new(files: &ProjectFiles, catalog: Arc<Catalog>) -> Self {
        Self {
            root: files.root.clone(),
            list: files.watcher.list().clone(),
            prefabs: files.shared_prefabs().clone(),
            catalog,
            open: Vec::new(),
        }
    }

    pub(crate) fn add_open(&mut self, path: Option<&str>, records: Document, is_unsaved: bool) {
        self.open.push(OpenRecords {
            path: path.unwrap_or_default().into(),
            records,
            is_unsaved,
        });
    }

    /// Whether an open document is at `place`, or under it.
    pub(super) fn is_open(&self, place: &str) -> bool {
        self.open.iter().any(|it| is_within(&it.path, place))
    }

    /// What refers to the file or folder at `path` from outside it. A document that cannot be read
    /// counts if its text has the path.
    pub(crate) fn referrers(&self, path: &str) -> Vec<Referrer> {
        let (path, mut found) = (&plain_path(path), BTreeSet::new());
        let mut add = |file: &str, entity: Option<(_, &String)>, place: String| {
            if !is_within(file, path) {
                let (id, entity) = entity.map(|(id, name)| (id, name.clone())).unzip();
                let file = file.into();
                // The id tells entities of one name apart.
                found.insert((
                    Referrer {
                        file,
                        entity,
                        place,
                    },
                    id,
                ));
            }
        };
        let unreadable = self.each_record(|file, record| {
            let (id, name) = (record.id, record.name.clone());
            visit_references(record, |holder, reference| {
                if is_within(reference, path) {
                    let place = holder.map(|(type_name, key)| format!("{type_name}.{key}"));
                    add(
                        file,
                        Some((id, &name)),
                        place.unwrap_or("its prefab".into()),
                    );
                }
            });
        });
        let has_scene = has_scene_within(&self.list.paths, path);
        self.each_other_reference(has_scene, |file, place, reference| {
            if is_within(reference, path) {
                add(file, None, place.into());
            }
        });
        let project = self.root.project();
        let sources = rust_sources(project).filter_map(|file| relative(project, &file));
        for file in sources.chain(unreadable) {
            let text = self.open_file(&file).map(std::io::read_to_string);
            let text = text.and_then(Result::ok).unwrap_or_default();
            for line in lines_that_name(&text, path) {
                add(&file, None, format!("line {line}"));
            }
        }
        found.into_iter().map(|(referrer, _)| referrer).collect()
    }

    /// Visits a copy of each record that may refer to a file, with the path of its document. Of a
    /// document with unsaved edits it visits both versions. Returns those that cannot be read.
    pub(super) fn each_record(&self, mut visit: impl FnMut(&str, &mut Record)) -> Vec<String> {
        let mut each = |path: &str, document: &Document| {
            for record in document.records().filter(|it| may_refer(it)) {
                visit(path, &mut with_references_marked(&self.catalog, record));
            }
        };
        self.open.iter().for_each(|it| each(&it.path, &it.records));
        let is_seen = |path: &str| (self.open.iter()).any(|it| it.path == path && !it.is_unsaved);
        let mut unreadable = Vec::new();
        for path in self.list.paths.iter() {
            if !is_document(path) || is_seen(path) {
                continue;
            }
            let read = || SceneFile::open(self.regular_file(path)?).ok();
            if let Ok(document) = self.prefabs.get(path) {
                each(path, document);
            } else if let Some((_, document)) = read() {
                each(path, &document);
            } else {
                unreadable.push(path.clone());
            }
        }
        unreadable
    }

    /// Visits those in models, in the manifest and, if asked, in recordings. Each comes after its
    /// file and what holds it there.
    pub(super) fn each_other_reference(
        &self,
        in_recordings: bool,
        mut visit: impl FnMut(&str, &str, &str),
    ) {
        let paths = self.list.paths.iter();
        for model in paths.filter(|it| category::accepts("model", it)) {
            let uris = self.open_file(model).and_then(|it| models::uris(it).ok());
            let uris = uris.unwrap_or_default();
            for target in uris.iter().filter_map(|uri| models::resolve(model, uri)) {
                visit(model, "a buffer or an image", &target);
            }
        }
        let project = self.root.project();
        let manifest = fs::read_to_string(project.join(MANIFEST)).unwrap_or_default();
        if let Some(icon) = other_files::icon(&manifest) {
            visit(MANIFEST, "the game's icon", &icon);
        }
        for file in project_files(project, &[]).take_while(|_| in_recordings) {
            let scene = File::open(&file).ok().and_then(other_files::recorded_scene);
            if let Some((path, scene)) = relative(project, &file).zip(scene) {
                visit(&path, "the scene that it starts in", &scene);
            }
        }
    }

    fn open_file(&self, path: &str) -> Option<File> {
        File::open(self.regular_file(path)?).ok()
    }

    /// Reading a pipe or a device could wait for ever.
    fn regular_file(&self, path: &str) -> Option<std::path::PathBuf> {
        let file = self.root.resolve_in_project(path).ok();
        file.filter(|file| file.is_file())
    }
}

fn may_refer(record: &Record) -> bool {
    let mut is_path = |value: &Value| match value {
        Value::String(text) => text.contains('/'),
        value => matches!(value, Value::Asset(_)),
    };
    let blocks = record.blocks().map(|(_, stored)| stored);
    let mut values = blocks.flat_map(|stored| stored.values.iter().chain(&stored.unused));
    record.prefab.is_some() || values.any(|(_, value)| value.any(&mut is_path))
}

/// Visits a record's references, unused ones included, always in the same order.
pub(super) fn visit_references(record: &mut Record, mut visit: impl FnMut(Holder, &mut String)) {
    if let Some(prefab) = &mut record.prefab {
        visit(None, &mut prefab.path);
    }
    for (name, stored) in record.all_components_mut().flat_map(|it| it.iter_mut()) {
        for (key, value) in stored.values.iter_mut().chain(&mut stored.unused) {
            value.visit_mut(&mut |part| {
                if let Value::Asset(reference) = part {
                    visit(Some((name, key)), reference);
                }
            });
        }
    }
}

/// The record with each plain string that the code reads as an asset reference written as one. A
/// hand leaves such strings, and so does a `String` field that became a reference.
pub(super) fn with_references_marked(catalog: &Catalog, record: &Record) -> Record {
    let mut record = record.clone();
    for (name, stored) in record.all_components_mut().flat_map(|it| it.iter_mut()) {
        let mut values = stored.values.iter();
        let has_text = values.any(|(_, value)| value.any(&mut |it| matches!(it, Value::String(_))));
        let Some(descriptor) = catalog.get(name).filter(|_| has_text) else {
            continue;
        };
        let fitted = fit(descriptor, stored, None).values;
        for (key, value) in &mut stored.values {
            let location = Path::field(&*key).locate(descriptor);
            let field = location.ok().map(|it| it.attribute);
            let Some(read) = fitted.iter().find(|it| Some(it.field as usize) == field) else {
                continue;
            };
            value.visit_mut(&mut |part| {
                if let Value::String(text) = part
                    && read
                        .value
                        .any(&mut |it| matches!(it, Value::Asset(path) if path == text))
                {
                    *part = Value::Asset(std::mem::take(text));
                }
            });
        }
    }
    record
}

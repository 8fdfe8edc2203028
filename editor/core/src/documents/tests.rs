//! Documents on real files, with no code and no session.

use tenon_project::Project;
use tenon_scene::{DocumentDelta, Record};
use tenon_schema::Entity;

use super::*;
use crate::command::Error;
use crate::files::GuardedAssets;

const OTHER: &str = "scenes/other.scene.json";

fn open() -> (tempfile::TempDir, ProjectFiles, Documents) {
    let dir = tempfile::tempdir().unwrap();
    let (project, console) = (Project::create(dir.path()).unwrap(), Console::default());
    std::fs::copy(project.main_scene(), project.dir().join(OTHER)).unwrap();
    let store = GuardedAssets::new(&project, &[]);
    let files = ProjectFiles::open(project, store, &console, drop);
    let documents = Documents::new(&files, console);
    (dir, files, documents)
}

fn add_entity(documents: &mut Documents, files: &ProjectFiles, name: &str) {
    let (document, mut delta) = (documents.active_mut(), DocumentDelta::default());
    delta.put(Record::new(name));
    document.swap(&mut delta, files.prefabs());
    let (prefabs, selection) = Default::default();
    (document.history).commit(
        name.into(),
        SceneEdit {
            delta,
            prefabs,
            selection,
        },
    );
}

#[test]
fn each_document_has_its_own_history_selection_and_journal() {
    let (_dir, files, mut documents) = open();
    let main = documents.active().id();
    add_entity(&mut documents, &files, "First");
    documents.active_mut().selection = vec![Entity(7)];
    documents.open_beside(Some(OTHER), &files).unwrap();
    assert!(documents.active().selection.is_empty());
    add_entity(&mut documents, &files, "Second");
    let undo = documents.status().1.into_iter().map(|it| it.undo.unwrap());
    assert_eq!(Vec::from_iter(undo), ["First", "Second"]);
    documents.activate(main).unwrap();
    assert_eq!(documents.active().selection, [Entity(7)]);

    documents.flush_journals();
    drop(documents);
    let (mut orphans, mut scenes) = (Orphans::find(files.root()), Vec::new());
    while let Some(orphan) = orphans.offered() {
        scenes.extend(orphan.unwrap().scene);
        orphans.discard_offered();
    }
    scenes.sort();
    assert_eq!(scenes, [tenon_engine::MAIN_SCENE, OTHER]);
}

#[test]
fn a_file_is_open_once_and_unsaved_edits_keep_it_open() {
    let (_dir, files, mut documents) = open();
    let main = documents.active().id();
    for _ in 0..2 {
        documents.open_beside(Some(OTHER), &files).unwrap();
    }
    assert_eq!(documents.status().1.len(), 2);
    let other = documents.active().id();
    add_entity(&mut documents, &files, "Unsaved");
    documents.flush_journals();
    assert_eq!(documents.close(other, false), Err(Error::Unsaved));
    documents.close(other, true).unwrap();
    assert_eq!(documents.active().id(), main);
    assert!(Orphans::find(files.root()).is_empty());
    assert!(documents.close(main, true).is_err());
}

#[test]
fn a_move_passes_through_the_moves_of_another_history() {
    // A later move, an earlier one's way back, that way afterwards, and the later move before it.
    for (later, back, back_after, earlier) in [
        (["b", "c"], ["b", "a"], ["c", "a"], None),
        (["f", "g"], ["f/b", "f/a"], ["g/b", "g/a"], Some(["f", "g"])),
        (["g/x", "y"], ["g", "f"], ["g", "f"], Some(["f/x", "y"])),
    ] {
        let moved = |[from, to]: [&str; 2]| FileMove::new(from, to);
        let mut back = moved(back);
        assert_eq!(moved(later).pass(&mut back), earlier.map(moved));
        assert_eq!(back, moved(back_after));
    }
}

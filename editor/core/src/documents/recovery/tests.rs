//! Journals, as a killed editor leaves them.

use std::time::SystemTime;

use tenon_schema::Entity;

use super::*;

const SCENE: &str = "scenes/main.scene.json";

fn named(id: u64, name: &str) -> Record {
    Record {
        id: Entity(id),
        ..Record::new(name)
    }
}

fn scene(count: u64) -> Document {
    Document::from_records((1..=count).map(|id| named(id, "Saved"))).unwrap()
}

/// A recovery that follows a saved scene of so many entities.
fn editing(count: u64) -> (tempfile::TempDir, RecoveryJournal) {
    let dir = tempfile::tempdir().unwrap();
    let mut recovery = RecoveryJournal::open(&AssetRoot::new(dir.path()));
    recovery.restart(
        Some(SCENE.into()),
        scene(count).records().cloned().collect(),
    );
    (dir, recovery)
}

fn rename(recovery: &mut RecoveryJournal, id: u64, name: &str) -> io::Result<()> {
    let mut delta = DocumentDelta::default();
    delta.put(named(id, name));
    recovery.record(&delta)
}

/// What the next editor is offered.
fn after_a_kill(mut recovery: RecoveryJournal) -> Orphan {
    recovery.finish_work().unwrap();
    let root = recovery.root.clone();
    drop(recovery);
    Orphans::find(&root).offered().unwrap().unwrap()
}

/// Each edited id, with its name before and after.
fn names(edits: &Edits) -> Vec<(u64, &str, &str)> {
    let name = |record: Option<_>| record.map_or("", |it: &Arc<Record>| &it.name);
    let row = |(id, after): (Entity, _)| (id.0, name(edits.before.get(id)), name(after));
    edits.after.iter().map(row).collect()
}

#[test]
fn a_journal_grows_by_the_edit_and_not_by_the_scene() {
    let lengths = [10, 5000].map(|count| {
        let (_dir, mut recovery) = editing(count);
        rename(&mut recovery, 1, "One").unwrap();
        rename(&mut recovery, 2, "Two").unwrap();
        recovery.file.metadata().unwrap().len()
    });
    assert_eq!(lengths[0], lengths[1]);
}

#[test]
fn a_journal_that_is_cut_anywhere_gives_its_whole_lines() {
    let (_dir, mut recovery) = editing(3);
    rename(&mut recovery, 1, "Line\nbreak").unwrap();
    let whole = fs::read(&recovery.file).unwrap().len();
    let mut delta = DocumentDelta::default();
    delta.remove(Entity(2));
    delta.put(named(9, "Né"));
    recovery.record(&delta).unwrap();
    assert!(Orphans::find(&recovery.root).is_empty(), "it is held");

    let (bytes, first) = (
        fs::read(&recovery.file).unwrap(),
        (1, "Saved", "Line\nbreak"),
    );
    for cut in whole..bytes.len() {
        let Ok((_, journal::Contents::Edits(edits))) = journal::parse(&bytes[..cut]) else {
            panic!("cut at {cut}");
        };
        assert_eq!(names(&edits), [first]);
    }
    let orphan = after_a_kill(recovery);
    assert_eq!(orphan.scene.as_deref(), Some(SCENE));
    assert_eq!(
        names(&orphan.edits),
        [first, (2, "Saved", ""), (9, "", "Né")]
    );
}

#[test]
fn upkeep_shortens_the_journal_and_copies_the_saved_scene() {
    let (_dir, mut recovery) = editing(3);
    for round in 0..40 {
        rename(&mut recovery, 1, &round.to_string().repeat(30_000)).unwrap();
    }
    rename(&mut recovery, 1, "Last").unwrap();
    recovery.keep_up().unwrap();
    assert!(recovery.file.metadata().unwrap().len() < 1000);
    let orphan = after_a_kill(recovery);
    assert_eq!(names(&orphan.edits), [(1, "Saved", "Last")]);
    assert_eq!(orphan.saved_copy(), Some(scene(3)));
}

#[test]
fn a_failed_write_is_reported_once_and_made_up_for() {
    let (dir, mut recovery) = editing(3);
    let obstacle = dir.path().join(".tenon");
    fs::write(&obstacle, "").unwrap();
    assert!(rename(&mut recovery, 1, "One").is_err());
    rename(&mut recovery, 2, "Two").unwrap();
    recovery.keep_up().unwrap();
    assert!(recovery.due().is_some());
    fs::remove_file(obstacle).unwrap();
    recovery.keep_up().unwrap();
    let expected = [(1, "Saved", "One"), (2, "Saved", "Two")];
    assert_eq!(names(&after_a_kill(recovery).edits), expected);
}

#[test]
fn a_journal_that_is_deleted_is_written_again_whole() {
    for has_later_edit in [false, true] {
        let (dir, mut recovery) = editing(3);
        rename(&mut recovery, 1, "One").unwrap();
        recovery.keep_up().unwrap();
        recovery.finish_work().unwrap();
        fs::remove_dir_all(dir.path().join(".tenon")).unwrap();
        if has_later_edit {
            rename(&mut recovery, 9, "Nine").unwrap();
        }
        recovery.keep_up().unwrap();
        assert!(Orphans::find(&recovery.root).is_empty(), "it is held");
        let orphan = after_a_kill(recovery);
        assert_eq!(names(&orphan.edits)[0], (1, "Saved", "One"));
        assert_eq!(names(&orphan.edits).len(), 1 + usize::from(has_later_edit));
        assert_eq!(orphan.saved_copy(), Some(scene(3)));
    }
}

#[test]
fn closing_leaves_no_file() {
    let (dir, mut recovery) = editing(3);
    rename(&mut recovery, 1, "One").unwrap();
    recovery.keep_up().unwrap();
    recovery.close();
    let folder = dir.path().join(RECOVERY_DIR);
    assert_eq!(fs::read_dir(folder).unwrap().count(), 0);
}

#[test]
fn a_whole_scene_from_the_first_release_deletes_nothing_from_a_newer_file() {
    let (dir, recovery) = editing(0);
    let mine = Document::from_records([named(1, "Mine")]).unwrap();
    let text = format!("\"{SCENE}\"\n{}", mine.to_text().unwrap());
    let left = dir.path().join(RECOVERY_DIR).join("old.edits");
    write_atomically(&left, text.as_bytes()).unwrap();
    let saved = dir.path().join(SCENE);
    write_atomically(&saved, scene(2).to_text().unwrap().as_bytes()).unwrap();

    let edits_if_saved_at = |time| {
        let file = File::options().write(true).open(&saved).unwrap();
        file.set_modified(time).unwrap();
        let offered = Orphans::find(&recovery.root).offered();
        offered.unwrap().unwrap().edits
    };
    let (now, hour) = (SystemTime::now(), Duration::from_secs(3600));
    let exact = [(1, "Saved", "Mine"), (2, "Saved", "")];
    assert_eq!(names(&edits_if_saved_at(now - hour)), exact);
    assert_eq!(names(&edits_if_saved_at(now + hour)), [(1, "", "Mine")]);
}

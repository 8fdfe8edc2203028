//! Loading and saving scenes, against serde_json's own `Value`.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::fs;

use tenon_scene::{Document, DocumentDelta, Record, SceneFile, write_atomically};
use tenon_schema::{Entity, Value};

use crate::measure::{compare, seconds};
use crate::movers::{self, block};

/// Groups of ten, each entity with a transform and two components.
fn scene(count: usize) -> Document {
    let mut group = Entity::NONE;
    movers::scene(count, |index, record| {
        record.parent = (index % 10 != 0).then_some(group.into());
        group = if record.parent.is_some() {
            group
        } else {
            record.id
        };
        let floats =
            |lanes| Value::floats((0..lanes).map(|lane| ((index * 7 + lane) as f32).sin() * 100.0));
        record.components.insert(
            "Transform",
            block([("rotation", floats(4)), ("translation", floats(3))]),
        );
        record.components.insert(
            "Spinner",
            block([
                ("speed", Value::F32(movers::speed(index))),
                ("target", Value::Entity(group)),
            ]),
        );
        record.components.insert(
            "Mesh",
            block([("model", Value::Asset("assets/tree.glb".into()))]),
        );
    })
}

pub fn run() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let (path, other) = (
        folder.path().join("large.scene.json"),
        folder.path().join("other.json"),
    );
    for (count, label, rounds) in [(1_000, "1,000", 41), (100_000, "100,000", 7)] {
        SceneFile::new(&path).overwrite(&scene(count)).unwrap();
        let load = || SceneFile::open(&path).unwrap();
        let load_json = || {
            serde_json::from_str::<serde_json::Value>(&fs::read_to_string(&path).unwrap()).unwrap()
        };
        compare(
            &format!("Load, {label} entities / serde_json"),
            1.5,
            rounds,
            |_| seconds(load),
            |_| seconds(load_json),
        );

        let (((mut file, mut document), peak), json) = (peak_bytes(load), load_json());
        let mut edit = DocumentDelta::default();
        edit.put(Record::new("Edit"));
        let mut save = || {
            document.swap(&mut edit);
            assert!(file.save(&document).unwrap(), "nothing was written");
        };
        let save_json =
            || write_atomically(&other, &serde_json::to_vec_pretty(&json).unwrap()).unwrap();
        compare(
            &format!("Save, {label} entities / serde_json"),
            1.5,
            rounds,
            |_| seconds(&mut save),
            |_| seconds(save_json),
        );
        println!(
            "  peak bytes an entity: {} to load, {} to save",
            peak / count,
            peak_bytes(save).1 / count
        );
    }
}

/// The most that this thread held at once during `work`, beyond what it held before.
fn peak_bytes<T>(work: impl FnOnce() -> T) -> (T, usize) {
    HELD.set((0, 0));
    (work(), HELD.get().1 as usize)
}

thread_local! {
    /// Bytes now, and at most.
    static HELD: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(change: isize) {
    let (now, most) = HELD.get();
    HELD.set((now + change, most.max(now + change)));
}

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.realloc(pointer, layout, size) }
    }
}

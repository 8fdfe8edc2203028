//! Large values cost nothing while nobody looks at them.

use crate::support::{Drive, Json, TestProject, items, json};

const CELLS: u32 = 16 << 20;

const SOURCE: &str = r#"
#[derive(Resource)]
struct Voxels { cells: Vec<u8>, names: std::collections::HashMap<String, u32>, log: String }

#[derive(ComponentPlugin)]
struct Terrain {
    #[attribute] speed: f32,
    #[attribute] heights: Vec<u8>,
    #[attribute(range = 0..=4998)] marks: Vec<u32>,
}

fn cells() -> Vec<u8> { (0..251).collect::<Vec<u8>>().repeat(1 << 17)[..16 << 20].to_vec() }

impl ScenePlugin for Terrain {
    fn on_start(&mut self, cx: &mut Context) {
        (self.heights, self.marks) = (cells(), (0..5000).collect());
        let mut voxels = cx.resource_mut::<Voxels>();
        voxels.cells = cells();
        voxels.names = (0..2000).map(|n| (format!("n{n:04}"), n)).collect();
        voxels.log = "é".repeat(100_000);
    }

    fn on_update(&mut self, cx: &mut Context, _dt: f32) {
        if self.speed < 0.0 {
            self.heights.clear();
            cx.resource_mut::<Voxels>().cells.clear();
            panic!("backwards");
        }
    }
}

#[actions]
impl Terrain {
    fn check(&mut self, cx: &mut Context) {
        println!("first {} {}", self.heights == cells(), cx.resource::<Voxels>().cells == cells());
    }
}
"#;

#[track_caller]
fn page(drive: &mut Drive, type_name: &str, field: &str, first: u32, count: u32) -> Json {
    let entity = (type_name != "Voxels").then_some("Land");
    drive.ok(json!({
        "do": "page", "entity": entity, "type": type_name, "field": field, "first": first, "count": count,
    }))
}

#[track_caller]
fn assert_intact(drive: &mut Drive, code: &str) {
    drive.logs();
    drive.act("Land", "Terrain.check");
    assert_eq!(drive.logs(), [format!("{code} true true")]);
}

#[test]
fn sixteen_megabytes_are_read_in_pages_and_outlast_edits_a_reload_and_a_rollback() {
    let project = TestProject::with(SOURCE);
    let mut drive = project.drive_built();
    drive.spawn_with("Land", "Terrain");
    drive.play(2);
    let status = drive.status();
    assert_eq!(items(&status["selection"]).len(), 1);
    // As dynamic values, each list would take 512 MiB.
    assert!(status["guest_memory"].as_u64().unwrap() < 160 << 20);

    // `inspect` cuts only what is too large to read whole, and says so.
    let voxels = drive.just("inspect")["resources"][0].take();
    assert_eq!(voxels["cut"], json!([{"field": "cells", "total": CELLS}]));
    assert_eq!(voxels["state"]["cells"], Json::from_iter(0..100));
    assert_eq!(voxels["state"]["names"].as_object().unwrap().len(), 2000);
    assert_eq!(voxels["state"]["log"], "é".repeat(100_000));

    for (type_name, field) in [("Voxels", "cells"), ("Terrain", "heights")] {
        let last = page(&mut drive, type_name, field, CELLS - 3, 10);
        let tail = Json::from_iter((CELLS - 3..CELLS).map(|n| n % 251));
        assert_eq!(last["value"], tail);
        assert_eq!(last["first"], CELLS - 3);
        assert_eq!(last["cut"], json!([{"field": field, "total": CELLS}]));
    }
    let names = page(&mut drive, "Voxels", "names", 1500, 2);
    assert_eq!(names["value"], json!({"n1500": 1500, "n1501": 1501}));
    assert_eq!(
        page(&mut drive, "Voxels", "names.n1999", 0, 1)["value"],
        1999
    );
    let log = page(&mut drive, "Voxels", "log", 199_995, 100);
    let end = (&log["first"], &log["value"]);
    assert_eq!(end, (&json!(199_996), &json!("éé")));
    assert_eq!(
        page(&mut drive, "Transform", "scale", 0, 1)["value"],
        json!([1.0, 1.0, 1.0])
    );
    for (field, count, error) in [
        ("cells", 10_001, "at most 10000"),
        ("names.x", 1, "no part `names.x`"),
    ] {
        let command = json!({"do": "page", "type": "Voxels", "field": field, "count": count});
        assert!(drive.fails(command).contains(error));
    }

    // An edit works on the whole attribute, or not at all.
    drive.set("Land", "Terrain", "marks[4000]", 7);
    let edit = json!({"do": "set", "entity": "Land", "type": "Terrain", "field": "heights[0]", "value": 1});
    for command in [
        edit,
        json!({"do": "get", "entity": "Land", "type": "Terrain"}),
    ] {
        drive.fails_with(command, &["Terrain.heights is too large"]);
    }
    let mut land = drive.ok(json!({"do": "inspect", "entity": "Land"}));
    let terrain = land["components"][1].take();
    let marks = (0..5000).map(|n| if n == 4000 { 7 } else { n });
    assert_eq!(terrain["value"]["marks"], Json::from_iter(marks));
    assert_eq!(terrain["flags"][0]["field"], "marks[4999]");

    let second = SOURCE.replace("first", "second");
    drive.build_source(&project, &second.replace("log:", "more: u8, log:"));
    assert_intact(&mut drive, "second");

    drive.set("Land", "Terrain", "speed", -1.0);
    assert!(drive.fails(json!({"do": "step"})).contains("backwards"));
    assert_intact(&mut drive, "second");
    drive.finish();
}

/// Long parts at many depths, between short ones. A checkpoint fails at the last field once that is lit.
const NESTED: &str = r#"
use std::collections::HashMap;
use tenon_kit::schema::{self, Attribute as _, ExcerptReader, Shape, Shapes, Value};

#[derive(Attribute, Clone, Default, PartialEq)]
struct Grid { width: u8, cells: Vec<u8>, name: String, height: u16 }

#[derive(Attribute, Clone, Default, PartialEq)]
struct Layers {
    ground: Option<Grid>,
    chunks: HashMap<u32, Grid>,
    points: Vec<Vec3>,
    pairs: Vec<(u8, f32)>,
}

fn grid(seed: u32, len: usize) -> Grid {
    let mut cells = vec![seed as u8; len];
    cells.iter_mut().step_by(1001).zip(0..).for_each(|(cell, n): (_, u32)| *cell = n as u8);
    Grid { width: 3, cells, name: "é".repeat(3000 + seed as usize), height: seed as u16 }
}

fn layers(seed: u32) -> Layers {
    Layers {
        ground: Some(grid(seed, 8 << 20)),
        chunks: (0..20).map(|n| (n, grid(seed + n, 1000 * n as usize))).collect(),
        points: (0..9000).map(|n| Vec3::new(n as f32, seed as f32, -1.0)).collect(),
        pairs: (0..9000).map(|n| (n as u8, (n + seed) as f32)).collect(),
    }
}

#[derive(Default)]
struct Fuse(bool);

impl schema::Attribute for Fuse {
    fn shape(shapes: &mut Shapes) -> Shape { bool::shape(shapes) }
    fn pack(&self, out: &mut Vec<u8>) { assert!(!self.0, "half way"); self.0.pack(out) }
    fn unpack(input: &mut &[u8]) -> Self { Self(bool::unpack(input)) }
    fn excerpt(&self, reader: &mut ExcerptReader<'_>) -> Option<Value> { self.0.excerpt(reader) }
}

#[derive(ComponentPlugin)]
struct Terrain { #[attribute] seed: u32, frames: u32, layers: Layers, fuse: Fuse }

impl ScenePlugin for Terrain {
    fn on_start(&mut self, _: &mut Context) { self.layers = layers(self.seed); }

    fn on_update(&mut self, _: &mut Context, _: f32) {
        self.frames += 1;
        self.layers.pairs[0].1 += 1.0;
        if self.frames == 80 {
            self.layers.ground.as_mut().unwrap().cells.fill(0);
            self.fuse.0 = true;
        }
    }
}

#[actions]
impl Terrain {
    fn check(&mut self, _: &mut Context) {
        let mut expected = layers(self.seed);
        expected.pairs[0].1 += self.frames as f32;
        println!("first {} {}", self.layers == expected, (30..80).contains(&self.frames));
    }
}
"#;

#[test]
fn nested_values_come_back_whole_also_when_a_checkpoint_fails_half_way() {
    let project = TestProject::with(NESTED);
    let mut drive = project.drive_built();
    for (name, seed) in [("Sea", 1), ("Land", 2)] {
        drive.spawn_with(name, "Terrain");
        drive.set(name, "Terrain", "seed", seed);
    }
    drive.play(60);
    // The values take 17 MiB, and the checkpoints have made no copy of them there.
    assert!(drive.status()["guest_memory"].as_u64().unwrap() < 24 << 20);

    drive.build_source(&project, &NESTED.replace("first", "second"));
    assert_intact(&mut drive, "second");

    let error = drive.step_into_fault(100);
    assert!(error.contains("half way"), "{error}");
    assert_intact(&mut drive, "second");
    drive.finish();
}

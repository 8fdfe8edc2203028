//! After any chain of edits, the world is what the file says, and undo takes all of it back.

use fastrand::Rng;

use super::{look_at_files, text};
use crate::support::{Drive, Json, MAIN, TestProject, items, json};

const SEEDS: u64 = 12;
const STEPS: usize = 50;

const SOURCE: &str = r#"
#[derive(Attribute, Clone, Default, PartialEq)]
struct Pair { a: u8, b: u8 }

#[derive(ComponentPlugin)]
#[plugin(expose_all)]
struct Node { to: EntityRef, list: Vec<Pair>, pair: Pair }

#[derive(EntityPlugin)]
struct Bud;
impl ScenePlugin for Bud {
    fn on_create(&mut self, cx: &mut Context) {
        let child = cx.spawn_child("Leaf");
        cx.add::<Node>(child).to = cx.entity().into();
    }
}

#[actions]
impl Node {
    fn grow(&mut self, cx: &mut Context) {
        let bud = cx.spawn_with("Bud", Bud);
        cx.set_parent(bud, cx.entity());
        self.to = bud.into();
        self.list.push(Pair { a: 1, b: 2 });
    }
    fn prune(&mut self, cx: &mut Context) { cx.destroy(self.to); }
    fn graft(&mut self, cx: &mut Context) {
        let stock = cx.spawn("Stock");
        cx.children(cx.entity()).into_iter().for_each(|child| cx.set_parent(child, stock));
        cx.destroy(cx.entity());
    }
}
"#;

fn ids(drive: &mut Drive) -> Vec<String> {
    let answer = drive.just("entities");
    let rows = items(&answer["entities"]).iter();
    rows.map(|row| text(&row["id"])).collect()
}

/// Each row of the hierarchy, with all that the inspector shows of it.
fn world(drive: &mut Drive) -> Vec<Json> {
    let answer = drive.just("entities");
    let rows = items(&answer["entities"]).iter();
    rows.map(|row| json!([row, drive.ok(json!({"do": "inspect", "entity": row["id"]}))]))
        .collect()
}

#[track_caller]
fn assert_world(drive: &mut Drive, expected: &[Json], seed: u64) {
    let actual = world(drive);
    for (actual, expected) in actual.iter().zip(expected) {
        assert!(
            actual == expected,
            "seed {seed}:\n{actual}\nis not\n{expected}"
        );
    }
    assert_eq!(actual.len(), expected.len(), "seed {seed}");
}

fn command(rng: &mut Rng, ids: &[String], prefabs: usize) -> Json {
    let (entity, other) = (rng.choice(ids), rng.choice(ids));
    let prefab = |number: usize| format!("assets/{number}.prefab.json");
    let field = rng.choice(["pair.a", "pair.b", "list[0].b"]);
    let on_node = |command: &str, key: &str, value: Json| json!({"do": command, "entity": entity, "type": "Node", key: value});
    let with = |mut command: Json, key: &str, value: Json| {
        command[key] = value;
        command
    };
    match rng.u8(..18) {
        0 => json!({"do": "spawn", "kind": "Bud", "parent": entity}),
        1 => json!({"do": "spawn", "prefab": prefab(rng.usize(..=prefabs)), "parent": entity}),
        2 => json!({"do": "make_prefab", "entity": entity, "path": prefab(prefabs)}),
        3 | 4 => json!({"do": "add", "entity": entity, "type": "Node"}),
        5 => json!({"do": "remove", "entity": entity, "type": "Node"}),
        6 | 7 => with(
            on_node("set", "field", json!(field)),
            "value",
            json!(rng.u8(..)),
        ),
        8 => with(on_node("set", "field", json!("to")), "value", json!(other)),
        9 => on_node("unset", "field", json!(field)),
        10 => on_node("apply", "field", json!(field)),
        11 => json!({"do": "delete", "entity": entity}),
        12 => json!({"do": "duplicate", "entity": entity}),
        13 => {
            json!({"do": "reparent", "entity": entity, "parent": other, "before": rng.choice(ids)})
        }
        14 => json!({"do": rng.choice(["undo", "redo"])}),
        _ => {
            json!({"do": "action", "entity": entity, "name": rng.choice(["Node.grow", "Node.prune", "Node.graft"])})
        }
    }
}

#[test]
fn random_edits_are_undone_redone_and_reopened_alike() {
    let (project, mut drive) = TestProject::with(SOURCE).driven();
    let start = json!({"format": 1, "entities": {"1": {"components": {"Node": {}}}}}).to_string();
    let (mut prefabs, mut steps) = (0, 0);
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        project.write(MAIN, &start);
        look_at_files(&mut drive);
        let before = world(&mut drive);
        for _ in 0..STEPS {
            let command = command(&mut rng, &ids(&mut drive), prefabs);
            let answer = drive.ask(command.clone());
            assert_eq!(answer["fault"], Json::Null, "seed {seed}");
            prefabs += usize::from(answer["ok"] == true && command["do"] == "make_prefab");
        }
        let after = world(&mut drive);
        let undone = (0..)
            .take_while(|_| drive.ask(json!({"do": "undo"}))["ok"] == true)
            .count();
        assert_world(&mut drive, &before, seed);
        drive.repeat("redo", undone);
        assert_world(&mut drive, &after, seed);
        drive.just("save");
        drive.ok(json!({"do": "open", "path": MAIN}));
        assert_world(&mut drive, &after, seed);
        steps += undone;
    }
    let is_enough = steps > 100 && prefabs > 5;
    assert!(is_enough, "only {steps} edits and {prefabs} prefabs");
}

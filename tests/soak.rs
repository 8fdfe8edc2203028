//! `just soak [ROUNDS [SEED]]`: random edits, reloads, faults and plays in one `tenon drive`, checked
//! against a model. It reads the editor's memory, threads and open files from Linux's `/proc`.

#[expect(dead_code, unused_imports, reason = "it serves the end-to-end tests")]
mod support;

use std::collections::BTreeMap;
use std::fs;
use std::time::Instant;

use fastrand::Rng;

use crate::support::{Drive, TestProject, assert_mentions, json};

/// Each fault's action, its code, and what its report says.
const FAULTS: [(&str, &str, &str); 6] = [
    ("panics", "panic!()", "panicked"),
    ("loops", "loop { black_box(0); }", "ran for more than"),
    (
        "recurses",
        "{ fail(black_box(kind)); black_box(0); }",
        "stack overflow",
    ),
    (
        "hoards",
        "loop { black_box(vec![0u8; 1 << 20].leak()); }",
        "memory budget",
    ),
    (
        "sleeps",
        "std::thread::sleep(std::time::Duration::from_secs(99))",
        "blocking call",
    ),
    ("exits", "std::process::exit(1)", "called exit"),
];

/// One revision of the plugins.
#[derive(Clone, Default)]
struct Code {
    edition: u64,
    /// How many times `value` has been renamed.
    renames: u32,
    default: u64,
    stride: u64,
}

impl Code {
    fn field(&self) -> String {
        format!("value{}", self.renames)
    }

    /// The fields' order and types are random, and one of them comes and goes.
    fn source(&self, rng: &mut Rng, on_reload: &str) -> String {
        let Self {
            edition,
            renames,
            default,
            stride,
        } = self;
        let mut integer = || rng.choice(["u32", "u64", "i32", "i64"]).unwrap();
        let was: Vec<_> = (0..*renames).map(|old| format!("value{old}")).collect();
        let mut fields = vec![
            format!(
                "#[attribute(default = {default}, was = {was:?})] {}: {}",
                self.field(),
                integer()
            ),
            format!("count: {}", integer()),
            format!("extra{}: Vec<{}>", edition % 3, integer()),
        ];
        rng.shuffle(&mut fields);
        let (fields, faults) = (fields.join(", "), FAULTS.iter().enumerate());
        let arms = faults
            .clone()
            .map(|(kind, (_, code, _))| format!("{kind} => {code},"));
        let actions = faults.map(|(kind, (name, ..))| {
            format!("fn {name}(&mut self, cx: &mut Context) {{ self.arm(cx, {kind}) }}")
        });
        let (arms, actions) = (String::from_iter(arms), String::from_iter(actions));
        format!(
            "use std::hint::black_box;
            #[derive(ComponentPlugin)] struct Tally {{ {fields} }}
            impl ScenePlugin for Tally {{
                fn on_update(&mut self, _: &mut Context, _: f32) {{ self.count += {stride} }}
            }}
            #[derive(ComponentPlugin)] struct Trap {{ kind: u8, fuse: u64, edition: Option<u64> }}
            impl ScenePlugin for Trap {{
                fn on_reload(&mut self, _: &mut Context) {{ {on_reload} }}
                fn on_update(&mut self, cx: &mut Context, _: f32) {{
                    if self.edition == Some({edition}) && cx.frame() == self.fuse {{ fail(self.kind) }}
                }}
            }}
            impl Trap {{
                fn arm(&mut self, cx: &mut Context, kind: u8) {{
                    if !cx.is_playing() {{ cx.spawn(\"Half done\"); fail(kind) }}
                    *self = Self {{ kind, fuse: cx.frame() + cx.random_range(0..150_u64), edition: Some({edition}) }};
                }}
            }}
            #[actions] impl Trap {{ {actions} }}
            #[inline(never)] fn fail(kind: u8) {{ match kind {{ {arms} _ => {{}} }} }}"
        )
    }
}

/// Each entity that has a `Tally`, with the value that the user set, if they did.
type Values = BTreeMap<String, Option<u64>>;

struct Game {
    values: Values,
    tuned: Values,
    count: u64,
    frame: u64,
}

struct Soak<'a> {
    project: &'a TestProject,
    drive: Drive,
    rng: Rng,
    code: Code,
    /// The document, after each step that can be undone.
    history: Vec<Values>,
    game: Option<Game>,
    /// Whether `Trap` is switched off, in edit mode and in this play.
    trap_off: (bool, bool),
    done: BTreeMap<&'static str, u32>,
}

impl Soak<'_> {
    fn note(&mut self, what: &'static str) {
        *self.done.entry(what).or_default() += 1;
    }

    fn document(&self) -> &Values {
        self.history.last().unwrap()
    }

    fn pick(&mut self) -> Option<String> {
        let names = self.history.last().unwrap().keys();
        self.rng.choice(names).cloned()
    }

    fn check(&mut self) {
        let values = self
            .game
            .as_ref()
            .map_or(self.document(), |it| &it.values)
            .clone();
        let mut names = self.drive.names();
        names.retain(|name| !["Camera", "Sun", "Ground", "Cube"].contains(&name.as_str()));
        names.sort();
        assert!(names.iter().eq(values.keys()), "{names:?} for {values:?}");
        for (name, value) in values {
            let expected = json!({self.code.field(): value.unwrap_or(self.code.default)});
            assert_eq!(self.drive.get(&name, "Tally"), expected, "{name}");
            if let Some(game) = &self.game {
                let answer = self.drive.ok(json!({"do": "inspect", "entity": name}));
                assert_eq!(
                    answer["components"][1]["state"]["count"], game.count,
                    "{name}"
                );
            }
        }
        self.drive.logs();
    }

    fn edit(&mut self) {
        self.note("edits");
        let (mut values, field) = (self.document().clone(), self.code.field());
        match (self.rng.u8(..7), self.pick()) {
            (0, _) if self.history.len() > 1 => {
                self.drive.just("undo");
                if self.rng.bool() {
                    self.drive.just("redo");
                } else {
                    self.history.pop();
                }
                return;
            }
            (1, Some(name)) => {
                self.drive.ok(json!({"do": "delete", "entity": name}));
                values.remove(&name);
            }
            (2, Some(name)) if values[&name].is_some() => {
                self.drive
                    .ok(json!({"do": "unset", "entity": name, "type": "Tally", "field": field}));
                values.insert(name, None);
            }
            (choice, Some(name)) if choice > 4 || values.len() >= 12 => {
                let value = self.fresh_value();
                self.drive.set(&name, "Tally", &field, value);
                values.insert(name, Some(value));
            }
            _ => {
                let name = format!("E{}", self.fresh_value());
                self.drive.ok(json!({"do": "spawn", "name": name}));
                self.drive
                    .ok(json!({"do": "add", "entity": name, "type": "Tally"}));
                // Adding is an undo step of its own, so both are made again as one.
                let copied = self.drive.ok(json!({"do": "copy", "entity": name}));
                self.drive.just("undo");
                self.drive.just("undo");
                self.drive
                    .ok(json!({"do": "paste", "text": copied["text"]}));
                values.insert(name, None);
            }
        }
        self.history.push(values);
    }

    /// A number that nothing holds yet, so that setting it is always a change.
    fn fresh_value(&mut self) -> u64 {
        self.note("values");
        1000 + u64::from(self.done["values"])
    }

    fn reload(&mut self) {
        self.note(if self.game.is_some() {
            "reloads in play"
        } else {
            "reloads in edit mode"
        });
        self.code = Code {
            edition: self.code.edition + 1,
            renames: self.code.renames + u32::from(self.rng.u8(..20) == 0),
            default: self.rng.u64(..100),
            stride: self.rng.u64(1..10),
        };
        self.project
            .write_plugins(&self.code.source(&mut self.rng, ""));
        self.drive.build();
        self.trap_off = (false, false);
    }

    /// A save that does not compile, or in play does not load, and then a good one.
    fn break_and_mend(&mut self) {
        self.note("refused saves");
        let can_fault = self.game.is_some() && self.rng.bool();
        let mistake = if can_fault { "panic!()" } else { "oops" };
        self.project
            .write_plugins(&self.code.source(&mut self.rng, mistake));
        self.drive.fails(json!({"do": "build"}));
        self.check();
        self.reload();
    }

    fn fault(&mut self) {
        let (action, _, cause) = self.rng.choice(FAULTS).unwrap();
        let action = json!({"do": "action", "entity": "Cube", "name": format!("Trap.{action}")});
        let Some(game) = &mut self.game else {
            let expected = if self.trap_off.0 {
                "switched off"
            } else {
                cause
            };
            assert_mentions(&self.drive.fails(action), &[expected]);
            if !std::mem::replace(&mut self.trap_off.0, true) {
                self.note("faults in edit mode");
            }
            return;
        };
        if self.trap_off.1 {
            return;
        }
        self.drive.ok(action);
        let cube = self.drive.ok(json!({"do": "inspect", "entity": "Cube"}));
        let trap = cube["components"].as_array().unwrap().last().unwrap();
        let fuse = trap["state"]["fuse"].as_u64().unwrap();
        let error = self.drive.fails(json!({"do": "step", "frames": 200}));
        assert_mentions(&error, &["Trap.on_update on \"Cube\"", cause]);
        let frame = self.drive.just("status")["play"]["frame"].as_u64().unwrap();
        assert!(frame <= fuse && fuse - frame < 60, "{frame} for {fuse}");
        game.count += (frame - game.frame) * self.code.stride;
        game.frame = frame;
        self.note("faults in play");
        self.check();
        if self.rng.bool() {
            self.reload();
        } else {
            self.drive.just("switch_off_faulty");
            self.trap_off.1 = true;
        }
    }

    fn play(&mut self) {
        self.note("plays");
        self.drive.just("play");
        self.trap_off.1 = false;
        self.game = Some(Game {
            values: self.document().clone(),
            tuned: Values::new(),
            count: 0,
            frame: 0,
        });
        for _ in 0..self.rng.u8(1..8) {
            match (self.rng.u8(..20), self.pick()) {
                (0, _) => self.break_and_mend(),
                (1..=2, _) => self.reload(),
                (3..=5, _) => self.fault(),
                (6..=10, Some(name)) => {
                    let value = self.fresh_value();
                    self.drive.set(&name, "Tally", &self.code.field(), value);
                    let game = self.game.as_mut().unwrap();
                    game.values.insert(name.clone(), Some(value));
                    game.tuned.insert(name, Some(value));
                }
                _ => {
                    let (frames, game) = (self.rng.u32(1..200), self.game.as_mut().unwrap());
                    self.drive.step(frames);
                    game.frame += u64::from(frames);
                    game.count += u64::from(frames) * self.code.stride;
                }
            }
            self.check();
        }
        self.drive.just("stop");
        let game = self.game.take().unwrap();
        if !game.tuned.is_empty() && self.rng.bool() {
            self.drive.just("keep_tuned");
            self.history.push(game.values);
        }
    }

    fn round(&mut self) {
        for _ in 0..self.rng.u8(1..6) {
            self.edit();
        }
        match self.rng.u8(..20) {
            0 => self.break_and_mend(),
            1..=5 => self.reload(),
            6..=9 => self.fault(),
            10..=11 => drop(self.drive.just("save")),
            _ => self.play(),
        }
        self.check();
    }
}

/// A process's resident KiB, threads and open files.
fn measure(process: u32) -> [u64; 3] {
    let status = fs::read_to_string(format!("/proc/{process}/status")).expect("Linux's /proc");
    let number = |key| {
        let line = status.lines().find_map(|line| line.strip_prefix(key));
        line.unwrap()
            .split_whitespace()
            .next()
            .unwrap()
            .parse()
            .unwrap()
    };
    let files = fs::read_dir(format!("/proc/{process}/fd")).unwrap().count();
    [number("VmRSS:"), number("Threads:"), files as u64]
}

fn main() {
    let mut numbers = std::env::args().skip(1).filter(|it| it != "--bench");
    let mut next = |default| {
        numbers
            .next()
            .map_or(default, |it| it.parse().expect("a number"))
    };
    let (rounds, seed): (u64, u64) = (next(500), next(1));
    assert!(rounds >= 5, "it takes at least 5 rounds to compare");
    let (started, mut rng, code) = (Instant::now(), Rng::with_seed(seed), Code::default());
    let project = TestProject::with(&code.source(&mut rng, ""));
    let settings = "[workspace.metadata.tenon]\naction-budget-seconds = 2\nmemory-budget-mib = 64";
    project.replace("Cargo.toml", "[workspace.metadata.tenon]", settings);
    let mut drive = project.drive();
    drive.ok(json!({"do": "add", "entity": "Cube", "type": "Trap"}));
    let mut soak = Soak {
        project: &project,
        drive,
        rng,
        code,
        history: vec![Values::new()],
        game: None,
        trap_off: (false, false),
        done: BTreeMap::new(),
    };

    // The first fifth is the warm-up.
    let mut fifths = Vec::new();
    println!("rounds  median: resident KiB  threads  open files");
    for fifth in 1..=5 {
        let samples: Vec<_> = (rounds * (fifth - 1) / 5..rounds * fifth / 5)
            .map(|_| {
                soak.round();
                measure(soak.drive.id())
            })
            .collect();
        let medians = [0, 1, 2].map(|figure| {
            let mut values: Vec<_> = samples.iter().map(|sample| sample[figure]).collect();
            values.sort_unstable();
            values[values.len() / 2]
        });
        let [memory, threads, files] = medians;
        println!(
            "{:>6}  {memory:>20}  {threads:>7}  {files:>10}",
            rounds * fifth / 5
        );
        fifths.push(medians);
    }

    // Nothing may be lost from the file either.
    soak.drive.just("save");
    std::mem::replace(&mut soak.drive, project.drive()).finish();
    soak.check();
    soak.done.remove("values");
    println!(
        "{:?} in {:.0?}, with seed {seed}",
        soak.done,
        started.elapsed()
    );
    let ([memory, threads, files], last) = (fifths[1], fifths[4]);
    assert!(last[0] <= memory + memory / 10, "memory grew by over 10%");
    assert!(last[1] <= threads + 1, "threads leak");
    assert!(last[2] <= files + 2, "open files leak");
}

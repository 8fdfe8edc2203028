//! Seeded edits to two copies of a project, one built with the shortcuts and one the plain way. Both
//! must give the same output, state and faults after every edit.
//!
//! `just differential` sets `TENON_DIFFERENTIAL_STEPS` and `TENON_DIFFERENTIAL_SEED` for a long run.

use std::collections::BTreeMap;
use std::fs::File;
use std::time::UNIX_EPOCH;

use fastrand::Rng;

use crate::support::{Drive, Json, TestProject, json};

/// Each is the body of a function from `x: u32` to a `String`, in which `N` is the part's number and `K`
/// a small number that follows from it.
const KINDS: [&str; 9] = [
    // Constants.
    "const A: u32 = N; const B: f32 = K as f32 * 0.37; format!(\"{} {}\", A ^ x, (B * x as f32).sin())",
    // Statics, with and without first values.
    "use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
    static TABLE: [AtomicU32; K * 211] = [const { AtomicU32::new(N) }; K * 211];
    static ZEROS: [AtomicU32; K * 37] = [const { AtomicU32::new(0) }; K * 37];
    let sum = |all: &[AtomicU32]| all.iter().fold(x, |sum, it| sum.wrapping_add(it.fetch_add(x, Relaxed)));
    format!(\"{} {}\", sum(&TABLE), sum(&ZEROS))",
    // Strings.
    "let text = concat!(EACH(\"N is ünïcode, \",)); format!(\"{text} {}\", text.len() as u32 + x)",
    // Closures.
    "let steps: Vec<Box<dyn Fn(u32) -> u32>> = vec![EACH(Box::new(move |y| y.rotate_left(I) ^ x ^ N),)];
    steps.iter().fold(1, |y, step| step(y)).to_string()",
    // Trait objects.
    "trait Shape { fn area(&self, x: u32) -> u32; fn name(&self) -> &str { \"N\" } }
    EACH(struct ShapeI(u32); impl Shape for ShapeI { fn area(&self, x: u32) -> u32 { self.0 * I + x } })
    let all: Vec<Box<dyn Shape>> = std::hint::black_box(vec![EACH(Box::new(ShapeI(N)),)]);
    all.iter().map(|it| format!(\"{}{}\", it.name(), it.area(x))).collect()",
    // Generics.
    "#[inline(never)] fn sorted<T: Ord + std::fmt::Debug>(mut all: Vec<T>) -> String { all.sort(); format!(\"{all:?}\") }
    [EACH(sorted(vec![[N; I], [x; I], [7; I]]),)].concat()",
    // Layouts.
    "#[derive(Debug, Default)] struct Wide { EACH(smallI: u8, largeI: [u64; I],) last: u32 }
    format!(\"{} {:?}\", size_of::<Wide>(), Wide { last: x + N, ..Default::default() })",
    // Function pointers.
    "let table: &[fn(u32) -> u32] = std::hint::black_box(&[EACH(|y| y * I + N,)]);
    table[x as usize % K](x).to_string()",
    // Included files.
    "format!(\"{} {}\", include_str!(\"included.txt\"), include_bytes!(\"included.txt\").len() + K)",
];

/// Two modules of the plugins, and a package.
const FILES: [&str; 3] = [
    "plugins/src/first.rs",
    "plugins/src/second.rs",
    "packages/PACKAGE/src/lib.rs",
];

#[derive(Clone, Copy)]
struct Part {
    kind: usize,
    number: u32,
}

#[derive(Clone)]
struct Sources {
    /// For each of [`FILES`].
    parts: [Vec<Part>; 3],
    included: u32,
    /// The numbers of the component's further fields.
    fields: Vec<u32>,
    blank_lines: usize,
}

impl Part {
    fn new(kind: usize, random: &mut Rng) -> Self {
        let number = random.u32(1..100_000);
        Self { kind, number }
    }

    fn source(self, index: usize) -> String {
        let count = self.number % 5 + 1;
        let mut body = KINDS[self.kind].to_owned();
        while let Some(start) = body.find("EACH(") {
            let mut depth = 0;
            let length = body[start..].find(|letter| {
                depth += i32::from(letter == '(') - i32::from(letter == ')');
                letter == ')' && depth == 0
            });
            let end = start + length.unwrap();
            let item = &body[start + "EACH(".len()..end];
            let items: String = (1..=count)
                .map(|it| item.replace('I', &it.to_string()))
                .collect();
            body.replace_range(start..=end, &items);
        }
        let body = (body.replace('N', &self.number.to_string())).replace('K', &count.to_string());
        format!("#[inline(never)] fn part{index}(x: u32) -> String {{\n{body}\n}}\n")
    }
}

impl Sources {
    fn new(random: &mut Rng) -> Self {
        let mut parts = [const { Vec::new() }; 3];
        (0..KINDS.len()).for_each(|kind| parts[kind % 3].push(Part::new(kind, random)));
        Self {
            parts,
            included: 0,
            fields: Vec::new(),
            blank_lines: 0,
        }
    }

    fn edit(&mut self, random: &mut Rng) {
        let parts = &mut self.parts[random.usize(..3)];
        let at = random.usize(..parts.len());
        match random.u8(..10) {
            0 | 1 if parts.len() < 8 => {
                parts.insert(at, Part::new(random.usize(..KINDS.len()), random));
            }
            2 if parts.len() > 1 => _ = parts.remove(at),
            3 => self.included += 1,
            4 if self.fields.len() > 3 => _ = self.fields.remove(0),
            4 => (self.fields).push(self.fields.last().map_or(0, |last| last + 1)),
            5 => self.blank_lines += 1,
            _ => parts[at] = Part::new(parts[at].kind, random),
        }
    }

    fn files(&self) -> BTreeMap<String, String> {
        let mut files = BTreeMap::new();
        for (file, parts) in FILES.iter().zip(&self.parts) {
            let (mut functions, mut calls) = ("\n".repeat(self.blank_lines), String::new());
            for (index, part) in parts.iter().enumerate() {
                functions += &part.source(index);
                calls += &format!("format!(\"<{}> {{}}\", part{index}(x)),", part.number);
            }
            let all = format!("pub fn all(x: u32) -> String {{ [{calls}].join(\"; \") }}\n");
            let fail = "pub fn fail(x: u32) -> u32 { [1, 2][x as usize] }";
            let source = format!("#![allow(unused)] {functions}{all}{fail}");
            files.insert(file.to_string(), source);
            let beside = format!("{}/included.txt", file.rsplit_once('/').unwrap().0);
            files.insert(beside, "text ".repeat(self.included as usize));
        }
        let each = |text: &str| -> String {
            let fields = self.fields.iter();
            fields
                .map(|it| text.replace('@', &it.to_string()))
                .collect()
        };
        let (fields, updates) = (each("#[attribute] field@: u64,"), each("self.field@ += 1;"));
        let plugin = format!(
            "use tenon_kit::prelude::*; mod first; mod second;
            #[derive(ComponentPlugin)] struct Probe {{ {fields} #[attribute] frames: u32 }}
            impl ScenePlugin for Probe {{
                fn on_update(&mut self, _: &mut Context, _: f32) {{
                    self.frames += 1; {updates}
                    for all in [first::all, second::all, package::all] {{ println!(\"{{}}\", all(self.frames)); }}
                }}
            }}
            #[actions] impl Probe {{
                fn fail(&mut self, _: &mut Context) {{ self.frames = second::fail(self.frames + 2) }}
            }}"
        );
        files.insert("plugins/src/lib.rs".into(), plugin);
        files
    }
}

/// One of the two copies, playing.
struct Side {
    drive: Drive,
    project: TestProject,
    /// Its own name, so that the two share no output in the tests' target folder.
    package: &'static str,
    written: BTreeMap<String, String>,
}

impl Side {
    fn open(package: &'static str, shortcuts: bool, sources: &Sources) -> Self {
        let project = TestProject::new();
        project.add_package(package, "");
        let renamed = format!("package = {{ package = {package:?},");
        project.replace("plugins/Cargo.toml", &format!("{package} = {{"), &renamed);
        project.set_setting(&format!("shortcuts = {shortcuts}"));
        let mut side = Self {
            drive: project.drive(),
            project,
            package,
            written: BTreeMap::new(),
        };
        (side.drive).ok(json!({"do": "rebuild_on_save", "on": false}));
        side.save(sources, false);
        side.drive.spawn_with("A", "Probe");
        side.drive.just("play");
        side
    }

    fn save(&mut self, sources: &Sources, with_old_times: bool) {
        for (file, text) in sources.files() {
            if self.written.insert(file.clone(), text.clone()).as_ref() != Some(&text) {
                let file = file.replace("PACKAGE", self.package);
                self.project.write(&file, text);
                if with_old_times {
                    let file = File::options()
                        .write(true)
                        .open(self.project.dir().join(file));
                    file.unwrap().set_modified(UNIX_EPOCH).unwrap();
                }
            }
        }
        self.drive.build();
        self.drive.logs();
    }

    /// What two frames print and leave behind, and how a fault after them is reported.
    fn observe(&mut self) -> Json {
        self.drive.step(2);
        let (printed, state) = (self.drive.logs(), self.drive.get("A", "Probe"));
        let fault =
            (self.drive).fails(json!({"do": "action", "entity": "A", "name": "Probe.fail"}));
        json!({"printed": printed, "state": state, "fault": fault.lines().next()})
    }

    fn shortcuts_used(&mut self) -> Vec<String> {
        let status = self.drive.status();
        let all = status["build"]["shortcuts"].as_object().unwrap().iter();
        let used = all.filter(|(_, it)| it["used"] == true);
        used.map(|(name, _)| name.clone()).collect()
    }
}

#[test]
fn the_shortcuts_and_the_plain_way_agree_after_every_edit() {
    let setting = |name, usual| std::env::var(name).map_or(usual, |it| it.parse().unwrap());
    let steps = setting("TENON_DIFFERENTIAL_STEPS", 10);
    let seed = setting("TENON_DIFFERENTIAL_SEED", 1);
    let random = &mut Rng::with_seed(seed);
    let mut history = vec![Sources::new(random)];
    let mut quick = Side::open("quick_side", true, &history[0]);
    let mut plain = Side::open("plain_side", false, &history[0]);
    let mut uses = BTreeMap::<String, u64>::new();

    for step in 1..=steps {
        let goes_back = step % 7 == 0;
        let mut sources = history[history.len() - 1].clone();
        match goes_back {
            true => sources = history[random.usize(..history.len())].clone(),
            false => (0..random.u8(1..=3)).for_each(|_| sources.edit(random)),
        }
        let [with_shortcuts, without] = [&mut quick, &mut plain].map(|side| {
            side.save(&sources, goes_back);
            side.observe()
        });
        assert_eq!(with_shortcuts, without, "seed {seed}, step {step}");
        let printed = without["printed"].to_string();
        for part in sources.parts.iter().flatten() {
            let is_new = printed.contains(&format!("<{}>", part.number));
            assert!(is_new, "seed {seed}, step {step}: old code ran");
        }
        assert_eq!(plain.shortcuts_used(), [""; 0]);
        for name in quick.shortcuts_used() {
            *uses.entry(name).or_default() += 1;
        }
        history.push(sources);
    }

    println!("{steps} steps agreed. Uses of each shortcut: {uses:?}");
    for name in ["replay", "quick link", "patch", "brakes"] {
        assert!(uses[name] > steps / 4, "{uses:?}");
    }
}

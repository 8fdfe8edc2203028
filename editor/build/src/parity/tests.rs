use super::*;

/// Checks that the lines with `// !` get a warning that mentions `subject`, and no others do.
#[track_caller]
fn check(subject: &str, files: &[(&str, &str)]) {
    let texts: Vec<_> = (files.iter())
        .map(|(name, text)| (Path::new(name), text.to_string()))
        .collect();
    let mut wanted = Vec::new();
    for (name, text) in files {
        let marked = (1..).zip(text.lines()).filter(|it| it.1.ends_with("// !"));
        wanted.extend(marked.map(|(number, line)| format!("{name}:{number} {}", line.trim())));
    }
    let describe = |warning: Diagnostic| {
        assert!(warning.message.contains(subject), "{warning}");
        let (name, text) = files.iter().find(|it| warning.file == *it.0).unwrap();
        let line = text.lines().nth(warning.line - 1).unwrap();
        format!("{name}:{} {}", warning.line, line.trim())
    };
    let found: Vec<_> = in_sources(&texts).into_iter().map(describe).collect();
    assert_eq!(found, wanted);
}

const STOCK: &str = "
use std::collections::{HashMap, HashSet as Set};
pub type Grid = HashMap<IVec2, Entity>;
pub struct Stock { pub items: HashMap<String, f32>, tags: Set<u8>, pub list: Vec<u8>, grid: Box<Grid> }
pub struct Shelf { items: Vec<u8>, stock: Option<Stock> }
pub struct Seen(pub Set<u8>);
impl Stock { pub fn tags(&self) -> &Set<u8> { &self.tags } }
pub fn prices() -> Result<HashMap<u8, u8>, Error> { todo!() }
";

#[test]
fn going_through_a_hash_type_is_found_wherever_its_type_is_spelt() {
    let text = "
    impl ScenePlugin for Stock {
        fn on_update(&mut self, cx: &mut Context, dt: f32) {
            for (name, _) in &self.items { cx.spawn(name); } // !
            for tag in self.tags.iter().take(2) { self.list.push(*tag); } // !
            for cell in self.grid.values_mut() { *cell = cx.spawn(\"\"); } // !
            for tag in self.tags() { if *tag > 1 { break; } } // !
            for tag in std::mem::take(&mut self.tags) { self.list.push(tag); } // !
            let first = self.items.keys().next(); // !
            let total: f32 = self.items.values().sum(); // !
            let names: Vec<_> = self.items.keys().cloned().collect(); // !
            let best = self.items.iter().max_by_key(|it| it.0.len()); // !
            let stock = cx.resource::<Stock>();
            stock.items.iter().for_each(show); // !
            let Some(shelf) = cx.get::<Shelf>(other) else { return };
            if let Some(inner) = &shelf.stock {
                show(inner.tags.iter()); // !
            }
            let mut local = std::collections::HashMap::<u8, u8>::new();
            println!(\"{:?}\", local.drain().last()); // !
            let made = self.list.iter().collect::<HashSet<_>>();
            made.union(&other).last(); // !
            stock::prices()?.into_keys().find(is_odd); // !
        }
    }
    fn total<'a>(seen: &'a Seen, weights: &mut FxHashMap<u8, f32>) -> f32 {
        seen.0.iter().position(is_odd); // !
        weights.values().sum() // !
    }";
    check("order", &[("src/stock.rs", STOCK), ("src/lib.rs", text)]);
}

#[test]
fn other_types_and_uses_that_forget_the_order_pass() {
    let text = r##"
    impl Shelf {
        fn show(&self, mesh: &Foreign) {
            for item in &self.items { show(item); }
            for item in mesh.items.iter() { show(item); }
        }
    }
    impl Stock {
        fn count(&mut self, map: HashMap<u8, Vec<u8>>, dt: f32) -> u32 {
            self.items.get("a"); self.items.insert(name, 1.0); self.tags.retain(is_odd);
            for item in &self.list { show(item); }
            for item in &map[&1] { show(item); }
            for item in map.get(&1).unwrap().iter() { show(item); }
            for (_, age) in &mut self.items { if *age > 0.0 { *age -= dt; } }
            self.items.values().filter(|it| **it > 1.0).count();
            self.tags.iter().any(is_odd) || self.tags.iter().copied().max() == Some(1);
            let sorted: BTreeSet<_> = self.tags.iter().collect();
            let mut names: Vec<_> = self.items.keys().collect();
            names.sort();
            lists.each(|map| map.iter().next());
            for map in lists { map.iter().next(); }
            { let names = HashSet::new(); }
            names.iter().next();
            let map = vec![1];
            map.iter().next();
            self.tags.iter().next(); // same-bits: ok
            // Only logged. same-bits: ok
            self.tags.iter().next();
            // self.tags.iter().next();
            /* /* */ self.tags.iter().next(); */
            show('"', "\" self.tags.iter()", r#"" self.tags.iter()"#, b'{');
            self.tags.iter().map(weight).sum()
        }
    }"##;
    let stable = "
    use indexmap::IndexMap as HashMap;
    fn show(map: HashMap<u8, u8>) { map.iter().next(); }";
    let files = [
        ("src/stock.rs", STOCK),
        ("src/lib.rs", text),
        ("src/stable.rs", stable),
    ];
    check("", &files);
}

#[test]
fn the_clock_is_found_only_in_what_the_game_runs() {
    let text = "
    use std::time::{Instant, SystemTime as Wall};
    #[cfg(tenon_editor)] mod tools;
    #[cfg(all(test, unix))] fn time<A, B>() { Instant::now(); }
    #[cfg(not(tenon_editor))] fn start() { Instant::now(); } // !
    #[derive(EditorMenuPlugin)] #[plugin(panel)] pub struct Aids {}
    impl MenuPlugin for Aids { fn on_load(&mut self) { Instant::now(); } }
    fn play(started: Instant) {
        #[cfg(tenon_editor)]
        let timer = Timer { at: Instant::now() }.or(Instant::now());
        Wall::now(); // !
        self.at.get_or_insert_with(std::time::Instant::now); // !
        UNIX_EPOCH.elapsed(); // !
        Timestamp::now();
    }
    struct Timestamp;";
    let timed = "fn time() { Instant::now(); }";
    let files = [
        ("src/lib.rs", text),
        ("src/tools.rs", timed),
        ("src/tools/brush.rs", timed),
        ("src/debug.rs", &format!("#![cfg(tenon_editor)] {timed}")),
        ("src/toolshed.rs", &format!("{timed} // !")),
    ];
    check("clock", &files);
}

#[test]
fn random_numbers_and_signs_of_zero_are_found() {
    let small = "
    use rand::rngs::{SmallRng, StdRng};
    struct Dice { rng: SmallRng }
    fn roll() { StdRng::seed_from_u64(1); cx.random(); fastrand::Rng::with_seed(1); }
    fn dice() { SmallRng::seed_from_u64(1); } // !";
    check("SmallRng", &[("lib.rs", small)]);
    let system = "
    use rand::{rng, thread_rng};
    fn a() { rand::rng(); } // !
    fn b() { rand::random::<f32>(); } // !
    fn c() { rand::thread_rng(); } // !
    fn d() { StdRng::from_os_rng(); } // !
    fn e() { fastrand::f32(); } // !";
    check("system seeds", &[("lib.rs", system)]);
    let zero = "
    fn a() { speed.min(0.0).signum(); } // !
    fn b() { speed.max(0_f32).is_sign_negative(); } // !
    fn c() { count.min(0).signum(); speed.min(1.0).signum(); speed.max(0.0).sqrt(); }
    fn d() { (speed.min(0.0) + 0.0).signum(); }";
    check("sign of a zero", &[("lib.rs", zero)]);
    let algebraic = "
    fn a() { sum.algebraic_add(1.0); } // !
    fn algebraic_mul() {}";
    check("may reorder", &[("lib.rs", algebraic)]);
}

#[test]
fn text_that_is_cut_short_or_nested_deeply_is_read_to_its_end() {
    let text =
        format!("{STOCK} fn é<'a>(m: Grid) {{ /* é */ r#\"é\"#; '\\''; 'é'; 1.; m.iter() }}");
    for (cut, _) in text.char_indices() {
        let halves = [&text[..cut], &text[cut..]];
        let warnings = in_sources(&halves.map(|half| (Path::new("lib.rs"), half.into())));
        assert!(warnings.len() <= 1, "{warnings:?}");
    }
    let [open, close] = ["(", ")"].map(|bracket| bracket.repeat(100_000));
    let deep = format!("fn f(m: HashSet<u8>) {{ {open}m.iter(){close} }} // !");
    check("order", &[("lib.rs", &deep)]);
}

#[test]
fn a_second_glam_is_reported_at_the_dependency_that_brings_it() {
    let dir = tempfile::tempdir().unwrap();
    let lines = |glam: &str| {
        let manifest = format!("[dependencies]\nthe-kit = \"1\"\n{glam}\n[dependencies.curves]\n");
        fs::write(dir.path().join("Cargo.toml"), manifest).unwrap();
        let rows = [
            (0, "plugins", "0.1.0"),
            (1, "curves", "1.0.0"),
            (2, "glam", "0.29.0"),
            (1, "glam", "0.30.1"),
            (1, "shapes", "1.0.0"),
            (2, "glam", "0.33.0"),
            (1, "the-kit", "1.0.0"),
            (2, "glam", "0.33.0"),
        ];
        let tree = rows.map(|(depth, name, version)| {
            let (library, dir) = (name.replace('-', "_"), dir.path().display());
            let source = match depth {
                0 => format!(" ({dir})"),
                _ => String::new(),
            };
            format!("{depth} {library} {name} v{version}{source}")
        });
        let warnings = warnings([], &PackageGraph::read(&tree, None), Some("the_kit"));
        assert!(warnings[0].is_about_same_bits() && warnings[0].message.contains("0.29.0"));
        Vec::from_iter(warnings.iter().map(|warning| warning.line))
    };
    assert_eq!(lines("glam = \"0.30\""), [4, 3]);
    assert_eq!(lines("old = { package = \"glam\" }"), [4, 3]);
    let alike = "glam = { features = [\"libm\", \"scalar-math\"] }";
    assert_eq!(lines(alike), [4]);
    assert_eq!(lines("glam.workspace = true # same-bits: ok"), [4]);
}

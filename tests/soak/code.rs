//! The plugins that the soak runs, which differ in every revision.

use fastrand::Rng;

/// Each fault's action, its code, and what its report says.
pub const FAULTS: [(&str, &str, &str); 6] = [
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

/// The game saves in one of this many frames.
pub const FRAMES_PER_LAP: u64 = 50;
/// The default of [`Code::other_field`].
pub const OTHER_DEFAULT: u64 = 7;

/// One revision of the plugins.
#[derive(Clone, Default)]
pub struct Code {
    pub edition: u64,
    /// How many times `value` has been renamed.
    pub renames: u32,
    pub default: u64,
    pub stride: u64,
}

impl Code {
    pub fn field(&self) -> String {
        format!("value{}", self.renames)
    }

    /// A branch that never renames `value` has a field of its own, under the other branch's new name.
    pub fn other_field(&self) -> Option<&'static str> {
        (self.renames == 0).then_some("value1")
    }

    /// The fields' order and types are random, and one of them comes and goes. The saved gold fits only
    /// some revisions.
    pub fn source(&self, rng: &mut Rng, on_reload: &str) -> String {
        let Self {
            edition,
            renames,
            default,
            stride,
        } = self;
        let gold = rng.choice(["f32", "u32", "String"]).unwrap();
        let mut integer = || rng.choice(["u32", "u64", "i32", "i64"]).unwrap();
        let (field, laps, tweened, wage) = (self.field(), integer(), integer(), integer());
        let was: Vec<_> = (0..*renames).map(|old| format!("value{old}")).collect();
        let mut fields = vec![
            format!(
                "#[attribute(default = {default}, was = {was:?})] {field}: {}",
                integer()
            ),
            "#[attribute] skin: TextureRef".into(),
            format!(
                "#[attribute(default = vec![0, 0])] slots: Vec<{}>",
                integer()
            ),
            format!("count: {}", integer()),
            format!("extra{}: Vec<{}>", edition % 3, integer()),
        ];
        let other = self.other_field();
        fields.extend(other.map(|it| format!("#[attribute(default = {OTHER_DEFAULT})] {it}: u32")));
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
                fn on_inspect(&self, _: &tenon_kit::SceneView, panel: &mut tenon_kit::Panel) {{ panel.label(self.{field}); }}
            }}
            #[derive(Attribute, Clone, Default, PartialEq)] struct Progress {{ laps: {laps}, gold: {gold} }}
            #[derive(ComponentPlugin)] #[plugin(after = Tally)] struct Hero {{
                #[attribute] walked: u64, #[attribute] laps: u64, #[attribute] minion: PrefabRef, made: u32,
                #[attribute] tweened: {tweened}, #[attribute] frames: u64, through_serde: std::num::Wrapping<u64>,
                #[attribute] counted: u64, #[attribute] paid: u64, #[attribute] pay: tenon_kit::DataRef<Pay>,
            }}
            #[derive(tenon_kit::DataAsset)] struct Pay {{ wage: {wage} }}
            #[tenon_kit::interface] trait Counter {{ fn count(&self) -> u64; }}
            #[tenon_kit::interface] impl Counter for Tally {{ fn count(&self) -> u64 {{ self.count as u64 }} }}
            impl ScenePlugin for Hero {{
                fn on_start(&mut self, cx: &mut Context) {{
                    cx.rebind(\"walk\", &[Key::D]);
                    use tenon_kit::schema::{{Joint, JointKind, Slider}};
                    let (ground, motor) = (cx.find(\"Ground\").unwrap(), Slider {{ motor_speed: 1.0, motor_force: 1e4, ..Slider::default() }});
                    cx.set_builtin(ground, RigidBody::default());
                    cx.set_builtin(ground, Joint::from(JointKind::Slider(motor)));
                    cx.tween(cx.entity(), tenon_kit::Tween::new().by(\"Hero.tweened\", 3, 3.0 / 60.0).forever());
                }}
                fn on_update(&mut self, cx: &mut Context, _: f32) {{
                    self.through_serde += 1;
                    let turret = cx.node(cx.find(\"Tank\").unwrap(), \"Turret\");
                    cx.transform_of_mut(turret).translation.y += 1.0 / 64.0;
                    self.paid += cx.data(&self.pay).wage as u64;
                    self.frames = self.through_serde.0;
                    let counters = cx.entities_with::<dyn Counter>();
                    self.counted = counters.map(|it| cx.get::<dyn Counter>(it).unwrap().count()).sum();
                    self.walked += u64::from(cx.input().held(\"walk\"));
                    if (cx.frame() + 1) % {FRAMES_PER_LAP} == 0 {{
                        let mut progress: Progress = cx.load(\"progress\").unwrap().unwrap();
                        progress.laps += 1;
                        cx.save(\"progress\", &progress).unwrap();
                        self.laps = progress.laps as u64;
                    }}
                }}
            }}
            #[actions] impl Hero {{
                fn summon(&mut self, cx: &mut Context) {{
                    let minion = cx.instantiate(&self.minion).unwrap();
                    self.made += 1;
                    cx.set_name(minion, &format!(\"S{{}}\", self.made));
                }}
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

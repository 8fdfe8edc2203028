//! `tenon verify`: the editor and the game agree to the bit, and it says so only when they do.

use crate::support::{TestProject, assert_mentions};

/// Std's maths with constant and varying arguments, glam, chance, spawning and a hash map.
const AGREES: &str = r#"
#[derive(ComponentPlugin)]
struct Subject {
    singles: Vec<f32>,
    doubles: Vec<f64>,
    seen: std::collections::HashMap<u32, f32>,
}

impl ScenePlugin for Subject {
    fn on_update(&mut self, cx: &mut Context, dt: f32) {
        let x = cx.random_range(0.01..9.0_f32);
        let y = f64::from(x) * 1.37;
        self.singles = vec![
            x.sin(), x.cos(), x.tan(), x.exp(), x.ln(), x.cbrt(), x.tanh(), x.atan2(dt), x.hypot(dt),
            x.powf(dt), 2.0_f32.powf(x), 8.0_f32.powf(x), x.powf(0.5), x.powi(5), 0.7_f32.sin(), x % 0.3,
        ];
        self.doubles = vec![y.sin(), y.exp(), y.log10(), y.powf(1.1), 10.0_f64.powf(y), 0.7_f64.cos()];
        self.seen.insert(cx.random_range(0..20), x);
        let turn = Quat::from_axis_angle(cx.random_direction(), x);
        cx.transform_mut().rotation = cx.transform().rotation.slerp(turn, 0.3);
        let child = cx.spawn_child("Spark");
        cx.set_position(child, Vec3::splat(x));
        if cx.chance(0.5) {
            cx.destroy(cx.children(cx.entity())[0]);
        }
    }
}

#[derive(EditorMenuPlugin)]
struct OnlyInTheEditor {
    #[menu(Debug, "Noisy")]
    noisy: bool,
}
"#;

const DISAGREES: &str = "
#[derive(ComponentPlugin)]
struct Subject {
    width: u32,
}

impl ScenePlugin for Subject {
    fn on_update(&mut self, cx: &mut Context, _dt: f32) {
        if cx.frame() == 6 {
            self.width = usize::BITS;
        }
    }
}
";

#[test]
fn ordinary_maths_agrees_and_a_difference_is_named() {
    let project = TestProject::with(AGREES);
    project.save_with("Probe", "Subject");
    let verdict = project.tenon("verify", &["--frames", "500"]).ok();
    assert_mentions(&verdict, &["All 500 frames"]);

    project.write_plugins(DISAGREES);
    project.tenon("verify", &["--frames", "6"]).ok();
    let error = project.tenon("verify", &["--frames", "60"]).failed();
    assert_mentions(
        &error,
        &[
            "frame 7 differs",
            "Subject.width on \"Probe\"",
            "32 in the editor",
            "64 in the game",
        ],
    );
    assert!(!error.contains("likely cause"), "{error}");
}

#[test]
fn the_sample_is_identical_both_ways() {
    TestProject::sample()
        .tenon("verify", &["--frames", "600"])
        .ok();
}

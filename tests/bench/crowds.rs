//! Instances that code spawns: how frames scale, work through `Context`, and memory.

use std::fmt::Write;

use crate::both_ways::{STOPWATCH, in_editor, in_game};
use crate::measure::{Samples, compare, report, seconds};
use crate::support::{Drive, TestProject, json};

const SOURCE: &str = r#"
#[derive(Attribute, Clone, Copy, Default, PartialEq)]
enum Work { #[default] One, Mixed, Neighbours, Events, Spawning, Rays }

#[derive(ComponentPlugin)]
struct Crowd {
    #[attribute] work: Work,
    #[attribute] count: u32,
    #[attribute] reports_memory: bool,
}

impl ScenePlugin for Crowd {
    fn on_start(&mut self, cx: &mut Context) {
        let (mut all, mut counts) = (Vec::new(), [0; 50]);
        for index in 0..self.count as usize {
            let entity = cx.spawn("Member");
            cx.set_position(entity, vec3((index % 50) as f32, 0.0, (index / 50) as f32) * 2.0);
            match self.work {
                Work::One => MIXED[0](cx, entity, index),
                Work::Mixed => {
                    // Families of ten, three levels deep, and no order among the types.
                    cx.set_parent(entity, (index % 10 > 0).then(|| all[index - index % 10 + (index % 10 - 1) / 3]));
                    // Each type's speeds follow one pattern, so that `sin` branches alike at every size.
                    let kind = cx.random_range(0..MIXED.len());
                    MIXED[kind](cx, entity, counts[kind]);
                    counts[kind] += 1;
                }
                Work::Neighbours => drop(cx.add::<Boid>(entity)),
                Work::Events => drop(cx.add::<Caller>(entity)),
                Work::Spawning => drop(cx.add::<Fountain>(entity)),
                Work::Rays => {
                    cx.add::<Sentry>(entity);
                    cx.set_builtin(entity, Collider::default());
                }
            }
            all.push(entity);
        }
    }

    fn on_update(&mut self, cx: &mut Context, _dt: f32) {
        let heard: u32 = cx.events::<Call>().map(|call| call.0 % 2).sum();
        cx.transform_mut().translation.x = heard as f32;
        if self.reports_memory && cx.frame() == 130 {
            println!("{}", std::fs::read_to_string("/proc/self/status").unwrap_or_default());
        }
    }
}

#[derive(ComponentPlugin)]
struct Boid { velocity: Vec3 }

impl ScenePlugin for Boid {
    fn on_update(&mut self, cx: &mut Context, dt: f32) {
        let here = cx.position();
        for other in cx.others::<Boid>() {
            let towards = cx.position_of(&other) - here;
            if towards.length_squared() < 25.0 {
                self.velocity += (towards * 0.01 + other.velocity - self.velocity) * 0.1 * dt;
            }
        }
        cx.transform_mut().translation += self.velocity * dt;
    }
}

#[derive(Event)]
struct Call(u32, Entity);

#[derive(ComponentPlugin)]
struct Caller;

impl ScenePlugin for Caller {
    fn on_update(&mut self, cx: &mut Context, _dt: f32) {
        cx.send(Call(cx.frame() as u32, cx.entity()));
    }
}

#[derive(ComponentPlugin)]
struct Fountain;

impl ScenePlugin for Fountain {
    fn on_update(&mut self, cx: &mut Context, _dt: f32) {
        let spark = cx.spawn_with("Spark", Spark(10));
        cx.set_position(spark, cx.position());
    }
}

#[derive(ComponentPlugin)]
struct Spark(u32);

impl ScenePlugin for Spark {
    fn on_update(&mut self, cx: &mut Context, _dt: f32) {
        self.0 -= 1;
        if self.0 == 0 {
            cx.destroy(cx.entity());
        }
    }
}

#[derive(ComponentPlugin)]
struct Sentry { hits: u32 }

impl ScenePlugin for Sentry {
    fn on_update(&mut self, cx: &mut Context, _dt: f32) {
        let direction = Quat::from_rotation_y(cx.time()) * Vec3::X;
        self.hits += u32::from(cx.raycast(Ray { origin: cx.position(), direction }, 20.0).is_some());
    }
}
"#;

fn project() -> TestProject {
    let (mut source, mut adders) = (format!("{SOURCE}{STOPWATCH}"), String::new());
    for kind in 0..50 {
        write!(adders, "|cx, entity, index| cx.add::<Mover{kind}>(entity).speed = (index * 37 % 360) as f32 - 179.5,").unwrap();
        write!(
            source,
            "#[derive(ComponentPlugin)] struct Mover{kind} {{
                #[attribute] speed: f32, #[attribute(default = Vec3::X)] velocity: Vec3, turned: f32,
            }}
            impl ScenePlugin for Mover{kind} {{
                fn on_update(&mut self, cx: &mut Context, dt: f32) {{
                    self.turned += self.speed * dt;
                    let transform = cx.transform_mut();
                    transform.rotation = Quat::from_rotation_y(self.turned.to_radians());
                    transform.translation += self.velocity * dt * 1.{kind}1;
                }}
            }}"
        )
        .unwrap();
    }
    TestProject::with(&format!(
        "{source} const MIXED: [fn(&mut Context, Entity, usize); 50] = [{adders}];"
    ))
}

fn fill(drive: &mut Drive, work: &str, count: u32) {
    drive.set("Crowd", "Crowd", "work", work);
    drive.set("Crowd", "Crowd", "count", count);
    drive.just("save");
}

pub fn run() {
    let project = project();
    let mut drive = project.drive();
    drive.spawn_with("Crowd", "Crowd");
    drive.ok(json!({"do": "add", "entity": "Crowd", "type": "Stopwatch"}));

    for (work, count) in [
        ("Neighbours", 500),
        ("Events", 10_000),
        ("Spawning", 1000),
        ("Rays", 2000),
    ] {
        fill(&mut drive, work, count);
        let editor = |_| {
            drive.just("play");
            in_editor(&mut drive, 1, 3)
        };
        compare(
            &format!("{work}, {count}, editor / game"),
            2.0,
            5,
            editor,
            |_| in_game(&project, 1, 3, &[]),
        );
    }

    for work in ["One", "Mixed"] {
        let mut before = None;
        for count in [1000, 10_000, 100_000, 1_000_000] {
            fill(&mut drive, work, count);
            drive.just("play");
            drive.step(1);
            let per_instance = f64::from(108 * count);
            let editor: Samples = (0..5)
                .map(|_| seconds(|| drive.step(108)) / per_instance)
                .collect();
            drive.just("stop");
            let game: Samples = (0..5)
                .map(|_| in_game(&project, 1, 1, &[]) / f64::from(count))
                .collect();
            let [in_editor, in_game] = before
                .replace([editor.median(), game.median()])
                .unwrap_or([editor.median(), game.median()]);
            report(
                &format!("{work}, each of {count}, editor / a tenth as many"),
                &editor,
                in_editor,
                1.5,
            );
            report(
                &format!("{work}, each of {count}, game / a tenth as many"),
                &game,
                in_game,
                1.5,
            );
        }
    }
    drive.set("Crowd", "Crowd", "reports_memory", true);
    memory(&project, &mut drive);
}

/// What 400,000 more instances add to the peak of resident memory.
fn memory(project: &TestProject, drive: &mut Drive) {
    let peak = |status: String| {
        let kibibytes = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:"))
            .unwrap();
        kibibytes
            .trim_end_matches("kB")
            .trim()
            .parse::<f64>()
            .unwrap()
            * 1024.0
    };
    let [few, many] = [100_000, 500_000].map(|count| {
        fill(drive, "One", count);
        let mut editor = project.drive();
        editor.just("play");
        (0..3).for_each(|_| editor.step(44));
        let status = std::fs::read_to_string(format!("/proc/{}/status", editor.id()));
        [peak(status.unwrap()), peak(project.run_native(132).ok())]
    });
    let [editor, game] = [0, 1].map(|side| (many[side] - few[side]) / 400_000.0);
    println!(
        "Memory for each playing instance: {editor:.0} bytes in the editor, {game:.0} in the game: {:.2}x, of 3x",
        editor / game
    );
}

//! Tweens, interfaces and data assets, against the same work written out by hand.

use std::cell::RefCell;

use crate::both_ways::{STOPWATCH, in_editor, in_game};
use crate::measure::compare;
use crate::support::{TestProject, json};

const SOURCE: &str = r#"
use tenon_kit::{DataAsset, DataRef, Ease, Tween, interface};

#[derive(Attribute, Clone, Copy, Default, PartialEq)]
enum Work { #[default] Move, Color, Attribute, Interface, Data }

#[derive(ComponentPlugin)]
#[plugin(expose_all)]
struct Crowd { work: Work, count: u32, by_hand: bool, #[state] targets: Vec<Entity> }

impl ScenePlugin for Crowd {
    fn on_start(&mut self, cx: &mut Context) {
        for index in 0..self.count {
            let entity = cx.spawn_with("Member", Dial::default());
            let (goal, seconds) = (cx.random_direction().abs(), cx.random_range(0.5..2.0));
            let swing = Swing { from: Vec3::ZERO, to: goal, seconds, elapsed: 0.0 };
            let tween = match (self.work, self.by_hand) {
                (Work::Interface, _) => { cx.insert(entity, Orc::default()); self.targets.push(entity); continue }
                (Work::Data, true) => { cx.insert(entity, RuledGun::default()); continue }
                (Work::Data, false) => { cx.insert(entity, Gun { weapon: format!("assets/{}.data.json", index % 20).into(), dealt: 0 }); continue }
                (Work::Move, true) => { cx.insert(entity, Mover(swing)); continue }
                (Work::Color, true) => { cx.insert(entity, Fader(swing)); continue }
                (Work::Attribute, true) => { cx.insert(entity, Turner(swing, 0.0)); continue }
                (Work::Move, false) => |it: Tween, to, seconds| it.move_to(to, seconds),
                (Work::Color, false) => |it: Tween, to, seconds| it.color_to(color(to), seconds),
                (Work::Attribute, false) => |it: Tween, to: Vec3, seconds| it.to("Dial.angle", to.x, seconds),
            };
            let there = tween(Tween::new(), goal, seconds).ease(Ease::OutCubic);
            cx.tween(entity, tween(there, Vec3::ZERO, seconds).ease(Ease::OutCubic).forever());
        }
    }

    fn on_update(&mut self, cx: &mut Context, _dt: f32) {
        match self.by_hand {
            true => for &it in &self.targets { cx.with(it, |it: &mut Orc, cx| it.hurt(cx, 1)); },
            false => for &it in &self.targets { cx.with(it, |it: &mut dyn Damageable, cx| it.hurt(cx, 1)); },
        }
    }
}

#[interface]
trait Damageable { fn hurt(&mut self, cx: &mut Context, damage: i32); }

#[derive(ComponentPlugin)]
struct Orc { health: i32 }

#[interface]
impl Damageable for Orc {
    fn hurt(&mut self, _: &mut Context, damage: i32) { self.health -= damage }
}

#[derive(DataAsset)] struct Weapon { damage: u32 }
#[derive(Resource)] struct Rules { damage: u32 }
#[derive(ComponentPlugin)] struct Gun { weapon: DataRef<Weapon>, dealt: u32 }
#[derive(ComponentPlugin)] struct RuledGun { dealt: u32 }

impl ScenePlugin for Gun {
    fn on_update(&mut self, cx: &mut Context, _: f32) { self.dealt += cx.data(&self.weapon).damage }
}

impl ScenePlugin for RuledGun {
    fn on_update(&mut self, cx: &mut Context, _: f32) { self.dealt += cx.resource::<Rules>().damage }
}

fn color(it: Vec3) -> Color { Color::rgb(it.x, it.y, it.z) }

#[derive(Attribute, Default)]
struct Swing { from: Vec3, to: Vec3, seconds: f32, elapsed: f32 }

impl Swing {
    fn advance(&mut self, dt: f32) -> Vec3 {
        self.elapsed += dt;
        if self.elapsed >= self.seconds {
            (self.from, self.to, self.elapsed) = (self.to, self.from, self.elapsed - self.seconds);
        }
        let left = 1.0 - self.elapsed / self.seconds;
        self.from.lerp(self.to, 1.0 - left * left * left)
    }
}

#[derive(ComponentPlugin)] struct Dial { #[attribute] angle: f32 }
#[derive(ComponentPlugin)] struct Mover(Swing);
#[derive(ComponentPlugin)] struct Fader(Swing);
#[derive(ComponentPlugin)] struct Turner(Swing, f32);

impl ScenePlugin for Mover {
    fn on_update(&mut self, cx: &mut Context, dt: f32) { cx.transform_mut().translation = self.0.advance(dt) }
}

impl ScenePlugin for Fader {
    fn on_update(&mut self, cx: &mut Context, dt: f32) {
        cx.edit_builtin(cx.entity(), |it: &mut Material| it.color = color(self.0.advance(dt)));
    }
}

impl ScenePlugin for Turner {
    fn on_update(&mut self, _: &mut Context, dt: f32) { self.1 = self.0.advance(dt).x }
}
"#;

pub fn run() {
    let project = TestProject::with(&format!("{SOURCE}{STOPWATCH}"));
    let mut drive = project.drive_with("Crowd", "Crowd");
    drive.ok(json!({"do": "add", "entity": "Crowd", "type": "Stopwatch"}));
    for index in 0..20 {
        drive.ok(json!({"do": "new_data", "type": "Weapon", "path": format!("assets/{index}.data.json")}));
        drive.just("close");
    }
    let drive = RefCell::new(drive);
    for (work, target) in [
        ("Move", 2.0),
        ("Color", 2.0),
        ("Attribute", 2.0),
        ("Interface", 1.5),
        ("Data", 1.2),
    ] {
        for count in [1000, 10_000] {
            for place in ["editor", "game"] {
                let time = |by_hand: bool| {
                    let drive = &mut *drive.borrow_mut();
                    drive.set("Crowd", "Crowd", "work", work);
                    drive.set("Crowd", "Crowd", "count", count);
                    drive.set("Crowd", "Crowd", "by_hand", by_hand);
                    drive.just("save");
                    if place == "game" {
                        return in_game(&project, 1, 3, &[]);
                    }
                    drive.just("play");
                    in_editor(drive, 1, 3)
                };
                let label = format!("{work}, {count}, in the {place} / by hand");
                compare(&label, target, 5, |_| time(false), |_| time(true));
            }
        }
    }
}

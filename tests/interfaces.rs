//! Finding components by a trait, and calls that come back.

use crate::support::{TestProject, assert_mentions};

const COMBAT: &str = r#"
#[tenon_kit::interface]
pub trait Damageable {
    fn hurt(&mut self, cx: &mut Context, damage: i32);
    fn health(&self) -> i32;
}

#[derive(ComponentPlugin)]
pub struct Barrel;

// In a module of its own, which nothing else refers to.
mod apart {
    use super::*;

    #[tenon_kit::interface]
    impl Damageable for Barrel {
        fn hurt(&mut self, cx: &mut Context, _: i32) { cx.destroy(cx.entity()) }
        fn health(&self) -> i32 { 1 }
    }
}
"#;

const GAME: &str = r#"
use combat::{Barrel, Damageable};
use tenon_kit::interface;

#[derive(ComponentPlugin)]
struct Orc { health: i32 }

#[interface]
impl Damageable for Orc {
    fn hurt(&mut self, _: &mut Context, damage: i32) { self.health -= damage }
    fn health(&self) -> i32 { self.health }
}

#[derive(ComponentPlugin)]
#[plugin(before = Orc)]
struct Shield;

#[interface]
impl Damageable for Shield {
    fn hurt(&mut self, cx: &mut Context, _: i32) { cx.remove::<Shield>(cx.entity()) }
    fn health(&self) -> i32 { 99 }
}

#[derive(ComponentPlugin)]
struct Gun;

impl ScenePlugin for Gun {
    fn on_start(&mut self, cx: &mut Context) {
        let orc = cx.spawn_with("Orc", Orc { health: 30 });
        cx.insert(orc, Shield);
        cx.spawn_with("Barrel", Barrel);
        assert!(cx.has::<dyn Damageable>(orc) && !cx.has::<dyn Damageable>(cx.entity()));
        assert_eq!(cx.only::<Orc>(), Some(orc));
    }

    fn on_update(&mut self, cx: &mut Context, _: f32) {
        for target in cx.entities_with::<dyn Damageable>() {
            let before = cx.get::<dyn Damageable>(target).unwrap().health();
            println!("{} {before}", cx.name_of(target));
            cx.with(target, |it: &mut dyn Damageable, cx| it.hurt(cx, 10));
        }
    }
}
"#;

#[test]
fn a_gun_hurts_whatever_implements_a_packages_trait() {
    let project = TestProject::with(GAME);
    project.add_package("combat", COMBAT);
    project.save_with("Gun", "Gun");
    assert_eq!(
        project.both_ways(3),
        ["Barrel 1", "Orc 99", "Orc 30", "Orc 20"]
    );

    // Two saves, so that the second is a patch. The gun becomes a target of its own.
    let mut drive = project.drive_built();
    drive.play(2);
    drive.build_edited(&project, "health -= damage", "health -= 2 * damage");
    drive.build_edited(&project, "2 * damage", "3 * damage");
    drive.step(2);
    assert_eq!(drive.logs().last().unwrap(), "Orc -10");
    let own = "#[interface] impl Damageable for Gun {
        fn hurt(&mut self, _: &mut Context, _: i32) {} fn health(&self) -> i32 { 0 } }";
    drive.build_source(&project, &format!("{GAME}{own}"));
    assert_mentions(
        &drive.step_into_fault(1),
        &["the Gun on \"Gun\" is already borrowed"],
    );
}

#[test]
fn a_call_that_comes_back_shows_its_chain() {
    let project = TestProject::with(
        r#"
        #[derive(ComponentPlugin)] struct Player;
        #[derive(ComponentPlugin)] struct Trap;
        #[derive(ComponentPlugin)] struct Spike;
        #[actions] impl Player {
            fn step(&mut self, cx: &mut Context) {
                let (player, trap) = (cx.entity(), cx.spawn_with("Pit", Trap));
                cx.insert(trap, Spike);
                cx.with(trap, |_: &mut Spike, _| {});
                cx.with(trap, |_: &mut Trap, cx| {
                    cx.with(trap, |_: &mut Spike, cx| cx.with(player, |_: &mut Player, _| {}))
                });
            }
            fn count(&mut self, cx: &mut Context) {
                assert_eq!(cx.only::<Trap>(), None);
                ["One", "Two"].map(|name| cx.spawn_with(name, Trap));
                cx.only::<Trap>();
            }
        }"#,
    );
    let mut drive = project.drive_with("Ada", "Player");
    let action = |name| serde_json::json!({"do": "action", "entity": "Ada", "name": name});
    let chain = r#"Player on "Ada" called Trap on "Pit" called Spike on "Pit", which reached back into Player on "Ada""#;
    drive.fails_with(action("Player.step"), &[chain, "event", "lib.rs:11"]);
    drive.fails_with(
        action("Player.count"),
        &[r#"more than one Trap, on "One" and "Two""#, "lib.rs:17"],
    );
}

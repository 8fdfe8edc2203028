use tenon_kit::prelude::*;

use crate::{Setup, TestWorld};

#[derive(Resource)]
struct Diary {
    lines: Vec<String>,
}

#[derive(Event)]
struct Heal {
    points: u32,
}

#[derive(ComponentPlugin)]
struct Hero {
    #[attribute(default = 10)]
    health: u32,
    start: Vec3,
    luck: f32,
}

impl ScenePlugin for Hero {
    fn on_start(&mut self, cx: &mut Context) {
        (self.start, self.luck) = (cx.position(), cx.random());
    }

    fn on_update(&mut self, cx: &mut Context, dt: f32) {
        self.health += cx.events::<Heal>().map(|heal| heal.points).sum::<u32>();
        self.health -= cx.input().presses(Key::X);
        cx.transform_mut().translation.x += cx.input().value(Key::D) * dt;
        assert!(self.health < 100, "too healthy");
    }

    fn on_stop(&mut self, cx: &mut Context) {
        cx.resource_mut::<Diary>().lines.push(cx.name());
    }
}

impl Hero {
    fn perish(&mut self, cx: &mut Context) -> u32 {
        cx.destroy(cx.entity());
        self.health
    }
}

fn with_hero() -> (TestWorld, Entity) {
    let mut world = TestWorld::new();
    let hero = world.spawn("Ada", Hero::default());
    (world, hero)
}

#[test]
fn all_parts_are_in_place_before_the_first_hooks() {
    let mut world = TestWorld::new();
    let parts = (
        Hero::default(),
        Light::default(),
        Transform::from_translation(Vec3::Y),
    );
    let (ada, empty) = (world.spawn("Ada", parts), world.spawn("Empty", ()));
    assert_eq!(world.get::<Hero>(ada).start, Vec3::Y);
    assert_eq!(world.builtin::<Light>(ada), Light::default());
    assert!(world.has::<Hero>(ada) && !world.has::<Hero>(empty));

    world.run(|cx| cx.set_parent(empty, ada));
    world.insert(empty, Hero::default());
    assert_eq!(world.entities_with::<Hero>(), [ada, world.find("Empty")]);
    assert_eq!(world.position(empty), Vec3::Y);
    assert_eq!(world.transform(empty), Transform::IDENTITY);
    assert_eq!(
        world.get::<Hero>(ada).health,
        world.get::<Hero>(empty).health
    );
}

#[test]
fn input_and_events_arrive_once() {
    let (mut world, hero) = with_hero();
    world.tap(Key::X);
    world.send(Heal { points: 5 });
    world.press(Key::D);
    let frames = world.step_until(99, |world| world.position(hero).x > 0.495);
    assert_eq!(frames, 30);
    world.release(Key::D);
    world.step(30);
    assert_eq!(world.get::<Hero>(hero).health, 14);
    assert!(world.position(hero).abs_diff_eq(Vec3::X * 0.5, 1e-4));
}

#[test]
fn last_hooks_have_run_when_a_call_returns() {
    let (mut world, hero) = with_hero();
    world.spawn("Bo", Hero::default());
    assert_eq!(world.call(hero, Hero::perish), 10);
    assert!(!world.exists(hero) && !world.has::<Hero>(hero));
    assert_eq!(world.resource::<Diary>().lines, ["Ada"]);
    world.stop();
    assert_eq!(world.resource::<Diary>().lines, ["Ada", "Bo"]);
}

#[test]
fn the_seed_decides_chance() {
    let luck = |seed| {
        let mut world = TestWorld::start(Setup {
            seed,
            ..Setup::default()
        });
        let hero = world.spawn("Ada", Hero::default());
        world.get::<Hero>(hero).luck
    };
    assert_eq!(luck(1), luck(1));
    assert_ne!(luck(1), luck(2));
}

#[test]
#[should_panic(expected = "Hero.on_update on \"Ada\": panicked: too healthy")]
fn a_plugins_panic_names_its_place() {
    let (mut world, _) = with_hero();
    world.send(Heal { points: 90 });
    world.step(1);
}

#[test]
fn the_tests_own_panic_passes_through() {
    let run = || TestWorld::new().run(|_| std::panic::panic_any(7_u8));
    let panic = std::panic::catch_unwind(run).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&7_u8));
}

#[test]
#[should_panic(expected = "\"Empty\" has no Hero")]
fn a_missing_component_is_named() {
    let mut world = TestWorld::new();
    let empty = world.spawn("Empty", ());
    world.call(empty, Hero::perish);
}

#[test]
#[should_panic(expected = "did not happen within 3 frames")]
fn waiting_has_an_end() {
    TestWorld::new().step_until(3, |_| false);
}

/// The runtime splits such a pass into short runs, and fetches transforms ahead.
#[test]
fn instances_scattered_over_a_large_world_each_update_once() {
    let mut world = TestWorld::new();
    world.run(|cx| {
        for index in 0..20_000 {
            let entity = cx.spawn("Many");
            if index % 7 == 0 {
                cx.add::<Climber>(entity);
            }
        }
    });
    world.step(2);
    let climbers = world.entities_with::<Climber>();
    assert_eq!(climbers.len(), 2858);
    assert!(climbers.iter().all(|&it| world.position(it).y == 2.0));
}

#[derive(ComponentPlugin)]
struct Climber;

impl ScenePlugin for Climber {
    fn on_update(&mut self, cx: &mut Context, _dt: f32) {
        cx.transform_mut().translation.y += 1.0;
    }
}

#[test]
fn a_save_migrates_and_keeps_what_does_not_fit() {
    #[derive(Attribute, Debug, Default, PartialEq)]
    struct Old {
        gold: f32,
        pet: String,
    }
    #[derive(Attribute, Debug, Default, PartialEq)]
    #[attribute(version = 1, migrate = Self::migrate)]
    struct New {
        pennies: u32,
    }
    impl New {
        fn migrate(_from_version: u32, values: &mut OldValues) {
            if let Some(gold) = values.take::<f32>("gold") {
                values.set("pennies", (gold * 100.0) as u32);
            }
        }
    }
    TestWorld::new().run(|cx| {
        let pet = || "cat".to_owned();
        let (gold, pennies) = (1.5, 150);
        cx.save("purse", &Old { gold, pet: pet() }).unwrap();
        assert_eq!(cx.load("purse"), Ok(Some(New { pennies })));
        cx.save("purse", &New { pennies: 7 }).unwrap();
        let unused = cx.unused_in_save::<New>("purse").unwrap();
        let paths = Vec::from_iter(unused.iter().map(|it| it.path.to_string()));
        assert_eq!(paths, ["pet"]);
        assert_eq!(cx.load::<Old>("purse").unwrap().unwrap().pet, pet());
        assert!(cx.save("purses", &vec![New::default()]).is_err());
        cx.forget("purse").unwrap();
        assert_eq!(cx.unused_in_save::<New>("purse"), Ok(Vec::new()));
    });
}

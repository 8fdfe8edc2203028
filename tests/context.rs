//! What a hook can do through its `Context`, both ways.

use crate::support::{TestProject, assert_mentions, items, json};

/// A project whose saved scene has the component `Main` on the entity "Main".
fn saved(source: &str) -> TestProject {
    let project = TestProject::with(source);
    let mut drive = project.drive_built();
    drive.spawn_with("Main", "Main");
    drive.just("save");
    project
}

#[test]
fn a_bullet_is_set_up_right_after_it_is_spawned() {
    let project = saved(
        r#"
        #[derive(ComponentPlugin)] struct Main;
        impl ScenePlugin for Main {
            fn on_start(&mut self, cx: &mut Context) {
                let bullet = cx.spawn("Bullet");
                cx.transform_of_mut(bullet).translation = vec3(1.0, 2.0, 3.0);
                cx.add::<Bullet>(bullet).speed = 60.0;
            }
        }
        #[derive(ComponentPlugin)] struct Bullet { #[attribute] speed: f32 }
        impl ScenePlugin for Bullet {
            fn on_attach(&mut self, cx: &mut Context) { println!("{} from {}", self.speed, cx.position()); }
            fn on_update(&mut self, cx: &mut Context, dt: f32) { cx.transform_mut().translation.x += self.speed * dt; }
            fn on_stop(&mut self, cx: &mut Context) { println!("{:.1} after {:.2} s", cx.position(), cx.time()); }
        }"#,
    );
    let expected = ["60 from [1, 2, 3]", "[31.0, 2.0, 3.0] after 0.50 s"];
    assert_eq!(project.both_ways(30), expected);
}

#[test]
fn an_enemy_that_is_hurt_destroys_itself() {
    let project = saved(
        r#"
        #[derive(ComponentPlugin)] struct Enemy { #[attribute(default = 15)] health: i32 }
        impl Enemy {
            fn hurt(&mut self, cx: &mut Context, damage: i32) {
                self.health -= damage;
                if self.health <= 0 { cx.destroy(cx.entity()); }
            }
        }
        impl ScenePlugin for Enemy {
            fn on_detach(&mut self, cx: &mut Context) { println!("{} fell at {}", cx.name(), self.health); }
        }
        #[derive(ComponentPlugin)] struct Main;
        impl ScenePlugin for Main {
            fn on_start(&mut self, cx: &mut Context) { cx.spawn_with("Orc", Enemy::default()); }
            fn on_update(&mut self, cx: &mut Context, _: f32) {
                for target in cx.entities_with::<Enemy>() {
                    cx.with(target, |enemy: &mut Enemy, cx| enemy.hurt(cx, 10));
                }
                println!("{} finds it: {}", cx.name(), cx.find("Orc").is_some());
            }
        }"#,
    );
    let expected = [
        "Main finds it: true",
        "Main finds it: false",
        "Orc fell at -5",
        "Main finds it: false",
    ];
    assert_eq!(project.both_ways(3), expected);
}

#[test]
fn each_of_a_flock_reads_the_others_and_moves_itself() {
    let project = saved(
        r#"
        #[derive(ComponentPlugin)] struct Boid { #[attribute] pull: f32 }
        impl ScenePlugin for Boid {
            fn on_update(&mut self, cx: &mut Context, _: f32) {
                for other in cx.others::<Boid>() {
                    let towards = cx.position_of(&other) - cx.position();
                    cx.transform_mut().translation += towards * other.pull;
                }
                println!("{}", cx.position().x);
            }
        }
        #[derive(ComponentPlugin)] struct Main;
        impl ScenePlugin for Main {
            fn on_start(&mut self, cx: &mut Context) {
                for (x, pull) in [(0.0, 0.5), (8.0, 0.25), (18.0, 0.5)] {
                    let boid = cx.spawn_with("Boid", Boid { pull });
                    cx.set_position(boid, Vec3::X * x);
                }
            }
        }"#,
    );
    assert_eq!(project.both_ways(1), ["10", "13.5", "13.875"]);
}

#[test]
fn names_parents_world_transforms_and_components() {
    let project = saved(
        r#"
        #[derive(ComponentPlugin)] struct Tag;
        #[derive(ComponentPlugin)] struct Main;
        impl ScenePlugin for Main {
            fn on_start(&mut self, cx: &mut Context) {
                let (me, cube) = (cx.entity(), cx.find("Cube").unwrap());
                *cx.transform_of_mut(cube) = Transform {
                    translation: Vec3::Y,
                    rotation: Quat::from_rotation_z(std::f32::consts::FRAC_PI_2),
                    scale: Vec3::splat(2.0),
                };
                cx.set_parent(me, cube);
                cx.transform_mut().translation = vec3(1.0, -1.0, 1.0);
                println!("{:.1} {:.1}", cx.position(), cx.world_transform().scale);
                cx.set_name(cube, "Box");
                println!("{} has {}", cx.name_of(cx.parent(me).unwrap()), cx.name_of(cx.children(cube)[0]));
                cx.add::<Tag>(cube);
                println!("{}", cx.entities_with::<Tag>().eq([cube]));
                cx.remove::<Tag>(cube);
                println!("{} {:?}", cx.has::<Tag>(cube), cx.builtin::<Mesh>(cube).unwrap().primitive);
            }
        }"#,
    );
    let expected = [
        "[2.0, 3.0, 2.0] [2.0, 2.0, 2.0]",
        "Box has Main",
        "true",
        "false Cube",
    ];
    assert_eq!(project.both_ways(1), expected);
}

#[test]
fn events_arrive_once_and_resources_are_shared() {
    let project = saved(
        r#"
        #[derive(Event)] struct Scored { points: u32 }
        #[derive(Resource)] struct Score { #[state(default = 100)] total: u32 }
        #[derive(ComponentPlugin)] struct Board;
        impl ScenePlugin for Board {
            fn on_update(&mut self, cx: &mut Context, _: f32) {
                for scored in cx.events::<Scored>() { cx.resource_mut::<Score>().total += scored.points; }
            }
        }
        #[derive(ComponentPlugin)] struct Main;
        impl ScenePlugin for Main {
            fn on_start(&mut self, cx: &mut Context) { cx.spawn_with("Board", Board); }
            fn on_update(&mut self, cx: &mut Context, _: f32) {
                if cx.frame() == 0 { cx.send(Scored { points: 1 }); cx.send(Scored { points: 20 }); }
                println!("{}", cx.resource::<Score>().total);
            }
        }"#,
    );
    assert_eq!(project.both_ways(3), ["100", "121", "121"]);
}

#[test]
fn random_numbers_and_maths_agree_to_the_bit() {
    let project = saved(
        r#"
        #[derive(ComponentPlugin)] struct Main;
        impl ScenePlugin for Main {
            fn on_update(&mut self, cx: &mut Context, _: f32) {
                let mut hash = 0_u32;
                for _ in 0..2000 {
                    let (x, y) = (cx.random_range(-9.0..9.0_f32), cx.random());
                    for result in [x.sin(), x.cos(), x.exp(), y.powf(x), x.atan2(y), cx.random_direction().x] {
                        hash = hash.wrapping_mul(31).wrapping_add(result.to_bits());
                    }
                }
                println!("{hash} {}", cx.random_range(1..=1000));
            }
        }"#,
    );
    let hashes = project.both_ways(5);
    assert_eq!(std::collections::BTreeSet::from_iter(hashes).len(), 5);
}

#[test]
fn a_conflict_names_the_type_and_the_entity_and_the_editor_lives() {
    let project = saved(
        r#"
        #[derive(ComponentPlugin)] struct Main { #[attribute] tuned: u32 }
        impl ScenePlugin for Main {
            fn on_update(&mut self, cx: &mut Context, _: f32) { cx.get::<Main>(cx.entity()); }
        }"#,
    );
    let message = [
        r#"the Main on "Main" is already borrowed"#,
        "plugins/src/lib.rs:4",
    ];
    let game = project.run_native(1);
    assert!(!game.status.success());
    assert_mentions(&game.stderr, &message);

    let mut drive = project.drive();
    drive.set("Main", "Main", "tuned", 7);
    drive.just("play");
    drive.fails_with(json!({"do": "step", "frames": 1}), &message);
    drive.just("stop");
    assert_eq!(drive.get("Main", "Main"), json!({"tuned": 7}));
}

#[test]
fn after_a_trap_the_guest_is_rebuilt_from_the_document() {
    let project = saved(
        r#"
        #[derive(ComponentPlugin)] struct Main { #[attribute] count: u32 }
        #[actions]
        impl Main {
            fn add(&mut self, _: &mut Context) { self.count += 1; }
            fn crash(&mut self, _: &mut Context) { self.count = 99; std::process::abort() }
        }"#,
    );
    let mut drive = project.drive();
    let action = |name: &str| json!({"do": "action", "entity": "Main", "name": name});
    drive.ok(action("Main.add"));
    drive.fails_with(action("Main.crash"), &["Main.crash"]);
    drive.build_edited(&project, "+= 1", "+= 10");
    drive.ok(action("Main.add"));
    assert_eq!(drive.get("Main", "Main"), json!({"count": 11}));
}

#[test]
fn logs_reach_the_console_and_the_terminal_with_their_source() {
    let project = saved(
        r#"
        #[derive(ComponentPlugin)] struct Main;
        impl ScenePlugin for Main {
            fn on_start(&mut self, _: &mut Context) {
                println!("printed");
                tracing::warn!(lives = 3, "traced");
            }
        }"#,
    );
    let mut drive = project.drive_built();
    drive.logs();
    drive.just("play");
    let console = drive.just("console");
    let [printed, traced] = items(&console["messages"]) else {
        panic!("{console}")
    };
    assert_eq!([&printed["text"], &printed["level"]], ["printed", "info"]);
    let told = [&traced["text"], &traced["level"]];
    assert_eq!(told, ["traced lives=3", "warning"]);
    for message in [printed, traced] {
        let file = project.dir().join(message["file"].as_str().unwrap());
        assert_eq!(file, project.dir().join("plugins/src/lib.rs"));
    }
    assert_eq!([&printed["line"], &traced["line"]], [5, 6]);
    let printed = ["printed", "traced lives=3", "plugins/src/lib.rs:6"];
    assert_mentions(&drive.finish(), &printed);

    let game = project.run_native(1);
    assert_mentions(&game.stderr, &["plugins/src/lib.rs:6", "traced lives=3"]);
    assert_eq!(game.ok(), "printed\n");
}

#[test]
fn crowds_keep_their_order_and_events_their_contents_across_pages() {
    let project = TestProject::with(
        r#"
#[derive(ComponentPlugin)]
struct Member { number: u32, label: String }
impl ScenePlugin for Member {}

#[derive(Event)]
struct Note(String);

#[derive(ComponentPlugin)]
struct Keeper { model: Vec<(Entity, u32)>, made: u32, sent: Vec<String> }

impl ScenePlugin for Keeper {
    fn on_update(&mut self, cx: &mut Context, _: f32) {
        let heard: Vec<_> = cx.events::<Note>().map(|note| note.0.clone()).collect();
        assert_eq!(heard, std::mem::take(&mut self.sent));
        let share = cx.random() * 0.5;
        self.model.retain(|&(entity, _)| {
            let stays = cx.random() > share;
            if !stays { cx.destroy(entity) }
            stays
        });
        for _ in 0..cx.random_range(0..200) {
            self.made += 1;
            let member = Member { number: self.made, label: self.made.to_string() };
            self.model.push((cx.spawn_with("Member", member), self.made));
            self.sent.push(self.made.to_string());
            cx.send(Note(self.made.to_string()));
        }
        let seen: Vec<_> = cx.all::<Member>().map(|it| (it.entity(), it.number)).collect();
        assert_eq!(seen, self.model);
        for &(entity, number) in &self.model {
            assert_eq!(cx.get::<Member>(entity).unwrap().label, number.to_string());
        }
        println!("{}", seen.len());
    }
}"#,
    );
    project.save_with("Keeper", "Keeper");
    let counts = project.both_ways(100);
    assert_eq!(counts.len(), 100);
    let is_crowd = |count: &String| count.parse::<u32>().unwrap() > 300;
    assert!(counts.iter().any(is_crowd));
}

//! A plugin crate as an author would write it. Tests find its lines by their closing comments.

use std::hint::black_box;
use std::time::{Duration, Instant};

use tenon_kit::prelude::*;

#[derive(ComponentPlugin)]
struct Mover {
    #[attribute(default = 2.0)]
    speed: f32,
    trail: Vec<u8>,
}

impl ScenePlugin for Mover {
    fn on_update(&mut self, cx: &mut Context, dt: f32) {
        cx.transform_mut().translation.x += self.speed * dt;
    }
}

/// Does what `deed` names in each update.
#[derive(ComponentPlugin)]
struct Doer {
    #[attribute]
    deed: String,
}

impl ScenePlugin for Doer {
    fn on_update(&mut self, cx: &mut Context, _: f32) {
        self.act(cx);
    }
}

#[actions]
impl Doer {
    fn act(&mut self, cx: &mut Context) {
        let (deed, argument) = self.deed.split_once(' ').unwrap_or((&self.deed, ""));
        match deed {
            "panic" => panic!("out of {}", black_box("cheese")), // panic
            "misuse" => cx.set_name(Entity::NONE, &"ab".repeat(black_box(usize::MAX))), // misuse
            "hang" => hang(),
            "branch" => drop(black_box(branch(black_box(100)))),
            "recurse" => drop(black_box(recurse(0))),
            "recurse-wide" => drop(black_box(recurse_wide(0))),
            "hoard" => loop {
                std::mem::forget(black_box(vec![1_u8; 1 << 20])); // hoard
            },
            "sleep" => std::thread::sleep(Duration::from_secs(3600)), // sleep
            "stdin" => drop(black_box(std::io::stdin().read_line(&mut String::new()))), // stdin
            "exit" => std::process::exit(3),                          // exit
            "work" => {
                let start = Instant::now();
                while start.elapsed() < Duration::from_millis(2) {}
            }
            "print" => {
                println!("one\ntwo"); // println
                eprintln!("{} {}", black_box("three"), black_box(3)); // eprintln
                tracing::error!("four"); // tracing
                println!("{}", "é".repeat(100_000));
            }
            "count" => (0..argument.parse().unwrap()).for_each(|line: u32| println!("{line}")),
            "read" => println!("{:?}", std::fs::read_to_string(argument).ok()),
            "write" => std::fs::write(argument, "written").unwrap(),
            "environment" => println!("{}", std::env::vars().count() + std::env::args().count()),
            "connect" => println!("{}", std::net::TcpStream::connect(argument).is_ok()),
            "grow" => cx.add::<Mover>(cx.entity()).trail = vec![7; argument.parse().unwrap()],
            "build" => {
                let child = cx.spawn_child("Child");
                cx.transform_of_mut(child).translation.y = 1.0;
                let root = cx.instantiate("pair").unwrap();
                let leaf = cx.children(root)[0];
                cx.transform_of_mut(leaf).translation.z += 1.0;
                println!("{}", cx.position_of(leaf));
            }
            _ => {}
        }
    }
}

#[inline(never)]
fn hang() {
    loop {} // hang
}

/// Takes for ever, with no loop and little stack.
fn branch(depth: u32) -> u32 {
    match depth {
        0 => 1,
        _ => black_box(branch(depth - 1)) ^ black_box(branch(depth - 1)),
    }
}

fn recurse(depth: u32) -> u32 {
    black_box(recurse as fn(u32) -> u32)(depth + 1) / 3
}

fn recurse_wide(depth: u32) -> u32 {
    let local = black_box([depth; 1024]);
    recurse_wide(depth + 1) + black_box(&local)[1]
}

/// Its loop is inlined into the pass, and has no effect that would keep a store alive.
#[derive(ComponentPlugin)]
struct Stuck {
    #[attribute]
    stuck: bool,
}

impl ScenePlugin for Stuck {
    fn on_update(&mut self, _: &mut Context, _: f32) {
        while self.stuck {}
    }
}

//! The hooks run in one order, in the editor and in the game.

use crate::support::{TestProject, json};

/// `traced!(T)` makes each hook of `T` print itself; `traced!(T, cx => ...)` adds to `on_update`.
const TRACED: &str = r#"
    macro_rules! traced {
        ($ty:ident $(, $cx:ident => $update:expr)?) => {
            impl ScenePlugin for $ty {
                fn on_attach(&mut self, cx: &mut Context) { trace("attach", stringify!($ty), cx) }
                fn on_start(&mut self, cx: &mut Context) { trace("start", stringify!($ty), cx) }
                fn on_fixed_update(&mut self, cx: &mut Context, _: f32) { trace("fixed", stringify!($ty), cx) }
                fn on_update(&mut self, cx: &mut Context, _: f32) {
                    trace("update", stringify!($ty), cx);
                    $(let $cx = cx; $update;)?
                }
                fn on_stop(&mut self, cx: &mut Context) { trace("stop", stringify!($ty), cx) }
                fn on_detach(&mut self, cx: &mut Context) { trace("detach", stringify!($ty), cx) }
            }
        };
    }
    fn trace(hook: &str, type_name: &str, cx: &Context) { println!("{hook} {type_name}@{}", cx.name()); }
"#;

/// A project whose saved scene has an entity for each `(name, type)`.
fn saved(source: &str, entities: &[(&str, &str)]) -> TestProject {
    let (project, mut drive) = TestProject::with(&format!("{TRACED} {source}")).driven();
    for (name, type_name) in entities {
        drive.spawn_with(name, type_name);
    }
    drive.just("save");
    project
}

fn list(text: &str) -> Vec<&str> {
    text.split(',').map(str::trim).collect()
}

#[test]
fn each_hook_runs_for_all_before_the_next() {
    let source = "#[derive(ComponentPlugin)] struct B; traced!(B); #[derive(ComponentPlugin)] struct A; traced!(A);";
    let project = saved(source, &[("1", "B"), ("2", "A"), ("3", "B")]);
    let expected = "attach A@2, attach B@1, attach B@3, start A@2, start B@1, start B@3,
        fixed A@2, fixed B@1, fixed B@3, update A@2, update B@1, update B@3,
        fixed A@2, fixed B@1, fixed B@3, update A@2, update B@1, update B@3,
        stop B@3, stop B@1, stop A@2, detach B@3, detach B@1, detach A@2";
    assert_eq!(project.both_ways(2), list(expected));
}

#[test]
fn before_and_after_order_the_types() {
    let source = "
        #[derive(ComponentPlugin)] #[plugin(after = B)] struct A; traced!(A);
        #[derive(ComponentPlugin)] struct B; traced!(B);
        #[derive(ComponentPlugin)] #[plugin(before = B)] struct C; traced!(C);";
    let mut hooks = saved(source, &[("1", "A"), ("2", "B"), ("3", "C")]).both_ways(1);
    hooks.retain(|hook| {
        ["start", "fixed", "update"]
            .iter()
            .any(|name| hook.starts_with(name))
    });
    let expected = "start C@3, start B@2, start A@1, fixed C@3, fixed B@2, fixed A@1, update C@3, update B@2, update A@1";
    assert_eq!(hooks, list(expected));
}

#[test]
fn only_attach_and_detach_run_in_edit_mode() {
    let project = saved("#[derive(ComponentPlugin)] struct A; traced!(A);", &[]);
    let mut drive = project.drive_built();
    drive.logs();
    drive.spawn_with("parent", "A");
    drive.ok(json!({"do": "spawn", "name": "child", "parent": "parent"}));
    drive.ok(json!({"do": "add", "entity": "child", "type": "A"}));
    assert_eq!(drive.logs(), list("attach A@parent, attach A@child"));
    drive.ok(json!({"do": "delete", "entity": "parent"}));
    assert_eq!(drive.logs(), list("detach A@child, detach A@parent"));

    drive.just("play");
    drive.spawn_with("late", "A");
    assert_eq!(drive.logs(), list("attach A@late, start A@late"));
    drive.ok(json!({"do": "remove", "entity": "late", "type": "A"}));
    assert_eq!(drive.logs(), list("stop A@late, detach A@late"));
}

#[test]
fn what_code_spawns_starts_and_what_it_destroys_detaches_with_its_children() {
    let source = r#"
        #[derive(ComponentPlugin)] struct Part; traced!(Part);
        #[derive(ComponentPlugin)] struct Maker;
        traced!(Maker, cx => match cx.frame() {
            0 => {
                let parent = cx.spawn_with("parent", Part);
                let child = cx.spawn("child");
                cx.set_parent(child, parent);
                cx.add::<Part>(child);
            }
            _ => cx.destroy(cx.find("parent").unwrap()),
        });"#;
    let mut hooks = saved(source, &[("maker", "Maker")]).both_ways(2);
    hooks.retain(|hook| {
        hook.starts_with("update Maker") || hook.contains("Part") && !hook.starts_with("update")
    });
    let expected = "update Maker@maker, attach Part@parent, attach Part@child, start Part@parent, start Part@child,
        fixed Part@parent, fixed Part@child,
        update Maker@maker, stop Part@child, stop Part@parent, detach Part@child, detach Part@parent";
    assert_eq!(hooks, list(expected));
}

//! Safe code that works against the runtime gets a panic that names the mistake.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use tenon_kit::prelude::*;
use tenon_kit::{Component, Event, Resource, Runtime};
use tenon_schema::Guest;
use tenon_test::TestWorld;

use crate::token::Token;

#[track_caller]
fn panics(expected: &str, run: impl FnOnce()) {
    let payload = catch_unwind(AssertUnwindSafe(run)).expect_err(expected);
    let message = payload.downcast::<String>().unwrap();
    assert!(message.contains(expected), "{message}");
}

#[derive(Event)]
struct Notice(Token);
impl Component for Notice {}
impl Resource for Notice {}

#[derive(ComponentPlugin)]
struct Part(Token);
impl Event for Part {}
impl Resource for Part {}

#[derive(Resource)]
struct Ledger(Token);
impl Component for Ledger {}
impl Event for Ledger {}

#[derive(ComponentPlugin)]
struct Poster;

impl ScenePlugin for Poster {
    fn on_fixed_update(&mut self, cx: &mut Context, _dt: f32) {
        for number in 0..8 {
            cx.spawn_with("Holder", Notice(Token::new(number)));
        }
    }
}

/// Were it allowed, the delivered event would make the rows move up under their entities. The
/// removal would then drop a neighbour's value, and leave it listed for the last line to read.
#[test]
fn an_event_cannot_be_put_on_an_entity() {
    let mut world = TestWorld::new();
    world.send(Notice(Token::new(100)));
    world.frame(0.001);
    world.spawn("Poster", Poster);
    panics(
        "`Notice` is an event, so it cannot be used as a component",
        || {
            world.step(1);
            let holder = world.find("Holder");
            world.run(|cx| cx.remove::<Notice>(holder));
            world.run(|cx| println!("{:?}", cx.get::<Notice>(holder).map(|it| it.0.number())));
        },
    );
}

#[test]
fn a_type_is_refused_in_every_role_but_its_own() {
    let mut world = TestWorld::new();
    let entity = world.spawn("Whole", Part(Token::new(1)));
    world.run(|cx| {
        // First in their own roles, since the runtime remembers the pools that it has found.
        cx.send(Notice(Token::new(2)));
        cx.resource_mut::<Ledger>().0 = Token::new(3);
        let notice = "`Notice` is an event, so it cannot be used as a";
        panics(notice, || _ = cx.get::<Notice>(entity));
        panics(notice, || _ = cx.all::<Notice>());
        panics(notice, || _ = cx.resource::<Notice>());
        let part = "`Part` is a component, so it cannot be used as a";
        panics(part, || cx.send(Part(Token::new(4))));
        panics(part, || _ = cx.events::<Part>());
        panics(part, || _ = cx.resource_mut::<Part>());
        let ledger = "`Ledger` is a resource, so it cannot be used as a";
        panics(ledger, || _ = cx.add::<Ledger>(entity));
        panics(ledger, || _ = cx.entities_with::<Ledger>());
        panics(ledger, || cx.send(Ledger(Token::new(5))));
    });
    panics("`Notice` is an event", || _ = world.resource::<Notice>());
    panics("`Ledger` is a resource", || _ = world.has::<Ledger>(entity));
    world.step(2);
    assert_eq!(world.get::<Part>(entity).0.number(), 1);
    assert_eq!(world.resource::<Ledger>().0.number(), 3);
    assert_eq!(Token::alive(), 2);
}

thread_local! {
    /// What the next `Default` of a [`Tricky`] does first.
    static IN_DEFAULT: RefCell<Option<Box<dyn FnOnce()>>> = RefCell::default();
    static NEXT_DROP_PANICS: Cell<bool> = const { Cell::new(false) };
}

struct Tricky(Token);

impl Default for Tricky {
    fn default() -> Self {
        IN_DEFAULT.take().into_iter().for_each(|run| run());
        Self(Token::new(7))
    }
}

impl Drop for Tricky {
    fn drop(&mut self) {
        assert!(!NEXT_DROP_PANICS.take(), "a {} fails", "drop");
    }
}

#[derive(Resource)]
struct TrickyResource(#[state(rebuilt)] Tricky);

#[derive(Event)]
struct TrickyEvent {
    #[state(rebuilt)]
    _tricky: Tricky,
}

#[test]
fn a_default_may_use_other_resources_but_not_its_own() {
    let runtime = Rc::new(Runtime::default());
    let inner = runtime.clone();
    IN_DEFAULT.set(Some(Box::new(move || {
        inner.resource::<TrickyResource>();
    })));
    panics("the default of `TrickyResource` cannot itself use", || {
        runtime.resource::<TrickyResource>();
    });
    assert_eq!(Token::alive(), 0);

    let inner = runtime.clone();
    IN_DEFAULT.set(Some(Box::new(move || {
        assert_eq!(inner.resource::<Ledger>().0.number(), 0);
    })));
    assert_eq!(runtime.resource::<TrickyResource>().0.0.number(), 7);
    assert_eq!(Token::alive(), 2);
    drop(runtime);
    assert_eq!(Token::alive(), 0);
}

#[test]
fn a_hook_that_catches_panics_or_forgets_guards_cannot_get_two_writers() {
    let mut world = TestWorld::new();
    let entity = world.spawn("Whole", Part(Token::new(1)));
    world.run(|cx| {
        IN_DEFAULT.set(Some(Box::new(|| {
            std::panic::panic_any(String::from("no default"))
        })));
        panics("no default", || _ = cx.resource::<TrickyResource>());
        assert_eq!(cx.resource::<TrickyResource>().0.0.number(), 7);

        let writer = cx.resource_mut::<Ledger>();
        for _ in 0..2 {
            panics("already borrowed", || _ = cx.resource_mut::<Ledger>());
            panics("already borrowed", || _ = cx.resource::<Ledger>());
        }
        drop(writer);

        // The count of readers must not wrap round to that of none.
        (0..i16::MAX).for_each(|_| std::mem::forget(cx.get::<Part>(entity)));
        panics("already borrowed", || _ = cx.get::<Part>(entity));
        panics("already borrowed", || _ = cx.get_mut::<Part>(entity));
        cx.destroy(entity);
    });
    assert_eq!(Token::alive(), 2);
}

#[test]
fn a_drop_that_panics_leaves_every_value_dropped_once() {
    let mut world = TestWorld::new();
    (0..40).for_each(|_| world.send(TrickyEvent::default()));
    NEXT_DROP_PANICS.set(true);
    panics("a drop fails", || world.step(1));
    assert_eq!(Token::alive(), 39);
    drop(world);
    assert_eq!(Token::alive(), 0);
}

#[test]
fn nothing_runs_after_a_fault() {
    let mut runtime = Runtime::default();
    let names = runtime.type_names().unwrap();
    let tricky = names.iter().position(|name| name == "TrickyEvent").unwrap() as u32;
    IN_DEFAULT.set(Some(Box::new(|| panic!("no default"))));
    let fault = runtime.describe(tricky).unwrap_err();
    assert_eq!(runtime.describe(tricky), Err(fault.clone()));
    assert_eq!(runtime.snapshot(), Err(fault));
}

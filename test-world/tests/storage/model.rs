//! Hooks make random calls, and every answer is compared with plain lists.

use std::cell::RefCell;

use fastrand::Rng;
use tenon_engine::{FIXED_DT, Player, ProjectContent, Session};
use tenon_kit::prelude::*;
use tenon_kit::{Component, Runtime};
use tenon_scene::Document;

use crate::token::Token;

const FRAMES: u32 = 120;

/// A component under test. They differ in size, alignment and whether they need dropping.
trait Subject: Component {
    /// Its list in [`Model::instances`].
    const LIST: usize;
    fn new(number: u64) -> Self;
    fn number(&self) -> u64;
}

#[derive(ComponentPlugin)]
struct Owning(Token);

#[derive(ComponentPlugin)]
#[repr(align(128))]
struct Aligned(u8, Token);

#[derive(ComponentPlugin)]
struct Plain(u64);

#[derive(ComponentPlugin)]
struct Empty;

macro_rules! subjects {
    ($($list:literal $ty:ident, $new:expr, $number:expr;)*) => {$(
        impl Subject for $ty {
            const LIST: usize = $list;

            fn new(number: u64) -> Self {
                $new(number)
            }

            fn number(&self) -> u64 {
                assert!(std::ptr::from_ref(self).is_aligned());
                let number: fn(&Self) -> u64 = $number;
                number(self)
            }
        }

        impl ScenePlugin for $ty {
            fn on_start(&mut self, cx: &mut Context) {
                sometimes_act(self, cx);
            }

            fn on_update(&mut self, cx: &mut Context, _dt: f32) {
                let own = (cx.entity(), self.number());
                assert!(model(|model| model.instances[$list].contains(&own)));
                sometimes_act(self, cx);
            }

            fn on_detach(&mut self, cx: &mut Context) {
                sometimes_act(self, cx);
            }
        }
    )*};
}

subjects! {
    0 Owning, |number| Owning(Token::new(number)), |it| it.0.number();
    1 Aligned, |number| Aligned(1, Token::new(number)), |it| it.1.number();
    2 Plain, Plain, |it| it.0;
    3 Empty, |_| Empty, |_| 0;
}

#[derive(Event)]
struct Letter(Token);

#[derive(Event)]
struct Ping(u64);

#[derive(Resource)]
struct Hoard(Vec<Token>);

/// Runs first in each pass, so that it gets exactly the events that were sent since its last turn.
#[derive(ComponentPlugin)]
#[plugin(before = [Owning, Aligned, Plain, Empty])]
struct Director;

impl ScenePlugin for Director {
    fn on_fixed_update(&mut self, cx: &mut Context, _dt: f32) {
        check_events(cx, 0);
    }

    fn on_update(&mut self, cx: &mut Context, _dt: f32) {
        check_events(cx, 1);
        check::<Owning>(cx);
        check::<Aligned>(cx);
        check::<Plain>(cx);
        check::<Empty>(cx);
        let hoard = Vec::from_iter(cx.resource::<Hoard>().0.iter().map(Token::number));
        model(|model| assert_eq!(hoard, model.hoard));
        (0..random(40)).for_each(|_| act(cx));
    }
}

#[derive(Default)]
struct Model {
    random: Rng,
    entities: Vec<Entity>,
    destroyed: Vec<Entity>,
    /// Each subject's entities and numbers, in the order that they were made.
    instances: [Vec<(Entity, u64)>; 4],
    /// The instances that hooks hold now.
    borrowed: Vec<(usize, Entity)>,
    hoard: Vec<u64>,
    sent: Vec<u64>,
    /// How many of those each clock has delivered.
    delivered: [usize; 2],
    /// The world grows and shrinks in turn, to fill pages and then have them compacted.
    is_growing: bool,
    /// Calls that the subjects' hooks may still make in this frame, so that it ends.
    calls_left: u32,
    most_instances: usize,
}

thread_local! {
    static MODEL: RefCell<Model> = RefCell::default();
}

fn model<R>(change: impl FnOnce(&mut Model) -> R) -> R {
    MODEL.with_borrow_mut(change)
}

fn random(below: usize) -> usize {
    model(|model| model.random.usize(..below))
}

impl Model {
    fn remove<T: Subject>(&mut self, entity: Entity) {
        self.instances[T::LIST].retain(|(owner, _)| *owner != entity);
    }

    fn number<T: Subject>(&mut self, entity: Entity) -> Option<&mut u64> {
        let mut instances = self.instances[T::LIST].iter_mut();
        Some(&mut instances.find(|(owner, _)| *owner == entity)?.1)
    }

    /// Mostly an entity that exists.
    fn any_entity(&mut self) -> Entity {
        let among = match self.random.usize(..10) {
            0 => &self.destroyed,
            _ => &self.entities,
        };
        self.random.choice(among).copied().unwrap_or(Entity::NONE)
    }

    fn tokens(&self) -> usize {
        let waiting = self.sent.len() - self.delivered[0].min(self.delivered[1]);
        let owners = self.instances[Owning::LIST].len() + self.instances[Aligned::LIST].len();
        owners + self.hoard.len() + waiting
    }
}

fn sometimes_act<T: Subject>(own: &mut T, cx: &mut Context) {
    if random(8) > 0 || model(|model| model.calls_left == 0) {
        return;
    }
    let number = own.number();
    model(|model| {
        model.calls_left -= 1;
        model.borrowed.push((T::LIST, cx.entity()));
    });
    match random(6) {
        0 => remove::<T>(cx, cx.entity()),
        1 => insert::<T>(cx, cx.entity()),
        _ => act(cx),
    }
    model(|model| model.borrowed.pop());
    assert_eq!(own.number(), number, "the running instance stays put");
}

fn act(cx: &mut Context) {
    [
        act_on::<Owning>,
        act_on::<Aligned>,
        act_on::<Plain>,
        act_on::<Empty>,
    ][random(4)](cx);
}

fn act_on<T: Subject>(cx: &mut Context) {
    let (entity, number) = model(|model| (model.any_entity(), model.random.u64(..)));
    let is_free = model(|model| !model.borrowed.contains(&(T::LIST, entity)));
    let expected = model(|model| model.number::<T>(entity).copied());
    assert_eq!(cx.has::<T>(entity), expected.is_some());
    match random(12) {
        0..4 if model(|model| model.is_growing) => spawn::<T>(cx),
        0..4 => destroy(cx, entity),
        4 => insert::<T>(cx, entity),
        5 => remove::<T>(cx, entity),
        6 if is_free => {
            assert_eq!(cx.add::<T>(entity).number(), expected.unwrap_or(0));
            model(|model| {
                let is_new = expected.is_none() && model.entities.contains(&entity);
                model.instances[T::LIST].extend(is_new.then_some((entity, 0)));
            });
        }
        7 if is_free => {
            let found = cx.with(entity, |instance: &mut T, cx| {
                *instance = T::new(number);
                model(|model| *model.number::<T>(entity).unwrap() = instance.number());
                sometimes_act(instance, cx);
            });
            assert_eq!(found.is_some(), expected.is_some());
        }
        // A guard outlasts new pages, and the removal of what it points at.
        8 if is_free => {
            let guard = cx.get::<T>(entity);
            (0..random(4)).for_each(|_| spawn::<T>(cx));
            destroy(cx, entity);
            assert_eq!(guard.map(|instance| instance.number()), expected);
        }
        9 => {
            let letters = cx.events::<Letter>();
            let before = Vec::from_iter(cx.events::<Ping>().map(|ping| ping.0));
            for number in (number / 2..).take(random(12)) {
                cx.send(Letter(Token::new(number)));
                cx.send(Ping(number));
                model(|model| model.sent.push(number));
            }
            assert!(letters.map(|letter| letter.0.number()).eq(before));
        }
        10 => {
            cx.resource_mut::<Hoard>().0.push(Token::new(number));
            model(|model| model.hoard.push(number));
        }
        _ => check::<T>(cx),
    }
}

fn spawn<T: Subject>(cx: &mut Context) {
    let entity = cx.spawn("Subject");
    model(|model| model.entities.push(entity));
    insert::<T>(cx, entity);
    insert::<Owning>(cx, entity);
}

fn destroy(cx: &mut Context, entity: Entity) {
    cx.destroy(entity);
    model(|model| {
        model.entities.retain(|&other| other != entity);
        model.destroyed.push(entity);
        for list in &mut model.instances {
            list.retain(|(owner, _)| *owner != entity);
        }
    });
}

fn insert<T: Subject>(cx: &mut Context, entity: Entity) {
    let instance = T::new(model(|model| model.random.u64(..)));
    model(|model| {
        model.remove::<T>(entity);
        let row = (entity, instance.number());
        model.instances[T::LIST].extend(model.entities.contains(&entity).then_some(row));
    });
    cx.insert(entity, instance);
}

fn remove<T: Subject>(cx: &mut Context, entity: Entity) {
    cx.remove::<T>(entity);
    model(|model| model.remove::<T>(entity));
}

fn check<T: Subject>(cx: &Context) {
    let (mut expected, holds) =
        model(|model| (model.instances[T::LIST].clone(), model.borrowed.len()));
    assert!((cx.entities_with::<T>()).eq(expected.iter().map(|(entity, _)| *entity)));
    if holds > 1 {
        return;
    }
    expected.retain(|(entity, _)| *entity != cx.entity());
    let others = cx
        .others::<T>()
        .map(|other| (other.entity(), other.number()));
    assert_eq!(Vec::from_iter(others), expected);
    for (entity, number) in expected {
        assert_eq!(cx.get::<T>(entity).unwrap().number(), number);
    }
}

fn check_events(cx: &Context, clock: usize) {
    let expected = model(|model| {
        let first = std::mem::replace(&mut model.delivered[clock], model.sent.len());
        model.sent[first..].to_vec()
    });
    let letters = cx.events::<Letter>().map(|letter| letter.0.number());
    assert_eq!(Vec::from_iter(letters), expected);
    assert!(cx.events::<Ping>().map(|ping| ping.0).eq(expected));
}

fn empty_game() -> Session {
    let (guest, scene) = (Box::new(Runtime::default()), Document::default());
    Session::start_scene(guest, ProjectContent::default(), &scene, Player::default()).unwrap()
}

/// Carries the game over to a new runtime, as a reload does.
fn reloaded(mut session: Session) -> Session {
    let checkpoint = session.checkpoint().unwrap();
    let mut next = empty_game();
    next.restore(checkpoint, &Document::default(), &|_, _| Vec::new())
        .unwrap();
    next.settle().unwrap();
    next
}

fn play(seed: u64) {
    MODEL.set(Model {
        random: Rng::with_seed(seed),
        ..Model::default()
    });
    let (mut session, director) = (empty_game(), Entity(1));
    let component = tenon_engine::ResolvedComponent {
        position: session.catalog().position("Director").unwrap(),
        values: Vec::new(),
    };
    let world = session.world_mut();
    world.insert(director, "Director", None).unwrap();
    session.bind(vec![(director, component)]).unwrap();
    for frame in 0..FRAMES {
        model(|model| (model.is_growing, model.calls_left) = (frame / 30 % 2 == 0, 20));
        // None, one or several fixed updates, so that events wait for either clock.
        let dt = FIXED_DT * [0.3, 1.0, 2.5][random(3)];
        if let Err(fault) = session.frame(dt) {
            panic!("seed {seed}, frame {frame}: {fault}");
        }
        if random(25) == 0 {
            session = reloaded(session);
        }
        model(|model| {
            assert_eq!(Token::alive(), model.tokens(), "seed {seed}, frame {frame}");
            model.most_instances = (model.most_instances).max(model.instances[0].len());
        });
    }
    // Past the third page, which ends at row 112.
    assert!(model(|model| model.most_instances) > 112, "seed {seed}");
    if seed.is_multiple_of(2) {
        model(|model| model.calls_left = 0);
        session.end().unwrap();
    }
    drop(session);
    assert_eq!(Token::alive(), 0, "seed {seed}");
}

#[test]
fn random_calls_agree_with_the_model() {
    let seeds = std::env::var("TENON_STORAGE_SEEDS").map_or(4, |count| count.parse().unwrap());
    (0..seeds).for_each(play);
}

use tenon_schema::Key;
use tenon_schema::glam::Vec2;

use super::*;
use crate::{Actions, FIXED_DT};

/// A game that does nothing but note the input that it sees.
struct Game {
    player: Player,
    seen: Vec<tenon_schema::Input>,
}

impl Game {
    fn new(player: Player) -> Self {
        player.record();
        let seen = Vec::new();
        Self { player, seen }
    }

    fn frame(&mut self, events: &[InputEvent]) -> &tenon_schema::Input {
        events.iter().for_each(|&event| self.player.send(event));
        let (_, events) = self.player.begin_frame(self.seen.len() as u64, FIXED_DT);
        let (controls, actions) = (&mut self.player.inner().controls, Actions::default());
        controls.take(
            &events,
            &actions,
            &mut super::controls::tests::ButtonOnTheLeft,
        );
        self.seen
            .push(controls.input(Some(UpdateKind::Frame), &actions));
        controls.seen_by(UpdateKind::Frame);
        self.seen.last().unwrap()
    }

    fn checkpoint(&self) -> (PlayerCheckpoint, usize) {
        (self.player.checkpoint(), self.seen.len())
    }

    fn roll_back(&mut self, (state, frames): &(PlayerCheckpoint, usize)) {
        self.player.restore(state).unwrap();
        self.seen.truncate(*frames);
    }
}

fn down(key: Key) -> InputEvent {
    InputEvent::Key(key, 1.0)
}

fn up(key: Key) -> InputEvent {
    InputEvent::Key(key, 0.0)
}

#[test]
fn after_a_rollback_the_game_learns_what_is_held_now() {
    let mut game = Game::new(Player::default());
    game.frame(&[down(Key::A), down(Key::W)]);
    let checkpoint = game.checkpoint();
    game.frame(&[up(Key::A), down(Key::D), down(Key::E), down(Key::Q)]);
    game.frame(&[up(Key::E)]);
    game.roll_back(&checkpoint);
    game.roll_back(&checkpoint);
    let input = game.frame(&[up(Key::Q)]);
    assert!(input.released(Key::A) && !input.held(Key::A));
    assert!(input.pressed(Key::D) && input.held(Key::D));
    assert!(!input.pressed(Key::W) && input.held(Key::W));
    assert!(!input.pressed(Key::E) && !input.held(Key::Q));
}

#[test]
fn a_rollback_into_a_replay_leaves_it_as_recorded() {
    let text = r#"{"tenon_recording":1,"scene":"a"}
        {"frames":2}
        {"input":[{"down":"A"}]}
        {"input":[{"up":"A"}]}"#;
    let mut game = Game::new(Player::replaying(Recording::from_text(text).unwrap()));
    game.frame(&[]);
    let checkpoint = game.checkpoint();
    game.frame(&[]);
    assert!(game.frame(&[]).held(Key::A));
    game.roll_back(&checkpoint);
    let held = [(); 4].map(|()| game.frame(&[]).held(Key::A));
    assert_eq!(held, [false, true, false, false]);

    // Live input had begun, and one key is let go while the replay's end plays again.
    game.frame(&[down(Key::D), down(Key::E)]);
    game.roll_back(&checkpoint);
    let held = [(); 3].map(|()| game.frame(&[up(Key::E)]).held(Key::D));
    assert_eq!(held, [false; 3]);
    let input = game.frame(&[]);
    assert!(input.held(Key::D) && !input.held(Key::E));
}

#[test]
fn any_play_with_rollbacks_replays_and_ends_with_what_is_really_held() {
    for seed in 0..30 {
        let mut random = fastrand::Rng::with_seed(seed);
        let [mut game, mut undisturbed] = [(); 2].map(|()| Game::new(Player::default()));
        let mut checkpoint = game.checkpoint();
        for _ in 0..200 {
            let point = Vec2::new(random.f32(), random.f32());
            let key = [Key::A, Key::D, Key::LeftStickUp][random.usize(..3)];
            let event = match random.u8(..12) {
                0..3 => up(key),
                3..6 => InputEvent::Key(key, random.f32()),
                6..9 => InputEvent::Touch(random.u32(..3), random.bool().then_some(point)),
                9 => InputEvent::Screen(point * 100.0 + 1.0),
                10 => InputEvent::Look(point),
                _ => InputEvent::ReleaseAll,
            };
            let lasting = |input: &tenon_schema::Input| {
                let fingers = input.touches.iter().filter(|touch| !touch.ended);
                let mut fingers = Vec::from_iter(fingers.map(|touch| (touch.id, touch.position)));
                fingers.sort_by_key(|finger| finger.0);
                let keys = [Key::A, Key::D, Key::LeftStickUp].map(|key| input.value(key));
                (keys, fingers, input.screen)
            };
            assert_eq!(
                lasting(game.frame(&[event])),
                lasting(undisturbed.frame(&[event]))
            );
            match random.u8(..10) {
                0 => checkpoint = game.checkpoint(),
                1 => game.roll_back(&checkpoint),
                _ => {}
            }
        }
        game.frame(&[]);
        let recording = Recording::from_text(&game.player.recording().to_text()).unwrap();
        let mut replay = Game::new(Player::replaying(recording));
        for seen in &game.seen {
            assert_eq!(replay.frame(&[]), seen, "seed {seed}");
        }
    }
}

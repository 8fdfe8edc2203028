use tenon_core::View;
use tenon_schema::{Entity, InputEvent};
use tenon_stage::Stage;

use super::*;
use crate::message::ClientSize;
use crate::message::tests::mutant;

/// A selected model, and the steering of a client that has seen it.
fn seen(state: tenon_core::PlayState) -> (InputRouter, Shown) {
    let mut shown = Shown {
        view: View::default(),
        stage: Stage::of_model(tenon_assets::Model::placeholder()),
    };
    (shown.view.selection, shown.view.play.state) = (vec![Entity(1)], state);
    let mut input = InputRouter::default();
    let room = ClientSize {
        width: 400.0,
        height: 300.0,
        scale: 1.0,
        coarse: true,
    };
    input.offscreen.resize(room, [400, 300]);
    input.run_viewport(&mut shown, &mut Vec::new());
    (input, shown)
}

#[test]
fn whatever_the_reader_takes_leaves_the_camera_sound_and_no_gesture_open() {
    let ((mut input, mut shown), mut commands) = (seen(Default::default()), Vec::new());
    let mut rng = fastrand::Rng::with_seed(3);
    for message in (0..6000).filter_map(|_| mutant(&mut rng)) {
        input.handle(message, &mut shown, &mut commands);
    }
    input.release(&mut shown, &mut commands);
    let (viewpoint, _) = input.run_viewport(&mut shown, &mut commands).unwrap();
    assert!(viewpoint.view.clip_from_world().is_finite());
    let mut gestures = Vec::new();
    for command in commands {
        match command {
            Command::BeginGesture => gestures.push(true),
            Command::EndGesture | Command::CancelGesture => gestures.push(false),
            Command::Select(_) | Command::Batch(_) => {}
            other => panic!("the viewport does not offer {other:?}"),
        }
    }
    assert!(
        !gestures.is_empty() && gestures.chunks(2).all(|pair| pair == [true, false]),
        "{gestures:?}"
    );
}

#[test]
fn a_release_clicks_nothing() {
    let ((mut input, mut shown), mut commands) = (seen(Default::default()), Vec::new());
    let touch = |at| Incoming::Touch {
        id: 1,
        at,
        trace: None,
    };
    for message in [touch(Some([0.05, 0.9])), Incoming::Release {}, touch(None)] {
        input.handle(message, &mut shown, &mut commands);
    }
    assert_eq!(commands, []);
    for message in [touch(Some([0.05, 0.9])), touch(None)] {
        input.handle(message, &mut shown, &mut commands);
    }
    assert_eq!(commands, [Command::Select(Vec::new())]);
}

#[test]
fn only_a_client_that_pressed_something_releases_the_games_keys() {
    let ((mut input, mut shown), mut commands) = (seen(tenon_core::PlayState::Playing), Vec::new());
    input.release(&mut shown, &mut commands);
    let code = "KeyW".into();
    input.handle(
        Incoming::Key { code, down: true },
        &mut shown,
        &mut commands,
    );
    input.release(&mut shown, &mut commands);
    let events = [
        InputEvent::Key(tenon_schema::Key::W, 1.0),
        InputEvent::ReleaseAll,
    ];
    assert_eq!(commands, events.map(|event| Command::Input(vec![event])));
}

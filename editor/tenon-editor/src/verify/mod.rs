//! `tenon verify`: plays the game in wasm and natively, and compares every frame.

mod zero_ties;

use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context, Result, bail};
use tenon_core::{Console, Project};
use tenon_engine::{AssetRoot, FIXED_DT, GameSettings, Player, Recording, Session};
use tenon_project::GameOptions;
use tenon_wasm::{GuestOptions, Program};

use crate::cli::Verify;
use crate::{headless, run};

/// Fails at the first frame that differs. Frame 0 is the scene once it has started.
pub fn both_ways(verify: &Verify, console: Console) -> Result<String> {
    let project = Project::open(&verify.project.dir)?;
    let recording = verify.replay.as_deref().map(Recording::open).transpose()?;
    let recorded_frames = recording.as_ref().map(Recording::frames);
    let frames = verify.frames.or(recorded_frames).unwrap_or(600);
    let component = headless::Built::new(project.clone(), console.clone())?.program()?;
    let options = GameOptions {
        lto: verify.lto,
        ..GameOptions::default()
    };
    let program = run::build(&project, options, console)?;
    let editor = EditorGame {
        project: &project,
        component,
        recording,
    };
    let scratch = tempfile::tempdir_in(project.state_dir())?;
    // With nothing to replay, an empty recording still gives both sides one seed and no saves.
    let empty = scratch.path().join("empty");
    editor.player().recording().save(&empty)?;
    let replay = verify.replay.as_ref().unwrap_or(&empty);
    let report = scratch.path().join("report");
    let native = |flag, frames| play_natively(&project, &program, replay, flag, &report, frames);
    let (digests, ending) = native("--digests", frames)?;

    let started = editor.start(GuestOptions::default());
    let mut session = started.context("the editor's game cannot start")?;
    let mut digests = digests.lines();
    for frame in 0..=frames {
        if frame > 0 {
            session
                .frame(FIXED_DT)
                .with_context(|| format!("the editor's game failed in frame {frame}"))?;
        }
        let Some(digest) = digests.next() else {
            let said = String::from_utf8_lossy(&ending.stderr);
            let said = said.trim_end();
            bail!("the native game failed in frame {frame}:\n{said}");
        };
        let state = session.checkpoint()?;
        if state.digest().to_string() != digest {
            let (in_editor, in_game) = (state.facts(), native("--facts", frame)?.0);
            // Explaining plays the game again, which needs the memory.
            drop((state, session));
            let difference = explain(&editor, frame, &in_editor, &in_game);
            bail!("frame {frame} differs: {difference}");
        }
        if session.status().quitting {
            break;
        }
    }
    Ok(format!(
        "All {} frames are identical in the editor and the game.",
        session.frames()
    ))
}

/// The editor's side of the comparison, which can be played again from its start.
struct EditorGame<'a> {
    project: &'a Project,
    component: Program,
    recording: Option<Recording>,
}

impl EditorGame<'_> {
    fn player(&self) -> Player {
        let recording = self.recording.clone();
        recording.map(Player::replaying).unwrap_or_default()
    }

    /// The guest gets `options`, and the folders that the user has granted.
    fn start(&self, options: GuestOptions) -> Result<Session> {
        let grants = tenon_core::approved_grants(&tenon_core::user_dir(), self.project);
        let root = AssetRoot::new(self.project.dir()).approving(&grants);
        let options = GuestOptions { grants, ..options };
        let guest = Box::new(self.component.instantiate(&options)?);
        let settings = GameSettings::load(self.project.dir())?;
        Ok(Session::start_game(guest, root, settings, self.player())?)
    }
}

/// Returns the file that `flag` makes the game write, and how the game ended.
fn play_natively(
    project: &Project,
    program: &Path,
    replay: &Path,
    flag: &str,
    file: &Path,
    frames: u64,
) -> Result<(String, Output)> {
    std::fs::write(file, "")?;
    let mut game: Command = run::command(project, program);
    game.args(["--headless", "--frames", &frames.to_string(), flag]);
    let ending = game.arg(file).arg("--replay").arg(replay).output();
    let ending = ending.with_context(|| format!("cannot run {}", program.display()))?;
    Ok((std::fs::read_to_string(file)?, ending))
}

/// Names the first value that differs in `frame`, and its likely cause if one can be shown.
fn explain(editor: &EditorGame, frame: u64, in_editor: &str, in_game: &str) -> String {
    let Some(place) = first_difference(in_editor, in_game) else {
        return "a second native run did not repeat it, so a plugin depends on the clock, threads or other outside state".into();
    };
    let (ours, theirs) = (value_at(in_editor, place), value_at(in_game, place));
    let difference = format!("{place} is {ours} in the editor, and {theirs} in the game");
    match zero_ties::blame(editor, frame, place, ours) {
        Some(cause) => format!("{difference}. {cause}"),
        None => difference,
    }
}

/// Facts are lines of a place, a tab and a value.
fn places_and_values(facts: &str) -> impl Iterator<Item = (&str, &str)> {
    facts.lines().filter_map(|line| line.split_once('\t'))
}

fn value_at<'a>(facts: &'a str, place: &str) -> &'a str {
    let fact = places_and_values(facts).find(|fact| fact.0 == place);
    fact.map_or("absent", |fact| fact.1)
}

/// The first place that has another value on the other side, or none.
fn first_difference<'a>(editor: &'a str, game: &'a str) -> Option<&'a str> {
    let [editor, game] = [editor, game].map(|facts| Vec::from_iter(places_and_values(facts)));
    let index =
        (0..editor.len().max(game.len())).find(|&index| editor.get(index) != game.get(index))?;
    let fact = editor
        .get(index)
        .filter(|(place, _)| game.iter().all(|(other, _)| other != place))
        .or(game.get(index));
    Some(fact.map_or("", |fact| fact.0))
}

//! A running `tenon drive`.

use std::fmt::Display;
use std::io::Write;
use std::process::Command;
use std::time::Duration;

use super::process::Running;
use super::{Json, LIB, PATIENCE, TestProject, assert_mentions, items, json};

/// A running `tenon drive`. Dropping it ends the process.
pub struct Drive(Running);

impl Drive {
    /// Starts `command`, which must be a `tenon drive`.
    pub fn start(command: &mut Command) -> Self {
        Self(Running::start(command))
    }

    /// Sends one line as it is, and reads the answer.
    #[track_caller]
    pub fn line(&mut self, line: impl AsRef<[u8]>) -> Json {
        let input = self.0.child.stdin.as_mut().unwrap();
        let sent = input.write_all(&[line.as_ref(), b"\n"].concat());
        match self.0.stdout.recv_timeout(PATIENCE) {
            Ok(answer) => serde_json::from_str(&answer).unwrap(),
            Err(error) => {
                let line = String::from_utf8_lossy(line.as_ref());
                let said = self.0.stderr();
                panic!("no answer to {line} ({sent:?}, {error}):\n{said}")
            }
        }
    }

    /// The answer to `command`, whatever it is.
    #[track_caller]
    pub fn ask(&mut self, command: Json) -> Json {
        self.line(command.to_string())
    }

    /// The answer to a command that must work.
    #[track_caller]
    pub fn ok(&mut self, command: Json) -> Json {
        let answer = self.line(command.to_string());
        assert_eq!(
            answer["ok"],
            true,
            "{command} gave {answer:#}\n{}",
            self.0.stderr()
        );
        answer
    }

    /// The error of a command that must fail.
    #[track_caller]
    pub fn fails(&mut self, command: Json) -> String {
        let answer = self.line(command.to_string());
        assert_eq!(answer["ok"], false, "{command} gave {answer}");
        answer["error"].as_str().unwrap().into()
    }

    /// Asserts that a command fails, with an error that holds each of `parts`.
    #[track_caller]
    pub fn fails_with(&mut self, command: Json, parts: &[&str]) {
        assert_mentions(&self.fails(command), parts);
    }

    /// Runs a command that has no keys, such as `play`, `undo` or `status`.
    #[track_caller]
    pub fn just(&mut self, name: &str) -> Json {
        self.ok(json!({"do": name}))
    }

    /// Runs such a command several times.
    #[track_caller]
    pub fn repeat(&mut self, name: &str, times: usize) {
        for _ in 0..times {
            self.just(name);
        }
    }

    /// The answer to `status`.
    #[track_caller]
    pub fn status(&mut self) -> Json {
        self.just("status")
    }

    /// Makes the sources on disk live, and returns the revision.
    #[track_caller]
    pub fn build(&mut self) -> u64 {
        self.just("build")["revision"].as_u64().unwrap()
    }

    /// Makes `source` the plugins, and builds.
    #[track_caller]
    pub fn build_source(&mut self, project: &TestProject, source: &str) {
        project.write_plugins(source);
        self.build();
    }

    /// Replaces the first `old` in the plugins, and builds.
    #[track_caller]
    pub fn build_edited(&mut self, project: &TestProject, old: &str, new: &str) {
        project.replace(LIB, old, new);
        self.build();
    }

    /// The error of a build that must fail.
    #[track_caller]
    pub fn build_fails(&mut self) -> String {
        self.fails(json!({"do": "build"}))
    }

    /// Waits for the watcher to make `revision` live, and returns the answer.
    #[track_caller]
    pub fn wait(&mut self, revision: u64) -> Json {
        self.ok(json!({"do": "wait", "revision": revision}))
    }

    /// Spawns an entity with one component, and returns its id.
    #[track_caller]
    pub fn spawn_with(&mut self, name: &str, type_name: &str) -> String {
        let id = self.ok(json!({"do": "spawn", "name": name}))["id"].take();
        self.ok(json!({"do": "add", "entity": id, "type": type_name}));
        id.as_str().unwrap().into()
    }

    /// The same, and sets each of `values`.
    #[track_caller]
    pub fn spawn_set(&mut self, name: &str, type_name: &str, values: &Json) -> String {
        let id = self.spawn_with(name, type_name);
        for (field, value) in values.as_object().unwrap() {
            self.set(&id, type_name, field, value.clone());
        }
        id
    }

    /// Sets a field.
    #[track_caller]
    pub fn set(&mut self, entity: &str, type_name: &str, field: &str, value: impl Into<Json>) {
        let value = value.into();
        self.ok(json!({"do": "set", "entity": entity, "type": type_name, "field": field, "value": value}));
    }

    /// A component's live attribute values.
    #[track_caller]
    pub fn get(&mut self, entity: &str, type_name: &str) -> Json {
        self.ok(json!({"do": "get", "entity": entity, "type": type_name}))["value"].take()
    }

    /// An entity's translation from its parent.
    #[track_caller]
    pub fn translation(&mut self, entity: &str) -> Json {
        self.get(entity, "Transform")["translation"].take()
    }

    /// A component as the inspector shows it.
    #[track_caller]
    pub fn block(&mut self, entity: &str, type_name: &str) -> Json {
        let answer = self.ok(json!({"do": "inspect", "entity": entity}));
        let mut blocks = items(&answer["components"]).iter();
        let found = blocks.find(|block| block["type"] == type_name).cloned();
        found.unwrap_or_else(|| panic!("no {type_name} in {answer:#}"))
    }

    /// Runs an action, named as `Type.action`.
    #[track_caller]
    pub fn act(&mut self, entity: &str, name: &str) {
        self.ok(json!({"do": "action", "entity": entity, "name": name}));
    }

    /// Sends input to a game that is playing.
    #[track_caller]
    pub fn input(&mut self, events: Json) {
        self.ok(json!({"do": "input", "events": events}));
    }

    /// Starts the game, and runs its first frames.
    #[track_caller]
    pub fn play(&mut self, frames: u32) {
        self.just("play");
        self.step(frames);
    }

    /// What plugins print in a play of so many frames.
    #[track_caller]
    pub fn played(&mut self, frames: u32) -> Vec<String> {
        self.logs();
        self.play(frames);
        self.just("stop");
        self.logs()
    }

    /// The error of frames that must fault.
    #[track_caller]
    pub fn step_into_fault(&mut self, frames: u32) -> String {
        self.fails(json!({"do": "step", "frames": frames}))
    }

    /// Runs frames of a game that is playing.
    #[track_caller]
    pub fn step(&mut self, frames: u32) {
        self.ok(json!({"do": "step", "frames": frames}));
    }

    /// The entities' names, as the hierarchy lists them.
    #[track_caller]
    pub fn names(&mut self) -> Vec<String> {
        let answer = self.just("entities");
        let rows = items(&answer["entities"]).iter();
        rows.map(|row| row["name"].as_str().unwrap().into())
            .collect()
    }

    /// The texts of the console's messages since the last call, with repeats written out.
    #[track_caller]
    pub fn logs(&mut self) -> Vec<String> {
        let answer = self.just("console");
        let repeated = |message: &Json| {
            let count = message["count"].as_u64().unwrap();
            vec![message["text"].as_str().unwrap().to_owned(); count as usize]
        };
        let messages = items(&answer["messages"]).iter();
        messages.flat_map(repeated).collect()
    }

    /// Asserts that the [`logs`](Self::logs) hold each of `parts`.
    #[track_caller]
    pub fn assert_logged(&mut self, parts: &[&str]) {
        assert_mentions(&self.logs().concat(), parts);
    }

    /// How many of the [`logs`](Self::logs) hold `part`.
    #[track_caller]
    pub fn count_logged(&mut self, part: &str) -> usize {
        self.logs().iter().filter(|it| it.contains(part)).count()
    }

    /// Ends it at once, as a crash would.
    pub fn kill(&mut self) {
        self.kill_during("", Duration::ZERO);
    }

    /// Sends `line`, and ends the process after `delay`, whether it has answered or not.
    pub fn kill_during(&mut self, line: impl Display, delay: Duration) {
        writeln!(self.0.child.stdin.as_mut().unwrap(), "{line}").unwrap();
        std::thread::sleep(delay);
        self.0.child.kill().unwrap();
        self.0.child.wait().unwrap();
    }

    /// The process's id.
    pub fn id(&self) -> u32 {
        self.0.child.id()
    }

    /// Ends its input, and returns all that it wrote to standard error. It must exit with success.
    #[track_caller]
    pub fn finish(mut self) -> String {
        let finished = self.0.finish();
        let stderr = finished.stderr.clone();
        assert_eq!(finished.ok(), "", "it answered more than it was asked");
        stderr
    }

    /// Saves the scene, and [finishes](Self::finish).
    #[track_caller]
    pub fn save_and_finish(mut self) {
        self.just("save");
        self.finish();
    }
}

//! The exported program, away from its project.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tenon_engine::{MAIN_SCENE, Recording};

use super::{PLUGINS, export, game, holds, out, text};
use crate::support::{Finished, assert_mentions, json, run};

/// An export on a player's machine.
struct Installed {
    dir: PathBuf,
    home: PathBuf,
}

impl Installed {
    fn play(&self, flags: &[&str]) -> Finished {
        let mut game = Command::new(self.dir.join("tower-s-end"));
        game.env_clear().env("PATH", "").env("HOME", &self.home);
        run(game.current_dir(&self.home).args(flags))
    }

    /// Writes a recording of five frames, in whose third `key` goes down.
    fn write_tape(&self, key: &str) {
        self.play(&["--frames", "0", "--record", "tape"]).ok();
        let press = json!({"input": [{"down": key}], "frames": 3});
        let header = text(self.home.join("tape"));
        let tape = format!("{header}{{\"frames\":2}}\n{press}\n");
        fs::write(self.home.join("tape"), tape).unwrap();
    }

    fn find(&self, name: &str) -> PathBuf {
        let mut files = walkdir::WalkDir::new(&self.home).into_iter().flatten();
        let file = files.find(|file| file.file_name() == name).unwrap();
        assert!(file.path().to_str().unwrap().contains("org.example.towers"));
        file.into_path()
    }
}

#[cfg(unix)]
#[test]
fn the_game_holds_only_itself_and_runs_anywhere() {
    let project = game("title = \"Tower's End\"\nid = \"org.example.towers\"");
    project.write("assets/.hidden", "private");
    project.write("../secret.txt", "private");
    let link = |to, name| std::os::unix::fs::symlink(to, project.dir().join(name)).unwrap();
    link("../../secret.txt", "assets/outside.txt");
    link("note.txt", "assets/inside.txt");
    project.write("../out/readme.txt", "mine");
    let exported = export(&project, &[]);
    assert_mentions(&exported.stderr, &["assets/outside.txt: left out"]);
    exported.ok();

    project.save_with("Site", "Scaffold");
    let refusal = export(&project, &[]).failed();
    let cause = [MAIN_SCENE, "\"Site\": Scaffold: only the editor"];
    assert_mentions(&refusal, &cause);

    let installed = Installed {
        dir: project.dir().with_file_name("moved é"),
        home: project.dir().with_file_name("home"),
    };
    fs::rename(out(&project), &installed.dir).unwrap();
    fs::create_dir(&installed.home).unwrap();
    fs::remove_dir_all(project.dir()).unwrap();
    holds_only_the_game(&installed.dir, project.dir());
    keeps_saves_and_takes_a_seed(&installed);
    ends_with_the_frame_that_quits(&installed);
    logs_a_panic_and_keeps_its_recording(&installed);
    names_a_damaged_file(&installed);
}

fn holds_only_the_game(dir: &Path, project: &Path) {
    let entries = walkdir::WalkDir::new(dir).sort_by_file_name().into_iter();
    let files = entries.flatten().filter(|it| !it.file_type().is_dir());
    let files = files.map(|file| file.path().strip_prefix(dir).unwrap().display().to_string());
    assert_eq!(
        Vec::from_iter(files).join(" "),
        ".tenon-export assets/inside.txt assets/note.txt game.json readme.txt \
         scenes/main.scene.json tower-s-end"
    );
    assert!(!dir.join("assets/inside.txt").is_symlink());

    let program = fs::read(dir.join("tower-s-end")).unwrap();
    assert!(holds(&program, "Narrator") && holds(&program, "told to fail"));
    let cargo_home = format!("{}/", env!("CARGO_HOME"));
    let runtimes = [
        "wasmtime",
        "cranelift",
        "dlopen",
        "wgpu",
        "winit-0",
        "kira",
        "gilrs",
    ];
    let editors = ["must not ship", "Cheats", "Scaffold", "egui::"];
    let private = [project.to_str().unwrap(), &cargo_home];
    for banned in [&runtimes[..], &editors, &private].concat() {
        assert!(!holds(&program, banned), "the game holds {banned}");
    }
}

fn keeps_saves_and_takes_a_seed(game: &Installed) {
    let play = |seed| game.play(&["--frames", "2", "--seed", seed]).ok();
    let [first, second, third] = ["1", "1", "2"].map(play);
    assert_mentions(&first, &["run 1 reads hello", "stopped"]);
    assert_eq!(second, first.replace("run 1", "run 2"));
    assert_ne!(third, first.replace("run 1", "run 3"));
    let save = game.find("saves").read_dir().unwrap().next().unwrap();
    assert_eq!(text(save.unwrap().path()), "3");
}

fn ends_with_the_frame_that_quits(game: &Installed) {
    game.write_tape("Escape");
    // A replay has the saves that its recording found, and leaves the real ones alone.
    for _ in 0..2 {
        let said = game.play(&["--replay", "tape", "--digests", "digests"]);
        assert_mentions(&said.ok(), &["run 4 reads", "stopped"]);
    }
    assert_eq!(text(game.home.join("digests")).lines().count(), 4);
    assert_mentions(&game.play(&["--frames", "0"]).ok(), &["run 5 reads"]);
}

fn logs_a_panic_and_keeps_its_recording(game: &Installed) {
    game.write_tape("X");
    let said = game
        .play(&["--replay", "tape", "--record", "crash"])
        .failed();
    let line = PLUGINS.lines().position(|it| it.contains("told to fail"));
    let report = format!(
        "Narrator.on_update on \"Cube\": panicked: told to fail (at plugins/src/lib.rs:{})",
        line.unwrap() + 1
    );
    assert_mentions(&said, &[&report, "crash.log"]);
    assert_mentions(&text(game.find("crash.log")), &[&report, "Tower's End"]);
    let recording = Recording::open(&game.home.join("crash")).unwrap();
    assert_eq!(recording.frames(), 3);

    fs::remove_file(game.dir.join("assets/note.txt")).unwrap();
    let at_start = game.play(&[]).failed();
    let cause = ["Narrator.on_start", "note.txt", "(at plugins/"];
    assert_mentions(&at_start, &cause);
}

fn names_a_damaged_file(game: &Installed) {
    for file in [MAIN_SCENE, "game.json"] {
        let path = game.dir.join(file);
        fs::write(&path, &text(&path)[..40]).unwrap();
        let said = game.play(&[]).failed();
        assert!(said.contains(file) && !said.contains("panicked"), "{said}");
        fs::remove_file(path).unwrap();
    }
    assert_mentions(&game.play(&[]).failed(), &["missing from", "moved é"]);
}

//! The exported game's size, and the time from its launch to the end of its first frame.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::measure::{Samples, seconds, time};
use crate::support::TestProject;

pub fn run() {
    let project = TestProject::example("tower-defence");
    project.tenon("export", &["--out", "out"]).ok();
    let out = project.dir().with_file_name("out");
    let program = out.join(format!("lantern-keep{}", std::env::consts::EXE_SUFFIX));
    for (label, path) in [("program", &program), ("whole folder", &out)] {
        let label = format!("The exported tower defence's {label}");
        println!("{label:<52} {:>7.1} MB", size(path) as f64 / 1e6);
    }

    let screen = cfg!(target_os = "linux").then(Screen::open);
    for (label, flag) in [("headless", Some("--headless")), ("in a window", None)] {
        let mut game = Command::new(&program);
        game.args(["--frames", "1", "--user-dir"]);
        game.arg(project.user_dir()).args(flag);
        if let Some(screen) = &screen {
            game.env("DISPLAY", &screen.display)
                .env_remove("WAYLAND_DISPLAY");
        }
        let mut launch = |_| {
            seconds(|| {
                let ended = game.output().unwrap();
                assert!(ended.status.success(), "{ended:?}");
            })
        };
        // The driver caches its shaders in the first.
        launch(0);
        let times: Samples = (0..15).map(launch).collect();
        let [median, slow] = [times.median(), times.quantile(0.95)].map(time);
        let label = format!("Its launch, one frame and exit, {label}");
        println!("{label:<52} {median:>10} {slow:>10}");
    }
}

fn size(path: &Path) -> u64 {
    let files = walkdir::WalkDir::new(path).into_iter().flatten();
    let files = files.filter(|entry| entry.file_type().is_file());
    files.map(|file| file.metadata().unwrap().len()).sum()
}

/// An X server that ends when it is dropped.
struct Screen {
    server: Child,
    display: String,
}

impl Screen {
    fn open() -> Self {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args("-displayfd 1 -nolisten tcp -noreset -screen 0 1280x720x24".split(' '));
        let mut server = xvfb
            .stdout(Stdio::piped())
            .spawn()
            .expect("this needs Xvfb");
        let number = BufReader::new(server.stdout.as_mut().unwrap())
            .lines()
            .next();
        let display = format!(":{}", number.unwrap().unwrap());
        Self { server, display }
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

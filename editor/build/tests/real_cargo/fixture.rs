//! A workspace whose component carries a text, so that a test can see which source was compiled.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant, SystemTime};

use tempfile::TempDir;
use tenon_build::{
    BuildConfig, BuildEvent, BuildOutcome, Builder, Built, Failure, Ticket, build_once,
};

pub const LIB: &str = "plugins/src/lib.rs";
/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(180);

/// A library that exports the text which `expression` gives.
pub fn library(expression: &str) -> String {
    format!(
        "#[unsafe(no_mangle)]\npub extern \"C\" fn text() -> *const u8 {{\n    \
         {expression}.as_ptr()\n}}\n"
    )
}

/// A library that exports `text`.
pub fn saying(text: &str) -> String {
    library(&format!("{text:?}"))
}

pub fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n{rest}")
}

pub fn holds(built: &Built, text: &str) -> bool {
    let mut windows = built.component.windows(text.len());
    windows.any(|window| window == text.as_bytes())
}

pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub struct Workspace {
    pub config: BuildConfig,
    _temp: TempDir,
}

impl Workspace {
    pub fn new() -> Self {
        let temp = TempDir::new().unwrap();
        let root = temp.path().canonicalize().unwrap().join("jeu d'été");
        let mut config = BuildConfig::new(&root, "plugins", root.join(".state"));
        config.env = vec![("CARGO_TARGET_DIR".into(), root.join("target").into())];
        let mut workspace = Self {
            config,
            _temp: temp,
        };
        workspace.use_new_layout(std::env::var_os("TENON_TEST_NEW_LAYOUT").is_some());
        let members = "[workspace]\nresolver = \"3\"\nmembers = [\"plugins\"]\nexclude = [\"sdk\"]";
        workspace.write("Cargo.toml", members);
        workspace.write_manifest("plugins", "");
        workspace.write(LIB, &saying("text-first"));
        workspace
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.config.workspace.join(file)
    }

    pub fn write(&self, file: &str, text: &str) {
        let path = self.path(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Writes as an unpacked archive does, with a time long past.
    pub fn write_backdated(&self, file: &str, text: &str) {
        self.write(file, text);
        let past = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
        let file = File::options().write(true).open(self.path(file));
        file.unwrap().set_modified(past).unwrap();
    }

    /// Writes the manifest of the package `name`, in the folder of that name.
    pub fn write_manifest(&self, name: &str, rest: &str) {
        self.write(&format!("{name}/Cargo.toml"), &manifest(name, rest));
    }

    /// Makes the component export the text of a new package `dep` in `dir`.
    pub fn depend_on(&self, dir: &str, text: &str) {
        self.write_backdated(&format!("{dir}/Cargo.toml"), &manifest("dep", ""));
        self.set_dependency_text(dir, text);
        self.use_dependency(&format!("{{ path = \"../{dir}\" }}"));
    }

    pub fn use_dependency(&self, source: &str) {
        self.write_manifest("plugins", &format!("[dependencies]\ndep = {source}\n"));
        self.write(LIB, &library("dep::TEXT"));
    }

    pub fn set_dependency_text(&self, dir: &str, text: &str) {
        let source = format!("pub const TEXT: &str = {text:?};\n");
        self.write_backdated(&format!("{dir}/src/lib.rs"), &source);
    }

    pub fn set_env(&mut self, name: &str, value: impl AsRef<Path>) {
        self.config.env.push((name.into(), value.as_ref().into()));
    }

    /// Chooses between cargo's two layouts of the target folder, in a cargo that has both.
    pub fn use_new_layout(&mut self, on: bool) {
        self.set_env("RUSTC_BOOTSTRAP", "1");
        self.set_env("CARGO_UNSTABLE_BUILD_DIR_NEW_LAYOUT", on.to_string());
    }

    /// Writes a shell script, and returns its path.
    #[cfg(unix)]
    pub fn script(&self, file: &str, body: &str) -> PathBuf {
        // A child that another test is starting would hold a file that this process wrote open, and
        // then it could not be run.
        self.write(&format!("{file}.text"), &format!("#!/bin/sh\n{body}\n"));
        let mut install = Command::new("install");
        install.arg(self.path(&format!("{file}.text")));
        assert!(install.arg(self.path(file)).status().unwrap().success());
        self.path(file)
    }

    /// The user's own cargo, as rust-analyzer runs it.
    pub fn cargo_check(&self) -> Command {
        let mut cargo = Command::new("cargo");
        cargo.args(["check", "--quiet", "--workspace"]);
        cargo.current_dir(&self.config.workspace);
        cargo.envs(self.config.env.clone());
        cargo
    }

    pub fn build(&self) -> Built {
        build_once(&self.config, |_| {}).unwrap()
    }

    /// The names of the crates that a build compiles.
    pub fn build_listing(&self) -> (Built, Vec<String>) {
        let mut names = Vec::new();
        let built = build_once(&self.config, |progress| names.push(progress.name));
        (built.unwrap(), names)
    }

    pub fn fail(&self) -> Failure {
        build_once(&self.config, |_| {}).unwrap_err()
    }

    pub fn start(&self) -> Running {
        let (sender, events) = mpsc::channel();
        let builder = Builder::start(self.config.clone(), move |event| {
            sender.send(event).unwrap();
        });
        Running { builder, events }
    }

    /// A builder that has done its first build.
    pub fn watch(&self) -> Running {
        let running = self.start();
        running.build();
        running
    }
}

pub struct Running {
    pub builder: Builder,
    events: Receiver<BuildEvent>,
}

impl Running {
    pub fn next(&self) -> BuildEvent {
        self.events.recv_timeout(PATIENCE).expect("no event came")
    }

    /// Skips outcomes until `pick` takes one.
    fn until<T>(&self, pick: impl Fn(Ticket, BuildOutcome) -> Option<T>) -> T {
        loop {
            if let BuildEvent::Finished { covers, outcome } = self.next()
                && let Some(picked) = pick(covers, outcome)
            {
                return picked;
            }
        }
    }

    pub fn answer(&self, ticket: Ticket) -> BuildOutcome {
        self.until(|covers, outcome| (covers >= ticket).then_some(outcome))
    }

    pub fn build(&self) -> Built {
        match self.answer(self.builder.build()) {
            BuildOutcome::Built(built) => *built,
            other => panic!("not built: {other:?}"),
        }
    }

    /// Waits for the watcher to deliver a component with `text`.
    pub fn sees(&self, text: &str) -> Built {
        self.until(|_, outcome| match outcome {
            BuildOutcome::Built(built) => holds(&built, text).then_some(*built),
            _ => None,
        })
    }

    /// Waits for the watcher to deliver a failure that says `text`.
    pub fn sees_failure(&self, text: &str) -> Failure {
        self.until(|_, outcome| match outcome {
            BuildOutcome::Failed(failure) => failure.message.contains(text).then_some(failure),
            _ => None,
        })
    }

    /// Asserts that no build has started since the last event read.
    pub fn assert_quiet(&self) {
        let event = self.events.recv_timeout(Duration::from_millis(200));
        assert!(event.is_err(), "{event:?}");
    }

    /// Asserts that, and that none is needed.
    pub fn assert_idle(&self) {
        self.assert_quiet();
        self.builder.build();
        let event = self.next();
        assert!(matches!(event, BuildEvent::Finished { .. }), "{event:?}");
    }
}

/// A macro that holds up the compiler, after it has read the crate, while the gate is shut.
pub struct Gate<'a>(&'a Workspace);

impl<'a> Gate<'a> {
    pub fn install(workspace: &'a Workspace) -> Self {
        let source = r#"
            #[proc_macro]
            pub fn pass(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
                if let Ok(mode) = std::fs::read_to_string("gate.shut")
                    && mode.contains("check") != std::env::args().any(|arg| arg == "cdylib")
                {
                    std::fs::write("gate.reached", format!("{}\n", std::process::id())).unwrap();
                    while std::fs::exists("gate.shut").unwrap() {
                        std::thread::sleep(std::time::Duration::from_millis(5));
                    }
                }
                Default::default()
            }"#;
        workspace.write_manifest("gate", "[lib]\nproc-macro = true\n");
        workspace.write("gate/src/lib.rs", source);
        workspace.write_manifest("plugins", "[dependencies]\ngate.path = \"../gate\"\n");
        let gate = Self(workspace);
        gate.save("text-first");
        gate
    }

    pub fn source(text: &str) -> String {
        format!("gate::pass!();\n{}", saying(text))
    }

    pub fn save(&self, text: &str) {
        self.0.write(LIB, &Self::source(text));
    }

    /// Shuts the gate for a `"build"` of the component, or for a `"check"`.
    pub fn shut(&self, on: &str) {
        self.0.write("gate.shut", on);
    }

    /// Waits for a compiler to arrive, and returns its process id.
    pub fn reached(&self) -> u32 {
        let path = self.0.path("gate.reached");
        let read = || fs::read_to_string(&path).unwrap_or_default();
        wait_until(|| read().ends_with('\n'));
        let id = read().trim().parse().unwrap();
        fs::remove_file(&path).unwrap();
        id
    }

    pub fn open(&self) {
        fs::remove_file(self.0.path("gate.shut")).unwrap();
    }
}

//! A temporary project, made by the real `tenon new`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, LazyLock};

use tempfile::TempDir;
use tenon_core::{Console, Core, Options, Project};
use walkdir::WalkDir;

use super::{Drive, Finished, Json, LIB, run};

/// Holds every test's project, and Cargo settings that give them all one target folder. So the SDK
/// is compiled once, and kept between runs.
static HOME: LazyLock<PathBuf> = LazyLock::new(|| {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("e2e");
    let settings = home.join(".cargo/config.toml");
    if !settings.exists() {
        fs::create_dir_all(home.join(".cargo")).unwrap();
        fs::write(settings, "[build]\ntarget-dir = \"target\"\n").unwrap();
    }
    home.canonicalize().unwrap()
});

/// The root of Tenon's own sources.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .unwrap()
}

/// A project with a user folder of its own. Both are deleted on drop, so keep it while it is open.
pub struct TestProject {
    temp: TempDir,
    dir: PathBuf,
}

impl TestProject {
    /// The starter project: Spinner, and a scene with Camera, Sun, Ground and Cube.
    pub fn new() -> Self {
        let project = Self::unmade("project");
        project.tenon("new", &[]).ok();
        project
    }

    /// The starter scene, with `source` as the plugins; see [`write_plugins`](Self::write_plugins).
    pub fn with(source: &str) -> Self {
        let project = Self::new();
        project.write_plugins(source);
        project
    }

    /// A copy of `examples/sample`, with its package at `../sample-package`. It is not trusted yet.
    pub fn sample() -> Self {
        Self::example("sample")
    }

    /// The same, for any project under `examples/`.
    pub fn example(name: &str) -> Self {
        let project = Self::unmade(name);
        let examples = repository().join("examples");
        for name in [name, "sample-package"] {
            copy_sources(&examples.join(name), &project.temp.path().join(name));
        }
        project
    }

    /// The place for a project in a folder called `name`, which does not exist yet.
    pub fn unmade(name: &str) -> Self {
        let temp = TempDir::with_prefix_in("test-", &*HOME).unwrap();
        Self {
            dir: temp.path().join(name),
            temp,
        }
    }

    /// The project's folder. `..` is temporary too.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Where this project's user keeps their settings.
    pub fn user_dir(&self) -> PathBuf {
        self.temp.path().join("user")
    }

    /// Reads a file, by its project-relative path.
    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.dir.join(path)).unwrap()
    }

    /// Writes a file, and the folders that it needs.
    #[track_caller]
    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.dir.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        // A running editor must not build the file while it is half written.
        let whole = tempfile::NamedTempFile::new_in(self.temp.path()).unwrap();
        fs::write(&whole, contents).unwrap();
        whole.persist(path).unwrap();
    }

    /// Adds `text` to the end of a file.
    #[track_caller]
    pub fn append(&self, path: &str, text: &str) {
        self.write(path, self.read(path) + text);
    }

    /// Replaces the first `old` in a file, where it must occur.
    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{old:?} is not in {path}");
        self.write(path, text.replacen(old, new, 1));
    }

    /// Adds a line to `[workspace.metadata.tenon]`.
    pub fn set_setting(&self, line: &str) {
        let table = "[workspace.metadata.tenon]";
        self.replace("Cargo.toml", table, &format!("{table}\n{line}"));
    }

    /// Writes `plugins/src/lib.rs`. The prelude is imported on its first line, so lines keep their numbers.
    pub fn write_plugins(&self, source: &str) {
        self.write(LIB, with_prelude(source));
    }

    /// Writes a plugin package in `packages/NAME`, and makes it a dependency of the plugins.
    pub fn add_package(&self, name: &str, source: &str) {
        let manifest = self.read("plugins/Cargo.toml");
        let (head, _) = manifest.split_once("[dependencies]").unwrap();
        let head = head.replace("\"plugins\"", &format!("{name:?}"));
        self.write(&format!("packages/{name}/src/lib.rs"), with_prelude(source));
        let manifest = head + "[dependencies]\ntenon-kit.workspace = true\n";
        self.write(&format!("packages/{name}/Cargo.toml"), manifest);
        let entry = format!("[dependencies]\n{name} = {{ path = \"../packages/{name}\" }}");
        self.replace("plugins/Cargo.toml", "[dependencies]", &entry);
    }

    /// The `tenon` binary with no arguments, for this project's user, in the folder above the project.
    pub fn command(&self) -> Command {
        self.command_in_layout(std::env::var_os("TENON_TEST_NEW_LAYOUT").is_some())
    }

    /// The same, with cargo's usual layout of the target folder, or with its new one in a folder apart.
    pub fn command_in_layout(&self, is_new: bool) -> Command {
        let mut tenon = Command::new(env!("CARGO_BIN_EXE_tenon"));
        tenon.current_dir(self.temp.path());
        tenon
            .env("TENON_USER_DIR", self.user_dir())
            .env_remove("TENON_LOG");
        if is_new {
            tenon
                .env("RUSTC_BOOTSTRAP", "1")
                .env("CARGO_UNSTABLE_BUILD_DIR_NEW_LAYOUT", "true")
                .env("CARGO_TARGET_DIR", HOME.join("new-layout"));
        }
        tenon
    }

    /// Runs `tenon SUBCOMMAND DIR FLAGS` to its end.
    #[track_caller]
    pub fn tenon(&self, subcommand: &str, flags: &[&str]) -> Finished {
        run(self.command().arg(subcommand).arg(&self.dir).args(flags))
    }

    /// The component that `tenon build` makes.
    #[track_caller]
    pub fn component(&self) -> Vec<u8> {
        fs::read(self.tenon("build", &[]).ok().trim_end()).unwrap()
    }

    /// What `tenon describe` prints.
    #[track_caller]
    pub fn describe(&self) -> Json {
        serde_json::from_str(&self.tenon("describe", &[]).ok()).unwrap()
    }

    /// Starts `tenon drive`.
    pub fn drive(&self) -> Drive {
        Drive::start(self.command().arg("drive").arg(&self.dir))
    }

    /// A `tenon drive` that can write only small files, in a shell that runs `setup` first.
    pub fn limited_drive(&self, setup: &str) -> Command {
        let script = format!("{setup} ulimit -c 0; ulimit -f 200; exec \"$0\" drive \"$1\"");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_tenon")]);
        shell.arg(&self.dir).env("TENON_USER_DIR", self.user_dir());
        shell
    }

    /// Sends one command to a [`limited_drive`](Self::limited_drive), and returns how that ends.
    #[track_caller]
    pub fn send_under_limit(&self, command: &Json) -> ExitStatus {
        let mut shell = self.limited_drive("");
        shell.stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = shell.stdin(Stdio::piped()).spawn().unwrap();
        writeln!(child.stdin.take().unwrap(), "{command}").unwrap();
        child.wait().unwrap()
    }

    /// The project, and a `tenon drive` on it.
    pub fn driven(self) -> (Self, Drive) {
        let drive = self.drive();
        (self, drive)
    }

    /// Starts `tenon drive`, and builds.
    #[track_caller]
    pub fn drive_built(&self) -> Drive {
        let mut drive = self.drive();
        drive.build();
        drive
    }

    /// Starts `tenon drive`, and spawns an entity with one component.
    #[track_caller]
    pub fn drive_with(&self, name: &str, type_name: &str) -> Drive {
        let mut drive = self.drive();
        drive.spawn_with(name, type_name);
        drive
    }

    /// Adds such an entity to the saved scene.
    #[track_caller]
    pub fn save_with(&self, name: &str, type_name: &str) {
        self.drive_with(name, type_name).save_and_finish();
    }

    /// The project, for use in this process.
    pub fn open(&self) -> Project {
        Project::open(&self.dir).unwrap()
    }

    /// The options that `tenon drive` gives its core.
    pub fn options(&self) -> Options {
        Options {
            interactive: false,
            consented: true,
            user_dir: self.user_dir(),
            console: Console::default(),
            wake: Arc::new(|| {}),
        }
    }

    /// An editor core in this process. Its first build is still running.
    pub fn core(&self) -> Core {
        Core::open(self.open(), self.options())
    }

    /// Plays the saved scene in the headless native game. `println!` goes to its standard output.
    #[track_caller]
    pub fn run_native(&self, frames: u32) -> Finished {
        self.tenon("run", &["--headless", "--frames", &frames.to_string()])
    }

    /// The lines that such a game prints. It must succeed.
    #[track_caller]
    pub fn native_lines(&self, frames: u32) -> Vec<String> {
        let printed = self.run_native(frames).ok();
        printed.lines().map(String::from).collect()
    }

    /// Plays the saved scene in the editor and in the native game, checks that `println!` gave the
    /// same lines in both, and returns them.
    #[track_caller]
    pub fn both_ways(&self, frames: u32) -> Vec<String> {
        let mut drive = self.drive_built();
        let in_editor = drive.played(frames);
        drive.finish();
        let in_game = self.native_lines(frames);
        assert_eq!(in_editor, in_game, "the editor (left) and the game differ");
        in_editor
    }
}

fn with_prelude(source: &str) -> String {
    format!("#[allow(unused_imports)] use tenon_kit::prelude::*; {source}")
}

fn copy_sources(from: &Path, to: &Path) {
    let is_source =
        |entry: &walkdir::DirEntry| entry.file_name() != "target" && entry.file_name() != ".tenon";
    for entry in WalkDir::new(from).into_iter().filter_entry(is_source) {
        let entry = entry.unwrap();
        let copy = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy).unwrap();
        } else {
            fs::copy(entry.path(), copy).unwrap();
        }
    }
}

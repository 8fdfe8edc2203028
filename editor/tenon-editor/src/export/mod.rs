//! `tenon export`: the game in a folder of its own, as a program, an Xcode project or a library.

mod folder;
mod xcode;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::{ValueEnum, ValueHint};
use tenon_build::NativeBuild;
use tenon_core::{Console, Project};
use tenon_engine::{AssetRoot, GameSettings};
use tenon_project::GameOptions;
use tenon_render::FONT_LICENSE;

use self::folder::{Contents, Folder, Source};
use self::xcode::{App, Platform};
use crate::check::Examined;
use crate::cli::ProjectDir;

const HEADER: &str = include_str!("../../../../native-shim/include/tenon.h");
/// Where a library's or an app's scenes and assets go.
const DATA_DIR: &str = "data/";

#[derive(clap::Args)]
pub struct Export {
    #[command(flatten)]
    project: ProjectDir,
    /// The folder to write. Only files of an earlier export are ever replaced
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: PathBuf,
    /// What to make
    #[arg(long, value_enum, default_value_t = ExportTarget::Desktop)]
    target: ExportTarget,
    /// With `--target library`: the Rust target, such as aarch64-apple-visionos
    #[arg(long, value_parser = triple)]
    triple: Option<String>,
    /// Leave out the window, the renderer, sound and gamepads, as for a server
    #[arg(long)]
    headless: bool,
    /// Optimise across crates at link time
    #[arg(long)]
    lto: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ExportTarget {
    /// A program for this machine's system
    Desktop,
    /// An XcodeGen project with the library for iOS, and on a Mac also that for macOS
    Ios,
    /// That project, with only the library for macOS
    Macos,
    /// That project, with both libraries
    Apple,
    /// A static library and its C header, for a host that has its own window
    Library,
}

fn triple(text: &str) -> Result<String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    ensure!(
        text.starts_with(char::is_alphabetic) && text.chars().all(is_plain),
        "`rustc --print target-list` lists the targets"
    );
    Ok(text.into())
}

/// Checks and builds the game, and only then writes it.
pub fn game(export: &Export, console: Console) -> Result<()> {
    ensure!(
        export.triple.is_none() || export.target == ExportTarget::Library,
        "--triple goes with --target library"
    );
    let project = Project::open(&export.project.dir)?;
    let folder = Folder::open(&export.out, project.dir())?;
    let mut examined = Examined::project(&project, console)?;
    examined.ensure_sound()?;
    if examined.settings.id.is_none() {
        eprintln!(
            "warning: the game has no `id` in [workspace.metadata.tenon.game], so its players lose \
             their saves if its title changes or, with no title, if the project moves"
        );
    }
    let job = Job {
        // The exported folder can have any name, so nothing may be left to depend on that.
        settings: GameSettings {
            title: Some(examined.settings.title_in(project.dir())),
            id: Some(examined.settings.id_in(project.dir())),
            ..examined.settings.clone()
        },
        root: AssetRoot::new(project.dir()),
        export,
        project,
        examined,
    };
    let (contents, advice) = match export.target {
        ExportTarget::Desktop => job.program()?,
        ExportTarget::Library => job.library()?,
        ExportTarget::Ios if !cfg!(target_os = "macos") => job.xcode(&[Platform::Ios])?,
        ExportTarget::Macos => job.xcode(&[Platform::Macos])?,
        ExportTarget::Ios | ExportTarget::Apple => job.xcode(&Platform::ALL)?,
    };
    let bytes = folder.write(&contents)?;
    eprintln!(
        "Exported {} files, {:.1} MB, to {}. {advice}",
        contents.len(),
        bytes as f64 / 1e6,
        export.out.display()
    );
    Ok(())
}

struct Job<'a> {
    export: &'a Export,
    project: Project,
    root: AssetRoot,
    examined: Examined,
    settings: GameSettings,
}

/// Each way to export returns the files, and what to do next.
impl Job<'_> {
    fn program(&self) -> Result<(Contents, String)> {
        let native = self.native(!self.export.headless);
        let program = native.build_to_ship(&self.project.build_config(), show)?;
        let listed = Command::new(&program).arg("--types").output();
        let listed = listed.with_context(|| format!("cannot run {}", program.display()))?;
        ensure!(
            listed.status.success(),
            "the game does not start: {}",
            String::from_utf8_lossy(&listed.stderr)
        );
        let names = String::from_utf8_lossy(&listed.stdout);
        (self.examined).ensure_linked(|used| names.lines().any(|name| name == used.name))?;

        let name = self.name() + std::env::consts::EXE_SUFFIX;
        let advice = format!("Its program is {name}.");
        let mut contents = self.data("")?;
        contents.insert(name, Source::Program(program));
        Ok((contents, advice))
    }

    fn library(&self) -> Result<(Contents, String)> {
        let (archive, links) = self.archive(self.export.triple.as_deref(), false)?;
        let extension = archive.extension().unwrap_or_default().display();
        let name = format!("lib/libgame.{extension}");
        let advice = format!("Link all of {name}, and what lib/links.txt lists.");
        let mut contents = self.data(DATA_DIR)?;
        contents.insert(name, Source::File(archive));
        contents.insert("lib/links.txt".into(), (links.join(" ") + "\n").into());
        contents.insert("include/tenon.h".into(), HEADER.to_owned().into());
        Ok((contents, advice))
    }

    fn xcode(&self, platforms: &[Platform]) -> Result<(Contents, String)> {
        let app = App::new(self.name(), &self.settings)?;
        let mut contents = self.data(DATA_DIR)?;
        match &self.settings.icon {
            Some(icon) => contents.extend(xcode::icons(&self.root.locate(icon))?),
            None => eprintln!("warning: the game has no `icon`, and the App Store requires one"),
        }
        let mut built = Vec::new();
        for &platform in platforms {
            let (archive, links) = self.archive(Some(platform.triple()), !self.export.headless)?;
            contents.insert(platform.library(), Source::File(archive));
            built.push((platform, links));
        }
        contents.extend(app.files(&built));
        contents.insert("include/tenon.h".into(), HEADER.to_owned().into());
        let mut advice = "On a Mac, run `xcodegen` there.".to_owned();
        if platforms != Platform::ALL {
            advice += " The project's other target needs `--target apple`.";
        }
        Ok((contents, advice))
    }

    /// The static library, and the linker's arguments for it.
    fn archive(&self, triple: Option<&str>, window: bool) -> Result<(PathBuf, Vec<String>)> {
        let features: &[&str] = match self.export.headless {
            true => &[],
            false => &["tenon-native-shim/media"],
        };
        let config = self.project.build_config();
        let library = (self.native(window)).build_library(&config, triple, features, show)?;
        let bytes = read(&library.path)?;
        // The kit gives each type a symbol with its path.
        self.examined.ensure_linked(|used| {
            memchr::memmem::find(&bytes, format!("tenon_type.{}.", used.path).as_bytes()).is_some()
        })?;
        Ok((library.path, library.links))
    }

    fn native(&self, window: bool) -> NativeBuild {
        self.project.native(GameOptions {
            window,
            debug: false,
            lto: self.export.lto,
        })
    }

    fn name(&self) -> String {
        let name = self.settings.short_name_in(self.project.dir());
        match &*name {
            "assets" | "data" | "scenes" => name + "-game",
            _ => name,
        }
    }

    /// The scenes, assets and settings, in the folder `prefix`.
    fn data(&self, prefix: &str) -> Result<Contents> {
        let settings = serde_json::to_string_pretty(&self.settings)? + "\n";
        let mut contents = Contents::new();
        let mut add = |path: &str, source| contents.insert(format!("{prefix}{path}"), source);
        for path in &self.examined.files {
            add(path, Source::File(self.root.locate(path)));
        }
        add(GameSettings::EXPORTED, settings.into());
        if !self.export.headless {
            add("FONT-LICENSE.txt", FONT_LICENSE.to_owned().into());
        }
        Ok(contents)
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

fn show(text: &str) {
    eprintln!("{text}");
}

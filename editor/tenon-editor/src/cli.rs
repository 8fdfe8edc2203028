//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueHint};

const AFTER_HELP: &str = "\
To start: `tenon new my-game`, then `tenon open my-game`. If that fails, try `tenon doctor`.

Commands that build a project run its code: use them only on projects that you trust.

Environment:
  TENON_LOG       What to log, such as `debug` or `warn,tenon_build=debug`
  TENON_USER_DIR  Where your settings and trusted projects are kept

Exit status: 0 for success, 1 for a failure, 2 for a bad command line. `run` gives the game's.";

/// A game editor for plugins in plain Rust: swapped in on every save, linked natively to ship.
#[derive(Parser)]
#[command(name = "tenon", version, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub task: Task,
}

#[derive(Subcommand)]
pub enum Task {
    /// Make a project with a starter component and scene, or a plugin package
    New(New),
    /// Add Tenon to an existing folder, package or workspace
    ///
    /// It overwrites nothing: Cargo.toml, Cargo.lock and .gitignore are only added to. If it cannot
    /// finish, it changes nothing.
    Init(Init),
    /// Open the editor's window
    Open {
        /// The project's folder. Without one, the window asks
        #[arg(value_hint = ValueHint::DirPath)]
        dir: Option<PathBuf>,
    },
    /// Build the plugins as a WebAssembly component, and print its path
    Build(ProjectDir),
    /// Print the types, fields, constraints, defaults, actions and menus as JSON
    Describe(ProjectDir),
    /// Run the editor with no window, reading one JSON command a line
    ///
    /// Each command gets one line of JSON on standard output, and logs go to standard error.
    /// It ends with its input, without saving. For example:
    ///
    ///   {"do":"add","entity":"Cube","type":"Spinner"}
    ///   {"do":"set","entity":"Cube","type":"Spinner","field":"speed","value":12.5}
    ///   {"do":"save"}
    #[command(verbatim_doc_comment)]
    Drive(ProjectDir),
    /// Build the native game, and play the saved main scene
    Run(Run),
    /// Play the main scene in wasm and natively, and fail unless every frame is identical
    Verify(Verify),
    /// Make a folder with the optimised game and its files, ready to hand out
    Export(crate::export::Export),
    /// Build, then report unknown types, unused values and broken references in every scene and prefab
    Check(crate::check::Check),
    /// Rewrite every scene and prefab to the current names of types and fields
    Migrate {
        #[command(flatten)]
        project: ProjectDir,
        /// Report what would change, and write nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Move a project or a package from an earlier Tenon to this one
    ///
    /// It changes the recorded version, the SDK, and older versions in Cargo.lock. Sources, scenes
    /// and assets stay as they are.
    Upgrade(ProjectDir),
    /// Check the toolchain, the target, system libraries, the GPU and the SDK
    ///
    /// Each failure comes with its fix, and makes the exit status 1. In a project's folder, it
    /// follows that project's toolchain settings and checks the project too.
    Doctor(ProjectDir),
    /// Make a key for signing prebuilt components, and print its public half
    Keygen {
        /// A new file for the secret half. With TENON_KEY_PASSWORD set, it is encrypted
        secret_key: PathBuf,
    },
    /// Sign a prebuilt component, writing FILE.minisig
    Sign {
        /// The component
        file: PathBuf,
        /// The file with the secret key. Its password, if any, goes in TENON_KEY_PASSWORD
        #[arg(long)]
        key: PathBuf,
    },
    /// Check a prebuilt component against FILE.minisig
    VerifySignature {
        /// The component
        file: PathBuf,
        /// A public key, as `keygen` printed it. Repeat this to accept any of several
        #[arg(long, required = true)]
        key: Vec<String>,
    },
    /// Print a completion script for a shell
    ///
    /// For bash, put `source <(tenon completions bash)` in ~/.bashrc.
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct ProjectDir {
    /// The project's folder
    #[arg(default_value = ".", value_hint = ValueHint::DirPath)]
    pub dir: PathBuf,
}

#[derive(Args)]
pub struct New {
    /// A new or empty folder
    #[arg(value_hint = ValueHint::DirPath)]
    pub dir: PathBuf,
    /// Make a library of plugins for projects to depend on, named after its folder
    #[arg(long)]
    pub package: bool,
}

#[derive(Args)]
pub struct Init {
    #[command(flatten)]
    pub project: ProjectDir,
    /// Where the plugins go, inside DIR [default: plugins, or tenon-plugins if that is taken]
    #[arg(long, value_name = "PATH", value_hint = ValueHint::DirPath)]
    pub plugins_dir: Option<PathBuf>,
    /// Where the game's `main` goes, inside DIR [default: game, or tenon-game if that is taken]
    #[arg(long, value_name = "PATH", value_hint = ValueHint::DirPath)]
    pub game_dir: Option<PathBuf>,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub project: ProjectDir,
    /// Open no window, and leave the renderer out of the build
    #[arg(long)]
    pub headless: bool,
    /// End after this many frames. Headless, each is 1/60 s and none waits
    #[arg(long, value_name = "N")]
    pub frames: Option<u64>,
    /// Write the input to this file when the game ends
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub record: Option<PathBuf>,
    /// Take the input from this recording
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub replay: Option<PathBuf>,
    /// Seed the plugins' random numbers
    #[arg(long, value_name = "N", conflicts_with = "replay")]
    pub seed: Option<u64>,
    /// Leave the project's own code unoptimised, for a debugger
    #[arg(long)]
    pub debug: bool,
    /// Optimise across crates at link time
    #[arg(long, conflicts_with = "debug")]
    pub lto: bool,
}

#[derive(Args)]
pub struct Verify {
    #[command(flatten)]
    pub project: ProjectDir,
    /// How many frames to compare [default: the recording's, or else 600]
    #[arg(long, value_name = "N")]
    pub frames: Option<u64>,
    /// Give both the input from this recording
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub replay: Option<PathBuf>,
    /// Optimise the native game across crates at link time
    #[arg(long)]
    pub lto: bool,
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_definition_is_consistent() {
        super::Cli::command().debug_assert();
    }

    #[test]
    fn every_command_and_argument_has_help() {
        for command in super::Cli::command().get_subcommands() {
            assert!(command.get_about().is_some(), "{command}");
            for argument in command.get_arguments() {
                let id = argument.get_id();
                assert!(argument.get_help().is_some(), "{command} {id}");
            }
        }
    }
}

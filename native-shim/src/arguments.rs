//! The game's command line.

use std::ffi::OsString;
use std::path::PathBuf;

use lexopt::prelude::*;

pub(crate) const HELP: &str = "\
Options:
  --data DIR      The folder with scenes/ and assets/ (default: beside the program)
  --user-dir DIR  Keeps saves and the crash log under DIR, instead of the system's usual place
  --allow DIR     Lets links under assets/ lead into DIR
  --headless      Uses no window, sound or gamepad
  --frames N      Ends after N frames; headless, each is 1/60 s and none waits
  --seed N        Seeds the random numbers
  --record FILE   Writes the input to FILE when the game ends, also after a panic
  --replay FILE   Takes the seed, input and saves from a recording; headless, ends with it
  --digests FILE  Headless, writes a hash of the state after the start and after each frame
  --facts FILE    Headless, writes the last state as text
  --types         Lists the plugin types that are linked in";

#[derive(Default)]
pub(crate) enum CommandLineTask {
    #[default]
    Play,
    Help,
    Types,
}

#[derive(Default)]
pub(crate) struct Arguments {
    pub(crate) task: CommandLineTask,
    pub(crate) data: Option<PathBuf>,
    pub(crate) user_dir: Option<PathBuf>,
    pub(crate) allowed: Vec<PathBuf>,
    pub(crate) headless: bool,
    pub(crate) frames: Option<u64>,
    pub(crate) seed: Option<u64>,
    pub(crate) record: Option<PathBuf>,
    pub(crate) replay: Option<PathBuf>,
    pub(crate) digests: Option<PathBuf>,
    pub(crate) facts: Option<PathBuf>,
}

impl Arguments {
    /// `words` lacks the program's name.
    pub(crate) fn parse(words: Vec<OsString>) -> anyhow::Result<Self> {
        let (mut parsed, mut parser) = (Self::default(), lexopt::Parser::from_args(words));
        while let Some(argument) = parser.next()? {
            match argument {
                Long("data") => parsed.data = Some(parser.value()?.into()),
                Long("user-dir") => parsed.user_dir = Some(parser.value()?.into()),
                Long("allow") => parsed.allowed.push(parser.value()?.into()),
                Long("headless") => parsed.headless = true,
                Long("frames") => parsed.frames = Some(parser.value()?.parse()?),
                Long("seed") => parsed.seed = Some(parser.value()?.parse()?),
                Long("record") => parsed.record = Some(parser.value()?.into()),
                Long("replay") => parsed.replay = Some(parser.value()?.into()),
                Long("digests") => parsed.digests = Some(parser.value()?.into()),
                Long("facts") => parsed.facts = Some(parser.value()?.into()),
                Long("types") => parsed.task = CommandLineTask::Types,
                Short('h') | Long("help") => parsed.task = CommandLineTask::Help,
                _ => anyhow::bail!("{}\n\n{HELP}", argument.unexpected()),
            }
        }
        anyhow::ensure!(
            parsed.seed.is_none() || parsed.replay.is_none(),
            "a recording has its own seed, so --seed cannot go with --replay"
        );
        Ok(parsed)
    }
}

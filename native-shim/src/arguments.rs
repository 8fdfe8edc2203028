//! The game's command line.

use std::path::PathBuf;

use lexopt::prelude::*;
use tenon_engine::{AssetRoot, MAIN_SCENE};

const HELP: &str = "\
Options:
  --data DIR      The folder with scenes/ and assets/ (default: beside the program, or else here)
  --allow DIR     Lets links under assets/ lead into DIR
  --headless      Opens no window
  --frames N      Ends after N frames; headless, each is 1/60 s and none waits
  --replay FILE   Takes the input from a recording
  --digests FILE  Headless, writes a hash of the state after the start and after each frame
  --facts FILE    Headless, writes the last state as text";

pub(crate) struct Arguments {
    pub(crate) root: AssetRoot,
    pub(crate) headless: bool,
    pub(crate) frames: Option<u64>,
    pub(crate) replay: Option<PathBuf>,
    pub(crate) digests: Option<PathBuf>,
    pub(crate) facts: Option<PathBuf>,
}

impl Arguments {
    pub(crate) fn from_env() -> anyhow::Result<Self> {
        let (mut data, mut allowed, mut headless, mut frames) = (None, Vec::new(), false, None);
        let (mut replay, mut digests, mut facts) = (None, None, None);
        let mut parser = lexopt::Parser::from_env();
        while let Some(argument) = parser.next()? {
            match argument {
                Long("data") => data = Some(PathBuf::from(parser.value()?)),
                Long("allow") => allowed.push(PathBuf::from(parser.value()?)),
                Long("headless") => headless = true,
                Long("frames") => frames = Some(parser.value()?.parse()?),
                Long("replay") => replay = Some(PathBuf::from(parser.value()?)),
                Long("digests") => digests = Some(PathBuf::from(parser.value()?)),
                Long("facts") => facts = Some(PathBuf::from(parser.value()?)),
                Short('h') | Long("help") => {
                    println!("{HELP}");
                    std::process::exit(0);
                }
                _ => anyhow::bail!("{}\n\n{HELP}", argument.unexpected()),
            }
        }
        let beside_program = || {
            Some(std::env::current_exe().ok()?.parent()?.to_owned())
                .filter(|dir| dir.join(MAIN_SCENE).exists())
        };
        let data = data.or_else(beside_program).unwrap_or_else(|| ".".into());
        Ok(Self {
            root: AssetRoot::new(data).approving(&allowed),
            headless,
            frames,
            replay,
            digests,
            facts,
        })
    }
}

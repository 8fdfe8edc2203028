//! `tenon check`.

use anyhow::Result;
use tenon_core::Console;

#[derive(clap::Args)]
pub struct Check {}

pub fn report(_: &Check, _: Console) -> Result<std::process::ExitCode> {
    anyhow::bail!("this command is not written yet")
}

//! `tenon export`.

use anyhow::Result;
use tenon_core::Console;

#[derive(clap::Args)]
pub struct Export {}

pub fn game(_: &Export, _: Console) -> Result<()> {
    anyhow::bail!("this command is not written yet")
}

//! The remote display: its page in Chromium, and its protocol from a native client.

mod browser;
mod host;
pub mod native;
mod page;
mod protocol;

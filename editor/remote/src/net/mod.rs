//! The network's side: HTTP for the page and for pairing, and then a WebRTC link for each client.

mod http;
mod link;
mod offer;

pub(crate) use http::serve;
pub(crate) use link::{Outbox, ToLink};

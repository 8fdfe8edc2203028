//! From the stage to H.264: rendering, reading back, fitting the link, and encoding.

mod encoder;
mod flow;
mod renderer;
mod resolution;

use std::time::Instant;

pub(crate) use encoder::encode_all;
pub(crate) use flow::{FIRST_ESTIMATE, FlowControl};
pub(crate) use renderer::PictureRenderer;
pub(crate) use resolution::ResolutionChooser;

use crate::message::LatencyTrace;

/// An I420 picture: the Y plane, then U, then V.
pub(crate) struct I420Picture {
    /// Both sides are even.
    pub size: [u32; 2],
    pub planes: Vec<u8>,
    /// The input that this is the first to show, and when the picture was ready.
    pub trace: Option<(LatencyTrace, Instant)>,
}

/// The bytes in a row of the Y plane. The other two have half as many.
fn stride(width: u32) -> u32 {
    width.next_multiple_of(8)
}

/// An encoded picture, in Annex B.
pub(crate) struct EncodedFrame {
    pub bytes: Vec<u8>,
    pub at: Instant,
    /// At 90 kHz.
    pub rtp: u64,
}

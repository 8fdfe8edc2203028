//! Answers a client's SDP offer.

use std::net::SocketAddr;
use std::time::Instant;

use str0m::bwe::Bitrate;
use str0m::change::SdpOffer;
use str0m::rtp::Extension;
use str0m::{Candidate, Rtc};

use crate::message::MAX_MESSAGE_BYTES;
use crate::video::FIRST_ESTIMATE;

/// Constrained Baseline, which is what the encoder writes, and its superset Baseline.
const PROFILES: [(u8, u32); 2] = [(108, 0x42e01f), (126, 0x42001f)];

#[derive(Debug, thiserror::Error)]
pub(super) enum BadOffer {
    #[error("The offer must have one video section and one data section.")]
    Sections,
    #[error("This browser cannot receive H.264 video.")]
    NoH264,
    #[error("The offer cannot be used: {0}")]
    Unusable(String),
}

fn unusable(error: impl ToString) -> BadOffer {
    BadOffer::Unusable(error.to_string())
}

/// A connection that waits at `address`, and its answer.
///
/// It is ICE-lite and takes none of the offer's candidates, so it only ever answers packets: no
/// offer can make it send to an address.
pub(super) fn accept(sdp: &str, address: SocketAddr) -> Result<(Rtc, String), BadOffer> {
    let mut sections: Vec<_> = (sdp.lines())
        .filter_map(|line| line.strip_prefix("m=")?.split(' ').next())
        .collect();
    sections.sort_unstable();
    if sections != ["application", "video"] {
        return Err(BadOffer::Sections);
    }
    let lines = sdp.lines().filter(|line| !line.starts_with("a=candidate"));
    let sdp: String = lines.flat_map(|line| [line, "\r\n"]).collect();
    let offer = SdpOffer::from_sdp_string(&sdp).map_err(unusable)?;

    let mut config = Rtc::builder()
        .set_ice_lite(true)
        .clear_codecs()
        .set_extension(5, Extension::PlayoutDelay)
        .enable_bwe(Some(Bitrate::bps(FIRST_ESTIMATE.into())))
        .set_sctp_max_message_size(MAX_MESSAGE_BYTES as u32)
        .set_sctp_max_buffered_amount(512 << 10);
    for (payload_type, profile) in PROFILES {
        let resend = Some((payload_type + 1).into());
        (config.codec_config()).add_h264(payload_type.into(), resend, true, profile);
    }
    let mut rtc = config.build(Instant::now());
    rtc.add_local_candidate(Candidate::host(address, "udp").map_err(unusable)?);
    let answer = rtc.sdp_api().accept_offer(offer).map_err(unusable)?;
    let answer = answer.to_sdp_string();
    match answer.contains("H264/90000") {
        true => Ok((rtc, answer)),
        false => Err(BadOffer::NoH264),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use str0m::media::{Direction, MediaKind};
    use str0m::{Input, Output};

    use super::*;

    fn offer(h264: bool) -> String {
        let mut client = Rtc::builder().enable_h264(h264).build(Instant::now());
        client.add_local_candidate(Candidate::host(([127, 0, 0, 9], 9).into(), "udp").unwrap());
        let mut change = client.sdp_api();
        change.add_media(MediaKind::Video, Direction::RecvOnly, None, None, None);
        change.add_channel("tenon".into());
        change.apply().unwrap().0.to_sdp_string()
    }

    fn address() -> SocketAddr {
        ([127, 0, 0, 1], 1).into()
    }

    #[test]
    fn nothing_is_sent_to_the_addresses_in_an_offer() {
        let offer = offer(true);
        assert!(offer.contains("127.0.0.9"));
        let (mut rtc, start) = (accept(&offer, address()).unwrap().0, Instant::now());
        for tick in 0..100 {
            let now = start + Duration::from_millis(50) * tick;
            rtc.handle_input(Input::Timeout(now)).unwrap();
            loop {
                match rtc.poll_output().unwrap() {
                    Output::Transmit(packet) => panic!("sent to {}", packet.destination),
                    Output::Timeout(_) => break,
                    Output::Event(_) => {}
                }
            }
        }
    }

    #[test]
    fn an_offer_that_cannot_work_is_told_why() {
        let error = |sdp: &str| accept(sdp, address()).err().unwrap();
        assert!(matches!(error(&offer(false)), BadOffer::NoH264));
        assert!(matches!(error("v=0"), BadOffer::Sections));
        let bare = "m=video\nm=application";
        assert!(matches!(error(bare), BadOffer::Unusable(_)));
    }
}

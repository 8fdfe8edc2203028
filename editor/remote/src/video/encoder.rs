//! Encodes pictures as they come. A still one is encoded again: a few times quickly, which sharpens
//! it, and then once a second, by which the client notices a lost frame.

use std::time::{Duration, Instant};

use openh264::OpenH264API;
use openh264::encoder::{
    BitRate, Complexity, Encoder, EncoderConfig, FrameRate, FrameType, MatrixCoefficients, Profile,
    QpRange, RateControlMode, VuiConfig,
};
use openh264::formats::YUVSlices;
use openh264_sys2::{
    ENCODER_OPTION, ENCODER_OPTION_BITRATE, ENCODER_OPTION_MAX_BITRATE, ENCODER_OPTION_TRACE_LEVEL,
    LAYER_NUM, SBitrateInfo, SPATIAL_LAYER_0, SPATIAL_LAYER_ALL, WELS_LOG_QUIET,
};

use super::{EncodedFrame, FlowControl, I420Picture, ResolutionChooser, stride};
use crate::message::{LatencyTrace, Outgoing, milliseconds};
use crate::net::{Outbox, ToLink};

const SHARPENINGS: u32 = 10;
const SHARPEN_INTERVAL: Duration = Duration::from_millis(120);
const STILL_INTERVAL: Duration = Duration::from_secs(1);
/// The rate that the encoder is told. It gives each frame this share of its bitrate.
const NOMINAL_RATE: u32 = 60;

/// Encodes until the link closes.
pub(crate) fn encode_all(flow: &FlowControl, outbox: &Outbox) -> Result<(), openh264::Error> {
    let started = Instant::now();
    let (mut sized, mut last) = (None::<SizedEncoder>, None::<I420Picture>);
    let (mut repeats, mut repeat_at) = (0, started + STILL_INTERVAL);
    while let Some(job) = flow.next_job(repeat_at) {
        let is_new = job.picture.is_some();
        repeats = if is_new { 0 } else { repeats + 1 };
        last = job.picture.or(last);
        let at = Instant::now();
        let Some(picture) = &mut last else {
            // The first picture will be a key frame anyway.
            flow.sent(0, true, at);
            repeat_at = at + STILL_INTERVAL;
            continue;
        };
        let bitrate = flow.bitrate();
        let bitrate = bitrate * (NOMINAL_RATE / ResolutionChooser::rate(picture.size, bitrate));
        let sized = match &mut sized {
            Some(sized) if sized.size == picture.size => sized,
            other => other.insert(SizedEncoder::new(picture.size, bitrate)?),
        };
        let (bytes, keyframe) = sized.encode(picture, bitrate, job.keyframe)?;
        let rtp = ((at - started).as_secs_f64() * 90_000.0) as u64;
        flow.sent(bytes.len(), keyframe, Instant::now());
        // The link is gone only once the flow has closed.
        let _ = outbox.send(ToLink::Frame(EncodedFrame { bytes, at, rtp }));
        if let Some((trace, ready)) = picture.trace.take() {
            let _ = outbox.send(ToLink::Message(Outgoing::Trace(LatencyTrace {
                rtp: rtp as u32,
                encode: milliseconds(ready.elapsed()),
                ..trace
            })));
        }
        repeats *= u32::from(!keyframe);
        repeat_at = Instant::now()
            + match repeats < SHARPENINGS {
                true => SHARPEN_INTERVAL,
                false => STILL_INTERVAL,
            };
    }
    Ok(())
}

/// An encoder for one size.
struct SizedEncoder {
    encoder: Encoder,
    size: [u32; 2],
    bitrate: u32,
    /// The highest bitrate so far. The encoder refuses one above what it was told.
    ceiling: u32,
}

impl SizedEncoder {
    fn new(size: [u32; 2], bitrate: u32) -> Result<Self, openh264::Error> {
        // sRGB, through the matrix and the range that a receiver assumes if it reads none of this.
        let colors = VuiConfig::srgb()
            .matrix_coefficients(MatrixCoefficients::Smpte170M)
            .full_range(false);
        let config = EncoderConfig::new()
            .profile(Profile::Baseline)
            .complexity(Complexity::Low)
            .rate_control_mode(RateControlMode::Bitrate)
            .bitrate(BitRate::from_bps(bitrate))
            .max_frame_rate(FrameRate::from_hz(NOMINAL_RATE as f32))
            .qp(QpRange::new(16, 45))
            .skip_frames(false)
            .scene_change_detect(false)
            .adaptive_quantization(false)
            .background_detection(false)
            .vui(colors);
        let mut encoder = Encoder::with_api_config(OpenH264API::from_source(), config)?;
        // Otherwise it warns on standard error that it may skip no frames. The flow does that.
        let mut level = WELS_LOG_QUIET;
        // SAFETY: the option reads one integer during the call, and may be set before the start.
        unsafe {
            (encoder.raw_api()).set_option(ENCODER_OPTION_TRACE_LEVEL, (&raw mut level).cast())
        };
        Ok(Self {
            encoder,
            size,
            bitrate,
            ceiling: bitrate,
        })
    }

    /// Gives the bytes, and whether they are a key frame.
    fn encode(
        &mut self,
        picture: &I420Picture,
        bitrate: u32,
        keyframe: bool,
    ) -> Result<(Vec<u8>, bool), openh264::Error> {
        if bitrate > self.ceiling {
            self.set(ENCODER_OPTION_MAX_BITRATE, SPATIAL_LAYER_0, bitrate)?;
            self.ceiling = bitrate;
        }
        if std::mem::replace(&mut self.bitrate, bitrate) != bitrate {
            self.set(ENCODER_OPTION_BITRATE, SPATIAL_LAYER_ALL, bitrate)?;
        }
        if keyframe {
            self.encoder.force_intra_frame();
        }
        let [width, height] = picture.size.map(|side| side as usize);
        let row = stride(picture.size[0]) as usize;
        let (y, chroma) = picture.planes.split_at(row * height);
        let (u, v) = chroma.split_at(chroma.len() / 2);
        let source = YUVSlices::new((y, u, v), (width, height), (row, row / 2, row / 2));
        let stream = self.encoder.encode(&source)?;
        Ok((stream.to_vec(), stream.frame_type() == FrameType::IDR))
    }

    fn set(
        &mut self,
        option: ENCODER_OPTION,
        layer: LAYER_NUM,
        bitrate: u32,
    ) -> Result<(), openh264::Error> {
        let mut info = SBitrateInfo {
            iLayer: layer,
            iBitrate: bitrate as i32,
        };
        // SAFETY: both options read one `SBitrateInfo` during the call, and neither changes the
        // picture's size, which is all that the safe wrapper relies on.
        match unsafe { (self.encoder.raw_api()).set_option(option, (&raw mut info).cast()) } {
            0 => Ok(()),
            _ => Err(openh264::Error::msg("it refuses the bitrate")),
        }
    }
}

#[cfg(test)]
mod tests {
    use openh264::decoder::Decoder;
    use openh264::formats::YUVSource;

    use super::*;

    const SIZE: [u32; 2] = [320, 192];

    /// Blotches, which are different for each seed.
    fn picture(seed: u64) -> I420Picture {
        let mut rng = fastrand::Rng::with_seed(seed);
        let blotches = (0..SIZE[0] * SIZE[1] / 4).flat_map(|_| [rng.u8(96..160); 4]);
        let grey = std::iter::repeat_n(128, (SIZE[0] * SIZE[1] / 2) as usize);
        I420Picture {
            size: SIZE,
            planes: blotches.chain(grey).collect(),
            trace: None,
        }
    }

    #[test]
    fn frames_follow_the_bitrate_down_and_up() {
        let mut sized = SizedEncoder::new(SIZE, 3_000_000).unwrap();
        let [first, low, high] = [3_000_000, 1_000_000, 9_000_000].map(|bitrate| {
            let encode = |seed| sized.encode(&picture(seed), bitrate, false).unwrap();
            let sizes: Vec<_> = (0..40).map(encode).map(|it| it.0.len()).collect();
            sizes[30..].iter().sum::<usize>()
        });
        assert!(low * 2 < first && first * 2 < high, "{first} {low} {high}");
    }

    #[test]
    fn a_still_picture_sharpens_and_then_costs_almost_nothing() {
        let (mut sized, still) = (SizedEncoder::new(SIZE, 1_500_000).unwrap(), picture(1));
        let mut decoder = Decoder::new().unwrap();
        let frames: Vec<_> = (0..60)
            .map(|_| {
                let (bytes, _) = sized.encode(&still, 1_500_000, false).unwrap();
                let decoded = decoder.decode(&bytes).unwrap().unwrap();
                let rows = decoded.y().chunks(decoded.strides().0);
                let pixels = rows.flat_map(|row| &row[..SIZE[0] as usize]);
                let errors = pixels
                    .zip(&still.planes)
                    .map(|(a, b)| u32::from(a.abs_diff(*b)));
                (errors.sum::<u32>(), bytes.len())
            })
            .collect();
        let sharpened = frames[SHARPENINGS as usize];
        assert!(sharpened.0 * 3 < frames[0].0 * 2, "{frames:?}");
        assert!(frames[59].1 < 200, "{frames:?}");
    }
}

//! Turns the bytes of a sound file into samples.

use std::io::Cursor;

use kira::Frame;
use kira::sound::static_sound::StaticSoundData;
use symphonia::core::codecs::CodecParameters;
use symphonia::core::codecs::audio::well_known::CODEC_ID_MP3;
use symphonia::core::errors::Error;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;

/// Over 20 minutes at 48 kHz, and 512 MiB.
const MAX_SAMPLES: usize = 64 << 20;
/// Enough for the most samples in the widest format, with tags.
pub(crate) const MAX_FILE_BYTES: u64 = 1100 << 20;

/// Why a file gives no sound.
#[derive(Debug, thiserror::Error)]
pub(crate) enum DecodeError {
    #[error("it is damaged, or not WAV, Ogg Vorbis, MP3 or FLAC ({0})")]
    Damaged(#[from] Error),
    #[error("it has {0} channels, and only mono and stereo play")]
    Channels(usize),
    #[error("it has more than {MAX_SAMPLES} samples, about 20 minutes")]
    TooLong,
    // Any of the next three would hang the audio thread, or reach the loudspeaker.
    #[error("its sample rate is not between 1 and 384 kHz")]
    SampleRate,
    #[error("it is empty")]
    Empty,
    #[error("it has samples that are not numbers")]
    NotFinite,
    #[error("it is no longer wanted")]
    Abandoned,
}

/// Decodes a whole file, for as long as it `is_wanted`.
pub(crate) fn decode(
    mut bytes: Vec<u8>,
    is_wanted: impl Fn() -> bool,
) -> Result<StaticSoundData, DecodeError> {
    bytes.drain(..leading_tags_len(&bytes));
    state_lengths_of_piped_wav(&mut bytes);
    let source = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let probe = symphonia::default::get_probe();
    let (hint, format_options, metadata_options) = Default::default();
    let mut reader = probe.probe(&hint, source, format_options, metadata_options)?;
    let track = reader
        .default_track(TrackType::Audio)
        .ok_or(DecodeError::Empty)?;
    let Some(CodecParameters::Audio(codec)) = &track.codec_params else {
        return Err(DecodeError::Empty);
    };
    let sample_rate = codec
        .sample_rate
        .filter(|rate| (1_000..=384_000).contains(rate));
    let (sample_rate, track_id) = (sample_rate.ok_or(DecodeError::SampleRate)?, track.id);
    // An MP3's length can be a guess from its first frames, many times too high.
    if codec.codec != CODEC_ID_MP3 && track.num_frames > Some(MAX_SAMPLES as u64) {
        return Err(DecodeError::TooLong);
    }
    let codecs = symphonia::default::get_codecs();
    let mut decoder = codecs.make_audio_decoder(codec, &Default::default())?;

    let (mut frames, mut samples) = (Vec::new(), Vec::<f32>::new());
    while let Some(packet) = reader.next_packet()? {
        if !is_wanted() {
            return Err(DecodeError::Abandoned);
        }
        if packet.track_id != track_id {
            continue;
        }
        let decoded = decoder.decode(&packet)?;
        if frames.len() + decoded.frames() > MAX_SAMPLES {
            return Err(DecodeError::TooLong);
        }
        decoded.copy_to_vec_interleaved(&mut samples);
        if !samples.iter().all(|sample| sample.is_finite()) {
            return Err(DecodeError::NotFinite);
        }
        match decoded.num_planes() {
            1 => frames.extend(samples.iter().map(|&sample| Frame::from_mono(sample))),
            2 => {
                let pairs = samples.as_chunks().0.iter();
                frames.extend(pairs.map(|&[left, right]| Frame::new(left, right)));
            }
            channels => return Err(DecodeError::Channels(channels)),
        }
    }
    if frames.is_empty() {
        return Err(DecodeError::Empty);
    }
    Ok(StaticSoundData {
        sample_rate,
        frames: frames.into(),
        settings: Default::default(),
        slice: None,
    })
}

/// The bytes of the ID3v2 tags at the start. Searching through them for the sound would give up on a
/// large picture, or mistake a part of it for a frame.
fn leading_tags_len(bytes: &[u8]) -> usize {
    const HEADER_LEN: usize = 10;
    const HAS_FOOTER: u8 = 0x10;
    let mut len = 0;
    while let [b'I', b'D', b'3', _, _, flags, a, b, c, d, ..] = bytes[len..] {
        let seven_bits_each = |size, byte: u8| size << 7 | usize::from(byte & 0x7f);
        let body = [a, b, c, d].into_iter().fold(0, seven_bits_each);
        let has_footer = flags & HAS_FOOTER != 0;
        let footer = if has_footer { HEADER_LEN } else { 0 };
        len = bytes.len().min(len + HEADER_LEN + body + footer);
    }
    len
}

/// A program that writes a WAV to a pipe cannot go back to its header, so it states a length of zero
/// or of about 2 or 4 GiB. The samples then run to the end of the file.
fn state_lengths_of_piped_wav(bytes: &mut [u8]) -> Option<()> {
    const LEAST_PLACEHOLDER: usize = 0x7f00_0000;
    if !bytes.starts_with(b"RIFF") || bytes.get(8..12)? != b"WAVE" {
        return None;
    }
    let length_of = |chunk: usize| {
        let length = bytes.get(chunk + 4..)?.first_chunk()?;
        Some(u32::from_le_bytes(*length) as usize)
    };
    let mut data = 12;
    while bytes.get(data..data + 4)? != b"data" {
        let padded = length_of(data)?.checked_next_multiple_of(2)?;
        data += 8 + padded.min(bytes.len());
    }
    let (stated, is_finished) = (length_of(data)?, length_of(0)? == bytes.len() - 8);
    if stated >= LEAST_PLACEHOLDER || stated == 0 && !is_finished {
        for chunk in [0, data] {
            let rest = (bytes.len() - chunk - 8) as u32;
            bytes[chunk + 4..chunk + 8].copy_from_slice(&rest.to_le_bytes());
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A mono file at 8 kHz. `format` is the tag, the block's size and the bits of a sample.
    fn wav(format: [u16; 3], extra: &[u16], data: &[u8], lengths: Option<[u32; 2]>) -> Vec<u8> {
        let [tag, block, bits] = format;
        let format = [&[tag, 1, 8000, 0, 16000, 0, block, bits], extra].concat();
        let format: Vec<_> = format.into_iter().flat_map(u16::to_le_bytes).collect();
        let honest = [20 + format.len() + data.len(), data.len()].map(|it| it as u32);
        let [whole, samples] = lengths.unwrap_or(honest).map(u32::to_le_bytes);
        let format_len = (format.len() as u32).to_le_bytes();
        let header = [&b"RIFF"[..], &whole, b"WAVEfmt ", &format_len, &format].concat();
        [&header[..], b"data", &samples, data].concat()
    }

    /// How many samples there are, and the last.
    fn levels(bytes: Vec<u8>) -> Result<(usize, f32), String> {
        let frames = decode(bytes, || true).map_err(|it| it.to_string())?.frames;
        Ok((frames.len(), frames[frames.len() - 1].left))
    }

    #[test]
    fn a_wav_from_a_pipe_plays_to_its_end_and_one_cut_short_is_damaged() {
        let pcm = |lengths| levels(wav([1, 2, 16], &[], &[0, 0x40].repeat(3000), Some(lengths)));
        for lengths in [[u32::MAX; 2], [0x7fff_f024, 0x7fff_f000], [0; 2], [36, 0]] {
            assert_eq!(pcm(lengths), Ok((3000, 0.5)), "{lengths:x?}");
        }
        assert!(pcm([20_036, 20_000]).unwrap_err().contains("damaged"));
        assert!(pcm([1 << 30, 1 << 29]).unwrap_err().contains("20 minutes"));
    }

    #[test]
    fn both_kinds_of_adpcm_play() {
        // Each block starts at half of full scale, and then says that nothing changes.
        let block = |header: &[u8]| [header, &vec![0; 256 - header.len()]].concat().repeat(2);
        let ima = wav([0x11, 256, 4], &[2, 505], &block(&[0, 0x40, 0, 0]), None);
        assert_eq!(levels(ima), Ok((1010, 0.5)));
        let extra = [
            32, 500, 7, 256, 0, 512, -256, 0, 0, 192, 64, 240, 0, 460, -208, 392, -232,
        ];
        let extra = extra.map(i16::cast_unsigned);
        let blocks = block(&[0, 16, 0, 0, 0x40, 0, 0x40]);
        let microsoft = wav([2, 256, 4], &extra, &blocks, None);
        assert_eq!(levels(microsoft), Ok((1000, 0.5)));
    }

    #[test]
    fn an_mp3_plays_whatever_its_tags_hold() {
        let silence = |header: [u8; 4], len: usize| [&header[..], &vec![0; len - 4]].concat();
        let sound = silence([0xff, 0xfb, 0x90, 0], 417).repeat(10);
        let expected = levels(sound.clone()).unwrap();
        // Its picture is 2 MiB, and starts like a sound at another rate.
        let mut tag = b"ID3\x03\0\0\x01\0\0\0".to_vec();
        tag.extend(silence([0xff, 0xfb, 0x94, 0], 384).repeat(3));
        tag.resize(10 + (2 << 20), 0);
        assert_eq!(levels([tag.clone(), tag, sound].concat()), Ok(expected));
    }

    #[test]
    fn a_sound_that_nobody_waits_for_is_not_decoded() {
        let result = decode(wav([1, 2, 16], &[], &[0; 8], None), || false);
        assert!(matches!(result, Err(DecodeError::Abandoned)));
    }
}

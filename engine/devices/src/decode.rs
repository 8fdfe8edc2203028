//! Turns a sound file into samples, a packet at a time.

use std::io;

use kira::Frame;
use symphonia::core::codecs::CodecParameters;
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};
use symphonia::core::packet::Packet;

use crate::source::SoundSource;

/// Why a file gives no sound.
#[derive(Debug, thiserror::Error)]
pub(crate) enum DecodeError {
    #[error("it is damaged, or not WAV, Ogg Vorbis, MP3 or FLAC ({0})")]
    Damaged(#[from] Error),
    #[error("it has {0} channels, and only mono and stereo play")]
    Channels(usize),
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    // Any of the next three would hang the audio thread, or reach the loudspeaker.
    #[error("its sample rate is not between 1 and 384 kHz")]
    SampleRate,
    #[error("it is empty")]
    Empty,
    #[error("it has samples that are not numbers")]
    NotFinite,
}

/// One pass through a sound file.
pub(crate) struct SoundReader {
    format: Box<dyn FormatReader>,
    decoder: Box<dyn AudioDecoder>,
    track_id: u32,
    pub(crate) sample_rate: u32,
    /// How many frames it has passed.
    position: u64,
    samples: Vec<f32>,
}

impl SoundReader {
    pub(crate) fn open(file: impl MediaSource + 'static) -> Result<Self, DecodeError> {
        let source = MediaSourceStream::new(Box::new(SoundSource::new(file)?), Default::default());
        let (hint, format_options, metadata_options) = Default::default();
        let format = symphonia::default::get_probe().probe(
            &hint,
            source,
            format_options,
            metadata_options,
        )?;
        let track = format
            .default_track(TrackType::Audio)
            .ok_or(DecodeError::Empty)?;
        let Some(CodecParameters::Audio(codec)) = &track.codec_params else {
            return Err(DecodeError::Empty);
        };
        let sample_rate = codec
            .sample_rate
            .filter(|rate| (1_000..=384_000).contains(rate));
        Ok(Self {
            sample_rate: sample_rate.ok_or(DecodeError::SampleRate)?,
            track_id: track.id,
            decoder: symphonia::default::get_codecs()
                .make_audio_decoder(codec, &Default::default())?,
            format,
            position: 0,
            samples: Vec::new(),
        })
    }

    fn next_packet(&mut self) -> Result<Option<Packet>, DecodeError> {
        loop {
            match self.format.next_packet()? {
                Some(packet) if packet.track_id != self.track_id => {}
                None if self.position == 0 => return Err(DecodeError::Empty),
                packet => return Ok(packet),
            }
        }
    }

    /// Appends the next packet's frames. Returns false at the end.
    pub(crate) fn read(&mut self, frames: &mut Vec<Frame>) -> Result<bool, DecodeError> {
        let Some(packet) = self.next_packet()? else {
            return Ok(false);
        };
        let decoded = self.decoder.decode(&packet)?;
        decoded.copy_to_vec_interleaved(&mut self.samples);
        if !self.samples.iter().all(|sample| sample.is_finite()) {
            return Err(DecodeError::NotFinite);
        }
        match decoded.num_planes() {
            1 => frames.extend(self.samples.iter().map(|&sample| Frame::from_mono(sample))),
            2 => {
                let pairs = self.samples.as_chunks().0.iter();
                frames.extend(pairs.map(|&[left, right]| Frame::new(left, right)));
            }
            channels => return Err(DecodeError::Channels(channels)),
        }
        self.position += decoded.frames() as u64;
        Ok(true)
    }

    /// Goes on to a frame, and gives those of the last packet that start there.
    pub(crate) fn skip_to(&mut self, frame: u64) -> Result<Vec<Frame>, DecodeError> {
        // A packet depends on those just before it, so only the last second is decoded.
        while self.position + u64::from(self.sample_rate) < frame
            && let Some(packet) = self.next_packet()?
        {
            self.position += packet.dur.get();
        }
        let mut frames = Vec::new();
        while self.position < frame {
            frames.clear();
            if !self.read(&mut frames)? {
                break;
            }
        }
        let wanted = self.position.saturating_sub(frame) as usize;
        Ok(frames.split_off(frames.len().saturating_sub(wanted)))
    }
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
        let mut frames = Vec::new();
        let mut reader = SoundReader::open(io::Cursor::new(bytes)).map_err(|it| it.to_string())?;
        while reader.read(&mut frames).map_err(|it| it.to_string())? {}
        Ok((frames.len(), frames[frames.len() - 1].left))
    }

    #[test]
    fn a_wav_from_a_pipe_plays_to_its_end_and_one_cut_short_is_damaged() {
        let pcm = |lengths| levels(wav([1, 2, 16], &[], &[0, 0x40].repeat(3000), Some(lengths)));
        for lengths in [[u32::MAX; 2], [0x7fff_f024, 0x7fff_f000], [0; 2], [36, 0]] {
            assert_eq!(pcm(lengths), Ok((3000, 0.5)), "{lengths:x?}");
        }
        assert!(pcm([20_036, 20_000]).unwrap_err().contains("damaged"));
        assert!(pcm([1 << 30, 1 << 29]).unwrap_err().contains("damaged"));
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
}

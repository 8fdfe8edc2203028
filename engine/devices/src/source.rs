//! A sound file as its decoder needs it, without reading it whole.

use std::io::{self, Read, Seek, SeekFrom};

use symphonia::core::io::MediaSource;

/// A WAV's samples must start within this many bytes for its lengths to be mended.
const HEAD_BYTES: u64 = 1 << 20;

/// A file without its leading tags, and with a header that states its lengths.
pub(crate) struct SoundSource<F> {
    file: F,
    /// Where the sound starts in `file`.
    start: u64,
    len: u64,
    /// Stands in for the sound's first bytes.
    head: Vec<u8>,
    position: u64,
}

impl<F: Read + Seek> SoundSource<F> {
    pub(crate) fn new(mut file: F) -> io::Result<Self> {
        let end = file.seek(SeekFrom::End(0))?;
        let (mut start, mut head) = (0, Vec::new());
        // Searching through the tags for the sound would give up on a large picture, or mistake a
        // part of it for a frame.
        while let Some(tag) = tag_len(read_at(&mut file, start, 10, &mut head)?) {
            start = end.min(start + tag);
        }
        read_at(&mut file, start, HEAD_BYTES, &mut head)?;
        let len = end - start;
        state_lengths_of_piped_wav(&mut head, len);
        Ok(Self {
            file,
            start,
            len,
            head,
            position: 0,
        })
    }
}

fn read_at<'b>(
    file: &mut (impl Read + Seek),
    at: u64,
    most: u64,
    bytes: &'b mut Vec<u8>,
) -> io::Result<&'b [u8]> {
    bytes.clear();
    file.seek(SeekFrom::Start(at))?;
    file.take(most).read_to_end(bytes)?;
    Ok(bytes)
}

/// The length of the ID3v2 tag that has this header.
fn tag_len(header: &[u8]) -> Option<u64> {
    const HAS_FOOTER: u8 = 0x10;
    let &[b'I', b'D', b'3', _, _, flags, a, b, c, d] = header else {
        return None;
    };
    let seven_bits_each = |size, byte: u8| size << 7 | u64::from(byte & 0x7f);
    let body = [a, b, c, d].into_iter().fold(0, seven_bits_each);
    Some(body + if flags & HAS_FOOTER != 0 { 20 } else { 10 })
}

/// A program that writes a WAV to a pipe cannot go back to its header, so it states a length of zero
/// or of about 2 or 4 GiB. The samples then run to the end of the file.
fn state_lengths_of_piped_wav(head: &mut [u8], file_len: u64) -> Option<()> {
    const LEAST_PLACEHOLDER: usize = 0x7f00_0000;
    if !head.starts_with(b"RIFF") || head.get(8..12)? != b"WAVE" {
        return None;
    }
    let length_of = |chunk: usize| {
        let length = head.get(chunk + 4..)?.first_chunk()?;
        Some(u32::from_le_bytes(*length) as usize)
    };
    let mut data = 12;
    while head.get(data..data + 4)? != b"data" {
        let padded = length_of(data)?.checked_next_multiple_of(2)?;
        data += 8 + padded.min(head.len());
    }
    let (stated, is_finished) = (length_of(data)?, length_of(0)? as u64 == file_len - 8);
    if stated >= LEAST_PLACEHOLDER || stated == 0 && !is_finished {
        for chunk in [0, data] {
            let rest = u32::try_from(file_len - chunk as u64 - 8).ok()?;
            head[chunk + 4..chunk + 8].copy_from_slice(&rest.to_le_bytes());
        }
    }
    Some(())
}

impl<F: Read + Seek> Read for SoundSource<F> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = if self.position < self.head.len() as u64 {
            (&self.head[self.position as usize..]).read(out)?
        } else {
            self.file
                .seek(SeekFrom::Start(self.start.saturating_add(self.position)))?;
            self.file.read(out)?
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl<F> Seek for SoundSource<F> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(by) => self.position.checked_add_signed(by),
            SeekFrom::End(by) => self.len.checked_add_signed(by),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl<F: MediaSource> MediaSource for SoundSource<F> {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.len)
    }
}

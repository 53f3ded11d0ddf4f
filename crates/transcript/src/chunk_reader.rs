//! Reads a transcript's bytes as chunks of text, and turns the edited text back into such bytes.

use std::{
    collections::VecDeque,
    io::{ErrorKind, Read},
};

use virgule_core::{
    encoding::{Decoder, Encoding},
    error::Result,
    refuse,
};

use crate::copies::SPLIT_BYTE;

/// The bytes to read at once: enough to keep every core busy, but few enough that a progress bar
/// moves.
const CHUNK: usize = 1 << 14;

/// How whisper.cpp's JSON starts, apart from its spaces. It lists its model's tokens byte for byte,
/// even where a token ends in the middle of a character.
const WHISPER_CPP: &[u8] = b"{\"systeminfo\"";

pub struct ChunkReader<R> {
    input: R,
    decoder: Decoder,
    /// The first bytes of the input that are ASCII and not spaces.
    opening: Vec<u8>,
    /// The input's bytes behind each [`SPLIT_BYTE`] that has not been restored.
    split_bytes: VecDeque<u8>,
    marks_bad_bytes: bool,
    is_idle: bool,
    has_ended: bool,
}

impl<R: Read> ChunkReader<R> {
    /// Reads input that is in UTF-8 or has a byte order mark.
    pub fn new(input: R) -> Self {
        Self::with_decoder(input, Decoder::default())
    }

    pub fn with_decoder(input: R, decoder: Decoder) -> Self {
        Self {
            input,
            decoder,
            opening: Vec::new(),
            split_bytes: VecDeque::new(),
            marks_bad_bytes: false,
            is_idle: false,
            has_ended: false,
        }
    }

    /// From now on, gives a NUL for each byte that is not UTF-8, so that only its row is lost.
    pub fn mark_bad_bytes(&mut self) {
        self.marks_bad_bytes = true;
    }

    /// Whether the last chunk was empty because the input had nothing to give just now.
    pub fn is_idle(&self) -> bool {
        self.is_idle
    }

    /// Whether `output` has bytes of split characters, which only [`Self::restore`] can write.
    pub fn has_split_bytes(&self, output: &str) -> bool {
        !self.split_bytes.is_empty() && output.contains(SPLIT_BYTE)
    }

    /// Writes the next part of the edited input in the input's encoding.
    pub fn restore(&mut self, output: &str) -> Result<Vec<u8>> {
        let mut bytes = self.decoder.encoding().encode(output)?.into_owned();
        for byte in bytes.iter_mut().filter(|byte| **byte == SPLIT_BYTE as u8) {
            *byte = self.split_bytes.pop_front().unwrap_or(*byte);
        }
        Ok(bytes)
    }

    /// Returns the text that has arrived, without waiting for more, or `None` at the end of the
    /// input.
    pub fn next_chunk(&mut self) -> Result<Option<String>> {
        self.is_idle = false;
        let mut text = self.decode()?;
        if text.is_empty() && !self.has_ended {
            self.read()?;
            text = self.decode()?;
        }
        Ok(if self.has_ended && text.is_empty() { None } else { Some(text) })
    }

    fn read(&mut self) -> Result<()> {
        let mut buffer = [0; CHUNK];
        match self.input.read(&mut buffer) {
            Ok(0) => self.has_ended = true,
            Ok(count) => {
                let filled = buffer[..count].iter().filter(|byte| byte.is_ascii_graphic());
                self.opening.extend(filled.take(WHISPER_CPP.len() - self.opening.len()));
                self.decoder.push(&buffer[..count])?;
            }
            Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
            Err(cause) if cause.kind() == ErrorKind::WouldBlock => self.is_idle = true,
            Err(cause) => refuse!("cannot read it: {cause}"),
        }
        Ok(())
    }

    /// The text before a bad byte comes out first, so that no good row is lost with it.
    fn decode(&mut self) -> Result<String> {
        let is_utf8 = self.decoder.encoding() == Encoding::UTF_8;
        let may_split = is_utf8 && self.opening == WHISPER_CPP;
        let mut text = String::new();
        loop {
            match self.decoder.take(self.has_ended) {
                Ok(more) if more.is_empty() => return Ok(text),
                Ok(more) => {
                    if may_split {
                        self.split_bytes.extend(more.matches(SPLIT_BYTE).flat_map(str::bytes));
                    }
                    text += &more;
                }
                Err(_) if may_split => {
                    self.split_bytes.push_back(self.decoder.take_bad_byte());
                    text.push(SPLIT_BYTE);
                }
                Err(_) if is_utf8 && self.marks_bad_bytes => {
                    self.decoder.take_bad_byte();
                    text.push('\0');
                }
                Err(error) if text.is_empty() => return Err(error),
                Err(_) => return Ok(text),
            }
        }
    }
}

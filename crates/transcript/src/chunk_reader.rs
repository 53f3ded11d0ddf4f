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
    /// The start of a character of whisper.cpp's, whose end may yet come.
    unfinished: Vec<u8>,
    /// The input's bytes behind each [`SPLIT_BYTE`] that has not been restored.
    split_bytes: VecDeque<u8>,
    marks_bad_bytes: bool,
    /// Whether the decoder holds no part of a character or of a byte order mark.
    is_between_characters: bool,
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
            unfinished: Vec::new(),
            split_bytes: VecDeque::new(),
            marks_bad_bytes: false,
            is_between_characters: false,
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
        let mut bytes = self.decoder.encoding().encode(output)?;
        for byte in bytes.iter_mut().filter(|byte| **byte == SPLIT_BYTE as u8) {
            *byte = self.split_bytes.pop_front().unwrap_or(*byte);
        }
        Ok(bytes)
    }

    /// Returns the text that has arrived, without waiting for more, or `None` at the end of the
    /// input.
    pub fn next_chunk(&mut self) -> Result<Option<String>> {
        self.is_idle = false;
        if self.has_ended {
            return Ok(None);
        }
        let mut buffer = [0; CHUNK];
        let count = loop {
            match self.input.read(&mut buffer) {
                Ok(count) => break count,
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => {
                    self.is_idle = true;
                    return Ok(Some(String::new()));
                }
                Err(cause) => refuse!("cannot read it: {cause}"),
            }
        };
        self.has_ended = count == 0;
        let bytes = &buffer[..count];
        let filled = bytes.iter().filter(|byte| byte.is_ascii() && !byte.is_ascii_whitespace());
        self.opening.extend(filled.take(WHISPER_CPP.len() - self.opening.len()));
        let masks =
            self.opening == WHISPER_CPP || (self.marks_bad_bytes && self.is_between_characters);
        self.is_between_characters = masks || bytes.last().is_some_and(u8::is_ascii);
        let text = if masks && self.decoder.encoding() == Encoding::UTF_8 {
            let masked = self.mask_split_bytes(bytes);
            self.decoder.push(&masked, self.has_ended)?
        } else {
            self.decoder.push(bytes, self.has_ended)?
        };
        Ok(if self.has_ended && text.is_empty() { None } else { Some(text) })
    }

    /// Overwrites the bytes that are no whole character, and holds back those that may become one.
    fn mask_split_bytes(&mut self, new: &[u8]) -> Vec<u8> {
        let bytes = [&std::mem::take(&mut self.unfinished), new].concat();
        let mut masked = Vec::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            if self.opening == WHISPER_CPP {
                self.split_bytes
                    .extend(chunk.valid().bytes().filter(|&byte| byte == SPLIT_BYTE as u8));
            }
            masked.extend(chunk.valid().bytes());
            if !self.has_ended && masked.len() + chunk.invalid().len() == bytes.len() {
                self.unfinished = chunk.invalid().into();
            } else if self.opening != WHISPER_CPP {
                masked.extend(chunk.invalid().iter().map(|_| 0));
            } else {
                self.split_bytes.extend(chunk.invalid());
                masked.extend(chunk.invalid().iter().map(|_| SPLIT_BYTE as u8));
            }
        }
        masked
    }
}

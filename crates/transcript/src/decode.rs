//! UTF-8 that arrives in chunks, which may end in the middle of a character.

use std::{
    collections::VecDeque,
    io::{ErrorKind, Read},
};

use virgule_core::{error::Result, refuse};

/// The bytes to read at once: enough to keep every core busy, but few enough that a progress bar
/// moves.
const CHUNK: usize = 1 << 14;

/// Stands for a byte of a character that is split between two JSON strings. JSON allows it in a
/// string, and the members do not see it.
pub(super) const SPLIT_BYTE: char = '\u{7f}';

/// How whisper.cpp's JSON starts, apart from its spaces. It lists its model's tokens byte for byte,
/// even where a token ends in the middle of a character.
const WHISPER_CPP: &[u8] = b"{\"systeminfo\"";

/// Reads a byte stream as chunks of valid UTF-8, and refuses any other encoding.
pub struct Utf8Decoder<R> {
    input: R,
    /// The start of a character whose end has yet to come.
    unfinished: Vec<u8>,
    newlines: usize,
    /// The first bytes of the input that are not spaces.
    opening: Vec<u8>,
    /// The input's bytes behind each [`SPLIT_BYTE`] that has not been restored.
    split_bytes: VecDeque<u8>,
    is_idle: bool,
}

impl<R: Read> Utf8Decoder<R> {
    pub fn new(input: R) -> Self {
        let (unfinished, opening, split_bytes) = Default::default();
        Self { input, unfinished, newlines: 0, opening, split_bytes, is_idle: false }
    }

    /// Whether the last chunk was empty because the input had nothing to give just now.
    pub fn is_idle(&self) -> bool {
        self.is_idle
    }

    /// Whether `output` has bytes of split characters, which only [`Self::restore`] can write.
    pub fn has_split_bytes(&self, output: &str) -> bool {
        !self.split_bytes.is_empty() && output.contains(SPLIT_BYTE)
    }

    /// Puts the bytes of split characters back into the next part of the edited input.
    pub fn restore(&mut self, output: String) -> Vec<u8> {
        let mut bytes = output.into_bytes();
        for byte in bytes.iter_mut().filter(|byte| **byte == SPLIT_BYTE as u8) {
            *byte = self.split_bytes.pop_front().unwrap_or(*byte);
        }
        bytes
    }

    /// Overwrites the bytes that are no whole character, apart from those that may yet become one.
    fn mask_split_bytes(&mut self) {
        let mut masked = Vec::with_capacity(self.unfinished.len());
        for chunk in self.unfinished.utf8_chunks() {
            self.split_bytes.extend(chunk.valid().bytes().filter(|&byte| byte == SPLIT_BYTE as u8));
            masked.extend(chunk.valid().bytes());
            let is_cut_off =
                str::from_utf8(chunk.invalid()).is_err_and(|e| e.error_len().is_none());
            if is_cut_off && masked.len() + chunk.invalid().len() == self.unfinished.len() {
                masked.extend(chunk.invalid());
            } else {
                self.split_bytes.extend(chunk.invalid());
                masked.extend(chunk.invalid().iter().map(|_| SPLIT_BYTE as u8));
            }
        }
        self.unfinished = masked;
    }

    /// Returns the text that has arrived, without waiting for more, or `None` at the end of the
    /// input.
    pub fn next_chunk(&mut self) -> Result<Option<String>> {
        let mut buffer = [0; CHUNK];
        self.is_idle = false;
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
        self.unfinished.extend(&buffer[..count]);
        let filled = buffer[..count].iter().filter(|byte| !byte.is_ascii_whitespace());
        self.opening.extend(filled.take(WHISPER_CPP.len() - self.opening.len()));
        if self.opening == WHISPER_CPP {
            self.mask_split_bytes();
        }
        // Latin letters in UTF-16 are valid UTF-8, with a NUL beside each.
        if self.newlines == 0
            && matches!(
                self.unfinished[..],
                [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..]
            )
        {
            refuse!("line 1: this is UTF-16, not UTF-8; save the file as UTF-8");
        }
        let Some(chunk) = self.unfinished.utf8_chunks().next() else { return Ok(None) };
        let text = chunk.valid().to_string();
        self.newlines += text.matches('\n').count();
        self.unfinished.drain(..text.len());
        if str::from_utf8(&self.unfinished).is_err_and(|e| e.error_len().is_some() || count == 0) {
            refuse!(
                "line {}: the byte {:#04x} is not UTF-8; save the file as UTF-8, or convert it \
                 with `iconv -f ITS-ENCODING -t UTF-8`",
                self.newlines + 1,
                self.unfinished[0]
            );
        }
        Ok(Some(text))
    }
}

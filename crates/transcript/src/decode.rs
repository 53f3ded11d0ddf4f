//! UTF-8 that arrives in chunks, which may end in the middle of a character.

use std::io::{ErrorKind, Read};

use virgule_core::{error::Result, refuse};

/// The bytes to read at once: enough to keep every core busy, but few enough that a progress bar
/// moves.
const CHUNK: usize = 1 << 14;

/// Reads a byte stream as chunks of valid UTF-8, and refuses any other encoding.
pub struct Utf8Decoder<R> {
    input: R,
    /// The start of a character whose end has yet to come.
    unfinished: Vec<u8>,
    newlines: usize,
}

impl<R: Read> Utf8Decoder<R> {
    pub fn new(input: R) -> Self {
        Self { input, unfinished: Vec::new(), newlines: 0 }
    }

    /// Returns the text that has arrived, without waiting for more, or `None` at the end of the
    /// input.
    pub fn next_chunk(&mut self) -> Result<Option<String>> {
        let mut buffer = [0; CHUNK];
        let count = loop {
            match self.input.read(&mut buffer) {
                Ok(count) => break count,
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                Err(cause) => refuse!("cannot read it: {cause}"),
            }
        };
        self.unfinished.extend(&buffer[..count]);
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

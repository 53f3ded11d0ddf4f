//! Holds as much of a table in text as its next row needs.

use std::io::Read;

use virgule_core::{error::Result, refuse};
use virgule_transcript::ChunkReader;

/// The fewest bytes that are read at once. The header and the first rows are looked for in these.
const LEAST_BYTES: usize = 1 << 16;

const MAX_ROW_BYTES: usize = 128 << 20;

pub struct TableText<R> {
    pub(crate) reader: ChunkReader<R>,
    held: String,
    /// The number of bytes of `held` that have been taken.
    taken: usize,
    /// The number of the line that comes next.
    pub(crate) line: usize,
    pub(crate) has_ended: bool,
}

impl<R: Read> TableText<R> {
    /// `start` is the text that has come out of `reader` already.
    pub fn new(reader: ChunkReader<R>, start: String) -> Result<Self> {
        let mut text = Self { reader, held: start, taken: 0, line: 1, has_ended: false };
        text.read_more()?;
        Ok(text)
    }

    /// The text that has been read, but not taken.
    pub fn rest(&self) -> &str {
        &self.held[self.taken..]
    }

    /// Doubles the rest, so that a long row is parsed only a few times.
    pub(crate) fn read_more(&mut self) -> Result<()> {
        self.held.drain(..self.taken);
        self.taken = 0;
        if self.held.len() >= MAX_ROW_BYTES {
            refuse!("line {}: a row is at most 128 MiB; is a quote left open?", self.line);
        }
        let wanted = (2 * self.held.len()).clamp(LEAST_BYTES, MAX_ROW_BYTES);
        while self.held.len() < wanted && !self.has_ended {
            match self.reader.next_chunk()? {
                Some(chunk) => self.held += &chunk,
                None => self.has_ended = true,
            }
        }
        Ok(())
    }

    /// Takes whole lines, which have `length` bytes.
    pub(crate) fn take(&mut self, length: usize) -> &str {
        let lines = &self.held[self.taken..self.taken + length];
        self.taken += length;
        self.line += lines.matches('\n').count().max(lines.matches('\r').count());
        lines
    }
}

//! Cuts a file of any length, at sentence ends, into parts that fit in memory.

use std::io::Read;

use virgule_core::{error::Result, refuse};
use virgule_text::{is_line_break, is_stop};
use virgule_transcript::{ChunkReader, range_in};

use crate::reader::{InputFormat, conllu, iwslt};

/// The most text that is buffered at once.
const MAX_BYTES: usize = 128 << 20;

pub(super) struct DocumentSplitter<R> {
    decoder: ChunkReader<R>,
    held: String,
    /// The number of tokens in `held`. It may be a slight overestimate.
    tokens: usize,
    lines_before: usize,
    has_ended: bool,
    has_given: bool,
}

impl<R: Read> DocumentSplitter<R> {
    pub(super) fn new(decoder: ChunkReader<R>) -> Result<Self> {
        let mut splitter = Self {
            decoder,
            held: String::new(),
            tokens: 0,
            lines_before: 0,
            has_ended: false,
            has_given: false,
        };
        while splitter.held.len() < InputFormat::START_BYTES && !splitter.has_ended {
            splitter.read_chunk()?;
        }
        Ok(splitter)
    }

    pub(super) fn start(&self) -> &str {
        &self.held
    }

    /// The reader and the start, for a file that turns out not to be running text.
    pub(super) fn into_parts(self) -> (ChunkReader<R>, String) {
        (self.decoder, self.held)
    }

    /// Returns the next document and the number of lines before it. If the format can be cut, the
    /// document has at most `words` words.
    pub(super) fn next(
        &mut self,
        format: InputFormat,
        words: usize,
    ) -> Result<Option<(String, usize)>> {
        let most = match format {
            _ if !format.can_be_cut() => usize::MAX,
            InputFormat::Iwslt => 2 * words,
            InputFormat::Conllu => conllu::COLUMNS * words,
            _ => words,
        };
        let end = loop {
            if self.tokens > most {
                match self.held.split_whitespace().nth(most) {
                    Some(token) => {
                        break last_end(&self.held[..range_in(&self.held, token).start], format);
                    }
                    None => self.tokens = most,
                }
            } else if self.has_ended {
                break self.held.len();
            } else {
                self.read_chunk()?;
            }
        };
        if self.has_ended && self.has_given && self.held.trim().is_empty() {
            return Ok(None);
        }
        let rest = self.held.split_off(end);
        let document = std::mem::replace(&mut self.held, rest);
        let lines_before = self.lines_before;
        self.tokens = self.held.split_whitespace().count();
        self.lines_before += document.matches('\n').count();
        self.has_given = true;
        Ok(Some((document, lines_before)))
    }

    fn read_chunk(&mut self) -> Result<()> {
        match self.decoder.next_chunk()? {
            Some(chunk) => {
                self.tokens += chunk.split_whitespace().count();
                self.held += &chunk;
            }
            None => self.has_ended = true,
        }
        if self.held.len() > MAX_BYTES {
            refuse!("a document is at most 128 MiB; split the file");
        }
        Ok(())
    }
}

/// Finds the best place to cut in the second half of `text`, which ends between two tokens.
fn last_end(text: &str, format: InputFormat) -> usize {
    let after = |part: &str| range_in(text, part).end;
    let lines = || {
        let whole =
            text.split_inclusive(is_line_break).rev().filter(|line| line.ends_with(is_line_break));
        whole.take_while(|line| after(line) > text.len() / 2)
    };
    // A short word before a stop may be an abbreviation.
    let is_last_word = |token: &&str| {
        let token = token.trim_end_matches(['"', '\'', '”', '’', '»', ')']);
        token.ends_with(is_stop) && token.trim_end_matches(is_stop).len() > 4
    };
    let is_half_of_crlf =
        |line: &str| text[..range_in(text, line).start].ends_with('\r') && line == "\n";
    let ends_sentence = |line: &&str| match format {
        InputFormat::Iwslt => iwslt::ends_sentence(line),
        InputFormat::Conllu => line.trim().is_empty() && !is_half_of_crlf(line),
        InputFormat::Lines => true,
        _ => line.split_whitespace().next_back().is_some_and(|token| is_last_word(&token)),
    };
    let in_a_line = || {
        let mut tokens =
            text.split_whitespace().rev().take_while(|token| after(token) > text.len() / 2);
        if matches!(format, InputFormat::Iwslt | InputFormat::Conllu) {
            None
        } else {
            tokens.find(is_last_word)
        }
    };
    let any_line = || lines().next();
    lines().find(ends_sentence).or_else(in_a_line).or_else(any_line).map_or(text.len(), after)
}

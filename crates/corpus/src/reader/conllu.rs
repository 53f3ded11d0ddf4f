//! Reads CoNLL-U, the format of the Universal Dependencies treebanks.
//!
//! A sentence has a line of ten columns for each syntactic word, and a blank line after it. A token
//! such as `zum` has a line with a range such as `3-4`, before the lines of the words that it stands
//! for. A line with a number such as `5.1` is a word that was never written.

use virgule_core::{error::Result, refuse};

use super::{
    labelling::{LineEnds, Reader},
    offsets::Rewritten,
    row::Row,
};
use crate::document::quote;

pub(crate) const COLUMNS: usize = 10;

/// Whether the first line of `text` that is no comment is the first word of a sentence.
pub(super) fn is_start(text: &str) -> bool {
    let mut lines = text.lines().map(tidy);
    lines.find(|line| !line.is_empty() && !line.starts_with('#')).is_some_and(|line| {
        line.split('\t').count() == COLUMNS && line.split(['\t', '-']).next() == Some("1")
    })
}

impl Reader<'_> {
    pub(super) fn conllu(&mut self, source: &str, lines_before: usize) -> Result<Vec<Row>> {
        let sentences = sentences(source, lines_before)?;
        let mut rows = self.prose(&sentences.text, LineEnds::Sentences)?;
        for row in &mut rows {
            row.offset = sentences.source_of(row.offset);
        }
        Ok(rows)
    }
}

/// Writes the tokens as text, with a sentence on each line.
fn sentences(source: &str, lines_before: usize) -> Result<Rewritten> {
    let mut sentences = Rewritten::default();
    let mut words = 0;
    // The number of the sentence's last word that a token has been written for.
    let mut written = 0;
    for (line, number) in source.lines().map(tidy).zip(lines_before + 1..) {
        if line.is_empty() && written > 0 {
            sentences.text.push('\n');
            words = 0;
            written = 0;
        }
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let cells: Vec<_> = line.split('\t').collect();
        let last_word = cells[0].rsplit(['-', '.']).next().and_then(|id| id.parse::<u32>().ok());
        let (Some(last_word), COLUMNS) = (last_word, cells.len()) else {
            refuse!(
                "line {number}: {} is no line of CoNLL-U; give it a word's number and nine more \
                 columns, separated by tabs",
                quote(line)
            );
        };
        if cells[0].contains('.') {
            continue;
        }
        if !cells[0].contains('-') {
            words += 1;
            if last_word != words {
                refuse!("line {number}: word {words} is due; put a blank line after each sentence");
            }
        }
        if last_word <= written {
            continue;
        }
        written = last_word;
        sentences.start_part(source, line);
        sentences.text += cells[1];
        if !cells[COLUMNS - 1].split('|').any(|note| note == "SpaceAfter=No") {
            sentences.text.push(' ');
        }
    }
    Ok(sentences)
}

fn tidy(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim_ascii()
}

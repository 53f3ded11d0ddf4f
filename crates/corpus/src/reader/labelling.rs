//! Labels each word of running text with the marks around it.

use virgule_core::error::Result;
use virgule_text::{
    Label, Language, MarkSet, TextKind, TextPiece, WordSpan, is_line_break, is_mark, split,
};

use super::{
    drops::{DropCounts, DropReason},
    gaps::{Gap, count_symbols, mark_before},
    row::Row,
    spacing::spaced,
    stops::settle_stops,
};

/// A text has one sentence per line if this many lines in ten end in a mark.
const NEARLY_ALL: usize = 9;

/// Turns the text of one language into gold rows, and counts what it leaves out.
pub(crate) struct Reader<'a> {
    pub language: &'a Language,
    pub marks: &'a MarkSet,
    pub drops: DropCounts,
}

/// What the end of a line means.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LineEnds {
    /// It ends a sentence, and nothing else does.
    Sentences,
    /// It ends a sentence if nearly all the lines end in a mark.
    Unknown,
    Nothing,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(language: &'a Language, marks: &'a MarkSet) -> Self {
        Self { language, marks, drops: DropCounts::default() }
    }

    pub(super) fn label(
        &mut self,
        text: &str,
        kind: TextKind,
        line_ends: LineEnds,
    ) -> Result<Vec<Row>> {
        let marks = self.marks;
        let spaced = spaced(text, self.language);
        let pieces = split(&spaced.text, self.language, kind)?;
        let words = words_of(&pieces);
        let by_line = line_ends == LineEnds::Sentences
            || (line_ends == LineEnds::Unknown && has_a_sentence_a_line(&words));
        let has_capitals = text.contains(char::is_uppercase);

        let mut rows = Vec::with_capacity(words.len());
        for (index, &(piece, word)) in words.iter().enumerate() {
            let before = &piece.text[..word.range.start];
            let after = &piece.text[word.range.end..];
            let next = words.get(index + 1).map_or("", |(next, _)| next.spelling());
            let next_is_small = next.starts_with(char::is_lowercase);
            let Gap { written, opens_turn } = Gap::read(piece, word, next, marks);
            let mark = written.map(|symbol| match symbol {
                // The exclamation in `Ah! je vois` is no full stop.
                '!' if has_capitals && next_is_small && marks.find("!").is_none() => {
                    marks.nearest(',')
                }
                _ => marks.nearest(symbol),
            });
            let is_stop = match mark {
                Some(mark) => is_stop(mark, written, marks),
                None => kind == TextKind::Prose && has_blank_line(after),
            };
            let may_open = !next_is_small || (!has_capitals && !by_line);
            let is_other = |c: char| c.is_ascii_punctuation() && !is_mark(c);
            let mut row = Row {
                word: word.normal.clone(),
                spelling: piece.spelling().into(),
                offset: spaced.source_of(piece.start + word.range.start),
                mark: mark.unwrap_or(Label::NONE),
                written_mark: written,
                has_other_punctuation: before.contains(is_other)
                    || after.contains(is_other)
                    || word.normal.chars().all(is_other),
                changes_speaker: index > 0 && !words[index - 1].0.turns.is_empty(),
                ..Row::default()
            };
            if index + 1 == words.len()
                || (by_line && after.contains(is_line_break))
                || opens_turn
                || !piece.turns.is_empty()
                || (is_stop && may_open && line_ends != LineEnds::Sentences)
            {
                row.ends_sentence = true;
                row.mark = mark.unwrap_or(marks.stop());
            }
            rows.push(row);
        }
        settle_stops(&mut rows, &words, self.language, marks);
        self.read_openings(&spaced.text, &words, &mut rows);
        for piece in &pieces {
            let rest = &piece.text[piece.word.as_ref().map_or(0, |word| word.range.end)..];
            let unspoken =
                rest.split_whitespace().filter(|token| token.contains(char::is_alphanumeric));
            self.drops.add(DropReason::Aside, unspoken.count() as u64);
        }
        Ok(rows)
    }

    /// Labels the marks before the words, and counts the symbols that no label holds.
    fn read_openings(&mut self, text: &str, words: &[(&TextPiece, &WordSpan)], rows: &mut [Row]) {
        let mut end = 0;
        let mut has_mark = false;
        for (row, (piece, word)) in rows.iter_mut().zip(words) {
            let gap = &text[end..piece.start + word.range.start];
            if self.language.has_opening_marks() {
                row.mark_before = mark_before(gap, self.marks);
            }
            let labels = u64::from(has_mark) + u64::from(row.mark_before != Label::NONE);
            self.drops.add(DropReason::Symbol, count_symbols(gap).saturating_sub(labels));
            end = piece.start + word.range.end;
            has_mark = !word.marks.is_empty();
        }
        self.drops
            .add(DropReason::Symbol, count_symbols(&text[end..]).saturating_sub(has_mark.into()));
    }
}

/// Whether `mark` ends a sentence. A semicolon that is only read as a stop ends none.
pub(super) fn is_stop(mark: Label, written: Option<char>, marks: &MarkSet) -> bool {
    marks.ends_sentence(mark) && (written != Some(';') || marks.find(";").is_some())
}

pub(super) fn words_of(pieces: &[TextPiece]) -> Vec<(&TextPiece, &WordSpan)> {
    pieces.iter().filter_map(|piece| Some((piece, piece.word.as_ref()?))).collect()
}

pub(super) fn has_a_sentence_a_line(words: &[(&TextPiece, &WordSpan)]) -> bool {
    let line_ends = words.iter().filter(|(piece, _)| piece.text.contains(is_line_break));
    let closed = line_ends
        .clone()
        .filter(|(piece, word)| !word.marks.is_empty() || piece.spelling().ends_with('.'));
    let lines = line_ends.count();
    lines > 0 && closed.count() * 10 >= lines * NEARLY_ALL
}

fn has_blank_line(gap: &str) -> bool {
    gap.matches('\n').count().max(gap.matches('\r').count()) > 1
}

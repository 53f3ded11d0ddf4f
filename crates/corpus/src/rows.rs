//! Converts ordinary punctuated text into the task's rows.

use std::ops::Range;

use virgule_core::error::Result;
use virgule_text::{
    Case, Label, Language, MarkSet, TextKind, TextPiece, WordSpan, copy_capitals, is_line_break,
    is_mark, split,
};

use super::{
    Document,
    dialogue::{Gap, count_symbols, mark_before},
    stops::settle_stops,
};

/// A text has one sentence per line if this many lines in ten end in a mark.
const NEARLY_ALL: usize = 9;

#[derive(Default)]
pub(super) struct LabelledWord {
    /// The normalised word, as a model sees it.
    pub word: String,
    /// The word as it was written, with its capitals.
    pub spelling: String,
    pub mark: Label,
    /// The mark whose opening form comes before the word.
    pub mark_before: Label,
    /// The mark as it was written. A word that has none still gets a stop if it ends a sentence.
    pub written_mark: Option<char>,
    pub ends_sentence: bool,
    /// Whether the word is, or is next to, ASCII punctuation that is not a mark.
    pub has_other_punctuation: bool,
    /// When the word starts and ends, in seconds, if the source times its words.
    pub time: Option<Range<f64>>,
    pub changes_speaker: bool,
}

#[derive(Default)]
pub(super) struct LabelledWords {
    pub rows: Vec<LabelledWord>,
    /// Where in the text each row's word starts.
    pub offsets: Vec<usize>,
    /// The number of unspoken words: those in cues such as `[applause]`, tags and speakers' labels.
    pub asides: u64,
    /// The number of quotes, brackets and marks that no label stands for.
    pub symbols: u64,
}

/// How a text is written.
#[derive(Clone, Copy)]
pub(super) struct TextStyle<'a> {
    pub language: &'a Language,
    pub marks: &'a MarkSet,
    pub text_kind: TextKind,
    /// Whether each line is a sentence. With `None`, this is detected from the text.
    pub by_line: Option<bool>,
    /// Whether `corpus prepare` has tidied the text. Its dialogue is then read too. A corpus's own
    /// text is read more plainly, because the rows of finished runs were made from it that way.
    pub is_tidied: bool,
}

impl TextStyle<'_> {
    /// Labels each word with the mark after it.
    pub(super) fn rows(self, text: &str) -> Result<LabelledWords> {
        let pieces = split(text, self.language, self.text_kind)?;
        let words: Vec<_> =
            pieces.iter().filter_map(|piece| Some((piece, piece.word.as_ref()?))).collect();
        let by_line = self.by_line.unwrap_or_else(|| has_a_sentence_a_line(&words));
        let has_capitals = text.contains(char::is_uppercase);
        let row = |(index, &(piece, word)): (usize, &(&TextPiece, &WordSpan))| {
            let (before, after) = (&piece.text[..word.range.start], &piece.text[word.range.end..]);
            let next = words.get(index + 1).map_or("", |(next, _)| next.spelling());
            let Gap { written, opens_turn } = self.gap(piece, word, next);
            let goes_on = self.is_tidied && has_capitals && next.starts_with(char::is_lowercase);
            let mark = written.map(|symbol| match symbol {
                // The exclamation in `Ah! je vois` is no full stop.
                '!' if goes_on && self.marks.find("!").is_none() => self.marks.nearest(','),
                _ => self.marks.nearest(symbol),
            });
            let is_stop = mark.is_some_and(|mark| self.marks.ends_sentence(mark));
            let ends_sentence = words.get(index + 1).is_none_or(|(next, _)| {
                let may_open =
                    !next.spelling().starts_with(char::is_lowercase) || (!has_capitals && !by_line);
                // A semicolon that is read as a stop ends no sentence.
                let is_stop = is_stop && (written != Some(';') || self.marks.find(";").is_some());
                let is_break =
                    || has_blank_line(after) && self.text_kind == TextKind::Prose && mark.is_none();
                (by_line && after.contains(is_line_break))
                    || opens_turn
                    || !piece.turns.is_empty()
                    || (may_open && self.by_line != Some(true) && (is_stop || is_break()))
            });
            let is_other = |c: char| c.is_ascii_punctuation() && !is_mark(c);
            LabelledWord {
                word: word.normal.clone(),
                spelling: piece.spelling().into(),
                mark: mark.unwrap_or(if ends_sentence { self.marks.stop() } else { Label::NONE }),
                mark_before: Label::NONE,
                written_mark: written,
                ends_sentence,
                has_other_punctuation: before.contains(is_other)
                    || after.contains(is_other)
                    || word.normal.chars().all(is_other),
                time: None,
                changes_speaker: words[..index].last().is_some_and(|own| !own.0.turns.is_empty()),
            }
        };
        let unspoken = |piece: &TextPiece| {
            let rest = &piece.text[piece.word.as_ref().map_or(0, |word| word.range.end)..];
            rest.split_whitespace().filter(|token| token.contains(char::is_alphanumeric)).count()
                as u64
        };
        let mut rows: Vec<_> = words.iter().enumerate().map(row).collect();
        if self.text_kind != TextKind::Transcript {
            settle_stops(&mut rows, &words, self.language, self.marks);
        }
        let symbols = if self.is_tidied { self.read_openings(text, &words, &mut rows) } else { 0 };
        let offsets = words.iter().map(|(piece, word)| piece.start + word.range.start).collect();
        Ok(LabelledWords { rows, offsets, asides: pieces.iter().map(unspoken).sum(), symbols })
    }

    fn gap(self, piece: &TextPiece, word: &WordSpan, next: &str) -> Gap {
        let written = word.marks.iter().flat_map(|mark| {
            let symbols = piece.text[mark.range.clone()].char_indices();
            symbols.map(|(at, symbol)| (mark.range.start + at - word.range.end, symbol))
        });
        let mut written = written.filter(|(_, symbol)| !symbol.is_whitespace());
        if self.is_tidied {
            Gap::read(&piece.text[word.range.end..], written, next)
        } else {
            Gap { written: written.next().map(|(_, symbol)| symbol), opens_turn: false }
        }
    }

    /// Labels the marks before the words, and returns the number of symbols that no label holds.
    fn read_openings(
        self,
        text: &str,
        words: &[(&TextPiece, &WordSpan)],
        rows: &mut [LabelledWord],
    ) -> u64 {
        let (mut symbols, mut end, mut has_mark) = (0, 0, false);
        for (row, (piece, word)) in rows.iter_mut().zip(words) {
            let gap = &text[end..piece.start + word.range.start];
            if self.language.has_opening_marks() {
                row.mark_before = mark_before(gap, self.marks);
            }
            let labels = u64::from(has_mark) + u64::from(row.mark_before != Label::NONE);
            symbols += count_symbols(gap).saturating_sub(labels);
            (end, has_mark) = (piece.start + word.range.end, !word.marks.is_empty());
        }
        symbols + count_symbols(&text[end..]).saturating_sub(has_mark.into())
    }
}

/// Makes the last of `rows` end a sentence, and gives it a full stop if it has no mark.
pub(super) fn close(rows: &mut [LabelledWord], marks: &MarkSet) {
    if let Some(last) = rows.last_mut() {
        last.ends_sentence = true;
        last.mark = if last.mark == Label::NONE { marks.stop() } else { last.mark };
    }
}

fn has_a_sentence_a_line(words: &[(&TextPiece, &WordSpan)]) -> bool {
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

impl Document {
    /// Like [`Self::of_rows`], with the marks before the words if `language` has such marks. Text
    /// whose writer closed questions and never opened one says nothing about them.
    pub(super) fn of_prepared_rows(
        rows: &[LabelledWord],
        language: &Language,
        marks: &MarkSet,
    ) -> Self {
        let mut document = Self::of_rows(rows);
        let has_pairs = rows.iter().any(|row| marks.opening_form(row.mark).is_some());
        let opens_any = rows.iter().any(|row| row.mark_before != Label::NONE);
        if language.has_opening_marks() && (opens_any || !has_pairs) {
            document.marks_before = rows.iter().map(|row| row.mark_before).collect();
        }
        document
    }

    pub(super) fn of_rows(rows: &[LabelledWord]) -> Self {
        let (mut document, mut opens_sentence) = (Self::default(), true);
        for row in rows {
            document.words.push(&row.word);
            document.ends.push(row.ends_sentence);
            document.marks.push(row.mark);
            // The capital that starts a sentence says nothing about the word's own case.
            let case = (!opens_sentence).then(|| Case::of(&row.spelling));
            if let Some(case) = case.filter(|_| row.spelling.contains(char::is_uppercase))
                && let Some(spelling) = copy_capitals(&row.word, &row.spelling)
                && spelling != case.apply(&row.word)
            {
                document.irregular_spellings.insert(document.cases.len(), spelling);
            }
            document.cases.push(case);
            opens_sentence = row.ends_sentence;
        }
        // Lower-cased text, like much that is prepared for speech recognisers, gives no case
        // labels.
        if !rows.iter().any(|row| row.spelling.contains(char::is_uppercase)) {
            document.cases.clear();
        }
        document
    }
}

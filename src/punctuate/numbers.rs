//! Writes spoken numbers as digits, and joins their words into one.

use std::{borrow::Cow, mem};

use text2num::{Occurence, Token, find_numbers, get_interpreter_for};
use virgule_core::{
    error::Result,
    message::Setting,
    refuse,
    text::{Language, is_line_break},
};
use virgule_transcript::{Edit, splice};

use super::pipeline::FinishedPiece;

/// A smaller number stays a word where it stands alone, as in `no one` and `the first time`.
const SMALLEST_ALONE: f64 = 10.;

/// A word for this much or more stays a word at the end of a number, as in `250 million`.
const LARGE_SCALE: f64 = 1e6;

/// The most words that are held back, so that endless counting still flows through.
const MAX_HELD: usize = 256;

pub(super) struct NumberWriter {
    /// Whether the output keeps the source's lines, so that no word may move to another.
    keeps_lines: bool,
    /// The words since the first that may be part of a number, each with its value if it has one.
    held: Vec<(FinishedPiece, Option<f64>)>,
}

struct NumberToken<'a> {
    text: &'a str,
    is_excluded: bool,
}

impl Token for NumberToken<'_> {
    fn text(&self) -> Cow<'_, str> {
        self.text.into()
    }

    fn text_lowercase(&self) -> Cow<'_, str> {
        self.text.into()
    }

    fn not_a_number_part(&self) -> bool {
        self.is_excluded
    }
}

impl NumberWriter {
    pub(super) fn new(keeps_lines: bool) -> Self {
        Self { keeps_lines, held: Vec::new() }
    }

    /// Takes the next piece, and adds to `out` the pieces that no later word can change.
    pub(super) fn push(
        &mut self,
        finished: FinishedPiece,
        language: &Language,
        out: &mut Vec<FinishedPiece>,
    ) -> Result<()> {
        let code = language.to_string();
        let Some(interpreter) = get_interpreter_for(&code) else {
            refuse!(Setting::Language =>
                "digits can be written for da, de, en, es, fr, it, nl and pt; name the language"
            );
        };
        let FinishedPiece { piece, word_edit, .. } = &finished;
        let token = NumberToken { text: normal(&finished), is_excluded: false };
        let value = find_numbers([token].into_iter(), &interpreter, 0.).pop().map(|it| it.value);
        let is_joinable = piece.word.as_ref().is_some_and(|word| {
            let is_bare = piece.text[word.range.end..].trim().is_empty() && piece.turns.is_empty();
            is_bare && !piece.ends_context()
        }) && word_edit
            .as_ref()
            .is_some_and(|word_edit| !word_edit.ends_sentence);
        // One word that has no value, such as `and` or `point`, may link two that have.
        let may_go_on = value.is_some() || self.held.last().is_some_and(|(_, it)| it.is_some());
        self.held.push((finished, value));
        if !may_go_on && self.held.len() == 1 {
            out.extend(self.held.pop().map(|(finished, _)| finished));
        } else if !(is_joinable && may_go_on) || self.held.len() == MAX_HELD {
            self.release(&interpreter, code == "en", out);
        }
        Ok(())
    }

    fn release(
        &mut self,
        interpreter: &text2num::Language,
        is_english: bool,
        out: &mut Vec<FinishedPiece>,
    ) {
        let held = mem::take(&mut self.held);
        let find = |excluded: &[usize]| {
            let tokens = held.iter().enumerate().map(|(index, (finished, _))| NumberToken {
                text: normal(finished),
                is_excluded: excluded.contains(&index),
            });
            find_numbers(tokens, interpreter, SMALLEST_ALONE)
        };
        let final_scale = |number: Occurence| {
            let is_large = |&index: &usize| held[index].1.is_some_and(|it| it >= LARGE_SCALE);
            (number.start..number.end).find(is_large).filter(|index| index + 1 == number.end)
        };
        let scales: Vec<_> = find(&[]).into_iter().filter_map(final_scale).collect();
        let mut numbers = find(&scales);
        if is_english {
            // The `a` of `a hundred and ten` has gone by, and `a 110` would be wrong.
            numbers.retain(|it| {
                !["hundred", "thousand", "million", "billion"].contains(&normal(&held[it.start].0))
            });
            numbers.dedup_by(join_year);
        }
        numbers.retain(|number| {
            let words = &held[number.start..number.end];
            let is_wrapped = |(it, _): &(FinishedPiece, _)| it.piece.text.contains(is_line_break);
            let is_quoted = |(it, _): &(FinishedPiece, _)| {
                it.piece.word.as_ref().is_none_or(|word| word.range.start > 0)
            };
            !(words[1..].iter().any(is_quoted)
                || (self.keeps_lines && words[..words.len() - 1].iter().any(is_wrapped)))
        });

        let (mut pieces, mut taken) = (held.into_iter().map(|(finished, _)| finished), 0);
        for Occurence { start, end, text, .. } in numbers {
            out.extend(pieces.by_ref().take(start - taken));
            let joined = pieces.by_ref().take(end - start).reduce(join);
            out.extend(joined.map(|joined| with_digits(joined, text)));
            taken = end;
        }
        out.extend(pieces);
    }
}

fn normal(finished: &FinishedPiece) -> &str {
    finished.piece.word.as_ref().map_or("", |word| &word.normal)
}

/// Joins `nineteen` and `eighty four` into a year, and returns whether it did.
fn join_year(second: &mut Occurence, first: &mut Occurence) -> bool {
    let limit = match first.text.as_str() {
        "19" => 100.,
        "20" => 30.,
        _ => return false,
    };
    let is_year = first.end == second.start
        && second.text.len() == 2
        && !second.is_ordinal
        && second.value < limit;
    if is_year {
        first.text += &second.text;
        first.end = second.end;
    }
    is_year
}

/// Makes one piece of two. It has the second one's vote and the edits after its word.
fn join(first: FinishedPiece, mut second: FinishedPiece) -> FinishedPiece {
    let shift = first.piece.text.len();
    let moved =
        |range: &mut std::ops::Range<usize>| *range = range.start + shift..range.end + shift;
    let piece = &mut second.piece;
    piece.start = first.piece.start;
    piece.text.insert_str(0, &first.piece.text);
    piece.turns.iter_mut().for_each(|turn| *turn += shift);
    piece.repeated_labels.iter_mut().for_each(moved);
    if let (Some(word), Some(opening)) = (&mut piece.word, &first.piece.word) {
        word.range = opening.range.start..word.range.end + shift;
        word.slot += shift;
        word.marks.iter_mut().for_each(|mark| moved(&mut mark.range));
    }
    second.edits.iter_mut().for_each(|edit| moved(&mut edit.range));
    second
}

/// Replaces the piece's word with `digits`. One edit holds the digits and the mark after them, so
/// that both go into the same row or list item of the source.
fn with_digits(mut finished: FinishedPiece, digits: String) -> FinishedPiece {
    let Some(word) = &finished.piece.word else { return finished };
    let (range, slot) = (word.range.clone(), word.slot);
    let after = mem::take(&mut finished.edits).into_iter().filter(|it| it.range.start >= range.end);
    let (attached, rest): (Vec<_>, Vec<_>) = after.partition(|edit| edit.range.end <= slot);
    let tail = &splice(&finished.piece.text[..slot], &attached)[range.end..];
    // The stop of a German ordinal also ends a sentence.
    let tail = tail.strip_prefix('.').filter(|_| digits.ends_with('.')).unwrap_or(tail);
    finished.edits.push(Edit::new(range.start..slot, digits + tail));
    finished.edits.extend(rest);
    finished
}

//! Writes spoken numbers as digits, and joins their words into one.

use std::{borrow::Cow, collections::VecDeque, mem};

use text2num::{Occurence, Token, find_numbers, get_interpreter_for};
use virgule_text::revise::{RewriteKind, Rewriting};
use virgule_text::{Language, NumberWords, TextPiece, is_line_break};
use virgule_transcript::{Edit, splice};

use super::finished_piece::FinishedPiece;

/// A smaller number stays a word where it stands alone, as in `no one` and `the first time`.
const SMALLEST_ALONE: f64 = 10.;

/// A word for this much or more stays a word at the end of a number, as in `250 million`.
const LARGE_SCALE: f64 = 1e6;

/// The most words that are held back, so that endless counting still flows through.
const MAX_HELD: usize = 256;

/// The words that tell whether a number goes on: a word, a link such as `and`, and one more.
pub(crate) const NUMBER_HORIZON: usize = 3;

/// What to say of a language whose numbers cannot be read.
pub(crate) const DIGIT_LANGUAGES: &str =
    "digits can be written for da, de, en, es, fr, it, nl and pt";

pub(crate) fn has_digits(language: &Language) -> bool {
    NumberReader::new(language).is_some()
}

pub(crate) struct NumberWriter {
    /// Whether the output keeps the source's lines, so that no word may move to another.
    keeps_lines: bool,
    /// The words since the first that may be part of a number.
    held: Vec<HeldWord>,
    /// The words so far of the number that the next word to be decided carries on.
    opening: Vec<String>,
}

struct HeldWord {
    finished: FinishedPiece,
    value: Option<f64>,
}

/// Reads the number words of one language.
struct NumberReader<'a> {
    interpreter: text2num::Language,
    words: &'a NumberWords,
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
    pub(crate) fn new(keeps_lines: bool) -> Self {
        Self { keeps_lines, held: Vec::new(), opening: Vec::new() }
    }

    /// Whether the next word to be decided may be part of a number.
    pub(crate) fn may_be_number(&self, word: &str, language: &Language) -> bool {
        !self.opening.is_empty()
            || NumberReader::new(language).is_some_and(|reader| reader.value(word).is_some())
    }

    /// Whether a number goes on after the first of `pieces`, so that no mark may follow its word.
    /// It must be asked once about every word, in order.
    pub(crate) fn goes_on(&mut self, pieces: &VecDeque<TextPiece>, language: &Language) -> bool {
        let mut opening = mem::take(&mut self.opening);
        let Some(reader) = NumberReader::new(language) else { return false };
        let mut words = Vec::new();
        for piece in pieces.iter().take(NUMBER_HORIZON) {
            words.extend(piece.word.as_ref().map(|word| word.normal.as_str()));
            if !is_bare(piece) {
                break;
            }
        }
        let [word, next, ..] = words[..] else { return false };
        if (opening.is_empty() && reader.value(word).is_none()) || reader.is_plural(word) {
            return false;
        }
        let is_one_number = |count: usize| {
            let all = opening.iter().map(String::as_str).chain(words[..count].iter().copied());
            let tokens = all.map(|text| NumberToken { text, is_excluded: false });
            let first = find_numbers(tokens, &reader.interpreter, 0.).into_iter().next();
            first.is_some_and(|number| number.start == 0 && number.end == opening.len() + count)
        };
        if opening.len() < MAX_HELD && (2..=words.len()).any(is_one_number) {
            opening.push(word.into());
            self.opening = opening;
            return true;
        }
        // The second half of a year, and the scale after a decimal, are read as separate numbers.
        reader.value(next).is_some_and(|next| {
            let is_year = opening.is_empty()
                && reader
                    .year_limit(reader.value(word))
                    .is_some_and(|limit| (10. ..limit).contains(&next));
            is_year || (next >= LARGE_SCALE && !opening.is_empty())
        })
    }

    /// Takes the next piece, and adds to `out` the pieces that no later word can change.
    pub(crate) fn push(
        &mut self,
        finished: FinishedPiece,
        language: &Language,
        out: &mut Vec<FinishedPiece>,
    ) {
        let Some(reader) = NumberReader::new(language) else {
            return out.push(finished);
        };
        let FinishedPiece { piece, word_edit, .. } = &finished;
        let value = reader.value(normal(&finished));
        let is_joinable =
            is_bare(piece) && word_edit.as_ref().is_some_and(|word_edit| !word_edit.ends_sentence);
        // One word that has no value, such as `and` or `point`, may link two that have.
        let may_go_on =
            value.is_some() || self.held.last().is_some_and(|word| word.value.is_some());
        self.held.push(HeldWord { finished, value });
        if !may_go_on && self.held.len() == 1 {
            out.extend(self.held.pop().map(|word| word.finished));
        } else if !(is_joinable && may_go_on) || self.held.len() == MAX_HELD {
            self.release(&reader, out);
        }
    }

    fn release(&mut self, reader: &NumberReader, out: &mut Vec<FinishedPiece>) {
        let held = mem::take(&mut self.held);
        let text = |index: usize| normal(&held[index].finished);
        let value = |index: Option<usize>| held.get(index?)?.value;
        let is_large = |index: usize| value(Some(index)).is_some_and(|value| value >= LARGE_SCALE);
        let find = |excluded: &[usize]| {
            let tokens = (0..held.len()).map(|index| NumberToken {
                text: text(index),
                is_excluded: excluded.contains(&index),
            });
            find_numbers(tokens, &reader.interpreter, SMALLEST_ALONE)
        };
        let final_scale = |number: Occurence| {
            (number.start..number.end)
                .find(|&index| is_large(index))
                .filter(|index| index + 1 == number.end)
        };
        let scales: Vec<_> = find(&[]).into_iter().filter_map(final_scale).collect();
        let mut numbers = find(&scales);
        // The `a` of `a hundred and ten` has gone by, and `a 110` would be wrong.
        numbers.retain(|number| !reader.words.scales.contains(text(number.start)));
        numbers.dedup_by(|second, first| reader.join_year(first, second));
        numbers.retain(|number| {
            !(number.start..number.end).any(|index| reader.is_plural(text(index)))
        });
        // Number words that stand together and are not one number may be a time, a decade or a
        // code, so all of them stay words. An ordinal ends a number beyond doubt.
        let is_link = |index: usize| index < held.len() && reader.words.links.contains(text(index));
        let is_ordinal =
            |index: usize| reader.read(text(index)).is_some_and(|number| number.is_ordinal);
        numbers.retain(|number| {
            let mut before = number.start.checked_sub(1);
            if before.is_some_and(is_link) {
                before = number.start.checked_sub(2);
            }
            let mut after = number.end + usize::from(is_large(number.end));
            after += usize::from(is_link(after));
            (value(before).is_none() || before.is_some_and(is_ordinal))
                && (value(Some(after)).is_none() || number.is_ordinal)
        });
        numbers.retain(|number| {
            let words = &held[number.start..number.end];
            let is_wrapped = |held: &HeldWord| held.finished.piece.text.contains(is_line_break);
            let is_quoted = |held: &HeldWord| {
                held.finished.piece.word.as_ref().is_none_or(|word| word.range.start > 0)
            };
            !(words[1..].iter().any(is_quoted)
                || (self.keeps_lines && words[..words.len() - 1].iter().any(is_wrapped)))
        });

        let mut pieces = held.into_iter().map(|word| word.finished);
        let mut taken = 0;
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

/// Whether only spaces stand between the piece's word and a next word of the same speaker.
fn is_bare(piece: &TextPiece) -> bool {
    piece.word.as_ref().is_some_and(|word| piece.text[word.range.end..].trim().is_empty())
        && piece.turns.is_empty()
        && !piece.ends_context()
}

impl<'a> NumberReader<'a> {
    fn new(language: &'a Language) -> Option<Self> {
        Some(Self { interpreter: get_interpreter_for(language.code())?, words: &language.numbers })
    }

    fn read(&self, text: &str) -> Option<Occurence> {
        find_numbers([NumberToken { text, is_excluded: false }].into_iter(), &self.interpreter, 0.)
            .pop()
    }

    /// The value of a number word. A plural such as `eighties` has that of its singular.
    fn value(&self, word: &str) -> Option<f64> {
        let of_singular = |(plural, singular): &(&str, &str)| {
            self.read(&format!("{}{singular}", word.strip_suffix(plural)?))
        };
        let number =
            self.read(word).or_else(|| self.words.plural_endings.iter().find_map(of_singular));
        Some(number?.value)
    }

    fn is_plural(&self, word: &str) -> bool {
        self.words.plural_letter.is_some_and(|letter| word.ends_with(letter))
    }

    /// What the second half of a year is less than, if `century` can be its first half.
    fn year_limit(&self, century: Option<f64>) -> Option<f64> {
        self.words.centuries.iter().find(|pair| Some(pair.0) == century).map(|pair| pair.1)
    }

    /// Joins `nineteen` and `eighty four` into a year, and returns whether it did.
    fn join_year(&self, first: &mut Occurence, second: &Occurence) -> bool {
        let is_year = first.end == second.start
            && first.text.len() == 2
            && second.text.len() == 2
            && !second.is_ordinal
            && self.year_limit(Some(first.value)).is_some_and(|limit| second.value < limit);
        if is_year {
            first.text += &second.text;
            first.end = second.end;
        }
        is_year
    }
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
    if let (Some(joined), Some(first)) = (&mut second.word_edit, first.word_edit) {
        joined.mark_before = joined.mark_before.max(first.mark_before);
    }
    second.edits.iter_mut().for_each(|edit| moved(&mut edit.range));
    second
}

/// Replaces the piece's word with `digits`. One edit holds the digits and the mark after them, so
/// that both go into the same row or list item of the source.
fn with_digits(mut finished: FinishedPiece, digits: String) -> FinishedPiece {
    let Some(word) = &finished.piece.word else { return finished };
    let range = word.range.clone();
    let slot = word.slot;
    let after =
        mem::take(&mut finished.edits).into_iter().filter(|edit| edit.range.start >= range.end);
    let (attached, rest): (Vec<_>, Vec<_>) = after.partition(|edit| edit.range.end <= slot);
    let tail = &splice(&finished.piece.text[..slot], &attached)[range.end..];
    // The stop of a German ordinal also ends a sentence.
    let tail = if digits.ends_with('.') { tail.strip_prefix('.').unwrap_or(tail) } else { tail };
    finished.edits.push(Edit::new(range.start..slot, digits.clone() + tail));
    finished.rewritings.push(Rewriting { kind: RewriteKind::Number, range, after: digits });
    finished.edits.extend(rest);
    finished
}

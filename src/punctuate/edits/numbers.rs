//! Writes spoken numbers as digits, and joins their words into one.

use std::{borrow::Cow, collections::VecDeque, mem};

use text2num::{Occurence, Token, find_numbers, get_interpreter_for};
use virgule_text::{Language, TextPiece, is_line_break};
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
    get_interpreter_for(&language.to_string()).is_some()
}

pub(crate) struct NumberWriter {
    /// Whether the output keeps the source's lines, so that no word may move to another.
    keeps_lines: bool,
    /// The words since the first that may be part of a number, each with its value if it has one.
    held: Vec<(FinishedPiece, Option<f64>)>,
    /// The words so far of the number that the next word to be decided carries on.
    opening: Vec<String>,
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
        let code = language.to_string();
        !self.opening.is_empty()
            || get_interpreter_for(&code)
                .is_some_and(|it| value_of(word, &it, code == "en").is_some())
    }

    /// Whether a number goes on after the first of `pieces`, so that no mark may follow its word.
    /// It must be asked once about every word, in order.
    pub(crate) fn goes_on(&mut self, pieces: &VecDeque<TextPiece>, language: &Language) -> bool {
        let (code, mut opening) = (language.to_string(), mem::take(&mut self.opening));
        let Some(interpreter) = get_interpreter_for(&code) else { return false };
        let (is_english, mut words) = (code == "en", Vec::new());
        for piece in pieces.iter().take(NUMBER_HORIZON) {
            words.extend(piece.word.as_ref().map(|word| word.normal.as_str()));
            if !is_bare(piece) {
                break;
            }
        }
        let [word, next, ..] = words[..] else { return false };
        let value = |word| value_of(word, &interpreter, is_english);
        if (opening.is_empty() && value(word).is_none()) || (is_english && is_plural(word)) {
            return false;
        }
        let is_one_number = |count: usize| {
            let all = opening.iter().map(String::as_str).chain(words[..count].iter().copied());
            let tokens = all.map(|text| NumberToken { text, is_excluded: false });
            let first = find_numbers(tokens, &interpreter, 0.).into_iter().next();
            first.is_some_and(|it| it.start == 0 && it.end == opening.len() + count)
        };
        if opening.len() < MAX_HELD && (2..=words.len()).any(is_one_number) {
            opening.push(word.into());
            self.opening = opening;
            return true;
        }
        // The second half of a year, and the scale after a decimal, are read as separate numbers.
        value(next).is_some_and(|next| {
            let is_year = is_english
                && opening.is_empty()
                && year_limit(value(word)).is_some_and(|limit| (10. ..limit).contains(&next));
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
        let code = language.to_string();
        let Some(interpreter) = get_interpreter_for(&code) else {
            return out.push(finished);
        };
        let FinishedPiece { piece, word_edit, .. } = &finished;
        let value = value_of(normal(&finished), &interpreter, code == "en");
        let is_joinable =
            is_bare(piece) && word_edit.as_ref().is_some_and(|word_edit| !word_edit.ends_sentence);
        // One word that has no value, such as `and` or `point`, may link two that have.
        let may_go_on = value.is_some() || self.held.last().is_some_and(|(_, it)| it.is_some());
        self.held.push((finished, value));
        if !may_go_on && self.held.len() == 1 {
            out.extend(self.held.pop().map(|(finished, _)| finished));
        } else if !(is_joinable && may_go_on) || self.held.len() == MAX_HELD {
            self.release(&interpreter, code == "en", out);
        }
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
            numbers
                .retain(|it| !held[it.start..it.end].iter().any(|(it, _)| is_plural(normal(it))));
        }
        // Number words that stand together and are not one number may be a time, a decade or a
        // code, so all of them stay words. An ordinal ends a number beyond doubt.
        let value = |index: Option<usize>| held.get(index?)?.1;
        let is_link = |index: Option<usize>| {
            let word = index.and_then(|index| held.get(index)).map(|(it, _)| normal(it));
            is_english && matches!(word, Some("point" | "oh"))
        };
        let is_ordinal = |index: usize| {
            read_word(normal(&held[index].0), interpreter).is_some_and(|it| it.is_ordinal)
        };
        numbers.retain(|number| {
            let mut before = number.start.checked_sub(1);
            if is_link(before) {
                before = number.start.checked_sub(2);
            }
            let has_scale = value(Some(number.end)).is_some_and(|it| it >= LARGE_SCALE);
            let mut after = number.end + usize::from(has_scale);
            after += usize::from(is_link(Some(after)));
            (value(before).is_none() || before.is_some_and(is_ordinal))
                && (value(Some(after)).is_none() || number.is_ordinal)
        });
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

/// Whether only spaces stand between the piece's word and a next word of the same speaker.
fn is_bare(piece: &TextPiece) -> bool {
    piece.word.as_ref().is_some_and(|word| piece.text[word.range.end..].trim().is_empty())
        && piece.turns.is_empty()
        && !piece.ends_context()
}

fn read_word(text: &str, interpreter: &text2num::Language) -> Option<Occurence> {
    find_numbers([NumberToken { text, is_excluded: false }].into_iter(), interpreter, 0.).pop()
}

/// The value of a number word. An English plural such as `eighties` has that of its singular.
fn value_of(word: &str, interpreter: &text2num::Language, is_english: bool) -> Option<f64> {
    let of_singular = |(plural, singular): (&str, &str)| {
        let stem = word.strip_suffix(plural).filter(|_| is_english)?;
        read_word(&format!("{stem}{singular}"), interpreter)
    };
    let endings = [("ties", "ty"), ("xes", "x"), ("'s", "")];
    let number = read_word(word, interpreter).or_else(|| endings.into_iter().find_map(of_singular));
    number.map(|it| it.value)
}

/// Whether an English number word is a plural, such as `hundreds`. No singular ends in `s`.
fn is_plural(word: &str) -> bool {
    word.ends_with('s')
}

/// What the second half of a year is less than, if `century` can be its first half.
fn year_limit(century: Option<f64>) -> Option<f64> {
    [(19., 100.), (20., 30.)].into_iter().find(|it| Some(it.0) == century).map(|it| it.1)
}

/// Joins `nineteen` and `eighty four` into a year, and returns whether it did.
fn join_year(second: &mut Occurence, first: &mut Occurence) -> bool {
    let century = (first.text.len() == 2).then_some(first.value);
    let Some(limit) = year_limit(century) else { return false };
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

//! Chooses where a run of timed words is cut into cues, and a cue into lines.

use std::ops::Range;

use crate::punctuate::options::CueSize;

/// The seconds that a cue lasts, where the speech allows.
pub(crate) const MIN_SECONDS: f64 = 1.;
pub(crate) const MAX_SECONDS: f64 = 7.;

/// The shortest silence, in seconds, that a listener hears as a pause.
const PAUSE: f64 = 0.3;

/// A cue with fewer characters is hard to notice, unless it is a whole sentence.
const FEW_CHARACTERS: usize = 12;

/// A word with its marks, or another token that is shown with the words.
pub(crate) struct CueWord {
    pub text: String,
    pub length: usize,
    pub time: Range<f64>,
    pub boundary: Boundary,
}

/// What ends with a [`CueWord`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Boundary {
    Sentence,
    Clause,
    Word,
    /// It is an article or a preposition.
    Lean,
    /// It belongs with the next word, as a speaker's name does.
    None,
}

/// Joins each article and preposition to the word after it, so that no line or cue ends between
/// them, unless the two would be too long for a line or too slow for a cue.
pub(crate) fn bind(words: Vec<CueWord>, size: CueSize) -> Vec<CueWord> {
    let mut bound: Vec<CueWord> = Vec::with_capacity(words.len());
    for word in words {
        match bound.last_mut() {
            Some(last)
                if last.boundary == Boundary::Lean
                    && last.length + word.length < size.line_length
                    && word.time.end - last.time.start <= MAX_SECONDS / 2. =>
            {
                last.text.extend([" ", &word.text]);
                last.length += 1 + word.length;
                last.time.end = word.time.end;
                last.boundary = word.boundary;
            }
            _ => bound.push(word),
        }
    }
    bound
}

/// The characters in some words, with a space between each two.
pub(crate) fn length(words: &[CueWord]) -> usize {
    words.iter().map(|word| word.length + 1).sum::<usize>() - 1
}

/// Cuts `words` into the cues that have the least cost in all.
pub(crate) fn cues(words: &[CueWord], size: CueSize) -> Vec<Range<usize>> {
    // For each number of words, this holds the least cost of their cues and where the last starts.
    let mut best = vec![(f64::INFINITY, 0); words.len() + 1];
    best[0].0 = 0.;
    for start in 0..words.len() {
        let mut filler = LineFiller::new(size);
        let mut inner_cost = 0.;
        let mut length = 0;
        let opens_sentence = start == 0 || words[start - 1].boundary == Boundary::Sentence;
        for (last, word) in words.iter().enumerate().skip(start) {
            let begins = words[start].time.start;
            let fits = filler.add(word) <= size.lines && word.time.end - begins <= MAX_SECONDS;
            if !fits && last > start {
                break;
            }
            length += word.length + 1;
            let next = words.get(last + 1).map_or(f64::INFINITY, |next| next.time.start);
            let silence = next - word.time.end;
            let ends_sentence = word.boundary == Boundary::Sentence;
            let break_cost = match word.boundary {
                Boundary::Sentence => 0.,
                Boundary::Clause => 1.,
                Boundary::Word if silence >= PAUSE => 3.,
                Boundary::Word => 14. - 10. * silence.max(0.),
                Boundary::Lean => 20.,
                Boundary::None => 50.,
            };
            let is_brief = next - begins < MIN_SECONDS;
            let is_scrap = length < FEW_CHARACTERS && !(opens_sentence && ends_sentence);
            let cue_cost = 1. + break_cost + 16. * f64::from(is_brief) + 2. * f64::from(is_scrap);
            let cost = best[start].0 + inner_cost + cue_cost;
            if cost < best[last + 1].0 {
                best[last + 1] = (cost, start);
            }
            inner_cost += 2. * f64::from(ends_sentence) + 4. * (silence - 2. * PAUSE).max(0.);
        }
    }
    let mut cues = Vec::new();
    let mut end = words.len();
    while end > 0 {
        cues.push(best[end].1..end);
        end = best[end].1;
    }
    cues.reverse();
    cues
}

/// Cuts a cue into as few lines as it needs. They are of about equal length, and end at marks where
/// they can.
pub(crate) fn lines(mut words: &[CueWord], size: CueSize) -> Vec<&[CueWord]> {
    let count = |words: &[CueWord]| {
        let mut filler = LineFiller::new(size);
        words.iter().fold(0, |_, word| filler.add(word))
    };
    let mut lines = Vec::new();
    for left in (2..=count(words)).rev() {
        let fits = |&at: &usize| count(&words[..at]) == 1 && count(&words[at..]) < left;
        let cost = |&at: &usize| {
            let penalty = match words[at - 1].boundary {
                Boundary::Sentence => 0,
                Boundary::Clause => size.line_length / 10,
                Boundary::Word => size.line_length / 3,
                Boundary::Lean | Boundary::None => size.line_length,
            };
            (length(&words[..at]) + 1).abs_diff((length(words) + 1) / left) + penalty
        };
        let Some(at) = (1..words.len()).filter(fits).min_by_key(cost) else { break };
        lines.push(&words[..at]);
        words = &words[at..];
    }
    lines.push(words);
    lines
}

/// Counts the lines that words take when each line is filled before the next.
struct LineFiller {
    limit: usize,
    lines: usize,
    length: usize,
}

impl LineFiller {
    fn new(size: CueSize) -> Self {
        Self { limit: size.line_length, lines: 0, length: 0 }
    }

    fn add(&mut self, word: &CueWord) -> usize {
        self.length += 1 + word.length;
        if self.lines == 0 || self.length > self.limit {
            self.lines += 1;
            self.length = word.length;
        }
        self.lines
    }
}

//! The result for each word, of a text or of a recogniser's list of words.

use std::ops::Range;

use pyo3::prelude::*;
use serde_json::{Value, json};
use virgule::{Edit, Error, Punctuated, Result, Rewrite, Word, bindings::snake_case};
use virgule_text::Case;

/// A word with its start and end in seconds, if it has them.
pub(crate) type ListedWord = (String, Option<f64>, Option<f64>);

/// The fields of Python's `Word`, as a dictionary.
#[derive(Default, IntoPyObject)]
pub(crate) struct WordResult {
    word: String,
    text: String,
    mark: String,
    mark_before: Option<String>,
    case: String,
    confidence: f32,
    ends_sentence: bool,
    votes: Vec<(String, String)>,
    span: Option<(usize, usize)>,
    start: Option<f64>,
    end: Option<f64>,
    speaker: Option<String>,
}

impl WordResult {
    /// The result for `word`, which comes out as `text`. Without a `vote`, it is not speech.
    fn new(word: String, text: String, vote: Option<Word>, span: Option<(usize, usize)>) -> Self {
        let case = snake_case(&Case::of(text.trim_matches(|c: char| !c.is_alphanumeric())));
        let Some(vote) = vote else {
            return Self { word, text, case, mark: "0".into(), confidence: 1., ..Self::default() };
        };
        let (start, end) = vote.time.map(|time| (time.start, time.end)).unzip();
        Self {
            word,
            text,
            mark: vote.mark,
            mark_before: vote.mark_before,
            case,
            confidence: vote.confidence,
            ends_sentence: vote.ends_sentence,
            votes: vote.members.iter().cloned().zip(vote.votes).collect(),
            span,
            start,
            end,
            speaker: vote.speaker,
        }
    }
}

/// The fields of Python's `Rewrite`, as a dictionary.
#[derive(IntoPyObject)]
pub(crate) struct RewriteResult {
    kind: &'static str,
    before: String,
    after: String,
    span: (usize, usize),
    start: Option<f64>,
    end: Option<f64>,
}

/// Converts offsets of `source` from bytes to characters, which is how Python indexes a string.
fn indexer(source: &str) -> impl FnMut(usize) -> usize {
    // Counting on from the last offset keeps this linear, since words come nearly in order.
    let mut byte = 0;
    let mut index = 0;
    move |offset| {
        let between = source[offset.min(byte)..offset.max(byte)].chars().count();
        index = if offset < byte { index - between } else { index + between };
        byte = offset;
        index
    }
}

/// Gives the `rewrites` of `source` their spans in characters.
pub(crate) fn rewrites(source: &str, rewrites: Vec<Rewrite>) -> Vec<RewriteResult> {
    let mut index_of = indexer(source);
    let result = |Rewrite { kind, before, after, range, time, .. }| {
        let span = (index_of(range.start), index_of(range.end));
        let (start, end) = time.map(|time| (time.start, time.end)).unzip();
        RewriteResult { kind: kind.name(), before, after, span, start, end }
    };
    rewrites.into_iter().map(result).collect()
}

/// Gives the `words` of `source` their spans in characters.
pub(crate) fn in_text(source: &str, words: Vec<Word>) -> Vec<WordResult> {
    let mut index_of = indexer(source);
    let result = |word: Word| {
        let span = (index_of(word.range.start), index_of(word.range.end));
        WordResult::new(word.word.clone(), word.text.clone(), Some(word), Some(span))
    };
    words.into_iter().map(result).collect()
}

/// Returns one result for each of `listed`. The words go to `punctuate` as a recogniser's JSON, so
/// their times reach the members exactly as a file's do.
pub(crate) fn in_list(
    listed: &[ListedWord],
    punctuate: impl FnOnce(&str) -> Result<Punctuated>,
) -> Result<Vec<WordResult>> {
    if listed.is_empty() {
        return Ok(Vec::new());
    }
    let (source, places) = as_json(listed);
    let Punctuated { edits, words, .. } = punctuate(&source)?;
    let mut edits = edits.into_iter().peekable();
    let mut words = words.into_iter().peekable();
    let mut results = Vec::new();
    for ((word, ..), place) in listed.iter().zip(places) {
        let mut literal = String::new();
        let mut at = place.start;
        while let Some(Edit { range, text, .. }) = edits.next_if(|e| e.range.start < place.end) {
            // The end time of a word that took over the next one is edited too.
            if range.start >= place.start {
                literal.extend([&source[at..range.start], &text]);
                at = range.end;
            }
        }
        literal += &source[at..place.end];
        let text = serde_json::from_str(&literal).map_err(Error::other)?;
        // If an item holds several words, the mark after it is that of the last one.
        let vote = std::iter::from_fn(|| words.next_if(|word| word.range.start < place.end)).last();
        results.push(WordResult::new(word.clone(), text, vote, None));
    }
    Ok(results)
}

/// Writes the words as one segment. Also returns where each word's string is, with its quotes.
fn as_json(listed: &[ListedWord]) -> (String, Vec<Range<usize>>) {
    let (mut source, mut places) = (String::from(r#"{"words":["#), Vec::new());
    for (word, start, end) in listed {
        source += if places.is_empty() { "{" } else { ",{" };
        // An item with an `id` stays in its list when its word is removed.
        source += &format!(r#""id":0,"start":{},"end":{},"word":"#, json!(start), json!(end));
        let from = source.len();
        source += &Value::from(word.trim()).to_string();
        places.push(from..source.len());
        source += "}";
    }
    (source + "]}", places)
}

//! Punctuating with scripted members, so that every expected mark is known.

mod fuzzed;
mod json;
mod promise;
mod streaming;
mod subtitles;
mod tables;
mod text;

use std::sync::Arc;

use super::{
    voters::{Reading, Verdict, Voters},
    *,
};
use crate::text::{Case, Mark, MarkSet};

/// Words that a scripted reading holds back, as a window would.
const HELD: usize = 5;

/// Gives the mark and case of the word at an index, from all that has been read.
type Script = dyn Fn(&[String], usize) -> (&'static str, Option<Case>) + Send + Sync;

struct Scripted {
    marks: MarkSet,
    script: Box<Script>,
}

struct ScriptedReading {
    voters: Arc<Scripted>,
    words: Vec<String>,
    done: usize,
}

impl Voters for Scripted {
    fn marks(&self) -> &MarkSet {
        &self.marks
    }

    fn names(&self) -> Vec<String> {
        vec!["sure".into(), "silent".into()]
    }

    fn languages(&self) -> Vec<String> {
        vec!["en".into()]
    }

    fn reading(self: Arc<Self>) -> Box<dyn Reading> {
        Box::new(ScriptedReading { voters: self, words: Vec::new(), done: 0 })
    }
}

impl ScriptedReading {
    fn read(&mut self, words: &[String], held: usize) -> Vec<Verdict> {
        self.words.extend_from_slice(words);
        let due = self.done..self.words.len().saturating_sub(held);
        self.done = due.end;
        let verdict = |index| {
            let (symbol, case) = (self.voters.script)(&self.words, index);
            let mark = self.voters.marks.parse(symbol).unwrap();
            let mut probabilities = vec![0.1, 0.2, 0.1, 0.05, 0.05, 0.];
            probabilities[mark.index()] += 0.5;
            Verdict { mark, ends: None, case, votes: vec![mark, Mark::NONE], probabilities }
        };
        due.map(verdict).collect()
    }
}

impl Reading for ScriptedReading {
    fn push(&mut self, words: &[String]) -> Result<Vec<Verdict>> {
        Ok(self.read(words, HELD))
    }

    fn finish(mut self: Box<Self>, words: &[String], _: bool) -> Result<Vec<Verdict>> {
        Ok(self.read(words, 0))
    }
}

fn scripted(
    script: impl Fn(&[String], usize) -> (&'static str, Option<Case>) + Send + Sync + 'static,
) -> Punctuator {
    Punctuator {
        voters: Arc::new(Scripted { marks: MarkSet::default(), script: Box::new(script) }),
    }
}

/// Gives each word of `lexicon` the mark and capitals that it has there: `"so, early. NASA"`.
fn knowing(lexicon: &'static str) -> Punctuator {
    scripted(move |words, index| {
        let mut entries =
            lexicon.split(' ').map(|entry| match entry.strip_suffix([',', '.', '?', '-', ':']) {
                Some(word) => (word, &entry[word.len()..]),
                None => (entry, "0"),
            });
        let entry = entries.find(|(word, _)| word.to_lowercase() == words[index]);
        entry.map_or(("0", None), |(word, mark)| (mark, Some(Case::of(word))))
    })
}

/// Gives every word the same mark.
fn always(mark: &'static str) -> Punctuator {
    scripted(move |_, _| (mark, None))
}

/// Ends each text with a question mark, which shows where context stops.
fn closing() -> Punctuator {
    scripted(|words, index| (if index + 1 == words.len() { "?" } else { "0" }, None))
}

/// Any mark and any case, by a hash of the word and its neighbours.
fn erratic() -> Punctuator {
    scripted(|words, index| {
        let around = words[index.saturating_sub(1)..words.len().min(index + 2)].join(" ");
        let [mark, case, ..] = *blake3::hash(around.as_bytes()).as_bytes();
        let symbol = ["0", "0", ",", ".", "?", "-", ":"][usize::from(mark) % 7];
        (symbol, Case::ALL.get(usize::from(case) % 12).copied())
    })
}

fn run(punctuator: &Punctuator, source: &str, options: Options) -> String {
    punctuator.punctuate_with(source, &options).unwrap().text
}

fn of(format: Format) -> Options {
    Options::new().format(format)
}

fn refusal(source: &str, options: Options) -> String {
    let error = always("0").punctuate_with(source, &options).unwrap_err();
    assert_eq!(error.kind(), crate::ErrorKind::Input);
    error.to_string()
}

/// In `template`, `«a|b»` is `a` in the source and `b` in the output. It is also tried with the
/// line ends and the byte order mark of other systems.
#[track_caller]
fn check(punctuator: &Punctuator, options: Options, template: &str) {
    for (start, newline) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r"), ("", " \n")] {
        let saved = |text: String| start.to_string() + &text.replace('\n', newline);
        let output = run(punctuator, &saved(side(template, 0)), options.clone());
        assert_eq!(output, saved(side(template, 1)));
    }
}

fn side(template: &str, side: usize) -> String {
    let mut parts = template.split('«');
    let first = parts.next().unwrap().to_string();
    parts.fold(first, |text, part| {
        let (choice, rest) = part.split_once('»').unwrap();
        text + choice.split('|').nth(side).unwrap() + rest
    })
}

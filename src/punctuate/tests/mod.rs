//! Punctuating with scripted members, so that every expected mark is known.

mod captions;
#[cfg(feature = "cli")]
mod detection;
#[cfg(feature = "cli")]
mod files;
mod fuzzed;
mod json;
#[cfg(feature = "cli")]
mod languages;
mod layouts;
mod live;
mod members;
mod pasted;
mod promise;
mod publishing;
mod recognisers;
mod revising;
mod scripts;
mod second_pass;
mod spanish;
mod streaming;
mod subtitles;
mod tables;
mod text;
mod written_forms;

use std::sync::Arc;

use virgule_core::{
    error::Result,
    monitor::Monitor,
    prediction::{Head, Prediction},
    stream::{Ending, EnsembleStream, InputWord, MemberStream},
    vote::{Vote, VoteSpec},
};
use virgule_text::{Case, Label, MarkSet};
use virgule_transcript::{Edit, Format};

use super::{language::Router, voters::Voters, *};

/// The number of words that a scripted member holds back, as a window would.
const HELD: usize = 5;

/// Gives the mark and case of the word at an index, from all that has been read. A mark after a
/// `~` wins only narrowly.
type Script = dyn Fn(&[String], usize) -> (&'static str, Option<Case>) + Send + Sync;

struct Scripted {
    marks: MarkSet,
    script: Arc<Script>,
}

/// A member that follows a script. Without a script, it abstains on every word.
struct ScriptedMember {
    script: Option<Arc<Script>>,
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

    fn stream(&self, _: &Monitor) -> EnsembleStream {
        let names = self.names();
        let vote = Vote::new(
            &VoteSpec::default(),
            &self.marks,
            names.iter().map(|name| (&**name, 1.)),
            None,
        );
        let member = |script| Box::new(ScriptedMember { script, words: Vec::new(), done: 0 }) as _;
        EnsembleStream::new(
            Arc::new(vote.unwrap()),
            [Some(self.script.clone()), None].map(member).into(),
        )
    }
}

impl ScriptedMember {
    fn read(&mut self, words: &[InputWord], held: usize) -> Prediction {
        self.words.extend(words.iter().map(|word| word.text.to_string()));
        let due = self.done..self.words.len().saturating_sub(held);
        self.done = due.end;
        let mut prediction = Prediction::of_marks(Vec::new());
        let mut probabilities = Vec::new();
        for index in due {
            let (symbol, case) =
                self.script.as_ref().map_or(("0", None), |script| script(&self.words, index));
            let mark = MarkSet::default().parse(symbol.trim_start_matches('~')).unwrap();
            let mut row = [0.125, 0.1875, 0.125, 0.03125, 0.03125, 0.];
            let doubt = if symbol.starts_with('~') { 0.1875 } else { 0. };
            row[Label::NONE.index()] += doubt;
            row[mark.index()] += 0.5 - doubt;
            probabilities.extend(row);
            prediction[Head::Mark].labels.push(mark);
            prediction[Head::Case].labels.push(Label(case.unwrap_or(Case::Lower) as u8));
        }
        prediction[Head::Mark].probabilities = Some(probabilities);
        Head::ALL.into_iter().for_each(|head| prediction[head].abstains = self.script.is_none());
        prediction
    }
}

impl MemberStream for ScriptedMember {
    fn push(&mut self, words: &[InputWord]) -> Result<Prediction> {
        Ok(self.read(words, HELD))
    }

    fn finish(mut self: Box<Self>, words: &[InputWord], _: Ending) -> Result<Prediction> {
        Ok(self.read(words, 0))
    }
}

fn scripted(
    script: impl Fn(&[String], usize) -> (&'static str, Option<Case>) + Send + Sync + 'static,
) -> Punctuator {
    with_voters(Arc::new(Scripted { marks: MarkSet::default(), script: Arc::new(script) }))
}

fn with_voters(voters: Arc<dyn Voters>) -> Punctuator {
    Punctuator { router: Arc::new(Router::fixed(voters)) }
}

fn voters_of(punctuator: &Punctuator) -> Arc<dyn Voters> {
    punctuator.router.fixed_route().unwrap().voters.clone()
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

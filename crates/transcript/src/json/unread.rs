//! Accounts for all that a dialect did not read, so that no speech, times or speakers are passed
//! over in silence.

use std::collections::{BTreeMap, HashSet};

use virgule_core::{
    error::{Error, Result},
    message::{Hint, Message, Setting},
};

use super::{
    dialect::Dialect,
    document::Node,
    path::{Many, Path, folded},
};
use crate::{
    copies::word_keys,
    source::{count_words, excerpt},
    speaker,
};

/// The keys under which recognisers keep speech, times and speakers, in their folded form.
const SPEECH_KEYS: [&str; 12] = [
    "text",
    "transcript",
    "transcription",
    "word",
    "content",
    "utterance",
    "sentence",
    "body",
    "token",
    "display",
    "lexical",
    "hypothesis",
];
const PREDICTION_PREFIXES: [&str; 3] = ["pred", "hyp", "asr"];
/// What these hold can be much like a short text, but is not what a recogniser made of it.
const DESCRIPTION_KEYS: [&str; 6] =
    ["title", "headline", "subject", "summary", "description", "prompt"];
const START_PREFIXES: [&str; 4] = ["start", "begin", "offset", "timestamp"];
const START_KEYS: [&str; 5] = ["from", "ts", "t0", "s", "time"];
const END_PREFIXES: [&str; 3] = ["end", "stop", "finish"];
pub(super) const SPEAKER_KEYS: [&str; 7] =
    ["speaker", "speakerid", "speakerlabel", "speakername", "speakertag", "spk", "spkid"];

/// The most warnings that are kept.
const MAX_WARNINGS: usize = 100;

/// What was read of a record.
#[derive(Default)]
pub(super) struct Taken<'a> {
    pub texts: Vec<&'a str>,
    pub has_times: bool,
    pub has_word_times: bool,
    pub has_name: bool,
    pub has_speakers: bool,
}

/// A warning for each key that holds a copy of the speech which no dialect knows.
#[derive(Default)]
pub struct Warnings {
    keys: HashSet<String>,
    pub messages: Vec<Message>,
}

/// A value that was not read.
struct Unread<'a> {
    value: Node<'a>,
    /// The value itself or the list that it is in, whichever has a key.
    member: Node<'a>,
    /// That key, in its folded form.
    key: String,
    is_in_list: bool,
}

impl<'a> Unread<'a> {
    fn new(value: Node<'a>, record: Node) -> Option<Self> {
        let member = value.and_ancestors().find(|node| node.key().is_some())?;
        let mut holders = value.and_ancestors().take_while(|node| *node != record);
        let key = folded(member.key()?).collect();
        Some(Self { value, member, key, is_in_list: holders.any(Node::is_array) })
    }

    fn text(&self) -> &'a str {
        self.value.scalar().unwrap_or_default()
    }

    fn siblings(&self) -> impl Iterator<Item = (&'a str, Node<'a>)> {
        self.member.parent().into_iter().flat_map(Node::members)
    }

    /// In a record that `is_silent` to its dialect, any sentence or list of words may be speech.
    fn is_speech(&self, dialect: &Dialect, is_silent: bool) -> bool {
        let is_speech_key = |key: &str| {
            let texts = dialect.lists.iter().flat_map(|list| &list.text.0);
            let mut known = texts.filter_map(Path::last_key).chain(SPEECH_KEYS);
            key.starts_with("pred_text") || known.any(|known| folded(known).eq(folded(key)))
        };
        if !self.value.is_string() || !self.text().contains(char::is_alphanumeric) {
            return false;
        }
        let words = count_words(self.text());
        let outer_key = self.member.parent().and_then(Node::key);
        self.member.key().is_some_and(is_speech_key)
            || (words > 1 && outer_key.is_some_and(is_speech_key))
            || (is_silent
                && (self.member != self.value || words > 2 || (words > 1 && self.is_in_list)))
    }

    /// Whether this may be what a recogniser made of a text that has the `spoken` words. In a
    /// manifest, which names its recordings, that may be the very same words or quite other ones.
    fn is_prediction(&self, spoken: &HashSet<u64>, is_manifest: bool) -> bool {
        if self.is_in_list || DESCRIPTION_KEYS.contains(&&*self.key) {
            return false;
        }
        let words: HashSet<_> = word_keys(self.value.text().text()).collect();
        let shared = words.intersection(spoken).count();
        let is_alike = shared > 1 && 2 * shared >= words.len().max(spoken.len());
        let is_named_so = PREDICTION_PREFIXES.iter().any(|prefix| self.key.starts_with(prefix));
        if is_manifest {
            is_alike || (is_named_so && words.len() > 1)
        } else {
            is_alike && words != *spoken
        }
    }

    /// A lone time beside the text is rather that of the record's making.
    fn is_time(&self) -> bool {
        let is_start = START_KEYS.contains(&&*self.key)
            || START_PREFIXES.iter().any(|prefix| self.key.starts_with(prefix));
        let is_end = |key: &str| END_PREFIXES.iter().any(|prefix| key.starts_with(prefix));
        is_start
            && self.text().contains(|c: char| c.is_ascii_digit())
            && (self.is_in_list || self.siblings().any(|(key, _)| is_end(key)))
    }

    fn is_speaker(&self) -> bool {
        SPEAKER_KEYS.contains(&&*self.key) && speaker::named(self.text()).is_some()
    }

    fn error(&self, what: &str) -> Error {
        let key = excerpt(self.member.key().unwrap_or_default());
        let text = excerpt(self.text());
        error(self.value, &format!("the {what} in {key} ({text}) would not be read;"))
    }
}

/// Fails if the `record` has speech, times or speakers beyond what was `taken`.
pub(super) fn check(
    record: Node,
    dialect: &Dialect,
    taken: &Taken,
    warnings: &mut Warnings,
) -> Result<()> {
    let spoken: HashSet<_> = taken.texts.iter().flat_map(|text| word_keys(text)).collect();
    let is_copy = |value: Node| {
        let view = value.text();
        let mut words = word_keys(view.text()).peekable();
        words.peek().is_some() && words.all(|word| spoken.contains(&word))
    };
    let mut strings_by_key: BTreeMap<&str, Vec<Node>> = BTreeMap::new();
    for unread in record.unread().into_iter().filter_map(|value| Unread::new(value, record)) {
        if dialect.may_be_reference && unread.is_prediction(&spoken, taken.has_name) {
            let key = excerpt(unread.member.key().unwrap_or_default());
            let problem = format!(
                "{key} has another version of the text, which may be a reference; name the field \
                 to punctuate"
            );
            let hint = Hint { setting: Setting::Field, value: field_path(unread.value) };
            return Err(unread.value.error(problem).hint(hint));
        }
        if unread.is_speech(dialect, taken.texts.is_empty()) && !is_copy(unread.value) {
            return Err(unread.error("speech"));
        }
        if spoken.is_empty() {
            continue;
        }
        let times_a_copy =
            || unread.siblings().any(|(_, value)| !value.was_read() && is_copy(value));
        if !taken.has_word_times && unread.is_time() && (!taken.has_times || times_a_copy()) {
            return Err(unread.error("times"));
        }
        if !taken.has_speakers && unread.is_speaker() {
            return Err(unread.error("speakers"));
        }
        if unread.value.is_string() {
            let key = unread.member.key().unwrap_or_default();
            strings_by_key.entry(key).or_default().push(unread.value);
        }
    }

    for (key, strings) in strings_by_key {
        let length: usize = strings.iter().map(|string| count_words(string.raw())).sum();
        if length >= spoken.len().clamp(2, 3) && strings.iter().all(|&string| is_copy(string)) {
            warnings.add(key, strings[0]);
        }
    }
    Ok(())
}

/// Fails if an `entry` that has nothing at its `text` paths may have words elsewhere.
pub(super) fn check_entry(entry: Node, text: &Many<Path>) -> Result<()> {
    let is_mistyped =
        |value: Node| !value.was_read() && text.firsts(entry).any(|found| found == value);
    let may_be_words = |value: &Node| {
        let is_label = matches!(value.key(), Some("type" | "id"));
        is_mistyped(*value)
            || (value.is_string() && !is_label && value.raw().contains(char::is_alphabetic))
    };
    match entry.unread().into_iter().find(may_be_words) {
        Some(value) => Err(error(
            value,
            &format!("{} is not where the other entries have their text;", excerpt(value.raw())),
        )),
        None => Ok(()),
    }
}

/// The error for a `record` that no dialect reads.
pub(super) fn unknown_record(record: Node) -> Error {
    let strings = record.unread().into_iter().filter(|value| value.is_string());
    let longest = strings.max_by_key(|string| count_words(string.raw())).unwrap_or(record);
    let problem = format!("no speech was found in this record, which has {};", record.summary());
    with_remedies(record.error(problem), longest)
}

/// The error for a `problem` with `value`. The remedies are written after it.
pub(super) fn error(value: Node, problem: &str) -> Error {
    with_remedies(value.error(problem), value)
}

fn with_remedies(error: Error, value: Node) -> Error {
    let error = error.then(" describe this JSON in a dialect").hint(Setting::Dialect);
    // Of a record with other faults, the plain text can still be punctuated.
    let record = value.and_ancestors().filter(|node| node.is_object()).last();
    let text = record.and_then(|record| record.get("text"));
    let is_phrase = value.is_string() && count_words(value.raw()) > 1;
    let candidates = [text, is_phrase.then_some(value)];
    match candidates.into_iter().flatten().filter(|node| node.is_string()).find_map(field_path) {
        Some(path) => error.then(", or have only one field read").hint(Setting::Field.to(path)),
        None => error,
    }
}

/// The field that leads from its record to `string`, unless that is one of a list's many.
fn field_path(string: Node) -> Option<String> {
    let record = string.and_ancestors().filter(|node| node.is_object()).last()?;
    let mut steps = Vec::new();
    for node in string.and_ancestors().take_while(|node| *node != record) {
        match node.key() {
            Some(key) if key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)) => {
                steps.push(key)
            }
            None if node.parent()?.children().nth(1).is_none() => steps.push("0"),
            _ => return None,
        }
    }
    steps.reverse();
    Some(steps.join("."))
}

impl Warnings {
    fn add(&mut self, key: &str, string: Node) {
        if self.keys.len() < MAX_WARNINGS && self.keys.insert(key.into()) {
            let line = string.line();
            let warning =
                format!("line {line}: {} has the same words, and was left as it is", excerpt(key));
            self.messages.push(warning.into());
        }
    }
}

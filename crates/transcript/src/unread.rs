//! Finds the copies of the speech in JSON that no reader knows, so that none stays bare in silence.

use std::collections::{HashMap, VecDeque};

use virgule_core::message::Message;

use super::{excerpt, json::JsonSource, line_at};

/// How many of a field's first words must stand together in the speech.
const OPENING: usize = 4;

/// The most fields that are compared with the speech.
const MAX_FIELDS: usize = 1000;

/// Returns a warning for each field that was not read, but opens with words of the `speech`.
pub(super) fn warnings(json: &JsonSource, speech: &str) -> Vec<Message> {
    let mut fields: HashMap<&str, (usize, Vec<String>)> = HashMap::new();
    for (key, range) in json.unread_strings() {
        if fields.len() < MAX_FIELDS || fields.contains_key(key) {
            let (_, opening) = fields.entry(key).or_insert((range.start, Vec::new()));
            if opening.len() < OPENING {
                let text = json.unescape_string(range);
                opening.extend(words(text.text()).take(OPENING - opening.len()));
            }
        }
    }
    let mut openings: HashMap<Vec<String>, Vec<(usize, &str)>> = HashMap::new();
    for (key, (offset, opening)) in fields.into_iter().filter(|(_, (_, words))| words.len() > 1) {
        openings.entry(opening).or_default().push((offset, key));
    }
    let (mut recent, mut found) = (VecDeque::new(), Vec::new());
    for word in words(speech) {
        if openings.is_empty() {
            break;
        }
        recent.drain(..recent.len().saturating_sub(OPENING - 1));
        recent.push_back(word);
        let recent = recent.make_contiguous();
        for start in 0..recent.len() - 1 {
            found.extend(openings.remove(&recent[start..]).unwrap_or_default());
        }
    }
    found.sort_unstable();
    let warn = |(offset, key)| {
        let line = json.lines_before + line_at(json.source, offset);
        Message::new(format!(
            "line {line}: {} has the same words, and was left as it is",
            excerpt(key)
        ))
    };
    found.into_iter().map(warn).collect()
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let bare =
        text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    bare.filter(|word| !word.is_empty()).map(str::to_lowercase)
}

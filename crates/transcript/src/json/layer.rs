//! One form in which a recording holds its words: the entries of one list, under one key.

use std::{ops::Range, sync::Arc};

use virgule_core::{error::Result, message::Setting};
use virgule_text::is_mark;

use super::{
    dialect::{Dialect, List},
    document::Node,
    path::Path,
    times::{Times, origin},
};
use crate::{
    mapped_text::MappedText,
    source::{count_words, tokens},
    speaker,
    transcript::check_size,
    word_entries::WordEntry,
};

/// Speech is never this slow, so times that say so are not in seconds.
const MAX_SECONDS_PER_WORD: f64 = 30.;

pub(super) struct Layer<'a> {
    pub list: &'a List,
    pub entries: Vec<Entry<'a>>,
    /// Whether the entries are words or parts of words, and not segments.
    pub are_words: bool,
    /// Whether an entry that does not start with a space goes on with the word before.
    are_pieces: bool,
    /// Whether an earlier layer has the same strings, and this one only adds times or speakers.
    pub is_reread: bool,
    /// Whether its entries are items that can be taken out of their lists.
    are_items: bool,
}

#[derive(Clone)]
pub(super) struct Entry<'a> {
    pub node: Node<'a>,
    pub view: MappedText,
    pub words: usize,
    pub has_text: bool,
    pub times: Times,
    /// Its item in a separate list of times.
    row: Option<Node<'a>>,
    pub speaker: Option<Arc<str>>,
    pub channel: Option<Arc<str>>,
    pub is_partial: bool,
    pub hands_over: bool,
}

/// Some entries as one text.
pub(super) struct Joined<'a> {
    pub entries: &'a [&'a Entry<'a>],
    pub view: MappedText,
    /// The place of each entry in `view`.
    pub places: Vec<Range<usize>>,
}

impl Joined<'_> {
    /// The indices of the entries that have a part of `range`.
    pub(super) fn overlapping(&self, range: &Range<usize>) -> Range<usize> {
        self.places.partition_point(|place| place.end <= range.start)
            ..self.places.partition_point(|place| place.start < range.end)
    }
}

impl<'a> Layer<'a> {
    /// Reads the entries at `path`, unless none of them has anything at `text`.
    pub(super) fn read(
        dialect: &Dialect,
        list: &'a List,
        recording: Node<'a>,
        path: &Path,
        text: &Path,
    ) -> Result<Option<Self>> {
        let nodes = path.with_channels(recording);
        check_size(nodes.len())?;
        let Some(first) = nodes.iter().find_map(|(node, _)| text.strings(*node).pop()) else {
            return Ok(None);
        };
        let is_reread = first.was_read();
        let mut entries: Vec<Entry> = Vec::with_capacity(nodes.len());
        for (node, index) in nodes {
            let mut entry = Entry::read(dialect, list, node, &text.strings(node));
            let before = entries.last().and_then(|before| before.channel.clone());
            entry.channel =
                index.map(|index| index.to_string().into()).or(entry.channel).or(before);
            entries.push(entry);
        }
        let are_items = path.ends_in_list();
        if let Some(times) = &list.times {
            entries = with_rows(list, entries, &times.all(recording), are_items)?;
        }
        for siblings in entries.chunk_by_mut(Entry::is_sibling_of) {
            complete_times(list, siblings);
        }

        let filled = || entries.iter().filter(|entry| entry.words > 0);
        let phrases = filled().filter(|entry| entry.words > 1).count();
        let are_words = (are_items || list.times.is_some()) && phrases * 5 <= filled().count();
        let bring_spaces = filled().any(|entry| entry.view.text().starts_with(' '));
        // A CTC model's characters may each be an entry, and so is each space between them.
        let texts = || entries.iter().map(|entry| entry.view.text());
        let are_characters =
            texts().all(|text| text.chars().count() <= 1) && texts().any(|text| text == " ");
        let are_pieces = list.pieces || (are_words && (bring_spaces || are_characters));
        let layer = Self { list, entries, are_words, are_pieces, is_reread, are_items };
        layer.check_units()?;
        Ok(Some(layer))
    }

    fn check_units(&self) -> Result<()> {
        let mut seconds = 0.;
        let mut words = 0;
        for entry in &self.entries {
            if let Some((start, end)) = entry.times.start.zip(entry.times.end) {
                seconds += end - start;
                words += entry.words;
            }
        }
        if self.list.units_per_second.is_none()
            && words >= 3
            && seconds > MAX_SECONDS_PER_WORD * words as f64
        {
            let problem =
                "these times cannot be seconds; give their `units_per_second` in a dialect";
            return Err(self.entries[0].node.error(problem).hint(Setting::Dialect));
        }
        Ok(())
    }

    pub(super) fn join<'b>(&self, entries: &'b [&'b Entry<'b>]) -> Joined<'b> {
        let mut view = MappedText::default();
        let mut places = Vec::with_capacity(entries.len());
        let mut before = None;
        for &entry in entries {
            let text = entry.view.text();
            let is_kept =
                if self.are_words || self.are_pieces { !text.is_empty() } else { entry.words > 0 };
            if is_kept && let Some(before) = before.replace(entry) {
                let has_space = view.text().ends_with(char::is_whitespace)
                    || text.starts_with(char::is_whitespace);
                // Some recognisers list each mark as an entry of its own.
                let goes_on =
                    (self.are_pieces && entry.is_sibling_of(before)) || text.chars().all(is_mark);
                if !self.are_words && !self.are_pieces {
                    view.separate('\n');
                } else if !has_space && !goes_on {
                    view.separate(' ');
                }
            }
            let start = view.text().len();
            if is_kept {
                view.append(&entry.view);
            }
            places.push(start..view.text().len());
        }
        Joined { entries, view, places }
    }

    /// The items that have to be joined if the words of `entries` are.
    pub(super) fn word_entries(&self, entries: &[&Entry<'a>]) -> Vec<WordEntry> {
        let mut found = Vec::new();
        if !self.are_words {
            return found;
        }
        let mut list_items = |item_of: fn(&Entry<'a>) -> Option<Node<'a>>| {
            let mut before: Option<Node> = None;
            for entry in entries.iter().filter(|entry| !entry.view.text().is_empty()) {
                let Some(item) = item_of(entry) else { continue };
                found.push(WordEntry {
                    whole: item.place(),
                    word: entry.view.locate(0..entry.view.text().len()),
                    times: entry.times.places.clone(),
                    follows: before.is_some_and(|before| before.parent() == item.parent()),
                    has_id: item.members().any(|(key, _)| key == "id"),
                });
                before = Some(item);
            }
        };
        if self.are_items {
            list_items(|entry| Some(entry.node));
        }
        list_items(|entry| entry.row);
        found
    }
}

impl<'a> Entry<'a> {
    pub(super) fn read(dialect: &Dialect, list: &List, node: Node<'a>, strings: &[Node]) -> Self {
        let mut view = MappedText::default();
        for string in strings {
            string.mark_read();
            // whisper.cpp lists tokens such as `[_TT_150]` that its text leaves out.
            if !string.raw().starts_with("\"[_") {
                view.append(&string.text());
            }
        }
        // SentencePiece writes this sign for the space before a word.
        let view = view.with_space_for('▁');
        let mut speakers =
            list.speaker.names(node).filter(|name| list.nobody.as_deref() != Some(name));
        let mut objects = node.and_ancestors().filter(|holder| holder.is_object());
        Self {
            node,
            words: count_words(view.text()),
            view,
            has_text: !strings.is_empty(),
            times: if list.times.is_some() { Times::default() } else { Times::read(list, node) },
            row: None,
            speaker: speakers.find_map(|name| speaker::named(&name)),
            channel: list.channel.names(node).next(),
            is_partial: objects.any(|holder| dialect.partial.hold_of(holder)),
            hands_over: list.hands_over.hold_of(node),
        }
    }

    fn is_sibling_of(&self, other: &Entry) -> bool {
        self.node.parent().map(Node::place) == other.node.parent().map(Node::place)
    }
}

/// Gives each of the `entries` the times in its row. If they are not items of a list, each of
/// their words becomes an entry first.
fn with_rows<'a>(
    list: &List,
    mut entries: Vec<Entry<'a>>,
    rows: &[Node<'a>],
    are_items: bool,
) -> Result<Vec<Entry<'a>>> {
    let Some(first) = rows.first() else { return Ok(entries) };
    if !are_items {
        let mut words = Vec::new();
        for mut entry in entries {
            let view = std::mem::take(&mut entry.view);
            let word = |place| Entry { view: view.slice(place), words: 1, ..entry.clone() };
            words.extend(tokens(view.text()).into_iter().map(word));
        }
        entries = words;
    }
    if rows.len() != entries.len() {
        let problem = format!(
            "here are {} times for {} words; mend that, or name the field that holds the text",
            rows.len(),
            entries.len()
        );
        return Err(first.error(problem).hint(Setting::Field));
    }
    for (entry, &row) in entries.iter_mut().zip(rows) {
        entry.times = Times::read(list, row);
        entry.row = Some(row);
    }
    Ok(entries)
}

/// Adds to the times of the items of one list what follows from their neighbours.
fn complete_times(list: &List, entries: &mut [Entry]) {
    let mut next_start = None;
    for entry in entries.iter_mut().rev() {
        entry.times.next_start = next_start;
        next_start = entry.times.start.or(next_start);
    }
    let first = &mut entries[0];
    let is_timed = first.times.end.is_some() || first.times.next_start.is_some();
    if list.omits_zero && is_timed && first.times.start.is_none() {
        first.times.start = Some(origin(list, first.node));
    }
}

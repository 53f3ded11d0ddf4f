//! Reads one record by its dialect. A word can be there many times: in the whole text, in a
//! segment's text, and in lists of timed words. One copy is read, and the others are edited alike.

use std::collections::BTreeSet;

use virgule_core::error::Result;
use virgule_text::{Language, SpacingCheck};

use super::{
    dialect::Dialect,
    document::Node,
    layer::{Entry, Layer},
    speech::Speech,
    unread::{self, Warnings},
};
use crate::{
    copies::{RepeatedText, word_key},
    language::{evident_language, language_of},
    mapped_text::MappedText,
    source::tokens,
};

/// The most channels in a recording. Its entries are gone through once for each.
const MAX_CHANNELS: usize = 256;

pub(super) struct Record<'a> {
    pub node: Node<'a>,
    pub dialect: &'a Dialect,
    /// The values that the dialect's paths start at. There are none if the record is silent.
    pub recordings: Vec<Node<'a>>,
}

impl<'a> Record<'a> {
    /// Finds the first of `dialects` whose words `node` has, or else one to which it is silent.
    pub(super) fn identify(node: Node<'a>, dialects: &'a [Dialect]) -> Option<Self> {
        for dialect in dialects {
            for path in &dialect.recordings.0 {
                let recordings = path.all(node);
                let is_of_dialect = |&recording| {
                    has_signs(dialect, recording) && texts(dialect, recording).next().is_some()
                };
                if recordings.iter().any(is_of_dialect) {
                    return Some(Self { node, dialect, recordings });
                }
            }
        }
        if node.is_array() {
            return None;
        }
        let dialect = dialects.iter().find(|dialect| is_silent(dialect, node))?;
        Some(Self { node, dialect, recordings: Vec::new() })
    }

    /// The speech of each recording, by channel. Fails if the record holds anything more.
    pub(super) fn read(&self, warnings: &mut Warnings) -> Result<Vec<Vec<Speech>>> {
        self.read_all(warnings).map_err(|error| {
            // A script without spaces is timed by the character, so its copies cannot agree.
            let strings = self.recordings.iter().flat_map(|&node| texts(self.dialect, node));
            let views: Vec<_> = strings.map(Node::text).collect();
            let spacing = SpacingCheck::all(views.iter().flat_map(|view| view.text().split(' ')));
            spacing.err().map_or(error, |cause| self.node.error(cause))
        })
    }

    fn read_all(&self, warnings: &mut Warnings) -> Result<Vec<Vec<Speech>>> {
        for &start in self.recordings.iter().chain([&self.node]) {
            self.dialect.ignore.all(start).for_each(Node::mark_read);
        }
        let read = |&recording| read_recording(self.dialect, recording);
        let recordings = self.recordings.iter().map(read).collect::<Result<Vec<_>>>()?;
        for (&recording, speeches) in self.recordings.iter().zip(&recordings) {
            if speeches.is_empty() {
                unread::check(recording, self.dialect, &unread::Taken::default(), warnings)?;
            }
        }
        let speeches = || recordings.iter().flatten();
        let words = || speeches().flat_map(|speech| &speech.words);
        let taken = unread::Taken {
            texts: speeches().map(|speech| speech.view.text()).collect(),
            has_times: words().any(|word| word.start().is_some()),
            has_word_times: words().any(|word| word.time.is_some()),
            has_name: speeches().any(|speech| speech.name.is_some()),
            has_speakers: words().any(|word| word.speaker.is_some()),
        };
        unread::check(self.node, self.dialect, &taken, warnings)?;
        Ok(recordings)
    }
}

fn has_signs(dialect: &Dialect, recording: Node) -> bool {
    dialect.when.0.is_empty() || dialect.when.hold_of(recording)
}

/// The strings in which `dialect` looks for the words of a `recording`.
fn texts<'a>(dialect: &Dialect, recording: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    dialect.lists.iter().flat_map(move |list| {
        let strings = move |entry| list.text.0.iter().flat_map(move |text| text.strings(entry));
        list.path.all(recording).flat_map(strings)
    })
}

fn is_silent(dialect: &Dialect, node: Node) -> bool {
    let mut paths = dialect.lists.iter().flat_map(|list| &list.path.0);
    dialect.silent.hold_of(node)
        || (has_signs(dialect, node) && paths.any(|path| path.meets_empty_list(node)))
}

fn read_recording(dialect: &Dialect, recording: Node) -> Result<Vec<Speech>> {
    let mut layers = Vec::new();
    let mut speaker_starts = Vec::new();
    for list in &dialect.lists {
        for path in &list.path.0 {
            for text in &list.text.0 {
                layers.extend(Layer::read(dialect, list, recording, path, text)?);
            }
        }
        if list.text.0.is_empty() {
            let entries =
                list.path.all(recording).map(|node| Entry::read(dialect, list, node, &[]));
            speaker_starts.extend(entries.filter_map(|entry| entry.times.start.zip(entry.speaker)));
        }
    }
    speaker_starts.sort_by(|(a, _), (b, _)| a.total_cmp(b));

    let mut speeches = read_channels(&layers, false)?;
    speeches.extend(read_channels(&layers, true)?);
    for speech in &mut speeches {
        speech.add_speakers(&speaker_starts);
        speech.language = language(dialect, recording, speech.view.text());
        speech.name = dialect.name.names(recording).next();
        speech.turn = dialect.turn.names(recording).next();
    }
    for layer in &layers {
        for entry in layer.entries.iter().filter(|entry| !entry.has_text) {
            unread::check_entry(entry.node, &layer.list.text)?;
        }
    }
    Ok(speeches)
}

/// The language that the recording names. That is the one which was spoken, so it does not hold of
/// a `text` that was translated into English.
fn language(dialect: &Dialect, recording: Node, text: &str) -> Option<Language> {
    let english = Language::new("en");
    if dialect.translated.hold_of(recording) {
        return Some(english);
    }
    let named = Language::new(&dialect.language.names(recording).next()?);
    let is_translated =
        named != english && evident_language(text).is_some_and(|lang| language_of(lang) == english);
    Some(if is_translated { english } else { named })
}

/// Reads either the partial entries of the `layers`, or the final ones.
fn read_channels(layers: &[Layer], is_partial: bool) -> Result<Vec<Speech>> {
    let entries = || {
        layers
            .iter()
            .flat_map(|layer| &layer.entries)
            .filter(|entry| entry.is_partial == is_partial)
    };
    let Some(first) = entries().next() else { return Ok(Vec::new()) };
    let channels: BTreeSet<_> = entries().filter_map(|entry| entry.channel.clone()).collect();
    if channels.len() > MAX_CHANNELS {
        return Err(first
            .node
            .error(format!("a recording has at most {MAX_CHANNELS} channels; split it")));
    }
    if channels.len() < 2 {
        let speech = read_speech(layers, |entry| entry.is_partial == is_partial)?;
        return Ok(vec![Speech { channel: channels.into_iter().next(), is_partial, ..speech }]);
    }

    let mut speeches = Vec::new();
    for channel in channels.into_iter().map(Some) {
        let is_wanted = |entry: &Entry| entry.is_partial == is_partial && entry.channel == channel;
        let speech = read_speech(layers, is_wanted)?;
        speeches.push(Speech { channel, is_partial, ..speech });
    }
    for layer in layers.iter().filter(|layer| !layer.is_reread) {
        let is_shared = |entry: &&Entry| entry.is_partial == is_partial && entry.channel.is_none();
        let shared: Vec<_> = layer.entries.iter().filter(is_shared).collect();
        let view = layer.join(&shared).view;
        if deal_out(&view, layer.list.may_differ, &mut speeches) > 0 && !layer.list.may_differ {
            return Err(unread::error(
                shared[0].node,
                "this has words that no channel has; mend that, or",
            ));
        }
    }
    Ok(speeches)
}

fn read_speech(layers: &[Layer], is_wanted: impl Fn(&Entry) -> bool) -> Result<Speech> {
    let mut speech: Option<Speech> = None;
    for layer in layers {
        let entries: Vec<_> = layer.entries.iter().filter(|entry| is_wanted(entry)).collect();
        if let Some(speech) = &mut speech {
            speech.add_copy(layer, &entries)?;
        } else if entries.iter().any(|entry| entry.words > 0) {
            speech = Some(Speech::new(layer, &entries));
        }
    }
    Ok(speech.unwrap_or_default())
}

/// Deals out a `copy` that has the words of all `channels`, in any mixture. Each word goes to the
/// channel whose next word it is. Returns by how many words the copy is longer than they are.
fn deal_out(copy: &MappedText, may_differ: bool, channels: &mut [Speech]) -> usize {
    let words = tokens(copy.text());
    let mut dealt = vec![0; channels.len()];
    let mut views = vec![MappedText::default(); channels.len()];
    let mut chosen = 0;
    let mut start = 0;
    for (index, word) in words.iter().enumerate() {
        let run_length = |channel: usize| {
            let speech = &channels[channel];
            let pairs = speech.words[dealt[channel]..].iter().zip(&words[index..]).take(4);
            let agree = pairs.take_while(|(spoken, copied)| {
                word_key(&speech.view.text()[spoken.place.clone()])
                    == word_key(&copy.text()[(*copied).clone()])
            });
            agree.count()
        };
        let next_start =
            |channel: usize| channels[channel].words[dealt[channel]].start().unwrap_or(0.);
        let best =
            (0..channels.len()).filter(|&channel| run_length(channel) > 0).min_by(|&a, &b| {
                run_length(b).cmp(&run_length(a)).then(next_start(a).total_cmp(&next_start(b)))
            });
        if let Some(best) = best {
            chosen = best;
            dealt[chosen] += 1;
        }
        views[chosen].separate(' ');
        views[chosen].append(&copy.slice(start..word.end));
        start = word.end;
    }
    for (speech, view) in channels.iter_mut().zip(views) {
        speech.copies.push(RepeatedText { view, of: 0..speech.view.text().len(), may_differ });
    }
    words.len().saturating_sub(channels.iter().map(|speech| speech.words.len()).sum())
}

//! Tells a live recogniser's messages from other sources of the same format.

use virgule_transcript::{Format, LiveResult, Warnings, first_json_value};

use crate::punctuate::options::{Layout, Options};

/// A source whose first value has more bytes is a document.
const MAX_PROBED: usize = 1 << 20;

/// A log is live if it shows that within this many bytes.
const LOG_OPENING: usize = 1 << 12;

pub(crate) enum Probe {
    Live,
    NotLive,
    /// Nothing before this offset has any speech, or tells what wrote it.
    SilentUntil(usize),
}

/// Looks at the `start` of a source, from the offset `from` on.
pub(crate) fn probe(start: &str, mut from: usize, options: &Options) -> Probe {
    // Cues and lists of words are in order of time, so they need all the channels.
    if options.layout != Layout::Source && !options.layout.is_prose() {
        return Probe::NotLive;
    }
    match options.format {
        Format::Log if LiveResult::opens_log(&start[..start.floor_char_boundary(LOG_OPENING)]) => {
            return Probe::Live;
        }
        Format::Log if start.len() < LOG_OPENING => return Probe::SilentUntil(0),
        Format::Json | Format::JsonLines => {}
        _ => return Probe::NotLive,
    }
    let shape = options.json_shape.as_ref();
    while let Some(place) = first_json_value(&start[from..]) {
        let value = &start[from..][place.clone()];
        if place.end > MAX_PROBED {
            return Probe::NotLive;
        } else if LiveResult::is_message(value, shape) {
            return Probe::Live;
        }
        let results = LiveResult::from_json(value, shape, 0, &mut Warnings::default());
        if !results.is_ok_and(|results| results.iter().all(LiveResult::is_blank)) {
            return Probe::NotLive;
        }
        from = start.len() - start[from + place.end..].trim_start().len();
    }
    if start.len() - from > MAX_PROBED {
        return Probe::NotLive;
    }
    Probe::SilentUntil(start.len() - start[from..].trim_start().len())
}

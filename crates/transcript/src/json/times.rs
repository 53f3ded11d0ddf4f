//! The times of a list's entries, some of which a recogniser may leave out.

use std::ops::Range;

use super::{
    dialect::List,
    document::Node,
    path::{Many, Path},
};
use crate::{
    source::{clock_seconds, finite},
    timeline::SECONDS_PER_WORD,
    word_entries::TimePlaces,
};

/// The most seconds that a word lasts if only the start of the next one ends it.
const MAX_OPEN_SECONDS: f64 = 1.;

/// What an entry says of its time, in seconds.
#[derive(Clone, Default)]
pub(super) struct Times {
    pub start: Option<f64>,
    pub end: Option<f64>,
    /// The start of the next entry that has one.
    pub next_start: Option<f64>,
    pub places: TimePlaces,
}

impl Times {
    /// Reads the times in `holder`, which is an entry of `list` or its row of times.
    pub(super) fn read(list: &List, holder: Node) -> Self {
        let mut places = TimePlaces::default();
        let read = |paths: &Many<Path>, place: &mut Range<u32>| {
            let mut values = paths.firsts(holder);
            let (value, seconds) = values.find_map(|value| Some((value, seconds(list, value)?)))?;
            value.mark_read();
            *place = value.place().start as u32..value.place().end as u32;
            Some(seconds)
        };
        let origin = origin(list, holder);
        let start = read(&list.start, &mut places.start).map(|start| origin + start);
        let end = read(&list.end, &mut places.end).map(|end| origin + end);
        let duration = read(&list.duration, &mut places.duration);
        let lasts_until = start.zip(duration).map(|(start, duration)| start + duration);
        Self { start, end: end.or(lasts_until), next_start: None, places }
    }

    /// The whole time of an entry of so many `words`, inside a `passage` that may have a time.
    pub(super) fn range(&self, words: usize, passage: Option<&Range<f64>>) -> Option<Range<f64>> {
        let words = words.max(1) as f64;
        let Some(start) = self.start else {
            return self.end.map(|end| (end - words * SECONDS_PER_WORD).max(0.)..end);
        };
        let end = match (self.end, self.next_start, passage) {
            (Some(end), _, _) => end,
            (None, Some(next), Some(_)) => next,
            (None, Some(next), None) => next.min(start + words * MAX_OPEN_SECONDS),
            (None, None, Some(passage)) => passage.end,
            (None, None, None) => start + words * SECONDS_PER_WORD,
        };
        Some(start..end.max(start))
    }
}

/// The time from which the times in `holder` count.
pub(super) fn origin(list: &List, holder: Node) -> f64 {
    list.origin.inherited(holder).find_map(|value| seconds(list, value)).unwrap_or(0.)
}

/// A time may be written as `1.5`, `"1.5"`, `"1.5s"`, `"00:00:01.500"`, or as the `seconds` and
/// `nanos` of a protocol buffer.
fn seconds(list: &List, value: Node) -> Option<f64> {
    if value.is_object() {
        let part = |(key, part): (&str, Node)| match key {
            "seconds" => finite(part.scalar()?),
            "nanos" => Some(finite(part.scalar()?)? / 1e9),
            _ => None,
        };
        return value.members().map(part).sum();
    }
    let text = value.scalar()?;
    match finite(text) {
        Some(number) => Some(number / list.units_per_second.unwrap_or(1.)),
        None => text.strip_suffix('s').and_then(finite).or_else(|| clock_seconds(text)),
    }
}

//! What the readers find in a file, and how edits are carried back to it.

mod captions;
mod cloud;
mod dialects;
mod encodings;
mod fixtures;
mod live;
mod toolkits;

use std::ops::Range;

use crate::{Edit, EditList, Format, JsonShape, Transcript, range_in, splice};

fn read(source: &str) -> Transcript {
    let transcript = Transcript::read(source, Format::from_start(source), None, 0);
    transcript.unwrap_or_else(|error| panic!("{error}\n{source}"))
}

/// The message that refuses `source`, with the hints that it carries.
fn refusal(source: &str, shape: Option<&JsonShape>) -> String {
    let Err(error) = Transcript::read(source, Format::from_start(source), shape, 0) else {
        panic!("this was read: {source}")
    };
    error.message().with_hints(|hint| format!("{:?} {:?}", hint.setting, hint.value))
}

fn words(transcript: &Transcript) -> Vec<Range<usize>> {
    let speech = transcript.speech.text();
    let words = transcript.texts().flat_map(|text| speech[text].split_whitespace());
    words.map(|word| range_in(speech, word)).collect()
}

/// Each turn as `speaker: words @start-end` in milliseconds. A `|` ends each text but the last.
fn describe(transcript: &Transcript) -> String {
    let speech = transcript.speech.text();
    let turn = |turn: &str| {
        let place = range_in(speech, turn.trim());
        let speaker = transcript.speaker_at(place.start).map(|name| format!("{name}: "));
        let time = transcript
            .time_of(place)
            .map(|time| format!(" @{:.0}-{:.0}", time.start * 1e3, time.end * 1e3));
        let words: Vec<_> = turn.split_whitespace().collect();
        speaker.unwrap_or_default() + &words.join(" ") + &time.unwrap_or_default()
    };
    let text = |text: Range<usize>| -> Vec<_> {
        speech[text].split(virgule_text::NEW_SPEAKER).map(turn).collect()
    };
    transcript.texts().map(|range| text(range).join(" / ")).collect::<Vec<_>>().join(" | ")
}

/// The `source` after these `edits` of its speech.
fn edited(source: &str, edits: impl IntoIterator<Item = Edit>) -> String {
    let mut spoken = EditList::default();
    edits.into_iter().for_each(|edit| spoken.push(edit));
    let (edits, unaligned) =
        read(source).source_edits(source, Format::from_start(source), spoken, false);
    assert!(unaligned.is_empty(), "{source}");
    splice(source, &edits.iter().collect::<Vec<_>>())
}

/// Checks what is read of a `template`, in which a `^` stands after each copy of each word. It is
/// also tried with the line ends and the byte order mark of other systems.
#[track_caller]
fn check(template: &str, expected: &str) {
    for (start, newline) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
        let template = start.to_string() + &template.replace('\n', newline);
        let source = template.replace('^', "");
        let transcript = read(&source);
        assert_eq!(describe(&transcript), expected, "{source}");
        assert!(transcript.unread.is_empty(), "{:?}", transcript.unread);
        let marks = words(&transcript).into_iter().map(|word| Edit::new(word.end..word.end, "^"));
        assert_eq!(edited(&source, marks), template);
    }
}

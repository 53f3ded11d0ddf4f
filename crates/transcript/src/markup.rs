//! The tags and character references in a line of subtitles.

use std::ops::Range;

use super::{MappedText, subtitles::seconds};

/// The names of formatting tags. Any other name in angle brackets is a recogniser's token, such as
/// `<unk>`, and is kept in the text.
const TAGS: &[&str] =
    &["b", "c", "em", "font", "i", "lang", "rt", "ruby", "s", "span", "strong", "u", "v"];

/// How far to look for the end of a tag, so that a line of `<` takes linear time.
const MAX_TAG: usize = 256;

#[derive(Default)]
pub(super) struct CueLine {
    pub view: MappedText,
    /// The speaker that WebVTT's `<v Name>` tag names.
    pub speaker: Option<String>,
    /// The place in the view and the time of each of WebVTT's `<00:01.500>` tags. Rolling captions
    /// have them only where a line is first spoken.
    pub time_tags: Vec<(usize, f64)>,
    /// Where its tags are in the view.
    pub tags: Vec<usize>,
    /// Whether a space stands before the line.
    pub is_indented: bool,
}

impl CueLine {
    pub(super) fn read(source: &str, range: Range<usize>) -> Self {
        let mut line =
            Self { is_indented: source[..range.start].ends_with(' '), ..Self::default() };
        let (mut copied, mut at) = (range.start, range.start);
        // In `C:\home\News`, a backslash starts no code.
        let is_path = |token: &str| token.get(1..3) == Some(":\\");
        let has_codes = !source[range.clone()].split_whitespace().any(is_path);
        let opens = |c| "<{&".contains(c) || (c == '\\' && has_codes);
        while let Some(offset) = source[at..range.end].find(opens) {
            at += offset;
            let Some(markup) = markup(&source[at..range.end]) else {
                at += 1;
                continue;
            };
            line.view.copy(source, copied..at);
            line.interpret(markup, at..at + markup.len());
            at += markup.len();
            copied = at;
        }
        line.view.copy(source, copied..range.end);
        line
    }

    /// Drops lines of nothing but tags, and hands a speaker named there to the next line.
    pub(super) fn drop_empty(lines: &mut Vec<Self>) {
        let mut speaker = None;
        lines.retain_mut(|line| {
            speaker = line.speaker.take().or(speaker.take());
            line.speaker.clone_from(&speaker);
            !line.view.text().trim().is_empty()
        });
    }

    /// The range and the time of each word that stands alone between two time tags, or between a
    /// time tag and the start or end of the `cue`.
    pub(super) fn word_times(&self, cue: &Range<f64>) -> Vec<(Range<usize>, Range<f64>)> {
        if self.time_tags.is_empty() {
            return Vec::new();
        }
        let text = self.view.text();
        let bounds = [&[(0, cue.start)], &self.time_tags[..], &[(text.len(), cue.end)]].concat();
        let spans = bounds.array_windows().map(|[from, to]| (from.0..to.0, from.1..to.1));
        spans.filter(|(place, _)| text[place.clone()].split_whitespace().count() == 1).collect()
    }

    fn interpret(&mut self, markup: &str, source: Range<usize>) {
        if markup.starts_with('&') {
            self.view.unescape(&html_escape::decode_html_entities(markup), source);
        } else if markup == "\\h" {
            self.view.unescape(" ", source);
        } else if markup == "\\N" || tag_name(markup) == "br" {
            self.view.separate('\n');
        } else {
            self.tags.push(self.view.text().len());
            let time = is_word_time(markup).then(|| seconds(markup.trim_matches(['<', '>'])));
            self.time_tags.extend(time.flatten().map(|time| (self.view.text().len(), time)));
            if let Some((_, name)) = markup.split_once(' ').filter(|_| tag_name(markup) == "v") {
                self.speaker.get_or_insert_with(|| name.trim_end_matches('>').trim().into());
            }
        }
    }
}

/// The tag, override code or character reference that `text` starts with.
fn markup(text: &str) -> Option<&str> {
    let through = |end: u8| Some(&text[..=text.bytes().take(MAX_TAG).position(|b| b == end)?]);
    match text.as_bytes() {
        [b'\\', b'N' | b'h', ..] => Some(&text[..2]),
        [b'{', b'\\', ..] => through(b'}'),
        [b'<', ..] => through(b'>').filter(|tag| {
            let name = tag_name(tag);
            is_word_time(tag) || name == "br" || TAGS.contains(&name.as_str())
        }),
        [b'&', ..] => through(b';').filter(|reference| {
            let is_name =
                reference[1..reference.len() - 1].chars().all(|c| c.is_alphanumeric() || c == '#');
            is_name && html_escape::decode_html_entities(reference).chars().count() == 1
        }),
        _ => None,
    }
}

fn tag_name(tag: &str) -> String {
    let inside = tag.trim_start_matches(['<', '/']);
    inside.split([' ', '\t', '.', '/', '>']).next().unwrap_or_default().to_lowercase()
}

fn is_word_time(tag: &str) -> bool {
    tag.contains(':') && tag.chars().all(|c| c.is_ascii_digit() || "<:.,>".contains(c))
}

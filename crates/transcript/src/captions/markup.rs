//! The tags and character references in a line of subtitles.

use std::ops::Range;

use super::cue::CueLine;
use crate::{
    source::{clock_seconds, range_in},
    speaker,
};

/// The names of formatting tags. Any other name in angle brackets is a recogniser's token, such as
/// `<unk>`, and is kept in the text.
const TAGS: &[&str] = &[
    "b", "c", "em", "font", "i", "lang", "rb", "rp", "rt", "ruby", "s", "span", "strong", "u", "v",
];

/// How far to look for the end of a tag, so that a line of `<` takes linear time.
const MAX_TAG: usize = 256;

/// Reads `text`, which is a slice of `source`.
pub(super) fn read_line(source: &str, text: &str) -> CueLine {
    let (speaker, text) = speaker::split_label(text);
    let range = range_in(source, text);
    let mut line =
        CueLine { is_indented: source[..range.start].ends_with(' '), ..CueLine::default() };
    line.set_speaker(speaker);
    // In `C:\home\News`, a backslash starts no code.
    let has_codes = !text.split_whitespace().any(|token| token.get(1..3) == Some(":\\"));
    let opens = |c| "<{&".contains(c) || (c == '\\' && has_codes);
    // Ruby text says how the word before it is pronounced, and is not spoken again.
    let mut is_in_ruby_text = false;
    let mut copied = range.start;
    for (offset, _) in text.match_indices(opens) {
        let start = range.start + offset;
        if start >= copied
            && let Some(markup) = markup(&text[offset..])
        {
            if !is_in_ruby_text {
                line.view.copy(source, copied..start);
                interpret(markup, start..start + markup.len(), &mut line);
            }
            if markup.starts_with('<') && matches!(&*tag_name(markup), "rp" | "rt" | "ruby") {
                is_in_ruby_text = !markup.starts_with("</") && tag_name(markup) != "ruby";
            }
            copied = start + markup.len();
        }
    }
    if !is_in_ruby_text {
        line.view.copy(source, copied..range.end);
    }
    line
}

fn interpret(markup: &str, place: Range<usize>, line: &mut CueLine) {
    if markup.starts_with('&') {
        line.view.unescape(&html_escape::decode_html_entities(markup), place);
    } else if markup == "\\h" {
        line.view.unescape(" ", place);
    } else if markup == "\\N" || tag_name(markup) == "br" {
        line.view.separate('\n');
    } else {
        line.tags.push(line.view.text().len());
        let inside = markup.trim_matches(['<', '>']);
        if is_word_time(markup)
            && let Some(time) = clock_seconds(inside)
        {
            line.set_time(time);
        } else if tag_name(markup) == "v"
            && let Some((_, name)) = inside.split_once([' ', '\t'])
        {
            line.set_speaker(speaker::named(&html_escape::decode_html_entities(name)));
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

//! The tags and character references in a line of subtitles.

use std::sync::LazyLock;

use regex::Regex;

use super::cue::CueLine;
use crate::{
    source::{clock_seconds, pattern, range_in},
    speaker,
};

/// A code of ASS, a character reference, a word's time, or a formatting tag with its name. Any
/// other name in angle brackets is a recogniser's token, such as `<unk>`, and is kept in the text.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let code = r"\\[Nh]|\{\\[^{}]*\}";
    let time = "<[0-9.,]*:[0-9:.,]*>";
    let name = "(?i-u:b|br|c|em|font|i|lang|rb|rp|rt|ruby|s|span|strong|u|v)";
    pattern(&format!("{code}|&#?[0-9A-Za-z]+;|{time}|</?({name})(?:[ \t./][^<>]*)?>"))
});

/// Reads `text`, which is a slice of `source`.
pub(super) fn read_line(source: &str, text: &str) -> CueLine {
    let (speaker, text) = speaker::split_label(text);
    let range = range_in(source, text);
    let mut line =
        CueLine { is_indented: source[..range.start].ends_with(' '), ..CueLine::default() };
    line.set_speaker(speaker);
    // In `C:\home\News`, a backslash starts no code.
    let has_path = text.split_whitespace().any(|token| token.get(1..3) == Some(":\\"));
    // Ruby text says how the word before it is pronounced, and is not spoken again.
    let mut is_in_ruby_text = false;
    let mut copied = range.start;
    for found in MARKUP.captures_iter(text) {
        let markup = &found[0];
        let name = found.get(1).map_or("", |name| name.as_str()).to_lowercase();
        let meaning = html_escape::decode_html_entities(if markup == "\\h" { " " } else { markup });
        let is_escape = meaning.chars().count() == 1;
        if (has_path && markup.starts_with('\\')) || (markup.starts_with('&') && !is_escape) {
            continue;
        }
        let place = range_in(source, markup);
        if !is_in_ruby_text {
            line.view.copy(source, copied..place.start);
            if is_escape {
                line.view.push(&meaning, place.clone());
            } else if markup == "\\N" || name == "br" {
                line.view.separate('\n');
            } else {
                add_tag(markup, &name, &mut line);
            }
        }
        if matches!(&*name, "rp" | "rt" | "ruby") {
            is_in_ruby_text = !markup.starts_with("</") && name != "ruby";
        }
        copied = place.end;
    }
    if !is_in_ruby_text {
        line.view.copy(source, copied..range.end);
    }
    line
}

fn add_tag(tag: &str, name: &str, line: &mut CueLine) {
    line.tags.push(line.view.text().len());
    let inside = tag.trim_matches(['<', '>']);
    if let Some(time) = clock_seconds(inside) {
        line.set_time(time);
    } else if name == "v"
        && let Some((_, speaker)) = inside.split_once([' ', '\t'])
    {
        line.set_speaker(speaker::named(&html_escape::decode_html_entities(speaker)));
    }
}

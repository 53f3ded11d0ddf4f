//! Cleans up what written text has and a speech recogniser's output lacks: markup and cues.

use virgule_text::is_line_break;

use super::{
    drops::{DropCounts, DropReason},
    offsets::Rewritten,
};

/// The most words in a cue such as `[door slams shut]`, and the most bytes in it or in a tag.
const CUE_WORDS: usize = 4;
const CUE_BYTES: usize = 200;

/// Removes cues, tags and Markdown from prose, and counts the words removed with them. Headings and
/// list items are set off by blank lines.
pub(super) fn plain(text: &str, drops: &mut DropCounts) -> Rewritten {
    let mut plain = Rewritten::default();
    for line in text.split_inclusive(is_line_break) {
        let line = line.trim_start_matches('\u{feff}');
        let (marker, rest) = line.trim_start().split_once(' ').unwrap_or_default();
        let is_heading = !marker.is_empty() && marker.bytes().all(|byte| byte == b'#');
        let is_item = matches!(marker, "-" | "*" | "+" | "•");
        let is_rule = line.trim().len() > 2
            && line.chars().all(|c| c.is_whitespace() || "-=|:*_`".contains(c));
        let hyphenated =
            ["-\n", "-\r\n", "-\r"].into_iter().find_map(|end| plain.text.strip_suffix(end));
        if is_heading || is_item || is_rule {
            plain.text += "\n\n";
        } else if let Some(start) = hyphenated.filter(|start| start.ends_with(char::is_alphabetic))
            && line.starts_with(char::is_lowercase)
        {
            plain.truncate(start.len() + 1);
        }
        plain.start_part(text, line);
        if !is_rule {
            let spoken = if is_heading || is_item { rest } else { line };
            drops.add(DropReason::Aside, without_cues(spoken, &mut plain.text));
        }
        if is_heading {
            plain.text += "\n\n";
        }
    }
    plain
}

/// Adds `line` to `plain`, and gives the number of words that it leaves out.
fn without_cues(mut line: &str, plain: &mut String) -> u64 {
    let mut dropped = 0;
    while let Some(at) = line.find(['[', '{', '<']) {
        let (opener, rest) = line[at..].split_at(1);
        *plain += &line[..at];
        let closer = match opener {
            "[" => b']',
            "{" => b'}',
            _ => b'>',
        };
        let Some(end) = rest.bytes().take(CUE_BYTES).position(|byte| byte == closer) else {
            *plain += opener;
            line = rest;
            continue;
        };
        let inside = &rest[..end];
        let after = &rest[end + 1..];
        let words = inside.split_whitespace().count();
        let is_tag = inside.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/')
            && (words == 1 || inside.contains('='));
        let link = after
            .strip_prefix('(')
            .and_then(|link| link.bytes().take(CUE_BYTES).position(|byte| byte == b')'));
        line = match (opener, link) {
            ("[", Some(end)) => &after[end + 2..],
            _ => after,
        };
        match opener {
            "<" if is_tag => dropped += 1,
            "<" => plain.extend([opener, inside, ">"]),
            // Keep a link's words, the `[T]` of `[T]he`, and anything too long to be a cue.
            _ if link.is_some() || after.starts_with(char::is_alphabetic) || words > CUE_WORDS => {
                *plain += inside
            }
            _ => dropped += words as u64,
        }
    }
    *plain += line;
    dropped
}

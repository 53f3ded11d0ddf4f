//! Character references and a terminal's colour codes inside plain text.

use std::{borrow::Cow, iter, ops::Range};

use super::character::{is_alphanumeric, is_apostrophe, is_mark, is_spoken_symbol};

/// The character that opens a terminal's control sequence.
pub(super) const ESCAPE: char = '\u{1b}';

/// How far to look for the end of an escape, so that a run of `&` takes linear time.
const MAX_ESCAPE: usize = 40;

/// The range of each escape in `token`, with the character that it stands for if there is one.
pub fn escapes(token: &str) -> impl Iterator<Item = (Range<usize>, Option<char>)> {
    token.match_indices(['&', ESCAPE]).filter_map(|(start, opener)| {
        let rest = &token[start..];
        let end_of = |skip, is_inside: fn(u8) -> bool| {
            let inside = rest.bytes().skip(skip).take(MAX_ESCAPE).position(|b| !is_inside(b))?;
            rest.get(..=skip + inside)
        };
        if opener == "&" {
            let reference = end_of(1, |b| b.is_ascii_alphanumeric() || b == b'#')?;
            let meaning = html_escape::decode_html_entities(reference).parse().ok()?;
            Some((start..start + reference.len(), Some(meaning)))
        } else {
            let code = end_of(2, |b| b.is_ascii_digit() || b";:?".contains(&b))?;
            let is_code = code[1..].starts_with('[') && code.ends_with(char::is_alphabetic);
            is_code.then(|| (start..start + code.len(), None))
        }
    })
}

/// Overwrites each escape with characters that play the same part in a text as its meaning. All
/// offsets stay the same.
pub(super) fn mask(token: &str) -> Cow<'_, str> {
    replace(token, |length, meaning, masked| {
        let filler = match meaning {
            Some('>') => '>',
            Some(c) if is_apostrophe(c) => '\'',
            Some(c) if is_alphanumeric(c) || is_spoken_symbol(c) => 'x',
            Some(c) if is_mark(c) => ',',
            Some(c) if !c.is_whitespace() => '"',
            _ => '\u{1}',
        };
        masked.extend(iter::repeat_n(filler, length));
    })
}

/// Replaces each escape with its meaning.
pub fn unescape(token: &str) -> Cow<'_, str> {
    replace(token, |_, meaning, plain| plain.extend(meaning))
}

fn replace(token: &str, write: fn(usize, Option<char>, &mut String)) -> Cow<'_, str> {
    let mut replaced = String::new();
    let mut copied = 0;
    for (range, meaning) in escapes(token) {
        replaced += &token[copied..range.start];
        write(range.len(), meaning, &mut replaced);
        copied = range.end;
    }
    if copied == 0 { token.into() } else { (replaced + &token[copied..]).into() }
}

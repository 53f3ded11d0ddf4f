//! Finds where one message ends in text that is still arriving.

use std::ops::Range;

use crate::captions::log::{ERASE_LINE, ERASE_REST};

/// The place of the first JSON value in `text`, once it is complete. It is not parsed. Whatever is
/// no value, or is one that was cut off, ends with its line, so the values after it are still found.
pub fn first_json_value(text: &str) -> Option<Range<usize>> {
    let start = text.find(|c: char| !c.is_whitespace() && c != '\u{feff}')?;
    if !text[start..].starts_with(['{', '[']) {
        return Some(start..start + text[start..].find('\n')?);
    }
    let bytes = text.as_bytes();
    let mut depth = 0;
    let mut is_in_string = false;
    let mut is_escaped = false;
    for (at, &byte) in bytes.iter().enumerate().skip(start) {
        let opens_next = || {
            bytes.get(at + 1) == Some(&b'{') && !text[..at].trim_end().ends_with(['[', ',', ':'])
        };
        match byte {
            b'\n' if is_in_string || opens_next() => return Some(start..at),
            _ if is_escaped => is_escaped = false,
            b'\\' if is_in_string => is_escaped = true,
            b'"' => is_in_string = !is_in_string,
            _ if is_in_string => {}
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return Some(start..at + 1),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The length of the first state of a redrawn line, once it is complete. It starts with the codes
/// that erase the state before, so that it stays on a screen until the next is written. A line's
/// last state has its line break.
pub fn first_line_state(text: &str) -> Option<usize> {
    let mut rest = text;
    while let Some(after) =
        [ERASE_LINE, ERASE_REST, "\r", " "].iter().find_map(|code| rest.strip_prefix(code))
    {
        rest = after;
    }
    let start = text.len() - rest.len();
    let end = start + rest.find(['\r', '\n']).unwrap_or(rest.len());
    if let Some(erased) = text[start..end].find(ERASE_LINE) {
        return Some(start + erased);
    }
    let after = text[end..].trim_start_matches('\r');
    if after.chars().next()? == '\n' {
        return Some(text.len() - after.len() + 1);
    }
    // Where the code comes first in a redraw, a carriage return before it ends the line.
    let erases_first = text[..start].contains(&format!("{ERASE_LINE}\r"));
    Some(end + usize::from(erases_first))
}

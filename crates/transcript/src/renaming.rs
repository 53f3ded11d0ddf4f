//! Gives speakers the names that a vocabulary has for them, in JSON's fields and WebVTT's voices.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use virgule_core::error::Result;
use virgule_text::revise::Vocabulary;

use crate::{edit::Edit, edit_list::EditList, format::Format, json, source::pattern};

static VOICE: LazyLock<Regex> = LazyLock::new(|| pattern(r"<v(?:\.[^ \t>]*)?[ \t]+([^>\r\n]+)>"));

/// Returns the `edits` of `source` with those that rename its speakers.
pub fn rename_speakers(
    source: &str,
    format: Format,
    mut edits: EditList,
    vocabulary: &Vocabulary,
) -> Result<EditList> {
    let names = match format {
        _ if !vocabulary.renames_speakers() => return Ok(edits),
        Format::Json | Format::JsonLines => json::speaker_fields(source)?,
        Format::WebVtt => voices(source),
        _ => return Ok(edits),
    };
    let mut renamings = Vec::new();
    for (place, old) in names {
        let Some(new) = vocabulary.rename(old.trim()) else { continue };
        // The name may be in an item or a line that is removed.
        let next = edits.within(place.start..usize::MAX).next();
        if next.is_none_or(|edit| edit.range.start >= place.end) {
            let text = match format {
                Format::WebVtt => format.escape(new, ""),
                _ => serde_json::Value::from(new).to_string(),
            };
            renamings.push(Edit::new(place, text));
        }
    }
    renamings.into_iter().for_each(|edit| edits.push(edit));
    edits.sort();
    Ok(edits)
}

fn voices(source: &str) -> Vec<(Range<usize>, String)> {
    let names = VOICE.captures_iter(source).filter_map(|tag| tag.get(1));
    names
        .map(|name| (name.range(), html_escape::decode_html_entities(name.as_str()).into()))
        .collect()
}

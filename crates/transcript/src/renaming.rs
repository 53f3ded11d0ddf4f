//! Gives speakers the names that a vocabulary has for them, in the fields and tags of a source.

use std::{collections::BTreeSet, ops::Range, sync::LazyLock};

use regex::Regex;
use virgule_core::error::Result;
use virgule_text::revise::Vocabulary;

use crate::{
    captions::{ass, timed_lines},
    edit::Edit,
    edit_list::EditList,
    format::Format,
    json,
    source::pattern,
    transcript::Transcript,
};

/// WebVTT's `<v Ann>`.
static VOICE: LazyLock<Regex> = LazyLock::new(|| pattern(r"<v(?:\.[^ \t>]*)?[ \t]+([^>\r\n]+)>"));

/// TTML's `<ttm:name>Ann</ttm:name>`.
static AGENT: LazyLock<Regex> = LazyLock::new(|| pattern(r">([^<]+)</(?:[0-9A-Za-z]+:)?name>"));

/// Returns the `edits` of `source` with those that rename its speakers.
pub fn rename_speakers(
    source: &str,
    format: Format,
    mut edits: EditList,
    vocabulary: &Vocabulary,
) -> Result<EditList> {
    if !vocabulary.renames_speakers() {
        return Ok(edits);
    }
    let mut renamings = Vec::new();
    for (place, old) in names(source, format)? {
        let Some(new) = vocabulary.rename(old.trim()) else { continue };
        // The name may be in an item or a line that is removed.
        let next = edits.within(place.start..usize::MAX).next();
        if next.is_none_or(|edit| edit.range.start >= place.end) {
            renamings.push(Edit::new(place, written(new, format)));
        }
    }
    renamings.into_iter().for_each(|edit| edits.push(edit));
    edits.sort();
    Ok(edits)
}

/// The speakers of `transcript` for whom the vocabulary has a name that `source` has no place for.
pub fn speakers_not_renamed<'a>(
    source: &str,
    format: Format,
    transcript: &'a Transcript,
    vocabulary: &Vocabulary,
) -> Result<BTreeSet<&'a str>> {
    let mut left: BTreeSet<_> =
        transcript.speakers().filter(|name| vocabulary.rename(name).is_some()).collect();
    if !left.is_empty() {
        for (_, name) in names(source, format)? {
            left.remove(name.trim());
        }
    }
    Ok(left)
}

/// Each place in `source` that can hold any name, with the name that is there.
fn names(source: &str, format: Format) -> Result<Vec<(Range<usize>, String)>> {
    Ok(match format {
        Format::Json | Format::JsonLines => json::speaker_fields(source)?,
        Format::Ass => ass::speaker_fields(source)?,
        Format::Tsv => timed_lines::speaker_cells(source),
        Format::WebVtt => in_markup(source, &VOICE),
        Format::Xml => in_markup(source, &AGENT),
        _ => Vec::new(),
    })
}

fn in_markup(source: &str, tag: &Regex) -> Vec<(Range<usize>, String)> {
    let names = tag.captures_iter(source).filter_map(|tag| tag.get(1));
    names
        .map(|name| (name.range(), html_escape::decode_html_entities(name.as_str()).into()))
        .collect()
}

/// What stands for `name` in such a place.
fn written(name: &str, format: Format) -> String {
    match format {
        Format::Json | Format::JsonLines => serde_json::Value::from(name).to_string(),
        // A comma would start the next column, and ASS cannot escape it.
        Format::Ass => name.replace(',', ";"),
        Format::Tsv if name.contains('"') => format!("\"{}\"", name.replace('"', "\"\"")),
        _ => format.escape(name, ""),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit::splice;

    #[test]
    fn a_new_name_stays_in_its_column_or_element() {
        let vocabulary = Vocabulary::new([r#"S1: => Lee, "A" & <B>"#]).unwrap();
        let ttml = r#"<tt><head><ttm:agent xml:id="a"><ttm:name type="full">@</ttm:name></ttm:agent>
            </head><body><p begin="0s" end="1s" ttm:agent="a">S1</p></body></tt>"#;
        let tsv = "start\tend\tspeaker\ttext\r\n0\t900\t@\tS1\r\n900\t990\t\toh\r\n";
        let ass = "[Events]\nDialogue: 0,0:00:00.00,0:00:01.00,S1,@,0,0,0,,S1\n";
        for (format, template, name) in [
            (Format::Xml, ttml, r#"Lee, "A" &amp; &lt;B&gt;"#),
            (Format::Tsv, tsv, r#""Lee, ""A"" & <B>""#),
            (Format::Ass, ass, r#"Lee; "A" & <B>"#),
        ] {
            let source = template.replace('@', "S1");
            let edits = rename_speakers(&source, format, EditList::default(), &vocabulary).unwrap();
            let renamed = splice(&source, &edits.iter().collect::<Vec<_>>());
            assert_eq!(renamed, template.replace('@', name));

            let read = Transcript::read(&source, format, None, 0).unwrap();
            assert!(speakers_not_renamed(&source, format, &read, &vocabulary).unwrap().is_empty());
        }
    }

    #[test]
    fn an_agent_that_has_only_an_id_is_not_renamed() {
        let vocabulary = Vocabulary::new(["S1: => Ann"]).unwrap();
        let source = r#"<tt><body><p ttm:agent="S1">hi</p><p ttm:agent="S2">oh</p></body></tt>"#;
        let read = Transcript::read(source, Format::Xml, None, 0).unwrap();
        let left = speakers_not_renamed(source, Format::Xml, &read, &vocabulary).unwrap();
        assert_eq!(left, ["S1"].into());
    }
}

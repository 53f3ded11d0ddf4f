//! Advanced SubStation Alpha, and the older SubStation Alpha.

use virgule_core::{error::Result, message::Setting, refuse};
use virgule_text::Language;

use super::{
    captions::{Cue, Emit},
    excerpt, lines,
    markup::CueLine,
    range_in,
    subtitles::seconds,
};

/// The columns of an event, for a file that does not list its own.
const COLUMNS: &str = "Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text";

pub(super) fn read(source: &str, emit: Emit) -> Result<Option<Language>> {
    let names = |list: &str| list.split(',').map(|name| name.trim().to_lowercase()).collect();
    let mut columns: Vec<String> = names(COLUMNS);
    let (mut section, mut events) = (None, Vec::new());
    for line in lines(source).filter(|line| !line.text.is_empty() && !line.text.starts_with(';')) {
        if line.text.starts_with('[') && line.text.ends_with(']') {
            section = Some(line.text);
        }
        let Some(section) = section else {
            refuse!(Setting::Format =>
                "line {}: {} is not in a section such as `[Events]`; if this is not ASS, name \
                 another format",
                line.number,
                excerpt(line.text)
            );
        };
        let (kind, rest) = line.text.split_once(':').unwrap_or_default();
        if kind.eq_ignore_ascii_case("format") && section.eq_ignore_ascii_case("[events]") {
            columns = names(rest);
        } else if kind.eq_ignore_ascii_case("dialogue") {
            let column = |name: &str| {
                let index = columns.iter().position(|own| own == name)?;
                rest.splitn(columns.len(), ',').nth(index)
            };
            let time = |name| seconds(column(name)?);
            let (Some(start), Some(end), Some(text)) = (time("start"), time("end"), column("text"))
            else {
                refuse!(
                    "line {}: {} lacks its start, its end or its text; give it the columns that \
                     the `Format:` line lists",
                    line.number,
                    excerpt(line.text)
                );
            };
            let name = column("name").or(column("actor")).map(str::trim);
            events.push((start..end, name.filter(|name| !name.is_empty()), text));
        }
    }
    // A file may list its events in any order, such as by style or by speaker.
    events.sort_by(|a, b| a.0.start.total_cmp(&b.0.start));
    for (time, name, text) in events {
        let line = CueLine { speaker: name.map(String::from), ..speech(source, text) };
        emit(Cue::new(time, vec![line]))?;
    }
    Ok(None)
}

/// An event's text without its override blocks, its comments and its drawings.
fn speech(source: &str, mut text: &str) -> CueLine {
    let (mut line, mut is_drawing) = (CueLine::default(), false);
    let last_closer = text.rfind('}').map(|offset| range_in(source, text).start + offset);
    while let Some(next) = text.chars().next() {
        let start = range_in(source, text).start;
        let length = match text.as_bytes() {
            [b'{', ..] if last_closer > Some(start) => {
                let block = text.split_inclusive('}').next().unwrap_or(text);
                let scale = |code: &str| code.strip_prefix('p')?.trim_end_matches('}').parse().ok();
                let last_scale: Option<u32> = block.rsplit('\\').find_map(scale);
                is_drawing = last_scale.map_or(is_drawing, |scale| scale > 0);
                line.tags.push(line.view.text().len());
                block.len()
            }
            [b'\\', b'N', ..] => {
                line.view.separate('\n');
                2
            }
            [b'\\', b'n' | b'h', ..] => {
                line.view.unescape(" ", start..start + 2);
                2
            }
            _ => {
                let rest = &text[next.len_utf8()..];
                let length = next.len_utf8() + rest.find(['{', '\\']).unwrap_or(rest.len());
                if !is_drawing {
                    line.view.copy(source, start..start + length);
                }
                length
            }
        };
        text = &text[length..];
    }
    line
}

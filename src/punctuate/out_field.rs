//! Puts each JSON record's result into a new field, and leaves the rest of the record as it was.

use serde_json::{Map, Value};
use virgule_core::{
    error::{Error, Result},
    message::Setting,
};
use virgule_text::NEW_SPEAKER;
use virgule_transcript::{Edit, EditList, Format, Transcript, first_json_value, splice};

use super::options::Options;

/// Returns `edits` as they are or, if `options` name a field for the result, the edits that add it.
/// `source` comes after `lines_before` lines of the input.
pub(crate) fn redirect(
    source: &str,
    edits: EditList,
    lines_before: usize,
    options: &Options,
) -> Result<EditList> {
    let Some(name) = &options.out_field else { return Ok(edits) };
    let mut edits = edits.iter().peekable();
    let mut additions = EditList::default();
    let mut end = 0;
    while let Some(place) = first_json_value(&source[end..]) {
        let start = end + place.start;
        end += place.end;
        let record = &source[start..end];
        let mut inside = Vec::new();
        while let Some(edit) = edits.next_if(|edit| edit.range.end <= end) {
            inside.push(Edit::new(edit.range.start - start..edit.range.end - start, edit.text));
        }
        if let Err(problem) = check(record, name) {
            let line = lines_before + source[..start].matches('\n').count() + 1;
            return Err(Error::input(format!("line {line}: {problem}")).hint(Setting::OutField));
        }
        let shape = options.json_shape.as_ref();
        let edited = Transcript::read(&splice(record, &inside), Format::Json, shape, 0)?;
        let texts: Vec<_> = edited.texts().map(|text| &edited.speech.text()[text]).collect();
        let text = texts.join("\n").replace(NEW_SPEAKER, "\n");
        let last = start + record[..record.len() - 1].trim_end().len();
        let member = format!(", {}: {}", Value::from(&**name), Value::from(text));
        additions.push(Edit::new(last..last, member));
    }
    Ok(additions)
}

fn check(record: &str, name: &str) -> Result<(), String> {
    if !record.starts_with('{') || !record.ends_with('}') {
        return Err("only an object can take a new field; give one on each line".into());
    }
    // Python writes `NaN` and `Infinity`, which are not JSON.
    let strict = record.replace("NaN", "0").replace("Infinity", "0");
    match serde_json::from_str::<Map<String, Value>>(&strict) {
        Ok(members) if members.contains_key(name) => {
            Err(format!("this record has a field {name:?} already; choose another name"))
        }
        _ => Ok(()),
    }
}

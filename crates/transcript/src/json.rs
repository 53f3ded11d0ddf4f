//! JSON values that know their place in the source, and records with a text in one field.

use std::{collections::BTreeMap, fmt::Display};

use serde::Deserialize;
use serde_json::value::RawValue;
use virgule_core::{
    error::{Error, Result},
    message::Setting,
};

use super::{MappedText, PassageContext, Transcript, excerpt, range_in};

/// One JSON value or many, with or without an array around them.
pub(super) struct JsonSource<'a> {
    source: &'a str,
    /// The text that is parsed. It has the same length as `source`, but has no byte order mark, and
    /// has zeros for the `NaN` and `Infinity` that Python writes. Strings are read from `source`.
    strict: String,
    lines_before: usize,
}

pub(super) type JsonObject<'a> = BTreeMap<String, &'a RawValue>;

/// The value as a `T`, if it is one.
pub(super) fn parse<'a, T: Deserialize<'a>>(value: &'a RawValue) -> Option<T> {
    serde_json::from_str(value.get()).ok()
}

impl<'a> JsonSource<'a> {
    pub(super) fn new(source: &'a str, lines_before: usize) -> Self {
        let strict = source.replace('\u{feff}', "   ").replace("NaN", "0.0");
        Self { source, strict: strict.replace("Infinity", "0.000000"), lines_before }
    }

    pub(super) fn records(&self) -> Result<Vec<&RawValue>> {
        let mut records = Vec::new();
        for value in serde_json::Deserializer::from_str(&self.strict).into_iter::<&RawValue>() {
            let value = value.map_err(|cause| {
                let message = cause.to_string();
                let problem = message.split(" at line ").next().unwrap_or_default();
                Error::input(format!(
                    "line {}, column {}: not JSON ({problem}); mend it, or name another format",
                    self.lines_before + cause.line(),
                    cause.column()
                ))
                .hint(Setting::Format)
            })?;
            records.extend(parse::<Vec<_>>(value).unwrap_or(vec![value]));
        }
        Ok(records)
    }

    pub(super) fn object<'v>(&self, value: &'v RawValue) -> Result<JsonObject<'v>> {
        let problem = || format!("{} is not an object; name another format", excerpt(value.get()));
        parse(value).ok_or_else(|| self.error(value, problem()).hint(Setting::Format))
    }

    /// The text of a JSON string. A `null` counts as empty text.
    pub(super) fn string(&self, value: &RawValue) -> Result<MappedText> {
        let mut view = MappedText::default();
        if value.get() == "null" {
            return Ok(view);
        } else if !value.get().starts_with('"') {
            let problem = format!(
                "{} is not a string; name the field that holds the text",
                excerpt(value.get())
            );
            return Err(self.error(value, problem).hint(Setting::Field));
        }
        let quoted = range_in(&self.strict, value.get());
        let (mut copied, end) = (quoted.start + 1, quoted.end - 1);
        while let Some(offset) = self.source[copied..end].find('\\') {
            let at = copied + offset;
            view.copy(self.source, copied..at);
            let (meaning, length) = unescape(&self.source[at..end]);
            view.unescape(meaning.encode_utf8(&mut [0; 4]), at..at + length);
            copied = at + length;
        }
        view.copy(self.source, copied..end);
        Ok(view)
    }

    pub(super) fn error(&self, value: &RawValue, problem: impl Display) -> Error {
        let before = &self.strict[..range_in(&self.strict, value.get()).start];
        let line = self.lines_before + before.matches('\n').count() + 1;
        Error::input(format!("line {line}: {problem}"))
    }
}

/// Decodes the escape at the start of `text`. Returns the character and the escape's length, which
/// is 2, 6, or 12 for a surrogate pair.
fn unescape(text: &str) -> (char, usize) {
    let read = |length| {
        let quoted = format!("\"{}\"", text.get(..length)?);
        Some((serde_json::from_str(&quoted).ok()?, length))
    };
    [2, 6, 12].into_iter().find_map(read).unwrap_or((char::REPLACEMENT_CHARACTER, 6))
}

/// Reads `field` of each record as a text of its own. Dots in it lead into objects and arrays.
pub(super) fn read_field(
    json: &JsonSource,
    field: &str,
    transcript: &mut Transcript,
) -> Result<()> {
    for record in json.records()? {
        let object = json.object(record)?;
        let nested = || field.split('.').try_fold(record, child);
        let Some(value) = object.get(field).copied().or_else(nested) else {
            let known = excerpt(&object.into_keys().collect::<Vec<_>>().join(", "));
            let problem = format!(
                "this record has no {field:?}, only {known}; name the field that holds the text"
            );
            return Err(json.error(record, problem).hint(Setting::Field));
        };
        transcript.add(' ', &json.string(value)?, PassageContext::default());
        transcript.end_text();
    }
    Ok(())
}

fn child<'a>(value: &'a RawValue, key: &str) -> Option<&'a RawValue> {
    match parse::<JsonObject>(value) {
        Some(object) => object.get(key).copied(),
        None => parse::<Vec<_>>(value)?.get(key.parse::<usize>().ok()?).copied(),
    }
}

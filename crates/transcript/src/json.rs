//! JSON values that know their place in the source, and records with a text in one field.

use std::{cell::RefCell, collections::BTreeMap, fmt::Display, iter, ops::Range};

use serde::Deserialize;
use serde_json::value::RawValue;
use virgule_core::{
    error::{Error, Result},
    message::Setting,
    refuse,
};

use super::{MAX_NESTING, MappedText, PassageContext, Transcript, excerpt, line_at, range_in};

/// One JSON value or many, with or without an array around them.
pub(super) struct JsonSource<'a> {
    pub source: &'a str,
    /// The text that is parsed. It has the same length as `source`, but has no byte order mark, and
    /// has zeros for the `NaN` and `Infinity` that Python writes. Strings are read from `source`.
    strict: String,
    pub lines_before: usize,
    /// A bit for each byte of the source, which is set where a string starts that has been read.
    read: RefCell<Vec<u8>>,
}

pub(super) type JsonObject<'a> = BTreeMap<String, &'a RawValue>;

/// The value as a `T`, if it is one.
pub(super) fn parse<'a, T: Deserialize<'a>>(value: &'a RawValue) -> Option<T> {
    serde_json::from_str(value.get()).ok()
}

impl<'a> JsonSource<'a> {
    pub(super) fn new(source: &'a str, lines_before: usize) -> Self {
        let strict = source.replace('\u{feff}', "   ").replace("NaN", "0.0");
        let read = RefCell::new(vec![0; source.len() / 8 + 1]);
        Self { source, strict: strict.replace("Infinity", "0.000000"), lines_before, read }
    }

    pub(super) fn records(&self) -> Result<Vec<&RawValue>> {
        let mut records = Vec::new();
        for value in serde_json::Deserializer::from_str(&self.strict).into_iter::<&RawValue>() {
            let value = value.map_err(|cause| self.syntax_error(&cause))?;
            self.check_nesting(value)?;
            flatten(value, &mut records)?;
        }
        Ok(records)
    }

    fn syntax_error(&self, cause: &serde_json::Error) -> Error {
        let place = format!("line {}, column {}", self.lines_before + cause.line(), cause.column());
        let line = self.strict.split('\n').nth(cause.line().saturating_sub(1)).unwrap_or_default();
        if let Some([.., b'0'..=b'9', b',', b'0'..=b'9']) = line.as_bytes().get(..cause.column()) {
            return Error::input(format!(
                "{place}: not JSON, because a number has a decimal comma; Vosk writes one in some \
                 locales, so run it with LC_NUMERIC=C"
            ));
        }
        let message = cause.to_string();
        let problem = message.split(" at line ").next().unwrap_or_default();
        Error::input(format!("{place}: not JSON ({problem}); mend it, or name another format"))
            .hint(Setting::Format)
    }

    /// serde_json limits the nesting only of what it parses, and not of what it skips.
    fn check_nesting(&self, value: &RawValue) -> Result<()> {
        let mut depth = 0;
        for token in structure(value.get()) {
            match token {
                "[" | "{" => depth += 1,
                "]" | "}" => depth -= 1,
                _ => {}
            }
            if depth > MAX_NESTING {
                let offset = range_in(&self.strict, token).start;
                refuse!(
                    "line {}: JSON may be nested {MAX_NESTING} levels deep; take this field out",
                    self.lines_before + line_at(self.source, offset)
                );
            }
        }
        Ok(())
    }

    /// Where `value` is in the source.
    pub(super) fn locate(&self, value: &RawValue) -> Range<usize> {
        range_in(&self.strict, value.get())
    }

    /// Whether [`Self::string`] has been called for `value`.
    pub(super) fn was_read(&self, value: &RawValue) -> bool {
        self.was_read_at(self.locate(value).start)
    }

    fn was_read_at(&self, offset: usize) -> bool {
        self.read.borrow()[offset / 8] & (1 << (offset % 8)) != 0
    }

    /// The range of each string value that has not been read, with the last key before it.
    pub(super) fn unread_strings(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        let mut key = "";
        structure(&self.strict).filter(|token| token.starts_with('"')).filter_map(move |string| {
            let range = range_in(&self.strict, string);
            if self.strict[range.end..].trim_start().starts_with(':') {
                key = string.trim_matches('"');
                return None;
            }
            (!self.was_read_at(range.start)).then_some((key, range))
        })
    }

    pub(super) fn object<'v>(&self, value: &'v RawValue) -> Result<JsonObject<'v>> {
        let problem = || format!("{} is not an object; name another format", excerpt(value.get()));
        parse(value).ok_or_else(|| self.error(value, problem()).hint(Setting::Format))
    }

    /// The text of a JSON string. A `null` counts as empty text.
    pub(super) fn string(&self, value: &RawValue) -> Result<MappedText> {
        if value.get() == "null" {
            return Ok(MappedText::default());
        } else if !value.get().starts_with('"') {
            let problem = format!(
                "{} is not a string; name the field that holds the text",
                excerpt(value.get())
            );
            return Err(self.error(value, problem).hint(Setting::Field));
        }
        let quoted = self.locate(value);
        self.read.borrow_mut()[quoted.start / 8] |= 1 << (quoted.start % 8);
        Ok(self.unescape_string(quoted))
    }

    /// The text of the string whose range, with its quotes, is `quoted`.
    pub(super) fn unescape_string(&self, quoted: Range<usize>) -> MappedText {
        let mut view = MappedText::default();
        let (mut copied, end) = (quoted.start + 1, quoted.end - 1);
        while let Some(offset) = self.source[copied..end].find('\\') {
            let at = copied + offset;
            view.copy(self.source, copied..at);
            let (meaning, length) = unescape(&self.source[at..end]);
            view.unescape(meaning.encode_utf8(&mut [0; 4]), at..at + length);
            copied = at + length;
        }
        view.copy(self.source, copied..end);
        view
    }

    pub(super) fn error(&self, value: &RawValue, problem: impl Display) -> Error {
        let line = self.lines_before + line_at(self.source, self.locate(value).start);
        Error::input(format!("line {line}: {problem}"))
    }
}

/// Adds `value` to `records`, or its items if it is an array, however deep.
fn flatten<'v>(value: &'v RawValue, records: &mut Vec<&'v RawValue>) -> Result<()> {
    match value.get().starts_with('[').then(|| parse::<Vec<_>>(value)).flatten() {
        Some(items) => items.into_iter().try_for_each(|item| flatten(item, records)),
        None => {
            records.push(value);
            Transcript::check_size(records.len())
        }
    }
}

/// The brackets, braces and strings of valid JSON.
fn structure(mut rest: &str) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        rest = &rest
            [rest.bytes().position(|byte| matches!(byte, b'"' | b'[' | b']' | b'{' | b'}'))?..];
        let (bytes, mut length) = (rest.as_bytes(), 1);
        if bytes[0] == b'"' {
            while *bytes.get(length)? != b'"' {
                length += 1 + usize::from(bytes[length] == b'\\');
            }
            length += 1;
        }
        let token;
        (token, rest) = rest.split_at(length);
        Some(token)
    })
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
        transcript.add(' ', &json.string(value)?, PassageContext::default())?;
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

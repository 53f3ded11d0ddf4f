//! Answers requests in JSON Lines, for a program that runs Virgule as its child. `docs/live.md`
//! describes the protocol.

use std::{
    collections::BTreeMap,
    io::{BufRead, Read},
    path::PathBuf,
};

use serde::Deserialize;
use serde_json::{Map, Value, json, value::RawValue};
use virgule_core::{
    error::{Error, Result},
    refuse,
};
use virgule_transcript::Format;

use super::{
    Options, Punctuator, Stream, Word,
    files::options_for,
    keywords::{Keyword, Keywords, snake_case, with_keywords},
};

const VERSION: u32 = 1;

/// The most bytes in a request's line.
const MAX_REQUEST: usize = 16 << 20;

const MAX_STREAMS: usize = 1000;

/// The lookahead of a stream whose options name none.
const LOOKAHEAD: usize = 16;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    #[serde(default, rename = "id")]
    _id: serde::de::IgnoredAny,
    text: Option<String>,
    options: Option<Map<String, Value>>,
    #[serde(default)]
    words: bool,
    stream: Option<Value>,
    partial: Option<String>,
    #[serde(default)]
    flush: bool,
    #[serde(default)]
    end: bool,
}

/// The part of a request that its reply repeats, even if the rest is bad.
#[derive(Default, Deserialize)]
struct Address<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    stream: Option<&'a RawValue>,
}

struct OpenStream {
    stream: Stream,
    options: Map<String, Value>,
    is_plain: bool,
}

struct Server<'a> {
    punctuator: &'a Punctuator,
    defaults: &'a Options,
    /// The open streams, by their ids as JSON.
    streams: BTreeMap<String, OpenStream>,
}

/// Passes the ready line to `write`, and then a reply to each line of `input`, until that ends.
pub(crate) fn serve(
    punctuator: &Punctuator,
    defaults: &Options,
    mut input: impl BufRead,
    mut write: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let ready = json!({
        "ready": true,
        "protocol": VERSION,
        "version": env!("CARGO_PKG_VERSION"),
        "members": punctuator.members(),
    });
    write(format!("{ready}\n").as_bytes())?;
    let mut server = Server { punctuator, defaults, streams: BTreeMap::new() };
    let unreadable = |cause| Error::other(format!("cannot read a request: {cause}"));
    loop {
        let mut line = Vec::new();
        let mut limited = input.by_ref().take(MAX_REQUEST as u64);
        if limited.read_until(b'\n', &mut line).map_err(unreadable)? == 0 {
            break;
        }
        let request = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        let outcome = if line.len() == MAX_REQUEST && !line.ends_with(b"\n") {
            input.skip_until(b'\n').map_err(unreadable)?;
            Err(Error::input("a request is at most 16 MiB; send the text to a stream in parts"))
        } else if request.is_empty() {
            continue;
        } else {
            server.answer(request)
        };
        let Address { id, stream } = serde_json::from_slice(request).unwrap_or_default();
        write(reply(id.map(RawValue::get), stream.map(RawValue::get), outcome).as_bytes())?;
    }
    for (name, open) in server.streams {
        let known = open.stream.advice().len();
        write(reply(None, Some(&name), open.finish(String::new(), known)).as_bytes())?;
    }
    Ok(())
}

/// A reply's line. The ids are copied as they were written, so that no long number is rounded.
fn reply(id: Option<&str>, stream: Option<&str>, outcome: Result<Value>) -> String {
    let body = outcome.unwrap_or_else(|error| {
        let message = with_keywords(&error.message());
        json!({"error": {"reason": snake_case(&error.reason()), "message": message}})
    });
    let stream = stream.map(|stream| format!("\"stream\":{stream},")).unwrap_or_default();
    format!("{{\"id\":{},{stream}{}\n", id.unwrap_or("null"), &body.to_string()[1..])
}

impl Server<'_> {
    fn answer(&mut self, line: &[u8]) -> Result<Value> {
        if !line.starts_with(b"{") {
            refuse!("a request is a JSON object on one line");
        }
        let request: Request = serde_json::from_slice(line)
            .map_err(|cause| Error::input(format!("this is no request: {cause}")))?;
        match &request.stream {
            None => self.answer_text(request),
            Some(name @ (Value::String(_) | Value::Number(_))) => {
                self.answer_stream(name.to_string(), request)
            }
            Some(_) => refuse!("a stream's id is a string or a number"),
        }
    }

    fn answer_text(&self, request: Request) -> Result<Value> {
        if request.partial.is_some() || request.flush || request.end {
            refuse!("`partial`, `flush` and `end` are for a `stream`; name one");
        }
        let Some(text) = request.text else { refuse!("a request needs a `text` or a `stream`") };
        let keywords = read_options(self.defaults.clone(), &request.options.unwrap_or_default())?;
        let options = options_for(&text, keywords.format, &keywords.options)?;
        let done = self.punctuator.punctuate_with(&text, &options)?;
        let mut reply = json!({"text": done.text, "warnings": done.advice});
        if request.words {
            reply["words"] = done.words.into_iter().map(Word::into_json).collect();
        }
        Ok(reply)
    }

    fn answer_stream(&mut self, name: String, request: Request) -> Result<Value> {
        if request.words {
            refuse!("`words` is for a whole text, and not for a stream");
        } else if request.end && request.partial.is_some() {
            refuse!("a stream that ends takes no `partial`; send those words as its `text`");
        }
        if let Some((open, options)) = self.streams.get(&name).zip(request.options.as_ref())
            && open.options != *options
        {
            refuse!("a stream keeps the options of its first request; end it, or open another");
        }
        let mut open = match self.streams.remove(&name) {
            Some(open) => open,
            None => self.open(request.options.unwrap_or_default())?,
        };
        let known = open.stream.advice().len();
        let mut text = request.text.unwrap_or_default();
        // A result ends with a whole word.
        if open.is_plain && text.ends_with(|last: char| !last.is_whitespace()) {
            text.push(' ');
        }
        let closed = |error: Error| error.then("; the stream is closed");
        let mut output = open.stream.push(&text).map_err(closed)?;
        if request.end {
            return open.finish(output, known);
        }
        if request.flush {
            output += &open.stream.flush().map_err(closed)?;
        }
        let pending = match request.partial {
            None if !open.is_plain => String::new(),
            guess => open.stream.partial(&guess.unwrap_or_default()).map_err(closed)?,
        };
        let warnings = &open.stream.advice()[known..];
        let reply = json!({"text": output, "pending": pending, "warnings": warnings});
        self.streams.insert(name, open);
        Ok(reply)
    }

    fn open(&self, given: Map<String, Value>) -> Result<OpenStream> {
        if self.streams.len() == MAX_STREAMS {
            refuse!("at most {MAX_STREAMS} streams can be open; end one");
        }
        let mut options = read_options(self.defaults.clone(), &given)?.options;
        let is_plain = options.format == Format::Text;
        if is_plain || options.format.has_records() {
            options.lookahead.get_or_insert(LOOKAHEAD);
        }
        Ok(OpenStream { stream: self.punctuator.stream(&options)?, options: given, is_plain })
    }
}

impl OpenStream {
    /// The last reply. It starts with `output`, and has the warnings after the `known` ones.
    fn finish(self, output: String, known: usize) -> Result<Value> {
        let (rest, advice) = self.stream.finish_with_advice()?;
        Ok(json!({"text": output + &rest, "pending": "", "warnings": advice[known..]}))
    }
}

/// An option that is `null` counts as left out.
fn read_options(defaults: Options, given: &Map<String, Value>) -> Result<Keywords> {
    let given = given.iter().filter(|(_, value)| !value.is_null());
    Keywords::read(defaults, given.map(|(name, value)| JsonKeyword { name, value }).collect())
}

struct JsonKeyword<'a> {
    name: &'a str,
    value: &'a Value,
}

impl JsonKeyword<'_> {
    fn read<T: serde::de::DeserializeOwned>(&self, expected: &str) -> Result<T> {
        T::deserialize(self.value)
            .map_err(|_| Error::input(format!("the option `{}` must be {expected}", self.name)))
    }
}

impl Keyword for JsonKeyword<'_> {
    type Error = Error;

    fn name(&self) -> &str {
        self.name
    }

    fn flag(&self) -> Result<bool> {
        self.read("true or false")
    }

    fn count(&self) -> Result<usize> {
        self.read("a whole number from 0 up")
    }

    fn text(&self) -> Result<String> {
        self.read("a string")
    }

    fn path(&self) -> Result<PathBuf> {
        self.read("the path of a file")
    }

    fn phrases(&self) -> Result<Vec<String>> {
        self.read("a list of strings or the path of a file")
    }

    fn unknown(&self) -> Error {
        Error::input(format!("there is no option {:?}", self.name))
    }

    fn failure(error: Error) -> Error {
        error
    }
}

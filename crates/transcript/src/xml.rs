//! TTML, and YouTube's srv1, srv2 and srv3. No entity is expanded but XML's own five.

use std::{fmt::Display, ops::Range};

use quick_xml::{
    Reader,
    escape::resolve_predefined_entity,
    events::{BytesStart, Event},
};
use virgule_core::{
    error::{Error, Result},
    message::Setting,
};
use virgule_text::{Language, escapes, is_line_break};

use super::{
    MAX_NESTING,
    captions::{Cue, Emit},
    line_at,
    markup::CueLine,
    range_in,
    subtitles::seconds,
};

/// The names that one kind of XML gives to a cue's times.
struct Schema {
    root: &'static str,
    start: &'static str,
    duration: &'static str,
    /// The units in a second, for a time that is a bare number.
    units_per_second: f64,
    /// Whether the text is HTML, so that `&amp;#39;` stands for an apostrophe.
    is_escaped_twice: bool,
}

const SCHEMAS: [Schema; 3] = [
    Schema {
        root: "tt",
        start: "begin",
        duration: "dur",
        units_per_second: 1.,
        is_escaped_twice: false,
    },
    Schema {
        root: "transcript",
        start: "start",
        duration: "dur",
        units_per_second: 1.,
        is_escaped_twice: true,
    },
    Schema {
        root: "timedtext",
        start: "t",
        duration: "d",
        units_per_second: 1e3,
        is_escaped_twice: true,
    },
];

/// An element that is open.
#[derive(Clone, Default)]
struct Element {
    start: f64,
    end: Option<f64>,
    /// Whether it has a start of its own, even one of zero.
    has_start: bool,
    is_in_cue: bool,
    /// Whether it is a head or metadata, or lies inside one.
    is_unspoken: bool,
}

struct Document<'a> {
    source: &'a str,
    schema: Option<&'static Schema>,
    frame_rate: f64,
    tick_rate: f64,
    language: Option<Language>,
    open: Vec<Element>,
    line: CueLine,
    /// The offset up to which the source has been read as part of an escape.
    skip_until: usize,
}

pub(super) fn read(source: &str, emit: Emit) -> Result<Option<Language>> {
    let body = source.trim_start_matches('\u{feff}');
    let mut reader = Reader::from_str(body);
    reader.config_mut().expand_empty_elements = true;
    let mut document = Document {
        source,
        schema: None,
        frame_rate: 30.,
        tick_rate: 1.,
        language: None,
        open: Vec::new(),
        line: CueLine::default(),
        skip_until: 0,
    };
    loop {
        let offset = source.len() - body.len() + reader.buffer_position() as usize;
        let place = |bytes: &[u8]| {
            let start = bytes.as_ptr().addr() - source.as_ptr().addr();
            start..start + bytes.len()
        };
        let read = match reader.read_event() {
            Ok(Event::Start(tag)) => document.open(&tag),
            Ok(Event::End(_)) => {
                document.close().map_or(Ok(()), &mut *emit)?;
                Ok(())
            }
            Ok(Event::Text(text)) if !text.is_empty() => document.text(place(&text)),
            Ok(Event::CData(text)) if !text.is_empty() => document.text(place(&text)),
            Ok(Event::GeneralRef(name)) => document.reference(place(&name)),
            Ok(Event::Eof) if document.open.is_empty() => return Ok(document.language),
            Ok(Event::Eof) => Err(malformed("it ends inside an element")),
            Ok(_) => Ok(()),
            Err(cause) => Err(malformed(cause)),
        };
        let line = || line_at(source, source.floor_char_boundary(offset));
        read.map_err(|error| error.at(format_args!("line {}", line())))?;
    }
}

impl Document<'_> {
    fn open(&mut self, tag: &BytesStart) -> Result<()> {
        let name = String::from_utf8_lossy(tag.local_name().into_inner());
        let attributes: Vec<_> =
            tag.attributes().with_checks(false).collect::<Result<_, _>>().map_err(malformed)?;
        let attribute = |key: &str| {
            let found =
                attributes.iter().find(|own| own.key.local_name().as_ref() == key.as_bytes());
            found.map(|own| String::from_utf8_lossy(&own.value))
        };
        if self.open.is_empty() {
            self.schema = SCHEMAS.iter().find(|schema| schema.root == name);
            let rate = |key| attribute(key)?.parse().ok().filter(|&rate: &u32| rate > 0);
            self.frame_rate = rate("frameRate").map_or(self.frame_rate, f64::from);
            self.tick_rate = rate("tickRate").map_or(self.tick_rate, f64::from);
            self.language =
                attribute("lang").filter(|it| !it.is_empty()).map(|it| Language::new(&it));
        }
        let Some(schema) = self.schema else {
            let problem = format!(
                "XML that starts with <{name}> is neither TTML nor YouTube's captions; convert it \
                 to SRT or WebVTT, or if it is plain text, say so"
            );
            return Err(Error::input(problem).hint(Setting::Format.to("text")));
        };
        if self.open.len() == MAX_NESTING {
            return Err(malformed(format_args!("it is nested over {MAX_NESTING} levels deep")));
        }
        let time = |key| {
            let read = |value: std::borrow::Cow<str>| {
                let problem = || malformed(format_args!("{value:?} is not a time"));
                self.time(&value, schema).ok_or_else(problem)
            };
            attribute(key).map(read).transpose()
        };
        let parent = self.open.last().cloned().unwrap_or_default();
        let (start, end, duration) = (time(schema.start)?, time("end")?, time(schema.duration)?);
        // Times count from the parent's start, but some writers count a word's from zero.
        let is_absolute = start.zip(parent.end).is_some_and(|(start, end)| {
            parent.is_in_cue && start >= parent.start && parent.start + start > end
        });
        let origin = if is_absolute { 0. } else { parent.start };
        let own_start = origin + start.unwrap_or(0.);
        let is_unspoken = parent.is_unspoken || matches!(&*name, "head" | "metadata");
        let is_in_cue = parent.is_in_cue || (!is_unspoken && matches!(&*name, "p" | "text"));
        if name == "br" {
            self.line.view.separate('\n');
        } else if parent.is_in_cue && start.is_some() {
            self.line.time_tags.push((self.line.view.text().len(), own_start));
        } else if is_in_cue && !parent.is_in_cue {
            self.line =
                CueLine { speaker: attribute("agent").map(String::from), ..CueLine::default() };
        }
        let end = end.map(|end| origin + end).or(duration.map(|length| own_start + length));
        self.open.push(Element {
            start: own_start,
            end: end.or(parent.end),
            has_start: start.is_some(),
            is_in_cue,
            is_unspoken,
        });
        Ok(())
    }

    /// Closes an element, and returns it if it is a cue.
    fn close(&mut self) -> Option<Cue> {
        let Element { start, end, has_start, is_in_cue, .. } = self.open.pop()?;
        let is_cue = is_in_cue && !self.open.last()?.is_in_cue;
        is_cue.then(|| Cue {
            is_untimed: !has_start
                && start == 0.
                && end.is_none()
                && self.line.time_tags.is_empty(),
            time: start..end.unwrap_or(start),
            lines: vec![std::mem::take(&mut self.line)],
        })
    }

    fn is_in_speech(&self) -> bool {
        self.open.last().is_some_and(|element| element.is_in_cue && !element.is_unspoken)
    }

    fn text(&mut self, range: Range<usize>) -> Result<()> {
        let text = &self.source[range.start.max(self.skip_until).min(range.end)..range.end];
        if self.is_in_speech() {
            for (index, line) in text.split(is_line_break).enumerate() {
                if index > 0 {
                    self.line.view.separate(' ');
                }
                self.line.view.copy(self.source, range_in(self.source, line));
            }
        } else if self.open.is_empty() && !text.trim().is_empty() {
            return Err(malformed("it has text outside any element"));
        }
        Ok(())
    }

    /// Reads the reference whose `name` stands between `&` and `;`.
    fn reference(&mut self, name: Range<usize>) -> Result<()> {
        let mut whole = name.start - 1..name.end + 1;
        let name = &self.source[name];
        let meaning_of = |text: &str| {
            escapes(text)
                .next()
                .filter(|(range, _)| range.start == 0)
                .and_then(|(range, c)| Some((range.end, c?)))
        };
        let is_standard = name.starts_with('#') || resolve_predefined_entity(name).is_some();
        let Some((_, mut meaning)) =
            meaning_of(&self.source[whole.clone()]).filter(|_| is_standard)
        else {
            return Err(Error::input(format!(
                "the entity {} is not one of XML's own, and is never expanded; write the \
                 character itself",
                super::excerpt(&self.source[whole])
            )));
        };
        if meaning == '&' && self.schema.is_some_and(|schema| schema.is_escaped_twice) {
            let rest = self.source[whole.end..].chars().take(12);
            if let Some((length, inner)) =
                meaning_of(&['&'].into_iter().chain(rest).collect::<String>())
            {
                (whole.end, meaning) = (whole.end + length - 1, inner);
            }
        }
        self.skip_until = whole.end;
        if self.is_in_speech() {
            self.line.view.unescape(meaning.encode_utf8(&mut [0; 4]), whole);
        }
        Ok(())
    }

    /// Parses a clock time, which may end in frames, or a number with or without a unit.
    fn time(&self, value: &str, schema: &Schema) -> Option<f64> {
        let number = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
        if let Some((clock, last)) = value.rsplit_once(':') {
            let has_frames = value.matches(':').count() == 3;
            return if has_frames {
                Some(seconds(clock)? + number(last)? / self.frame_rate)
            } else {
                seconds(value)
            };
        }
        let count = value.trim_end_matches(char::is_alphabetic);
        let units_per_second = match &value[count.len()..] {
            "" => schema.units_per_second,
            "h" => 1. / 3600.,
            "m" => 1. / 60.,
            "s" => 1.,
            "ms" => 1e3,
            "f" => self.frame_rate,
            "t" => self.tick_rate,
            _ => return None,
        };
        Some(number(count)? / units_per_second)
    }
}

fn malformed(problem: impl Display) -> Error {
    Error::input(format!("cannot read this XML ({problem}); mend it, or name another format"))
        .hint(Setting::Format)
}

//! TTML, and YouTube's srv1, srv2 and srv3. No entity is expanded but XML's own five.

use std::{
    collections::{HashMap, HashSet},
    fmt::Display,
    mem,
    ops::Range,
    sync::Arc,
};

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
    cue::{Cue, CueLine, Emit},
    ttml_time::Rates,
};
use crate::{
    source::{MAX_NESTING, excerpt, line_at, range_in},
    speaker,
};

/// The elements whose text and times are not those of speech.
const UNSPOKEN: [&str; 8] =
    ["head", "set", "metadata", "title", "desc", "copyright", "image", "data"];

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
    /// Whether it has a start or an end of its own, even one of zero.
    is_timed: bool,
    /// Whether each of its children starts when the one before has ended.
    is_sequence: bool,
    /// When the last of its children so far ends.
    children_end: Option<f64>,
    is_in_cue: bool,
    is_unspoken: bool,
    speaker: Option<Arc<str>>,
    language: Option<Language>,
    /// The id of the agent that it declares, or whose declaration it is a part of.
    declared_agent: Option<String>,
}

/// The attributes of an element, by their names without a prefix.
struct Attributes(HashMap<String, String>);

struct Document<'a> {
    source: &'a str,
    schema: Option<&'static Schema>,
    rates: Rates,
    /// The name of each agent, by its id.
    agents: HashMap<String, String>,
    /// The ids of the styles that make a span ruby text.
    ruby_styles: HashSet<String>,
    open: Vec<Element>,
    line: CueLine,
    /// The offset up to which the source has been read as part of an escape.
    skip_until: usize,
}

pub(crate) fn read(source: &str, emit: Emit) -> Result<()> {
    let body = source.trim_start_matches('\u{feff}');
    let mut reader = Reader::from_str(body);
    reader.config_mut().expand_empty_elements = true;
    let mut document = Document {
        source,
        schema: None,
        rates: Rates::new(1., |_| None),
        agents: HashMap::new(),
        ruby_styles: HashSet::new(),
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
            Ok(Event::End(_)) => document.close().map_or(Ok(()), &mut *emit),
            Ok(Event::Text(text)) if !text.is_empty() => document.text(place(&text)),
            Ok(Event::CData(text)) if !text.is_empty() => document.text(place(&text)),
            Ok(Event::GeneralRef(name)) => document.reference(place(&name)),
            Ok(Event::Eof) if document.open.is_empty() => return Ok(()),
            Ok(Event::Eof) => Err(malformed("it ends inside an element")),
            Ok(_) => Ok(()),
            Err(cause) => Err(malformed(cause)),
        };
        let line = || line_at(source, source.floor_char_boundary(offset));
        read.map_err(|error| error.at(format_args!("line {}", line())))?;
    }
}

impl Attributes {
    fn of(tag: &BytesStart) -> Result<Self> {
        let mut attributes = HashMap::new();
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(malformed)?;
            let name = String::from_utf8_lossy(attribute.key.local_name().into_inner());
            attributes.insert(name.into(), String::from_utf8_lossy(&attribute.value).into());
        }
        Ok(Self(attributes))
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }
}

impl Document<'_> {
    fn open(&mut self, tag: &BytesStart) -> Result<()> {
        let name = String::from_utf8_lossy(tag.local_name().into_inner());
        let attributes = Attributes::of(tag)?;
        let schema = match self.schema {
            Some(schema) => schema,
            None => self.open_root(&name, &attributes)?,
        };
        if self.open.len() == MAX_NESTING {
            return Err(malformed(format_args!("it is nested over {MAX_NESTING} levels deep")));
        }
        let parent = self.open.last().cloned().unwrap_or_default();
        let mut element = self.timed_child(&parent, &attributes, schema)?;

        let is_ruby_text = self.is_ruby_text(&attributes);
        element.is_unspoken |= is_ruby_text || UNSPOKEN.contains(&&*name);
        element.is_in_cue |= !element.is_unspoken && matches!(&*name, "p" | "text");
        if let Some(language) = attributes.get("lang") {
            element.language = (!language.is_empty()).then(|| Language::new(language));
        }
        if let Some(id) = attributes.get("agent") {
            let name = self.agents.get(id).map_or(id, String::as_str);
            element.speaker = speaker::named(name);
        }
        if let Some(id) = attributes.get("id") {
            if name == "agent" {
                element.declared_agent = Some(id.into());
            } else if name == "style" && is_ruby_text {
                self.ruby_styles.insert(id.into());
            }
        }

        if element.is_in_cue && !element.is_unspoken {
            if name == "br" {
                self.line.view.separate('\n');
            } else if parent.is_in_cue && element.is_timed {
                self.line.set_time(element.start);
            }
            if !parent.is_in_cue || element.speaker != parent.speaker {
                self.line.set_speaker(element.speaker.clone());
            }
        }
        self.open.push(element);
        Ok(())
    }

    fn open_root(&mut self, name: &str, attributes: &Attributes) -> Result<&'static Schema> {
        let Some(schema) = SCHEMAS.iter().find(|schema| schema.root == name) else {
            let problem = format!(
                "XML that starts with <{name}> is neither TTML nor YouTube's captions; convert it \
                 to SRT or WebVTT, or if it is plain text, say so"
            );
            return Err(Error::input(problem).hint(Setting::Format.to("text")));
        };
        self.schema = Some(schema);
        self.rates =
            Rates::new(schema.units_per_second, |name| attributes.get(name).map(String::from));
        Ok(schema)
    }

    /// A child of `parent` that has the times in its `attributes`, and inherits all else.
    fn timed_child(
        &self,
        parent: &Element,
        attributes: &Attributes,
        schema: &Schema,
    ) -> Result<Element> {
        let time = |name| {
            let Some(value) = attributes.get(name) else { return Ok(None) };
            match self.rates.seconds(value) {
                None => Err(malformed(format_args!("{} is not a time", excerpt(value)))),
                seconds => Ok(seconds),
            }
        };
        let begin = time(schema.start)?;
        // Times count from the parent's start, but some writers count a word's from zero.
        let is_absolute = begin.zip(parent.end).is_some_and(|(begin, end)| {
            parent.is_in_cue && begin >= parent.start && parent.start + begin > end
        });
        let origin = match parent.children_end {
            _ if is_absolute => 0.,
            Some(end) if parent.is_sequence => end,
            _ => parent.start,
        };
        let start = origin + begin.unwrap_or(0.);
        let end = time("end")?.map(|end| origin + end);
        let lasts_until = time(schema.duration)?.map(|duration| start + duration);
        let limit = parent.end.filter(|&end| end > start);
        Ok(Element {
            start,
            end: [end, lasts_until, limit].into_iter().flatten().reduce(f64::min),
            is_timed: begin.or(end).or(lasts_until).is_some(),
            is_sequence: attributes.get("timeContainer") == Some("seq"),
            children_end: None,
            ..parent.clone()
        })
    }

    /// Ruby text says how the word before it is pronounced, and is not spoken again.
    fn is_ruby_text(&self, attributes: &Attributes) -> bool {
        let styles = attributes.get("style").unwrap_or_default();
        matches!(attributes.get("ruby"), Some("text" | "textContainer" | "delimiter"))
            || styles.split(' ').any(|id| self.ruby_styles.contains(id))
    }

    /// Closes an element, and returns it if it is a cue.
    fn close(&mut self) -> Option<Cue> {
        let element = self.open.pop()?;
        let parent = self.open.last_mut()?;
        if element.is_unspoken {
            return None;
        }
        let end = if element.is_timed { element.end } else { None }.or(element.children_end);
        parent.children_end = [parent.children_end, end].into_iter().flatten().reduce(f64::max);
        if !parent.is_in_cue {
            return element.is_in_cue.then(|| cue(element, mem::take(&mut self.line)));
        }
        if element.is_timed
            && element.end != parent.end
            && let Some(end) = element.end
        {
            self.line.set_time(end);
        }
        if element.speaker != parent.speaker {
            self.line.set_speaker(parent.speaker.clone());
        }
        None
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
        } else if self.open.last().is_some_and(|element| element.is_unspoken) {
            self.add_to_name(text);
        } else if !text.trim().is_empty() {
            return Err(malformed(format_args!("{} is not in a paragraph", excerpt(text.trim()))));
        }
        Ok(())
    }

    /// Adds `text` to the name of the agent that is being declared, if one is.
    fn add_to_name(&mut self, text: &str) {
        let Some(element) = self.open.last() else { return };
        if let Some(id) = &element.declared_agent
            && !text.trim().is_empty()
        {
            *self.agents.entry(id.clone()).or_default() += text;
        }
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
        let found = if is_standard { meaning_of(&self.source[whole.clone()]) } else { None };
        let Some((_, mut meaning)) = found else {
            return Err(Error::input(format!(
                "the entity {} is not one of XML's own, and is never expanded; write the \
                 character itself",
                excerpt(&self.source[whole])
            )));
        };
        if meaning == '&' && self.schema.is_some_and(|schema| schema.is_escaped_twice) {
            let rest = self.source[whole.end..].chars().take(12);
            if let Some((length, inner)) =
                meaning_of(&['&'].into_iter().chain(rest).collect::<String>())
            {
                whole.end += length - 1;
                meaning = inner;
            }
        }
        self.skip_until = whole.end;
        if self.is_in_speech() {
            self.line.view.unescape(meaning.encode_utf8(&mut [0; 4]), whole);
        } else {
            self.add_to_name(meaning.encode_utf8(&mut [0; 4]));
        }
        Ok(())
    }
}

/// The cue of a `paragraph`. One that has no times of its own takes those of its spans.
fn cue(paragraph: Element, line: CueLine) -> Cue {
    let Element { start, end, is_timed, children_end, language, .. } = paragraph;
    let time = match line.time_tags.first() {
        Some(&(_, first)) if !is_timed => Some(first..children_end.or(end).unwrap_or(first)),
        None if !is_timed && start == 0. && end.is_none() => None,
        _ => Some(start..end.or(children_end).unwrap_or(start)),
    };
    Cue { time, lines: vec![line], language }
}

fn malformed(problem: impl Display) -> Error {
    Error::input(format!("cannot read this XML ({problem}); mend it, or name another format"))
        .hint(Setting::Format)
}

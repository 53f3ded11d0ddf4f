//! TTML, and YouTube's srv1, srv2 and srv3. No entity is expanded but XML's own five.

use std::{
    collections::{HashMap, HashSet},
    fmt::Display,
    mem,
    sync::Arc,
};

use quick_xml::{
    Reader,
    escape::unescape,
    events::{BytesStart, Event},
};
use virgule_core::{
    error::{Error, Result},
    message::Setting,
};
use virgule_text::{Language, is_line_break};

use super::{
    cue::{Cue, CueLine},
    ttml_time::Rates,
};
use crate::{
    mapped_text::MappedText,
    source::{MAX_NESTING, excerpt, line_at, range_in},
    speaker,
    transcript::check_size,
};

/// The elements whose text and times are not those of speech.
const UNSPOKEN: [&str; 8] =
    ["head", "set", "metadata", "title", "desc", "copyright", "image", "data"];

/// The root of each kind of XML, its names for a cue's start and duration, and the units in a second
/// of a time that is a bare number.
const SCHEMAS: [(&str, &str, &str, f64); 3] =
    [("tt", "begin", "dur", 1.), ("transcript", "start", "dur", 1.), ("timedtext", "t", "d", 1e3)];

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

#[derive(Default)]
struct Document<'a> {
    source: &'a str,
    start_name: &'a str,
    duration_name: &'a str,
    /// Whether the text is HTML, so that `&amp;#39;` stands for an apostrophe.
    is_escaped_twice: bool,
    rates: Rates,
    /// The name of each agent, by its id.
    agents: HashMap<String, String>,
    /// The ids of the styles that make a span ruby text.
    ruby_styles: HashSet<String>,
    open: Vec<Element>,
    line: CueLine,
    cues: Vec<Cue>,
}

pub(crate) fn read(source: &str) -> Result<Vec<Cue>> {
    let body = source.trim_start_matches('\u{feff}');
    let mut reader = Reader::from_str(body);
    reader.config_mut().expand_empty_elements = true;
    let mut document = Document { source, ..Document::default() };
    let at = |offset, error: Error| error.at(format_args!("line {}", line_at(body, offset)));
    // The text and the references between two tags are read together, from this offset on.
    let mut text_start = 0;
    loop {
        let offset = reader.buffer_position() as usize;
        let event = reader.read_event();
        if matches!(event, Ok(Event::Text(_) | Event::GeneralRef(_))) {
            continue;
        }
        let text = &body[text_start..offset];
        if let Some(unknown) = unknown_reference(text) {
            let problem = format!(
                "the entity {} is not one of XML's own, and is never expanded; write the \
                 character itself",
                excerpt(unknown)
            );
            return Err(at(range_in(body, unknown).start, Error::input(problem)));
        }
        let read = document.add_text(text, true);
        read.map_err(|error| at(offset - text.trim_start().len(), error))?;
        let read = match event {
            Ok(Event::Start(tag)) => document.open(&tag),
            Ok(Event::End(_)) => document.close(),
            Ok(Event::CData(data)) => {
                document.add_text(&body[offset + "<![CDATA[".len()..][..data.len()], false)
            }
            Ok(Event::Eof) if document.open.is_empty() => return Ok(document.cues),
            Ok(Event::Eof) => Err(malformed("it ends inside an element")),
            Ok(_) => Ok(()),
            Err(cause) => Err(malformed(cause)),
        };
        read.map_err(|error| at(offset, error))?;
        text_start = reader.buffer_position() as usize;
    }
}

fn unknown_reference(text: &str) -> Option<&str> {
    let mut references = text.split_inclusive(';').filter_map(|part| part.get(part.find('&')?..));
    references.find(|reference| unescape(reference).is_err())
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
        if self.start_name.is_empty() {
            self.open_root(&name, &attributes)?;
        }
        if self.open.len() == MAX_NESTING {
            return Err(malformed(format_args!("it is nested over {MAX_NESTING} levels deep")));
        }
        let parent = self.open.last().cloned().unwrap_or_default();
        let mut element = self.timed_child(&parent, &attributes)?;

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

    fn open_root(&mut self, name: &str, attributes: &Attributes) -> Result<()> {
        let Some(&(_, start, duration, units)) = SCHEMAS.iter().find(|(root, ..)| *root == name)
        else {
            let problem = format!(
                "XML that starts with <{name}> is neither TTML nor YouTube's captions; convert it \
                 to SRT or WebVTT, or if it is plain text, say so"
            );
            return Err(Error::input(problem).hint(Setting::Format.to("text")));
        };
        self.start_name = start;
        self.duration_name = duration;
        self.is_escaped_twice = name != "tt";
        self.rates = Rates::new(units, |name| attributes.get(name));
        Ok(())
    }

    /// A child of `parent` that has the times in its `attributes`, and inherits all else.
    fn timed_child(&self, parent: &Element, attributes: &Attributes) -> Result<Element> {
        let time = |name| {
            let Some(value) = attributes.get(name) else { return Ok(None) };
            match self.rates.seconds(value) {
                None => Err(malformed(format_args!("{} is not a time", excerpt(value)))),
                seconds => Ok(seconds),
            }
        };
        let begin = time(self.start_name)?;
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
        let lasts_until = time(self.duration_name)?.map(|duration| start + duration);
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

    fn close(&mut self) -> Result<()> {
        let Some(element) = self.open.pop().filter(|element| !element.is_unspoken) else {
            return Ok(());
        };
        let Some(parent) = self.open.last_mut() else { return Ok(()) };
        let end = if element.is_timed { element.end } else { None }.or(element.children_end);
        parent.children_end = [parent.children_end, end].into_iter().flatten().reduce(f64::max);
        if !parent.is_in_cue {
            self.cues.extend(element.is_in_cue.then(|| cue(element, mem::take(&mut self.line))));
            return check_size(self.cues.len());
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
        Ok(())
    }

    fn add_text(&mut self, text: &str, has_references: bool) -> Result<()> {
        let mut view = MappedText::default();
        for (index, line) in text.split(is_line_break).enumerate() {
            if index > 0 {
                view.separate(' ');
            }
            view.append(&if has_references {
                MappedText::unescaped(self.source, line, '&', |text| self.reference(text))
            } else {
                MappedText::of(self.source, range_in(self.source, line))
            });
        }
        match self.open.last() {
            Some(element) if element.is_in_cue && !element.is_unspoken => {
                self.line.view.append(&view)
            }
            _ if view.is_blank() => {}
            Some(Element { is_unspoken: true, declared_agent, .. }) => {
                if let Some(id) = declared_agent {
                    *self.agents.entry(id.clone()).or_default() += view.text();
                }
            }
            _ => {
                return Err(malformed(format_args!(
                    "{} is not in a paragraph",
                    excerpt(text.trim())
                )));
            }
        }
        Ok(())
    }

    /// The meaning and the length of the reference that `text` starts with.
    fn reference(&self, text: &str) -> (char, usize) {
        let read = |text: &str| {
            let length = text.find(';')? + 1;
            Some((html_escape::decode_html_entities(&text[..length]).parse().ok()?, length))
        };
        let (meaning, length) = read(text).unwrap_or(('&', 1));
        if meaning == '&' && self.is_escaped_twice {
            let inner: String = "&".chars().chain(text[length..].chars().take(12)).collect();
            if let Some((meaning, inner_length)) = read(&inner) {
                return (meaning, length + inner_length - 1);
            }
        }
        (meaning, length)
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

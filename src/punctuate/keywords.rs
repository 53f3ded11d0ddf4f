//! The command's options by name, as Python's keywords and the protocol's requests give them.

use std::{fmt::Debug, path::PathBuf, str::FromStr};

use virgule_core::{
    error::Error,
    message::{Hint, Message, Setting},
};
use virgule_transcript::Format;

use super::options::{Layout, Options};

/// The keywords that choose a layout, of which a call can have one.
const LAYOUTS: [&str; 3] = ["sentences", "to", "json"];

/// A named value in the caller's language. Each method fails if the value is of another type.
pub trait Keyword {
    type Error;

    fn name(&self) -> &str;
    fn flag(&self) -> Result<bool, Self::Error>;
    fn count(&self) -> Result<usize, Self::Error>;
    fn text(&self) -> Result<String, Self::Error>;
    fn path(&self) -> Result<PathBuf, Self::Error>;
    /// A list of strings. It is asked for only if the value is no path.
    fn phrases(&self) -> Result<Vec<String>, Self::Error>;
    /// The error for a name that is no option's.
    fn unknown(&self) -> Self::Error;
    fn failure(error: Error) -> Self::Error;

    fn parsed<T: FromStr<Err = Error>>(&self) -> Result<T, Self::Error> {
        let text = self.text()?;
        text.parse().map_err(|e: Error| Self::failure(e.at(format!("{}={text:?}", self.name()))))
    }
}

/// The options of one call.
#[derive(Default)]
pub struct Keywords {
    pub options: Options,
    /// The format that the caller named. Without one, it is detected.
    pub format: Option<Format>,
    /// The keyword that chose the layout, if one did.
    pub layout: Option<String>,
}

impl Keywords {
    /// Applies the `given` keywords to `options`.
    pub fn read<K: Keyword>(options: Options, mut given: Vec<K>) -> Result<Self, K::Error> {
        let mut read = Self { options, ..Self::default() };
        // The encoding comes first, since a vocabulary is read in it.
        given.sort_by_key(|keyword| keyword.name() != "encoding");
        for keyword in given {
            let name = keyword.name();
            if LAYOUTS.contains(&name)
                && keyword.flag().unwrap_or(true)
                && let Some(other) = read.layout.replace(name.into())
            {
                return Err(K::failure(Error::input(format!("choose either {other} or {name}"))));
            }
            read.set(&keyword)?;
        }
        Ok(read)
    }

    /// An option of the command is one line here, and its type is one in `virgule/_options.py`.
    fn set<K: Keyword>(&mut self, keyword: &K) -> Result<(), K::Error> {
        let options = std::mem::take(&mut self.options);
        self.options = match keyword.name() {
            "format" => options.format(*self.format.insert(keyword.parsed()?)),
            "field" => options.field(keyword.text()?),
            "out_field" => options.out_field(keyword.text()?),
            "dialect" => options.dialect(keyword.path()?).map_err(K::failure)?,
            "encoding" => options.encoding(keyword.parsed()?),
            "lines" => options.lines(keyword.flag()?),
            "lookahead" => options.lookahead(keyword.count()?),
            "language" => options.language(keyword.text()?),
            "marks" => options.marks(keyword.text()?),
            "no_case" => options.no_case(keyword.flag()?),
            "recase" => options.recase(keyword.flag()?),
            "repunctuate" => options.repunctuate(keyword.flag()?),
            "vocabulary" => match keyword.path() {
                Ok(path) => options.vocabulary_file(&path).map_err(K::failure)?,
                Err(_) => options.vocabulary(keyword.phrases()?).map_err(K::failure)?,
            },
            "digits" => options.digits(keyword.flag()?),
            "clean" => options.clean(keyword.flag()?),
            "dictation" => options.dictation(keyword.flag()?),
            "timestamps" => options.timestamps(keyword.flag()?),
            "speakers" => options.speakers(keyword.flag()?),
            "line_length" => options.line_length(keyword.count()?),
            "cue_lines" => options.cue_lines(keyword.count()?),
            "sentences" if keyword.flag()? => options.layout(Layout::Sentences),
            "json" if keyword.flag()? => options.layout(Layout::Json),
            "sentences" | "json" => options,
            "to" => options.layouts(&keyword.parsed::<Targets>()?.0),
            _ => return Err(keyword.unknown()),
        };
        Ok(())
    }
}

/// The layouts that a list such as `text,srt` names.
#[derive(Clone)]
pub(crate) struct Targets(pub Vec<Layout>);

impl FromStr for Targets {
    type Err = Error;

    fn from_str(names: &str) -> Result<Self, Error> {
        let mut layouts = Vec::new();
        for name in names.split(',') {
            let layout = match &*name.trim().to_lowercase() {
                "text" => Layout::Paragraphs,
                "srt" => Layout::Srt,
                "vtt" => Layout::WebVtt,
                _ => return Err(Error::input("use text or srt or vtt, or several with commas")),
            };
            if !layouts.contains(&layout) {
                layouts.push(layout);
            }
        }
        Ok(Self(layouts))
    }
}

/// Writes a message with each hint as the keyword to use, as in `choose another output (out)`.
pub fn with_keywords(message: &Message) -> String {
    message.with_hints(|Hint { setting, value }| {
        let keyword = match setting {
            Setting::Layout => "to".into(),
            Setting::Output => "out".into(),
            _ => snake_case(setting),
        };
        value.as_ref().map_or(keyword.clone(), |value| format!("{keyword}={value:?}"))
    })
}

/// The name of an enum's variant as Python would spell it, such as `in_place`.
pub fn snake_case(variant: &impl Debug) -> String {
    let mut name = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

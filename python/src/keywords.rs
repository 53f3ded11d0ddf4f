//! Reads the command's options from keyword arguments.

use std::{path::PathBuf, str::FromStr};

use pyo3::{
    exceptions::PyTypeError,
    prelude::*,
    types::{PyBool, PyDict},
};
use virgule::{Error, Format, Layout, Options};

use crate::errors::{InputError, exception};

/// The keywords that choose a layout, of which a call can have one.
const LAYOUTS: [&str; 3] = ["sentences", "to", "json"];

/// The keywords that shape the output text, and so mean nothing for a list of results.
pub(crate) const OUTPUT: [&str; 7] =
    ["sentences", "to", "json", "speakers", "timestamps", "line_length", "cue_lines"];

/// The options of one call.
#[derive(Default)]
pub(crate) struct Keywords {
    pub options: Options,
    /// The format that the caller named. Without one, it is detected.
    pub format: Option<Format>,
    /// The keyword that chose the layout, if one did.
    pub layout: Option<String>,
}

impl Keywords {
    /// Reads the keywords of a call. Those in `refused` make no sense for the method that was called.
    /// A keyword that is `None` counts as left out.
    pub(crate) fn read(keywords: &Bound<PyDict>, refused: &[&str]) -> PyResult<Self> {
        let mut read = Self::default();
        let mut given: Vec<_> = keywords.iter().filter(|(_, value)| !value.is_none()).collect();
        // The encoding comes first, since a vocabulary is read in it.
        given.sort_by_key(|(name, _)| name.to_string() != "encoding");
        for (name, value) in given {
            let name: String = name.extract()?;
            if refused.contains(&&*name) {
                return Err(PyTypeError::new_err(format!("this method takes no option {name:?}")));
            }
            let is_off = value.cast::<PyBool>().is_ok_and(|flag| !flag.is_true());
            if LAYOUTS.contains(&&*name)
                && !is_off
                && let Some(other) = read.layout.replace(name.clone())
            {
                return Err(InputError::new_err(format!("choose either {other} or {name}")));
            }
            read.set(&Keyword { name, value })?;
        }
        Ok(read)
    }

    /// An option of the command is one line here, and its type is one in `virgule/_options.py`.
    fn set(&mut self, keyword: &Keyword) -> PyResult<()> {
        let options = std::mem::take(&mut self.options);
        self.options = match &*keyword.name {
            "format" => options.format(*self.format.insert(keyword.parsed()?)),
            "field" => options.field(keyword.text()?),
            "dialect" => options.dialect(keyword.path()?).map_err(exception)?,
            "encoding" => options.encoding(keyword.parsed()?),
            "lines" => options.lines(keyword.flag()?),
            "lookahead" => options.lookahead(keyword.count()?),
            "language" => options.language(keyword.text()?),
            "marks" => options.marks(keyword.text()?),
            "no_case" => options.no_case(keyword.flag()?),
            "recase" => options.recase(keyword.flag()?),
            "repunctuate" => options.repunctuate(keyword.flag()?),
            "vocabulary" => keyword.vocabulary(options)?,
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
            "to" => options.layout(keyword.layout()?),
            name => return Err(PyTypeError::new_err(format!("there is no option {name:?}"))),
        };
        Ok(())
    }
}

/// A keyword argument, whose errors say which one is at fault.
pub(crate) struct Keyword<'py> {
    pub name: String,
    pub value: Bound<'py, PyAny>,
}

impl Keyword<'_> {
    fn flag(&self) -> PyResult<bool> {
        self.value.extract().map_err(|_| self.mistyped("True or False"))
    }

    fn text(&self) -> PyResult<String> {
        self.value.extract().map_err(|_| self.mistyped("a str"))
    }

    fn path(&self) -> PyResult<PathBuf> {
        self.value.extract().map_err(|_| self.mistyped("the path of a file"))
    }

    pub(crate) fn count(&self) -> PyResult<usize> {
        if self.value.is_instance_of::<PyBool>() || !self.value.hasattr("__index__")? {
            return Err(self.mistyped("an int"));
        }
        let problem = format!("{}: {} is out of range", self.name, self.value);
        self.value.extract().map_err(|_| InputError::new_err(problem))
    }

    pub(crate) fn parsed<T: FromStr<Err = Error>>(&self) -> PyResult<T> {
        let text = self.text()?;
        text.parse().map_err(|e: Error| exception(e.at(format!("{}={text:?}", self.name))))
    }

    /// Adds a list of phrases to `options`, or else those in the file that the value names.
    fn vocabulary(&self, options: Options) -> PyResult<Options> {
        if let Ok(path) = self.value.extract::<PathBuf>() {
            return options.vocabulary_file(&path).map_err(exception);
        }
        let mistyped = || self.mistyped("a list of str or the path of a file");
        if self.value.is_instance_of::<PyDict>() {
            return Err(mistyped());
        }
        let phrases = self
            .value
            .try_iter()
            .and_then(|items| items.map(|item| item?.extract()).collect::<PyResult<Vec<String>>>());
        options.vocabulary(phrases.map_err(|_| mistyped())?).map_err(exception)
    }

    fn layout(&self) -> PyResult<Layout> {
        match &*self.text()? {
            "text" => Ok(Layout::Paragraphs),
            "srt" => Ok(Layout::Srt),
            "vtt" => Ok(Layout::WebVtt),
            other => Err(InputError::new_err(format!("to={other:?}: use text or srt or vtt"))),
        }
    }

    fn mistyped(&self, expected: &str) -> PyErr {
        PyTypeError::new_err(format!("{} must be {expected}, not {:?}", self.name, self.value))
    }
}

//! Reads the command's options from keyword arguments.

use std::path::PathBuf;

use pyo3::{
    exceptions::PyTypeError,
    prelude::*,
    types::{PyBool, PyDict},
};
use virgule::{
    Error, Options,
    bindings::{Keyword, Keywords},
};

use crate::errors::{InputError, exception};

/// The keywords that shape the output text, and so mean nothing for a list of results.
pub(crate) const OUTPUT: [&str; 8] =
    ["sentences", "to", "json", "out_field", "speakers", "timestamps", "line_length", "cue_lines"];

/// Reads the keywords of a call. Those in `refused` make no sense for the method that was called.
/// A keyword that is `None` counts as left out.
pub(crate) fn read(keywords: &Bound<PyDict>, refused: &[&str]) -> PyResult<Keywords> {
    let mut given = Vec::new();
    for (name, value) in keywords.iter().filter(|(_, value)| !value.is_none()) {
        let name: String = name.extract()?;
        if refused.contains(&&*name) {
            return Err(PyTypeError::new_err(format!("this method takes no option {name:?}")));
        }
        given.push(Argument { name, value });
    }
    Keywords::read(Options::new(), given)
}

/// A keyword argument, whose errors say which one is at fault.
pub(crate) struct Argument<'py> {
    pub name: String,
    pub value: Bound<'py, PyAny>,
}

impl Keyword for Argument<'_> {
    type Error = PyErr;

    fn name(&self) -> &str {
        &self.name
    }

    fn flag(&self) -> PyResult<bool> {
        self.value.extract().map_err(|_| self.mistyped("True or False"))
    }

    fn count(&self) -> PyResult<usize> {
        if self.value.is_instance_of::<PyBool>() || !self.value.hasattr("__index__")? {
            return Err(self.mistyped("an int"));
        }
        let problem = format!("{}: {} is out of range", self.name, self.value);
        self.value.extract().map_err(|_| InputError::new_err(problem))
    }

    fn text(&self) -> PyResult<String> {
        self.value.extract().map_err(|_| self.mistyped("a str"))
    }

    fn path(&self) -> PyResult<PathBuf> {
        self.value.extract().map_err(|_| self.mistyped("the path of a file"))
    }

    fn phrases(&self) -> PyResult<Vec<String>> {
        let mistyped = || self.mistyped("a list of str or the path of a file");
        if self.value.is_instance_of::<PyDict>() {
            return Err(mistyped());
        }
        let phrases = self
            .value
            .try_iter()
            .and_then(|items| items.map(|item| item?.extract()).collect::<PyResult<Vec<String>>>());
        phrases.map_err(|_| mistyped())
    }

    fn unknown(&self) -> PyErr {
        PyTypeError::new_err(format!("there is no option {:?}", self.name))
    }

    fn failure(error: Error) -> PyErr {
        exception(error)
    }
}

impl Argument<'_> {
    fn mistyped(&self, expected: &str) -> PyErr {
        PyTypeError::new_err(format!("{} must be {expected}, not {:?}", self.name, self.value))
    }
}

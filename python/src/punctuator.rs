//! A loaded ensemble, and its calls on texts and files.

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
    sync::{Arc, atomic::AtomicBool},
};

use pyo3::{prelude::*, types::PyDict};
use virgule::{
    Format, Options, Quality, Result,
    bindings::{self, FileCall, Keyword, Keywords},
};
use virgule_core::monitor::Monitor;

use crate::{
    errors::{InputError, exception},
    keywords::{self, Argument, OUTPUT},
    stream::Stream,
    words::{self, ListedWord, RewriteResult, WordResult},
    worker::Worker,
};

const MAX_THREADS: usize = 1024;

#[pyclass(frozen, weakref, module = "virgule._native")]
pub(crate) struct Punctuator {
    inner: virgule::Punctuator,
    worker: Worker,
    /// A digest of the weights that may vote.
    #[pyo3(get)]
    digest: String,
}

#[pymethods]
impl Punctuator {
    #[new]
    fn new<'py>(
        py: Python<'py>,
        ensemble: Option<PathBuf>,
        device: Bound<'py, PyAny>,
        precision: Option<Bound<'py, PyAny>>,
        threads: Option<Bound<'py, PyAny>>,
        progress: bool,
        best: bool,
    ) -> PyResult<Self> {
        let keyword = |name: &str, value| Argument { name: name.into(), value };
        let device = keyword("device", device).parsed()?;
        let precision = precision.map(|value| keyword("precision", value).parsed()).transpose()?;
        let threads = threads.map(|value| keyword("threads", value).count()).transpose()?;
        if threads.is_some_and(|threads| !(1..=MAX_THREADS).contains(&threads)) {
            return Err(InputError::new_err(format!("threads must be from 1 to {MAX_THREADS}")));
        }
        let shows_progress = progress && io::stderr().is_terminal();
        let worker = Worker { threads: threads.unwrap_or(0), shows_progress };
        // The notes of a download are progress and not warnings, so loading has its own monitor.
        let stop = Arc::new(AtomicBool::new(false));
        let monitor = worker.monitor().with_cancellation(stop.clone());
        let quality = if best { Quality::Best } else { Quality::Standard };
        let load =
            move |_: &_| bindings::load(ensemble.as_deref(), quality, device, precision, &monitor);
        let (inner, digest) = worker.run(py, stop, load)?;
        Ok(Self { inner, worker, digest })
    }

    fn members(&self) -> Vec<String> {
        self.inner.members()
    }

    fn text(&self, text: String, options: &Bound<PyDict>) -> PyResult<String> {
        let keywords = keywords::read(options, &["json"])?;
        self.call(options.py(), keywords, move |call| Ok(call.punctuate(&text)?.text))
    }

    fn batch(&self, texts: Vec<String>, options: &Bound<PyDict>) -> PyResult<Vec<String>> {
        self.call(options.py(), keywords::read(options, &["json"])?, move |call| {
            let Call { punctuator, format, options, monitor } = call;
            let mut outputs = Vec::new();
            bindings::punctuate_all(punctuator, &texts, *format, options, monitor, |done| {
                call.advise(done.advice);
                outputs.push(done.text);
            })?;
            Ok(outputs)
        })
    }

    fn words_in_text(&self, text: String, options: &Bound<PyDict>) -> PyResult<Vec<WordResult>> {
        let keywords = keywords::read(options, &OUTPUT)?;
        self.call(options.py(), keywords, move |call| {
            Ok(words::in_text(&text, call.punctuate(&text)?.words))
        })
    }

    fn rewrites(&self, text: String, options: &Bound<PyDict>) -> PyResult<Vec<RewriteResult>> {
        let keywords = keywords::read(options, &OUTPUT)?;
        self.call(options.py(), keywords, move |call| {
            Ok(words::rewrites(&text, call.punctuate(&text)?.rewrites))
        })
    }

    fn listed_words(
        &self,
        listed: Vec<ListedWord>,
        options: &Bound<PyDict>,
    ) -> PyResult<Vec<WordResult>> {
        let refused = [&["format", "field", "lines", "lookahead", "digits"], &OUTPUT[..]].concat();
        let keywords =
            Keywords { format: Some(Format::Json), ..keywords::read(options, &refused)? };
        self.call(options.py(), keywords, move |call| {
            words::in_list(&listed, |source| call.punctuate(source))
        })
    }

    fn file(
        &self,
        path: PathBuf,
        out: Option<PathBuf>,
        skip_existing: bool,
        rejects: Option<PathBuf>,
        options: &Bound<PyDict>,
    ) -> PyResult<()> {
        let keywords = keywords::read(options, &[])?;
        if let (None, Some(layout)) = (&out, &keywords.layout) {
            return Err(InputError::new_err(format!(
                "{layout} would replace the file with one of another format; name an output (out)"
            )));
        }
        self.call(options.py(), keywords, move |Call { punctuator, format, options, monitor }| {
            let call = FileCall { input: path, out, skips_existing: skip_existing, rejects };
            bindings::punctuate_file(punctuator, call, *format, options, monitor)
        })
    }

    fn stream(&self, options: &Bound<PyDict>) -> PyResult<Stream> {
        let stop = Arc::new(AtomicBool::new(false));
        let options = keywords::read(options, &["json"])?.options.cancel_on(stop.clone());
        Ok(Stream::new(self.inner.stream(&options).map_err(exception)?, self.worker, stop))
    }
}

impl Punctuator {
    fn call<T: Send + 'static>(
        &self,
        py: Python,
        Keywords { options, format, .. }: Keywords,
        work: impl FnOnce(&Call) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let stop = Arc::new(AtomicBool::new(false));
        let punctuator = self.inner.clone();
        let options = options.cancel_on(stop.clone());
        self.worker.run(py, stop, move |monitor| {
            work(&Call { punctuator, format, options, monitor: monitor.clone() })
        })
    }
}

/// All that one call takes with it to the thread pool.
struct Call {
    punctuator: virgule::Punctuator,
    format: Option<Format>,
    options: Options,
    monitor: Monitor,
}

impl Call {
    fn punctuate(&self, source: &str) -> Result<virgule::Punctuated> {
        let options = bindings::options_for(source, self.format, &self.options)?;
        let mut done = self.punctuator.punctuate_with(source, &options)?;
        self.advise(std::mem::take(&mut done.advice));
        Ok(done)
    }

    fn advise(&self, advice: Vec<String>) {
        advice.into_iter().for_each(|note| self.monitor.note(note));
    }
}

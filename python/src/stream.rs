//! A source that arrives bit by bit.

use std::sync::{Arc, Mutex, PoisonError, atomic::AtomicBool};

use pyo3::prelude::*;

use crate::{errors::InputError, worker::Worker};

#[pyclass(frozen, module = "virgule._native")]
pub(crate) struct Stream {
    /// A call takes the stream out, and only one that succeeds and does not finish it puts it back.
    inner: Mutex<Option<virgule::Stream>>,
    worker: Worker,
    /// The flag that cancels the stream's members.
    stop: Arc<AtomicBool>,
}

#[pymethods]
impl Stream {
    fn push(&self, py: Python, text: String) -> PyResult<String> {
        self.advance(py, move |stream| stream.push(&text))
    }

    fn partial(&self, py: Python, guess: String) -> PyResult<String> {
        self.advance(py, move |stream| stream.partial(&guess))
    }

    fn flush(&self, py: Python) -> PyResult<String> {
        self.advance(py, virgule::Stream::flush)
    }

    fn finish(&self, py: Python) -> PyResult<String> {
        let stream = self.take()?;
        self.worker.run(py, self.stop.clone(), move |monitor| {
            let known = stream.advice().len();
            let (rest, advice) = stream.finish_with_advice()?;
            advice.into_iter().skip(known).for_each(|note| monitor.note(note));
            Ok(rest)
        })
    }

    fn is_open(&self) -> bool {
        self.inner.lock().unwrap_or_else(PoisonError::into_inner).is_some()
    }
}

impl Stream {
    pub(crate) fn new(stream: virgule::Stream, worker: Worker, stop: Arc<AtomicBool>) -> Self {
        Self { inner: Mutex::new(Some(stream)), worker, stop }
    }

    fn advance(
        &self,
        py: Python,
        step: impl FnOnce(&mut virgule::Stream) -> virgule::Result<String> + Send + 'static,
    ) -> PyResult<String> {
        let mut stream = self.take()?;
        let (stream, output) = self.worker.run(py, self.stop.clone(), move |monitor| {
            let known = stream.advice().len();
            let output = step(&mut stream)?;
            stream.advice()[known..].iter().for_each(|note| monitor.note(&**note));
            Ok((stream, output))
        })?;
        *self.inner.lock().unwrap_or_else(PoisonError::into_inner) = Some(stream);
        Ok(output)
    }

    fn take(&self) -> PyResult<virgule::Stream> {
        self.inner.lock().unwrap_or_else(PoisonError::into_inner).take().ok_or_else(|| {
            InputError::new_err(
                "this stream has finished or failed, or another thread is using it; start a new one",
            )
        })
    }
}

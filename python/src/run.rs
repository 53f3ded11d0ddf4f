//! A finished run's labels and probabilities, as buffers that Python can view as arrays.

use std::{path::PathBuf, sync::Arc};

use pyo3::prelude::*;
use virgule_text::Label;
use virgule_train::experiment::{FinishedRun, SetPredictions};

use crate::worker::Worker;

#[pyclass(frozen, module = "virgule._native")]
pub(crate) struct Run {
    folder: PathBuf,
    corpus: Vec<PathBuf>,
    #[pyo3(get)]
    sets: Vec<String>,
}

/// One set's predictions. Python receives each `Vec<u8>` as `bytes`.
#[derive(IntoPyObject)]
struct Columns {
    marks: Vec<String>,
    /// Each document's name and its number of words.
    documents: Vec<(String, usize)>,
    words: Vec<String>,
    gold: Option<Vec<u8>>,
    /// Each system's name, its labels and, if it has them, its probabilities as native `f32`.
    systems: Vec<(String, Vec<u8>, Option<Vec<u8>>)>,
}

#[pymethods]
impl Run {
    #[new]
    fn new(py: Python, folder: PathBuf, corpus: Vec<PathBuf>) -> PyResult<Self> {
        Worker::default().run(py, Arc::default(), move |monitor| {
            let run = FinishedRun::open(&folder, &corpus, monitor)?;
            Ok(Self { sets: run.sets().into_iter().map(Into::into).collect(), folder, corpus })
        })
    }

    fn predictions(&self, py: Python, name: String) -> PyResult<Columns> {
        // A run is opened with the monitor that cancels it, so each call opens it again.
        let folder = self.folder.clone();
        let corpus = self.corpus.clone();
        Worker::default().run(py, Arc::default(), move |monitor| {
            Ok(FinishedRun::open(&folder, &corpus, monitor)?.predictions(&name)?.into())
        })
    }

    fn write_words(&self, py: Python, out: PathBuf) -> PyResult<()> {
        let folder = self.folder.clone();
        let corpus = self.corpus.clone();
        Worker::default().run(py, Arc::default(), move |monitor| {
            FinishedRun::open(&folder, &corpus, monitor)?.write_words(&out)
        })
    }
}

impl From<SetPredictions> for Columns {
    fn from(SetPredictions { marks, documents, is_labelled, systems }: SetPredictions) -> Self {
        let bytes = |labels: &[Label]| labels.iter().map(|label| label.0).collect::<Vec<_>>();
        let all = || documents.iter().map(|(_, document)| document);
        let systems = systems.into_iter().map(|(name, prediction)| {
            let head = prediction.marks();
            let probabilities = head.probabilities.as_deref().map(bytemuck::pod_collect_to_vec);
            (name, bytes(&head.labels), probabilities)
        });
        Self {
            marks: marks.iter().map(|mark| marks.symbol(mark).into()).collect(),
            documents: documents.iter().map(|(name, text)| (name.clone(), text.len())).collect(),
            words: all().flat_map(|text| text.words.iter().map(Into::into)).collect(),
            gold: is_labelled.then(|| all().flat_map(|text| bytes(&text.marks)).collect()),
            systems: systems.collect(),
        }
    }
}

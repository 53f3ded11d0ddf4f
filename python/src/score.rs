//! Scores one list of labels against another.

use std::sync::Arc;

use pyo3::prelude::*;
use virgule::{Error, Result};
use virgule_core::refuse;
use virgule_corpus::Document;
use virgule_eval::metrics::Counts;
use virgule_text::{MarkDefinition, MarkSet};

use crate::worker::Worker;

/// Returns the scores as the JSON that `virgule score` prints for one set.
#[pyfunction]
pub(crate) fn score(
    py: Python,
    gold: Vec<String>,
    predicted: Vec<String>,
    marks: Option<Vec<String>>,
) -> PyResult<String> {
    Worker::default().run(py, Arc::default(), move |_| {
        let marks = match marks {
            Some(symbols) => {
                MarkSet::new(symbols.iter().map(|symbol| MarkDefinition::usual(symbol)))
                    .map_err(|e| Error::from(e).at("marks"))?
            }
            None => MarkSet::default(),
        };
        if gold.len() != predicted.len() {
            refuse!(
                "gold has {} labels and predicted has {}; give both a label for every word",
                gold.len(),
                predicted.len()
            );
        }
        let mut counts = Counts::new(&marks);
        counts.add(&document("gold", &gold, &marks)?, &document("predicted", &predicted, &marks)?);
        let Some(score) = counts.score(&marks) else {
            refuse!("gold has no mark at all, so any score would mislead");
        };
        serde_json::to_string(&score).map_err(Error::other)
    })
}

fn document(name: &str, symbols: &[String], marks: &MarkSet) -> Result<Document> {
    let parse = |(index, symbol): (usize, &String)| {
        marks.parse(symbol).map_err(|e| Error::from(e).at(format!("{name}[{index}]")))
    };
    let labels = symbols.iter().enumerate().map(parse).collect::<Result<_>>()?;
    Ok(Document::predicted(symbols.iter().map(|_| "").collect(), labels, marks))
}

//! What a sweep starts from: trained ensembles, and what their members said of a labelled text.

use virgule_core::{prediction::StoredPrediction, spec::EnsembleSpec, text::MarkSet};

use crate::corpus::Document;

/// The run's trained ensemble, or what a point of the grid makes of it.
pub struct GridPoint {
    /// Its `KEY=VALUE` overrides: none for the run itself, which is always the first point.
    pub changes: Vec<String>,
    pub ensemble: EnsembleSpec,
    /// How often each label occurs in training.
    pub counts: Option<Vec<u64>>,
    /// How fast each member predicted, where that is known.
    pub words_per_second: Vec<Option<f64>>,
}

/// One labelled split.
pub struct LabelledSplit {
    pub name: String,
    /// The labels, and which of them its corpus uses.
    pub marks: MarkSet,
    pub gold: Vec<Document>,
    /// By point, then member: its prediction for all the documents, one after another.
    pub predictions: Vec<Vec<std::sync::Arc<StoredPrediction>>>,
}

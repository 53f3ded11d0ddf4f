//! The inputs of a sweep: trained ensembles, and their members' predictions for a labelled text.

use virgule_core::{prediction::StoredPrediction, spec::EnsembleSpec, text::MarkSet};

use crate::corpus::Document;

/// A trained ensemble: the run's own, or the one from a point of the sweep's grid.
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
    /// Each member's prediction for all the documents in order, indexed by point and then by
    /// member.
    pub predictions: Vec<Vec<std::sync::Arc<StoredPrediction>>>,
}

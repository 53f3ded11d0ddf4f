//! The inputs of a sweep: trained ensembles, and their members' predictions for a labelled text.

use virgule_core::prediction::StoredPrediction;
use virgule_corpus::Document;
use virgule_spec::EnsembleSpec;
use virgule_text::MarkSet;

/// A trained ensemble: the run's own, or the one from a point of the sweep's grid.
///
/// A sweep takes a list that has every point for the first seed, then every point for the second,
/// and so on.
pub struct GridPoint {
    pub seed: u64,
    /// Its `KEY=VALUE` overrides: none for the run itself, which is each seed's first point.
    pub changes: Vec<String>,
    pub ensemble: EnsembleSpec,
    /// How often each label occurs in training.
    pub counts: Option<Vec<u64>>,
    pub members: Vec<MemberFacts>,
}

/// What a run knows about a member besides its predictions.
#[derive(Clone, Default)]
pub struct MemberFacts {
    pub speed: Option<Speed>,
    /// The length of the windows that the run trained it on.
    pub trained_length: Option<usize>,
    /// The name of the step that trained it, if the run did so with a seed.
    pub training: Option<String>,
    /// How often each label occurs in the text that it was trained on there.
    pub training_counts: Option<Vec<u64>>,
}

/// How many words a member predicted, and in what time.
#[derive(Clone, Copy)]
pub struct Speed {
    pub words: u64,
    pub seconds: f64,
}

/// One labelled split.
pub struct LabelledSplit {
    pub name: String,
    /// Whether it is of sources that the experiment never trains on.
    pub unseen: bool,
    /// The number of words from each corpus, in order.
    pub source_words: Vec<usize>,
    /// The labels, and which of them its corpus uses.
    pub marks: MarkSet,
    pub gold: Vec<Document>,
    /// The share of its words that the training text has too, if that is large.
    pub overlap: Option<f64>,
    /// Whether any of it is the end of a file whose start was trained on.
    pub shares_source: bool,
    /// Each member's prediction for all the documents in order, indexed by point and then by
    /// member.
    pub predictions: Vec<Vec<std::sync::Arc<StoredPrediction>>>,
}

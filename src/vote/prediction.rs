//! What one member says about a run of words.

use crate::text::Mark;

/// A label for every word and, if the member has them, probabilities.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Prediction {
    pub labels: Vec<Mark>,
    /// `[words, labels]`, row by row. None for a folder of another system's TSV files.
    pub probabilities: Option<Vec<f32>>,
}

impl AsRef<Prediction> for Prediction {
    fn as_ref(&self) -> &Self {
        self
    }
}

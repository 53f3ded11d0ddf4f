//! What Michail, Wehrli and Bucková (2021) report for their ensembles, in tables 5 to 8.

use serde::Serialize;

const SPLITS: [&str; 3] = ["dev", "test", "surprise_test"];

/// By language: sentence-end F1 and macro F1 on each of the splits.
const FIGURES: [(&str, [f64; 3], [f64; 3]); 4] = [
    ("en", [0.943, 0.94, 0.80], [0.777, 0.77, 0.62]),
    ("de", [0.955, 0.96, 0.82], [0.812, 0.81, 0.65]),
    ("fr", [0.933, 0.93, 0.77], [0.778, 0.77, 0.61]),
    ("it", [0.926, 0.93, 0.77], [0.755, 0.75, 0.56]),
];

#[derive(Clone, Copy, Serialize)]
pub(super) struct Published {
    pub sentence_end: f64,
    pub macro_f1: f64,
}

/// Returns the published scores for the task's set with the same `LANG/SPLIT` as `set`.
pub(super) fn published(set: &str) -> Option<Published> {
    let mut parts = set.rsplit('/');
    let (split, language) = (parts.next()?, parts.next()?);
    let split = SPLITS.iter().position(|&name| name == split)?;
    let (_, sentence_end, macro_f1) = FIGURES.iter().find(|(name, ..)| *name == language)?;
    Some(Published { sentence_end: sentence_end[split], macro_f1: macro_f1[split] })
}

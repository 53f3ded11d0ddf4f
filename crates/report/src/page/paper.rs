//! What Michail, Wehrli and Bucková (2021) report for their ensembles, in tables 5 to 8.

use serde::Serialize;

use super::TextSize;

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

/// The words of the task's training text in each language (the task's overview, table 2).
const TRAINING_WORDS: [(&str, u64); 4] =
    [("en", 33_779_095), ("de", 28_645_112), ("fr", 32_690_367), ("it", 28_167_993)];

/// The words of its English splits, which are the only ones whose sizes are published.
const ENGLISH_WORDS: [u64; 3] = [7_743_489, 10_039_222, 1_081_910];

/// None of the task's splits is smaller.
const FEWEST_WORDS: u64 = 500_000;

/// Returns the published scores if `set`, which has this many `words`, is one of the task's own.
/// Many a corpus has an `en/dev`, so the sizes must match as well as the name. `train` is the
/// text that the ensemble was trained on.
pub(super) fn published(set: &str, words: u64, train: &TextSize) -> Option<Published> {
    let mut parts = set.rsplit('/');
    let split = parts.next()?;
    let language = parts.next()?;
    let split = SPLITS.iter().position(|&name| name == split)?;
    let (_, sentence_end, macro_f1) = FIGURES.iter().find(|(name, ..)| *name == language)?;
    // The organisers revised their files a few times.
    let is_about = |ours: u64, theirs: u64| ours.abs_diff(theirs) <= theirs / 100;
    let trained =
        TRAINING_WORDS.iter().filter(|(name, _)| train.languages.iter().any(|code| code == name));
    let is_the_tasks = match language {
        "en" => is_about(words, ENGLISH_WORDS[split]),
        _ => {
            words >= FEWEST_WORDS
                && train.words > 0
                && is_about(train.words, trained.map(|(_, words)| words).sum())
        }
    };
    is_the_tasks
        .then_some(Published { sentence_end: sentence_end[split], macro_f1: macro_f1[split] })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_set_of_the_tasks_size_has_the_papers_figures() {
        let figure = |set, words, language: &str, train| {
            let train = TextSize { languages: vec![language.into()], words: train };
            published(set, words, &train).map(|paper| paper.macro_f1)
        };
        assert_eq!(figure("en/dev", 7_743_489, "en", 0), Some(0.777));
        assert_eq!(figure("sepp/de/dev", 7_000_000, "de", 28_645_112), Some(0.812));
        assert_eq!(figure("en/dev", 129_000, "en", 33_779_095), None);
        assert_eq!(figure("de/dev", 7_000_000, "de", 3_000_000), None);
        assert_eq!(figure("de/dev", 2_000, "de", 28_645_112), None);
    }
}

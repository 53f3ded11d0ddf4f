//! What Michail, Wehrli and Bucková (2021) report for their ensembles, in tables 5 to 8.

use serde::Serialize;

use super::TextSize;

const SPLITS: [&str; 3] = ["dev", "test", "surprise_test"];

/// One of the task's languages. Each array has a figure for each of the splits.
struct TaskLanguage {
    code: &'static str,
    /// The words of the training text (the task's overview, table 2).
    training_words: u64,
    /// The words of the splits, where those are published.
    words: Option<[u64; 3]>,
    sentence_end: [f64; 3],
    macro_f1: [f64; 3],
}

const LANGUAGES: [TaskLanguage; 4] = [
    TaskLanguage {
        code: "en",
        training_words: 33_779_095,
        words: Some([7_743_489, 10_039_222, 1_081_910]),
        sentence_end: [0.943, 0.94, 0.80],
        macro_f1: [0.777, 0.77, 0.62],
    },
    TaskLanguage {
        code: "de",
        training_words: 28_645_112,
        words: None,
        sentence_end: [0.955, 0.96, 0.82],
        macro_f1: [0.812, 0.81, 0.65],
    },
    TaskLanguage {
        code: "fr",
        training_words: 32_690_367,
        words: None,
        sentence_end: [0.933, 0.93, 0.77],
        macro_f1: [0.778, 0.77, 0.61],
    },
    TaskLanguage {
        code: "it",
        training_words: 28_167_993,
        words: None,
        sentence_end: [0.926, 0.93, 0.77],
        macro_f1: [0.755, 0.75, 0.56],
    },
];

#[derive(Clone, Copy, Serialize)]
pub(super) struct Published {
    pub sentence_end: f64,
    pub macro_f1: f64,
}

/// None of the task's splits is smaller.
const FEWEST_WORDS: u64 = 500_000;

/// Returns the published scores if `set`, which has this many `words`, is one of the task's own.
/// Many a corpus has an `en/dev`, so the sizes must match as well as the name. `train` is the
/// text that the ensemble was trained on.
pub(super) fn published(set: &str, words: u64, train: &TextSize) -> Option<Published> {
    let mut parts = set.rsplit('/');
    let split = parts.next()?;
    let code = parts.next()?;
    let split = SPLITS.iter().position(|&name| name == split)?;
    let language = LANGUAGES.iter().find(|language| language.code == code)?;
    // The organisers revised their files a few times.
    let is_about = |ours: u64, theirs: u64| ours.abs_diff(theirs) <= theirs / 100;
    let trained =
        LANGUAGES.iter().filter(|other| train.languages.iter().any(|code| code == other.code));
    let is_the_tasks = match language.words {
        Some(published) => is_about(words, published[split]),
        None => {
            words >= FEWEST_WORDS
                && train.words > 0
                && is_about(train.words, trained.map(|other| other.training_words).sum())
        }
    };
    is_the_tasks.then_some(Published {
        sentence_end: language.sentence_end[split],
        macro_f1: language.macro_f1[split],
    })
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

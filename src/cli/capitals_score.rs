//! Scores how well capitals are restored when cased text is stripped and punctuated again.

use std::path::PathBuf;

use serde::Serialize;
use virgule_core::{
    disk,
    error::Result,
    monitor::{Monitor, Unit},
    refuse,
};
use virgule_corpus::Document;
use virgule_eval::metrics::{ClassCounts, Ratio, count_capital};
use virgule_text::Case;

use crate::punctuate::{Options, Punctuator, language::LanguageChooser};

/// Casing scores over the words that do not start a sentence in the gold text. A word is correct if
/// it has the gold pattern of capitals. A capital after a wrongly predicted full stop counts as an
/// error.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct CapitalsScore {
    pub words: u64,
    /// The number of words that have a capital in the gold text.
    pub support: u64,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    /// The number of words that have a capital after their first letter in the gold text.
    pub inner_support: u64,
    /// The share of those words that come out spelled exactly as in the gold text.
    pub inner_exact: f64,
}

impl CapitalsScore {
    pub(crate) fn score(
        punctuator: &Punctuator,
        files: &[PathBuf],
        language: Option<&str>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let mut options = Options::new();
        options.language = language.map(String::from);
        let languages = LanguageChooser::new(&punctuator.router, &options);
        let marks = &punctuator.router.marks;
        let read = |path: &PathBuf| {
            let text = disk::read_text(path)?;
            let (language, _) = languages.choose(None, &text)?;
            let gold = Document::from_text(&text, &path.display().to_string(), &language, marks)?;
            if gold.cases.iter().flatten().all(|&case| case == Case::Lower) {
                refuse!(
                    "{} has no capitals inside a sentence to score; name cased text",
                    path.display()
                );
            }
            Ok(gold)
        };
        let golds: Vec<_> = files.iter().map(read).collect::<Result<_>>()?;
        let words = golds.iter().map(Document::len).sum::<usize>() as u64;
        let progress = monitor.progress("punctuating", Unit::Words, 0, words);
        let mut pairs = Vec::new();
        for gold in &golds {
            let restored = restored_spellings(punctuator, gold, &options)?.into_iter().enumerate();
            pairs.extend(restored.filter_map(|(word, text)| Some([gold.spelling(word)?, text])));
            progress.advance(gold.len() as u64, "");
        }
        Ok(Self::of(&pairs))
    }

    /// Computes the scores from each word's gold spelling and restored spelling.
    fn of(spellings: &[[String; 2]]) -> Self {
        let words = spellings.iter().map(|pair| pair.each_ref().map(|word| letters(word)));
        let inner = words.clone().filter(|[gold, _]| gold.chars().skip(1).any(char::is_uppercase));
        let inner_support = inner.clone().count() as u64;
        let exact = inner.filter(|[gold, restored]| gold == restored).count();
        let inner_exact = exact as f64 / inner_support.max(1) as f64;

        let pairs: Vec<_> = words.map(|pair| pair.map(Case::of)).collect();
        let flags = pairs.iter().map(|&[gold, restored]| count_capital(gold, restored));
        let [hits, predicted, gold] =
            [0, 1, 2].map(|at| flags.clone().filter(|flags| flags[at]).count() as f64);
        let counts = ClassCounts { hits, predicted, gold };
        let [precision, recall, f1] = Ratio::ALL.map(|ratio| ratio.of(counts));
        let words = pairs.len() as u64;
        let support = gold as u64;
        Self { words, support, precision, recall, f1, inner_support, inner_exact }
    }
}

/// A word without the quotes and marks around it.
fn letters(word: &str) -> &str {
    word.trim_matches(|c: char| !c.is_alphanumeric())
}

/// Punctuates the document's bare words, and returns each one as it comes out.
fn restored_spellings(
    punctuator: &Punctuator,
    gold: &Document,
    options: &Options,
) -> Result<Vec<String>> {
    let mut bare = String::new();
    let mut starts = Vec::new();
    for word in gold.words.iter() {
        starts.push(bare.len());
        bare.extend([word, " "]);
    }
    let mut spellings = vec![String::new(); gold.len()];
    for word in punctuator.punctuate_with(&bare, options)?.words {
        let index = starts.partition_point(|&start| start <= word.range.start) - 1;
        spellings[index] = word.text;
    }
    Ok(spellings)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hit_needs_the_golds_pattern_and_an_exact_word_needs_its_spelling() {
        let pairs = [
            ["GitHub", "Github"],
            ["NATO", "Nato"],
            ["API", "API,"],
            ["macOS", "macOS."],
            ["Ann", "ann"],
            ["Lee", "lee"],
            ["Rome", "rome"],
            ["house", "house"],
        ];
        let score = CapitalsScore::of(&pairs.map(|pair| pair.map(String::from)));
        assert_eq!((score.words, score.support), (8, 6));
        assert_eq!((score.precision, score.recall), (2. / 3., 1. / 3.));
        assert_eq!((score.inner_support, score.inner_exact), (4, 0.5));
    }
}

//! Scores how well capitals are restored when cased text is stripped and punctuated again.

use std::{fs, path::PathBuf};

use serde::Serialize;
use virgule_core::{
    error::{Error, Result},
    monitor::{Monitor, Unit},
    refuse,
    text::Case,
};
use virgule_eval::{corpus::Document, metrics::Ratio};

use super::{Options, Punctuator, pipeline::Pipeline};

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
}

impl CapitalsScore {
    pub(crate) fn score(
        punctuator: &Punctuator,
        files: &[PathBuf],
        language: Option<&str>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let options = language.into_iter().fold(Options::new(), Options::language);
        let language = Pipeline::new(&punctuator.voters, &options)?.rules.language;
        let marks = punctuator.voters.marks();
        let read = |path: &PathBuf| {
            let text = fs::read_to_string(path).map_err(|e| Error::reading(path, e))?;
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
            let restored = restored_cases(punctuator, gold, &options)?;
            pairs.extend(
                gold.cases
                    .iter()
                    .zip(restored)
                    .filter_map(|(gold, restored)| Some(((*gold)?, restored))),
            );
            progress.advance(gold.len() as u64, "");
        }
        Ok(Self::of(&pairs))
    }

    /// Computes the scores from each word's gold case and restored case.
    fn of(pairs: &[(Case, Case)]) -> Self {
        let count = |holds: fn(Case, Case) -> bool| {
            pairs.iter().filter(|&&(gold, restored)| holds(gold, restored)).count() as f64
        };
        let counts = [
            count(|gold, restored| gold != Case::Lower && restored == gold),
            count(|_, restored| restored != Case::Lower),
            count(|gold, _| gold != Case::Lower),
        ];
        let [precision, recall, f1] = Ratio::ALL.map(|ratio| ratio.of(counts));
        Self { words: pairs.len() as u64, support: counts[2] as u64, precision, recall, f1 }
    }
}

/// Punctuates the document's bare words, and returns the case that each one is given.
fn restored_cases(
    punctuator: &Punctuator,
    gold: &Document,
    options: &Options,
) -> Result<Vec<Case>> {
    let (mut bare, mut starts) = (String::new(), Vec::new());
    for word in gold.words.iter() {
        starts.push(bare.len());
        bare.extend([word, " "]);
    }
    let mut cases = vec![Case::Lower; gold.len()];
    for word in punctuator.punctuate_with(&bare, options)?.words {
        let index = starts.partition_point(|&start| start <= word.range.start) - 1;
        cases[index] = Case::of(word.text.trim_matches(|c: char| !c.is_alphanumeric()));
    }
    Ok(cases)
}

#[cfg(test)]
mod tests {
    use super::{Case::*, *};

    #[test]
    fn a_hit_needs_the_golds_pattern() {
        let pairs = [
            (Capital, Capital),
            (Upper, Capital),
            (Capital, Lower),
            (Capital, Lower),
            (Lower, Lower),
        ];
        let expected =
            CapitalsScore { words: 5, support: 4, precision: 0.5, recall: 0.25, f1: 1. / 3. };
        assert_eq!(CapitalsScore::of(&pairs), expected);
    }
}

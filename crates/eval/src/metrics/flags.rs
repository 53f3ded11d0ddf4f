//! Flags a member whose training went wrong. Such a member can decide a vote's ablations alone.

use std::fmt;

use serde::{Deserialize, Serialize};
use virgule_text::{Label, MarkSet};

use crate::alignment::WordLabels;

/// A shorter text says too little about a member.
const FEWEST_WORDS: f64 = 100.;

/// A member whose Cohen's kappa is under this does about as well as chance.
const CHANCE_KAPPA: f64 = 0.05;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FlaggedMember {
    pub member: String,
    pub seed: u64,
    /// The overrides of its point in a sweep's grid.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub grid: Vec<String>,
    /// What is wrong, as a phrase that follows the member's name.
    pub problem: String,
}

impl fmt::Display for FlaggedMember {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { member, seed, grid, problem } = self;
        let changes: String = grid.iter().map(|change| format!(" and {change}")).collect();
        write!(f, "Member {member} is flagged: with seed {seed}{changes}, it {problem}")
    }
}

/// A member's words on one text, by their gold label and then by the predicted one.
pub struct Confusion {
    pub(super) marks: Vec<Vec<f64>>,
    pub(super) ends: Vec<Vec<f64>>,
}

impl Confusion {
    /// `words` has the gold and the predicted labels of each word.
    pub(crate) fn of(words: impl Iterator<Item = (WordLabels, WordLabels)>, labels: usize) -> Self {
        let mut confusion =
            Self { marks: vec![vec![0.; labels]; labels], ends: vec![vec![0.; 2]; 2] };
        for ((gold_mark, gold_end), (mark, end)) in words {
            confusion.marks[gold_mark.index()][mark.index()] += 1.;
            confusion.ends[usize::from(gold_end)][usize::from(end)] += 1.;
        }
        confusion
    }

    /// What is wrong with the member, if anything. `training` says how often each label occurred in
    /// its training. A member is not blamed for being as far from that text as the gold is.
    pub fn problem(&self, training: Option<&[u64]>, marks: &MarkSet) -> Option<String> {
        let words: f64 = self.marks.iter().flatten().sum();
        if words < FEWEST_WORDS {
            return None;
        }
        let (gold, predicted) = shares(&self.marks);
        let training = training.filter(|counts| counts.len() == marks.len());
        let (text, usual) = match training {
            Some(counts) => {
                let total = counts.iter().sum::<u64>().max(1) as f64;
                ("its training text", counts.iter().map(|&count| count as f64 / total).collect())
            }
            None => ("the gold", gold.clone()),
        };
        let percent = |share: f64| format!("{:.1}%", 100. * share);
        for mark in marks.iter().skip(1) {
            let at = mark.index();
            // Class weights can double a mark's share, and a rare mark's many times over.
            let most = usual[at].max(gold[at]);
            if predicted[at] > (3. * most + 0.1).min(most + 0.4) {
                return Some(format!(
                    "writes {:?} after {} of the words, against {} in {text}",
                    marks.symbol(mark),
                    percent(predicted[at]),
                    percent(usual[at])
                ));
            }
        }
        let marked = |shares: &[f64]| 1. - shares[Label::NONE.index()];
        let (gold_ends, predicted_ends) = shares(&self.ends);
        if marked(&gold) == 0. && marked(&gold_ends) == 0. {
            None
        } else if kappa(&self.marks).max(kappa(&self.ends)) < CHANCE_KAPPA {
            Some("does no better than chance, so it has learnt nothing".into())
        } else if 10. * marked(&predicted) < marked(&usual).min(marked(&gold))
            && 10. * marked(&predicted_ends) < marked(&gold_ends)
        {
            Some(format!(
                "writes a mark after {} of the words, against {} in {text}",
                percent(marked(&predicted)),
                percent(marked(&usual))
            ))
        } else {
            None
        }
    }
}

/// Each label's share of the gold, and of the prediction.
fn shares(confusion: &[Vec<f64>]) -> (Vec<f64>, Vec<f64>) {
    let words: f64 = confusion.iter().flatten().sum();
    let gold = confusion.iter().map(|row| row.iter().sum::<f64>() / words);
    let predicted = |label: usize| confusion.iter().map(|row| row[label]).sum::<f64>() / words;
    (gold.collect(), (0..confusion.len()).map(predicted).collect())
}

fn kappa(confusion: &[Vec<f64>]) -> f64 {
    let words: f64 = confusion.iter().flatten().sum();
    let right: f64 = confusion.iter().enumerate().map(|(label, row)| row[label] / words).sum();
    let (gold, predicted) = shares(confusion);
    let by_chance: f64 = gold.iter().zip(predicted).map(|(gold, predicted)| gold * predicted).sum();
    (right - by_chance) / (1. - by_chance).max(f64::MIN_POSITIVE)
}

#[cfg(test)]
mod tests {
    use super::*;

    const GOLD: &str = "00000000,0000000000.";

    /// Judges a member that answers each 20 words of the gold with `pattern`, and the first with `start`.
    fn problem(start: &str, pattern: &str, training: Option<&[u64]>) -> String {
        let marks = MarkSet::default();
        let labels = |text: String| -> Vec<_> {
            let mark = |symbol: char| marks.find(&symbol.to_string()).unwrap();
            text.chars().map(mark).map(|mark| (mark, marks.ends_sentence(mark))).collect()
        };
        let words =
            labels(GOLD.repeat(20)).into_iter().zip(labels(start.to_owned() + &pattern.repeat(19)));
        Confusion::of(words, marks.len()).problem(training, &marks).unwrap_or_default()
    }

    #[test]
    fn only_a_member_that_went_wrong_is_flagged() {
        let training = Some(&[900, 50, 45, 3, 2, 0][..]);
        let dashes = "-".repeat(20);
        let none = "0".repeat(20);
        assert_eq!(
            problem(&dashes, &dashes, training),
            "writes \"-\" after 100.0% of the words, against 0.2% in its training text"
        );
        for pattern in [&*none, "00,00000000.00000000"] {
            assert!(problem(pattern, pattern, None).contains("learnt nothing"));
        }
        assert!(problem(GOLD, &none, training).starts_with("writes a mark after 0.5%"));
        for sound in [GOLD, "00,00000,000,0-0000.", "0000000000000000000."] {
            assert_eq!(problem(sound, sound, training), "");
        }
    }
}

//! Several systems' scores on one gold, by subtask, split and language.

use serde::Serialize;
use virgule_core::{error::Result, monitor::Monitor};
use virgule_corpus::CorpusTree;
use virgule_text::{Label, MarkSet};

use super::{Counts, Estimate, Resampling, Score, System, files::unlabelled_gold};

/// The order of the task's overview paper. Other splits and languages follow these.
const SPLITS: [&str; 3] = ["dev", "test", "surprise_test"];
const LANGUAGES: [&str; 4] = ["en", "de", "fr", "it"];

#[derive(Serialize)]
pub struct Leaderboard {
    /// The entries are sorted by subtask, split and language, and then best first.
    pub rows: Vec<LeaderboardEntry>,
}

#[derive(Serialize)]
pub struct LeaderboardEntry {
    /// 1 for sentence ends, and 2 for the mean over the gold's labels.
    pub subtask: u8,
    pub split: String,
    pub language: String,
    pub system: String,
    pub precision: Estimate,
    pub recall: Estimate,
    pub f1: Estimate,
    pub resampling: Resampling,
    /// The number of seeds that the figures are means over.
    pub seeds: usize,
}

impl Leaderboard {
    /// A system that predicts sentence ends but no marks is scored only on the first subtask.
    pub fn new(
        gold: &CorpusTree,
        systems: &[(String, System)],
        marks: &MarkSet,
        monitor: &Monitor,
    ) -> Result<Self> {
        let mut rows = Vec::new();
        for (system, predicted) in systems {
            let (pairing, sets) = predicted.pair(gold).map_err(|e| e.at(system))?;
            for set in &pairing.predicted_only {
                monitor.note(format!("{system}: {set}/ is left out, as the gold does not have it"));
            }
            for set in &sets {
                let [language, split] = gold.language_and_split(&set.pair().documents[0].0);
                let seeds = set.count(gold, marks, monitor).map_err(|e| e.at(system))?;
                let seeds = seeds.unwrap_or_else(|| vec![Counts::new(marks)]);
                let Some(score) = Score::comparable(&seeds, marks) else {
                    monitor.note(format!(
                        "{system}: {language}/{split} is unlabelled, so it has no score"
                    ));
                    continue;
                };
                let counts = &seeds[0];
                let unmarked: u64 = marks.iter().map(|gold| counts.get(gold, Label::NONE)).sum();
                let only_ends = unmarked == counts.words() && score.sentence_end.recall > 0.;
                for (subtask, path) in [(1, "sentence_end/"), (2, "macro_")] {
                    if subtask == 2 && only_ends {
                        continue;
                    }
                    let [precision, recall, f1] = ["precision", "recall", "f1"].map(|ratio| {
                        score.estimate(&format!("{path}{ratio}")).expect("every score has these")
                    });
                    rows.push(LeaderboardEntry {
                        subtask,
                        split: split.clone(),
                        language: language.clone(),
                        system: system.clone(),
                        precision,
                        recall,
                        f1,
                        resampling: score.resampling.clone(),
                        seeds: seeds.len(),
                    });
                }
            }
        }
        if rows.is_empty() {
            return Err(unlabelled_gold(gold));
        }
        let rank = |listed: &[&str], name: &str| {
            (
                listed.iter().position(|&other| other == name).unwrap_or(listed.len()),
                name.to_owned(),
            )
        };
        let place = |row: &LeaderboardEntry| {
            (row.subtask, rank(&SPLITS, &row.split), rank(&LANGUAGES, &row.language))
        };
        rows.sort_by(|a, b| place(a).cmp(&place(b)).then(b.f1.value.total_cmp(&a.f1.value)));
        Ok(Self { rows })
    }
}

//! The part of `dev` on which a member is scored as it trains.

use std::sync::Arc;

use virgule_core::{error::Result, monitor::Monitor, prediction::Subtasks, refuse};
use virgule_corpus::{Corpora, Document};
use virgule_eval::metrics::{Counts, Score};
use virgule_model::member::Member;
use virgule_text::MarkSet;

/// The words to take from one document, where there are enough documents.
const PASSAGE: usize = 1000;

/// For each set, the marks that it is scored by, and its passages.
pub struct DevText(Vec<(MarkSet, Vec<Document>)>);

impl DevText {
    /// Reads about `words` words, shared equally among `sets`, from the starts of evenly spaced
    /// documents.
    pub fn read(corpora: &Corpora, sets: &[&str], words: usize, marks: &MarkSet) -> Result<Self> {
        let read = |set: &&str| {
            let names = corpora.documents(set);
            let words = words.div_ceil(sets.len());
            let names = names.iter().step_by(names.len().div_ceil(words.div_ceil(PASSAGE)));
            let each = words.div_ceil(names.len());
            let passages = names.map(|name| Ok(corpora.read(name, marks)?.opening(each)));
            let passages: Vec<_> = passages.collect::<Result<_>>()?;
            if !passages.iter().any(Document::is_labelled) {
                refuse!(
                    "{set} has no labels to score a training by; label it, or set train.evaluate_every = 0"
                );
            }
            Ok((corpora.scored_marks(set, marks), passages))
        };
        sets.iter().map(read).collect::<Result<_>>().map(Self)
    }

    /// Returns the mean macro F1 over the sets, or the mean sentence-end F1 for a member that
    /// predicts only sentence ends.
    pub(super) fn score(
        &self,
        member: &Arc<Member>,
        subtasks: Subtasks,
        monitor: &Monitor,
    ) -> Result<f64> {
        let mut sum = 0.;
        for (marks, passages) in &self.0 {
            let mut counts = Counts::new(marks);
            for gold in passages {
                let predicted = member.predict(gold.words.iter(), monitor)?;
                counts.add(gold, &Document::of_prediction(gold.words.clone(), &predicted, marks));
            }
            sum += Score::comparable(&[counts], marks).map_or(0., |score| match subtasks {
                Subtasks::Ends => score.sentence_end.f1,
                _ => score.macro_f1,
            });
        }
        Ok(sum / self.0.len() as f64)
    }
}

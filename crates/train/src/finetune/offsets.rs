//! Fits how readily a fine-tuned ensemble uses each mark.
//!
//! Training makes a member's probabilities honest. Where a mark is a matter of taste, as a comma in
//! conversation is, it is then seldom the most probable label, and its recall collapses. An offset for
//! each mark puts that right at no cost in speed.

use virgule_core::{
    error::Result,
    monitor::{Monitor, Unit},
    vote::Rule,
};
use virgule_eval::sweep::fit_offsets;
use virgule_model::ops::Compute;
use virgule_spec::EnsembleSpec;
use virgule_text::Label;

use super::text::UserText;
use crate::predict::DocumentEnsemble;

/// About how many words of the training text the offsets are fitted to.
const SAMPLE_WORDS: u64 = 15_000;

/// A mark that is rarer than this in the sample would be fitted to noise.
const FEWEST_MARKS: usize = 30;

/// The offset of a mark that the user drops.
const DROPPED: f64 = -4.;

/// Changes the offsets of `ensemble` to those that give the best macro F1 on a sample of the training
/// text. A majority of several members reads no probabilities, and is left as it is.
pub(super) fn fit(
    ensemble: &mut EnsembleSpec,
    text: &UserText,
    dropped: &[String],
    compute: &Compute,
    monitor: &Monitor,
) -> Result<()> {
    if ensemble.vote.rule == Rule::Majority {
        if ensemble.members.len() > 1 {
            return Ok(());
        }
        // One member decides the same under either rule.
        ensemble.vote.rule = Rule::LogAverage;
        ensemble.vote.label_weights.clear();
    }
    let marks = &ensemble.marks;
    let sample = text.sample(SAMPLE_WORDS, marks)?;
    let voters = DocumentEnsemble::load(ensemble, compute, monitor)?;
    let words = sample.iter().map(|document| document.len() as u64).sum();
    let progress = monitor.progress("fitting the marks' offsets", Unit::Words, 0, words);
    let mut gold: Vec<Label> = Vec::new();
    let mut probabilities = Vec::new();
    for document in &sample {
        let predicted = voters.predict(document, monitor)?;
        // An ensemble that predicts only sentence ends has no marks to fit.
        match &predicted.marks().probabilities {
            Some(voted) if predicted.marks().votes() => probabilities.extend(voted),
            _ => return Ok(()),
        }
        gold.extend(&document.marks);
        progress.advance(document.len() as u64, "");
    }
    let is_rare = |mark: &Label| gold.iter().filter(|&label| label == mark).count() < FEWEST_MARKS;
    let rare = marks.iter().skip(1).filter(is_rare).map(|mark| marks.symbol(mark).to_owned());
    let left_out: Vec<_> = rare.chain(text.unlabelled_marks.iter().cloned()).collect();
    let offsets = &mut ensemble.vote.offsets;
    let stop = marks.symbol(marks.stop());
    let stop_before = offsets.get(stop).copied().unwrap_or(0.);
    fit_offsets(offsets, &marks.with_unlabelled(&left_out), &gold, &probabilities);
    // A stop that comes more readily would take the place of a question mark that is kept.
    let rise = offsets.get(stop).copied().unwrap_or(0.) - stop_before;
    for symbol in &text.unlabelled_marks {
        if rise > 0. && marks.ends_sentence(marks.parse(symbol)?) {
            *offsets.entry(symbol.clone()).or_default() += rise;
        }
    }
    offsets.extend(dropped.iter().map(|symbol| (symbol.clone(), DROPPED)));
    offsets.retain(|_, offset| *offset != 0.);
    Ok(())
}

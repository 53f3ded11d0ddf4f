//! Folds the offsets of an ensemble's vote into an exported member, so that both predict the same.

use serde_json::json;
use virgule_core::{
    monitor::Monitor,
    prediction::Subtasks,
    vote::{Rule, VoteSpec},
};
use virgule_kernels::FrozenMatrix;
use virgule_text::MarkSet;

use crate::checkpoint::Checkpoint;

const BIAS: &str = "head.output.bias";

/// The vote adds an offset to a mark's log probability, which is the same as adding it to the logit.
pub(super) fn fold(vote: &VoteSpec, member: &mut Checkpoint, marks: &MarkSet, monitor: &Monitor) {
    let only_ends =
        member.training.as_ref().is_some_and(|training| training.recipe.subtasks == Subtasks::Ends);
    if vote.offsets.is_empty() || only_ends {
        return;
    }
    let offsets = json!(vote.offsets);
    if member.head.crf {
        return monitor.note(format!(
            "warning: a CRF's logits cannot hold the vote's offsets; add them to the log of each \
             word's marginal probabilities: {offsets}"
        ));
    } else if vote.rule == Rule::Stacking {
        return monitor.note(
            "warning: the vote's offsets go with its stacking weights, so the export has neither",
        );
    }
    let bias = &member.weights[BIAS];
    let mut values = bias.values().to_vec();
    for (value, &mark) in values.iter_mut().zip(&member.outputs) {
        *value += vote.offsets.get(marks.symbol(mark)).copied().unwrap_or(0.) as f32;
    }
    let bias = FrozenMatrix::new(values, bias.shape());
    member.weights.insert(BIAS.into(), bias);
    monitor.note(format!("The logits include the vote's offsets: {offsets}"));
}

//! `[vote]`: the checks on how the members' predictions become one.

use std::collections::BTreeMap;

use virgule_core::error::Result;
use virgule_core::vote::{Rule, TieBreak, VoteSpec};
use virgule_text::MarkSet;

use super::file::SpecFile;

pub(super) fn check_tie_break(
    tie_break: &TieBreak,
    marks: &MarkSet,
    source: &SpecFile,
    key: &str,
) -> Result<()> {
    let TieBreak::Order(order) = tie_break else { return Ok(()) };
    for symbol in order {
        marks.parse(symbol).map_err(|e| source.error(key, e))?;
    }
    for symbol in marks.iter().map(|mark| marks.symbol(mark)) {
        if order.iter().filter(|listed| *listed == symbol).count() != 1 {
            return Err(source.error(key, format!("list {symbol:?} and every other label once")));
        }
    }
    Ok(())
}

pub(super) fn check_vote(vote: &VoteSpec, marks: &MarkSet, source: &SpecFile) -> Result<()> {
    check_weights(&vote.label_weights, marks, source, "vote.label_weights")?;
    check_numbers(&vote.offsets, marks, source, "vote.offsets")?;
    if vote.rule == Rule::Majority && !vote.offsets.is_empty() {
        let remedy = "the majority reads no probabilities; use label_weights, or another rule";
        return Err(source.error("vote.offsets", remedy));
    }
    if (vote.rule == Rule::Stacking) == vote.stacking.is_empty() {
        let remedy = "rule = \"stacking\" and a [vote.stacking] table go together; \
                          `virgule sweep` can fit one and write it out";
        return Err(source.error("vote.stacking", remedy));
    }
    for (member, weights) in &vote.stacking {
        check_numbers(weights, marks, source, &format!("vote.stacking.{member}"))?;
    }
    check_tie_break(&vote.tie_break, marks, source, "vote.tie_break")
}

/// Checks a table of weights by label.
pub(super) fn check_weights(
    weights: &BTreeMap<String, f64>,
    marks: &MarkSet,
    source: &SpecFile,
    key: &str,
) -> Result<()> {
    for (symbol, weight) in weights {
        marks.parse(symbol).map_err(|e| source.error(key, e))?;
        if !(weight.is_finite() && *weight > 0.) {
            return Err(source.error(key, format!("give {symbol:?} a weight above 0")));
        }
    }
    Ok(())
}

fn check_numbers(
    numbers: &BTreeMap<String, f64>,
    marks: &MarkSet,
    source: &SpecFile,
    key: &str,
) -> Result<()> {
    for (symbol, number) in numbers {
        marks.parse(symbol).map_err(|e| source.error(key, e))?;
        if !number.is_finite() {
            return Err(source.error(key, format!("give {symbol:?} a finite number")));
        }
    }
    Ok(())
}

//! `[vote]`: the checks on how the members' predictions become one.

use std::collections::BTreeMap;

use virgule_core::{
    error::Result,
    vote::{CascadeSpec, Rule, TieBreak, VoteSpec},
};
use virgule_text::MarkSet;

use super::{MemberSpec, file::SpecFile};

pub(super) fn check_tie_break(
    tie_break: &TieBreak,
    marks: &MarkSet,
    source: &SpecFile,
    key: &str,
) -> Result<()> {
    let TieBreak::Order(order) = tie_break else { return Ok(()) };
    source.check_labels(key, order, marks)?;
    for symbol in marks.iter().map(|mark| marks.symbol(mark)) {
        let times = order.iter().filter(|listed| *listed == symbol).count();
        source.require(times == 1, key, format!("list {symbol:?} and every other label once"))?;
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

pub(super) fn check_cascade(
    vote: &VoteSpec,
    members: &[MemberSpec],
    source: &SpecFile,
) -> Result<()> {
    let Some(CascadeSpec { members: dear, below }) = &vote.cascade else { return Ok(()) };
    let key = "vote.cascade";
    let lists_timing =
        members.iter().any(|member| member.is_timing() && dear.contains(&member.name));
    source.require(!lists_timing, key, "a timing member always votes; take it out of the list")?;
    let readers = members.iter().filter(|member| !member.is_timing());
    let names: Vec<_> = readers.map(|member| member.name.as_str()).collect();
    dear.iter().try_for_each(|name| source.check_member(key, name, &names))?;
    let has_cheap = names.iter().any(|name| !dear.iter().any(|listed| listed == name));
    let remedy = "list some of the members that read the text, but not all";
    source.require(has_cheap && !dear.is_empty(), key, remedy)?;
    source.require((0. ..=1.).contains(below), key, "give `below` a probability from 0 to 1")?;
    let remedy = "stacking weights hold only when every member votes; use another rule";
    source.require(vote.rule != Rule::Stacking, key, remedy)
}

pub(super) fn check_weights(
    weights: &BTreeMap<String, f64>,
    marks: &MarkSet,
    source: &SpecFile,
    key: &str,
) -> Result<()> {
    source.check_labels(key, weights.keys(), marks)?;
    for (symbol, weight) in weights {
        source.require(is_weight(*weight), key, format!("give {symbol:?} a weight above 0"))?;
    }
    Ok(())
}

fn check_numbers(
    numbers: &BTreeMap<String, f64>,
    marks: &MarkSet,
    source: &SpecFile,
    key: &str,
) -> Result<()> {
    source.check_labels(key, numbers.keys(), marks)?;
    for (symbol, number) in numbers {
        source.require(number.is_finite(), key, format!("give {symbol:?} a finite number"))?;
    }
    Ok(())
}

pub(super) fn is_weight(number: f64) -> bool {
    number.is_finite() && number > 0.
}

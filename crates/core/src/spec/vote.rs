//! `[vote]`: how the members' predictions become one.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use super::file::SpecFile;
use crate::{error::Result, text::MarkSet};

/// The vote's settings. The default is the paper's rule.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct VoteSpec {
    pub rule: Rule,
    /// The weight of a vote for each label under the majority rule. The default weight is 1.
    pub label_weights: BTreeMap<String, f64>,
    pub tie_break: TieBreak,
    /// The offset that the other rules add to each label's log probability. The default is 0.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub offsets: BTreeMap<String, f64>,
    /// The stacking rule's weight for each member's log probability of each label.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub stacking: BTreeMap<String, BTreeMap<String, f64>>,
}

/// How the members' labels or probabilities are combined into a score for each label.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    Majority,
    Average,
    LogAverage,
    Stacking,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(
    rename_all = "kebab-case",
    expecting = "use \"least-common\", \"most-common\", \"highest-probability\" or \
                 \"first-member\", or list the labels, rarest first"
)]
pub enum TieBreak {
    LeastCommon,
    MostCommon,
    HighestProbability,
    FirstMember,
    /// A list of every label. A tie goes to the label that is listed first.
    #[serde(untagged)]
    Order(Vec<String>),
}

impl Default for VoteSpec {
    fn default() -> Self {
        Self {
            rule: Rule::Majority,
            label_weights: [("-".into(), 2.)].into(),
            tie_break: TieBreak::LeastCommon,
            offsets: BTreeMap::new(),
            stacking: BTreeMap::new(),
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for TieBreak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Order(order) => f.write_str(&order.join(" ")),
            named => named.serialize(f),
        }
    }
}

impl TieBreak {
    pub(super) fn check(&self, marks: &MarkSet, source: &SpecFile, key: &str) -> Result<()> {
        let Self::Order(order) = self else { return Ok(()) };
        for symbol in order {
            marks.parse(symbol).map_err(|e| source.error(key, e))?;
        }
        for symbol in marks.iter().map(|mark| marks.symbol(mark)) {
            if order.iter().filter(|listed| *listed == symbol).count() != 1 {
                return Err(
                    source.error(key, format!("list {symbol:?} and every other label once"))
                );
            }
        }
        Ok(())
    }
}

impl VoteSpec {
    pub(super) fn check(&self, marks: &MarkSet, source: &SpecFile) -> Result<()> {
        check_weights(&self.label_weights, marks, source, "vote.label_weights")?;
        check_numbers(&self.offsets, marks, source, "vote.offsets")?;
        if self.rule == Rule::Majority && !self.offsets.is_empty() {
            let remedy = "the majority reads no probabilities; use label_weights, or another rule";
            return Err(source.error("vote.offsets", remedy));
        }
        if (self.rule == Rule::Stacking) == self.stacking.is_empty() {
            let remedy = "rule = \"stacking\" and a [vote.stacking] table go together; \
                          `virgule sweep` can fit one and write it out";
            return Err(source.error("vote.stacking", remedy));
        }
        for (member, weights) in &self.stacking {
            check_numbers(weights, marks, source, &format!("vote.stacking.{member}"))?;
        }
        self.tie_break.check(marks, source, "vote.tie_break")
    }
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

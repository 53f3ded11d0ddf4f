//! `[vote]`: how the members' predictions become one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::source::Source;
use crate::{error::Result, text::MarkSet};

/// The vote's settings. The default is the paper's rule.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct VoteSpec {
    pub rule: Rule,
    /// What one vote for a label counts under the majority rule, where that is not 1.
    pub label_weights: BTreeMap<String, f64>,
    pub tie_break: TieBreak,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Rule {
    Majority,
    Average,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(
    rename_all = "kebab-case",
    expecting = "use \"least-common\", or list the labels, rarest first"
)]
pub(crate) enum TieBreak {
    LeastCommon,
    /// Every label, the one that wins a tie first.
    #[serde(untagged)]
    Order(Vec<String>),
}

impl Default for VoteSpec {
    fn default() -> Self {
        Self {
            rule: Rule::Majority,
            label_weights: [("-".into(), 2.)].into(),
            tie_break: TieBreak::LeastCommon,
        }
    }
}

impl VoteSpec {
    pub(super) fn check(&self, marks: &MarkSet, source: &Source) -> Result<()> {
        check_weights(&self.label_weights, marks, source, "vote.label_weights")?;
        if let TieBreak::Order(order) = &self.tie_break {
            let error = |problem: String| source.error("vote.tie_break", problem);
            for symbol in order {
                marks.parse(symbol).map_err(|e| error(e.to_string()))?;
            }
            for symbol in marks.iter().map(|mark| marks.symbol(mark)) {
                if order.iter().filter(|listed| *listed == symbol).count() != 1 {
                    return Err(error(format!("list {symbol:?} and every other label once")));
                }
            }
        }
        Ok(())
    }
}

/// Checks a table of weights by label.
pub(super) fn check_weights(
    weights: &BTreeMap<String, f64>,
    marks: &MarkSet,
    source: &Source,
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

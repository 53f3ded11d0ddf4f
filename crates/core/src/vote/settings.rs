//! The settings of a vote, as a spec's `[vote]` table gives them.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cascade: Option<CascadeSpec>,
}

/// Which members are asked only about the words that the others are unsure of.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `members` and `below`")]
pub struct CascadeSpec {
    /// The names of the dear members.
    pub members: Vec<String>,
    /// They are asked where another member's choice has a probability below this.
    pub below: f64,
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
            cascade: None,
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

//! Who wins when several labels score the same.

use crate::{
    error::Result,
    spec::TieBreak,
    text::{Label, MarkSet},
};

/// The labels of the paper's English training data, rarest first.
const PAPERS_ORDER: [&str; 6] = [":", "?", "-", ".", ",", "0"];

#[derive(Debug, Clone, PartialEq)]
pub(super) enum TieBreaker {
    /// Every label, the one that wins first.
    Order(Vec<Label>),
    HighestProbability,
    FirstMember,
}

impl TieBreaker {
    pub(super) fn new(spec: &TieBreak, labels: &MarkSet, counts: Option<&[u64]>) -> Result<Self> {
        let mut rarest_first: Vec<_> = labels.iter().collect();
        rarest_first.sort_by_key(|&label| {
            let in_paper = PAPERS_ORDER.iter().position(|&symbol| symbol == labels.symbol(label));
            (counts.map(|counts| counts[label.index()]), in_paper)
        });
        Ok(match spec {
            TieBreak::LeastCommon => Self::Order(rarest_first),
            TieBreak::MostCommon => Self::Order(rarest_first.into_iter().rev().collect()),
            TieBreak::HighestProbability => Self::HighestProbability,
            TieBreak::FirstMember => Self::FirstMember,
            TieBreak::Order(symbols) => {
                Self::Order(symbols.iter().map(|s| labels.parse(s)).collect::<Result<_>>()?)
            }
        })
    }

    /// The setting that gives these ties with no training counts at hand.
    pub(super) fn spec(&self, labels: &MarkSet) -> TieBreak {
        match self {
            Self::Order(order) => {
                TieBreak::Order(order.iter().map(|&label| labels.symbol(label).into()).collect())
            }
            Self::HighestProbability => TieBreak::HighestProbability,
            Self::FirstMember => TieBreak::FirstMember,
        }
    }
}

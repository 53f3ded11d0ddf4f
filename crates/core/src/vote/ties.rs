//! Which label wins when several have the same score.

use virgule_text::{Label, MarkSet};

use crate::{error::Result, vote::TieBreak};

/// The labels of the paper's English training data, rarest first.
const PAPERS_ORDER: [&str; 6] = [":", "?", "-", ".", ",", "0"];

#[derive(Debug, Clone, PartialEq)]
pub(super) enum TieBreaker {
    /// A list of every label. A tie goes to the label that is listed first.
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
                Self::Order(symbols.iter().map(|s| labels.parse(s)).collect::<Result<_, _>>()?)
            }
        })
    }

    /// The spec setting that breaks ties in the same way without needing the training counts.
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

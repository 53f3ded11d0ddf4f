//! `marks`: the labels that an ensemble chooses from.

use serde::{Deserialize, Serialize};
use virgule_core::error::Result;
use virgule_text::{MarkDefinition, MarkSet};

/// One entry of the list, as written.
#[derive(Clone, Serialize, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "give each mark as \"!\", or as \
                 { symbol = \";\", ends_sentence = true, space_before = false }"
)]
pub(super) enum MarkKeys {
    Usual(String),
    Defined { symbol: String, ends_sentence: Option<bool>, space_before: Option<bool> },
}

impl MarkKeys {
    pub(super) fn check(list: Option<Vec<Self>>) -> Result<MarkSet> {
        match list {
            Some(list) => Ok(MarkSet::new(list.into_iter().map(Self::define))?),
            None => Ok(MarkSet::default()),
        }
    }

    /// The entries to write for `marks`, or `None` if they are the shared task's default marks.
    pub(super) fn of(marks: &MarkSet) -> Option<Vec<Self>> {
        (*marks != MarkSet::default()).then(|| Self::all(marks))
    }

    pub(super) fn all(marks: &MarkSet) -> Vec<Self> {
        let keys = |mark: &MarkDefinition| match *mark == MarkDefinition::usual(&mark.symbol) {
            true => Self::Usual(mark.symbol.clone()),
            false => Self::Defined {
                symbol: mark.symbol.clone(),
                ends_sentence: Some(mark.ends_sentence),
                space_before: Some(mark.space_before),
            },
        };
        marks.definitions().iter().map(keys).collect()
    }

    fn define(self) -> MarkDefinition {
        match self {
            Self::Usual(symbol) => MarkDefinition::usual(&symbol),
            Self::Defined { symbol, ends_sentence, space_before } => {
                let mut mark = MarkDefinition::usual(&symbol);
                mark.ends_sentence = ends_sentence.unwrap_or(mark.ends_sentence);
                mark.space_before = space_before.unwrap_or(mark.space_before);
                mark
            }
        }
    }
}

//! The heads that a member may have, and what an exported model calls their outputs.

use virgule_core::prediction::Head;
use virgule_text::Case;

use super::Export;
use crate::{encoder::Logits, ops::Matrix};

pub(super) struct OutputHead {
    head: Head,
    pub purpose: &'static str,
    /// The name of its linear layer among the member's weights.
    pub layer: &'static str,
    pub output: &'static str,
    /// Whether it reads the output of a pair head's hidden layer, and not the input.
    pub reads_hidden: bool,
    pub logits: fn(&Logits) -> Option<&Matrix>,
}

/// The head for marks comes first, and every member has it.
pub(super) static HEADS: &[OutputHead] = &[
    OutputHead {
        head: Head::Mark,
        purpose: "marks",
        layer: "head.output",
        output: "logits",
        reads_hidden: true,
        logits: |all| Some(&all.marks),
    },
    OutputHead {
        head: Head::MarkBefore,
        purpose: "the marks before words",
        layer: "head.mark_before",
        output: "mark_before_logits",
        reads_hidden: false,
        logits: |all| all.marks_before.as_ref(),
    },
    OutputHead {
        head: Head::Case,
        purpose: "capitals",
        layer: "head.case",
        output: "case_logits",
        reads_hidden: false,
        logits: |all| all.cases.as_ref(),
    },
    OutputHead {
        head: Head::SentenceEnd,
        purpose: "sentence ends",
        layer: "head.ends",
        output: "sentence_end_logits",
        reads_hidden: true,
        logits: |all| all.ends.as_ref(),
    },
];

impl OutputHead {
    /// A name for each of its outputs. A case is named by an example of it.
    pub(super) fn labels<'a>(&self, Export { member, marks, .. }: &'a Export) -> Vec<&'a str> {
        let example = |case| match case {
            Case::Lower => "house",
            Case::Capital => "Europe",
            Case::Upper => "NATO",
            Case::Inflected => "MEPs",
            Case::EveryPart => "Jean-Claude",
            Case::LastPart => "anti-American",
            Case::UpperThenLower => "EU-wide",
            Case::UpperThenCapital => "EU-Kommission",
        };
        match self.head {
            Head::Mark | Head::MarkBefore => {
                member.outputs.iter().map(|&mark| marks.symbol(mark)).collect()
            }
            Head::Case => Case::ALL.map(example).into(),
            Head::SentenceEnd => vec!["0", "1"],
        }
    }
}

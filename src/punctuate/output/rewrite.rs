//! The record of words that were removed or rewritten, for callers and for `--json`.

use std::ops::Range;

use serde_json::{Value, json};
use virgule_text::revise::{RewriteKind, Rewriting};
use virgule_transcript::Transcript;

use super::word::add_time;
use crate::punctuate::edits::FinishedPiece;

/// Some words of the source that were removed or rewritten. New marks and capitals are not listed.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Rewrite {
    /// Why they were.
    pub kind: RewriteKind,
    /// The words as the source spells them, with a space between each two.
    pub before: String,
    /// What is written for them, which is empty for a filler or a repeat.
    pub after: String,
    /// Their byte range in the source.
    pub range: Range<usize>,
    /// When they start and end, in seconds.
    pub time: Option<Range<f64>>,
}

impl Rewrite {
    /// The rewrites of a piece. It is of plain text, or else of a `transcript` that starts `offset`
    /// bytes into the input.
    pub(crate) fn all(
        finished: &FinishedPiece,
        transcript: Option<&Transcript>,
        offset: usize,
    ) -> Vec<Self> {
        let piece = &finished.piece;
        let rewrite = |Rewriting { kind, range, after }: &Rewriting| {
            let spoken = piece.in_text(range.clone());
            let place =
                transcript.map_or(spoken.clone(), |file| file.speech.locate(spoken.clone()));
            Self {
                kind: *kind,
                before: piece.text[range.clone()].split_whitespace().collect::<Vec<_>>().join(" "),
                after: after.clone(),
                range: offset + place.start..offset + place.end,
                time: transcript.and_then(|file| file.time_of(spoken)),
            }
        };
        finished.rewritings.iter().map(rewrite).collect()
    }

    pub(crate) fn into_json(self) -> Value {
        let mut json = json!({
            "kind": self.kind.name(),
            "before": self.before,
            "after": self.after,
            "start": self.range.start,
            "end": self.range.end,
        });
        add_time(&mut json, self.time);
        json
    }
}

//! Why the members have no more words to read, and what that means for the last one.

use virgule_core::stream::Ending;
use virgule_text::{Label, MarkSet};

use crate::punctuate::voters::WordVote;

/// The probability of a sentence's end that is enough before a pause. The members cannot hear the
/// pause, and in training their windows were nearly always cut in mid-sentence.
const LIKELY_END: f32 = 0.2;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cut {
    EndOfText,
    /// The speaker has stopped for now. The last word may end a sentence, but need not.
    Pause,
    MidText,
}

impl Cut {
    /// A pause is read as mid-text. Before the words that close a text, even `the` would get a stop.
    pub(super) fn ending(self) -> Ending {
        match self {
            Self::EndOfText => Ending::EndOfText,
            Self::Pause | Self::MidText => Ending::MidText,
        }
    }
}

/// Changes the `vote` on the word before a pause to a sentence's end, if that is likely enough.
pub(super) fn allow_for_pause(vote: &mut WordVote, marks: &MarkSet) {
    let probability = |mark: &Label| vote.probabilities[mark.index()];
    let stops = || marks.iter().filter(|&mark| marks.ends_sentence(mark));
    let total: f32 = stops().map(|mark| probability(&mark)).sum();
    let best = stops().max_by(|a, b| probability(a).total_cmp(&probability(b)));
    if let Some(best) = best
        && total >= LIKELY_END
    {
        vote.mark = best;
        vote.ends = None;
    }
}

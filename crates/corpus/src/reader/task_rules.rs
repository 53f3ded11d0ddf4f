//! What the shared task's organisers kept. They made the surprise test with a script of its own,
//! whose rules differ a little from those for the other splits.

use super::{
    drops::{DropCounts, DropReason},
    row::Row,
};

const FEWEST_WORDS: usize = 3;

/// ASCII's punctuation in order. The organisers take a token for punctuation if it occurs anywhere
/// in this string, so `()` is and `...` is not.
const PUNCTUATION: &str = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TaskRules {
    Proceedings,
    Surprise,
}

impl TaskRules {
    /// A talk with fewer sentences is often a song.
    const FEWEST_IN_A_TALK: usize = 50;

    /// Whether a token of punctuation is a row like any word, as `–` and `...` are unless the
    /// corpus has a label for them.
    pub(super) fn keeps_as_row(token: &str, has_label: bool) -> bool {
        !has_label && !PUNCTUATION.contains(token)
    }

    /// Returns `sentence` without the cues such as `(Laughter)` that open it.
    pub(super) fn without_opening_cues<'a>(
        self,
        mut sentence: &'a str,
        drops: &mut DropCounts,
    ) -> &'a str {
        while self == Self::Surprise
            && let Some((cue, rest)) =
                sentence.trim_start().strip_prefix('(').and_then(|inside| inside.split_once(')'))
            && cue.split_whitespace().count() == 1
        {
            drops.add(DropReason::Aside, 1);
            sentence = rest;
        }
        sentence
    }

    /// Drops the sentences, or the whole document, that the organisers would have dropped.
    pub(super) fn filter(self, rows: Vec<Row>, drops: &mut DropCounts) -> Vec<Row> {
        let mut kept = Vec::new();
        let mut sentence = Vec::new();
        let mut sentences = 0;
        for row in rows {
            let ends = row.ends_sentence;
            sentence.push(row);
            if !ends {
                continue;
            } else if sentence.iter().any(|row| row.has_other_punctuation) {
                drops.add(DropReason::OtherPunctuation, 1);
            } else if sentence.len() < FEWEST_WORDS {
                drops.add(DropReason::ShortSentence, 1);
            } else {
                kept.append(&mut sentence);
                sentences += 1;
            }
            sentence.clear();
        }
        let (fewest, reason) = match self {
            Self::Proceedings => (2, DropReason::ShortDocument),
            Self::Surprise => (Self::FEWEST_IN_A_TALK, DropReason::ShortTalk),
        };
        if (1..fewest).contains(&sentences) {
            drops.add(reason, 1);
            kept.clear();
        }
        kept
    }
}

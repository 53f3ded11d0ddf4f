//! What preparing leaves out, and why.

use std::collections::BTreeMap;

use indicatif::HumanCount;
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum DropReason {
    #[serde(rename = "files_of_other_kinds")]
    OtherFile,
    #[serde(rename = "documents_without_words")]
    NoWords,
    #[serde(rename = "documents_under_2_sentences")]
    ShortDocument,
    #[serde(rename = "documents_in_another_split")]
    InAnotherSplit,
    #[serde(rename = "documents_not_surprising")]
    Unsurprising,
    #[serde(rename = "sentences_with_other_punctuation")]
    OtherPunctuation,
    #[serde(rename = "sentences_under_3_words")]
    ShortSentence,
    #[serde(rename = "unspoken_words")]
    Aside,
    #[serde(rename = "tokens_without_text")]
    Debris,
    #[serde(rename = "lines_above_the_rows")]
    Title,
}

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct DropCounts(BTreeMap<DropReason, u64>);

impl DropCounts {
    pub(super) fn add(&mut self, loss: DropReason, count: u64) {
        if count > 0 {
            *self.0.entry(loss).or_default() += count;
        }
    }

    pub(super) fn has(&self, loss: DropReason) -> bool {
        self.0.contains_key(&loss)
    }

    pub(super) fn join(mut self, other: Self) -> Self {
        other.0.into_iter().for_each(|(loss, count)| self.add(loss, count));
        self
    }

    /// A phrase for each kind.
    pub fn phrases(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(loss, &count)| {
            let what = match loss {
                DropReason::OtherFile => "file(s) of a kind that is not read",
                DropReason::NoWords => "document(s) with no word left",
                DropReason::ShortDocument => "document(s) of one sentence",
                DropReason::InAnotherSplit => "document(s) that another split has already",
                DropReason::Unsurprising => "document(s) whose words are more like the test set's",
                DropReason::OtherPunctuation => "sentence(s) with punctuation that is no mark",
                DropReason::ShortSentence => "sentence(s) of under 3 words",
                DropReason::Aside => "word(s) in cues, tags and speakers' labels",
                DropReason::Debris => "token(s) that are empty, invisible or a broken HTML entity",
                DropReason::Title => "line(s) above the first row",
            };
            format!("{} {what}", HumanCount(count))
        })
    }

    /// To follow an error's message.
    pub(super) fn in_brief(&self) -> String {
        self.phrases().map(|phrase| format!("\n  dropped {phrase}")).collect()
    }
}

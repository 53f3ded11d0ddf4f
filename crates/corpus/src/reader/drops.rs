//! Counts what is dropped while a corpus is prepared, by reason.

use std::collections::BTreeMap;

use indicatif::HumanCount;
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum DropReason {
    #[serde(rename = "files_of_other_kinds")]
    OtherFile,
    #[serde(rename = "rows_without_text")]
    EmptyRow,
    #[serde(rename = "documents_without_words")]
    NoWords,
    #[serde(rename = "documents_under_2_sentences")]
    ShortDocument,
    #[serde(rename = "documents_under_50_sentences")]
    ShortTalk,
    #[serde(rename = "documents_in_another_split")]
    InAnotherSplit,
    #[serde(rename = "documents_not_surprising")]
    Unsurprising,
    #[serde(rename = "channels_without_marks")]
    Unpunctuated,
    #[serde(rename = "sentences_with_other_punctuation")]
    OtherPunctuation,
    #[serde(rename = "sentences_under_3_words")]
    ShortSentence,
    #[serde(rename = "unspoken_words")]
    Aside,
    #[serde(rename = "symbols_without_a_label")]
    Symbol,
    #[serde(rename = "tokens_without_text")]
    Debris,
    #[serde(rename = "lines_above_the_rows")]
    Title,
}

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct DropCounts(BTreeMap<DropReason, u64>);

impl DropCounts {
    pub(crate) fn add(&mut self, reason: DropReason, count: u64) {
        if count > 0 {
            *self.0.entry(reason).or_default() += count;
        }
    }

    pub(crate) fn has(&self, reason: DropReason) -> bool {
        self.0.contains_key(&reason)
    }

    pub(crate) fn join(mut self, other: Self) -> Self {
        other.0.into_iter().for_each(|(reason, count)| self.add(reason, count));
        self
    }

    /// Describes the count for each reason in a phrase.
    pub fn phrases(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(reason, &count)| {
            let what = match reason {
                DropReason::OtherFile => "file(s) of a kind that is not read",
                DropReason::EmptyRow => "row(s) with no text",
                DropReason::NoWords => "document(s) with no word left",
                DropReason::ShortDocument => "document(s) of one sentence",
                DropReason::ShortTalk => "document(s) of under 50 sentences",
                DropReason::InAnotherSplit => "document(s) that another split has already",
                DropReason::Unsurprising => "document(s) whose words are more like the test set's",
                DropReason::Unpunctuated => "CTM channel(s) with no marks to learn from",
                DropReason::OtherPunctuation => "sentence(s) with punctuation that is no mark",
                DropReason::ShortSentence => "sentence(s) of under 3 words",
                DropReason::Aside => "word(s) in cues, tags and speakers' labels",
                DropReason::Symbol => "quote(s), bracket(s) and mark(s) that no label stands for",
                DropReason::Debris => "token(s) that are empty, invisible or a broken HTML entity",
                DropReason::Title => "line(s) above the first row",
            };
            format!("{} {what}", HumanCount(count))
        })
    }

    /// Formats the counts as lines to append to an error message.
    pub(crate) fn in_brief(&self) -> String {
        self.phrases().map(|phrase| format!("\n  dropped {phrase}")).collect()
    }
}

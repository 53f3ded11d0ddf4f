//! One file's words and labels.

use std::{
    collections::BTreeMap,
    ops::{Index, Range},
};

use virgule_core::{
    error::Result,
    prediction::{Head, HeadPrediction, Prediction, Subtasks},
    refuse,
    stream::InputWord,
};
use virgule_text::{Case, Label, MarkSet, SentenceWord, opening_position};

use super::times::WordTimes;

/// Words in one buffer, at four bytes each beyond their text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Words {
    text: String,
    ends: Vec<u32>,
}

impl Words {
    pub fn push(&mut self, word: &str) {
        self.text.push_str(word);
        self.ends.push(self.text.len().try_into().expect("a document is at most 1 GiB"));
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.range(0..self.len())
    }

    pub fn range(&self, range: Range<usize>) -> impl ExactSizeIterator<Item = &str> + Clone {
        range.map(|index| &self[index])
    }
}

impl Index<usize> for Words {
    type Output = str;

    fn index(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start as usize..self.ends[index] as usize]
    }
}

impl<'a> FromIterator<&'a str> for Words {
    fn from_iter<I: IntoIterator<Item = &'a str>>(iter: I) -> Self {
        let mut words = Self::default();
        iter.into_iter().for_each(|word| words.push(word));
        words
    }
}

/// A row for every word: the word, whether it ends a sentence, and the mark after it.
#[derive(Debug, Clone, Default)]
pub struct Document {
    pub words: Words,
    pub ends: Vec<bool>,
    pub marks: Vec<Label>,
    /// The mark whose opening form comes before each word, as `¿` does for `?`. Empty unless the
    /// document labels such marks.
    pub marks_before: Vec<Label>,
    /// Empty unless it was read with cased text. None for a word whose case is not known.
    pub cases: Vec<Option<Case>>,
    /// The spellings that do not follow from a word's case, such as `GitHub`, by the word's index.
    pub irregular_spellings: BTreeMap<usize, String>,
    pub(super) times: Option<WordTimes>,
    pub(super) origin: FileOrigin,
}

/// Where a document came from and how its file was laid out, for error messages.
#[derive(Debug, Clone, Default)]
pub(super) struct FileOrigin {
    pub file: String,
    pub tokens_alone: bool,
    /// For each blank line, the number of rows before it.
    pub blank_lines: Vec<u32>,
    /// The line of each word, if the file does not have a word a line.
    pub lines: Vec<u32>,
}

impl Document {
    /// Builds a predicted document from a label for each word. Sentence ends follow from the
    /// labels.
    pub fn predicted(words: Words, labels: Vec<Label>, marks: &MarkSet) -> Self {
        assert_eq!(words.len(), labels.len(), "every word gets one label");
        let ends = labels.iter().map(|&label| marks.ends_sentence(label)).collect();
        Self { words, ends, marks: labels, ..Self::default() }
    }

    /// The rows that `prediction` gives to `words`.
    pub fn of_prediction(words: Words, prediction: &Prediction, marks: &MarkSet) -> Self {
        let mut document = Self::predicted(words, prediction.marks().labels.clone(), marks);
        let ends = &prediction[Head::SentenceEnd];
        if ends.votes() {
            document.ends = ends.labels.iter().map(|&end| end != Label::NONE).collect();
        }
        document
    }

    /// Opens each of this predicted document's paired marks where `prediction` has it, as
    /// `punctuate` does in Spanish.
    pub fn pair_marks(&mut self, prediction: &Prediction, marks: &MarkSet) {
        let head = &prediction[Head::MarkBefore];
        let mut start = 0;
        self.marks_before = vec![Label::NONE; self.len()];
        for (end, &mark) in self.marks.iter().enumerate() {
            if marks.opening_form(mark).is_some() {
                let word = |index: usize| SentenceWord {
                    text: &self.words[index],
                    ends_clause: self.marks[index] != Label::NONE,
                    probability: match head.probabilities_of(index, marks.len()).get(mark.index()) {
                        Some(&probability) => Some(probability),
                        None => head.labels.get(index).map(|&label| f32::from(label == mark)),
                    },
                };
                let sentence: Vec<_> = (start..=end).map(word).collect();
                self.marks_before[start + opening_position(&sentence)] = mark;
            }
            if marks.ends_sentence(mark) || marks.opening_form(mark).is_some() {
                start = end + 1;
            }
        }
    }

    /// Reads another system's file as that system's answer to `subtasks`.
    pub fn into_prediction(self, subtasks: Subtasks, marks: &MarkSet) -> Prediction {
        let ends = HeadPrediction::of_labels(self.ends.into_iter().map(Label::from).collect());
        Prediction::of_marks(self.marks)
            .with(Head::MarkBefore, HeadPrediction::of_labels(self.marks_before))
            .with(Head::SentenceEnd, ends)
            .for_subtasks(subtasks, marks)
    }

    /// Returns the words as input for a member. They have their times and changes of speaker if the
    /// corpus keeps those.
    pub fn input_words(&self) -> Vec<InputWord<'_>> {
        let word = |index: usize| InputWord {
            text: self.words[index].into(),
            time: self.times.as_ref().and_then(|times| times.time(index)),
            changes_speaker: self.times.as_ref().is_some_and(|times| times.changes_speaker(index)),
            is_context: false,
        };
        (0..self.len()).map(word).collect()
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// A word as it is written inside a sentence, if its case is known.
    pub fn spelling(&self, word: usize) -> Option<String> {
        let case = (*self.cases.get(word)?)?;
        let irregular = self.irregular_spellings.get(&word).cloned();
        Some(irregular.unwrap_or_else(|| case.apply(&self.words[word])))
    }

    /// Truncates the document after the sentence that holds word number `words`.
    pub fn opening(mut self, words: usize) -> Self {
        let end = (words.saturating_sub(1)..self.len()).find(|&word| self.ends[word]);
        let length = end.map_or(self.len(), |end| end + 1);
        self.words = self.words.range(0..length).collect();
        self.ends.truncate(length);
        self.marks.truncate(length);
        self.marks_before.truncate(length);
        self.cases.truncate(length);
        self.irregular_spellings.split_off(&length);
        self
    }

    /// False for the task's test files, which hold `0` in both columns or tokens alone.
    pub fn is_labelled(&self) -> bool {
        self.ends.contains(&true) || self.marks.iter().any(|&mark| mark != Label::NONE)
    }

    /// Whether its file has no label columns at all.
    pub fn has_tokens_alone(&self) -> bool {
        self.origin.tokens_alone
    }

    /// The file that it was read from, for messages.
    pub fn file(&self) -> &str {
        &self.origin.file
    }

    /// Checks that this is a prediction for the words of `gold`, row for row.
    pub fn check_against(&self, gold: &Self) -> Result<()> {
        if self.has_tokens_alone() {
            refuse!("{}: tokens alone; a prediction needs all three columns", self.file());
        }
        if self.words == gold.words {
            return Ok(());
        }
        let remedy = "a prediction keeps every token, row for row";
        let ours = self.len();
        let theirs = gold.len();
        match self.words.iter().zip(gold.words.iter()).position(|(a, b)| a != b) {
            Some(row) => refuse!(
                "{}: the token is {}, but {} has {}; {remedy}",
                self.place(row),
                quote(&self.words[row]),
                gold.place(row),
                quote(&gold.words[row]),
            ),
            None => refuse!(
                "{}: {ours} rows, but {} has {theirs}; {remedy}",
                self.place(ours.min(theirs)),
                gold.file(),
            ),
        }
    }

    /// The line of its file that a row comes from, counted from 1.
    pub fn line(&self, row: usize) -> usize {
        let blanks = self.origin.blank_lines.partition_point(|&before| before as usize <= row);
        self.origin.lines.get(row).map_or(row + blanks + 1, |&line| line as usize)
    }

    /// `file:line` of a row.
    fn place(&self, row: usize) -> String {
        format!("{}:{}", self.file(), self.line(row))
    }
}

/// Quotes the start of a user's text for an error message.
pub(super) fn quote(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((cut, _)) => format!("{:?}…", &text[..cut]),
        None => format!("{text:?}"),
    }
}

//! A prediction as labels for the gold's words.

use std::ops::Range;

use virgule_core::{error::Result, message::Setting, monitor::Monitor, refuse};
use virgule_corpus::{CorpusTree, Document};
use virgule_text::{Case, Label, Language, MarkSet};

use super::{levenshtein::Token, words::AlignedWords};

/// A word's mark, and whether it ends a sentence.
pub type WordLabels = (Label, bool);

/// Above this word error rate, two files are more likely mismatched than badly recognised.
const SUSPECT_WORD_ERROR_RATE: f64 = 0.7;

/// What a system predicted for each word of a gold document.
pub struct Projection {
    /// The predicted labels, in rows that have the gold's words.
    pub predicted: Document,
    /// The marks after inserted words that answer no mark of the gold, in order. Each comes with
    /// the gold's word before it.
    pub inserted_marks: Vec<(usize, WordLabels)>,
    /// What became of each of the gold's words. It is empty unless the words were aligned.
    pub outcomes: Vec<WordOutcome>,
    /// Whether the words were aligned, and the hypothesis is written with capitals.
    pub has_capitals: bool,
}

/// What a recogniser made of one word of the reference.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct WordOutcome {
    pub is_substituted: bool,
    pub is_deleted: bool,
    /// The number of words that it inserted after this one, or before it at the start of the text.
    pub insertions: u32,
    /// The reference's and the hypothesis's capitals, for a word that it got right and that does
    /// not start a sentence of the reference.
    pub cases: Option<(Case, Case)>,
}

impl From<Document> for Projection {
    /// Takes a prediction that has the gold's words already.
    fn from(predicted: Document) -> Self {
        Self { predicted, inserted_marks: Vec::new(), outcomes: Vec::new(), has_capitals: false }
    }
}

impl Projection {
    /// Reads the prediction `name` of `tree`. It must have the words of `gold`, unless the tree was
    /// opened as transcripts.
    pub fn read(
        tree: &CorpusTree,
        name: &str,
        gold: &Document,
        marks: &MarkSet,
        monitor: &Monitor,
    ) -> Result<Self> {
        let predicted = tree.read(name, marks)?;
        if tree.holds_transcripts() {
            if gold.len() == 0 && predicted.len() > 0 {
                refuse!("{} has no words to align {} with", gold.file(), predicted.file());
            }
            let aligned = Self::aligned(gold, &predicted, &tree.language(name), marks)
                .map_err(|e| e.at(predicted.file()))?;
            if aligned.word_errors() as f64 > SUSPECT_WORD_ERROR_RATE * gold.len() as f64 {
                monitor.note(format!(
                    "warning: most words of {} differ from those of {}; are they of the same \
                     recording, with its parts in the same order?",
                    predicted.file(),
                    gold.file()
                ));
            }
            return Ok(aligned);
        }
        match predicted.check_against(gold) {
            Ok(()) => Ok(predicted.into()),
            Err(error) => {
                Err(error.then(", unless it is a recogniser's and is aligned").hint(Setting::Align))
            }
        }
    }

    pub fn aligned(
        reference: &Document,
        hypothesis: &Document,
        language: &Language,
        marks: &MarkSet,
    ) -> Result<Self> {
        let aligned = AlignedWords::new(reference, hypothesis, language, marks)?;
        let ours = &aligned.reference.all;
        let theirs = &aligned.hypothesis.all;
        let pairs = &aligned.pairs;
        let unpaired =
            |is_joined: &bool| WordOutcome { is_deleted: !is_joined, ..Default::default() };
        let insertions = |columns: Range<usize>| {
            aligned.hypothesis.is_joined[columns].iter().filter(|&&is_joined| !is_joined).count()
                as u32
        };
        let mut projection = Self {
            predicted: Document::predicted(
                reference.words.clone(),
                vec![Label::NONE; reference.len()],
                marks,
            ),
            inserted_marks: Vec::new(),
            outcomes: aligned.reference.is_joined.iter().map(unpaired).collect(),
            has_capitals: !hypothesis.cases.is_empty(),
        };
        if reference.len() == 0 {
            return Ok(projection);
        }
        for &(row, column) in pairs {
            let is_substituted = ours[row].word != theirs[column].word;
            let is_inside = !is_substituted && row > 0 && !reference.ends[row - 1];
            // A hypothesis with no capitals has missed those of the reference.
            let written = hypothesis.cases.get(column).copied().unwrap_or(Some(Case::Lower));
            let outcome = &mut projection.outcomes[row];
            *outcome = WordOutcome { is_substituted, ..Default::default() };
            if is_inside && let Some(&Some(gold)) = reference.cases.get(row) {
                outcome.cases = written.map(|written| (gold, written));
            }
        }

        projection.predicted.marks_before = marks_before(reference, hypothesis, pairs);

        // A gap runs from one pair up to the next. The words before the first pair are in none.
        let starts = pairs.iter().copied().chain([(reference.len(), hypothesis.len())]);
        let (_, leading) = starts.clone().next().unwrap_or_default();
        projection.insert(0, 0..leading, None, hypothesis);
        projection.outcomes[0].insertions = insertions(0..leading);
        for ((row, column), (next_row, next_column)) in starts.clone().zip(starts.skip(1)) {
            let rows = row..next_row;
            let columns = column..next_column;
            let (to, from) = match (rows.len(), columns.len()) {
                (1, _) => (row, answering(ours[row].mark, theirs, columns.clone())),
                _ => (answering(theirs[column].mark, ours, rows), column),
            };
            projection.predicted.marks[to] = hypothesis.marks[from];
            projection.predicted.ends[to] = hypothesis.ends[from];
            projection.outcomes[row].insertions += insertions(column + 1..next_column);
            projection.insert(row, columns, Some(from), hypothesis);
        }
        Ok(projection)
    }

    pub fn word_errors(&self) -> usize {
        let errors = |word: &WordOutcome| {
            usize::from(word.is_substituted || word.is_deleted) + word.insertions as usize
        };
        self.outcomes.iter().map(errors).sum()
    }

    /// Records the marks of the hypothesis's `columns`, apart from the `used` one, after `row`.
    fn insert(
        &mut self,
        row: usize,
        columns: Range<usize>,
        used: Option<usize>,
        hypothesis: &Document,
    ) {
        let others = columns.filter(|&column| Some(column) != used);
        let labels = others.map(|column| (hypothesis.marks[column], hypothesis.ends[column]));
        let written = labels.filter(|&labels| labels != (Label::NONE, false));
        self.inserted_marks.extend(written.map(|labels| (row, labels)));
    }
}

/// Carries over the marks before words, such as `¿`, if both sides have any. One is right if it opens
/// the same stretch of words, which runs from after one pair up to the next.
fn marks_before(
    reference: &Document,
    hypothesis: &Document,
    pairs: &[(usize, usize)],
) -> Vec<Label> {
    if reference.marks_before.is_empty() || hypothesis.marks_before.is_empty() {
        return Vec::new();
    }
    let mut carried = vec![Label::NONE; reference.len()];
    let mut first_row = 0;
    let mut first_column = 0;
    for &(row, column) in pairs {
        let written = hypothesis.marks_before[first_column..=column].iter();
        if let Some(mark) = written.copied().find(|&mark| mark != Label::NONE) {
            let same = (first_row..row).find(|&at| reference.marks_before[at] == mark);
            carried[same.unwrap_or(row)] = mark;
        }
        first_row = row + 1;
        first_column = column + 1;
    }
    carried
}

/// Chooses the word of a gap whose mark is compared with `mark`, the only one that the other side
/// has there: a word with that same mark, or else the last with any, or else the paired word.
fn answering(mark: Label, tokens: &[Token], gap: Range<usize>) -> usize {
    let marked =
        gap.clone().rev().filter(|&at| mark != Label::NONE && tokens[at].mark != Label::NONE);
    marked.min_by_key(|&at| tokens[at].mark != mark).unwrap_or(gap.start)
}

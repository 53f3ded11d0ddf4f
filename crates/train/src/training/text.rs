//! A training corpus in memory, at nine bytes a word.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
};

use rayon::prelude::*;
use virgule_core::{error::Result, refuse};
use virgule_corpus::{Corpora, Document};
use virgule_spec::TrainingSpec;
use virgule_text::{Case, Label, Language, MarkSet, lexicon::SpellingCounts};

use super::{augment::GoldWord, subset::nested_subset};

/// The number of documents that are parsed in parallel.
const DOCUMENTS_AT_ONCE: usize = 32;

/// This many words in a row in capitals are a heading, which says nothing about their own case.
const HEADING_WORDS: usize = 5;

#[derive(Default)]
pub struct TrainingText {
    /// Each distinct word once, so that a tokenizer sees it once.
    pub(super) distinct_words: Vec<Box<str>>,
    /// Indices into `distinct_words`.
    pub(super) words: Vec<u32>,
    pub(super) marks: Vec<Label>,
    /// None where a document does not label the marks before its words.
    marks_before: Vec<Option<Label>>,
    pub(super) ends_sentence: Vec<bool>,
    /// None where the corpus has no cased text, and for the first word of a sentence.
    pub(super) cases: Vec<Option<Case>>,
    /// The spellings that do not follow from a word's case, by the word's index.
    irregular_spellings: HashMap<usize, String>,
    /// Where each document ends.
    ends: Vec<usize>,
    languages: Vec<Language>,
    /// One for each corpus that has any words, in order.
    pub(super) parts: Vec<CorpusRange>,
    pub(super) labels: MarkSet,
    /// How often each label occurs.
    pub(super) counts: Vec<u64>,
    pub(super) mark_before_counts: Vec<u64>,
    pub(super) case_counts: [u64; Case::ALL.len()],
}

pub(super) struct CorpusRange {
    pub name: Option<String>,
    pub words: Range<usize>,
    /// The corpus's sampling weight. With `None`, windows are drawn in proportion to its size.
    pub weight: Option<f64>,
    pub unlabelled: Vec<Label>,
}

impl TrainingText {
    /// Reads the documents or, given a share and a seed, only that share of their words.
    pub fn read(
        corpora: &Corpora,
        names: &[String],
        share: Option<(f64, u64)>,
        labels: &MarkSet,
    ) -> Result<Self> {
        let names = match share {
            Some((share, seed)) => nested_subset(corpora, names, share, seed, labels)?,
            None => names.iter().map(|name| (name, usize::MAX)).collect(),
        };
        let read = |&(name, words): &(&String, usize)| -> Result<Document> {
            let document = corpora.read_cased(name, labels)?;
            Ok(if words < document.len() { document.opening(words) } else { document })
        };
        let mut text = Self {
            labels: labels.clone(),
            counts: vec![0; labels.len()],
            mark_before_counts: vec![0; labels.len()],
            ..Self::default()
        };
        let mut known = HashMap::new();
        let corpus_of = |name: &str| &corpora.holding(name).0.spec;
        for names in names.chunk_by(|a, b| corpus_of(a.0).name == corpus_of(b.0).name) {
            let start = text.len();
            let corpus = corpus_of(names[0].0);
            for names in names.chunks(DOCUMENTS_AT_ONCE) {
                let documents: Vec<_> = names.par_iter().map(read).collect();
                for ((name, _), document) in names.iter().zip(documents) {
                    text.add(&without_headings(document?), &mut known)?;
                    let (corpus, name) = corpora.holding(name);
                    text.languages.push(corpus.tree.language(name));
                }
            }
            let unlabelled =
                corpus.unlabelled_marks.iter().flat_map(|mark| labels.find(mark)).collect();
            text.parts.push(CorpusRange {
                name: corpus.name.clone(),
                words: start..text.len(),
                weight: corpus.weight,
                unlabelled,
            });
        }
        text.parts.retain(|part| !part.words.is_empty());
        if !text.has_marks() && !text.ends_sentence.contains(&true) {
            refuse!(
                "{}: the training files hold no marks; give their third column labels",
                corpora.first().tree.path().display()
            );
        }
        Ok(text)
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    pub(super) fn gold_word(&self, word: usize) -> GoldWord<'_> {
        GoldWord {
            text: (*self.distinct_words[self.words[word] as usize]).into(),
            mark: self.marks[word],
            mark_before: self.marks_before[word],
            ends_sentence: self.ends_sentence[word],
            case: self.cases[word],
        }
    }

    pub(super) fn has_marks(&self) -> bool {
        self.counts[1..].iter().any(|&count| count > 0)
    }

    pub(super) fn has_capitals(&self) -> bool {
        self.case_counts[1..].iter().any(|&count| count > 0)
    }

    /// Counts how each corpus that the stage samples spells each word inside a sentence.
    pub(crate) fn spelling_counts(
        &self,
        stage: &TrainingSpec,
        by_language: bool,
    ) -> SpellingCounts {
        let mut spellings = SpellingCounts::default();
        let any_language = Language::default();
        let is_sampled = |part: &&CorpusRange| {
            stage.corpus_weight(part.name.as_deref(), part.weight) != Some(0.)
        };
        for (corpus, part) in self.parts.iter().filter(is_sampled).enumerate() {
            let mut tables = BTreeMap::new();
            let documents = self.documents().zip(&self.languages);
            for (words, language) in
                documents.filter(|(words, _)| part.words.contains(&words.start))
            {
                let language = if by_language { language } else { &any_language };
                let counts = tables
                    .entry(language)
                    .or_insert_with(|| vec![[0; Case::ALL.len()]; self.distinct_words.len()]);
                for word in words {
                    match (self.irregular_spellings.get(&word), self.cases[word]) {
                        (Some(spelling), _) => spellings.add(corpus, language, spelling, 1),
                        (None, Some(case)) => counts[self.words[word] as usize][case as usize] += 1,
                        (None, None) => {}
                    }
                }
            }
            for (language, counts) in tables {
                for (word, counts) in self.distinct_words.iter().zip(counts) {
                    for (case, count) in
                        Case::ALL.iter().zip(counts).filter(|(_, count)| *count > 0)
                    {
                        spellings.add(corpus, language, &case.apply(word), count);
                    }
                }
            }
        }
        spellings
    }

    pub(super) fn documents(&self) -> impl Iterator<Item = Range<usize>> {
        [0].iter().chain(&self.ends).zip(&self.ends).map(|(&start, &end)| start..end)
    }

    pub(super) fn part_of(&self, word: usize) -> &CorpusRange {
        &self.parts[self.parts.partition_point(|part| part.words.end <= word)]
    }

    pub(super) fn language_of(&self, word: usize) -> &Language {
        &self.languages[self.ends.partition_point(|&end| end <= word)]
    }

    pub(super) fn document_of(&self, word: usize) -> Range<usize> {
        let index = self.ends.partition_point(|&end| end <= word);
        index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]
    }

    fn add(&mut self, document: &Document, known: &mut HashMap<Box<str>, u32>) -> Result<()> {
        if document.has_tokens_alone() {
            refuse!(
                "{}: a training file needs labels; give it three columns, or move it out of train",
                document.file()
            );
        }
        if u32::try_from(self.words.len() + document.len()).is_err() {
            refuse!(
                "{}: a training corpus holds at most 4 billion words; use a part of it",
                document.file()
            );
        }
        let irregular = document.irregular_spellings.iter();
        let start = self.words.len();
        self.irregular_spellings
            .extend(irregular.map(|(word, spelling)| (start + word, spelling.clone())));
        for word in document.words.iter() {
            let index = known.get(word).copied().unwrap_or_else(|| {
                known.insert(word.into(), self.distinct_words.len() as u32);
                self.distinct_words.push(word.into());
                self.distinct_words.len() as u32 - 1
            });
            self.words.push(index);
        }
        document.marks.iter().for_each(|mark| self.counts[mark.index()] += 1);
        self.marks.extend(&document.marks);
        document.marks_before.iter().for_each(|mark| self.mark_before_counts[mark.index()] += 1);
        self.marks_before.extend(document.marks_before.iter().copied().map(Some));
        self.marks_before.resize(self.words.len(), None);
        self.ends_sentence.extend(&document.ends);
        document.cases.iter().flatten().for_each(|&case| self.case_counts[case as usize] += 1);
        self.cases.extend(&document.cases);
        self.cases.resize(self.words.len(), None);
        self.ends.push(self.words.len());
        Ok(())
    }
}

/// Forgets the case of the words in headings, which would teach that any word may be an acronym.
fn without_headings(mut document: Document) -> Document {
    let mut start = 0;
    let is_upper = |word: usize| match document.cases[word] {
        Some(Case::Upper) => true,
        // A single capital, or a number, may stand inside a heading.
        case => {
            document.words[word].chars().filter(|c| c.is_alphabetic()).count()
                <= usize::from(case != Some(Case::Lower))
        }
    };
    let upper: Vec<_> = (0..document.cases.len()).map(is_upper).collect();
    for run in upper.chunk_by(|a, b| a == b) {
        let cases = &mut document.cases[start..start + run.len()];
        if cases.iter().filter(|&&case| case == Some(Case::Upper)).count() >= HEADING_WORDS {
            cases.fill(None);
        }
        start += run.len();
    }
    document
}

//! Pairs the words of two documents. A number counts as one word, however many it is said with.

use std::collections::HashMap;

use virgule_core::error::Result;
use virgule_corpus::Document;
use virgule_text::{Language, MarkSet, normalise};

use super::{
    levenshtein::{Token, align},
    numbers::{self, SameNumber},
};

pub(super) struct AlignedWords {
    pub reference: Tokens,
    pub hypothesis: Tokens,
    /// The positions of the words that are equal or substituted.
    pub pairs: Vec<(usize, usize)>,
}

pub(super) struct Tokens {
    pub all: Vec<Token>,
    /// Whether each word is part of a number whose last word stands for it. It is then in no pair,
    /// and is no error.
    pub is_joined: Vec<bool>,
}

impl AlignedWords {
    pub(super) fn new(
        reference: &Document,
        hypothesis: &Document,
        language: &Language,
        marks: &MarkSet,
    ) -> Result<Self> {
        let our_words = normal_words(reference);
        let their_words = normal_words(hypothesis);
        let mut ids = HashMap::new();
        let mut ours = Tokens::new(&our_words, reference, marks, &mut ids);
        let mut theirs = Tokens::new(&their_words, hypothesis, marks, &mut ids);
        let mut pairs = align(&ours.all, &theirs.all)?;

        let found = numbers::find(&our_words, &their_words, &pairs, &language.numbers);
        if !found.is_empty() {
            for (SameNumber { reference, hypothesis }, id) in
                found.into_iter().zip(ids.len() as u32..)
            {
                ours.join(reference, id);
                theirs.join(hypothesis, id);
            }
            let (rows, our_tokens) = ours.unjoined();
            let (columns, their_tokens) = theirs.unjoined();
            let among_those = align(&our_tokens, &their_tokens)?.into_iter();
            pairs = among_those.map(|(row, column)| (rows[row], columns[column])).collect();
        }
        Ok(Self { reference: ours, hypothesis: theirs, pairs })
    }
}

impl Tokens {
    fn new<'a>(
        words: &'a [String],
        document: &Document,
        marks: &MarkSet,
        ids: &mut HashMap<&'a str, u32>,
    ) -> Self {
        let mut all = Vec::new();
        for (word, &mark) in words.iter().zip(&document.marks) {
            let next = ids.len() as u32;
            all.push(Token {
                word: *ids.entry(word).or_insert(next),
                mark: marks.as_labelled(mark),
            });
        }
        Self { all, is_joined: vec![false; words.len()] }
    }

    /// Makes `words` one word, which is equal to any other of this `id`.
    fn join(&mut self, words: std::ops::Range<usize>, id: u32) {
        self.is_joined[words.start..words.end - 1].fill(true);
        self.all[words.end - 1].word = id;
    }

    /// The words that are aligned, and their positions.
    fn unjoined(&self) -> (Vec<usize>, Vec<Token>) {
        self.all.iter().copied().enumerate().filter(|&(at, _)| !self.is_joined[at]).unzip()
    }
}

/// Words are equal if they differ only in their capitals or in an abbreviation's last stop.
fn normal_words(document: &Document) -> Vec<String> {
    document.words.iter().map(|word| normalise(word.strip_suffix('.').unwrap_or(word))).collect()
}

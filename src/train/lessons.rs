//! Which windows a member trains on, and in what order.

use std::{ops::Range, sync::Arc};

use rand::{
    RngExt,
    rngs::ChaCha8Rng,
    seq::{IndexedRandom, SliceRandom},
};
use rayon::prelude::*;

use super::TrainingText;
use crate::{
    checkpoint::{Pieces, Tokenizer},
    ensemble::{Cutter, frame},
    error::{Result, refuse},
    model::Window,
    spec::{Budget, Recipe, WindowSize},
    text::{Case, Mark},
};

/// Sub-tokens that follow a rare mark in a window drawn around it, at least.
const AFTER_RARE_MARK: usize = 8;

/// A window, and the gold mark and case of each word that it asks about.
pub(super) type Lesson = (Window, Vec<(Mark, Option<Case>)>);

/// The training text as one tokenizer sees it.
pub(super) struct Lessons<'a> {
    text: &'a TrainingText,
    recipe: &'a Recipe,
    tokenizer: Arc<Tokenizer>,
    /// For each word of the lexicon.
    pieces: Vec<Pieces>,
    size: WindowSize,
}

impl<'a> Lessons<'a> {
    pub(super) fn new(
        text: &'a TrainingText,
        recipe: &'a Recipe,
        tokenizer: Arc<Tokenizer>,
    ) -> Result<Self> {
        let pieces: Vec<_> =
            text.lexicon.par_iter().map(|word| tokenizer.split(word)).collect::<Result<_>>()?;
        if pieces.iter().all(|pieces| pieces.is_empty()) {
            refuse!(
                "the tokenizer finds no sub-token in the training text; check the first column"
            );
        }
        Ok(Self {
            text,
            recipe,
            tokenizer,
            pieces,
            size: WindowSize { length: recipe.length, overlap: 0 },
        })
    }

    /// The words of every window of the whole training, in order.
    pub(super) fn plan(&self, mut random: ChaCha8Rng) -> Vec<Range<usize>> {
        let rare = self.rare_words();
        let around_rare = |random: &mut ChaCha8Rng| {
            let words =
                rare.choose(random).filter(|_| random.random_bool(self.recipe.rare_share))?;
            Some(self.around(*words.choose(random)? as usize, random))
        };
        let mut plan = Vec::new();
        match self.recipe.budget {
            Budget::Words(budget) => {
                let mut words = 0;
                while words < budget || !plan.len().is_multiple_of(self.recipe.batch_size) {
                    let window = around_rare(&mut random)
                        .unwrap_or_else(|| self.from(random.random_range(0..self.text.len())));
                    if self.has_sub_token(&window) {
                        words += window.len() as u64;
                        plan.push(window);
                    }
                }
            }
            Budget::Epochs(epochs) => {
                let mut tiles = self.tiles();
                for _ in 0..epochs {
                    tiles.shuffle(&mut random);
                    for tile in &tiles {
                        plan.extend(
                            std::iter::from_fn(|| around_rare(&mut random)).chain([tile.clone()]),
                        );
                    }
                }
                plan.retain(|window| self.has_sub_token(window));
            }
        }
        plan
    }

    pub(super) fn lesson(&self, words: Range<usize>) -> Lesson {
        let seen = words.filter(|&word| self.length(word) > 0);
        let labels: Vec<_> =
            seen.clone().map(|word| (self.text.marks[word], self.text.cases[word])).collect();
        let pieces = seen.map(|word| &*self.pieces[self.text.words[word] as usize]);
        (
            frame(&self.tokenizer, pieces, 0..labels.len(), self.size.room(), self.recipe.label_on),
            labels,
        )
    }

    /// How often each sub-token of the vocabulary occurs.
    pub(super) fn token_counts(&self, vocabulary: usize) -> Vec<u64> {
        let mut counts = vec![0; vocabulary];
        for &id in self.text.words.iter().flat_map(|&word| &*self.pieces[word as usize]) {
            counts[id as usize] += 1;
        }
        counts
    }

    /// For each rare mark that occurs at all, the words that have it.
    fn rare_words(&self) -> Vec<Vec<u32>> {
        let marks =
            self.recipe.rare_marks.iter().filter_map(|symbol| self.text.labels.find(symbol));
        let having = |mark| {
            (0..)
                .zip(&self.text.marks)
                .filter(|(_, other)| **other == mark)
                .map(|(word, _)| word)
                .collect::<Vec<_>>()
        };
        marks.map(having).filter(|words| !words.is_empty()).collect()
    }

    /// Every document cut into windows that do not overlap.
    fn tiles(&self) -> Vec<Range<usize>> {
        let mut tiles = Vec::new();
        for document in self.text.documents() {
            let mut cutter = Cutter::new(self.size);
            let mut cuts: Vec<_> =
                document.clone().filter_map(|word| cutter.push(self.length(word))).collect();
            cuts.extend(cutter.last());
            tiles.extend(
                cuts.into_iter()
                    .map(|cut| document.start + cut.kept.start..document.start + cut.kept.end),
            );
        }
        tiles
    }

    /// As many words from `start` on as fit, within its document.
    fn from(&self, start: usize) -> Range<usize> {
        let (mut cutter, end) = (Cutter::new(self.size), self.text.document_of(start).end);
        start
            ..(start..end)
                .find_map(|word| cutter.push(self.length(word)))
                .map_or(end, |cut| start + cut.words.end)
    }

    /// A window in which `word` ends between a third of the way in and a little before the end.
    fn around(&self, word: usize, random: &mut ChaCha8Rng) -> Range<usize> {
        let room = self.size.room();
        let reach =
            random.random_range(room / 3..=room.saturating_sub(AFTER_RARE_MARK).max(room / 2));
        let mut tokens = self.length(word);
        let before = (self.text.document_of(word).start..word).rev().take_while(|&earlier| {
            tokens += self.length(earlier);
            tokens <= reach
        });
        self.from(word - before.count())
    }

    fn has_sub_token(&self, words: &Range<usize>) -> bool {
        words.clone().any(|word| self.length(word) > 0)
    }

    fn length(&self, word: usize) -> usize {
        self.pieces[self.text.words[word] as usize].len()
    }
}

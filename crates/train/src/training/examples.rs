//! Which windows a member trains on, and in what order.

use std::{ops::Range, sync::Arc};

use rand::{
    RngExt,
    rngs::ChaCha8Rng,
    seq::{IndexedRandom, SliceRandom},
};
use rayon::prelude::*;
use virgule_core::{
    error::Result,
    refuse,
    spec::{Budget, Recipe, Subtasks, WindowSize},
    text::{Case, Label},
};
use virgule_model::{
    checkpoint::{SubTokenIds, Tokenizer},
    encoder::Window,
    member::{Windower, frame},
};

use super::TrainingText;

/// The minimum number of sub-tokens after a rare mark in a window that is drawn around it.
const AFTER_RARE_MARK: usize = 8;

/// A training example: a window and the targets for each word that it labels.
pub(super) struct Example<'a> {
    pub window: Window,
    pub golds: Vec<GoldLabels>,
    /// The marks that the example's corpus does not label.
    pub unlabelled: &'a [Label],
    /// `[words, labels]`: a teacher's probabilities. Empty without a teacher.
    pub teacher_probabilities: Vec<f32>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct GoldLabels {
    /// The gold label for the member's main head.
    pub label: Label,
    pub ends_sentence: bool,
    pub case: Option<Case>,
}

/// The training text as one tokenizer sees it.
pub(super) struct TokenizedCorpus<'a> {
    text: &'a TrainingText,
    recipe: &'a Recipe,
    tokenizer: Arc<Tokenizer>,
    /// The sub-tokens of each word in the lexicon.
    pieces: Vec<SubTokenIds>,
    size: WindowSize,
}

/// Words that windows are drawn from.
struct SamplingPool {
    words: Range<usize>,
    rare: Vec<Vec<u32>>,
    weight: f64,
}

impl<'a> TokenizedCorpus<'a> {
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
        let (parts, everywhere) = (&self.text.parts, 0..self.text.len());
        // With weights each corpus is drawn from on its own, and without them all as one.
        let mut pools: Vec<_> =
            parts.iter().filter_map(|part| Some((part.words.clone(), part.weight?))).collect();
        if pools.is_empty() {
            pools.push((everywhere, 1.));
        }
        let pools: Vec<_> = pools
            .into_iter()
            .map(|(words, weight)| SamplingPool {
                rare: self.rare_words(words.clone()),
                words,
                weight,
            })
            .collect();
        let around_rare = |pool: &SamplingPool, random: &mut ChaCha8Rng| {
            let words =
                pool.rare.choose(random).filter(|_| random.random_bool(self.recipe.rare_share))?;
            Some(self.around(*words.choose(random)? as usize, random))
        };
        let mut plan = Vec::new();
        match self.recipe.budget {
            Budget::Words(budget) => {
                let mut words = 0;
                while words < budget || !plan.len().is_multiple_of(self.recipe.batch_size) {
                    let pool = pools
                        .choose_weighted(&mut random, |pool| pool.weight)
                        .expect("weights are above 0");
                    let window = around_rare(pool, &mut random)
                        .unwrap_or_else(|| self.from(random.random_range(pool.words.clone())));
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
                            std::iter::from_fn(|| around_rare(&pools[0], &mut random))
                                .chain([tile.clone()]),
                        );
                    }
                }
                plan.retain(|window| self.has_sub_token(window));
            }
        }
        plan
    }

    pub(super) fn example(&self, words: Range<usize>) -> Example<'a> {
        let only_ends = self.recipe.subtasks == Subtasks::Ends;
        let unlabelled =
            if only_ends { &[] } else { &self.text.part_of(words.start).unlabelled[..] };
        let gold = |word: usize| {
            let ends_sentence = self.text.ends_sentence[word];
            let label = if only_ends { Label(ends_sentence.into()) } else { self.text.marks[word] };
            GoldLabels { label, ends_sentence, case: self.text.cases[word] }
        };
        let seen = self.seen(words);
        let golds: Vec<_> = seen.clone().map(gold).collect();
        let pieces = seen.map(|word| &*self.pieces[self.text.words[word] as usize]);
        let window = frame(
            &self.tokenizer,
            pieces,
            0..golds.len(),
            self.size.text_tokens(),
            self.recipe.label_on,
        );
        Example { window, golds, unlabelled, teacher_probabilities: Vec::new() }
    }

    /// Returns the words that the example for this range labels.
    pub(super) fn passage(&self, words: Range<usize>) -> Vec<&'a str> {
        self.seen(words).map(|word| &*self.text.lexicon[self.text.words[word] as usize]).collect()
    }

    fn seen(&self, words: Range<usize>) -> impl Iterator<Item = usize> + Clone {
        words.filter(|&word| self.length(word) > 0)
    }

    /// How often each sub-token of the vocabulary occurs.
    pub(super) fn token_counts(&self, vocabulary: usize) -> Vec<u64> {
        let mut counts = vec![0; vocabulary];
        for &id in self.text.words.iter().flat_map(|&word| &*self.pieces[word as usize]) {
            counts[id as usize] += 1;
        }
        counts
    }

    /// For each rare mark that is labelled anywhere in `words`, returns the words that have it.
    fn rare_words(&self, words: Range<usize>) -> Vec<Vec<u32>> {
        let marks =
            self.recipe.rare_marks.iter().filter_map(|symbol| self.text.labels.find(symbol));
        let having = |mark| {
            let has = |&word: &usize| {
                self.text.marks[word] == mark && !self.text.part_of(word).unlabelled.contains(&mark)
            };
            words.clone().filter(has).map(|word| word as u32).collect::<Vec<_>>()
        };
        marks.map(having).filter(|words| !words.is_empty()).collect()
    }

    /// Every document cut into windows that do not overlap.
    fn tiles(&self) -> Vec<Range<usize>> {
        let mut tiles = Vec::new();
        for document in self.text.documents() {
            let mut windower = Windower::new(self.size);
            let mut cuts: Vec<_> =
                document.clone().filter_map(|word| windower.push(self.length(word))).collect();
            cuts.extend(windower.last());
            tiles.extend(
                cuts.into_iter()
                    .map(|cut| document.start + cut.kept.start..document.start + cut.kept.end),
            );
        }
        tiles
    }

    /// Returns the longest window that starts at `start` and stays within its document.
    fn from(&self, start: usize) -> Range<usize> {
        let (mut windower, end) = (Windower::new(self.size), self.text.document_of(start).end);
        start
            ..(start..end)
                .find_map(|word| windower.push(self.length(word)))
                .map_or(end, |cut| start + cut.words.end)
    }

    /// A window in which `word` ends between a third of the way in and a little before the end.
    fn around(&self, word: usize, random: &mut ChaCha8Rng) -> Range<usize> {
        let room = self.size.text_tokens();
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

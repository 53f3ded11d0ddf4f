//! Which windows a member trains on, and in what order.

use std::{ops::Range, sync::Arc};

use rand::{
    RngExt,
    rngs::ChaCha8Rng,
    seq::{IndexedRandom, SliceRandom},
};
use rayon::prelude::*;
use virgule_core::{error::Result, prediction::Subtasks, refuse, stream::Ending};
use virgule_model::{
    checkpoint::{SubTokenIds, Tokenizer},
    encoder::Window,
    member::{Windower, closing_context, frame},
};
use virgule_spec::{Budget, Recipe, TrainingSpec, WindowSize};
use virgule_text::Label;

use super::{
    TrainingText,
    augment::{GoldWord, augment},
};

/// The minimum number of sub-tokens after a rare mark in a window that is drawn around it.
const AFTER_RARE_MARK: usize = 8;

/// The probability that a short text goes on for another sentence.
const ANOTHER_SENTENCE: f64 = 0.5;

/// The words of the training text that one example is made from.
#[derive(Clone)]
pub(super) struct PlannedWindow {
    pub words: Range<usize>,
    /// Whether the words are read as a whole text, or as a window from the middle of one.
    ending: Ending,
}

/// A training example: a window and the targets for each word that it labels.
pub(super) struct Example<'a> {
    pub window: Window,
    /// The words after augmentation. Each one's `mark` is the label for the member's main head.
    pub words: Vec<GoldWord<'a>>,
    pub ending: Ending,
    /// The marks that the example's corpus does not label.
    pub unlabelled: &'a [Label],
    /// `[words, labels]`: a teacher's probabilities. Empty without a teacher.
    pub teacher_probabilities: Vec<f32>,
}

impl<'a> Example<'a> {
    pub(super) fn new(window: Window, words: Vec<GoldWord<'a>>) -> Self {
        Self {
            window,
            words,
            ending: Ending::MidText,
            unlabelled: &[],
            teacher_probabilities: Vec::new(),
        }
    }
}

/// The training text as one tokenizer sees it.
pub(super) struct TokenizedCorpus<'a> {
    text: &'a TrainingText,
    recipe: &'a Recipe,
    tokenizer: Arc<Tokenizer>,
    /// The sub-tokens of each distinct word.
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
        let pieces: Vec<_> = text
            .distinct_words
            .par_iter()
            .map(|word| tokenizer.split(word))
            .collect::<Result<_>>()?;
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
            size: WindowSize { length: recipe.length, overlap: 0, stagger: 0, closing_words: None },
        })
    }

    /// The words of every window of the whole training, in order.
    pub(super) fn plan(
        &self,
        training_spec: &TrainingSpec,
        mut random: ChaCha8Rng,
    ) -> Vec<PlannedWindow> {
        // With weights each corpus is drawn from on its own, and without them all as one.
        let pool = |words: Range<usize>, weight| SamplingPool {
            rare: self.rare_words(words.clone()),
            words,
            weight,
        };
        let weighted = self.text.parts.iter().filter_map(|part| {
            let weight = training_spec.corpus_weight(part.name.as_deref(), part.weight)?;
            (weight > 0.).then(|| pool(part.words.clone(), weight))
        });
        let mut pools: Vec<_> = weighted.collect();
        if pools.is_empty() {
            pools.push(pool(0..self.text.len(), 1.));
        }
        let around_rare = |pool: &SamplingPool, random: &mut ChaCha8Rng| {
            let words = pool.rare.choose(random)?;
            if !random.random_bool(self.recipe.rare_share) {
                return None;
            }
            Some(self.around(*words.choose(random)? as usize, random))
        };
        let short_share = self.recipe.augmentation.short_texts;
        // No number is drawn while the share is 0, so that it does not disturb the other draws.
        let is_short =
            |random: &mut ChaCha8Rng| short_share > 0. && random.random_bool(short_share);
        let mid_text = |words| PlannedWindow { words, ending: Ending::MidText };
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
                    let short =
                        is_short(&mut random).then(|| self.short_text(&window, &mut random));
                    let window = short.flatten().unwrap_or(mid_text(window));
                    if self.has_sub_token(&window.words) {
                        words += window.words.len() as u64;
                        plan.push(window);
                    }
                }
            }
            Budget::Epochs(epochs) => {
                let mut tiles = self.tiles();
                for _ in 0..epochs {
                    tiles.shuffle(&mut random);
                    for tile in &tiles {
                        while let Some(words) = around_rare(&pools[0], &mut random) {
                            plan.push(mid_text(words));
                        }
                        plan.push(mid_text(tile.clone()));
                        while is_short(&mut random) {
                            plan.extend(self.short_text(tile, &mut random));
                        }
                    }
                }
                plan.retain(|window| self.has_sub_token(&window.words));
            }
        }
        plan
    }

    /// Augments a planned window's words, and builds the example from as many of them as fit.
    pub(super) fn example(
        &self,
        planned: &PlannedWindow,
        random: &mut ChaCha8Rng,
    ) -> Result<Example<'a>> {
        let mut words = Vec::new();
        let mut pieces = Vec::new();
        for word in self.augmented(&planned.words, random) {
            let ids = self.tokenizer.pieces(&word.text)?;
            if !ids.is_empty() {
                words.push(word);
                pieces.push(ids);
            }
        }
        let count = words.len();
        if planned.ending == Ending::EndOfText {
            // The length varies, so that the member does not come to need a long context.
            let most = closing_context(self.recipe.head);
            pieces.extend_from_within(..count.min(random.random_range(most.min(1)..=most)));
        }
        pieces.truncate(self.fitting(pieces.iter().map(|ids| ids.len())));
        words.truncate(pieces.len());
        let window = frame(
            &self.tokenizer,
            pieces.iter().map(|ids| &**ids),
            |index| index < words.len(),
            self.size.text_tokens(),
            self.recipe.label_on,
        );

        let mut example = Example::new(window, words);
        if example.words.len() == count {
            example.ending = planned.ending;
        }
        if self.recipe.subtasks == Subtasks::Ends {
            for word in &mut example.words {
                word.mark = word.ends_sentence.into();
            }
        } else {
            example.unlabelled = &self.text.part_of(planned.words.start).unlabelled;
        }
        Ok(example)
    }

    /// Inserted and wrong words come from the same document, so they are in its language.
    fn augmented(&self, words: &Range<usize>, random: &mut ChaCha8Rng) -> Vec<GoldWord<'a>> {
        let text = self.text;
        let document = self.text.document_of(words.start);
        let is_seen = |&word: &usize| self.length(word) > 0;
        let other_word = |random: &mut ChaCha8Rng| {
            let mut drawn = std::iter::repeat_with(|| random.random_range(document.clone()));
            text.gold_word(drawn.find(is_seen).expect("the window has a sub-token"))
        };
        let seen = words.clone().filter(is_seen).map(|word| text.gold_word(word));
        augment(
            seen.collect(),
            text.language_of(words.start),
            &self.recipe.augmentation,
            other_word,
            random,
        )
    }

    /// Draws one or more whole sentences from `window`, if it holds any.
    fn short_text(&self, window: &Range<usize>, random: &mut ChaCha8Rng) -> Option<PlannedWindow> {
        let first = self.text.document_of(window.start).start;
        let is_boundary = |&word: &usize| word == first || self.text.ends_sentence[word - 1];
        let boundaries: Vec<_> = (window.start..=window.end).filter(is_boundary).collect();
        let sentences = boundaries.len().checked_sub(1).filter(|&count| count > 0)?;
        let start = random.random_range(0..sentences);
        let end = (start + 1..sentences).find(|_| !random.random_bool(ANOTHER_SENTENCE));
        let words = boundaries[start]..boundaries[end.unwrap_or(sentences)];
        Some(PlannedWindow { words, ending: Ending::EndOfText })
    }

    /// How many words fit in a window, of words that have these numbers of sub-tokens.
    fn fitting(&self, mut lengths: impl ExactSizeIterator<Item = usize>) -> usize {
        let mut windower = Windower::new(self.size);
        let count = lengths.len();
        lengths.find_map(|length| windower.push(length)).map_or(count, |cut| cut.words.end)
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
        let rest = start..self.text.document_of(start).end;
        start..start + self.fitting(rest.map(|word| self.length(word)))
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

//! When the members are asked, and about which words.

use std::{collections::VecDeque, mem, ops::Range, sync::Arc};

use rayon::prelude::*;

use super::voters::{Reading, Verdict, Voters};
use crate::error::Result;

/// Words before the oldest waiting one that a live reading sees.
const CONTEXT: usize = 40;

/// A live reading decides this share of the lookahead at once. A reading for every word would
/// cost several times as much, for a few more words of context.
const LOOKAHEAD_PER_STRIDE: usize = 4;

pub(super) struct Schedule {
    voters: Arc<dyn Voters>,
    lookahead: Option<usize>,
    /// The words of this text that no reading has had or, with a lookahead, that one will need.
    words: Vec<String>,
    /// With a lookahead: how many of `words` are only context.
    decided: usize,
    /// Without one: the reading of a text that has not ended.
    reading: Option<Box<dyn Reading>>,
    jobs: Vec<Job>,
    ready: VecDeque<Verdict>,
    /// Words that are not out yet, in all and in this text.
    waiting: usize,
    in_text: usize,
}

/// A run of words to read by itself, and those whose verdicts count.
struct Job {
    words: Vec<String>,
    keep: Range<usize>,
    ends_text: bool,
}

impl Schedule {
    pub(super) fn new(voters: Arc<dyn Voters>, lookahead: Option<usize>) -> Self {
        let (words, jobs, ready) = Default::default();
        let (decided, waiting, in_text) = (0, 0, 0);
        Self { voters, lookahead, words, decided, reading: None, jobs, ready, waiting, in_text }
    }

    pub(super) fn push(&mut self, word: String) {
        self.words.push(word);
        self.waiting += 1;
        self.in_text += 1;
        if let Some(lookahead) = self.lookahead
            && self.words.len() - self.decided > lookahead
        {
            let end = self.decided + (lookahead / LOOKAHEAD_PER_STRIDE).max(1);
            self.jobs.push(Job {
                words: self.words.clone(),
                keep: self.decided..end,
                ends_text: false,
            });
            self.words.drain(..end.saturating_sub(CONTEXT));
            self.decided = end.min(CONTEXT);
        }
    }

    pub(super) fn end_text(&mut self) -> Result<()> {
        let words = mem::take(&mut self.words);
        let keep = mem::take(&mut self.decided)..words.len();
        self.in_text = 0;
        match self.reading.take() {
            Some(reading) => self.ready.extend(reading.finish(&words, true)?),
            None if keep.is_empty() => {}
            None => self.jobs.push(Job { words, keep, ends_text: true }),
        }
        Ok(())
    }

    /// The verdicts that are due, in order.
    pub(super) fn take(&mut self) -> Result<impl Iterator<Item = Verdict>> {
        let voters = &self.voters;
        let read = || voters.clone().reading();
        let run =
            |job: Job| Ok(read().finish(&job.words, job.ends_text)?.drain(job.keep).collect());
        let done: Vec<Vec<_>> = self.jobs.par_drain(..).map(run).collect::<Result<_>>()?;
        self.ready.extend(done.into_iter().flatten());
        if self.lookahead.is_none() && !self.words.is_empty() {
            let reading = self.reading.get_or_insert_with(read);
            self.ready.extend(reading.push(&mem::take(&mut self.words))?);
        }
        // A word that was decided early waits its turn, so that captions come at an even pace.
        let too_young = self.lookahead.unwrap_or(0).min(self.in_text);
        let due = self.ready.len().min(self.waiting - too_young);
        self.waiting -= due;
        Ok(self.ready.drain(..due))
    }
}

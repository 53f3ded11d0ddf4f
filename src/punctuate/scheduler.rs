//! When the members are asked, and about which words.

use std::{collections::VecDeque, mem, ops::Range, sync::Arc};

use rayon::prelude::*;
use virgule_core::{
    error::Result,
    monitor::Monitor,
    stream::{Ending, EnsembleStream, InputWord},
};

use super::voters::{Voters, WordVote};

/// Words before the oldest waiting one that a live reading sees.
const CONTEXT: usize = 40;

/// A live reading decides this share of the lookahead at once. A reading for every word would
/// cost several times as much, for a few more words of context.
const LOOKAHEAD_PER_STRIDE: usize = 4;

pub(super) struct Scheduler {
    voters: Arc<dyn Voters>,
    lookahead: Option<usize>,
    monitor: Monitor,
    /// The words of this text that no reading has had or, with a lookahead, that one will need.
    words: Vec<InputWord<'static>>,
    /// With a lookahead: how many of `words` are only context.
    decided: usize,
    /// Without one: the reading of a text that has not ended.
    stream: Option<EnsembleStream>,
    jobs: Vec<ReadingJob>,
    ready: VecDeque<WordVote>,
    /// Words that are not out yet, in all and in this text.
    waiting: usize,
    in_text: usize,
}

/// A run of words to read by itself, and those whose verdicts count.
struct ReadingJob {
    words: Vec<InputWord<'static>>,
    keep: Range<usize>,
    ending: Ending,
}

impl Scheduler {
    pub(super) fn new(voters: Arc<dyn Voters>, lookahead: Option<usize>, monitor: Monitor) -> Self {
        let (words, jobs, ready) = Default::default();
        let (decided, waiting, in_text) = (0, 0, 0);
        Self {
            voters,
            lookahead,
            monitor,
            words,
            decided,
            stream: None,
            jobs,
            ready,
            waiting,
            in_text,
        }
    }

    pub(super) fn push(&mut self, word: InputWord<'static>) {
        self.words.push(word);
        self.waiting += 1;
        self.in_text += 1;
        if let Some(lookahead) = self.lookahead
            && self.words.len() - self.decided > lookahead
        {
            let end = self.decided + (lookahead / LOOKAHEAD_PER_STRIDE).max(1);
            self.jobs.push(ReadingJob {
                words: self.words.clone(),
                keep: self.decided..end,
                ending: Ending::MidText,
            });
            self.words.drain(..end.saturating_sub(CONTEXT));
            self.decided = end.min(CONTEXT);
        }
    }

    pub(super) fn end_text(&mut self) -> Result<()> {
        let words = mem::take(&mut self.words);
        let keep = mem::take(&mut self.decided)..words.len();
        self.in_text = 0;
        match self.stream.take() {
            Some(stream) => {
                let voted = stream.finish(&words, Ending::EndOfText)?;
                self.ready.extend(WordVote::list(voted, self.voters.marks()));
            }
            None if keep.is_empty() => {}
            None => self.jobs.push(ReadingJob { words, keep, ending: Ending::EndOfText }),
        }
        Ok(())
    }

    /// The verdicts that are due, in order.
    pub(super) fn take(&mut self) -> Result<impl Iterator<Item = WordVote>> {
        let (voters, monitor) = (&self.voters, &self.monitor);
        let run = |job: ReadingJob| {
            let voted = voters.stream(monitor).finish(&job.words, job.ending)?;
            Ok(WordVote::list(voted, voters.marks()).drain(job.keep).collect())
        };
        let done: Vec<Vec<_>> = self.jobs.par_drain(..).map(run).collect::<Result<_>>()?;
        self.ready.extend(done.into_iter().flatten());
        if self.lookahead.is_none() && !self.words.is_empty() {
            let stream = self.stream.get_or_insert_with(|| voters.stream(monitor));
            self.ready
                .extend(WordVote::list(stream.push(&mem::take(&mut self.words))?, voters.marks()));
        }
        // A word that was decided early waits its turn, so that captions come at an even pace.
        let too_young = self.lookahead.unwrap_or(0).min(self.in_text);
        let due = self.ready.len().min(self.waiting - too_young);
        self.waiting -= due;
        Ok(self.ready.drain(..due))
    }
}

//! Decides when the members are run, and on which words.

use std::{collections::VecDeque, mem, ops::Range, sync::Arc};

use virgule_core::{
    batch::InputText,
    error::Result,
    monitor::Monitor,
    stream::{Ending, EnsembleStream, InputWord},
};

use super::voters::{Voters, WordVote};

/// With a lookahead, the number of words of left context before the oldest undecided word.
const CONTEXT: usize = 40;

/// With a lookahead, each run of the members decides the lookahead divided by this many words.
/// Running them for every word would cost several times as much, and gain only a few words of
/// context.
const LOOKAHEAD_PER_STRIDE: usize = 4;

pub(super) struct Scheduler {
    voters: Arc<dyn Voters>,
    lookahead: Option<usize>,
    monitor: Monitor,
    /// The words of the current text that the members have not seen yet or, with a lookahead, that
    /// a later run will need.
    words: Vec<InputWord<'static>>,
    /// With a lookahead: how many of `words` are only context.
    decided: usize,
    /// Without a lookahead: the ensemble's stream for a text that has not ended.
    stream: Option<EnsembleStream>,
    jobs: Vec<PredictionJob>,
    ready: VecDeque<WordVote>,
    /// The number of words not yet emitted, and the number of words in the current text.
    waiting: usize,
    in_text: usize,
}

/// A sequence of words to predict independently, and the range of those whose votes are kept.
struct PredictionJob {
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
            self.jobs.push(PredictionJob {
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
            None => self.jobs.push(PredictionJob { words, keep, ending: Ending::EndOfText }),
        }
        Ok(())
    }

    /// Runs the pending jobs, and returns the votes that are ready to be emitted, in order.
    pub(super) fn take(&mut self) -> Result<impl Iterator<Item = WordVote>> {
        let (voters, monitor) = (&self.voters, &self.monitor);
        let split = |PredictionJob { words, keep, ending }| (InputText { words, ending }, keep);
        let (texts, kept): (Vec<_>, Vec<_>) = self.jobs.drain(..).map(split).unzip();
        if !texts.is_empty() {
            for (voted, keep) in voters.predict_all(&texts, monitor)?.into_iter().zip(kept) {
                self.ready.extend(WordVote::list(voted, voters.marks()).drain(keep));
            }
        }
        if self.lookahead.is_none() && !self.words.is_empty() {
            let stream = self.stream.get_or_insert_with(|| voters.stream(monitor));
            self.ready
                .extend(WordVote::list(stream.push(&mem::take(&mut self.words))?, voters.marks()));
        }
        // A word that was decided early still waits for its lookahead, so that captions come at an
        // even pace.
        let within_lookahead = self.lookahead.unwrap_or(0).min(self.in_text);
        let due = self.ready.len().min(self.waiting - within_lookahead);
        self.waiting -= due;
        Ok(self.ready.drain(..due))
    }
}

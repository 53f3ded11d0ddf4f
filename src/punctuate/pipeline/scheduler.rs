//! Decides when the members are run, and on which words.

use std::{collections::VecDeque, mem, ops::Range, sync::Arc};

use virgule_core::{
    batch::InputText,
    error::Result,
    monitor::{Cancellation, Monitor},
    stream::{Ending, EnsembleStream, InputWord, Voted},
};

use super::cut::{Cut, allow_for_pause};
use crate::punctuate::voters::{Voters, WordVote};

/// With a lookahead, the number of words of left context before the oldest undecided word.
pub(crate) const CONTEXT: usize = 40;

/// The number of words that each run of the members decides. A run reads all the context again, so
/// the cost of a word falls as this grows. The last of them still has two fifths of the `lookahead`
/// in view, and it is the nearest words that tell the most.
fn stride(lookahead: usize) -> usize {
    (lookahead * 3 / 5).max(1)
}

#[derive(Default)]
pub(crate) struct Scheduler {
    /// The ensemble of the current text, which is chosen before its first word comes.
    pub voters: Option<Arc<dyn Voters>>,
    lookahead: Option<usize>,
    monitor: Monitor,
    /// The words of the current text that the members have not seen yet or, with a lookahead, that
    /// a later run will need.
    words: Vec<InputWord<'static>>,
    /// With a lookahead: how many of `words` are only context.
    decided: usize,
    /// Without a lookahead: the ensemble's stream for a text that has not ended.
    stream: Option<EnsembleStream>,
    /// The sequences of words that the members have yet to read, each apart from the others.
    jobs: Vec<InputText>,
    ready: VecDeque<WordVote>,
    /// The number of words not yet emitted.
    waiting: usize,
    /// The number of words in the current text.
    in_text: usize,
    /// Which of the waiting words is the last before a pause.
    before_pause: Option<usize>,
}

/// Stops a batch that several calls share once any of them is cancelled.
struct AnyCancelled(Vec<Monitor>);

impl Cancellation for AnyCancelled {
    fn is_requested(&self) -> bool {
        self.0.iter().any(Monitor::is_cancelled)
    }
}

impl Scheduler {
    pub(crate) fn new(lookahead: Option<usize>, monitor: Monitor) -> Self {
        Self { lookahead, monitor, ..Self::default() }
    }

    pub(crate) fn uses(&self, voters: &Arc<dyn Voters>) -> bool {
        self.voters.as_ref().is_some_and(|current| Arc::ptr_eq(current, voters))
    }

    fn voters(&self) -> Arc<dyn Voters> {
        self.voters.clone().expect("a text's ensemble is chosen before its words are read")
    }

    pub(crate) fn push(&mut self, word: InputWord<'static>) {
        self.words.push(word);
        self.waiting += 1;
        self.in_text += 1;
        if let Some(lookahead) = self.lookahead
            && self.words.len() - self.decided > lookahead
        {
            let end = self.decided + stride(lookahead);
            self.jobs.push(InputText::new(self.words.clone(), self.decided..end, Ending::MidText));
            self.words.drain(..end.saturating_sub(CONTEXT));
            self.decided = end.min(CONTEXT);
        }
    }

    /// Has the members read the words so far. After a pause, they are the context of the next ones.
    pub(crate) fn end_text(&mut self, cut: Cut) -> Result<()> {
        let ending = cut.ending();
        if cut == Cut::Pause && self.in_text > 0 {
            self.before_pause = self.waiting.checked_sub(1);
        }
        let words = mem::take(&mut self.words);
        let wanted = mem::take(&mut self.decided)..words.len();
        self.in_text = 0;
        if cut == Cut::Pause && self.lookahead.is_some() {
            self.words = words[words.len().saturating_sub(CONTEXT)..].to_vec();
            self.decided = self.words.len();
        }
        match self.stream.take() {
            Some(stream) => {
                let voted = stream.finish(&words, ending)?;
                self.ready.extend(WordVote::list(voted, &*self.voters()));
            }
            None if wanted.is_empty() => {}
            None => self.jobs.push(InputText::new(words, wanted, ending)),
        }
        Ok(())
    }

    /// Runs the pending jobs as one text. Only the `wanted` words get votes that can be used.
    pub(super) fn vote_on_all(&mut self, wanted: Range<usize>, cut: Cut) -> Result<Vec<WordVote>> {
        let words: Vec<_> = self.jobs.drain(..).flat_map(|job| job.words).collect();
        if words.is_empty() {
            return Ok(Vec::new());
        }
        let voters = self.voters();
        let text = InputText::new(words, wanted, cut.ending());
        let voted = voters.predict_all(&[text], &self.monitor)?.remove(0);
        let mut votes = WordVote::list(voted, &*voters);
        if let Some(last) = votes.last_mut()
            && cut == Cut::Pause
        {
            allow_for_pause(last, voters.marks());
        }
        Ok(votes)
    }

    /// Runs the pending jobs of all `schedulers`, in batches that span those with the same ensemble.
    /// If that fails, the jobs stay pending, so that each `take` gives its own result or error.
    pub(crate) fn run_together(mut schedulers: Vec<&mut Self>) {
        schedulers
            .retain(|scheduler| !scheduler.jobs.is_empty() && !scheduler.monitor.is_cancelled());
        while let Some(voters) = schedulers.first().map(|first| first.voters()) {
            let group: Vec<_> = schedulers.extract_if(.., |other| other.uses(&voters)).collect();
            let jobs: Vec<_> = group.iter().flat_map(|scheduler| scheduler.jobs.clone()).collect();
            let monitors = group.iter().map(|scheduler| scheduler.monitor.clone()).collect();
            let monitor = Monitor::default().with_cancellation(Arc::new(AnyCancelled(monitors)));
            if let Ok(votes) = voters.predict_all(&jobs, &monitor) {
                let mut votes = votes.into_iter();
                for scheduler in group {
                    scheduler.finish_jobs(&mut votes);
                }
            }
        }
    }

    /// Takes one of `votes` for each pending job.
    fn finish_jobs(&mut self, votes: impl Iterator<Item = Voted>) {
        let voters = self.voters();
        for (job, voted) in self.jobs.drain(..).zip(votes) {
            let all = WordVote::list(voted, &*voters).into_iter().zip(job.words);
            self.ready.extend(all.filter(|(_, word)| !word.is_context).map(|(vote, _)| vote));
        }
    }

    /// Runs the pending jobs, and returns the votes that are ready to be emitted, in order.
    pub(crate) fn take(&mut self) -> Result<impl Iterator<Item = WordVote>> {
        if !self.jobs.is_empty() {
            let votes = self.voters().predict_all(&self.jobs, &self.monitor)?;
            self.finish_jobs(votes.into_iter());
        }
        if self.lookahead.is_none() && !self.words.is_empty() {
            let voters = self.voters();
            let stream = self.stream.get_or_insert_with(|| voters.stream(&self.monitor));
            let voted = stream.push(&mem::take(&mut self.words))?;
            self.ready.extend(WordVote::list(voted, &*voters));
        }
        if let Some(index) = self.before_pause.take() {
            let voters = self.voters();
            allow_for_pause(&mut self.ready[index], voters.marks());
        }
        // A word that was decided early still waits for its lookahead, so that captions come at an
        // even pace.
        let within_lookahead = self.lookahead.unwrap_or(0).min(self.in_text);
        let due = self.ready.len().min(self.waiting - within_lookahead);
        self.waiting -= due;
        Ok(self.ready.drain(..due))
    }
}

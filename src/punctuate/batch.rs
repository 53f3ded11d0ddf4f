//! Punctuates many short sources, with batches that span them.
//!
//! Each source goes through [`Punctuator::punctuate_with`] twice. The first pass stops where it
//! would run the members, and only records their input. The members then read all the recorded
//! input at once, and the second pass is handed its share of the votes. So the output is that of
//! one call for each source, whatever the format and the options.

use std::sync::{Arc, Mutex, PoisonError};

use virgule_core::{
    batch::InputText,
    error::{Error, Reason, Result},
    monitor::Monitor,
    stream::{EnsembleStream, Voted},
};
use virgule_text::{MarkSet, lexicon::Lexicon};

use super::{Options, Punctuated, Punctuator, voters::Voters};

/// The size in bytes above which a source fills batches by itself, and so is punctuated alone.
const LONG_SOURCE: usize = 1 << 12;

/// An ensemble whose first call of `predict_all` is put off, to be made with those of others.
struct Deferred {
    voters: Arc<dyn Voters>,
    stage: Mutex<Stage>,
}

enum Stage {
    Recording,
    Recorded(Vec<InputText>),
    Predicted(Vec<Voted>),
    /// Calls go straight to the ensemble.
    Direct,
}

impl Deferred {
    fn replace(&self, stage: Stage) -> Stage {
        std::mem::replace(&mut self.stage.lock().unwrap_or_else(PoisonError::into_inner), stage)
    }
}

impl Voters for Deferred {
    fn marks(&self) -> &MarkSet {
        self.voters.marks()
    }

    fn names(&self) -> Vec<String> {
        self.voters.names()
    }

    fn languages(&self) -> Vec<String> {
        self.voters.languages()
    }

    fn lexicon(&self) -> Arc<Lexicon> {
        self.voters.lexicon()
    }

    fn stream(&self, monitor: &Monitor) -> EnsembleStream {
        self.voters.stream(monitor)
    }

    fn predict_all(&self, texts: &[InputText], monitor: &Monitor) -> Result<Vec<Voted>> {
        match self.replace(Stage::Direct) {
            Stage::Recording => {
                self.replace(Stage::Recorded(texts.into()));
                Err(Error::other("the first pass ends here").because(Reason::Cancelled))
            }
            Stage::Predicted(votes) => Ok(votes),
            Stage::Recorded(_) | Stage::Direct => self.voters.predict_all(texts, monitor),
        }
    }
}

impl Punctuator {
    /// Returns what [`Self::punctuate_with`] gives for each source and its options. The outer error
    /// is that of the members, which `monitor` can cancel.
    pub(crate) fn punctuate_together(
        &self,
        sources: &[(&str, Options)],
        monitor: &Monitor,
    ) -> Result<Vec<Result<Punctuated>>> {
        let (mut passes, mut texts) = (Vec::new(), Vec::new());
        for (source, options) in sources {
            let stage = Mutex::new(Stage::Recording);
            let deferred = Arc::new(Deferred { voters: self.voters.clone(), stage });
            if source.len() <= LONG_SOURCE {
                // If the source is at fault, the second pass says so again.
                let _ = Self { voters: deferred.clone() }.punctuate_with(source, options);
            }
            let before = texts.len();
            if let Stage::Recorded(own) = deferred.replace(Stage::Direct) {
                texts.extend(own);
            }
            passes.push((deferred, texts.len() - before));
        }
        let mut votes = self.voters.predict_all(&texts, monitor)?.into_iter();
        let mut results = Vec::new();
        for ((deferred, texts), (source, options)) in passes.into_iter().zip(sources) {
            if texts > 0 {
                deferred.replace(Stage::Predicted(votes.by_ref().take(texts).collect()));
            }
            results.push(Self { voters: deferred }.punctuate_with(source, options));
        }
        Ok(results)
    }
}

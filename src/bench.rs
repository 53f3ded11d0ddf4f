//! Timing prediction and training as they really run.

use std::time::Instant;

use serde::Serialize;

use crate::{
    checkpoint::Identity,
    corpus::{Corpora, Document},
    ensemble::Ensemble,
    error::{Result, refuse},
    experiment::{Data, Memo},
    model::Window,
    ops::Compute,
    spec::{EnsembleSpec, ExperimentSpec, Origin},
    train::{Course, Session, TrainingText},
};

#[derive(Serialize)]
pub(crate) struct Measurement {
    pub words: u64,
    pub words_per_second: f64,
    /// None where the system does not tell.
    pub peak_memory_bytes: Option<u64>,
    /// From opening the models to the first window's labels, or to the end of the first step.
    pub first_output_seconds: f64,
    /// The sub-tokens of the timed windows, batch by batch, for a peer to run.
    #[serde(skip)]
    pub batches: Vec<Vec<Vec<u32>>>,
}

impl Measurement {
    /// The median of `repeats` passes over `documents`, after one to warm up.
    pub(crate) fn of_prediction(
        spec: &EnsembleSpec,
        documents: &[Document],
        repeats: usize,
        on: &Compute,
    ) -> Result<Self> {
        let Some(first) = documents.iter().find(|document| document.len() > 0) else {
            refuse!("the text has no words; give it some")
        };
        let began = Instant::now();
        let ensemble = Ensemble::load(spec, on)?;
        let members: Vec<_> =
            ensemble.members.iter().filter_map(|(_, voter)| voter.model()).collect();
        members
            .iter()
            .try_for_each(|member| member.predict(first.words.iter().take(32)).map(drop))?;
        let first_output_seconds = began.elapsed().as_secs_f64();

        let mut seconds = Vec::new();
        for _ in 0..=repeats {
            let began = Instant::now();
            documents.iter().try_for_each(|document| ensemble.predict(document).map(drop))?;
            seconds.push(began.elapsed().as_secs_f64());
        }
        seconds[1..].sort_by(f64::total_cmp);
        let words = documents.iter().map(|document| document.len() as u64).sum();
        let words_per_second = words as f64 / seconds[1 + repeats / 2];
        let mut measured = Self {
            words,
            words_per_second,
            peak_memory_bytes: peak_memory(),
            first_output_seconds,
            batches: Vec::new(),
        };
        for (member, document) in members
            .iter()
            .flat_map(|member| documents.iter().map(move |document| (member, document)))
        {
            let mut reader = member.reader();
            reader.push(document.words.iter())?;
            measured.batches.extend(member.batches(&reader.into_windows()).map(tokens));
        }
        Ok(measured)
    }

    /// Every step but the first of the experiment's first member that has a base.
    pub(crate) fn of_training(spec: &ExperimentSpec, on: &Compute) -> Result<Self> {
        let team = &spec.teams[0];
        let untrained = team.ensemble.members.iter().find_map(|member| match &member.origin {
            Origin::Untrained(trainee) => Some((&member.name, trainee)),
            _ => None,
        });
        let Some((name, trainee)) = untrained else {
            refuse!("no member has a `base`, so there is no training to time")
        };
        let (began, corpora) = (Instant::now(), Corpora::open(&spec.corpora)?);
        let data = Data::select(&corpora, team, &mut Memo::default())?;
        let text = &TrainingText::read(&corpora, &data.train.documents, &team.ensemble.marks)?;
        let course =
            Course { name, trainee, seed: spec.seed, text, dev: None, languages: &data.languages };
        let mut session = Session::new(course, &Identity::of(&trainee.base)?, on)?;
        if session.steps() < 2 {
            refuse!("the training has only one step; raise train.words");
        }
        session.step()?;
        let first_output_seconds = began.elapsed().as_secs_f64();

        let (began, mut words) = (Instant::now(), 0);
        while let Some((read, _)) = session.step()? {
            words += read;
        }
        Ok(Self {
            words,
            words_per_second: words as f64 / began.elapsed().as_secs_f64(),
            peak_memory_bytes: peak_memory(),
            first_output_seconds,
            batches: (1..session.steps()).map(|step| tokens(&session.windows(step))).collect(),
        })
    }
}

fn tokens(windows: &[Window]) -> Vec<Vec<u32>> {
    windows.iter().map(|window| window.tokens.clone()).collect()
}

/// The most resident memory that this process has had.
fn peak_memory() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().strip_suffix(" kB")?;
    Some(kibibytes.parse::<u64>().ok()? * 1024)
}

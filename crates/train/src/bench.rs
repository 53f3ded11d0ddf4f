//! Benchmarks real prediction and training.

use serde::Serialize;
use virgule_core::{error::Result, monitor::Monitor, refuse};
use virgule_corpus::{Corpora, Document};
use virgule_hub::HubClient;
use virgule_kernels::Clock;
use virgule_model::{checkpoint::ModelInfo, encoder::Window, ops::Compute};
use virgule_spec::{EnsembleSpec, ExperimentSpec};

use crate::{
    experiment::{CorpusCache, EnsembleData},
    predict::{DocumentEnsemble, Predictor},
    training::{TrainingLoop, TrainingPlan, TrainingText},
};

/// The speed and memory use that a benchmark measured.
#[derive(Serialize)]
pub struct Measurement {
    pub words: u64,
    pub words_per_second: f64,
    /// This is `None` where the operating system does not report it.
    pub peak_memory_bytes: Option<u64>,
    /// From opening the models to the first window's labels, or to the end of the first step.
    pub first_output_seconds: f64,
    /// The sub-tokens of the timed windows, batch by batch, so that another implementation can run
    /// them.
    #[serde(skip)]
    pub batches: Vec<Vec<Vec<u32>>>,
}

impl Measurement {
    /// Times prediction as the median of `repeats` passes over `documents`, after one warm-up pass.
    pub fn of_prediction(
        spec: &EnsembleSpec,
        documents: &[Document],
        repeats: usize,
        clock: Clock,
        compute: &Compute,
        monitor: &Monitor,
    ) -> Result<Self> {
        let Some(first) = documents.iter().find(|document| document.len() > 0) else {
            refuse!("the text has no words; give it some")
        };
        let began = clock.start();
        let ensemble = DocumentEnsemble::load(spec, compute, monitor)?;
        let members: Vec<_> = ensemble.members.iter().filter_map(Predictor::model).collect();
        members.iter().try_for_each(|member| {
            member.predict(first.words.iter().take(32), monitor).map(drop)
        })?;
        let first_output_seconds = began.seconds();

        let mut seconds = Vec::new();
        for _ in 0..=repeats {
            let began = clock.start();
            documents
                .iter()
                .try_for_each(|document| ensemble.predict(document, monitor).map(drop))?;
            seconds.push(began.seconds());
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
            let windows = member.stream(monitor).into_windows(&document.input_words())?;
            measured.batches.extend(member.batches(&windows).map(tokens));
        }
        Ok(measured)
    }

    /// Times the training of the experiment's first member that has a base, without its first step.
    pub fn of_training(
        spec: &ExperimentSpec,
        clock: Clock,
        compute: &Compute,
        monitor: &Monitor,
    ) -> Result<Self> {
        let entry = &spec.ensembles[0];
        let mut members = entry.ensemble.members.iter();
        let untrained = members.find_map(|member| Some((&member.name, *member.stages().first()?)));
        let Some((name, training_spec)) = untrained else {
            refuse!("no member has a `base`, so there is no training to time")
        };
        let began = clock.start();
        let corpora = Corpora::open(&spec.corpora)?;
        let data = EnsembleData::select(&corpora, entry, &mut CorpusCache::default())?;
        let text = &TrainingText::read(
            &corpora,
            &data.train.documents,
            training_spec.recipe.text_share.map(|share| (share, spec.seed)),
            &entry.ensemble.marks,
        )?;
        let training_plan = TrainingPlan {
            name,
            training_spec,
            seed: spec.seed,
            text,
            dev: None,
            languages: &data.trained_languages,
        };
        let base = ModelInfo::of(&training_spec.base, &HubClient::new(monitor))?;
        let mut training_loop = TrainingLoop::new(training_plan, &base, compute, monitor)?;
        if training_loop.steps() < 2 {
            refuse!("the training has only one step; raise train.words");
        }
        training_loop.step()?;
        let first_output_seconds = began.seconds();

        let began = clock.start();
        let mut words = 0;
        while let Some((read, _)) = training_loop.step()? {
            words += read;
        }
        Ok(Self {
            words,
            words_per_second: words as f64 / began.seconds(),
            peak_memory_bytes: peak_memory(),
            first_output_seconds,
            batches: (1..training_loop.steps())
                .map(|step| Ok(tokens(&training_loop.windows(step)?)))
                .collect::<Result<_>>()?,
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

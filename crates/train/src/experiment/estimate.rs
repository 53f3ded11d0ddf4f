//! What a plan will download, and how much memory and time it will take.

use std::{collections::BTreeMap, time::Duration};

use indicatif::HumanBytes;
use virgule_core::{error::Result, refuse};
use virgule_model::{checkpoint::ModelInfo, ops::Compute};
use virgule_spec::{Budget, Recipe, TOKENS_A_WORD, TrainingSpec};

use super::{
    Plan, Step,
    plan::{EnsemblePlan, MemberPlan, stage_title},
};
use crate::{
    memory::free_memory,
    training::{CostModel, Memory},
};

/// Memory for the program, a tokenizer and the allocator's overhead.
const OTHER_BYTES: u64 = 400 << 20;
const BYTES_A_TRAINING_WORD: u64 = 9;

/// The downloads, memory and time that a plan is expected to need.
pub struct RunEstimate {
    pub steps: Vec<StepEstimate>,
    /// The bytes left to download, for each model that has any.
    pub downloads: BTreeMap<String, u64>,
    pub available_memory: Option<u64>,
}

pub struct StepEstimate {
    pub title: String,
    pub done: bool,
    pub memory: Option<u64>,
    pub time: Option<Duration>,
}

impl RunEstimate {
    /// Times a few layers of each model that has work left.
    pub fn new(plan: &Plan, with_predictions: bool, only: Option<&str>) -> Result<Self> {
        plan.jobs(with_predictions, only)?;
        plan.warn_of_overlaps();
        let mut estimate = Self {
            steps: Vec::new(),
            downloads: BTreeMap::new(),
            available_memory: free_memory(plan.compute),
        };
        for (ensemble, member) in plan.members(only) {
            estimate.add_training(plan, ensemble, member)?;
            if with_predictions {
                estimate.add_predictions(plan, ensemble, member)?;
            }
            if let Some(model) = &member.model {
                let derivation = member
                    .stages
                    .last()
                    .map_or(model.derivation(), |(training_spec, _)| training_spec.derivation);
                let most =
                    estimate.downloads.entry(model.model_config.base.to_string()).or_default();
                *most = model.model_config.download_size(derivation)?.max(*most);
            }
        }
        estimate.downloads.retain(|_, bytes| *bytes > 0);
        Ok(estimate)
    }

    /// Refuses a training that cannot fit on the smallest of `devices`, which it might be given.
    pub fn check_memory(plan: &Plan, devices: &[Compute], only: Option<&str>) -> Result<()> {
        let Some(available) = devices.iter().filter_map(free_memory).min() else {
            return Ok(());
        };
        for (ensemble, member) in plan.members(only) {
            if let Some((recipe, memory)) = training_memory(plan, ensemble, member)?
                && memory.total() > available
            {
                refuse!(
                    "member `{}` needs about {} to train, and {} is free; {}",
                    member.title,
                    HumanBytes(memory.total()),
                    HumanBytes(available),
                    remedy(recipe, memory.batch, available.saturating_sub(memory.fixed))
                );
            }
        }
        Ok(())
    }

    fn add_training(
        &mut self,
        plan: &Plan,
        ensemble: &EnsemblePlan,
        member: &MemberPlan,
    ) -> Result<()> {
        self.steps.extend(member.timing_step.iter().map(|step| StepEstimate {
            title: format!("train {}", member.title),
            done: step.is_done(),
            memory: None,
            time: None,
        }));
        let Some(base) = &member.model else { return Ok(()) };
        for (training_spec, step) in &member.stages {
            let title = format!("train {}", stage_title(&member.title, training_spec));
            let mut work = StepEstimate { title, done: step.is_done(), memory: None, time: None };
            if !work.done {
                let recipe = &training_spec.recipe;
                recipe.check_trainable()?;
                let words = match recipe.budget {
                    Budget::Words(words) => words as f64,
                    Budget::Epochs(epochs) => {
                        f64::from(epochs)
                            * ensemble.data.train.words as f64
                            * recipe.text_share.unwrap_or(1.)
                            / (1. - recipe.rare_share)
                    }
                };
                let architecture =
                    &base.model_config.architecture.derive(training_spec.derivation)?;
                let cost = CostModel { architecture, compute: plan.compute };
                work.memory = Some(stage_memory(plan, ensemble, base, training_spec)?.total());
                work.time = Some(Duration::from_secs_f64(
                    words * TOKENS_A_WORD * cost.training_seconds_a_token(recipe)?,
                ));
            }
            self.steps.push(work);
        }
        Ok(())
    }

    fn add_predictions(
        &mut self,
        plan: &Plan,
        ensemble: &EnsemblePlan,
        member: &MemberPlan,
    ) -> Result<()> {
        let mut seconds_a_word = None;
        if let Some(model) = &member.model
            && !member.predictions.iter().all(Step::is_done)
        {
            let (derivation, length) = match member.stages.last() {
                Some((stage, _)) => (stage.derivation, stage.recipe.length),
                None => (model.derivation(), model.trained_length()),
            };
            let architecture = &model.model_config.architecture.derive(derivation)?;
            let compute = &plan.compute.for_prediction(ensemble.spec.ensemble.int8);
            let size = member.spec.window.size(length)?;
            let tokens_a_word =
                TOKENS_A_WORD * size.length as f64 / (size.text_tokens() - size.overlap) as f64;
            let seconds_a_token =
                CostModel { architecture, compute }.predicting_seconds_a_token(size.length)?;
            seconds_a_word = Some(tokens_a_word * seconds_a_token);
        }
        for (set, step) in ensemble.data.sets.iter().zip(&member.predictions) {
            let time = match seconds_a_word {
                Some(seconds) if !step.is_done() => {
                    Some(Duration::from_secs_f64(seconds * set.words as f64))
                }
                _ => None,
            };
            self.steps.push(StepEstimate {
                title: format!(
                    "predict {} with {}{}",
                    set.name, member.spec.name, member.seed_suffix
                ),
                done: step.is_done(),
                memory: None,
                time,
            });
        }
        Ok(())
    }
}

/// For a member that is not yet trained, returns the recipe and the memory of the remaining stage
/// that needs the most.
pub(super) fn training_memory<'a>(
    plan: &Plan,
    ensemble: &EnsemblePlan,
    member: &MemberPlan<'a>,
) -> Result<Option<(&'a Recipe, Memory)>> {
    let Some(base) = &member.model else { return Ok(None) };
    let mut stages = Vec::new();
    for &(stage, _) in member.stages.iter().filter(|(_, step)| !step.is_done()) {
        stages.push((&stage.recipe, stage_memory(plan, ensemble, base, stage)?));
    }
    Ok(stages.into_iter().max_by_key(|(_, memory)| memory.total()))
}

fn stage_memory(
    plan: &Plan,
    ensemble: &EnsemblePlan,
    base: &ModelInfo,
    training_spec: &TrainingSpec,
) -> Result<Memory> {
    let architecture = &base.model_config.architecture.derive(training_spec.derivation)?;
    let mut memory =
        CostModel { architecture, compute: plan.compute }.training_memory(&training_spec.recipe);
    memory.fixed += OTHER_BYTES + BYTES_A_TRAINING_WORD * ensemble.data.train.words;
    Ok(memory)
}

/// Suggests a setting that makes a batch of `batch` bytes fit in `room` bytes.
fn remedy(recipe: &Recipe, batch: u64, room: u64) -> String {
    let windows = room * recipe.batch_size.div_ceil(recipe.accumulate) as u64 / batch;
    match (windows, recipe.adapter_rank) {
        (1.., _) => format!(
            "set train.accumulate = {}, which runs each batch in parts",
            (recipe.batch_size as u64).div_ceil(windows)
        ),
        (0, None) if room == 0 => "set train.adapter_rank = 16, or choose a smaller `base`".into(),
        (0, _) if room == 0 => "choose a smaller `base`".into(),
        (0, _) => format!(
            "lower train.length from {}, and set train.accumulate = {}",
            recipe.length, recipe.batch_size
        ),
    }
}

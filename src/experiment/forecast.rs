//! What a plan will download, and how much memory and time it will take.

use std::{collections::BTreeMap, time::Duration};

use indicatif::HumanBytes;

use super::{
    Plan,
    plan::{MemberPlan, TeamPlan},
};
use crate::{
    error::{Result, refuse},
    ops::Compute,
    spec::{Budget, Recipe},
    train::Cost,
};

/// About what English and the task's other languages come to in the usual vocabularies.
const TOKENS_A_WORD: f64 = 1.25;

/// The program, a tokenizer and the allocator's slack.
const OTHER_BYTES: u64 = 400 << 20;
const BYTES_A_TRAINING_WORD: u64 = 9;

pub(crate) struct Forecast {
    pub steps: Vec<Work>,
    /// By model, where anything is left to download.
    pub downloads: BTreeMap<String, u64>,
    pub available_memory: Option<u64>,
}

pub(crate) struct Work {
    pub title: String,
    pub done: bool,
    pub memory: Option<u64>,
    pub time: Option<Duration>,
}

impl Forecast {
    /// Times a few layers of each model that has work left.
    pub(crate) fn new(plan: &Plan, with_predictions: bool, only: Option<&str>) -> Result<Self> {
        plan.jobs(with_predictions, only)?;
        let mut forecast = Self {
            steps: Vec::new(),
            downloads: BTreeMap::new(),
            available_memory: plan.on.free_memory(),
        };
        for (team, member) in plan.members(only) {
            forecast.add_training(plan, team, member)?;
            if with_predictions {
                forecast.add_predictions(plan, team, member)?;
            }
            if let Some(model) = &member.model {
                let derivation = member
                    .training
                    .as_ref()
                    .map_or(model.derivation(), |(trainee, _)| trainee.derivation);
                let most = forecast.downloads.entry(model.blueprint.base.to_string()).or_default();
                *most = model.blueprint.download_size(derivation)?.max(*most);
            }
        }
        forecast.downloads.retain(|_, bytes| *bytes > 0);
        Ok(forecast)
    }

    /// Refuses a training that cannot fit on the smallest of `devices`, which it might be given.
    pub(crate) fn check_memory(plan: &Plan, devices: &[Compute], only: Option<&str>) -> Result<()> {
        let Some(available) = devices.iter().filter_map(Compute::free_memory).min() else {
            return Ok(());
        };
        for (team, member) in plan.members(only) {
            if let Some((recipe, [fixed, batch])) = training_memory(plan, team, member)?
                && fixed + batch > available
            {
                refuse!(
                    "member `{}` needs about {} to train, and {} is free; {}",
                    member.title,
                    HumanBytes(fixed + batch),
                    HumanBytes(available),
                    remedy(recipe, batch, available.saturating_sub(fixed))
                );
            }
        }
        Ok(())
    }

    fn add_training(&mut self, plan: &Plan, team: &TeamPlan, member: &MemberPlan) -> Result<()> {
        let (Some((trainee, step)), Some(base)) = (&member.training, &member.model) else {
            return Ok(());
        };
        let mut work = Work {
            title: format!("train {}", member.title),
            done: step.is_done(),
            memory: None,
            time: None,
        };
        if let Some((recipe, [fixed, batch])) = training_memory(plan, team, member)? {
            let words = match recipe.budget {
                Budget::Words(words) => words as f64,
                Budget::Epochs(epochs) => {
                    f64::from(epochs) * team.data.train.words as f64 / (1. - recipe.rare_share)
                }
            };
            let cost = Cost {
                architecture: &base.blueprint.architecture.derive(trainee.derivation)?,
                on: plan.on,
            };
            work.memory = Some(fixed + batch);
            work.time = Some(Duration::from_secs_f64(
                words * TOKENS_A_WORD * cost.training_seconds_a_token(recipe)?,
            ));
        }
        self.steps.push(work);
        Ok(())
    }

    fn add_predictions(&mut self, plan: &Plan, team: &TeamPlan, member: &MemberPlan) -> Result<()> {
        let mut seconds_a_word = None;
        if let Some(model) =
            member.model.as_ref().filter(|_| member.predictions.iter().any(|step| !step.is_done()))
        {
            let ours = member
                .training
                .as_ref()
                .map(|(trainee, _)| (trainee.derivation, trainee.recipe.length));
            let (derivation, length) = ours.unwrap_or((model.derivation(), model.trained_length()));
            let (architecture, size) = (
                model.blueprint.architecture.derive(derivation)?,
                member.spec.window.size(length)?,
            );
            let tokens_a_word =
                TOKENS_A_WORD * size.length as f64 / (size.room() - size.overlap) as f64;
            seconds_a_word = Some(
                tokens_a_word
                    * Cost {
                        architecture: &architecture,
                        on: &plan.on.for_prediction(team.spec.ensemble.int8),
                    }
                    .predicting_seconds_a_token(size.length)?,
            );
        }
        for (set, step) in team.data.sets.iter().zip(&member.predictions) {
            let time = seconds_a_word
                .filter(|_| !step.is_done())
                .map(|seconds| Duration::from_secs_f64(seconds * set.words as f64));
            self.steps.push(Work {
                title: format!("predict {} with {}", set.name, member.spec.name),
                done: step.is_done(),
                memory: None,
                time,
            });
        }
        Ok(())
    }
}

/// For a member that has yet to train: its recipe, and its bytes apart from the batch and for it.
pub(super) fn training_memory<'a>(
    plan: &Plan,
    team: &TeamPlan,
    member: &MemberPlan<'a>,
) -> Result<Option<(&'a Recipe, [u64; 2])>> {
    let (Some((trainee, step)), Some(base)) = (&member.training, &member.model) else {
        return Ok(None);
    };
    let architecture = &base.blueprint.architecture.derive(trainee.derivation)?;
    let [weights, batch] = Cost { architecture, on: plan.on }.training_memory(&trainee.recipe);
    let fixed = weights + OTHER_BYTES + BYTES_A_TRAINING_WORD * team.data.train.words;
    Ok((!step.is_done()).then_some((&trainee.recipe, [fixed, batch])))
}

/// The setting that makes a `batch` of so many bytes fit in `room`.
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

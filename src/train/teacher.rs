//! A trained ensemble whose probabilities a member learns beside the gold labels.

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::{
    checkpoint::Identity,
    ensemble::Ensemble,
    error::{Result, refuse},
    ops::Compute,
    spec::{EnsembleSpec, Origin, Subtasks, Teaching},
    text::MarkSet,
};

pub(crate) struct Teacher {
    ensemble: Ensemble,
}

impl Teacher {
    /// All that decides what it teaches. Downloads no weights.
    pub(crate) fn identify(teaching: &Teaching, marks: &MarkSet) -> Result<Value> {
        let spec = EnsembleSpec::load(&teaching.ensemble)?;
        if spec.marks != *marks {
            refuse!("its `marks` are not its pupil's; list the same in both");
        }
        let mut members = Vec::new();
        for member in &spec.members {
            let Origin::Checkpoint(place, reading) = &member.origin else {
                refuse!(
                    "its member `{}` has no checkpoint; name the ensemble.toml that `virgule run` wrote",
                    member.name
                );
            };
            let model = Identity::of_member(member, place)
                .map_err(|e| e.at(format!("its member `{}`", member.name)))?;
            let trained_for = model.training.as_ref().map(|training| training.recipe.subtasks);
            if member.subtasks.or(trained_for) == Some(Subtasks::Ends) {
                continue;
            }
            members.push(json!([
                model.digest,
                reading,
                model.window(member.window)?,
                member.weight
            ]));
            members.extend(member.merge_adapters.then(|| json!("merged")));
        }
        if members.is_empty() {
            refuse!("it knows only sentence ends; name one that knows marks");
        }
        Ok(json!([members, spec.vote, teaching.weight]))
    }

    /// Fetches its members' bases, and refuses them unless they load.
    pub(crate) fn check_files(teaching: &Teaching) -> Result<()> {
        Self::load(teaching, &Compute::cpu()).map(drop)
    }

    pub(super) fn load(teaching: &Teaching, on: &Compute) -> Result<Self> {
        let ensemble = Ensemble::load(&EnsembleSpec::load(&teaching.ensemble)?, on)?;
        Ok(Self { ensemble })
    }

    /// `[words, labels]` for each passage. It reads only what its pupil will, so that it teaches
    /// nothing which the pupil could not know.
    pub(super) fn probabilities(&self, passages: &[Vec<&str>]) -> Result<Vec<Vec<f32>>> {
        let read = |words: &Vec<&str>| {
            let models = self.ensemble.members.iter().filter_map(|(_, voter)| voter.model());
            let predictions = models.map(|member| {
                let mut reader = member.reader();
                reader.push(words.iter().copied())?;
                reader.break_off()
            });
            Ok(self.ensemble.vote.probabilities(&predictions.collect::<Result<Vec<_>>>()?))
        };
        passages.par_iter().map(read).collect()
    }
}

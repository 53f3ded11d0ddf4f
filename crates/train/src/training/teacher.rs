//! A trained ensemble whose probabilities a member learns beside the gold labels.

use serde_json::{Value, json};
use virgule_core::{
    batch::InputText,
    error::Result,
    model_files::Hub,
    monitor::Monitor,
    prediction::{Head, Subtasks},
    refuse,
    stream::InputWord,
};
use virgule_hub::HubClient;
use virgule_model::{Ensemble, checkpoint::ModelInfo, ops::Compute};
use virgule_spec::{EnsembleSpec, MemberOrigin, TeacherSpec};
use virgule_text::MarkSet;

use super::examples::Example;

pub struct Teacher {
    ensemble: Ensemble,
    monitor: Monitor,
}

impl Teacher {
    /// Returns everything that determines the teacher's targets. No weights are downloaded.
    pub fn identify(teacher_spec: &TeacherSpec, marks: &MarkSet, hub: &dyn Hub) -> Result<Value> {
        let spec = EnsembleSpec::load(&teacher_spec.ensemble, teacher_spec.built_ins)?;
        if spec.marks != *marks {
            refuse!("its `marks` are not its student's; list the same in both");
        }
        let mut members = Vec::new();
        // A training window has no times, so a timing member abstains on it.
        for member in
            spec.members.iter().filter(|member| !member.is_timing() || member.needs_training())
        {
            let MemberOrigin::Checkpoint(location, reading) = &member.origin else {
                refuse!(
                    "its member `{}` has no checkpoint; name the ensemble.toml that `virgule run` wrote",
                    member.name
                );
            };
            let model = ModelInfo::of_member(member, location, hub)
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
            if member.merge_adapters {
                members.push(json!("merged"));
            }
        }
        if members.is_empty() {
            refuse!("it knows only sentence ends; name one that knows marks");
        }
        Ok(json!([members, spec.vote, teacher_spec.weight]))
    }

    /// Fetches its members' bases, and refuses them unless they load.
    pub fn check_files(teacher_spec: &TeacherSpec, monitor: &Monitor) -> Result<()> {
        Self::load(teacher_spec, &Compute::cpu(), monitor).map(drop)
    }

    pub(super) fn load(
        teacher_spec: &TeacherSpec,
        compute: &Compute,
        monitor: &Monitor,
    ) -> Result<Self> {
        let spec = EnsembleSpec::load(&teacher_spec.ensemble, teacher_spec.built_ins)?;
        let ensemble = Ensemble::load(&spec, compute, &HubClient::new(monitor))?;
        Ok(Self { ensemble, monitor: monitor.clone() })
    }

    /// Gives each example the teacher's probabilities. The teacher reads only the words that the
    /// student will, so that its targets rely on nothing the student cannot see.
    pub(super) fn teach(&self, examples: &mut [Example]) -> Result<()> {
        let input = |word: String| InputWord { text: word.into(), ..InputWord::default() };
        let text = |Example { words, ending, .. }: &Example| InputText {
            words: words.iter().map(|word| input(word.text.to_string())).collect(),
            ending: *ending,
        };
        let texts: Vec<_> = examples.iter().map(text).collect();
        let votes = self.ensemble.predict_all(&texts, &self.monitor)?;
        for (example, mut voted) in examples.iter_mut().zip(votes) {
            let probabilities = voted.ensemble[Head::Mark].probabilities.take();
            example.teacher_probabilities = probabilities.expect("models give probabilities");
        }
        Ok(())
    }
}

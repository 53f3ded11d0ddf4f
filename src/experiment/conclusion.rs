//! The last step, which makes a run's results unless they are those of its plan already.

use std::path::Path;

use serde_json::json;

use super::{
    Plan, Run,
    plan::{RESULTS, ensemble_file},
    store::{Inputs, Journal, Lock, Seal},
};
use crate::{
    disk,
    error::Result,
    metrics::Scores,
    spec::{CorpusSpec, Origin},
};

/// The name of the step, and of the job that does it.
pub(super) const RESULTS_JOB: &str = "results";
const RESULTS_SEAL: &str = "steps/results.json";

/// Writes the page for a run's scores, while the folder is still ours.
pub(crate) type Report<'a> = &'a dyn Fn(&Scores) -> Result<()>;

impl Run<'_> {
    pub(super) fn results(&self, report: Report) -> Result<Scores> {
        let (plan, out) = (self.plan, &self.plan.out);
        let _lock = Lock::job(out, RESULTS_JOB)?;
        if plan.results_fault()?.is_none() {
            return Scores::read(&out.join("scores.json"));
        }
        Journal::of(out, Path::new(RESULTS_JOB)).keep(|| {
            let scores = self.write_results()?;
            self.write_manifest()?;
            report(&scores)?;
            let ensembles = plan.teams.iter().map(|team| out.join(ensemble_file(team.spec)));
            let outputs: Vec<_> = ensembles
                .chain(RESULTS.map(|name| out.join(name)))
                .filter(|path| path.exists())
                .collect();
            Seal::new(&plan.results_inputs()?, "", out, &outputs)?
                .write(&out.join(RESULTS_SEAL))?;
            Ok(scores)
        })
    }
}

impl Plan<'_> {
    /// Why the results are not those of this plan, unless they are.
    pub(super) fn results_fault(&self) -> Result<Option<String>> {
        let Some(seal) = Seal::read(&self.out.join(RESULTS_SEAL))? else {
            return Ok(Some("nothing records what they were made from".into()));
        };
        let changes = self.results_inputs()?.changes(&seal.inputs);
        if !changes.is_empty() {
            return Ok(Some(format!("changed since: {}", changes.join(", "))));
        }
        Ok(seal
            .broken_file(&self.out)
            .map(|path| format!("{} has changed or gone", path.display())))
    }

    fn results_inputs(&self) -> Result<Inputs> {
        let mut steps = Vec::new();
        for step in self.members(None).flat_map(|(_, member)| member.steps()) {
            steps.push([step.key.clone(), step.contents()?]);
        }
        let members = self.members(None).map(|(_, own)| {
            let files = match &own.spec.origin {
                Origin::Predictions(path) => Some(disk::resolve(path)),
                _ => None,
            };
            let place = own.model.as_ref().map(|model| &model.place);
            json!([own.title, own.spec.weight, own.spec.window, own.spec.subtasks, place, files])
        });
        let (spec, teams) = (self.spec, self.teams.iter().map(|team| team.spec));
        let corpora: Vec<_> = spec.corpora.iter().map(CorpusSpec::resolved).collect();
        let files: Vec<_> = teams.clone().map(|team| disk::resolve(&team.path)).collect();
        Ok(Inputs::new(json!({
            "the members' steps": steps,
            "the members": members.collect::<Vec<_>>(),
            "vote": teams.map(|team| json!([team.ensemble.vote, team.ensemble.int8])).collect::<Vec<_>>(),
            "corpus": corpora,
            "sweep": [spec.sweep],
            "the command": [spec.source, files, spec.seed, spec.save_every, self.on.device.to_string()],
            "the run's place": disk::resolve(&self.out),
            "Virgule's version": env!("CARGO_PKG_VERSION"),
        })))
    }
}

//! The last step of a run, which writes the results unless they are already up to date.

use std::path::Path;

use serde_json::json;
use virgule_core::{disk, error::Result};
use virgule_eval::metrics::{Scores, seed_folder};
use virgule_spec::{CorpusSpec, MemberOrigin};

use super::{
    Plan, Run,
    plan::RESULTS,
    store::{Lock, StepChecksums, StepInputs, StepLog},
};

/// The name of the step, and of the job that does it.
pub(super) const RESULTS_JOB: &str = "results";
const RESULTS_CHECKSUMS: &str = "steps/results.json";

impl Run<'_> {
    pub(super) fn results(&self) -> Result<Scores> {
        let (plan, out) = (self.plan, &self.plan.out);
        let _lock = Lock::job(out, RESULTS_JOB)?;
        if plan.results_fault()?.is_none() {
            return plan.stored_scores();
        }
        StepLog::of(out, Path::new(RESULTS_JOB)).keep(plan.monitor, |monitor| {
            let scores = self.write_results(monitor)?;
            self.write_manifest()?;
            disk::write(&out.join("report.html"), crate::report::page(plan, &scores)?)?;
            let seeds = &plan.spec.seeds;
            let outputs: Vec<_> = (plan.all_ensembles().map(|ensemble| out.join(&ensemble.file)))
                .chain(
                    seeds[1..]
                        .iter()
                        .map(|&seed| seed_folder(out, seeds, seed).join("predictions")),
                )
                .chain(RESULTS.map(|name| out.join(name)))
                .filter(|path| path.exists())
                .collect();
            StepChecksums::new(&plan.results_inputs()?, "", out, &outputs)?
                .write(&out.join(RESULTS_CHECKSUMS))?;
            Ok(scores)
        })
    }
}

impl Plan<'_> {
    /// The scores that the run has written.
    pub fn stored_scores(&self) -> Result<Scores> {
        let path = self.out.join("scores.json");
        let mut scores = Scores::read(&path)?;
        for (name, _) in scores.sets.iter().filter(|(_, set)| set.has_mixed_labels()) {
            self.monitor.note(format!(
                "warning: the stored macro scores of {name} are means over different labels, so they \
                 cannot be ranked. To get them over the same labels, remove {} and run this again; \
                 nothing is trained or predicted anew.",
                path.display()
            ));
        }
        for set in self.ensembles.iter().flat_map(|ensemble| &ensemble.data.sets) {
            scores.sets.entry(set.name.clone()).and_modify(|own| own.overlap = set.overlap);
        }
        Ok(scores)
    }

    /// Returns why the results are out of date for this plan, or `None` if they are up to date.
    pub(super) fn results_fault(&self) -> Result<Option<String>> {
        let Some(checksums) = StepChecksums::read(&self.out.join(RESULTS_CHECKSUMS))? else {
            return Ok(Some("nothing records what they were made from".into()));
        };
        let changes = self.results_inputs()?.changes(&checksums.inputs);
        if !changes.is_empty() {
            return Ok(Some(format!("changed since: {}", changes.join(", "))));
        }
        Ok(checksums
            .broken_file(&self.out)?
            .map(|path| format!("{} has changed or gone", path.display())))
    }

    fn results_inputs(&self) -> Result<StepInputs> {
        let mut steps = Vec::new();
        for step in self.members(None).flat_map(|(_, member)| member.steps()) {
            steps.push([step.key.clone(), step.contents()?]);
        }
        let members = self.members(None).map(|(_, own)| {
            let files = match &own.spec.origin {
                MemberOrigin::Predictions(path) => Some(disk::resolve(path)),
                _ => None,
            };
            let place = own.model.as_ref().map(|model| &model.location);
            json!([own.title, own.spec.weight, own.spec.window, own.spec.subtasks, place, files])
        });
        let (spec, ensembles) = (self.spec, self.ensembles.iter().map(|ensemble| ensemble.spec));
        let corpora: Vec<_> = spec.corpora.iter().map(CorpusSpec::resolved).collect();
        let files: Vec<_> =
            ensembles.clone().map(|ensemble| disk::resolve(&ensemble.path)).collect();
        Ok(StepInputs::new(json!({
            "the members' steps": steps,
            "the members": members.collect::<Vec<_>>(),
            "vote": ensembles
                .map(|own| json!([own.ensemble.vote, own.ensemble.int8]))
                .collect::<Vec<_>>(),
            "corpus": corpora,
            "sweep": [spec.sweep],
            "the command": [spec.source, files, spec.seed, spec.save_every, self.compute.device.to_string()],
            "the run's place": disk::resolve(&self.out),
            "Virgule's version": env!("CARGO_PKG_VERSION"),
        })))
    }
}

//! The last step of a run, which writes the results unless they are already up to date.

use std::path::Path;

use serde_json::{Value, json};
use virgule_core::{disk, error::Result};
use virgule_eval::metrics::{Scores, seed_folder};
use virgule_spec::{CorpusSpec, MemberOrigin};

use super::{
    Plan, Run, manifest,
    page::page,
    plan::{EnsemblePlan, MemberPlan, RESULTS},
    store::{InputRecord, Lock, Step, StepChecksums, StepLog, file_digest},
};

/// The name of the step, and of the job that does it.
pub(super) const RESULTS_JOB: &str = "results";
const RESULTS_CHECKSUMS: &str = "steps/results.json";

/// Raised whenever a fix changes how stored predictions are voted on or scored. That makes only the
/// results stale, as a new version of Virgule does.
const SCORING_REVISION: u32 = 2;

impl Run<'_> {
    pub(super) fn results(&self) -> Result<Scores> {
        let plan = self.plan;
        let out = &plan.out;
        let _lock = Lock::job(out, RESULTS_JOB)?;
        if plan.results_fault()?.is_none() {
            return plan.stored_scores();
        }
        StepLog::of(out, Path::new(RESULTS_JOB)).keep(plan.monitor, |monitor| {
            let scores = self.write_results(monitor)?;
            self.write_manifest()?;
            disk::write(&out.join("report.html"), page(plan, &scores)?)?;
            let seeds = &plan.spec.seeds;
            let mut outputs = Vec::from(RESULTS.map(|name| out.join(name)));
            outputs.extend(plan.all_ensembles().map(|ensemble| out.join(&ensemble.file)));
            outputs.extend(
                seeds[1..].iter().map(|&seed| seed_folder(out, seeds, seed).join("predictions")),
            );
            outputs.retain(|path| path.exists());
            StepChecksums::new(&plan.results_inputs()?, "", out, &outputs)?
                .write(&out.join(RESULTS_CHECKSUMS))?;
            Ok(scores)
        })
    }

    fn write_manifest(&self) -> Result<()> {
        let plan = self.plan;
        let mut corpus = blake3::Hasher::new();
        for EnsemblePlan { data, .. } in &plan.ensembles {
            for set in data.sets.iter().chain([&data.train]) {
                corpus.update(set.digest.as_bytes());
            }
        }
        let describe = |ensembles: &[EnsemblePlan]| {
            ensembles
                .iter()
                .map(|ensemble| self.describe_ensemble(ensemble))
                .collect::<Result<Vec<_>>>()
        };
        let replicate = |group: &[EnsemblePlan]| {
            Ok(json!({ "seed": group[0].seed, "ensembles": describe(group)? }))
        };
        let replicates = plan.replicates.chunks(plan.ensembles.len()).map(replicate);
        let manifest = json!({
            "version": manifest::VERSION,
            "versions": { "virgule": env!("CARGO_PKG_VERSION") },
            "device": plan.compute.device.to_string(),
            "precision": plan.compute.precision.to_string(),
            "seed": plan.spec.seed,
            "spec": plan.spec,
            "corpora": plan.spec.corpora.iter().map(CorpusSpec::resolved).collect::<Vec<_>>(),
            "corpus_digest": corpus.finalize().to_string(),
            "ensembles": describe(&plan.ensembles)?,
            "replicates": replicates.collect::<Result<Vec<_>>>()?,
        });
        disk::write_json(&plan.out.join("manifest.json"), &manifest)
    }

    fn describe_ensemble(&self, ensemble: &EnsemblePlan) -> Result<Value> {
        let step = |step: &Step| disk::relative(&step.folder, &self.plan.out);
        let member = |member: &MemberPlan| {
            json!({
                "name": member.spec.name,
                "base": member.model.as_ref().map(|model| &model.model_config.base),
                "digest": member.model.as_ref().map(|model| &model.digest),
                "training": member.checkpoint_step().map(step),
                "predictions": member.predictions.iter().map(step).collect::<Vec<_>>(),
            })
        };
        Ok(json!({
            "file": ensemble.file,
            "file_digest": file_digest(&self.plan.out.join(&ensemble.file))?,
            "source": disk::resolve(&ensemble.spec.path),
            "training_counts": ensemble.trained()?.1,
            "languages": ensemble.data.languages,
            "train": ensemble.data.train,
            "sets": ensemble.data.sets,
            "members": ensemble.members.iter().map(member).collect::<Vec<_>>(),
        }))
    }
}

impl Plan<'_> {
    /// The scores that the run has written.
    pub fn stored_scores(&self) -> Result<Scores> {
        let mut scores = Scores::read(&self.out.join("scores.json"))?;
        for set in self.ensembles.iter().flat_map(|ensemble| &ensemble.data.sets) {
            scores.sets.entry(set.name.clone()).and_modify(|scores| scores.overlap = set.overlap);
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

    fn results_inputs(&self) -> Result<InputRecord> {
        let mut steps = Vec::new();
        for step in self.members(None).flat_map(|(_, member)| member.steps()) {
            steps.push([step.key.clone(), step.contents()?]);
        }
        let members = self.members(None).map(|(_, member)| {
            let files = match &member.spec.origin {
                MemberOrigin::Predictions(path) => Some(disk::resolve(path)),
                _ => None,
            };
            let place = member.model.as_ref().map(|model| &model.location);
            json!([
                member.title,
                member.spec.weight,
                member.spec.window,
                member.spec.subtasks,
                place,
                files
            ])
        });
        let spec = self.spec;
        let ensembles = spec.ensembles.iter();
        let corpora: Vec<_> = spec.corpora.iter().map(CorpusSpec::resolved).collect();
        let files: Vec<_> =
            ensembles.clone().map(|ensemble| disk::resolve(&ensemble.path)).collect();
        Ok(InputRecord::new(json!({
            "the members' steps": steps,
            "the members": members.collect::<Vec<_>>(),
            "vote": ensembles
                .map(|entry| json!([entry.ensemble.vote, entry.ensemble.int8]))
                .collect::<Vec<_>>(),
            "corpus": corpora,
            "sweep": [spec.sweep],
            "the command": [spec.source, files, spec.seed, spec.save_every, self.compute.device.to_string()],
            "the run's place": disk::resolve(&self.out),
            "the scoring": SCORING_REVISION,
            "Virgule's version": env!("CARGO_PKG_VERSION"),
        })))
    }
}

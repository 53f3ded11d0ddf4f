//! `manifest.json`: all that went into a run.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::Deserialize;
use serde_json::{Value, json};
use virgule_core::{
    disk,
    error::{Error, Result},
    refuse,
};
use virgule_spec::{CorpusSpec, EnsembleSpec, Invocation, SweepSpec};

use super::{
    Run,
    data::DataSet,
    plan::{EnsemblePlan, MemberPlan},
};

const VERSION: u32 = 1;

/// The part of `manifest.json` that a sweep reads back.
#[derive(Deserialize)]
pub struct Manifest {
    pub device: String,
    pub precision: String,
    pub spec: SpecRecord,
    /// The corpora, with absolute paths.
    pub corpora: Vec<CorpusSpec>,
    /// The first seed, and each ensemble as it was trained with that.
    seed: u64,
    pub ensembles: Vec<EnsembleRecord>,
    /// The same for each further seed.
    #[serde(default)]
    replicates: Vec<ReplicateRecord>,
}

#[derive(Deserialize)]
struct ReplicateRecord {
    seed: u64,
    ensembles: Vec<EnsembleRecord>,
}

#[derive(Deserialize)]
pub struct SpecRecord {
    pub sweep: SweepSpec,
    pub source: Invocation,
}

/// An ensemble in the manifest. Its paths are relative to the run's folder.
#[derive(Deserialize)]
pub struct EnsembleRecord {
    pub file: PathBuf,
    file_digest: String,
    /// The spec that it was trained from.
    pub source: PathBuf,
    pub training_counts: Option<Vec<u64>>,
    pub languages: Vec<String>,
    pub train: DataSet,
    pub sets: Vec<DataSet>,
    pub members: Vec<MemberRecord>,
}

#[derive(Deserialize)]
pub struct MemberRecord {
    pub name: String,
    pub training: Option<PathBuf>,
    /// The folder of the prediction step for each set.
    pub predictions: Vec<PathBuf>,
}

impl Manifest {
    pub fn read(run: &Path) -> Result<Self> {
        let path = run.join("manifest.json");
        if !path.is_file() {
            refuse!(
                "{} is not a finished run; name a folder that `virgule run` wrote",
                run.display()
            );
        }
        let json: Value = disk::read_json(&path)?;
        disk::check_version(&path, &json, VERSION)?;
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::input(format!("{}: {cause}; run the experiment again", path.display()))
        };
        let manifest = Self::deserialize(json).map_err(|e| damaged(&e))?;
        let is_whole = |ensemble: &EnsembleRecord| {
            !ensemble.languages.is_empty()
                && ensemble
                    .members
                    .iter()
                    .all(|member| member.predictions.len() == ensemble.sets.len())
        };
        let shape = |ensemble: &EnsembleRecord| (ensemble.sets.len(), ensemble.members.len());
        let is_whole = !manifest.corpora.is_empty()
            && !manifest.ensembles.is_empty()
            && manifest.ensembles.iter().all(is_whole)
            && manifest.replicates.iter().all(|own| {
                own.ensembles.iter().map(shape).eq(manifest.ensembles.iter().map(shape))
                    && own.ensembles.iter().all(is_whole)
            });
        if is_whole { Ok(manifest) } else { Err(damaged(&"some of it is missing")) }
    }

    /// Each seed, and ensemble number `index` as it was trained with that seed.
    pub fn seeds_of(&self, index: usize) -> impl Iterator<Item = (u64, &EnsembleRecord)> {
        let others = self.replicates.iter().map(move |own| (own.seed, &own.ensembles[index]));
        [(self.seed, &self.ensembles[index])].into_iter().chain(others)
    }
}

impl EnsembleRecord {
    /// The trained ensemble, which must still be the one that made the stored predictions.
    pub fn ensemble(&self, run: &Path) -> Result<EnsembleSpec> {
        let path = run.join(&self.file);
        let ensemble = EnsembleSpec::load(&path)?;
        let counts_fit =
            self.training_counts.as_ref().is_none_or(|counts| counts.len() == ensemble.marks.len());
        if digest(&path)? != self.file_digest
            || ensemble.members.len() != self.members.len()
            || !counts_fit
        {
            refuse!("{} has changed since the run ended; run it again", path.display());
        }
        Ok(ensemble)
    }
}

impl Run<'_> {
    pub(super) fn write_manifest(&self) -> Result<()> {
        let plan = self.plan;
        let mut corpus = blake3::Hasher::new();
        for ensemble in &plan.ensembles {
            ensemble
                .data
                .sets
                .iter()
                .chain([&ensemble.data.train])
                .for_each(|set| _ = corpus.update(set.digest.as_bytes()));
        }
        let describe = |ensembles: &[EnsemblePlan]| {
            ensembles.iter().map(|own| self.describe_ensemble(own)).collect::<Result<Vec<_>>>()
        };
        let replicate =
            |own: &[EnsemblePlan]| Ok(json!({ "seed": own[0].seed, "ensembles": describe(own)? }));
        let replicates = plan.replicates.chunks(plan.ensembles.len()).map(replicate);
        let manifest = json!({
            "version": VERSION,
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
        let step = |step: &super::Step| disk::relative(&step.folder, &self.plan.out);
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
            "file_digest": digest(&self.plan.out.join(&ensemble.file))?,
            "source": disk::resolve(&ensemble.spec.path),
            "training_counts": ensemble.trained()?.1,
            "languages": ensemble.data.languages,
            "train": ensemble.data.train,
            "sets": ensemble.data.sets,
            "members": ensemble.members.iter().map(member).collect::<Vec<_>>(),
        }))
    }
}

fn digest(path: &Path) -> Result<String> {
    Ok(blake3::hash(&fs::read(path).map_err(|e| Error::reading(path, e))?).to_string())
}

//! `manifest.json`: all that went into a run.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use virgule_core::{
    built_in::{BuiltInMember, BuiltIns},
    disk,
    error::Result,
    refuse,
};
use virgule_eval::metrics::SEEDS_FOLDER;
use virgule_spec::{CorpusSpec, EnsembleSpec, Invocation, SweepSpec};

use super::{data::DataSet, store::file_digest};

pub(super) const VERSION: u32 = 1;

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
    #[serde(rename = "teams", default)]
    ensembles: Value,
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
        let remedy = "run the experiment again";
        let manifest: Self = disk::read_record(&path, VERSION, remedy)?;
        let is_whole = |ensemble: &EnsembleRecord| {
            let has_every_set =
                |member: &MemberRecord| member.predictions.len() == ensemble.sets.len();
            !ensemble.languages.is_empty() && ensemble.members.iter().all(has_every_set)
        };
        let shape = |ensemble: &EnsembleRecord| (ensemble.sets.len(), ensemble.members.len());
        let are_whole = |ensembles: &[EnsembleRecord]| {
            ensembles.iter().all(is_whole)
                && ensembles.iter().map(shape).eq(manifest.ensembles.iter().map(shape))
        };
        let is_whole = !manifest.corpora.is_empty()
            && !manifest.ensembles.is_empty()
            && are_whole(&manifest.ensembles)
            && manifest.replicates.iter().all(|replicate| are_whole(&replicate.ensembles));
        if !is_whole {
            refuse!("{}: some of it is missing; {remedy}", path.display());
        }
        Ok(manifest)
    }

    /// The manifest of the run whose folder is `predictions`, or which wrote them into its folder.
    pub fn of_predictions(predictions: &Path) -> Result<Option<Self>> {
        let predictions = disk::resolve(predictions);
        let is_run = |folder: &&Path| {
            folder.join("steps").is_dir() && folder.join("manifest.json").is_file()
        };
        let Some(run) = predictions.ancestors().find(is_run) else { return Ok(None) };
        let outputs = ["predictions", SEEDS_FOLDER, "submission.zip"];
        if predictions != run && !outputs.iter().any(|name| predictions.starts_with(run.join(name)))
        {
            return Ok(None);
        }
        Self::read(run).map(Some)
    }

    /// The marks that the run read as no mark in the corpus at `gold`. A corpus that has moved is
    /// known by the name that the path of its `predictions` has. Failing that, these are the marks
    /// that it read so in all its corpora.
    pub fn unlabelled_marks(&self, gold: &Path, predictions: &Path) -> Vec<String> {
        let gold = disk::resolve(gold);
        let is_named = |corpus: &&CorpusSpec| {
            corpus
                .name
                .as_ref()
                .is_some_and(|name| predictions.iter().any(|part| part == name.as_str()))
        };
        let at_gold = self.corpora.iter().find(|corpus| gold.starts_with(&corpus.path));
        if let Some(corpus) = at_gold.or_else(|| self.corpora.iter().find(is_named)) {
            return corpus.unlabelled_marks.clone();
        }
        let mut marks = self.corpora[0].unlabelled_marks.clone();
        marks.retain(|mark| {
            self.corpora.iter().all(|corpus| corpus.unlabelled_marks.contains(mark))
        });
        marks
    }

    /// The built-in members that the run predicted with or trained from, with their revisions.
    pub fn built_in_members(&self) -> Vec<BuiltInMember> {
        let ensembles = self.spec.ensembles.as_array().into_iter().flatten();
        let members =
            ensembles.filter_map(|entry| entry["ensemble"]["members"].as_array()).flatten();
        let built_in = |member: &Value| {
            let places = ["/origin/untrained/base", "/origin/checkpoint/0", "/origin/timing"];
            let location = places.iter().find_map(|place| member.pointer(place))?;
            Some(
                BuiltIns::NONE
                    .member_of_run(location["built_in"].as_str()?, location["revision"].as_str()),
            )
        };
        members.filter_map(built_in).collect()
    }

    /// Each seed, and ensemble number `index` as it was trained with that seed.
    pub fn seeds_of(&self, index: usize) -> impl Iterator<Item = (u64, &EnsembleRecord)> {
        let others = self
            .replicates
            .iter()
            .map(move |replicate| (replicate.seed, &replicate.ensembles[index]));
        [(self.seed, &self.ensembles[index])].into_iter().chain(others)
    }
}

impl EnsembleRecord {
    /// The trained ensemble, which must still be the one that made the stored predictions.
    pub fn ensemble(&self, run: &Path) -> Result<EnsembleSpec> {
        let path = run.join(&self.file);
        let ensemble = EnsembleSpec::load(&path, BuiltIns::NONE)?;
        let counts_fit =
            self.training_counts.as_ref().is_none_or(|counts| counts.len() == ensemble.marks.len());
        if file_digest(&path)? != self.file_digest
            || ensemble.members.len() != self.members.len()
            || !counts_fit
        {
            refuse!("{} has changed since the run ended; run it again", path.display());
        }
        Ok(ensemble)
    }
}

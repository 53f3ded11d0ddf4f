//! An experiment's spec: which ensembles to train, and on which corpora.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use virgule_core::{built_in::BuiltIns, disk, error::Result};
use virgule_text::MarkSet;

use super::{
    corpus::{CorpusKeys, CorpusSpec, check_names},
    corpus_marks::marks_of_corpora,
    ensemble::{EnsembleKeys, EnsembleSpec},
    file::SpecFile,
    idle_keys::IdleKeys,
    member::MemberSpec,
    member_keys::MemberKeys,
    overrides::{Invocation, Override},
    recipe::TrainKeys,
    slurm::SlurmSpec,
    sweep::SweepSpec,
};

pub const MAX_SEEDS: usize = 32;

#[derive(Debug, Clone, Serialize)]
pub struct ExperimentSpec {
    /// The file's name without its extension.
    pub name: String,
    /// The first of `seeds`.
    pub seed: u64,
    /// The seeds with which every member is trained. There is at least one.
    pub seeds: Vec<u64>,
    /// The number of minutes between saves of the training state.
    pub save_every: f64,
    /// There is at least one corpus. The submission is made for the first.
    pub corpora: Vec<CorpusSpec>,
    #[serde(rename = "teams")]
    pub ensembles: Vec<ExperimentEnsemble>,
    pub sweep: SweepSpec,
    #[serde(skip)]
    pub slurm: SlurmSpec,
    pub source: Invocation,
    #[serde(skip)]
    pub idle_keys: IdleKeys,
    #[serde(skip)]
    pub built_ins: BuiltIns,
}

/// An ensemble and the languages that it is trained on and predicts.
#[derive(Debug, Clone, Serialize)]
pub struct ExperimentEnsemble {
    /// The ensemble's language, if each language has its own ensemble. It also names the folder of
    /// the ensemble's results in a run.
    pub folder: Option<String>,
    pub ensemble: EnsembleSpec,
    pub path: PathBuf,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExperimentKeys {
    #[serde(rename = "version")]
    _version: Option<u32>,
    ensemble: Option<Ensembles>,
    seed: Option<u64>,
    seeds: Option<Vec<u64>>,
    save_every: Option<f64>,
    corpus: Option<CorpusKeys>,
    #[serde(default)]
    corpora: BTreeMap<String, CorpusKeys>,
    #[serde(default)]
    train: TrainKeys,
    #[serde(default)]
    sweep: SweepSpec,
    #[serde(default)]
    slurm: SlurmSpec,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "give the path of an ensemble's spec, or one a language: { en = \"…\" }"
)]
enum Ensembles {
    One(PathBuf),
    ByLanguage(BTreeMap<String, PathBuf>),
}

impl ExperimentSpec {
    /// Reads the spec and its ensembles. Each of `overrides` is `KEY=VALUE`.
    pub fn load(path: &Path, overrides: &[String], built_ins: BuiltIns) -> Result<Self> {
        let overrides = Override::parse_all(overrides, built_ins)?;
        let invocation = Invocation {
            path: disk::resolve(path.parent().unwrap_or(path))
                .join(path.file_name().unwrap_or_default()),
            overrides: overrides.iter().map(Override::resolved).collect(),
        };
        let (for_ensembles, for_experiment): (Vec<_>, _) =
            overrides.into_iter().partition(Override::is_for_ensemble);
        let source = SpecFile::read(path, for_experiment, built_ins)?;
        let keys: ExperimentKeys = source.parse()?;
        keys.train.check(&source, "train")?;
        let corpora = CorpusSpec::list(keys.corpus, keys.corpora, &source)?;
        let save_every = keys.save_every.unwrap_or(3.);
        source.require(
            (0. ..=1e6).contains(&save_every),
            "save_every",
            "give the minutes between saves",
        )?;

        let paths = match keys.ensemble {
            Some(Ensembles::One(path)) => vec![(None, path)],
            Some(Ensembles::ByLanguage(paths)) if !paths.is_empty() => {
                by_language(paths, &corpora, &source)?
            }
            _ => return Err(source.error("ensemble", "give the path of an ensemble's spec")),
        };
        let corpus_marks = marks_of_corpora(&corpora)?;
        let mut train = keys.train.clone();
        if let Some(marks) = &corpus_marks {
            train = train.with_rare_marks_of(marks);
        }
        let ensembles =
            load_ensembles(paths, &train, corpus_marks.as_ref(), &for_ensembles, &source)?;

        let marks = &ensembles[0].ensemble.marks;
        if ensembles.iter().any(|entry| entry.ensemble.marks != *marks) {
            let remedy = "their `marks` differ; list the same in each, or run them apart";
            return Err(source.error("ensemble", remedy));
        }
        keys.train.check_marks(marks, &source, "train")?;
        corpora.iter().try_for_each(|corpus| corpus.check_marks(marks, &source))?;
        let members = ensembles.iter().flat_map(|entry| &entry.ensemble.members);
        for member in members.clone() {
            check_unseen(member, &corpora, &source)?;
        }
        let members: Vec<_> = members.map(|member| member.name.as_str()).collect();
        let slurm = keys.slurm.check(&members, &source)?;
        let sweep = keys.sweep.check(marks, &members, &source)?;
        let seeds = check_seeds(keys.seed, keys.seeds, &ensembles, &source)?;

        corpora.iter().try_for_each(|corpus| corpus.check_paths(&source))?;
        let idle_keys = IdleKeys::of_experiment(
            ensembles.iter().map(|entry| (&entry.ensemble.members[..], &entry.ensemble.idle_keys)),
            &corpora,
            &source,
        )?;
        Ok(Self {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
            seed: seeds[0],
            seeds,
            save_every,
            corpora,
            ensembles,
            sweep,
            slurm,
            source: invocation,
            idle_keys,
            built_ins,
        })
    }

    /// The experiment's marks, which are the same in all of its ensembles.
    pub fn marks(&self) -> &MarkSet {
        &self.ensembles[0].ensemble.marks
    }
}

fn check_unseen(member: &MemberSpec, corpora: &[CorpusSpec], source: &SpecFile) -> Result<()> {
    for corpus in corpora.iter().filter(|corpus| corpus.unseen) {
        if let Some(name) = &corpus.name
            && member.stages().iter().any(|stage| stage.corpus_weights.contains_key(name))
        {
            let problem = format!(
                "an unseen corpus is never trained on; take `{name}` out of the \
                 corpus_weights of member `{}`",
                member.name
            );
            return Err(source.error(&corpus.key("unseen"), problem));
        }
    }
    Ok(())
}

fn check_seeds(
    seed: Option<u64>,
    seeds: Option<Vec<u64>>,
    ensembles: &[ExperimentEnsemble],
    source: &SpecFile,
) -> Result<Vec<u64>> {
    let Some(seeds) = seeds else { return Ok(vec![seed.unwrap_or(1)]) };
    let mut members = ensembles.iter().flat_map(|entry| &entry.ensemble.members);
    source.require(seed.is_none(), "seeds", "give `seed` or `seeds`, not both")?;
    source.require(
        (1..=MAX_SEEDS).contains(&seeds.len()),
        "seeds",
        format!("list 1 to {MAX_SEEDS} seeds"),
    )?;
    if let Some(twice) = seeds.iter().duplicates().next() {
        return Err(source.error("seeds", format!("{twice} is listed twice")));
    }
    let remedy =
        "no member has a `base` to train from, so all seeds would give the same; take it out";
    source.require(
        seeds.len() == 1 || members.any(|member| !member.stages().is_empty()),
        "seeds",
        remedy,
    )?;
    Ok(seeds)
}

/// An ensemble's language, if it has only one, and the path of its spec.
type EnsemblePath = (Option<String>, PathBuf);

fn load_ensembles(
    ensembles: Vec<EnsemblePath>,
    train: &TrainKeys,
    corpus_marks: Option<&MarkSet>,
    overrides: &[Override],
    source: &SpecFile,
) -> Result<Vec<ExperimentEnsemble>> {
    let mut located = Vec::new();
    for (folder, path) in ensembles {
        let path = source.locate_ensemble(&path, "ensemble")?;
        let exists = path.is_file() || source.built_ins.has(&path);
        source.require(exists, "ensemble", format!("there is no file {}", path.display()))?;
        let keys: EnsembleKeys = SpecFile::read(&path, Vec::new(), source.built_ins)?.parse()?;
        located.push((folder, path, keys.member));
    }
    let mut loaded = Vec::new();
    for (folder, path, members) in &located {
        // An override of a member applies to the ensembles that have that member. It is an error
        // only if no ensemble has it.
        let is_only_in_others = |name: &String| {
            let is_named = |member: &MemberKeys| member.name == *name;
            !members.iter().any(is_named)
                && located.iter().any(|(.., others)| others.iter().any(is_named))
        };
        let mut overrides = overrides.to_vec();
        overrides.retain(|change| !change.member().is_some_and(is_only_in_others));
        let file = SpecFile::read(path, overrides, source.built_ins)?;
        let ensemble = EnsembleSpec::read(&file, train, corpus_marks)?;
        loaded.push(ExperimentEnsemble { folder: folder.clone(), ensemble, path: path.clone() });
    }
    Ok(loaded)
}

fn by_language(
    mut paths: BTreeMap<String, PathBuf>,
    corpora: &[CorpusSpec],
    source: &SpecFile,
) -> Result<Vec<EnsemblePath>> {
    for corpus in corpora {
        if let Some(language) =
            corpus.languages.iter().find(|language| !paths.contains_key(*language))
        {
            let key = corpus.key("languages");
            let remedy = format!("`{language}` has no ensemble; add one, or take it out of {key}");
            return Err(source.error("ensemble", remedy));
        }
    }
    paths.retain(|language, _| corpora.iter().any(|corpus| corpus.may_have(language)));
    source.require(!paths.is_empty(), "ensemble", "give one for a language of the corpus")?;
    check_names(&paths.keys().cloned().collect::<Vec<_>>(), "ensemble", source)?;
    Ok(paths.into_iter().map(|(language, path)| (Some(language), path)).collect())
}

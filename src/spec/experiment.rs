//! An experiment's spec: which ensembles to train, on what.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    ensemble::EnsembleSpec, member::is_plain_name, overrides::Override, recipe::TrainKeys,
    source::Source, sweep::SweepSpec,
};
use crate::{disk, error::Result, text::MarkSet};

#[derive(Debug, Clone, Serialize)]
pub(crate) struct ExperimentSpec {
    /// The file's name without its extension.
    pub name: String,
    pub seed: u64,
    /// Minutes between saves of a training's state.
    pub save_every: f64,
    pub corpus: PathBuf,
    /// The corpus's documents as cased text, at `LANG/SPLIT/N.txt`.
    pub cased_text: Option<PathBuf>,
    /// The splits to predict. None means all that exist but `train`.
    pub splits: Option<Vec<String>>,
    pub teams: Vec<Team>,
    pub sweep: SweepSpec,
    pub source: Invocation,
}

/// What an experiment was loaded from, so that a sweep can load it again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Invocation {
    pub path: PathBuf,
    pub overrides: Vec<String>,
}

/// An ensemble and the languages that it is trained on and predicts.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Team {
    /// The folder of its results in a run: its language, when each language has its own ensemble.
    pub folder: Option<String>,
    /// Empty means every language of the corpus.
    pub languages: Vec<String>,
    /// The ensemble's spec, and its file.
    pub ensemble: EnsembleSpec,
    pub path: PathBuf,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ExperimentKeys {
    #[serde(rename = "version")]
    _version: Option<u32>,
    ensemble: Option<Ensembles>,
    seed: Option<u64>,
    save_every: Option<f64>,
    #[serde(default)]
    corpus: CorpusKeys,
    #[serde(default)]
    train: TrainKeys,
    #[serde(default)]
    pub(super) sweep: SweepSpec,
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

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct CorpusKeys {
    path: Option<PathBuf>,
    text: Option<PathBuf>,
    #[serde(default)]
    languages: Vec<String>,
    splits: Option<Vec<String>>,
}

impl ExperimentSpec {
    /// Reads the spec and its ensembles. Each of `overrides` is `KEY=VALUE`.
    pub(crate) fn load(path: &Path, overrides: &[String]) -> Result<Self> {
        let overrides: Vec<_> =
            overrides.iter().map(|typed| Override::parse(typed)).collect::<Result<_>>()?;
        let invocation = Invocation {
            path: disk::resolve(path.parent().unwrap_or(path))
                .join(path.file_name().unwrap_or_default()),
            overrides: overrides.iter().map(Override::settled).collect(),
        };
        let (for_ensembles, own): (Vec<_>, _) =
            overrides.into_iter().partition(Override::is_for_ensemble);
        let source = Source::read(path, own)?;
        let keys: ExperimentKeys = source.parse()?;
        keys.train.check(&MarkSet::default(), &source, "train")?;
        let CorpusKeys { path: corpus, text, languages, splits } = keys.corpus;
        check_names(&languages, "corpus.languages", &source)?;
        check_names(splits.as_deref().unwrap_or_default(), "corpus.splits", &source)?;
        let save_every = keys.save_every.unwrap_or(3.);
        if !(0. ..=1e6).contains(&save_every) {
            return Err(source.error("save_every", "give the minutes between saves"));
        }

        let paths = match keys.ensemble {
            Some(Ensembles::One(path)) => vec![(None, languages, path)],
            Some(Ensembles::ByLanguage(paths)) if !paths.is_empty() => {
                by_language(paths, &languages, &source)?
            }
            _ => return Err(source.error("ensemble", "give the path of an ensemble's spec")),
        };
        let teams = load_teams(paths, &keys.train, &for_ensembles, &source)?;

        let members = teams.iter().flat_map(|team| &team.ensemble.members);
        let members: Vec<_> = members.map(|member| member.name.as_str()).collect();
        keys.sweep.check(&MarkSet::default(), &members, &source)?;

        let corpus = corpus.map(|path| source.locate(path));
        let Some(corpus) = corpus.clone().filter(|path| path.exists()) else {
            let absent =
                corpus.map(|path| format!("there is no {}; ", path.display())).unwrap_or_default();
            let remedy =
                "name the folder that holds LANG/SPLIT/N.tsv, here or with --set corpus.path=DIR";
            return Err(source.error("corpus.path", absent + remedy));
        };
        let cased_text = text.map(|path| source.locate(path));
        if let Some(path) = cased_text.as_ref().filter(|path| !path.is_dir()) {
            let remedy = "name the folder that holds LANG/SPLIT/N.txt";
            return Err(
                source.error("corpus.text", format!("there is no {}; {remedy}", path.display()))
            );
        }
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
        let (seed, sweep) = (keys.seed.unwrap_or(1), keys.sweep);
        Ok(Self {
            name,
            seed,
            save_every,
            corpus,
            cased_text,
            splits,
            teams,
            sweep,
            source: invocation,
        })
    }
}

/// A team's folder, its languages, and the path of its ensemble.
type TeamKeys = (Option<String>, Vec<String>, PathBuf);

fn load_teams(
    teams: Vec<TeamKeys>,
    train: &TrainKeys,
    overrides: &[Override],
    source: &Source,
) -> Result<Vec<Team>> {
    let mut names = Vec::new();
    for path in teams.iter().map(|(_, _, path)| source.locate(path)) {
        if !path.is_file() {
            return Err(source.error("ensemble", format!("there is no file {}", path.display())));
        }
        names.push(EnsembleSpec::member_names(&path)?);
    }
    let load = |((folder, languages, path), own): (TeamKeys, &Vec<String>)| {
        // A change to a member reaches the ensembles that have it, and is an error only if none has.
        let is_anothers =
            |name: &String| !own.contains(name) && names.iter().any(|names| names.contains(name));
        let overrides =
            overrides.iter().filter(|change| !change.member().is_some_and(is_anothers)).cloned();
        let path = source.locate(path);
        let ensemble = EnsembleSpec::load_for_experiment(&path, train, overrides.collect())?;
        Ok(Team { folder, languages, ensemble, path })
    };
    teams.into_iter().zip(&names).map(load).collect()
}

fn by_language(
    mut paths: BTreeMap<String, PathBuf>,
    languages: &[String],
    source: &Source,
) -> Result<Vec<TeamKeys>> {
    if let Some(language) = languages.iter().find(|language| !paths.contains_key(*language)) {
        let remedy =
            format!("`{language}` has no ensemble; add one, or take it out of corpus.languages");
        return Err(source.error("ensemble", remedy));
    }
    paths.retain(|language, _| languages.is_empty() || languages.contains(language));
    check_names(&paths.keys().cloned().collect::<Vec<_>>(), "ensemble", source)?;
    Ok(paths
        .into_iter()
        .map(|(language, path)| (Some(language.clone()), vec![language], path))
        .collect())
}

fn check_names(names: &[String], key: &str, source: &Source) -> Result<()> {
    for (index, name) in names.iter().enumerate() {
        if !is_plain_name(name) {
            return Err(source.error(
                key,
                format!("{name:?} is not a folder's name; use letters, digits, `-` and `_`"),
            ));
        }
        if names[..index].contains(name) {
            return Err(source.error(key, format!("{name:?} is listed twice")));
        }
    }
    Ok(())
}

//! `[[member]]`: one voter, and where it comes from.

use std::{
    collections::BTreeMap,
    fmt,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    recipe::{Recipe, SubToken, TrainKeys},
    source::Source,
    vote::check_weights,
    window::WindowSpec,
};
use crate::{built_in, disk, error::Result, text::MarkSet};

const TEACHER_WEIGHT: f32 = 0.7;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct MemberSpec {
    pub name: String,
    pub origin: Origin,
    /// The member's own settings over the ensemble's.
    pub window: WindowSpec,
    /// What its vote counts.
    pub weight: f64,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Origin {
    /// A base that `run` has yet to train.
    Untrained(Trainee),
    /// One of our checkpoints, or a transformers token classifier.
    Checkpoint(Base, Reading),
    /// A folder of another system's TSV files.
    Predictions(PathBuf),
}

/// What to train, and how.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Trainee {
    pub base: Base,
    pub derivation: Derivation,
    pub class_weights: ClassWeights,
    pub recipe: Recipe,
    pub teaching: Option<Teaching>,
}

/// A trained ensemble to learn from.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Teaching {
    /// Its spec's path, or its built-in name.
    pub ensemble: PathBuf,
    /// Its share of the loss. The rest is the gold labels'.
    pub weight: f32,
}

/// Where a model's files are.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Base {
    Hub {
        name: String,
        revision: Option<String>,
    },
    Folder {
        folder: PathBuf,
    },
    /// A member of a built-in ensemble, as `built-in:ENSEMBLE/MEMBER`.
    BuiltIn {
        built_in: String,
    },
}

/// How a member's encoder differs from its base's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Derivation {
    pub embedding_size: Option<usize>,
    pub local_attention: Option<usize>,
}

/// How to read somebody else's token classifier.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub(crate) struct Reading {
    pub labels: Option<Labels>,
    pub label_on: Option<SubToken>,
}

/// A classifier's labels in our terms.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "list our label for each of its outputs, or map its names to ours")]
pub(crate) enum Labels {
    InOrder(Vec<String>),
    ByName(BTreeMap<String, String>),
}

/// What each label weighs in the loss.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", expecting = "use \"inverse\", or a table such as { \"-\" = 3 }")]
pub(crate) enum ClassWeights {
    /// The inverse of the label's frequency in training.
    Inverse,
    /// 1 for a label that is not listed.
    #[serde(untagged)]
    Listed(BTreeMap<String, f64>),
}

/// A `[[member]]` table as written.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MemberKeys {
    pub name: String,
    base: Option<String>,
    checkpoint: Option<String>,
    predictions: Option<PathBuf>,
    revision: Option<String>,
    embedding_size: Option<usize>,
    local_attention: Option<usize>,
    class_weights: Option<ClassWeights>,
    teacher: Option<PathBuf>,
    teacher_weight: Option<f32>,
    labels: Option<Labels>,
    label_on: Option<SubToken>,
    weight: Option<f64>,
    window: Option<WindowSpec>,
    #[serde(skip_serializing)]
    train: Option<TrainKeys>,
}

impl MemberKeys {
    pub(super) fn check(
        self,
        window: WindowSpec,
        train: &TrainKeys,
        marks: &MarkSet,
        source: &Source,
    ) -> Result<MemberSpec> {
        if !is_plain_name(&self.name) || self.name.eq_ignore_ascii_case("ensemble") {
            let remedy = "a name becomes a folder: use up to 64 letters, digits, `-`, `_` and `+`, \
                          and not `ensemble`";
            return Err(source.error(&self.key("name"), remedy));
        }
        self.check_keys_apply(source)?;
        let origin = match (&self.base, &self.checkpoint, &self.predictions) {
            (Some(base), None, None) => {
                Origin::Untrained(self.trainee(base, train, marks, source)?)
            }
            (None, Some(checkpoint), None) => {
                let base = self.locate("checkpoint", checkpoint, source)?;
                Origin::Checkpoint(base, self.reading(marks, source)?)
            }
            (None, None, Some(folder)) if source.locate(folder).exists() => {
                Origin::Predictions(source.locate(folder))
            }
            (None, None, Some(folder)) => {
                return Err(self.no_folder("predictions", folder, source));
            }
            _ => {
                let remedy = "give exactly one of `base`, `checkpoint` and `predictions`";
                return Err(source.error(&format!("member.{}", self.name), remedy));
            }
        };
        let weight = self.weight.unwrap_or(1.);
        if !(weight.is_finite() && weight > 0.) {
            return Err(source.error(&self.key("weight"), "use a number above 0"));
        }
        let window = self.window.unwrap_or_default().or(window);
        let trained_length = match &origin {
            Origin::Untrained(trainee) => Some(trainee.recipe.length),
            _ => None,
        };
        if let Some(length) = window.length.or(trained_length) {
            let key = if self.window.is_some() { self.key("window") } else { "window".into() };
            window.size(length).map_err(|e| source.error(&key, e))?;
        }
        Ok(MemberSpec { name: self.name, origin, window, weight })
    }

    /// The keys of a member that needs no training, with paths relative to `folder`.
    pub(super) fn of_trained(member: &MemberSpec, folder: &Path) -> Self {
        let mut keys = Self {
            name: member.name.clone(),
            weight: Some(member.weight).filter(|&weight| weight != 1.),
            window: Some(member.window).filter(|&window| window != WindowSpec::default()),
            ..Self::default()
        };
        match &member.origin {
            Origin::Checkpoint(base, reading) => {
                (keys.labels, keys.label_on) = (reading.labels.clone(), reading.label_on);
                (keys.checkpoint, keys.revision) = match base {
                    Base::Hub { name, revision } => (Some(name.clone()), revision.clone()),
                    Base::BuiltIn { built_in } => (Some(built_in.clone()), None),
                    Base::Folder { folder: path } => {
                        let path = disk::relative(path, folder);
                        let here = if path.starts_with("..") { "" } else { "." };
                        (Some(Path::new(here).join(path).display().to_string()), None)
                    }
                };
            }
            Origin::Predictions(path) => keys.predictions = Some(disk::relative(path, folder)),
            Origin::Untrained(_) => unreachable!("only trained ensembles are written"),
        }
        keys
    }

    /// Refuses a key that would be ignored for this kind of member.
    fn check_keys_apply(&self, source: &Source) -> Result<()> {
        let (trained_here, ready) = (self.base.is_some(), self.checkpoint.is_some());
        let stray = [
            ("embedding_size", self.embedding_size.is_some() && !trained_here, "`base`"),
            ("local_attention", self.local_attention.is_some() && !trained_here, "`base`"),
            ("class_weights", self.class_weights.is_some() && !trained_here, "`base`"),
            ("train", self.train.is_some() && !trained_here, "`base`"),
            ("teacher", self.teacher.is_some() && !trained_here, "`base`"),
            (
                "teacher_weight",
                self.teacher_weight.is_some() && self.teacher.is_none(),
                "`teacher`",
            ),
            ("labels", self.labels.is_some() && !ready, "`checkpoint`"),
            (
                "label_on",
                self.label_on.is_some() && !ready,
                "`checkpoint`; for a base, put it in `train`",
            ),
            ("revision", self.revision.is_some() && self.predictions.is_some(), "a hub name"),
        ];
        let has_origin = trained_here || ready || self.predictions.is_some();
        match stray.into_iter().find(|(_, stray, _)| has_origin && *stray) {
            Some((key, _, needs)) => {
                Err(source.error(&self.key(key), format!("this key goes with {needs}")))
            }
            None => Ok(()),
        }
    }

    fn trainee(
        &self,
        base: &str,
        shared: &TrainKeys,
        marks: &MarkSet,
        source: &Source,
    ) -> Result<Trainee> {
        let train = self.train.clone().unwrap_or_default();
        train.check(marks, source, &self.key("train"))?;
        let class_weights = self.class_weights.clone().unwrap_or(ClassWeights::Listed([].into()));
        if let ClassWeights::Listed(weights) = &class_weights {
            check_weights(weights, marks, source, &self.key("class_weights"))?;
        }
        if self.embedding_size == Some(0) {
            return Err(source.error(&self.key("embedding_size"), "use a size above 0"));
        }
        if self.local_attention.is_some_and(|width| width == 0 || width % 2 == 1) {
            let remedy = "use an even width above 0: half of it lies on each side of a sub-token";
            return Err(source.error(&self.key("local_attention"), remedy));
        }
        let weight = self.teacher_weight.unwrap_or(TEACHER_WEIGHT);
        if !(weight > 0. && weight <= 1.) {
            return Err(source.error(&self.key("teacher_weight"), "use a share above 0, up to 1"));
        }
        let teaching = self
            .teacher
            .as_ref()
            .map(|name| Teaching { ensemble: source.locate_ensemble(name), weight });
        Ok(Trainee {
            teaching,
            base: self.locate("base", base, source)?,
            derivation: Derivation {
                embedding_size: self.embedding_size,
                local_attention: self.local_attention,
            },
            class_weights,
            recipe: train.recipe(shared),
        })
    }

    fn reading(&self, marks: &MarkSet, source: &Source) -> Result<Reading> {
        let ours: Vec<_> = match &self.labels {
            Some(Labels::InOrder(labels)) => labels.iter().collect(),
            Some(Labels::ByName(labels)) => labels.values().collect(),
            None => Vec::new(),
        };
        for symbol in ours {
            marks.parse(symbol).map_err(|e| source.error(&self.key("labels"), e))?;
        }
        Ok(Reading { labels: self.labels.clone(), label_on: self.label_on })
    }

    fn locate(&self, key: &str, name: &str, source: &Source) -> Result<Base> {
        let folder = source.locate(name);
        if let Some(built_in) = built_in::spelling(Path::new(name)).or(built_in::spelling(&folder))
        {
            let known = built_in::checkpoints();
            let problem = format!("this build has no {built_in}, only [{}]", known.join(", "));
            let base = known.contains(&built_in).then_some(Base::BuiltIn { built_in });
            base.ok_or_else(|| source.error(&self.key(key), problem))
        } else if !is_folder(name, &folder) {
            Ok(Base::Hub { name: name.into(), revision: self.revision.clone() })
        } else if !folder.is_dir() {
            Err(self.no_folder(key, Path::new(name), source))
        } else if self.revision.is_some() {
            Err(source.error(&self.key("revision"), "a folder has no revisions; remove this key"))
        } else {
            Ok(Base::Folder { folder })
        }
    }

    fn no_folder(&self, key: &str, path: &Path, source: &Source) -> crate::Error {
        let path = source.locate(path);
        let problem = format!(
            "there is no folder {}; a path in a spec starts from that spec's folder",
            path.display()
        );
        source.error(&self.key(key), problem)
    }

    fn key(&self, key: &str) -> String {
        format!("member.{}.{key}", self.name)
    }
}

impl Base {
    /// The same model at `commit`, or by its absolute path.
    pub(crate) fn pinned(&self, commit: Option<&str>) -> Self {
        match self {
            Self::Hub { name, .. } => {
                Self::Hub { name: name.clone(), revision: commit.map(Into::into) }
            }
            Self::Folder { folder } => Self::Folder { folder: disk::resolve(folder) },
            Self::BuiltIn { .. } => self.clone(),
        }
    }
}

impl fmt::Display for Base {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hub { name, .. } | Self::BuiltIn { built_in: name } => f.write_str(name),
            Self::Folder { folder } => folder.display().fmt(f),
        }
    }
}

/// Whether a model's `name` means a folder: one is at `path`, or it cannot be a hub name.
pub(super) fn is_folder(name: &str, path: &Path) -> bool {
    let in_hub_name = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
    path.is_dir()
        || name.starts_with(['.', '/'])
        || name.matches('/').count() > 1
        || !name.chars().all(in_hub_name)
}

/// Whether `name` is safe as one part of a path on every system.
pub(super) fn is_plain_name(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_alphanumeric() || "-_+".contains(c))
}

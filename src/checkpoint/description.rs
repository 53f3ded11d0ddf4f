//! `member.json`: what a checkpoint of ours is, beside its weights.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Outgoing, Tensors, tensors::map};
use crate::{
    built_in, disk,
    error::{Error, Result, refuse},
    spec::{Base, ClassWeights, Derivation, Recipe, Subtasks},
    text::MarkSet,
};

const VERSION: u32 = 1;
pub(super) const DESCRIPTION_FILE: &str = "member.json";
pub(super) const WEIGHTS_FILE: &str = "member.safetensors";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Description {
    version: u32,
    pub(super) base: BaseRecord,
    /// The BLAKE3 digest of the weights' file.
    weights_digest: String,
    #[serde(flatten)]
    pub training: Training,
}

/// How a member came to be.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Training {
    pub derivation: Derivation,
    pub labels: MarkSet,
    /// How often each label occurs in the training text.
    pub counts: Vec<u64>,
    /// Whether it has a casing head.
    #[serde(default)]
    pub casing: bool,
    pub languages: Vec<String>,
    pub seed: u64,
    /// Where the training ended. Empty if that is not known.
    #[serde(default)]
    pub device: String,
    pub recipe: Recipe,
    pub class_weights: ClassWeights,
    /// The ensemble that it learnt from, as its spec named it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub teacher: Option<String>,
    /// It begins with that of any checkpoint that the training went on from.
    pub curve: Vec<CurvePoint>,
    /// How it did on `dev` as it went.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dev_scores: Vec<DevScore>,
}

/// Macro F1 or, for a member that knows only sentence ends, their F1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct DevScore {
    pub words: u64,
    pub f1: f64,
}

/// The mean loss since the point before.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct CurvePoint {
    pub words: u64,
    pub loss: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum BaseRecord {
    Hub {
        name: String,
        revision: String,
    },
    /// Both ways to the folder are kept, so that a checkpoint can move with its base or without.
    Folder {
        folder: PathBuf,
        from_here: PathBuf,
        revision: String,
    },
}

impl BaseRecord {
    /// For a checkpoint in the folder `here`.
    fn new(base: &Base, revision: &str, here: &Path) -> Self {
        let revision = revision.into();
        match base {
            Base::Folder { folder } => Self::Folder {
                from_here: disk::relative(folder, here),
                folder: disk::resolve(folder),
                revision,
            },
            hub => Self::Hub { name: hub.to_string(), revision },
        }
    }
}

impl Training {
    /// Refuses what no training could have written.
    fn check(&self) -> Result<()> {
        let Recipe { adapter_rank, bottleneck, .. } = self.recipe;
        let Derivation { embedding_size, local_attention, .. } = self.derivation;
        let mut sizes =
            [adapter_rank, bottleneck, embedding_size, local_attention].into_iter().flatten();
        if self.labels.len() < 2
            || self.labels.len() != self.counts.len()
            || sizes.any(|size| size == 0)
        {
            refuse!("its labels or sizes do not fit");
        }
        MarkSet::new(self.labels.definitions().to_vec()).map(drop)
    }
}

impl Description {
    /// Writes a checkpoint into `staged`, which is about to be renamed to `folder`.
    pub(crate) fn write<'a>(
        [staged, folder]: [&Path; 2],
        base: &Base,
        revision: &str,
        training: Training,
        weights: impl IntoIterator<Item = (String, Outgoing<'a>)>,
    ) -> Result<()> {
        let base = BaseRecord::new(base, revision, folder);
        Tensors::write(&staged.join(WEIGHTS_FILE), weights, ["version", &VERSION.to_string()])?;
        let weights_digest = digest(&staged.join(WEIGHTS_FILE))?;
        disk::write_json(
            &staged.join(DESCRIPTION_FILE),
            &Self { version: VERSION, base, weights_digest, training },
        )
    }

    pub(crate) fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(DESCRIPTION_FILE);
        let json: serde_json::Value = match built_in::file(&path) {
            Some(bytes) => serde_json::from_slice(bytes).map_err(Error::other)?,
            None => disk::read_json(&path)?,
        };
        disk::check_version(&path, &json, VERSION)?;
        let damaged = |e: String| {
            Error::input(format!("{} is damaged ({e}); copy or train it again", path.display()))
        };
        let description = Self::deserialize(json).map_err(|e| damaged(e.to_string()))?;
        description.training.check().map_err(|e| damaged(e.to_string())).map(|()| description)
    }

    /// Has the checkpoint in `folder` look for its base at `base`, which holds the same files.
    pub(crate) fn rebase(folder: &Path, base: &Base) -> Result<()> {
        let mut description = Self::read(folder)?;
        description.base = BaseRecord::new(base, description.base(folder).1, folder);
        disk::write_json(&folder.join(DESCRIPTION_FILE), &description)
    }

    /// Refuses weights that are not the ones that were written.
    pub(crate) fn check_weights(&self, folder: &Path) -> Result<()> {
        let path = folder.join(WEIGHTS_FILE);
        if digest(&path)? != self.weights_digest {
            refuse!("{} is cut off or damaged; copy or train it again", path.display());
        }
        Ok(())
    }

    /// What tells this checkpoint from all others.
    pub(crate) fn digest(&self) -> &str {
        &self.weights_digest
    }

    /// The base of the checkpoint in `here`, and the revision that it must have.
    pub(crate) fn base(&self, here: &Path) -> (Base, &str) {
        match &self.base {
            BaseRecord::Hub { name, revision } => {
                (Base::Hub { name: name.clone(), revision: Some(revision.clone()) }, revision)
            }
            BaseRecord::Folder { folder, from_here, revision } => {
                let near =
                    Some(here.join(from_here)).filter(|near| near.join("config.json").is_file());
                (Base::Folder { folder: near.unwrap_or(folder.clone()) }, revision)
            }
        }
    }
}

/// How often each of `marks` occurs in all of these trainings, if there are any.
pub(crate) fn training_counts<'a>(
    trainings: impl IntoIterator<Item = &'a Training>,
    marks: &MarkSet,
) -> Result<Option<Vec<u64>>> {
    let mut counts = None;
    for training in trainings.into_iter().filter(|own| own.recipe.subtasks != Subtasks::Ends) {
        let totals = counts.get_or_insert_with(|| vec![0; marks.len()]);
        for (label, count) in training.labels.iter().zip(&training.counts) {
            totals[marks.parse(training.labels.symbol(label))?.index()] += count;
        }
    }
    Ok(counts)
}

fn digest(path: &Path) -> Result<String> {
    Ok(blake3::hash(map(path)?.bytes()).to_string())
}

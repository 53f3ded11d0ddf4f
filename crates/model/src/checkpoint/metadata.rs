//! `member.json`, the metadata that a Virgule checkpoint stores beside its weights.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use virgule_core::{
    disk,
    error::{Error, Result},
    location::ModelLocation,
    model_files::ModelFile,
    prediction::Subtasks,
    refuse,
};
use virgule_spec::{ClassWeights, Derivation, MemberKind, Recipe};
use virgule_text::{MarkSet, lexicon::Lexicon};

use super::{LazyTensor, TensorFiles, tensors::map};

/// The version of `member.json`. Version 2 brought lexicons and timing members, and version 3 the
/// marks before words and a lexicon for each language.
pub(crate) const METADATA_VERSION: u32 = 3;

/// The version of the weights' file. It is among the bytes whose digest identifies a checkpoint.
const WEIGHTS_VERSION: &str = "1";
pub(crate) const METADATA_FILE: &str = "member.json";
pub(crate) const WEIGHTS_FILE: &str = "member.safetensors";

/// The contents of `member.json`: the base model, the weights' digest and the training record.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CheckpointMetadata {
    version: u32,
    pub(super) base: BaseRecord,
    /// The BLAKE3 digest of the weights' file.
    weights_digest: String,
    #[serde(flatten)]
    pub training: TrainingRecord,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TrainingRecord {
    pub derivation: Derivation,
    pub labels: MarkSet,
    /// How often each label occurs in the training text.
    pub counts: Vec<u64>,
    /// Whether the member has a casing head.
    #[serde(default)]
    pub casing: bool,
    /// Whether the member has a head for the mark before a word.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub marks_before: bool,
    pub languages: Vec<String>,
    pub seed: u64,
    /// The device on which the training ended. Empty if that is not known.
    #[serde(default)]
    pub device: String,
    pub recipe: Recipe,
    pub class_weights: ClassWeights,
    /// The teacher ensemble that the member was distilled from, as the spec named it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub teacher: Option<String>,
    /// The loss curve. If training continued from a checkpoint, it begins with that one's curve.
    pub curve: Vec<CurvePoint>,
    /// The scores on the `dev` split during training.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dev_scores: Vec<DevScore>,
    /// The spellings that this training and any earlier ones learnt from cased text.
    #[serde(default, skip_serializing_if = "Lexicon::is_empty")]
    pub lexicon: Lexicon,
}

/// A score on the `dev` split. It is the macro F1 or, for a member that predicts only sentence
/// ends, the F1 of those.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct DevScore {
    pub words: u64,
    pub f1: f64,
}

/// A point on the loss curve, which holds the mean loss since the previous point.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct CurvePoint {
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
    /// Both the absolute and the relative path are stored, so that a checkpoint can be moved with
    /// or without its base model.
    Folder {
        folder: PathBuf,
        from_here: PathBuf,
        revision: String,
    },
}

impl BaseRecord {
    fn new(base: &ModelLocation, revision: &str, here: &Path) -> Self {
        let revision = revision.into();
        match base {
            ModelLocation::Folder { folder } => Self::Folder {
                from_here: disk::relative(folder, here),
                folder: disk::resolve(folder),
                revision,
            },
            hub => Self::Hub { name: hub.to_string(), revision },
        }
    }
}

impl TrainingRecord {
    /// Rejects a record that no training could have written.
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
        MarkSet::new(self.labels.definitions().to_vec())?;
        Ok(())
    }
}

impl CheckpointMetadata {
    /// Writes a checkpoint into `staging_dir`, which is about to be renamed to `final_dir`.
    pub fn write<'a>(
        staging_dir: &Path,
        final_dir: &Path,
        base: &ModelLocation,
        revision: &str,
        training: TrainingRecord,
        weights: impl IntoIterator<Item = (String, LazyTensor<'a>)>,
    ) -> Result<()> {
        let weights_path = staging_dir.join(WEIGHTS_FILE);
        TensorFiles::write(&weights_path, weights, "version", WEIGHTS_VERSION)?;
        let metadata = Self {
            version: METADATA_VERSION,
            base: BaseRecord::new(base, revision, final_dir),
            weights_digest: digest(&ModelFile::on_disk(weights_path))?,
            training,
        };
        disk::write_json(&staging_dir.join(METADATA_FILE), &metadata)
    }

    pub(super) fn read(file: &ModelFile) -> Result<Self> {
        let path = &file.path;
        let json: serde_json::Value = file.read_json()?;
        disk::check_version(path, &json, METADATA_VERSION)?;
        if is_timing_member(&json) {
            refuse!(
                "{} is a timing member; name it as a `checkpoint`, with kind = \"timing\"",
                path.display()
            );
        }
        let damaged = |e: String| {
            Error::damaged(format!("{} is damaged ({e}); copy or train it again", path.display()))
        };
        let metadata = Self::deserialize(json).map_err(|e| damaged(e.to_string()))?;
        metadata.training.check().map_err(|e| damaged(e.to_string()))?;
        Ok(metadata)
    }

    /// Makes the checkpoint in `folder` look for its base at `base`, which holds the same files.
    pub fn rebase(folder: &Path, base: &ModelLocation) -> Result<()> {
        let path = folder.join(METADATA_FILE);
        let mut metadata = Self::read(&ModelFile::on_disk(&path))?;
        metadata.version = METADATA_VERSION;
        metadata.base = BaseRecord::new(base, metadata.base(folder).1, folder);
        disk::write_json(&path, &metadata)
    }

    /// The digest of the weights, which identifies this checkpoint uniquely.
    pub fn digest(&self) -> &str {
        &self.weights_digest
    }

    /// The base of the checkpoint in `here`, and the revision that it must have.
    pub fn base(&self, here: &Path) -> (ModelLocation, &str) {
        match &self.base {
            BaseRecord::Hub { name, revision } => (
                ModelLocation::Hub { name: name.clone(), revision: Some(revision.clone()) },
                revision,
            ),
            BaseRecord::Folder { folder, from_here, revision } => {
                let near = here.join(from_here);
                let folder = if near.join("config.json").is_file() { near } else { folder.clone() };
                (ModelLocation::Folder { folder }, revision)
            }
        }
    }
}

/// How often each of `marks` occurs in all of these trainings, if there are any.
pub fn training_counts<'a>(
    trainings: impl IntoIterator<Item = &'a TrainingRecord>,
    marks: &MarkSet,
) -> Result<Option<Vec<u64>>> {
    let mut counts = None;
    for training in trainings {
        if training.recipe.subtasks == Subtasks::Ends {
            continue;
        }
        let totals = counts.get_or_insert_with(|| vec![0; marks.len()]);
        for (label, count) in training.labels.iter().zip(&training.counts) {
            totals[marks.parse(training.labels.symbol(label))?.index()] += count;
        }
    }
    Ok(counts)
}

pub(crate) fn is_timing_member(json: &serde_json::Value) -> bool {
    json["kind"] == serde_json::json!(MemberKind::Timing)
}

pub(super) fn digest(file: &ModelFile) -> Result<String> {
    Ok(blake3::hash(map(file)?.bytes()).to_string())
}

//! One voter, and where it comes from.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::{LabelPosition, ModelLocation, Recipe, WindowSpec};
use crate::{error::Result, refuse};

#[derive(Debug, Clone, Serialize)]
pub struct MemberSpec {
    pub name: String,
    pub origin: MemberOrigin,
    /// The member's own settings over the ensemble's.
    pub window: WindowSpec,
    /// What its vote counts.
    pub weight: f64,
    /// None means what a checkpoint was trained for, or what a folder of predictions holds.
    pub subtasks: Option<Subtasks>,
    /// Whether it predicts with its low-rank adapters added into the base's matrices.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub merge_adapters: bool,
}

impl MemberSpec {
    /// Whether it has probabilities, or casts no vote on the marks.
    pub fn suits_every_rule(&self) -> bool {
        !matches!(self.origin, MemberOrigin::Predictions(_))
            || self.subtasks == Some(Subtasks::Ends)
    }

    /// Refuses `merge_adapters` where there is nothing to merge. Somebody else's classifier has no
    /// `recipe`.
    pub fn check_merging(&self, recipe: Option<&Recipe>) -> Result<()> {
        if self.merge_adapters && recipe.is_none_or(|recipe| recipe.adapter_rank.is_none()) {
            refuse!(
                "it has no low-rank adapters, which come from `adapter_rank` with no `bottleneck` \
                 or `encoder`; take `merge_adapters` out"
            );
        }
        Ok(())
    }
}

/// What a member votes on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Subtasks {
    /// The marks, from which its sentence ends follow.
    #[default]
    Marks,
    /// Each with a head of its own.
    Both,
    Ends,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
#[expect(clippy::large_enum_variant, reason = "an ensemble has at most 64")]
pub enum MemberOrigin {
    /// A base that `run` has yet to train.
    Untrained(TrainingSpec),
    /// One of our checkpoints, or a transformers token classifier.
    Checkpoint(ModelLocation, ClassifierOptions),
    /// A folder of another system's TSV files.
    Predictions(PathBuf),
}

/// What to train, and how.
#[derive(Debug, Clone, Serialize)]
pub struct TrainingSpec {
    pub base: ModelLocation,
    pub derivation: Derivation,
    pub class_weights: ClassWeights,
    pub recipe: Recipe,
    #[serde(rename = "teaching")]
    pub teacher_spec: Option<TeacherSpec>,
}

/// A trained ensemble to learn from.
#[derive(Debug, Clone, Serialize)]
pub struct TeacherSpec {
    /// Its spec's path, or its built-in name.
    pub ensemble: PathBuf,
    /// Its share of the loss. The rest is the gold labels'.
    pub weight: f32,
}

/// How a member's encoder differs from its base's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Derivation {
    pub embedding_size: Option<usize>,
    pub local_attention: Option<usize>,
    /// Its first so many layers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub layers: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub encoder: Option<ScratchEncoder>,
}

/// An encoder that is trained from scratch, and has only its base's tokenizer.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ScratchEncoder {
    /// GRUs in both directions, then a layer of attention.
    Recurrent,
    /// Which sub-tokens stand around a word, and no more: a log-linear model's features.
    Features,
}

/// How to read somebody else's token classifier.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct ClassifierOptions {
    pub labels: Option<LabelMapping>,
    pub label_on: Option<LabelPosition>,
}

/// A classifier's labels in our terms.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "list our label for each of its outputs, or map its names to ours")]
pub enum LabelMapping {
    InOrder(Vec<String>),
    ByName(BTreeMap<String, String>),
}

/// What each label weighs in the loss.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", expecting = "use \"inverse\", or a table such as { \"-\" = 3 }")]
pub enum ClassWeights {
    /// The inverse of the label's frequency in training.
    Inverse,
    /// 1 for a label that is not listed.
    #[serde(untagged)]
    Listed(BTreeMap<String, f64>),
}

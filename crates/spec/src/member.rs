//! The spec of one member of an ensemble, and where that member comes from.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};
use virgule_core::{
    built_in::BuiltIns, error::Result, location::ModelLocation, prediction::Subtasks, refuse,
};

use super::{LabelPosition, Recipe, ScratchEncoder, WindowSpec, recipe::differences};

/// The checked settings of one member of an ensemble.
#[derive(Debug, Clone, Serialize)]
pub struct MemberSpec {
    pub name: String,
    pub origin: MemberOrigin,
    /// The member's window settings, with the ensemble's filling any that it leaves out.
    pub window: WindowSpec,
    pub weight: f64,
    /// What the member votes on. `None` means the subtasks that its checkpoint was trained for, or
    /// that its folder of predictions holds.
    pub subtasks: Option<Subtasks>,
    /// Whether the member predicts with its low-rank adapters merged into the base model's weights.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub merge_adapters: bool,
}

impl MemberSpec {
    pub fn is_timing(&self) -> bool {
        matches!(self.origin, MemberOrigin::Timing(_))
    }

    pub(super) fn is_encoder(&self) -> bool {
        matches!(self.origin, MemberOrigin::Untrained(_) | MemberOrigin::Checkpoint(..))
    }

    pub fn needs_training(&self) -> bool {
        matches!(self.origin, MemberOrigin::Untrained(_) | MemberOrigin::Timing(None))
    }

    /// The model that the member is, or is trained from.
    pub fn location(&self) -> Option<&ModelLocation> {
        match &self.origin {
            MemberOrigin::Untrained(training) => Some(&training.base),
            MemberOrigin::Checkpoint(location, _) => Some(location),
            MemberOrigin::Timing(location) => location.as_ref(),
            MemberOrigin::Predictions(_) => None,
        }
    }

    /// The stages in which the member has yet to be trained from a base.
    pub fn stages(&self) -> Vec<&TrainingSpec> {
        match &self.origin {
            MemberOrigin::Untrained(training) => training.stages().collect(),
            _ => Vec::new(),
        }
    }

    /// Whether the member works with every voting rule. It does if it has probabilities, or if it
    /// does not vote on the marks.
    pub fn supports_every_rule(&self) -> bool {
        !matches!(self.origin, MemberOrigin::Predictions(_))
            || self.subtasks == Some(Subtasks::Ends)
    }

    /// Refuses `merge_adapters` if there are no adapters to merge. `recipe` is `None` for a
    /// third-party classifier.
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

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
#[expect(clippy::large_enum_variant, reason = "an ensemble has at most 64")]
pub enum MemberOrigin {
    /// A base model that `run` has yet to train.
    Untrained(TrainingSpec),
    /// One of our checkpoints, or a transformers token classifier.
    Checkpoint(ModelLocation, ClassifierOptions),
    /// A folder of another system's TSV files.
    Predictions(PathBuf),
    /// A timing member's checkpoint, or `None` if `run` has yet to train it.
    Timing(Option<ModelLocation>),
}

/// What a member reads, if not the text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MemberKind {
    /// Pauses, the lengths of words and changes of speaker.
    Timing,
}

/// What to train, and how. For a member that trains in stages, this describes the last one.
#[derive(Debug, Clone, Serialize)]
pub struct TrainingSpec {
    pub base: ModelLocation,
    pub derivation: Derivation,
    pub class_weights: ClassWeights,
    pub recipe: Recipe,
    #[serde(rename = "teaching")]
    pub teacher_spec: Option<TeacherSpec>,
    /// Sampling weights that replace those of the named corpora.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub corpus_weights: BTreeMap<String, f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage: Option<String>,
    /// The stages that come before this one, in order. Only the first starts from `base`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier_stages: Vec<Self>,
}

impl TrainingSpec {
    /// Every stage in order. A member that lists none has one.
    pub fn stages(&self) -> impl Iterator<Item = &Self> + Clone {
        self.earlier_stages.iter().chain([self])
    }

    /// The weight with which this stage samples windows from a corpus, given the corpus's `name`
    /// and its `usual` weight. With `None`, corpora are sampled by their size.
    pub fn corpus_weight(&self, name: Option<&str>, usual: Option<f64>) -> Option<f64> {
        let listed = name.and_then(|name| self.corpus_weights.get(name)).copied();
        listed.or(usual).or((!self.corpus_weights.is_empty()).then_some(1.))
    }
}

/// A trained ensemble that is the teacher in distillation.
#[derive(Debug, Clone, Serialize)]
pub struct TeacherSpec {
    /// The path of the teacher's spec, or its built-in name.
    pub ensemble: PathBuf,
    /// The teacher's share of the loss. The rest of the loss comes from the gold labels.
    pub weight: f32,
    #[serde(skip)]
    pub built_ins: BuiltIns,
}

/// How a member's encoder differs from its base's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Derivation {
    pub embedding_size: Option<usize>,
    pub local_attention: Option<usize>,
    /// How many of the base's layers to keep, counted from the first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub layers: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub encoder: Option<ScratchEncoder>,
}

impl Derivation {
    /// Like [`Recipe::changes_to_undo`], for the keys that derive an encoder.
    pub fn changes_to_undo(self, next: Self) -> Vec<String> {
        differences("", &["embedding_size", "local_attention", "layers", "encoder"], self, next)
    }
}

/// How to interpret the outputs of a third-party token classifier.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct ClassifierOptions {
    pub labels: Option<LabelMapping>,
    pub label_on: Option<LabelPosition>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "list our label for each of its outputs, or map its names to ours")]
pub enum LabelMapping {
    InOrder(Vec<String>),
    ByName(BTreeMap<String, String>),
}

/// The weight of each label in the loss.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", expecting = "use \"inverse\", or a table such as { \"-\" = 3 }")]
pub enum ClassWeights {
    /// The inverse of the label's frequency in training.
    Inverse,
    /// A weight for each listed label. A label that is not listed has a weight of 1.
    #[serde(untagged)]
    Listed(BTreeMap<String, f64>),
}

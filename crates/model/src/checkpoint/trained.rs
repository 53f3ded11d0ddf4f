//! A model that is ready to predict: a Virgule checkpoint, or a transformers token classifier.

use std::sync::Arc;

use serde::Deserialize;
use virgule_core::{error::Result, location::ModelLocation, refuse};
use virgule_kernels::{AttentionSpan, FrozenMatrix};
use virgule_spec::{ClassifierOptions, LabelPosition};
use virgule_text::{Label, MarkSet};

use super::{
    BaseCache, CheckpointFiles, PretrainedModel, TrainingRecord, Weights, derive_attention,
    info::CONFIG_KEY, labels, weight_cache::WeightOrigin,
};
use crate::{
    encoder::{
        AdapterShape, Architecture, HeadShape, Tagger, WeightRole, WeightSlot, WeightSource,
    },
    ops::Weight,
};

/// A trained model's weights, with the architecture and the head that they belong to.
pub struct Checkpoint {
    pub base: Arc<PretrainedModel>,
    pub architecture: Architecture,
    pub weights: Weights,
    /// The weights that a Virgule checkpoint stores itself, rather than taking from its base model.
    pub stored: Weights,
    pub adapters: Option<AdapterShape>,
    pub head: HeadShape,
    /// The mark for each of the head's outputs.
    pub outputs: Vec<Label>,
    pub label_on: LabelPosition,
    pub trained_length: usize,
    /// How the model was trained. `None` for a third-party classifier.
    pub training: Option<TrainingRecord>,
    /// `None` if nothing names the weights short of reading them all.
    pub(super) origin: Option<WeightOrigin>,
}

impl Checkpoint {
    pub fn open(
        bases: &mut BaseCache,
        location: &ModelLocation,
        options: &ClassifierOptions,
        marks: &MarkSet,
    ) -> Result<Self> {
        let Some((_, files)) = CheckpointFiles::find(location, bases.hub)? else {
            return Self::open_classifier(bases.open(location)?, options, marks);
        };
        if *options != ClassifierOptions::default() {
            refuse!(
                "{location} is Virgule's own and says how it is read; remove `labels` and \
                 `label_on`"
            );
        }
        Self::open_ours(bases, &files, marks)
    }

    /// Builds the checkpoint that results from training `base`. `stored` holds the trained weights.
    pub fn of_training(
        base: Arc<PretrainedModel>,
        training: TrainingRecord,
        stored: Weights,
        marks: &MarkSet,
    ) -> Result<Self> {
        let TrainingRecord { derivation, labels, recipe, casing, marks_before, .. } = &training;
        let architecture = base.model_config.architecture.derive(*derivation)?;
        let mut weights = derive_attention(&base.weights, *derivation, &architecture);
        weights.extend(stored.clone());
        Ok(Self {
            weights,
            stored,
            adapters: AdapterShape::of(recipe),
            head: HeadShape {
                casing: *casing,
                marks_before: *marks_before,
                ..HeadShape::of(recipe, labels.len())
            },
            outputs: labels
                .iter()
                .map(|label| Ok(marks.parse(labels.symbol(label))?))
                .collect::<Result<_>>()?,
            label_on: recipe.label_on,
            trained_length: recipe.length,
            training: Some(training),
            origin: None,
            architecture,
            base,
        })
    }

    /// Merges any low-rank adapters into the weights that they adapt. Those weights are then no
    /// longer shared with other members.
    pub fn merge_adapters(&mut self) {
        let Some(AdapterShape::LowRank { scale, .. }) = self.adapters else { return };
        for layer in self.stored.keys().filter_map(|name| name.strip_suffix(".adapter_up")) {
            let [weight, up, down] = ["weight", "adapter_up", "adapter_down"].map(|role| {
                let name = format!("{layer}.{role}");
                self.weights.remove(&name).expect("an adapted layer has all three")
            });
            self.weights.insert(format!("{layer}.weight"), weight.merged(up, down, scale));
        }
        self.adapters = None;
        if let Some(origin) = &mut self.origin {
            origin.additions += &format!(" merged at {scale}");
        }
    }

    pub fn tagger(&self) -> Result<Tagger> {
        self.build(&mut |slot| slot.find_in(&self.weights))
    }

    pub(crate) fn build(
        &self,
        find: &mut dyn FnMut(&WeightSlot) -> Result<FrozenMatrix>,
    ) -> Result<Tagger> {
        let find = &mut |slot| find(&slot).map(Weight::Frozen);
        let mut source =
            WeightSource { architecture: &self.architecture, adapters: self.adapters, find };
        Tagger::new(&mut source, self.head)
    }

    fn open_ours(bases: &mut BaseCache, files: &CheckpointFiles, marks: &MarkSet) -> Result<Self> {
        let folder = &files.folder;
        let metadata = files.verified_metadata()?;
        let (location, revision) = metadata.base(folder);
        let base = bases
            .open_for(&location, metadata.training.derivation)
            .map_err(|e| e.at(format!("the base of {}", folder.display())))?;
        if base.model_config.revision()? != revision {
            refuse!(
                "{location} has changed since {} was trained on it; restore it, or train again",
                folder.display()
            );
        }
        let origin = WeightOrigin {
            base: revision.into(),
            base_files: base.model_config.file_states(),
            additions: metadata.digest().into(),
        };
        let mut checkpoint = Self::of_training(base, metadata.training, Weights::new(), marks)?;
        checkpoint.origin = Some(origin);
        let file = files.tensors()?;
        let mut stored = Weights::new();
        checkpoint.build(&mut |slot| {
            if !file.by_name.contains_key(&slot.name)
                && let Ok(values) = slot.find_in(&checkpoint.weights)
            {
                return Ok(values);
            }
            let values = file.matrix(&slot.name, slot.shape)?;
            Ok(stored.entry(slot.name.clone()).or_insert(values).clone())
        })?;
        if let Some(name) = file.by_name.keys().find(|name| !stored.contains_key(*name)) {
            return Err(file.unknown(name));
        }
        checkpoint.weights.extend(stored.clone());
        checkpoint.stored = stored;
        Ok(checkpoint)
    }

    fn open_classifier(
        base: Arc<PretrainedModel>,
        options: &ClassifierOptions,
        marks: &MarkSet,
    ) -> Result<Self> {
        let model = &base.model_config;
        let classifier = base.tensors.by_name.get("classifier.weight");
        let count = classifier.and_then(|stored| stored.shape.first().copied()).unwrap_or(0);
        let other_task = model.json["architectures"][0]
            .as_str()
            .is_some_and(|name| name.ends_with("SequenceClassification"));
        if count == 0 || other_task {
            refuse!("{} is not a token classifier; to train it, name it as `base`", model.base);
        }
        let mut weights = base.weights.clone();
        for (name, shape) in [
            ("head.output.weight", [count, model.architecture.hidden]),
            ("head.output.bias", [1, count]),
        ] {
            let slot = WeightSlot { name: name.into(), shape, role: WeightRole::Head };
            let (_, values) = base.read(&slot)?;
            weights.insert(slot.name, values);
        }
        let recorded = &model.json[CONFIG_KEY];
        // transformers gives a Longformer's token classifier no global token unless it is asked to.
        let mut architecture = model.architecture.clone();
        for span in &mut architecture.spans {
            if let AttentionSpan::Local { global, .. } = span {
                *global &= recorded["global_token"] == true;
            }
        }
        Ok(Self {
            architecture,
            weights,
            stored: Weights::new(),
            adapters: None,
            head: HeadShape::linear(count),
            outputs: labels::marks_of(model, count, options.labels.as_ref(), marks)?,
            label_on: options
                .label_on
                .or(LabelPosition::deserialize(&recorded["label_on"]).ok())
                .unwrap_or(LabelPosition::First),
            trained_length: model.trained_length(),
            training: None,
            origin: model.commit().map(|commit| WeightOrigin {
                base: commit.into(),
                base_files: model.file_states(),
                additions: String::new(),
            }),
            base,
        })
    }
}

//! A model that is ready to predict: one of our checkpoints, or a transformers token classifier.

use std::{path::Path, sync::Arc};

use serde::Deserialize;

use super::{
    Description, Pretrained, Shelf, Tensors, Training, Weights, derive_attention,
    description::WEIGHTS_FILE,
    identity::{CONFIG_KEY, find_ours},
    labels,
};
use crate::{
    error::{Error, Result, refuse},
    model::{AdapterShape, Architecture, HeadShape, Part, Slot, Supply, Tagger},
    ops::{Frozen, Span, Weight},
    spec::{Base, Reading, SubToken},
    text::{Mark, MarkSet},
};

pub(crate) struct Checkpoint {
    pub base: Arc<Pretrained>,
    pub architecture: Architecture,
    pub weights: Weights,
    /// Those of the weights that it stores itself, if it is ours.
    pub own: Weights,
    pub adapters: Option<AdapterShape>,
    pub head: HeadShape,
    /// Our mark for each of the head's outputs.
    pub outputs: Vec<Mark>,
    pub label_on: SubToken,
    pub trained_length: usize,
    /// None for somebody else's.
    pub training: Option<Training>,
}

impl Checkpoint {
    pub(crate) fn open(
        shelf: &mut Shelf,
        place: &Base,
        reading: &Reading,
        marks: &MarkSet,
    ) -> Result<Self> {
        let Some((_, folder)) = find_ours(place)? else {
            return Self::open_classifier(shelf.open(place)?, reading, marks);
        };
        if *reading != Reading::default() {
            refuse!(
                "{place} is Virgule's own and says how it is read; remove `labels` and `label_on`"
            );
        }
        Self::open_ours(shelf, &folder, marks)
    }

    /// What a training has made of `base`, with the weights that are its `own`.
    pub(crate) fn of_training(
        base: Arc<Pretrained>,
        training: Training,
        own: Weights,
        marks: &MarkSet,
    ) -> Result<Self> {
        let Training { derivation, labels, recipe, casing, .. } = &training;
        let architecture = base.blueprint.architecture.derive(*derivation)?;
        let mut weights = derive_attention(&base.weights, *derivation, &architecture);
        weights.extend(own.clone());
        Ok(Self {
            weights,
            own,
            adapters: AdapterShape::of(recipe),
            head: HeadShape::of(recipe, labels.len(), *casing),
            outputs: labels
                .iter()
                .map(|label| marks.parse(labels.symbol(label)))
                .collect::<Result<_>>()?,
            label_on: recipe.label_on,
            trained_length: recipe.length,
            training: Some(training),
            architecture,
            base,
        })
    }

    /// Adds any low-rank adapters into their weights, which it then shares with no other member.
    pub(crate) fn merge_adapters(&mut self) {
        let Some(AdapterShape::LowRank { scale, .. }) = self.adapters else { return };
        for layer in self.own.keys().filter_map(|name| name.strip_suffix(".adapter_up")) {
            let [weight, up, down] = ["weight", "adapter_up", "adapter_down"].map(|part| {
                let name = format!("{layer}.{part}");
                self.weights.remove(&name).expect("an adapted layer has all three")
            });
            self.weights.insert(format!("{layer}.weight"), weight.merged(up, down, scale));
        }
        self.adapters = None;
    }

    pub(crate) fn tagger(&self) -> Result<Tagger> {
        self.build(&mut |slot| slot.among(&self.weights))
    }

    pub(super) fn build(&self, find: &mut dyn FnMut(&Slot) -> Result<Frozen>) -> Result<Tagger> {
        let find = &mut |slot| find(&slot).map(Weight::Frozen);
        let mut supply = Supply { architecture: &self.architecture, adapters: self.adapters, find };
        Tagger::new(&mut supply, self.head)
    }

    fn open_ours(shelf: &mut Shelf, folder: &Path, marks: &MarkSet) -> Result<Self> {
        let description = Description::read(folder)?;
        description.check_weights(folder)?;
        let (place, revision) = description.base(folder);
        let base = shelf
            .open_for(&place, description.training.derivation)
            .map_err(|e| e.at(format!("the base of {}", folder.display())))?;
        if base.blueprint.revision()? != revision {
            refuse!(
                "{place} has changed since {} was trained on it; restore it, or train again",
                folder.display()
            );
        }
        let mut checkpoint = Self::of_training(base, description.training, Weights::new(), marks)?;
        let (stored, mut own) = (Tensors::open(&[folder.join(WEIGHTS_FILE)])?, Weights::new());
        checkpoint.build(&mut |slot| match slot.among(&checkpoint.weights) {
            Ok(values) if !stored.by_name.contains_key(&slot.name) => Ok(values),
            _ => Ok(own
                .entry(slot.name.clone())
                .or_insert(stored.matrix(&slot.name, slot.shape)?)
                .clone()),
        })?;
        if let Some(name) = stored.by_name.keys().find(|name| !own.contains_key(*name)) {
            return Err(stored.unknown(name));
        }
        checkpoint.weights.extend(own.clone());
        checkpoint.own = own;
        Ok(checkpoint)
    }

    fn open_classifier(base: Arc<Pretrained>, reading: &Reading, marks: &MarkSet) -> Result<Self> {
        let model = &base.blueprint;
        let rows = base
            .tensors
            .by_name
            .get("classifier.weight")
            .and_then(|stored| stored.shape.first().copied());
        let other_task = model.config["architectures"][0]
            .as_str()
            .is_some_and(|name| name.ends_with("SequenceClassification"));
        let Some(count) = rows.filter(|&rows| rows > 0 && !other_task) else {
            let problem =
                format!("{} is not a token classifier; to train it, name it as `base`", model.base);
            return Err(Error::input(problem));
        };
        let mut weights = base.weights.clone();
        for (name, shape) in [
            ("head.output.weight", [count, model.architecture.hidden]),
            ("head.output.bias", [1, count]),
        ] {
            weights.insert(
                name.into(),
                base.read(&Slot { name: name.into(), shape, part: Part::Head })?.1,
            );
        }
        let recorded = &model.config[CONFIG_KEY];
        // transformers gives a Longformer's token classifier no global token unless it is asked to.
        let mut architecture = model.architecture.clone();
        for span in &mut architecture.spans {
            if let Span::Local { global, .. } = span {
                *global &= recorded["global_token"] == true;
            }
        }
        Ok(Self {
            architecture,
            weights,
            own: Weights::new(),
            adapters: None,
            head: HeadShape::linear(count),
            outputs: labels::marks_of(model, count, reading.labels.as_ref(), marks)?,
            label_on: reading
                .label_on
                .or(SubToken::deserialize(&recorded["label_on"]).ok())
                .unwrap_or(SubToken::First),
            trained_length: model.trained_length(),
            training: None,
            base,
        })
    }
}

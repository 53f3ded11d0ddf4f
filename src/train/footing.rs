//! What a training starts from: a pretrained encoder, or one of our checkpoints.

use std::sync::Arc;

use serde_json::json;

use crate::{
    checkpoint::{Checkpoint, Identity, Pretrained, Shelf, Training, Weights},
    error::{Result, refuse},
    spec::{Derivation, Reading, Trainee},
    text::MarkSet,
};

pub(crate) struct Footing {
    pub(super) base: Arc<Pretrained>,
    /// How the checkpoint was trained.
    pub(super) earlier: Option<Training>,
    /// The weights that the checkpoint holds.
    pub(super) own: Weights,
}

impl Footing {
    /// For a member of this `derivation`, whose main head has these `labels`.
    pub(super) fn open(model: &Identity, derivation: Derivation, labels: &MarkSet) -> Result<Self> {
        let shelf = &mut Shelf::default();
        let Some(earlier) = model.training.clone() else {
            let base = shelf.open_for(&model.place, derivation)?;
            return Ok(Self { base, earlier: None, own: Weights::new() });
        };
        let Checkpoint { base, mut own, .. } =
            Checkpoint::open(shelf, &model.place, &Reading::default(), &earlier.labels)?;
        if earlier.labels != *labels {
            own.retain(|name, _| !name.starts_with("head.output.") && name != "head.transitions");
        }
        Ok(Self { base, earlier: Some(earlier), own })
    }

    /// The words that it has been trained on.
    pub(super) fn words(&self) -> u64 {
        self.earlier
            .iter()
            .flat_map(|training| training.curve.last())
            .map(|point| point.words)
            .sum()
    }

    /// Refuses a trainee in which the weights of its base, if that is a checkpoint, would not mean
    /// what they did.
    pub(crate) fn check(model: &Identity, trainee: &Trainee) -> Result<()> {
        let Some(Training { derivation, recipe, .. }) = &model.training else { return Ok(()) };
        let (now, derived) = (&trainee.recipe, trainee.derivation);
        let mut kept = vec![
            ("embedding_size", json!(derivation.embedding_size), json!(derived.embedding_size)),
            ("local_attention", json!(derivation.local_attention), json!(derived.local_attention)),
            ("layers", json!(derivation.layers), json!(derived.layers)),
            ("encoder", json!(derivation.encoder), json!(derived.encoder)),
            ("train.head", json!(recipe.head), json!(now.head)),
            ("train.label_on", json!(recipe.label_on), json!(now.label_on)),
        ];
        // New adapters can go on top of a checkpoint that has none.
        if recipe.freezes_encoder() {
            kept.push(("train.bottleneck", json!(recipe.bottleneck), json!(now.bottleneck)));
            kept.push(("train.adapter_rank", json!(recipe.adapter_rank), json!(now.adapter_rank)));
            kept.push((
                "train.adapter_scale",
                json!(recipe.adapter_scale),
                json!(now.adapter_scale),
            ));
        }
        let needed: Vec<_> = (kept.into_iter().filter(|(_, was, is)| was != is))
            .map(
                |(key, was, _)| {
                    if was.is_null() { format!("no {key}") } else { format!("{key} = {was}") }
                },
            )
            .collect();
        if !needed.is_empty() {
            refuse!("to go on from {}, give it {}", model.place, needed.join(", "));
        }
        Ok(())
    }
}

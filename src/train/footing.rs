//! What a training starts from: a pretrained encoder, or one of our checkpoints.

use std::sync::Arc;

use serde_json::json;

use crate::{
    checkpoint::{Checkpoint, Identity, Pretrained, Shelf, Training, Weights},
    error::{Result, refuse},
    spec::{Reading, Trainee},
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
    pub(super) fn open(model: &Identity, marks: &MarkSet) -> Result<Self> {
        let (shelf, earlier) = (&mut Shelf::default(), model.training.clone());
        if earlier.is_none() {
            return Ok(Self { base: shelf.open(&model.place)?, earlier, own: Weights::new() });
        }
        let Checkpoint { base, own, .. } =
            Checkpoint::open(shelf, &model.place, &Reading::default(), marks)?;
        Ok(Self { base, earlier, own })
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
            ("train.head", json!(recipe.head), json!(now.head)),
            ("train.label_on", json!(recipe.label_on), json!(now.label_on)),
        ];
        // New adapters can go on top of a checkpoint that has none.
        if recipe.adapter_rank.is_some() {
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

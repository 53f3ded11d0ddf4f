//! What a training starts from: a pretrained encoder, or one of our checkpoints.

use std::sync::Arc;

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
        let mut needed = Vec::new();
        let mut keep = |key: &str, was: serde_json::Value, is: serde_json::Value| {
            if was != is && was.is_null() {
                needed.push(format!("no {key}"));
            } else if was != is {
                needed.push(format!("{key} = {was}"));
            }
        };
        macro_rules! keep {
            ($table:literal, $was:ident, $is:ident, $key:ident) => {
                let key = concat!($table, stringify!($key));
                keep(key, serde_json::json!($was.$key), serde_json::json!($is.$key))
            };
        }
        keep!("", derivation, derived, embedding_size);
        keep!("", derivation, derived, local_attention);
        keep!("train.", recipe, now, head);
        keep!("train.", recipe, now, label_on);
        // New adapters can go on top of a checkpoint that has none.
        if recipe.adapter_rank.is_some() {
            keep!("train.", recipe, now, adapter_rank);
            keep!("train.", recipe, now, adapter_scale);
        }
        if !needed.is_empty() {
            refuse!("to go on from {}, give it {}", model.place, needed.join(", "));
        }
        Ok(())
    }
}

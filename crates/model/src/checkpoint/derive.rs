//! Derives the weights of a Longformer-style encoder from those of one with full attention.

use virgule_kernels::FrozenMatrix;
use virgule_spec::Derivation;

use super::Weights;
use crate::encoder::{Architecture, Positions};

const POSITIONS: &str = "embeddings.positions.weight";

/// Returns the base model's weights plus those that local attention needs, made as Longformer was
/// made from RoBERTa: the position embeddings are repeated, and the global projections start as
/// copies of the local ones. The result can be recomputed exactly, so a checkpoint does not store
/// it.
pub fn derive_attention(base: &Weights, derivation: Derivation, derived: &Architecture) -> Weights {
    let mut weights = base.clone();
    if derivation.local_attention.is_none() {
        return weights;
    }
    let Positions::Learned { rows, first } = derived.positions else { return weights };
    let [known, width] = base[POSITIONS].shape();
    let table = base[POSITIONS].values();
    let (unused, used) = table.split_at(first.min(known - 1) * width);
    let repeated = unused.iter().chain(used.iter().cycle()).take(rows * width).copied();
    weights.insert(POSITIONS.into(), FrozenMatrix::new(repeated.collect(), [rows, width]));
    for (name, values) in base {
        for kind in
            ["query", "key", "value"].iter().filter(|kind| name.contains(&format!(".{kind}.")))
        {
            weights.insert(name.replace(kind, &format!("global_{kind}")), values.clone());
        }
    }
    weights
}

//! The weights of a Longformer-style encoder, made from those of a plain one.

use virgule_core::spec::Derivation;
use virgule_kernels::FrozenMatrix;

use super::Weights;
use crate::encoder::{Architecture, Positions};

const POSITIONS: &str = "embeddings.positions.weight";

/// The base's weights with what local attention adds, as Longformer was made from RoBERTa: the
/// position table repeats, and the global projections start as the local ones. This is exact, so
/// a checkpoint does not store it.
pub fn derive_attention(base: &Weights, derivation: Derivation, derived: &Architecture) -> Weights {
    let mut weights = base.clone();
    let (Some(_), Positions::Learned { rows, first }) =
        (derivation.local_attention, derived.positions)
    else {
        return weights;
    };
    let ([known, width], table) = (base[POSITIONS].shape(), base[POSITIONS].values());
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

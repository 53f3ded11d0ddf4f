//! The kinds of pretrained encoder: how each writes its config, and what it calls its weights.

mod albert;
mod bert;
mod distilbert;
mod electra;
mod longformer;
mod modernbert;
mod mpnet;
mod roberta;
mod xlnet;

use serde::de::DeserializeOwned;
use serde_json::Value;
use virgule_core::error::{Error, Result};

use super::Architecture;

const FAMILIES: [&Family; 9] = [
    &bert::FAMILY,
    &roberta::FAMILY,
    &electra::FAMILY,
    &longformer::FAMILY,
    &mpnet::FAMILY,
    &xlnet::FAMILY,
    &distilbert::FAMILY,
    &albert::FAMILY,
    &modernbert::FAMILY,
];

/// Pairs of Virgule's name and transformers' name, for a weight or for a module with its `.weight`
/// and `.bias`. `#` stands for the layer's number. If several entries have the same transformers
/// name, that tensor holds their weights stacked in the order of the entries.
type Names = &'static [(&'static str, &'static str)];

/// How one family of pretrained encoders names and stores its weights.
pub struct Family {
    model_types: &'static [&'static str],
    /// Reads a transformers `config.json`.
    architecture: fn(&Value) -> Result<Architecture>,
    /// The prefix of the encoder's weight names in a model that has a head.
    pub prefix: &'static str,
    /// The name tables. If a name occurs more than once, its first entry is used.
    names: &'static [Names],
    /// The name prefixes of pre-training heads, which are not read.
    ignored: &'static [&'static str],
    /// Virgule's names for the matrices that transformers stores as `[inputs, outputs]`.
    transposed: &'static [&'static str],
}

/// The names of the head's weights, which do not take the family's prefix.
const HEADS: Names = &[
    ("head.output", "classifier"),
    ("transform.dense", "head.dense"),
    ("transform.norm", "head.norm"),
];

/// Other tasks' heads, and buffers that old checkpoints hold.
const ALWAYS_IGNORED: &[&str] = &[
    "pooler.",
    "classifier.",
    "qa_outputs.",
    "embeddings.position_ids",
    "embeddings.token_type_ids",
];

/// Where one of Virgule's weights is stored in a family's file.
#[derive(Debug, PartialEq)]
pub struct WeightLocation {
    /// The tensor's name, including the family's prefix if it takes one.
    pub name: String,
    /// The weight is matrix number `index` of the `count` that are stacked in that tensor.
    pub index: usize,
    pub count: usize,
    pub transposed: bool,
}

impl Family {
    pub fn of(config: &Value) -> Result<(&'static Self, Architecture)> {
        let kind: String = key(config, "model_type")?;
        let Some(family) = FAMILIES.iter().find(|family| family.model_types.contains(&&*kind))
        else {
            let known = FAMILIES.map(|family| family.model_types).concat().join(", ");
            return Err(unusable(format!("its model_type `{kind}` is none of {known}")));
        };
        Ok((family, (family.architecture)(config)?.check()?))
    }

    /// Locates the weight that Virgule calls `ours`. Returns `None` for a weight that the family
    /// does not have, such as an adapter.
    pub fn source(&self, ours: &str) -> Option<WeightLocation> {
        let layer =
            ours.strip_prefix("layer.").and_then(|rest| rest.split('.').next()).unwrap_or("#");
        let pattern = ours.replacen(layer, "#", 1);
        let tables = self.names.iter().map(|names| (*names, self.prefix)).chain([(HEADS, "")]);
        tables.into_iter().find_map(|(names, prefix)| {
            let (entry, theirs, suffix) = names.iter().find_map(|&(entry, theirs)| {
                let suffix = pattern.strip_prefix(entry)?;
                matches!(suffix, "" | ".weight" | ".bias").then_some((entry, theirs, suffix))
            })?;
            let stacked: Vec<_> = names.iter().filter(|(_, name)| *name == theirs).collect();
            Some(WeightLocation {
                name: format!("{prefix}{}{suffix}", theirs.replace('#', layer)),
                index: stacked.iter().position(|(other, _)| *other == entry)?,
                count: stacked.len(),
                transposed: self.transposed.contains(&entry),
            })
        })
    }

    pub fn ignores(&self, theirs: &str) -> bool {
        let bare = theirs.strip_prefix(self.prefix).unwrap_or(theirs);
        self.ignored.iter().chain(ALWAYS_IGNORED).any(|start| bare.starts_with(start))
    }
}

fn key<T: DeserializeOwned>(config: &Value, name: &str) -> Result<T> {
    T::deserialize(&config[name]).map_err(|e| unusable(format!("{name}: {e}")))
}

fn unusable(cause: impl std::fmt::Display) -> Error {
    Error::input(format!("not an encoder that Virgule can run: {cause}"))
}

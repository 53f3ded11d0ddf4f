//! A transformers model in memory, under our names for its weights.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use super::{Blueprint, Tensors, Tokenizer};
use crate::{
    error::{Error, Result},
    model::{Encoder, Slot, Supply, Transform},
    ops::{Frozen, Weight},
    spec::{Base, Derivation},
};

/// By our names. Cloning shares the values.
pub(crate) type Weights = BTreeMap<String, Frozen>;

pub(crate) struct Pretrained {
    pub blueprint: Blueprint,
    pub tokenizer: Arc<Tokenizer>,
    pub weights: Weights,
    pub(super) tensors: Tensors,
}

impl Pretrained {
    fn open(blueprint: Blueprint, with_weights: bool) -> Result<Self> {
        let tokenizer = Arc::new(Tokenizer::open(&blueprint)?);
        if !with_weights {
            return Ok(Self {
                blueprint,
                tokenizer,
                weights: Weights::new(),
                tensors: Tensors::default(),
            });
        }
        let files: Vec<_> = blueprint
            .weight_files()?
            .iter()
            .map(|name| blueprint.fetch(name))
            .collect::<Result<_>>()?;
        let mut model =
            Self { blueprint, tokenizer, weights: Weights::new(), tensors: Tensors::open(&files)? };
        model.weights = model.read_encoder()?;
        Ok(model)
    }

    /// Reads what the encoder asks for, and refuses a file that holds anything else but heads.
    fn read_encoder(&self) -> Result<Weights> {
        let (mut weights, mut used) = (Weights::new(), BTreeSet::new());
        let mut find = |slot: Slot| {
            let (name, values) = self.read(&slot)?;
            used.insert(name);
            weights.insert(slot.name, values.clone());
            Ok(Weight::Frozen(values))
        };
        let mut supply =
            Supply { architecture: &self.blueprint.architecture, adapters: None, find: &mut find };
        Encoder::new(&mut supply)?;
        if self.tensors.by_name.contains_key("head.dense.weight") {
            Transform::new(&mut supply)?;
        }
        let known = |name: &&String| used.contains(*name) || self.blueprint.family.ignores(name);
        self.tensors
            .by_name
            .keys()
            .find(|name| !known(name))
            .map_or(Ok(weights), |name| Err(self.tensors.unknown(name)))
    }

    /// A weight's name in the file, and its values.
    pub(super) fn read(&self, slot: &Slot) -> Result<(String, Frozen)> {
        let source =
            self.blueprint.family.source(&slot.name).expect("a family names all of its weights");
        let name = self.name_in_file(&source.name);
        let [rows, columns] = slot.shape;
        let stacked =
            if rows == 1 { [1, columns * source.count] } else { [rows * source.count, columns] };
        let values = self.tensors.matrix(name, stacked)?.part(source.index, slot.shape);
        Ok((name.into(), if source.transposed { values.transposed() } else { values }))
    }

    /// A model that was saved with no head has no prefix.
    pub(super) fn name_in_file<'a>(&self, name: &'a str) -> &'a str {
        let prefix = self.blueprint.family.prefix;
        let prefixed = self.tensors.by_name.keys().any(|name| name.starts_with(prefix));
        name.strip_prefix(prefix).filter(|_| !prefixed).unwrap_or(name)
    }
}

/// The bases that are open, so that members with one base share its memory and its tokenizer.
#[derive(Default)]
pub(crate) struct Shelf(HashMap<(Base, bool), Arc<Pretrained>>);

impl Shelf {
    pub(crate) fn open(&mut self, base: &Base) -> Result<Arc<Pretrained>> {
        self.open_for(base, Derivation::default())
    }

    /// For an encoder that starts from scratch, the weights are neither fetched nor read.
    pub(crate) fn open_for(
        &mut self,
        base: &Base,
        derivation: Derivation,
    ) -> Result<Arc<Pretrained>> {
        let blueprint = Blueprint::open(base)?;
        let key = (blueprint.base.clone(), derivation.encoder.is_none());
        if let Some(model) = self.0.get(&key) {
            return Ok(model.clone());
        }
        let model = Arc::new(Pretrained::open(blueprint, key.1)?);
        self.0.insert(key, model.clone());
        Ok(model)
    }
}

impl Slot {
    /// This slot's weight among `weights`.
    pub(crate) fn among(&self, weights: &Weights) -> Result<Frozen> {
        let found = weights.get(&self.name).filter(|values| values.shape() == self.shape).cloned();
        found.ok_or_else(|| {
            Error::input(format!("the weight `{}` of shape {:?} is missing", self.name, self.shape))
        })
    }
}

//! A transformers model in memory, with its weights under Virgule's names.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::PathBuf,
    sync::Arc,
};

use virgule_core::{
    error::{Error, Result},
    location::ModelLocation,
    model_files::Hub,
    monitor::Monitor,
};
use virgule_kernels::FrozenMatrix;
use virgule_spec::Derivation;

use super::{ModelConfig, TensorFiles, Tokenizer, WeightCache};
use crate::{
    encoder::{Encoder, HeadTransform, WeightSlot, WeightSource},
    ops::Weight,
};

/// Weights keyed by Virgule's names for them. Cloning shares the values.
pub type Weights = BTreeMap<String, FrozenMatrix>;

/// A loaded base model: its config, its tokenizer and its encoder's weights.
pub struct PretrainedModel {
    pub model_config: ModelConfig,
    pub tokenizer: Arc<Tokenizer>,
    pub weights: Weights,
    pub(crate) tensors: TensorFiles,
}

impl PretrainedModel {
    fn open(model_config: ModelConfig, with_weights: bool) -> Result<Self> {
        let tokenizer = Arc::new(Tokenizer::open(&model_config)?);
        let mut model = Self {
            model_config,
            tokenizer,
            weights: Weights::new(),
            tensors: TensorFiles::default(),
        };
        if with_weights {
            let names = model.model_config.weight_files()?;
            let files = names.iter().map(|name| model.model_config.fetch(name));
            model.tensors = TensorFiles::open(&files.collect::<Result<Vec<_>>>()?)?;
            model.weights = model.read_encoder()?;
        }
        Ok(model)
    }

    /// Reads the weights that the encoder needs. Rejects a file that holds any other weights, apart
    /// from those of heads.
    fn read_encoder(&self) -> Result<Weights> {
        let mut weights = Weights::new();
        let mut used = BTreeSet::new();
        let mut find = |slot: WeightSlot| {
            let (name, values) = self.read(&slot)?;
            used.insert(name);
            weights.insert(slot.name, values.clone());
            Ok(Weight::Frozen(values))
        };
        let mut source = WeightSource {
            architecture: &self.model_config.architecture,
            adapters: None,
            find: &mut find,
        };
        Encoder::new(&mut source)?;
        if self.tensors.by_name.contains_key("head.dense.weight") {
            HeadTransform::new(&mut source)?;
        }
        let known = |name: &&String| used.contains(*name) || self.model_config.family.ignores(name);
        match self.tensors.by_name.keys().find(|name| !known(name)) {
            Some(name) => Err(self.tensors.unknown(name)),
            None => Ok(weights),
        }
    }

    /// Returns a weight's name in the file, and its values.
    pub(super) fn read(&self, slot: &WeightSlot) -> Result<(String, FrozenMatrix)> {
        let source =
            self.model_config.family.source(&slot.name).expect("a family names all of its weights");
        let name = self.name_in_file(&source.name);
        let [rows, columns] = slot.shape;
        let stacked =
            if rows == 1 { [1, columns * source.count] } else { [rows * source.count, columns] };
        let values = self.tensors.matrix(name, stacked)?.part(source.index, slot.shape);
        Ok((name.into(), if source.transposed { values.transposed() } else { values }))
    }

    /// Returns `name` as the file spells it. A model saved without a head has no name prefix.
    pub(crate) fn name_in_file<'a>(&self, name: &'a str) -> &'a str {
        let prefix = self.model_config.family.prefix;
        let prefixed = self.tensors.by_name.keys().any(|name| name.starts_with(prefix));
        if prefixed { name } else { name.strip_prefix(prefix).unwrap_or(name) }
    }
}

/// A cache of loaded base models, so that members with the same base share its weights and its
/// tokenizer.
pub struct BaseCache<'a> {
    pub(crate) hub: &'a dyn Hub,
    /// The models, keyed by location and by whether their weights were read.
    open: HashMap<(ModelLocation, bool), Arc<PretrainedModel>>,
    pub(crate) weight_cache: Option<WeightCache>,
}

impl<'a> BaseCache<'a> {
    pub fn new(hub: &'a dyn Hub) -> Self {
        Self { hub, open: HashMap::new(), weight_cache: None }
    }

    /// Makes the members that predict in int8 keep their quantized weights in `folder`.
    pub fn keeping_weights(self, folder: Option<PathBuf>, monitor: &Monitor) -> Self {
        Self { weight_cache: folder.map(|folder| WeightCache::new(folder, monitor)), ..self }
    }

    pub fn open(&mut self, base: &ModelLocation) -> Result<Arc<PretrainedModel>> {
        self.open_for(base, Derivation::default())
    }

    /// Opens `base` for a derived encoder. If that encoder is trained from scratch, the base
    /// model's weights are neither fetched nor read.
    pub fn open_for(
        &mut self,
        base: &ModelLocation,
        derivation: Derivation,
    ) -> Result<Arc<PretrainedModel>> {
        let model_config = ModelConfig::open(base, self.hub)?;
        let key = (model_config.base.clone(), derivation.encoder.is_none());
        if let Some(model) = self.open.get(&key) {
            return Ok(model.clone());
        }
        let model = Arc::new(PretrainedModel::open(model_config, key.1)?);
        self.open.insert(key, model.clone());
        Ok(model)
    }
}

impl WeightSlot {
    pub fn find_in(&self, weights: &Weights) -> Result<FrozenMatrix> {
        let found = weights.get(&self.name).filter(|values| values.shape() == self.shape).cloned();
        found.ok_or_else(|| {
            Error::input(format!("the weight `{}` of shape {:?} is missing", self.name, self.shape))
        })
    }
}

//! The part of a tokenizer that splits a piece of text into the sub-tokens of its vocabulary.
//!
//! The tokenizers crate takes longer to build a BPE or Unigram model than a sentence takes to
//! punctuate. So the usual forms of those two are read here, into one hash table, and split as the
//! crate splits them. Any other model, and all the rest of a tokenizer, is left to the crate.

mod bpe;
#[cfg(test)]
mod tests;
mod unigram;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::value::RawValue;
use tokenizers::{Model, ModelWrapper, Token, models::TrainerWrapper};

use self::{bpe::Bpe, unigram::Unigram};

type Ids = HashMap<Box<str>, u32, ahash::RandomState>;

/// The `model` of a `tokenizer.json`.
pub(in crate::checkpoint) enum Subwords {
    Library(ModelWrapper),
    Own {
        model: OwnModel,
        /// What the crate's model is built from, for the rare calls that need it.
        json: Box<str>,
        library: OnceLock<serde_json::Result<ModelWrapper>>,
    },
}

pub(in crate::checkpoint) enum OwnModel {
    Bpe(Bpe),
    Unigram(Unigram),
}

impl Subwords {
    fn parse(json: &str) -> serde_json::Result<Self> {
        let bpe = Bpe::parse(json).transpose()?.map(OwnModel::Bpe);
        Ok(match bpe.or_else(|| Unigram::parse(json).map(OwnModel::Unigram)) {
            Some(model) => Self::Own { model, json: json.into(), library: OnceLock::new() },
            None => Self::Library(serde_json::from_str(json)?),
        })
    }

    fn library(&self) -> Result<&ModelWrapper, String> {
        match self {
            Self::Library(model) => Ok(model),
            Self::Own { json, library, .. } => {
                let built = library.get_or_init(|| serde_json::from_str(json));
                built.as_ref().map_err(ToString::to_string)
            }
        }
    }
}

impl Model for Subwords {
    type Trainer = TrainerWrapper;

    fn tokenize(&self, text: &str) -> tokenizers::Result<Vec<Token>> {
        match self {
            Self::Library(model) => model.tokenize(text),
            Self::Own { model: OwnModel::Bpe(model), .. } => Ok(model.split(text)),
            Self::Own { model: OwnModel::Unigram(model), .. } => Ok(model.split(text)),
        }
    }

    fn token_to_id(&self, token: &str) -> Option<u32> {
        match self {
            Self::Library(model) => model.token_to_id(token),
            Self::Own { model: OwnModel::Bpe(Bpe { ids, .. }), .. }
            | Self::Own { model: OwnModel::Unigram(Unigram { ids, .. }), .. } => {
                ids.get(token).copied()
            }
        }
    }

    fn get_vocab_size(&self) -> usize {
        match self {
            Self::Library(model) => model.get_vocab_size(),
            Self::Own { model: OwnModel::Bpe(model), .. } => model.ids.len(),
            Self::Own { model: OwnModel::Unigram(model), .. } => model.scores.len(),
        }
    }

    fn id_to_token(&self, id: u32) -> Option<String> {
        self.library().ok()?.id_to_token(id)
    }

    fn get_vocab(&self) -> HashMap<String, u32> {
        self.library().map(Model::get_vocab).unwrap_or_default()
    }

    fn save(&self, folder: &Path, prefix: Option<&str>) -> tokenizers::Result<Vec<PathBuf>> {
        self.library()?.save(folder, prefix)
    }

    fn get_trainer(&self) -> TrainerWrapper {
        unreachable!("Virgule trains no tokenizer")
    }
}

impl<'de> Deserialize<'de> for Subwords {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(<&RawValue>::deserialize(deserializer)?.get()).map_err(de::Error::custom)
    }
}

impl Serialize for Subwords {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.library().map_err(ser::Error::custom)?.serialize(serializer)
    }
}

//! The part of a tokenizer that splits a piece of text into the sub-tokens of its vocabulary.
//!
//! The tokenizers crate is slow to build a Unigram model. It takes 630 ms of CPU time to load the
//! tokenizer of xlm-roberta-base, and this module takes 80 ms (medians of 7 optimised runs, on one
//! core of a shared x86 server). So a plain Unigram model is read here, into one hash table, and split
//! as the crate splits it. Everything else is left to the crate: a BPE model such as ModernBERT's or
//! RoBERTa's takes it under 70 ms in all.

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

use self::unigram::Unigram;

pub(crate) enum Subwords {
    Library(ModelWrapper),
    Unigram {
        model: Unigram,
        /// What the crate's model is built from, for the rare calls that need it.
        json: Box<str>,
        library: OnceLock<serde_json::Result<ModelWrapper>>,
    },
}

impl Subwords {
    fn parse(json: &str) -> serde_json::Result<Self> {
        Ok(match Unigram::parse(json) {
            Some(model) => Self::Unigram { model, json: json.into(), library: OnceLock::new() },
            None => Self::Library(serde_json::from_str(json)?),
        })
    }

    fn library(&self) -> Result<&ModelWrapper, String> {
        match self {
            Self::Library(model) => Ok(model),
            Self::Unigram { json, library, .. } => {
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
            Self::Unigram { model, .. } => Ok(model.split(text)),
        }
    }

    fn token_to_id(&self, token: &str) -> Option<u32> {
        match self {
            Self::Library(model) => model.token_to_id(token),
            Self::Unigram { model, .. } => model.ids.get(token).copied(),
        }
    }

    fn get_vocab_size(&self) -> usize {
        match self {
            Self::Library(model) => model.get_vocab_size(),
            Self::Unigram { model, .. } => model.scores.len(),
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

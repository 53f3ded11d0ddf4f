//! Splits words into sub-tokens one word at a time, as transformers does for pre-split text.

mod sentencepiece;
mod subwords;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::{
    collections::HashMap,
    sync::{Arc, RwLock},
};

use tokenizers::{
    DecoderWrapper, ModelWrapper, NormalizerWrapper, PostProcessorWrapper, PreTokenizerWrapper,
    TokenizerImpl,
};
use virgule_core::{
    error::{Error, Result},
    refuse,
};

use self::{subwords::Subwords, vocabulary::TokenizerSettings};
use super::{
    model_config::{ADDED_TOKENS_FILE, MERGES_FILE, ModelConfig, VOCABULARY_FILES},
    tensors::map,
};

/// The most words that the cache holds, so that memory stays bounded on endless text.
const MAX_CACHED_WORDS: usize = 50_000;

/// The ids of a word's sub-tokens. The list may be empty.
pub type SubTokenIds = Arc<[u32]>;

/// All the steps of a tokenizer, from the normalizer to the special tokens.
type Pipeline = TokenizerImpl<
    Subwords,
    NormalizerWrapper,
    PreTokenizerWrapper,
    PostProcessorWrapper,
    DecoderWrapper,
>;

/// A base model's tokenizer, with a cache of the words that it has already split.
pub struct Tokenizer {
    pub(crate) inner: Pipeline,
    /// Whether to put a space before each word, which is how byte-level vocabularies mark its
    /// start.
    pub(crate) needs_space: bool,
    /// The special sub-tokens before and after a window's text.
    frame: [Vec<u32>; 2],
    /// The number of rows in the word embedding table. A tokenizer may have added tokens whose ids
    /// lie beyond them.
    vocabulary: usize,
    /// The words already tokenized. All members with this base model share the cache.
    cache: RwLock<HashMap<Box<str>, SubTokenIds>>,
}

impl Tokenizer {
    pub(super) fn open(model: &ModelConfig) -> Result<Self> {
        let name = model.first_of(&VOCABULARY_FILES)?;
        let file = model.fetch(name)?;
        let mapped = map(&file)?;
        let bytes = mapped.bytes();
        let settings = || TokenizerSettings::read(model);
        let inner = match name {
            "tokenizer.json" => serde_json::from_slice(bytes).map_err(Into::into),
            "vocab.txt" => vocabulary::word_piece(bytes, &settings()?),
            _ => {
                let added = model.settings(ADDED_TOKENS_FILE)?;
                let plain = match name {
                    "vocab.json" => {
                        let merges = map(&model.fetch(MERGES_FILE)?)?;
                        vocabulary::byte_level(bytes, merges.bytes(), &settings()?)
                    }
                    _ => sentencepiece::tokenizer(bytes, &settings()?),
                };
                plain.and_then(|plain| vocabulary::add_tokens(plain, &added))
            }
        };
        let unusable = |e| {
            Error::input(format!(
                "{} is not a usable tokenizer ({e}); use the model's own",
                file.path.display()
            ))
        };
        inner.and_then(|inner| Self::new(inner, model.architecture.vocabulary)).map_err(unusable)
    }

    fn new(mut inner: Pipeline, vocabulary: usize) -> tokenizers::Result<Self> {
        inner.with_padding(None).with_truncation(None)?;
        // A word that looks like `[SEP]` is tokenized as ordinary text, not as a special token.
        inner.set_encode_special_tokens(true);
        let probe = inner.encode("a", true)?;
        let size = tokenizers::Model::get_vocab_size(inner.get_model());
        if size > vocabulary || probe.get_ids().iter().any(|&id| id as usize >= vocabulary) {
            return Err(format!("it has more than the model's {vocabulary} sub-tokens").into());
        }
        let special = probe.get_special_tokens_mask();
        let before = special.iter().take_while(|&&flag| flag == 1).count();
        let after = special[before..].iter().filter(|&&flag| flag == 1).count();
        if before + after != 2 || after == 0 {
            return Err("it must add two special tokens to a text, the last one at the end".into());
        }
        let frame =
            [&probe.get_ids()[..before], &probe.get_ids()[special.len() - after..]].map(Into::into);
        let needs_space = inner.get_pre_tokenizer().is_some_and(is_byte_level);
        Ok(Self { inner, needs_space, frame, vocabulary, cache: RwLock::default() })
    }

    /// Like [`Self::split`], but caches the result, for words that occur repeatedly.
    pub fn pieces(&self, word: &str) -> Result<SubTokenIds> {
        if let Some(pieces) = self.cache.read().expect("no reader panics").get(word) {
            return Ok(pieces.clone());
        }
        let pieces = self.split(word)?;
        let mut cache = self.cache.write().expect("no writer panics");
        if cache.len() >= MAX_CACHED_WORDS {
            cache.clear();
        }
        cache.insert(word.into(), pieces.clone());
        Ok(pieces)
    }

    pub fn split(&self, word: &str) -> Result<SubTokenIds> {
        let space = if self.needs_space && !word.is_empty() { " " } else { "" };
        match self.inner.encode_fast([space, word].concat(), false) {
            Ok(encoding) if encoding.get_ids().iter().any(|&id| id as usize >= self.vocabulary) => {
                refuse!("the model has no row for a sub-token of {word:?}; use its own tokenizer")
            }
            Ok(encoding) => Ok(encoding.get_ids().into()),
            Err(cause) => refuse!("the tokenizer fails on {word:?}: {cause}"),
        }
    }

    /// The special sub-tokens before and after a window's text.
    pub fn frame(&self) -> &[Vec<u32>; 2] {
        &self.frame
    }
}

/// A pipeline that so far has only a model of the tokenizers crate.
fn pipeline_of(model: impl Into<ModelWrapper>) -> Pipeline {
    Pipeline::new(Subwords::Library(model.into()))
}

fn is_byte_level(step: &PreTokenizerWrapper) -> bool {
    match step {
        PreTokenizerWrapper::Sequence(steps) => steps.as_ref().iter().any(is_byte_level),
        step => matches!(step, PreTokenizerWrapper::ByteLevel(_)),
    }
}

//! Splits words into sub-tokens one word at a time, as transformers does for pre-split text.

use std::{
    collections::HashMap,
    io::Read,
    sync::{Arc, RwLock},
};

use serde_json::Value;
use tokenizers::{
    PreTokenizerWrapper, models::wordpiece::WordPiece, normalizers::BertNormalizer,
    pre_tokenizers::bert::BertPreTokenizer, processors::bert::BertProcessing,
};
use virgule_core::{
    error::{Error, Result},
    refuse,
};

use super::model_config::{ModelConfig, TOKENIZER_FILES};

/// The most words that the cache holds, so that memory stays bounded on endless text.
const MAX_CACHED_WORDS: usize = 50_000;

/// The ids of a word's sub-tokens. The list may be empty.
pub type SubTokenIds = Arc<[u32]>;

/// A base model's tokenizer, with a cache of the words that it has already split.
pub struct Tokenizer {
    pub(super) inner: tokenizers::Tokenizer,
    /// Whether to put a space before each word, which is how byte-level vocabularies mark its
    /// start.
    pub(super) needs_space: bool,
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
        let name = model.first_of(&TOKENIZER_FILES)?;
        let file = model.fetch(name)?;
        let (path, mut bytes) = (&file.path, Vec::new());
        let read = file.reader().and_then(|mut reader| reader.read_to_end(&mut bytes));
        read.map_err(|e| Error::reading(path, e))?;
        let inner = match name {
            "vocab.txt" => {
                let settings = model.settings("tokenizer_config.json")?;
                from_vocabulary(&bytes, &settings, &model.settings("special_tokens_map.json")?)
            }
            _ => tokenizers::Tokenizer::from_bytes(&bytes),
        };
        let unusable = |e| {
            Error::input(format!(
                "{} is not a usable tokenizer ({e}); use the model's own",
                path.display()
            ))
        };
        inner.and_then(|inner| Self::new(inner, model.architecture.vocabulary)).map_err(unusable)
    }

    fn new(mut inner: tokenizers::Tokenizer, vocabulary: usize) -> tokenizers::Result<Self> {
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

fn is_byte_level(step: &PreTokenizerWrapper) -> bool {
    match step {
        PreTokenizerWrapper::Sequence(steps) => steps.as_ref().iter().any(is_byte_level),
        step => matches!(step, PreTokenizerWrapper::ByteLevel(_)),
    }
}

/// Builds BERT's tokenizer from `vocab.txt`, with transformers' defaults for any missing settings.
fn from_vocabulary(
    bytes: &[u8],
    settings: &Value,
    names: &Value,
) -> tokenizers::Result<tokenizers::Tokenizer> {
    let flag = |key: &str| settings[key].as_bool();
    let token = |key: &str, default: &str| {
        let given = [settings, names]
            .into_iter()
            .find_map(|file| file[key].as_str().or(file[key]["content"].as_str()));
        given.unwrap_or(default).to_string()
    };
    let vocabulary = WordPiece::read_bytes(bytes)?;
    let special = |key, default| {
        let token = token(key, default);
        vocabulary.get(&token).map(|&id| (token.clone(), id)).ok_or(format!("it lacks {token}"))
    };
    let frame = BertProcessing::new(special("sep_token", "[SEP]")?, special("cls_token", "[CLS]")?);
    let unknown = special("unk_token", "[UNK]")?.0;
    let normalizer = BertNormalizer::new(
        true,
        flag("tokenize_chinese_chars").unwrap_or(true),
        flag("strip_accents"),
        flag("do_lower_case").unwrap_or(true),
    );
    let mut tokenizer = tokenizers::Tokenizer::new(
        WordPiece::builder().vocab(vocabulary).unk_token(unknown).build()?,
    );
    tokenizer.with_normalizer(Some(normalizer))?;
    tokenizer.with_pre_tokenizer(Some(BertPreTokenizer)).with_post_processor(Some(frame));
    Ok(tokenizer)
}

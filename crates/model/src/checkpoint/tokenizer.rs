//! Words to sub-tokens, one word at a time, as transformers does for text that is already split.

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

/// Distinct words that are remembered at once, so that memory is flat on endless text.
const REMEMBERED: usize = 50_000;

/// A word's sub-tokens. There may be none.
pub type SubTokenIds = Arc<[u32]>;

pub struct Tokenizer {
    pub(super) inner: tokenizers::Tokenizer,
    /// Byte-level vocabularies know a word's start by the space before it.
    pub(super) needs_space: bool,
    /// The special sub-tokens before and after a window's text.
    frame: [Vec<u32>; 2],
    /// Rows of the word table. A tokenizer may know added tokens that lie past them.
    vocabulary: usize,
    /// Shared by all members that have this base.
    known: RwLock<HashMap<Box<str>, SubTokenIds>>,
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
        // A word that looks like `[SEP]` is still only a word.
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
        Ok(Self { inner, needs_space, frame, vocabulary, known: RwLock::default() })
    }

    /// Like [`Self::split`], for words that come again and again.
    pub fn pieces(&self, word: &str) -> Result<SubTokenIds> {
        if let Some(pieces) = self.known.read().expect("no reader panics").get(word) {
            return Ok(pieces.clone());
        }
        let pieces = self.split(word)?;
        let mut known = self.known.write().expect("no writer panics");
        if known.len() >= REMEMBERED {
            known.clear();
        }
        known.insert(word.into(), pieces.clone());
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

/// BERT's tokenizer, with transformers' defaults where `settings` are silent.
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

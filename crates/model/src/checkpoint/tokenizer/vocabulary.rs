//! Builds the tokenizer of a model that has no `tokenizer.json`, as transformers does. Its older
//! tokenizers, which simpletransformers uses, save only a vocabulary and some settings.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use tokenizers::{
    AddedToken,
    models::{bpe::BPE, wordpiece::WordPiece},
    normalizers::BertNormalizer,
    pre_tokenizers::{bert::BertPreTokenizer, byte_level::ByteLevel},
    processors::{bert::BertProcessing, roberta::RobertaProcessing},
};
use virgule_core::error::Result;

use super::{Pipeline, pipeline_of};
use crate::checkpoint::ModelConfig;

/// What a model's folder says about its tokenizer, apart from the vocabulary.
pub(super) struct TokenizerSettings {
    settings: Value,
    special_tokens: Value,
    /// The tokenizer's class or else the model's type, in lower case and without hyphens.
    pub kind: String,
}

impl TokenizerSettings {
    pub(super) fn read(model: &ModelConfig) -> Result<Self> {
        let settings = model.settings("tokenizer_config.json")?;
        let named = [
            &settings["tokenizer_class"],
            &model.json["tokenizer_class"],
            &model.json["model_type"],
        ];
        let kind = named.into_iter().find_map(Value::as_str).unwrap_or_default();
        let kind = kind.to_lowercase().replace('-', "");
        Ok(Self { settings, special_tokens: model.settings("special_tokens_map.json")?, kind })
    }

    pub(super) fn flag(&self, key: &str) -> Option<bool> {
        self.settings[key].as_bool()
    }

    /// A special token's text, and the id that `find` gives it.
    pub(super) fn special(
        &self,
        key: &str,
        default: &str,
        find: impl Fn(&str) -> Option<u32>,
    ) -> tokenizers::Result<(String, u32)> {
        let given = [&self.settings, &self.special_tokens]
            .into_iter()
            .find_map(|file| file[key].as_str().or(file[key]["content"].as_str()));
        let token = given.unwrap_or(default);
        Ok((token.into(), find(token).ok_or(format!("it lacks {token}"))?))
    }
}

/// BERT's tokenizer, from `vocab.txt`.
pub(super) fn word_piece(
    bytes: &[u8],
    settings: &TokenizerSettings,
) -> tokenizers::Result<Pipeline> {
    let vocabulary = WordPiece::read_bytes(bytes)?;
    let special =
        |key, default| settings.special(key, default, |token| vocabulary.get(token).copied());
    let frame = BertProcessing::new(special("sep_token", "[SEP]")?, special("cls_token", "[CLS]")?);
    let unknown = special("unk_token", "[UNK]")?.0;
    let normalizer = BertNormalizer::new(
        true,
        settings.flag("tokenize_chinese_chars").unwrap_or(true),
        settings.flag("strip_accents"),
        settings.flag("do_lower_case").unwrap_or(true),
    );
    let mut tokenizer =
        pipeline_of(WordPiece::builder().vocab(vocabulary).unk_token(unknown).build()?);
    tokenizer.with_normalizer(Some(normalizer))?;
    tokenizer.with_pre_tokenizer(Some(BertPreTokenizer)).with_post_processor(Some(frame));
    Ok(tokenizer)
}

/// RoBERTa's and Longformer's tokenizer, from `vocab.json` and `merges.txt`.
pub(super) fn byte_level(
    vocabulary: &[u8],
    merges: &[u8],
    settings: &TokenizerSettings,
) -> tokenizers::Result<Pipeline> {
    let text = |bytes| str::from_utf8(bytes).map(|text| text.trim_start_matches('\u{feff}'));
    let vocabulary: tokenizers::models::bpe::Vocab = serde_json::from_str(text(vocabulary)?)?;
    let merges = text(merges)?.replace("\r\n", "\n");
    let mut pairs = Vec::new();
    for (index, line) in merges.split(['\n', '\r']).enumerate() {
        let is_known = |left: &str, right: &str| {
            [left, right, &[left, right].concat()]
                .iter()
                .all(|&token| vocabulary.contains_key(token))
        };
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] | ["#version:", ..] => {}
            [left, right] if is_known(left, right) => pairs.push((left.into(), right.into())),
            _ => return Err(format!("merges.txt:{} is no pair of its tokens", index + 1).into()),
        }
    }
    if pairs.is_empty() {
        return Err("merges.txt is empty".into());
    }
    let special =
        |key, default| settings.special(key, default, |token| vocabulary.get(token).copied());
    let frame = RobertaProcessing::new(special("sep_token", "</s>")?, special("cls_token", "<s>")?);
    let mut tokenizer = pipeline_of(BPE::builder().vocab_and_merges(vocabulary, pairs).build()?);
    tokenizer.with_pre_tokenizer(Some(ByteLevel::default().add_prefix_space(false)));
    tokenizer.with_post_processor(Some(frame)).with_decoder(Some(ByteLevel::default()));
    Ok(tokenizer)
}

/// Adds the tokens of `added_tokens.json`, whose ids follow those of the vocabulary.
pub(super) fn add_tokens(mut tokenizer: Pipeline, added: &Value) -> tokenizers::Result<Pipeline> {
    let added = Option::<BTreeMap<String, u32>>::deserialize(added)?.unwrap_or_default();
    let new = added.into_iter().filter(|(token, _)| tokenizer.token_to_id(token).is_none());
    for (id, token) in new.map(|(token, id)| (id, token)).collect::<BTreeMap<_, _>>() {
        tokenizer.add_tokens([AddedToken::from(&token, false)])?;
        if tokenizer.token_to_id(&token) != Some(id) {
            return Err(format!("added_tokens.json leaves a gap before {token:?}").into());
        }
    }
    Ok(tokenizer)
}

//! Builds a tokenizer from a SentencePiece model. Each family numbers the model's pieces in its own
//! way, and puts its own special tokens around a text.

use prost::Message;
use tokenizers::{
    NormalizerWrapper,
    models::unigram::Unigram,
    normalizers::{Lowercase, NFKD, Precompiled, Replace, Sequence, StripAccents},
    pre_tokenizers::{self, metaspace::Metaspace, whitespace::WhitespaceSplit},
    processors::template::TemplateProcessing,
};

use super::{Pipeline, pipeline_of, vocabulary::TokenizerSettings};

/// The fields of SentencePiece's `ModelProto` that decide how a text is split.
#[derive(Message)]
struct ModelProto {
    #[prost(message, repeated, tag = "1")]
    pieces: Vec<Piece>,
    #[prost(message, optional, tag = "2")]
    trainer: Option<TrainerSpec>,
    #[prost(message, optional, tag = "3")]
    normalizer: Option<NormalizerSpec>,
}

#[derive(Message)]
struct Piece {
    #[prost(string, tag = "1")]
    text: String,
    #[prost(float, tag = "2")]
    score: f32,
}

#[derive(Message)]
struct TrainerSpec {
    #[prost(int32, optional, tag = "3")]
    model_type: Option<i32>,
}

#[derive(Message)]
struct NormalizerSpec {
    #[prost(bytes = "vec", tag = "2")]
    precompiled_charsmap: Vec<u8>,
}

const UNIGRAM: i32 = 1;

/// What is taken off the score of a piece so that it is never chosen.
const PENALTY: f64 = 100.;

#[derive(Clone, Copy, PartialEq)]
enum Scheme {
    XlmRoberta,
    Camembert,
    Albert,
    Xlnet,
}

const SCHEMES: [(&str, Scheme); 4] = [
    ("xlmroberta", Scheme::XlmRoberta),
    ("camembert", Scheme::Camembert),
    ("albert", Scheme::Albert),
    ("xlnet", Scheme::Xlnet),
];

pub(super) fn tokenizer(
    bytes: &[u8],
    settings: &TokenizerSettings,
) -> tokenizers::Result<Pipeline> {
    let Some(&(_, scheme)) = SCHEMES.iter().find(|(name, _)| settings.kind.starts_with(name))
    else {
        return Err("only XLM-RoBERTa, CamemBERT, ALBERT and XLNet are read from this file".into());
    };
    let model = ModelProto::decode(bytes)?;
    let (Some(trainer), Some(normalizer)) = (model.trainer, model.normalizer) else {
        return Err("it is cut off".into());
    };
    if trainer.model_type.is_some_and(|kind| kind != UNIGRAM) {
        return Err("it is not a unigram model".into());
    }
    let vocabulary = scheme.vocabulary(model.pieces);
    let find = |token: &str| Some(vocabulary.iter().position(|(piece, _)| piece == token)? as u32);
    let (first, last) = match scheme {
        Scheme::Albert => ("[CLS]", "[SEP]"),
        Scheme::Xlnet => ("<cls>", "<sep>"),
        Scheme::XlmRoberta | Scheme::Camembert => ("<s>", "</s>"),
    };
    let cls = settings.special("cls_token", first, find)?;
    let sep = settings.special("sep_token", last, find)?;
    let template = match scheme {
        Scheme::Xlnet => format!("$A {} {}:2", sep.0, cls.0),
        _ => format!("{} $A {}", cls.0, sep.0),
    };
    let frame = TemplateProcessing::builder()
        .try_single(template)?
        .special_tokens(vec![cls, sep])
        .build()?;
    let unknown = settings.special("unk_token", "<unk>", find)?.1 as usize;

    let mut tokenizer = pipeline_of(Unigram::from(vocabulary, Some(unknown), false)?);
    let mut steps = scheme.normalizers(settings)?;
    if !normalizer.precompiled_charsmap.is_empty() {
        check_character_map(&normalizer.precompiled_charsmap).ok_or("its normalizer is damaged")?;
        steps.push(Precompiled::from(&normalizer.precompiled_charsmap)?.into());
    }
    let splits = vec![WhitespaceSplit.into(), Metaspace::default().into()];
    tokenizer.with_normalizer(Some(Sequence::new(steps)))?;
    tokenizer.with_pre_tokenizer(Some(pre_tokenizers::sequence::Sequence::new(splits)));
    tokenizer.with_post_processor(Some(frame)).with_decoder(Some(Metaspace::default()));
    Ok(tokenizer)
}

impl Scheme {
    /// The tokens with their scores, in the order of the rows of the model's embeddings.
    fn vocabulary(self, pieces: Vec<Piece>) -> Vec<(String, f64)> {
        let pieces = pieces.into_iter().map(|piece| (piece.text, f64::from(piece.score)));
        // The models that were trained with fairseq have its special tokens before the pieces.
        let (added, replaced): (&[_], _) = match self {
            Self::XlmRoberta => (&[("<s>", 0.), ("<pad>", 0.), ("</s>", 0.), ("<unk>", 0.)], 3),
            Self::Camembert => (
                &[
                    ("<s>NOTUSED", 0.),
                    ("<pad>", 0.),
                    ("</s>NOTUSED", 0.),
                    ("<unk>", 0.),
                    ("<unk>NOTUSED", -PENALTY),
                ],
                1,
            ),
            // These two were trained with a comma after a digit split off.
            Self::Albert | Self::Xlnet => {
                let scored = |(text, score): (String, f64)| {
                    let before_comma = text.strip_suffix(',').unwrap_or_default();
                    let is_split = before_comma.ends_with(|c: char| c.is_ascii_digit());
                    (text, if is_split { score - PENALTY } else { score })
                };
                return pieces.map(scored).collect();
            }
        };
        let added = added.iter().map(|&(text, score)| (text.into(), score));
        added.chain(pieces.skip(replaced)).chain([("<mask>".into(), 0.)]).collect()
    }

    /// The steps that come before SentencePiece's own normalizer.
    fn normalizers(
        self,
        settings: &TokenizerSettings,
    ) -> tokenizers::Result<Vec<NormalizerWrapper>> {
        if matches!(self, Self::XlmRoberta | Self::Camembert) {
            return Ok(Vec::new());
        }
        let mut steps = vec![Replace::new("``", "\"")?.into(), Replace::new("''", "\"")?.into()];
        if settings.flag("keep_accents") != Some(true) {
            steps.extend([NFKD.into(), StripAccents.into()]);
        }
        if settings.flag("do_lower_case").unwrap_or(self == Self::Albert) {
            steps.push(Lowercase.into());
        }
        Ok(steps)
    }
}

/// Checks that no look-up can lead out of a character map, because its reader would then panic.
/// The map is a length, a double-array trie of that many bytes, and the replacement strings.
fn check_character_map(bytes: &[u8]) -> Option<()> {
    const LEAF: usize = 1 << 31;
    let (length, rest) = bytes.split_first_chunk()?;
    let (trie, strings) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    let strings = str::from_utf8(strings).ok()?;
    let units: Vec<_> =
        trie.as_chunks().0.iter().map(|&unit| u32::from_le_bytes(unit) as usize).collect();
    let leads_inside = |(index, &unit): (usize, &usize)| {
        let children = index ^ ((unit >> 10) << if unit & 0x200 == 0 { 0 } else { 8 });
        let has_leaf = unit & 0x100 != 0;
        (unit & LEAF != 0 && index > 0)
            || (children | 0xff) < units.len()
                && (!has_leaf || strings.is_char_boundary(units[children] & !LEAF))
    };
    (!units.is_empty() && units.iter().enumerate().all(leads_inside)).then_some(())
}

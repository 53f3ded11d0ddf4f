//! XLNet as it is used in fine-tuning: relative attention over the content stream alone, with no
//! memory. Its special tokens come last, which the tokenizer handles. It pads on the left, which
//! does not matter here because batches have no padding.

use serde_json::Value;
use virgule_core::{error::Result, refuse};

use super::{Family, Names, bert, key};
use crate::encoder::{Architecture, Positions};

pub(super) const FAMILY: Family = Family {
    model_types: &["xlnet"],
    architecture,
    prefix: "transformer.",
    names: &[NAMES],
    ignored: &["lm_loss.", "mask_emb", "sequence_summary.", "logits_proj."],
    transposed: &[
        "layer.#.query.weight",
        "layer.#.key.weight",
        "layer.#.value.weight",
        "layer.#.distance_key.weight",
    ],
};

const NAMES: Names = &[
    ("embeddings.words", "word_embedding"),
    ("layer.#.query.weight", "layer.#.rel_attn.q"),
    ("layer.#.key.weight", "layer.#.rel_attn.k"),
    ("layer.#.value.weight", "layer.#.rel_attn.v"),
    ("layer.#.output.weight", "layer.#.rel_attn.o"),
    ("layer.#.distance_key.weight", "layer.#.rel_attn.r"),
    ("layer.#.segment_keys", "layer.#.rel_attn.seg_embed"),
    ("layer.#.content_bias", "layer.#.rel_attn.r_w_bias"),
    ("layer.#.distance_bias", "layer.#.rel_attn.r_r_bias"),
    ("layer.#.segment_bias", "layer.#.rel_attn.r_s_bias"),
    ("layer.#.attention_norm", "layer.#.rel_attn.layer_norm"),
    ("layer.#.up", "layer.#.ff.layer_1"),
    ("layer.#.down", "layer.#.ff.layer_2"),
    ("layer.#.feed_norm", "layer.#.ff.layer_norm"),
];

fn architecture(config: &Value) -> Result<Architecture> {
    let attention: Option<String> = key(config, "attn_type")?;
    if attention.is_some_and(|kind| kind != "bi") || config["bi_data"] == true {
        refuse!("only attn_type \"bi\" without bi_data is supported, as in the published XLNets");
    }
    let bert = bert::Config {
        vocab_size: key(config, "vocab_size")?,
        hidden_size: key(config, "d_model")?,
        num_hidden_layers: key(config, "n_layer")?,
        num_attention_heads: key(config, "n_head")?,
        intermediate_size: key(config, "d_inner")?,
        hidden_act: key(config, "ff_activation")?,
        layer_norm_eps: key(config, "layer_norm_eps")?,
        ..Default::default()
    };
    let clamp: Option<isize> = key(config, "clamp_len")?;
    let clamp = clamp.filter(|&most| most > 0).map(isize::unsigned_abs);
    Ok(Architecture {
        positions: Positions::Relative { clamp },
        token_types: 0,
        embedding_norm: false,
        attention_bias: false,
        ..bert.architecture()?
    })
}

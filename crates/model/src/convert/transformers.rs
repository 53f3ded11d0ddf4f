//! Writes a member as a folder that `AutoModelForTokenClassification` loads.

use std::{collections::BTreeMap, path::Path};

use serde_json::{Map, Value, json};
use virgule_core::{disk, error::Result, message::Setting, refuse};
use virgule_kernels::FrozenMatrix;
use virgule_spec::Derivation;

use super::{Export, ExportFormat};
use crate::{
    checkpoint::{Checkpoint, LazyTensor, TensorFiles, Weights},
    encoder::{AdapterShape, Family, WeightLocation},
};

/// The Python module that holds the heads, and the name that it gives the encoder.
const MODULE: &str = "modeling_virgule";
const BACKBONE: &str = "backbone.";

/// Writes the model, and returns its config.
pub(super) fn write(export: &Export, folder: &Path) -> Result<Value> {
    let member = &export.member;
    let has_code = export.format == ExportFormat::TransformersWithCode;
    let derivation =
        member.training.as_ref().map(|training| training.derivation).unwrap_or_default();
    let foreign = [
        ("`bottleneck`", matches!(member.adapters, Some(AdapterShape::Bottleneck(_)))),
        ("`encoder`", derivation.encoder.is_some()),
    ];
    if let Some((key, _)) = foreign.into_iter().find(|(_, has)| *has) {
        refuse!(Setting::Layout.to("onnx") =>
            "transformers' encoders have no place for its {key}; export it to ONNX");
    }
    let config = config(member, derivation)?;
    let (family, _) = Family::of(&config)?;
    let is_head = |name: &str| name.starts_with("head.") || name.starts_with("transform.");
    let (heads, encoder): (Weights, Weights) = multiplied_out(export.weights.clone())
        .into_iter()
        .partition(|(name, _)| has_code && is_head(name));

    let mut stacks: BTreeMap<String, Vec<(WeightLocation, FrozenMatrix)>> = BTreeMap::new();
    for (name, values) in encoder {
        let source = family.source(&name).expect("a family names all of its weights");
        let values = if source.transposed { values.transposed() } else { values };
        stacks.entry(source.name.clone()).or_default().push((source, values));
    }
    let tensors = stacks.into_iter().map(|(name, mut parts)| {
        parts.sort_by_key(|(source, _)| source.index);
        let shape = transformers_shape(member, &name, parts[0].1.shape(), parts.len());
        let values =
            move || parts.iter().flat_map(|(_, part)| part.values().into_owned()).collect();
        (name, LazyTensor::new(shape, values))
    });
    // Only XLNet's pre-training reads this, but transformers warns if it is missing.
    let hidden = member.architecture.hidden;
    let mask =
        ("transformer.mask_emb".into(), LazyTensor::new([1, 1, hidden], move || vec![0.; hidden]));
    let tensors = tensors.chain((config["model_type"] == "xlnet").then_some(mask));
    let prefix = if has_code { BACKBONE } else { family.prefix };
    let tensors = tensors.map(|(name, tensor)| (name.replacen(family.prefix, prefix, 1), tensor));
    let head_tensors = heads.iter().map(|(name, matrix)| {
        let is_vector = name.ends_with(".bias") || name.contains(".norm.");
        let shape = &matrix.shape()[usize::from(is_vector)..];
        (name.clone(), LazyTensor::new(shape, || matrix.values().into()))
    });
    let path = folder.join("model.safetensors");
    TensorFiles::write(&path, tensors.chain(head_tensors), "format", "pt")?;
    if !has_code {
        return Ok(config);
    }
    let code = include_str!("python/modeling_virgule.py");
    disk::write(&folder.join(MODULE).with_extension("py"), code)?;
    Ok(config_with_heads(export, config, &heads))
}

/// The config of the class in `modeling_virgule.py`. It has a `model_type` of its own, or else
/// transformers would put a random linear head on the encoder for anyone who does not trust the code.
fn config_with_heads(export: &Export, backbone: Value, heads: &Weights) -> Value {
    let layers = heads.iter().filter_map(|(name, matrix)| {
        Some((name.strip_prefix("head.")?.strip_suffix(".weight")?.into(), json!(matrix.shape())))
    });
    let outputs = export.heads.iter().map(|head| {
        let layer = head.layer.trim_start_matches("head.");
        (head.output.into(), json!({ "layer": layer, "reads_hidden": head.reads_hidden }))
    });
    json!({
        "model_type": "virgule",
        "architectures": ["VirguleForTokenClassification"],
        "auto_map": {
            "AutoConfig": format!("{MODULE}.VirguleConfig"),
            "AutoModelForTokenClassification": format!("{MODULE}.VirguleForTokenClassification"),
        },
        "backbone": backbone,
        "heads": {
            "transform": heads.contains_key("transform.dense.weight"),
            "layers": layers.collect::<Map<_, _>>(),
            "outputs": outputs.collect::<Map<_, _>>(),
            "crf": export.member.head.crf,
        },
    })
}

fn config(member: &Checkpoint, derivation: Derivation) -> Result<Value> {
    let mut config = member.base.model_config.json.clone();
    if let Some(layers) = derivation.layers {
        for (key, value) in config.as_object_mut().into_iter().flatten() {
            match (key.as_str(), value) {
                ("num_hidden_layers" | "n_layers" | "n_layer", count) => *count = json!(layers),
                ("layer_types" | "attention_window", Value::Array(each)) => each.truncate(layers),
                _ => {}
            }
        }
    }
    if let Some(width) = derivation.local_attention {
        if member.base.model_config.family.prefix != "roberta." {
            refuse!(Setting::Layout.to("onnx") =>
                "transformers has local attention only as Longformer, which numbers positions as \
                 RoBERTa does; export it to ONNX"
            );
        }
        config["model_type"] = json!("longformer");
        config["attention_window"] = json!(width);
        config["max_position_embeddings"] =
            json!(member.weights["embeddings.positions.weight"].shape()[0]);
    }
    // These keys describe the base model's head and dtype, not the converted member's.
    let stale =
        ["architectures", "num_labels", "_num_labels", "dtype", "torch_dtype", "_name_or_path"];
    if let Some(keys) = config.as_object_mut() {
        keys.retain(|key, _| !stale.contains(&key.as_str()));
    }
    Ok(config)
}

/// `weights` with a factorised embedding table multiplied out.
fn multiplied_out(mut weights: Weights) -> Weights {
    if let Some(widen) = weights.remove("embeddings.widen.weight") {
        let bias = weights.remove("embeddings.widen.bias");
        let narrow = &weights["embeddings.words.weight"];
        let words =
            FrozenMatrix::new(narrow.times(&widen, bias), [narrow.shape()[0], widen.shape()[0]]);
        weights.insert("embeddings.words.weight".into(), words);
    }
    weights
}

/// The shape that a weight has in the base model's file. A new weight gets the usual shape of a
/// vector or a matrix.
fn transformers_shape(
    member: &Checkpoint,
    name: &str,
    [rows, columns]: [usize; 2],
    stacked: usize,
) -> Vec<usize> {
    match member.base.tensors.by_name.get(member.base.name_in_file(name)) {
        Some(stored) if stored.shape.iter().product::<usize>() == stacked * rows * columns => {
            stored.shape.clone()
        }
        _ if name.ends_with(".bias") || name.contains("LayerNorm") => vec![stacked * columns],
        _ => vec![stacked * rows, columns],
    }
}

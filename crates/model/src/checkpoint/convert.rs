//! Converts a member into a folder that transformers can load.

use std::{collections::BTreeMap, path::Path};

use serde_json::{Map, Value, json};
use virgule_core::{
    disk,
    error::{Error, Result},
    message::Setting,
    model_files::Hub,
    monitor::Monitor,
    refuse,
    spec::{
        ClassifierOptions, Derivation, EnsembleSpec, HeadKind, LabelPosition, MemberOrigin,
        ModelLocation,
    },
    text::MarkSet,
};
use virgule_kernels::{AttentionSpan, FrozenMatrix};

use super::{BaseCache, Checkpoint, LazyTensor, ModelInfo, TensorFiles, Weights, info::CONFIG_KEY};
use crate::encoder::{AdapterShape, Family, WeightLocation};

/// Converts a checkpoint's folder, or one member of a trained ensemble's spec. Returns which of a
/// word's sub-tokens carries its label.
pub fn convert(
    source: &Path,
    member: Option<&str>,
    out: &Path,
    hub: &dyn Hub,
    monitor: &Monitor,
) -> Result<LabelPosition> {
    let (location, options, marks) = if source.is_dir() {
        let location = ModelLocation::Folder { folder: source.into() };
        let marks = ModelInfo::of(&location, hub)?.training.map(|training| training.labels);
        (location, ClassifierOptions::default(), marks.unwrap_or_default())
    } else {
        let spec = EnsembleSpec::load(source)?;
        let named: Vec<_> = spec
            .members
            .iter()
            .filter(|other| member.map_or(!other.is_timing(), |name| other.name == name))
            .collect();
        let [chosen] = named[..] else {
            let names: Vec<_> = spec.members.iter().map(|member| member.name.as_str()).collect();
            refuse!(Setting::Member =>
                "{}: choose a member from {}", source.display(), names.join(", ")
            );
        };
        if chosen.is_timing() {
            refuse!(
                "member `{}` reads times, which transformers cannot; choose another",
                chosen.name
            );
        }
        let MemberOrigin::Checkpoint(location, options) = chosen.origin.clone() else {
            refuse!(
                "member `{}` has no checkpoint; name the ensemble.toml that `virgule run` wrote",
                chosen.name
            );
        };
        (location, options, spec.marks)
    };
    let mut checkpoint = Checkpoint::open(&mut BaseCache::new(hub), &location, &options, &marks)?;
    checkpoint.merge_adapters();
    for input in [&location, &checkpoint.base.model_config.base] {
        if let ModelLocation::Folder { folder } = input {
            disk::check_output_outside(folder, out)?;
        }
    }
    let earlier = disk::read_json::<Value>(&out.join("config.json"));
    if out.join("config.json").exists()
        && !earlier.is_ok_and(|config| config[CONFIG_KEY].is_object())
    {
        refuse!(Setting::Output => "{} holds another model; choose another output", out.display());
    }
    write(&checkpoint, &marks, out, monitor)
        .map_err(|e| e.at(format!("cannot convert {location}")))?;
    Ok(checkpoint.label_on)
}

/// Writes what `AutoModelForTokenClassification` and `AutoTokenizer` load.
fn write(member: &Checkpoint, marks: &MarkSet, out: &Path, monitor: &Monitor) -> Result<()> {
    if member.head.kind != HeadKind::Linear {
        refuse!(
            "its head reads two sub-tokens through a hidden layer, and transformers' token \
             classifiers have one linear layer; train it with head = \"linear\""
        );
    }
    let derivation = member.training.as_ref().map(|ours| ours.derivation).unwrap_or_default();
    let foreign = [
        ("`crf`", member.head.crf),
        ("`bottleneck`", matches!(member.adapters, Some(AdapterShape::Bottleneck(_)))),
        ("`encoder`", derivation.encoder.is_some()),
    ];
    if let Some((key, _)) = foreign.into_iter().find(|(_, has)| *has) {
        refuse!("transformers' token classifiers have no place for its {key}; train it without");
    }
    let config = config(member, derivation, marks)?;
    let (family, _) = Family::of(&config)?;
    let mut stacks: BTreeMap<String, Vec<(WeightLocation, FrozenMatrix)>> = BTreeMap::new();
    for (name, values) in used_weights(member)? {
        let source = family.source(&name).expect("a family names all of its weights");
        let values = if source.transposed { values.transposed() } else { values };
        stacks.entry(source.name.clone()).or_default().push((source, values));
    }
    let tensors = stacks.into_iter().map(|(name, mut parts)| {
        parts.sort_by_key(|(source, _)| source.index);
        let shape = transformers_shape(member, &name, parts[0].1.shape(), parts.len());
        (
            name,
            LazyTensor::new(shape, move || {
                parts.iter().flat_map(|(_, part)| part.values().into_owned()).collect()
            }),
        )
    });
    // Only XLNet's pre-training reads this, but transformers warns if it is missing.
    let hidden = member.architecture.hidden;
    let mask =
        ("transformer.mask_emb".into(), LazyTensor::new([1, 1, hidden], move || vec![0.; hidden]));
    let tensors = tensors.chain((config["model_type"] == "xlnet").then_some(mask));
    disk::add_to_folder(out, monitor, |folder| {
        TensorFiles::write(&folder.join("model.safetensors"), tensors, ["format", "pt"])?;
        disk::write_json(&folder.join("config.json"), &config)?;
        write_tokenizer(member, folder)
    })
}

fn config(member: &Checkpoint, derivation: Derivation, marks: &MarkSet) -> Result<Value> {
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
            refuse!(
                "transformers has local attention only as Longformer, which numbers positions as \
                 RoBERTa does; derive it from a RoBERTa base"
            );
        }
        config["model_type"] = json!("longformer");
        config["attention_window"] = json!(width);
        config["max_position_embeddings"] =
            json!(member.weights["embeddings.positions.weight"].shape()[0]);
    }
    let symbols = member.outputs.iter().map(|&mark| marks.symbol(mark)).enumerate();
    config["id2label"] = symbols
        .clone()
        .map(|(id, symbol)| (id.to_string(), json!(symbol)))
        .collect::<Map<_, _>>()
        .into();
    config["label2id"] =
        symbols.map(|(id, symbol)| (symbol.into(), json!(id))).collect::<Map<_, _>>().into();
    config[CONFIG_KEY] = json!({ "label_on": member.label_on, "length": member.trained_length });
    if member
        .architecture
        .spans
        .iter()
        .any(|span| matches!(span, AttentionSpan::Local { global: true, .. }))
    {
        config[CONFIG_KEY]["global_token"] = json!(true);
    }
    // These keys describe the base model's head and dtype, not the converted member's.
    let stale =
        ["architectures", "num_labels", "_num_labels", "dtype", "torch_dtype", "_name_or_path"];
    config
        .as_object_mut()
        .into_iter()
        .for_each(|keys| keys.retain(|key, _| !stale.contains(&key.as_str())));
    Ok(config)
}

/// The weights that the member uses, with a factorised embedding table multiplied out.
fn used_weights(member: &Checkpoint) -> Result<Weights> {
    let mut weights = Weights::new();
    member.build(&mut |slot| {
        Ok(weights.entry(slot.name.clone()).or_insert(slot.find_in(&member.weights)?).clone())
    })?;

    // A transformers token classifier has only one head, so only the head for marks is kept.
    weights.retain(|name, _| !name.starts_with("head.case.") && !name.starts_with("head.ends."));
    if let Some(widen) = weights.remove("embeddings.widen.weight") {
        let bias = weights.remove("embeddings.widen.bias");
        let narrow = &weights["embeddings.words.weight"];
        let words =
            FrozenMatrix::new(narrow.times(&widen, bias), [narrow.shape()[0], widen.shape()[0]]);
        weights.insert("embeddings.words.weight".into(), words);
    }
    Ok(weights)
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

/// Writes the tokenizer as Virgule runs it, so that it splits each word as it did in training,
/// whichever transformers class loads it.
fn write_tokenizer(member: &Checkpoint, folder: &Path) -> Result<()> {
    let tokenizer = &member.base.tokenizer;
    let mut json = serde_json::to_value(&tokenizer.inner).map_err(Error::other)?;
    if tokenizer.needs_space && json["pre_tokenizer"]["type"] == "ByteLevel" {
        json["pre_tokenizer"]["add_prefix_space"] = json!(true);
    }
    disk::write(&folder.join("tokenizer.json"), json.to_string())?;
    let xlnet = member.base.model_config.json["model_type"] == "xlnet";
    let inputs = &["input_ids", "attention_mask", "token_type_ids"][..if xlnet { 3 } else { 2 }];
    let padding = member.base.model_config.json["pad_token_id"]
        .as_u64()
        .and_then(|id| tokenizer.inner.id_to_token(id as u32));
    let settings = json!({
        "tokenizer_class": "PreTrainedTokenizerFast",
        "add_prefix_space": tokenizer.needs_space,
        "model_input_names": inputs,
        "model_max_length": member.architecture.longest_window(),
        "pad_token": padding,
        "padding_side": if xlnet { "left" } else { "right" },
    });
    disk::write_json(&folder.join("tokenizer_config.json"), &settings)
}

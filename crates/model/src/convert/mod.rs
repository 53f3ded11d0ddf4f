//! Exports a member, for transformers or for ONNX Runtime, with an example that checks the export.

mod example;
mod heads;
mod offsets;
mod onnx;
mod transformers;

use std::path::Path;

use serde_json::{Map, Value, json};
use virgule_core::{
    built_in::BuiltIns,
    disk,
    error::{Error, Result},
    location::ModelLocation,
    message::{Message, Setting},
    model_files::Hub,
    monitor::Monitor,
    refuse,
    vote::VoteSpec,
};
use virgule_kernels::AttentionSpan;
use virgule_spec::{ClassifierOptions, EnsembleSpec, HeadKind, LabelPosition, MemberOrigin};
use virgule_text::MarkSet;

use self::heads::{HEADS, OutputHead};
use crate::checkpoint::{BaseCache, CONFIG_KEY, Checkpoint, METADATA_FILE, ModelInfo, Weights};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ExportFormat {
    /// One of transformers' own token classifiers where the head for marks fits one, without the
    /// other heads. Otherwise the same as `TransformersWithCode`.
    Transformers,
    /// A transformers encoder with all the heads, and the Python class that runs them.
    TransformersWithCode,
    Onnx,
}

/// A member on its way out, with its low-rank adapters merged.
struct Export {
    member: Checkpoint,
    marks: MarkSet,
    /// The weights that the member uses.
    weights: Weights,
    heads: Vec<&'static OutputHead>,
    format: ExportFormat,
}

/// Exports a checkpoint's folder, or one member of a trained ensemble. Returns which of a word's
/// sub-tokens carries its label.
pub fn convert(
    source: &Path,
    member: Option<&str>,
    format: ExportFormat,
    out: &Path,
    built_ins: BuiltIns,
    hub: &dyn Hub,
    monitor: &Monitor,
) -> Result<LabelPosition> {
    let ChosenMember { location, options, marks, vote } =
        choose_member(source, member, built_ins, hub)?;
    let mut member = Checkpoint::open(&mut BaseCache::new(hub), &location, &options, &marks)?;
    offsets::fold(&vote, &mut member, &marks, monitor);
    for input in [&location, &member.base.model_config.base] {
        if let ModelLocation::Folder { folder } = input {
            disk::check_output_outside(folder, out)?;
        }
    }
    let label_on = member.label_on;
    let write = || {
        let export = Export::new(member, marks, format, monitor)?;
        export.check_output(out)?;
        disk::add_to_folder(out, monitor, |folder| {
            let config = match export.format {
                ExportFormat::Onnx => onnx::write(&export, folder)?,
                _ => transformers::write(&export, folder)?,
            };
            disk::write_json(&folder.join("config.json"), &export.describe(config))?;
            export.write_tokenizer(folder)?;
            example::write(&export, folder)
        })
    };
    write().map_err(|e| e.at(format!("cannot convert {location}"))).map(|()| label_on)
}

/// The member to export, and the vote of its ensemble.
struct ChosenMember {
    location: ModelLocation,
    options: ClassifierOptions,
    marks: MarkSet,
    vote: VoteSpec,
}

fn choose_member(
    source: &Path,
    name: Option<&str>,
    built_ins: BuiltIns,
    hub: &dyn Hub,
) -> Result<ChosenMember> {
    let is_model = [METADATA_FILE, "config.json"].iter().any(|file| source.join(file).is_file());
    if is_model && !built_ins.has(source) {
        if name.is_some() {
            refuse!(Setting::Member => "{} is one member already; name none", source.display());
        }
        let location = ModelLocation::Folder { folder: source.into() };
        let marks = ModelInfo::of(&location, hub)?.training.map(|training| training.labels);
        return Ok(ChosenMember {
            location,
            options: ClassifierOptions::default(),
            marks: marks.unwrap_or_default(),
            vote: VoteSpec::default(),
        });
    }
    let spec = EnsembleSpec::load(source, built_ins)?;
    let named: Vec<_> = spec
        .members
        .iter()
        .filter(|other| name.map_or(!other.is_timing(), |name| other.name == name))
        .collect();
    let [chosen] = named[..] else {
        let names: Vec<_> = spec.members.iter().map(|member| member.name.as_str()).collect();
        refuse!(Setting::Member => "{}: choose a member from {}", source.display(), names.join(", "));
    };
    if chosen.is_timing() {
        refuse!("member `{}` reads times, which transformers cannot; choose another", chosen.name);
    }
    let MemberOrigin::Checkpoint(location, options) = chosen.origin.clone() else {
        refuse!(
            "member `{}` has no checkpoint; name the ensemble.toml that `virgule run` wrote",
            chosen.name
        );
    };
    Ok(ChosenMember { location, options, marks: spec.marks, vote: spec.vote })
}

impl Export {
    fn new(
        mut member: Checkpoint,
        marks: MarkSet,
        format: ExportFormat,
        monitor: &Monitor,
    ) -> Result<Self> {
        member.merge_adapters();
        let mut weights = Weights::new();
        member.build(&mut |slot| {
            Ok(weights.entry(slot.name.clone()).or_insert(slot.find_in(&member.weights)?).clone())
        })?;
        let is_present =
            |head: &&OutputHead| weights.contains_key(&format!("{}.weight", head.layer));
        let mut heads: Vec<_> = HEADS.iter().filter(is_present).collect();
        let needs_code = member.head.kind != HeadKind::Linear || member.head.crf;
        let format = match format {
            ExportFormat::Transformers if needs_code => ExportFormat::TransformersWithCode,
            format => format,
        };
        if format == ExportFormat::Transformers {
            for head in heads.split_off(1) {
                weights.retain(|name, _| !name.starts_with(&format!("{}.", head.layer)));
                let note = format!(
                    "A token classifier has one head, so that for {} is left out; to keep it, \
                     export all the heads",
                    head.purpose
                );
                monitor.note(Message::from(note).hint(Setting::AllHeads));
            }
        }
        Ok(Self { member, marks, weights, heads, format })
    }

    /// Refuses a folder that holds anything but an earlier export of the same kind.
    fn check_output(&self, out: &Path) -> Result<()> {
        let is_taken = |name: &&str| out.join(name).exists();
        let is_alike = |config: Value| {
            let was_onnx = out.join(onnx::MODEL_FILE).exists();
            config[CONFIG_KEY].is_object() && was_onnx == (self.format == ExportFormat::Onnx)
        };
        let files = ["config.json", onnx::MODEL_FILE, example::SCRIPT];
        if files.iter().any(is_taken)
            && !disk::read_json(&out.join("config.json")).is_ok_and(is_alike)
        {
            refuse!(Setting::Output => "{} holds another model; choose another output", out.display());
        }
        Ok(())
    }

    /// Adds the names of the labels to `config`, and what else it takes to read the outputs.
    fn describe(&self, mut config: Value) -> Value {
        let Self { member, marks, .. } = self;
        let symbols = member.outputs.iter().map(|&mark| marks.symbol(mark)).enumerate();
        let by_id = symbols.clone().map(|(id, symbol)| (id.to_string(), json!(symbol)));
        config["id2label"] = by_id.collect::<Map<_, _>>().into();
        config["label2id"] =
            symbols.map(|(id, symbol)| (symbol.into(), json!(id))).collect::<Map<_, _>>().into();
        let labels = self.heads.iter().map(|head| (head.output.into(), json!(head.labels(self))));
        config[CONFIG_KEY] = json!({
            "label_on": member.label_on,
            "length": member.trained_length,
            "outputs": labels.collect::<Map<_, _>>(),
        });
        let is_global =
            |span: &AttentionSpan| matches!(span, AttentionSpan::Local { global: true, .. });
        if member.architecture.spans.iter().any(is_global) {
            config[CONFIG_KEY]["global_token"] = json!(true);
        }
        config
    }

    /// Writes the tokenizer as Virgule runs it, so that it splits each word as it did in training,
    /// whichever class loads it.
    fn write_tokenizer(&self, folder: &Path) -> Result<()> {
        let tokenizer = &self.member.base.tokenizer;
        let config = &self.member.base.model_config.json;
        let mut json = serde_json::to_value(&tokenizer.inner).map_err(Error::other)?;
        if tokenizer.needs_space && json["pre_tokenizer"]["type"] == "ByteLevel" {
            json["pre_tokenizer"]["add_prefix_space"] = json!(true);
        }
        disk::write(&folder.join("tokenizer.json"), json.to_string())?;
        let xlnet = config["model_type"] == "xlnet" && self.format != ExportFormat::Onnx;
        let mut inputs = vec!["input_ids", "attention_mask"];
        if xlnet {
            inputs.push("token_type_ids");
        }
        let padding =
            config["pad_token_id"].as_u64().and_then(|id| tokenizer.inner.id_to_token(id as u32));
        let settings = json!({
            "tokenizer_class": "PreTrainedTokenizerFast",
            "add_prefix_space": tokenizer.needs_space,
            "model_input_names": inputs,
            "model_max_length": self.member.architecture.longest_window(),
            "pad_token": padding,
            "padding_side": if xlnet { "left" } else { "right" },
        });
        disk::write_json(&folder.join("tokenizer_config.json"), &settings)
    }
}

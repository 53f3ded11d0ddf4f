//! A script that runs an exported member on a few words, and what Virgule computes for those words.

use std::path::Path;

use serde_json::{Map, json};
use virgule_core::{disk, error::Result};

use super::{Export, ExportFormat};
use crate::{
    encoder::ForwardPass,
    member::frame,
    ops::{self, Compute},
};

pub(super) const SCRIPT: &str = "example.py";

const TEXT: &str = "so is the report ready yes anna sent it to london on tuesday thank you";

pub(super) fn write(export: &Export, folder: &Path) -> Result<()> {
    let Export { member, heads, format, .. } = export;
    let tokenizer = &member.base.tokenizer;
    let room = member.architecture.longest_window().unwrap_or(usize::MAX).saturating_sub(2);
    let mut words = Vec::new();
    let mut pieces = Vec::new();
    let mut filled = 0;
    for word in TEXT.split(' ') {
        let ids = tokenizer.split(word)?;
        if !ids.is_empty() && filled + ids.len() <= room {
            filled += ids.len();
            words.push(word);
            pieces.push(ids);
        }
    }
    let window = frame(tokenizer, pieces.iter().map(|ids| &**ids), |_| true, room, member.label_on);
    let compute = Compute::cpu();
    let input_ids = window.tokens.clone();
    let logits = member.tagger()?.logits(&mut ForwardPass::predicting(&compute), &[window]);
    let outputs = heads.iter().filter_map(|head| {
        let matrix = (head.logits)(&logits)?;
        let values = ops::values(matrix.clone());
        Some((head.output.into(), json!(values.chunks(matrix.dims()[1]).collect::<Vec<_>>())))
    });
    let outputs: Map<_, _> = outputs.collect();
    let example = json!({ "words": words, "input_ids": input_ids, "outputs": outputs });
    disk::write(&folder.join("example.json"), example.to_string() + "\n")?;
    let script = match format {
        ExportFormat::Onnx => include_str!("python/example_onnx.py"),
        _ => include_str!("python/example_transformers.py"),
    };
    disk::write(&folder.join(SCRIPT), script)
}

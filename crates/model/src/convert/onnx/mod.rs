//! Writes a member as an ONNX graph, which takes a batch of windows that are padded on the right.
//!
//! The graph follows the encoder's layers. Wherever a part is optional, it goes by whether the member
//! has that part's weights, and a weight that is left over is an error.

mod attention;
mod graph;
mod layers;
mod proto;

use std::path::Path;

use serde_json::json;
use virgule_core::{error::Result, refuse};
use virgule_kernels::Activation;

use self::{graph::Graph, layers::Layers};
use super::Export;

pub(super) const MODEL_FILE: &str = "model.onnx";

/// The dimensions of the inputs, and the first ones of the logits.
const DIMENSIONS: [&str; 2] = ["batch", "tokens"];

/// Writes the model, and returns its config.
pub(super) fn write(export: &Export, folder: &Path) -> Result<serde_json::Value> {
    let graph = Graph::default();
    let architecture = &export.member.architecture;
    let [ids, mask] = ["input_ids", "attention_mask"].map(|name| graph.input(name, &DIMENSIONS));
    let layers = Layers::new(&graph, architecture, &export.weights, mask);
    let mut features = layers.encoder(&ids);
    if let Some((activation, _)) = architecture.head_transform
        && layers.has("transform.dense")
    {
        let dense = layers.activate(layers.linear("transform.dense", &features), activation);
        features = layers.norm("transform.norm", dense);
    }
    let mut hidden = features.clone();
    if layers.has("head.hidden") {
        // No word's label is on a window's last sub-token, so it does not matter what that one reads.
        let following = features.slice(1, 1, i64::MAX).concat(&features.slice(1, -1, i64::MAX), 1);
        features = features.concat(&following, 2);
        hidden = layers.activate(layers.linear("head.hidden", &features), Activation::Gelu);
    }
    for head in &export.heads {
        let logits = layers.linear(head.layer, if head.reads_hidden { &hidden } else { &features });
        graph.output(head.output, &logits, &DIMENSIONS, &[head.labels(export).len()]);
    }
    if export.member.head.crf {
        let shape = [export.member.head.labels; 2];
        graph.output("transitions", &layers.table("head.transitions"), &[], &shape);
    }
    if let Some(name) = layers.unused_weight() {
        refuse!("the ONNX graph has no place for its weight `{name}`");
    }
    graph.write(folder, MODEL_FILE)?;
    // Without a type, transformers takes a large tokenizer in this folder for Mistral's, and warns.
    Ok(json!({ "model_type": export.member.base.model_config.json["model_type"] }))
}

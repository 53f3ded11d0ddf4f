//! The encoder's layers in ONNX's operators. A hidden state is `[batch, tokens, width]`.

use std::{cell::RefCell, collections::BTreeSet, f32::consts::SQRT_2};

use virgule_kernels::{Activation, FrozenMatrix};

use super::{
    graph::{Graph, Value},
    proto::{Attribute, INT32},
};
use crate::{
    checkpoint::Weights,
    encoder::{Architecture, Positions},
};

pub(super) struct Layers<'a> {
    pub graph: &'a Graph,
    pub architecture: &'a Architecture,
    weights: &'a Weights,
    used: RefCell<BTreeSet<String>>,
    /// `[batch, tokens]`: 1 for a sub-token, and 0 for padding.
    pub mask: Value<'a>,
    /// The number of sub-tokens in the longest window, as a scalar.
    pub longest: Value<'a>,
    /// `[tokens]`: each sub-token's position.
    pub positions: Value<'a>,
    /// `[batch, 1]`: the position of each window's last sub-token.
    pub last: Value<'a>,
}

impl<'a> Layers<'a> {
    pub(super) fn new(
        graph: &'a Graph,
        architecture: &'a Architecture,
        weights: &'a Weights,
        mask: Value<'a>,
    ) -> Self {
        let longest = mask.apply("Shape", &[]).apply("Gather", &[&graph.int(1)]);
        let positions = graph.int(0).apply("Range", &[&longest, &graph.int(1)]);
        let last = mask.apply("ReduceSum", &[&graph.ints(&[1])]) - &graph.int(1);
        Self {
            graph,
            architecture,
            weights,
            used: RefCell::default(),
            mask,
            longest,
            positions,
            last,
        }
    }

    pub(super) fn encoder(&self, ids: &Value<'a>) -> Value<'a> {
        let Architecture { recurrent_layers, spans, shared_layers, .. } = self.architecture;
        let mut x = self.embeddings(ids);
        for index in 0..*recurrent_layers {
            x = self.gru(index, &x);
        }
        for (depth, &span) in spans.iter().enumerate() {
            let layer = format!("layer.{}", if *shared_layers { 0 } else { depth });
            x = self.block(&layer, "attention", x, |x| self.self_attention(&layer, span, x));
            x = self.block(&layer, "feed", x, |x| self.feed_forward(&layer, x));
        }
        self.norm("final_norm", x)
    }

    fn embeddings(&self, ids: &Value<'a>) -> Value<'a> {
        let graph = self.graph;
        let lookup = |table: &str, rows: &Value| {
            self.table(&format!("embeddings.{table}.weight")).apply("Gather", &[rows])
        };
        let mut x = lookup("words", ids);
        let reach = self.architecture.neighbours as i64;
        for distance in (-reach..=reach).filter(|&distance| distance != 0) {
            let places =
                (self.positions.clone() + &graph.int(distance)).clamp(&graph.int(0), &self.last);
            x = x + &lookup(&format!("words{distance:+}"), &ids.pick(&places, 1));
        }
        if self.has("embeddings.widen") {
            x = self.linear("embeddings.widen", &x);
        }
        if self.has("embeddings.types") {
            x = x + &lookup("types", &graph.int(0));
        }
        if let Positions::Learned { first, .. } = self.architecture.positions {
            x = x + &lookup("positions", &(self.positions.clone() + &graph.int(first as i64)));
        }
        let x = self.norm("embeddings.norm", x);
        if self.has("embeddings.projection") { self.linear("embeddings.projection", &x) } else { x }
    }

    /// Wraps attention or a feed-forward block in its adapter, its residual sum and its norm.
    fn block(
        &self,
        layer: &str,
        kind: &str,
        x: Value<'a>,
        inner: impl FnOnce(&Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let norm = |x| self.norm(&format!("{layer}.{kind}_norm"), x);
        let norm_first = self.architecture.norm_first;
        let mut y = inner(&if norm_first { norm(x.clone()) } else { x.clone() });
        let [down, up] = ["down", "up"].map(|part| format!("{layer}.{kind}_adapter.{part}"));
        if self.has(&down) {
            y = self.linear(&up, &self.activate(self.linear(&down, &y), Activation::Gelu)) + &y;
        }
        if norm_first { y + &x } else { norm(y + &x) }
    }

    fn feed_forward(&self, layer: &str, x: &Value<'a>) -> Value<'a> {
        let [up, gate, down] = ["up", "gate", "down"].map(|part| format!("{layer}.{part}"));
        let inner = self.activate(self.linear(&up, x), self.architecture.activation);
        self.linear(&down, &if self.has(&gate) { inner * &self.linear(&gate, x) } else { inner })
    }

    fn gru(&self, index: usize, x: &Value<'a>) -> Value<'a> {
        let half = self.architecture.hidden / 2;
        // ONNX stacks the two directions, and has the update gate before the reset gate.
        let stacked = |parts: &[&str], shape: &[usize]| {
            let mut values = Vec::new();
            for way in ["forward", "backward"] {
                for part in parts {
                    let matrix = self.take(&format!("recurrent.{index}.{way}.{part}"));
                    let cells = matrix.values();
                    let gates: Vec<_> = cells.chunks(cells.len() / 3).collect();
                    values.extend([gates[1], gates[0], gates[2]].concat());
                }
            }
            let matrix = FrozenMatrix::new(values, [1, shape.iter().product()]);
            self.graph.weight(&format!("recurrent.{index}.{}", parts[0]), matrix, shape)
        };
        let inputs = [
            &stacked(&["input.weight"], &[2, 3 * half, 2 * half]),
            &stacked(&["state.weight"], &[2, 3 * half, half]),
            &stacked(&["input.bias", "state.bias"], &[2, 6 * half]),
            &(self.last.reshape(&[-1]) + &self.graph.int(1)).cast(INT32),
        ];
        let settings = [
            Attribute::of_text("direction", "bidirectional"),
            Attribute::of_int("hidden_size", half as i64),
            Attribute::of_int("linear_before_reset", 1),
        ];
        let states = x.permute(&[1, 0, 2]).apply_with("GRU", &inputs, &settings);
        states.permute(&[2, 0, 1, 3]).reshape(&[0, 0, -1])
    }

    pub(super) fn linear(&self, name: &str, x: &Value<'a>) -> Value<'a> {
        let [weight, bias] = ["weight", "bias"].map(|part| format!("{name}.{part}"));
        let matrix = self.take(&weight).transposed();
        let y = x.apply("MatMul", &[&self.graph.weight(&weight, matrix.clone(), &matrix.shape())]);
        if self.weights.contains_key(&bias) { y + &self.vector(&bias) } else { y }
    }

    /// Applies the layer norm `name`, if the member has one of that name.
    pub(super) fn norm(&self, name: &str, x: Value<'a>) -> Value<'a> {
        let names = ["weight", "bias"].map(|part| format!("{name}.{part}"));
        let present = names.iter().filter(|name| self.weights.contains_key(*name));
        let vectors: Vec<_> = present.map(|name| self.vector(name)).collect();
        if vectors.is_empty() {
            return x;
        }
        let epsilon = Attribute::of_float("epsilon", self.architecture.epsilon);
        x.apply_with("LayerNormalization", &Vec::from_iter(&vectors), &[epsilon])
    }

    pub(super) fn activate(&self, x: Value<'a>, activation: Activation) -> Value<'a> {
        let [a, b] = Activation::TANH_TERMS;
        let curve = match activation {
            Activation::None => return x,
            Activation::Relu => return x.apply("Relu", &[]),
            Activation::Gelu => x.apply("Div", &[&self.graph.float(SQRT_2)]).apply("Erf", &[]),
            Activation::GeluTanh => ((x.clone() * &x * b + a) * &x).apply("Tanh", &[]),
        };
        x * &(curve + 1.) * 0.5
    }

    pub(super) fn has(&self, layer: &str) -> bool {
        self.weights.contains_key(&format!("{layer}.weight"))
    }

    pub(super) fn table(&self, name: &str) -> Value<'a> {
        self.graph.weight(name, self.take(name), &self.weights[name].shape())
    }

    pub(super) fn vector(&self, name: &str) -> Value<'a> {
        self.graph.weight(name, self.take(name), &self.weights[name].shape()[1..])
    }

    pub(super) fn unused_weight(self) -> Option<&'a String> {
        let used = self.used.into_inner();
        self.weights.keys().find(|name| !used.contains(*name))
    }

    fn take(&self, name: &str) -> FrozenMatrix {
        self.used.borrow_mut().insert(name.into());
        self.weights[name].clone()
    }
}

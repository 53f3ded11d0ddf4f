//! Self-attention in ONNX's operators. Local attention is full attention with a mask.

use virgule_kernels::AttentionSpan;

use super::{
    graph::Value,
    layers::Layers,
    proto::{Attribute, FLOAT, INT64},
};
use crate::encoder::{Positions, Rotary, distance_bucket, sinusoid_frequencies};

/// What is added to the score of a key that a query may not see.
const HIDDEN: f32 = -1e30;

/// All of MPNet's distances beyond this one are in its bucket.
const FARTHEST: i64 = 128;

impl<'a> Layers<'a> {
    pub(super) fn self_attention(
        &self,
        layer: &str,
        span: AttentionSpan,
        x: &Value<'a>,
    ) -> Value<'a> {
        let graph = self.graph;
        let project = |name: &str, x: &Value<'a>| self.linear(&format!("{layer}.{name}"), x);
        let [query, key, value] = ["query", "key", "value"].map(|name| project(name, x));
        let mut scores = match self.architecture.positions {
            Positions::Rotary { full, local, .. } => {
                let rotary = if span == AttentionSpan::Full { full } else { local };
                let [query, key] = [query, key].map(|x| self.rotate(&self.split(&x), rotary));
                self.scores(&query, &key)
            }
            Positions::Relative { clamp } => self.relative_scores(layer, &query, &key, clamp),
            _ => self.scores(&self.split(&query), &self.split(&key)),
        };
        if self.has("distance_bias") {
            let bucket = |distance: i64| distance_bucket(distance as isize) as i64;
            let buckets = graph.ints(&(-FARTHEST..=FARTHEST).map(bucket).collect::<Vec<_>>());
            let rows = self.distances().clamp(&graph.int(-FARTHEST), &graph.int(FARTHEST));
            let buckets = buckets.apply("Gather", &[&(rows + &graph.int(FARTHEST))]);
            let biases = self.table("distance_bias.weight").apply("Gather", &[&buckets]);
            scores = scores + &biases.permute(&[2, 0, 1]);
        }
        let AttentionSpan::Local { radius, global } = span else {
            return project("output", &self.mix(scores, &value));
        };
        let mut is_far =
            self.distances().apply("Abs", &[]).apply("Greater", &[&graph.int(radius as i64)]);
        if global {
            is_far = is_far.apply("And", &[&self.positions.apply("Greater", &[&graph.int(0)])]);
        }
        let mut mixed = self.mix(scores + &(is_far.cast(FLOAT) * HIDDEN), &value);
        if global {
            let query = project("global_query", &x.slice(1, 0, 1));
            let key = project("global_key", x);
            let scores = self.scores(&self.split(&query), &self.split(&key));
            mixed = self
                .mix(scores, &project("global_value", x))
                .concat(&mixed.slice(1, 1, i64::MAX), 1);
        }
        project("output", &mixed)
    }

    /// XLNet's scores, which add up a content, a distance and a segment term.
    fn relative_scores(
        &self,
        layer: &str,
        query: &Value<'a>,
        key: &Value<'a>,
        clamp: Option<usize>,
    ) -> Value<'a> {
        let graph = self.graph;
        let one = self.graph.int(1);
        let term = |name: &str, keys: &Value<'a>| {
            let query = query.clone() + &self.vector(&format!("{layer}.{name}_bias"));
            self.scores(&self.split(&query), &self.split(keys))
        };
        let content = term("content", key);
        let for_each_score =
            |index: Value<'a>| index.apply("Expand", &[&content.apply("Shape", &[])]);

        let mut all = (one.clone() - &self.longest).apply("Range", &[&self.longest, &one]);
        if let Some(most) = clamp {
            all = all.clamp(&graph.int(-(most as i64)), &graph.int(most as i64));
        }
        let frequencies = graph.floats(&sinusoid_frequencies(self.architecture.hidden));
        let angles = all.cast(FLOAT).unsqueeze(&[0, 2]) * &frequencies;
        let sinusoids = angles.apply("Sin", &[]).concat(&angles.apply("Cos", &[]), 2);
        let distance = term("distance", &self.linear(&format!("{layer}.distance_key"), &sinusoids))
            .pick(&for_each_score(self.distances() + &self.longest - &one), 3);

        // A window's last sub-token is a segment of its own.
        let is_last = self.positions.apply("Equal", &[&self.last]);
        let differs = is_last.unsqueeze(&[1, 3]).apply("Xor", &[&is_last.unsqueeze(&[1, 2])]);
        let segment =
            term("segment", &self.table(&format!("{layer}.segment_keys")).unsqueeze(&[0]))
                .pick(&for_each_score(differs.cast(INT64)), 3);
        content + &distance + &segment
    }

    fn rotate(&self, x: &Value<'a>, rotary: Rotary) -> Value<'a> {
        let size = self.head_size();
        let half = self.head_size() as i64 / 2;
        let angles = self.positions.cast(FLOAT).unsqueeze(&[1])
            * &self.graph.floats(&rotary.frequencies(size));
        let [cos, sin] = ["Cos", "Sin"].map(|name| angles.apply(name, &[]) * rotary.gain());
        let a = x.slice(3, 0, half);
        let b = x.slice(3, half, i64::MAX);
        (a.clone() * &cos - &(b.clone() * &sin)).concat(&(b * &cos + &(a * &sin)), 3)
    }

    /// `[queries, keys]`: the query's position minus the key's.
    fn distances(&self) -> Value<'a> {
        self.positions.unsqueeze(&[1]) - &self.positions
    }

    /// Makes `[batch, heads, tokens, head size]` of a hidden state.
    fn split(&self, x: &Value<'a>) -> Value<'a> {
        let shape = [0, 0, self.architecture.heads as i64, self.head_size() as i64];
        x.reshape(&shape).permute(&[0, 2, 1, 3])
    }

    fn scores(&self, query: &Value<'a>, key: &Value<'a>) -> Value<'a> {
        query.apply("MatMul", &[&key.permute(&[0, 1, 3, 2])])
            * (self.head_size() as f32).sqrt().recip()
    }

    /// Averages the values by `scores`, leaving out the padding, and joins the heads again.
    fn mix(&self, scores: Value<'a>, value: &Value<'a>) -> Value<'a> {
        let padding = (self.graph.float(1.) - &self.mask.cast(FLOAT).unsqueeze(&[1, 2])) * HIDDEN;
        let weights =
            (scores + &padding).apply_with("Softmax", &[], &[Attribute::of_int("axis", -1)]);
        let mixed = weights.apply("MatMul", &[&self.split(value)]);
        mixed.permute(&[0, 2, 1, 3]).reshape(&[0, 0, self.architecture.hidden as i64])
    }

    fn head_size(&self) -> usize {
        self.architecture.hidden / self.architecture.heads
    }
}

//! The classification head, which turns a word's hidden state into a logit for each label.

use virgule_core::{error::Result, prediction::Subtasks};
use virgule_kernels::Activation;
use virgule_spec::{HeadKind, Recipe};
use virgule_text::Case;

use super::{ForwardPass, WeightRole, WeightSource};
use crate::ops::{self, LayerNorm, Linear, Matrix, Weight};

/// The width of the pair head's hidden layer.
const PAIR_WIDTH: usize = 128;

/// The kind of a classification head, and the outputs that it has.
#[derive(Debug, Clone, Copy)]
pub struct HeadShape {
    pub kind: HeadKind,
    pub labels: usize,
    /// Whether the head also predicts each word's [`Case`].
    pub casing: bool,
    /// Whether the head also predicts the mark before each word.
    pub marks_before: bool,
    /// Whether the head predicts sentence ends separately from the marks.
    pub ends: bool,
    pub crf: bool,
}

/// The head's outputs, with one row for each word.
pub struct Logits {
    pub marks: Matrix,
    pub marks_before: Option<Matrix>,
    pub cases: Option<Matrix>,
    /// Two logits per word: the sentence continues, or the sentence ends.
    pub ends: Option<Matrix>,
    /// A CRF's transition scores. Unlike the other fields, this has one row for each label.
    pub transitions: Option<Matrix>,
}

impl HeadShape {
    /// The shape of the head in transformers' token classifiers.
    pub fn linear(labels: usize) -> Self {
        Self {
            kind: HeadKind::Linear,
            labels,
            casing: false,
            marks_before: false,
            ends: false,
            crf: false,
        }
    }

    /// The head that `recipe` asks for, without the outputs that depend on the training text.
    pub fn of(recipe: &Recipe, labels: usize) -> Self {
        let ends = recipe.subtasks == Subtasks::Both;
        Self { kind: recipe.head, ends, crf: recipe.crf, ..Self::linear(labels) }
    }

    /// How many sub-tokens the head reads for a word, starting at the labelled one.
    pub(super) fn reach(self) -> usize {
        match self.kind {
            HeadKind::Linear => 1,
            HeadKind::Pair => 2,
        }
    }
}

pub(super) struct ClassifierHead {
    transform: Option<HeadTransform>,
    hidden: Option<Linear>,
    output: Linear,
    ends: Option<Linear>,
    transitions: Option<Weight>,
    /// The casing output. It bypasses the hidden layer, whose few units are reserved for the marks.
    case: Option<Linear>,
    /// The output for the mark before the word, which bypasses the hidden layer too.
    mark_before: Option<Linear>,
}

impl ClassifierHead {
    pub(super) fn new(source: &mut WeightSource, shape: HeadShape) -> Result<Self> {
        let hidden = source.architecture.hidden;
        let features = shape.reach() * hidden;
        let is_pair = shape.kind == HeadKind::Pair;
        let width = if is_pair { PAIR_WIDTH } else { hidden };
        let transform = if is_pair { None } else { HeadTransform::new(source)? };
        let pair = is_pair.then(|| source.head("head.hidden", [width, features])).transpose()?;
        let output = source.head("head.output", [shape.labels, width])?;
        let mut optional =
            |is_there: bool, name, shape| is_there.then(|| source.head(name, shape)).transpose();
        let case = optional(shape.casing, "head.case", [Case::ALL.len(), features])?;
        let mark_before =
            optional(shape.marks_before, "head.mark_before", [shape.labels, features])?;
        let ends = optional(shape.ends, "head.ends", [2, width])?;
        let transitions = shape
            .crf
            .then(|| source.weight("head.transitions", [shape.labels; 2], WeightRole::Head))
            .transpose()?;
        Ok(Self { transform, hidden: pair, output, ends, transitions, case, mark_before })
    }

    /// Maps `[words, reach × hidden]` hidden states to `[words, labels]` logits.
    pub(super) fn forward(&self, pass: &mut ForwardPass, mut x: Matrix) -> Logits {
        if let Some(HeadTransform { dense, activation, norm }) = &self.transform {
            x = ops::linear(pass.compute, &x, dense, *activation);
            x = ops::add_norm(pass.compute, &x, None, norm);
        }
        x = pass.dropout(x);
        let cases = self.case.as_ref().map(|case| pass.linear(&x, case));
        let marks_before = self.mark_before.as_ref().map(|output| pass.linear(&x, output));
        if let Some(hidden) = &self.hidden {
            x = ops::linear(pass.compute, &x, hidden, Activation::Gelu);
        }
        Logits {
            marks: pass.linear(&x, &self.output),
            marks_before,
            cases,
            ends: self.ends.as_ref().map(|ends| pass.linear(&x, ends)),
            transitions: self.transitions.as_ref().map(|scores| scores.matrix(pass.compute)),
        }
    }
}

/// The pretrained layer that transformers puts before ModernBERT's classifier.
pub struct HeadTransform {
    dense: Linear,
    activation: Activation,
    norm: LayerNorm,
}

impl HeadTransform {
    pub fn new(source: &mut WeightSource) -> Result<Option<Self>> {
        let hidden = source.architecture.hidden;
        let Some((activation, bias)) = source.architecture.head_transform else {
            return Ok(None);
        };
        let dense = source.linear("transform.dense", [hidden; 2], bias)?;
        Ok(Some(Self { dense, activation, norm: source.norm("transform.norm", hidden)? }))
    }
}

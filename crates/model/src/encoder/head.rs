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

    pub fn of(recipe: &Recipe, labels: usize, casing: bool) -> Self {
        let ends = recipe.subtasks == Subtasks::Both;
        Self { kind: recipe.head, labels, casing, marks_before: false, ends, crf: recipe.crf }
    }

    pub fn with_marks_before(self, marks_before: bool) -> Self {
        Self { marks_before, ..self }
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
    pub(super) fn new(weight_source: &mut WeightSource, shape: HeadShape) -> Result<Self> {
        let hidden = weight_source.architecture.hidden;
        let (transform, pair, width) = match shape.kind {
            HeadKind::Linear => (HeadTransform::new(weight_source)?, None, hidden),
            HeadKind::Pair => (
                None,
                Some(weight_source.linear_of(
                    WeightRole::Head,
                    "head.hidden",
                    [PAIR_WIDTH, 2 * hidden],
                    true,
                )?),
                PAIR_WIDTH,
            ),
        };
        let output = weight_source.linear_of(
            WeightRole::Head,
            "head.output",
            [shape.labels, width],
            true,
        )?;
        let by_case = [Case::ALL.len(), shape.reach() * hidden];
        let case = shape
            .casing
            .then(|| weight_source.linear_of(WeightRole::Head, "head.case", by_case, true))
            .transpose()?;
        let by_mark = [shape.labels, shape.reach() * hidden];
        let mark_before = shape
            .marks_before
            .then(|| weight_source.linear_of(WeightRole::Head, "head.mark_before", by_mark, true))
            .transpose()?;
        let ends = shape
            .ends
            .then(|| weight_source.linear_of(WeightRole::Head, "head.ends", [2, width], true))
            .transpose()?;
        let transitions = shape
            .crf
            .then(|| weight_source.weight("head.transitions", [shape.labels; 2], WeightRole::Head))
            .transpose()?;
        Ok(Self { transform, hidden: pair, output, ends, transitions, case, mark_before })
    }

    /// Maps `[words, reach × hidden]` hidden states to `[words, labels]` logits.
    pub(super) fn forward(&self, pass: &mut ForwardPass, mut x: Matrix) -> Logits {
        if let Some(HeadTransform { dense, activation, norm }) = &self.transform {
            x = ops::add_norm(
                pass.compute,
                &ops::linear(pass.compute, &x, dense, *activation),
                None,
                norm,
            );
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
    pub fn new(weight_source: &mut WeightSource) -> Result<Option<Self>> {
        let hidden = weight_source.architecture.hidden;
        let Some((activation, bias)) = weight_source.architecture.head_transform else {
            return Ok(None);
        };
        let dense = weight_source.linear("transform.dense", [hidden; 2], bias)?;
        Ok(Some(Self { dense, activation, norm: weight_source.norm("transform.norm", hidden)? }))
    }
}

//! From a word's hidden state to a score for each label.

use super::{Part, Pass, Supply};
use crate::{
    error::Result,
    ops::{self, Activation, Linear, Matrix, Norm, Weight},
    spec::{HeadKind, Recipe, Subtasks},
    text::Case,
};

/// The width of the pair head's hidden layer.
const PAIR_WIDTH: usize = 128;

#[derive(Debug, Clone, Copy)]
pub(crate) struct HeadShape {
    pub kind: HeadKind,
    pub labels: usize,
    /// Whether it also tells each word's [`Case`].
    pub casing: bool,
    /// Whether it tells sentence ends apart from the marks.
    pub ends: bool,
    pub crf: bool,
}

/// A row for each word.
pub(crate) struct Logits {
    pub marks: Matrix,
    pub cases: Option<Matrix>,
    /// For going on, and for ending a sentence.
    pub ends: Option<Matrix>,
    /// Not by word: a CRF's score for each label after each other one.
    pub transitions: Option<Matrix>,
}

impl HeadShape {
    /// That of transformers' token classifiers.
    pub(crate) fn linear(labels: usize) -> Self {
        Self { kind: HeadKind::Linear, labels, casing: false, ends: false, crf: false }
    }

    pub(crate) fn of(recipe: &Recipe, labels: usize, casing: bool) -> Self {
        let ends = recipe.subtasks == Subtasks::Both;
        Self { kind: recipe.head, labels, casing, ends, crf: recipe.crf }
    }

    /// How many sub-tokens it reads for a word, from the labelled one on.
    pub(super) fn reach(self) -> usize {
        match self.kind {
            HeadKind::Linear => 1,
            HeadKind::Pair => 2,
        }
    }
}

pub(super) struct Head {
    transform: Option<Transform>,
    hidden: Option<Linear>,
    output: Linear,
    ends: Option<Linear>,
    transitions: Option<Weight>,
    /// Beside the hidden layer, whose few units are left to the marks.
    case: Option<Linear>,
}

impl Head {
    pub(super) fn new(supply: &mut Supply, shape: HeadShape) -> Result<Self> {
        let hidden = supply.architecture.hidden;
        let (transform, pair, width) = match shape.kind {
            HeadKind::Linear => (Transform::new(supply)?, None, hidden),
            HeadKind::Pair => (
                None,
                Some(supply.linear_of(
                    Part::Head,
                    "head.hidden",
                    [PAIR_WIDTH, 2 * hidden],
                    true,
                )?),
                PAIR_WIDTH,
            ),
        };
        let output = supply.linear_of(Part::Head, "head.output", [shape.labels, width], true)?;
        let by_case = [Case::ALL.len(), shape.reach() * hidden];
        let case = shape
            .casing
            .then(|| supply.linear_of(Part::Head, "head.case", by_case, true))
            .transpose()?;
        let ends = shape
            .ends
            .then(|| supply.linear_of(Part::Head, "head.ends", [2, width], true))
            .transpose()?;
        let transitions = shape
            .crf
            .then(|| supply.weight("head.transitions", [shape.labels; 2], Part::Head))
            .transpose()?;
        Ok(Self { transform, hidden: pair, output, ends, transitions, case })
    }

    /// `[words, reach × hidden]` to `[words, labels]`.
    pub(super) fn forward(&self, pass: &mut Pass, mut x: Matrix) -> Logits {
        if let Some(Transform { dense, activation, norm }) = &self.transform {
            x = ops::add_norm(pass.on, &ops::linear(pass.on, &x, dense, *activation), None, norm);
        }
        x = pass.dropout(x);
        let cases = self.case.as_ref().map(|case| pass.linear(&x, case));
        if let Some(hidden) = &self.hidden {
            x = ops::linear(pass.on, &x, hidden, Activation::Gelu);
        }
        Logits {
            marks: pass.linear(&x, &self.output),
            cases,
            ends: self.ends.as_ref().map(|ends| pass.linear(&x, ends)),
            transitions: self.transitions.as_ref().map(|scores| scores.matrix(pass.on)),
        }
    }
}

/// The pretrained layer that transformers puts before ModernBERT's classifier.
pub(crate) struct Transform {
    dense: Linear,
    activation: Activation,
    norm: Norm,
}

impl Transform {
    pub(crate) fn new(supply: &mut Supply) -> Result<Option<Self>> {
        let hidden = supply.architecture.hidden;
        let Some((activation, bias)) = supply.architecture.head_transform else { return Ok(None) };
        let dense = supply.linear("transform.dense", [hidden; 2], bias)?;
        Ok(Some(Self { dense, activation, norm: supply.norm("transform.norm", hidden)? }))
    }
}

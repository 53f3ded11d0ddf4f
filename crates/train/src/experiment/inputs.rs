//! What determines each kind of step. Both a step's key and its record come from these.
//!
//! A key's layout never changes, or finished runs would be trained again. So a new input stays out
//! of the key while it has its default.

use serde::Serialize;
use serde_json::{Value, json};
use virgule_core::prediction::Subtasks;
use virgule_spec::{ClassWeights, Derivation, Recipe, WindowSize};
use virgule_text::MarkSet;

use super::store::StepInputs;

/// One stage of an encoder's training.
#[derive(Serialize)]
pub(super) struct TrainingInputs<'a> {
    /// The member's name, which seeds its random numbers. The step's title records it.
    #[serde(skip)]
    pub name: &'a str,
    pub seed: u64,
    /// The base's digest, or the key of the stage before.
    #[serde(rename = "the base")]
    pub start: &'a str,
    #[serde(rename = "member")]
    pub derivation: Derivation,
    pub class_weights: &'a ClassWeights,
    #[serde(rename = "train")]
    pub recipe: &'a Recipe,
    pub marks: &'a MarkSet,
    #[serde(rename = "the training text")]
    pub text: &'a str,
    #[serde(rename = "the corpora's weights or unlabelled marks")]
    pub mix: Vec<(Option<f64>, &'a [String])>,
    #[serde(rename = "the teacher")]
    pub teacher: Option<Value>,
    pub dev: Option<Vec<&'a str>>,
    #[serde(rename = "the precision")]
    pub precision: String,
    #[serde(rename = "the cased text", skip_serializing_if = "Option::is_none")]
    pub cased_text: Option<&'a str>,
    #[serde(rename = "the base's lexicon", skip_serializing_if = "Option::is_none")]
    pub base_lexicon: Option<String>,
}

impl StepInputs for TrainingInputs<'_> {
    fn keyed(&self) -> Value {
        let Self {
            name,
            seed,
            start,
            derivation,
            class_weights,
            recipe,
            marks,
            text,
            mix,
            teacher,
            dev,
            precision,
            cased_text,
            base_lexicon,
        } = self;
        let mut keyed = vec![
            json!([name, seed, start, derivation, class_weights, recipe]),
            json!([marks, text, mix]),
            json!(teacher),
            json!(precision),
        ];
        keyed.extend(dev.as_ref().map(|dev| json!(dev)));
        keyed.extend(cased_text.map(|digest| json!(["the cased text", digest])));
        keyed.extend(base_lexicon.as_ref().map(|digest| json!(["the base's lexicon", digest])));
        keyed.into()
    }
}

/// A timing member's training, which draws no random numbers.
#[derive(Serialize)]
pub(super) struct TimingInputs<'a> {
    pub marks: &'a MarkSet,
    #[serde(rename = "the training text")]
    pub text: &'a str,
    #[serde(rename = "the word times")]
    pub times: String,
    #[serde(rename = "the corpora's unlabelled marks")]
    pub unlabelled_marks: Vec<&'a [String]>,
}

impl StepInputs for TimingInputs<'_> {
    fn keyed(&self) -> Value {
        json!(self)
    }
}

/// One member's prediction of one set.
#[derive(Serialize)]
pub(super) struct PredictionInputs<'a> {
    /// What identifies the member's weights, or its files.
    #[serde(rename = "the member")]
    pub member: &'a [Value],
    pub subtasks: Option<Subtasks>,
    pub window: Option<WindowSize>,
    pub marks: &'a MarkSet,
    #[serde(rename = "the text")]
    pub text: &'a str,
    #[serde(rename = "the precision")]
    pub precision: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub merge_adapters: bool,
    /// Only a timing member has this input, and it is null for a set without times.
    #[serde(rename = "the word times", skip_serializing_if = "Option::is_none")]
    pub times: Option<Value>,
}

impl StepInputs for PredictionInputs<'_> {
    fn keyed(&self) -> Value {
        let Self { member, subtasks, window, marks, text, precision, merge_adapters, times } = self;
        let mut member = member.to_vec();
        member.extend(window.map(|window| json!(window)));
        member.extend(subtasks.map(|subtasks| json!(subtasks)));
        if **marks != MarkSet::default() {
            member.push(json!(marks));
        }
        if *merge_adapters {
            member.push(json!("merged"));
        }
        let member = if member.len() == 1 { member.remove(0) } else { member.into() };
        [member, json!(text), json!(precision)].into_iter().chain(times.clone()).collect()
    }
}

//! `[train]`: how a member is trained.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use virgule_core::{error::Result, prediction::Subtasks, refuse};
use virgule_text::MarkSet;

use super::{Augmentation, file::SpecFile, is_default, window::LENGTHS};

/// All of a member's training hyperparameters, with every default filled in.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub budget: Budget,
    pub learning_rate: f64,
    pub batch_size: usize,
    /// The number of gradient accumulation steps that a batch is split into, to save memory.
    pub accumulate: usize,
    pub length: usize,
    /// The rank of the low-rank adapters. With neither this nor `bottleneck`, every weight is
    /// trained.
    pub adapter_rank: Option<usize>,
    pub adapter_scale: f32,
    pub freeze_words: bool,
    /// Whether the CPU multiplies by frozen matrices in int8, forward and backward.
    #[serde(default)]
    pub int8: bool,
    /// Whether an earlier release trained in bf16 on the CPU. No new training may, but this is part
    /// of a finished step's key.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bf16: bool,
    pub dropout: f32,
    pub warmup: f64,
    pub weight_decay: f64,
    pub clip_norm: f64,
    pub head: HeadKind,
    pub label_on: LabelPosition,
    /// The share of windows that are drawn around one of `rare_marks`.
    pub rare_share: f64,
    pub rare_marks: Vec<String>,
    /// Whether to train no casing head even where the corpus has capitals.
    #[serde(default, skip_serializing_if = "is_default")]
    pub marks_only: bool,
    /// The width of the adapters after each block of a frozen encoder, in place of low-rank ones.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bottleneck: Option<usize>,
    /// Whether a linear-chain CRF models the sequence of marks in a window.
    #[serde(default, skip_serializing_if = "is_default")]
    pub crf: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub subtasks: Subtasks,
    #[serde(default, skip_serializing_if = "is_default")]
    pub evaluation: Option<DevEvaluation>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub augmentation: Augmentation,
    /// Whether to learn a lexicon of spellings from the cased text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lexicon: bool,
    /// The share of the training text to train on, if it is not all of it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text_share: Option<f64>,
}

/// How a member is evaluated on `dev` during training.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct DevEvaluation {
    /// The number of training words between two evaluations.
    pub every: u64,
    /// The most words of `dev` to score.
    pub words: usize,
    /// Training stops early after this many evaluations in a row that do not beat the best score.
    pub patience: Option<usize>,
}

/// The recipe of a spec that has no `[train]`.
impl Default for Recipe {
    fn default() -> Self {
        TrainKeys::recipe([&TrainKeys::default(); 3], Subtasks::default(), None)
    }
}

impl Recipe {
    /// Refuses what only a finished training may still have in its spec.
    pub fn check_trainable(&self) -> Result<()> {
        if self.bf16 {
            refuse!(
                "the CPU no longer trains in bf16; remove `train.bf16`, and for speed set \
                 `train.adapter_rank` and `train.int8`"
            );
        }
        Ok(())
    }

    pub fn freezes_encoder(&self) -> bool {
        self.adapter_rank.is_some() || self.bottleneck.is_some()
    }

    /// The settings that `next` must take over to train this recipe's weights further, as a spec
    /// would write them. It lists only those that differ.
    pub fn changes_to_undo(&self, next: &Self) -> Vec<String> {
        let keys = ["head", "label_on", "bottleneck", "adapter_rank", "adapter_scale"];
        // New adapters can go on top of a checkpoint that has none.
        let kept = if self.freezes_encoder() { 5 } else { 2 };
        differences("train.", &keys[..kept], self, next)
    }

    /// The labels of the member's main head, in an ensemble that has these `marks`.
    pub fn labels(&self, marks: &MarkSet) -> MarkSet {
        if self.subtasks == Subtasks::Ends { marks.only_ends() } else { marks.clone() }
    }
}

/// Describes each of the `keys` whose `needed` value is not the `given` one.
pub(super) fn differences<T: Serialize>(
    table: &str,
    keys: &[&str],
    needed: T,
    given: T,
) -> Vec<String> {
    let needed = json!(needed);
    let given = json!(given);
    let describe = |key: &&str| match &needed[key] {
        Value::Null => format!("no {table}{key}"),
        value => format!("{table}{key} = {value}"),
    };
    keys.iter().filter(|&key| needed[key] != given[key]).map(describe).collect()
}

/// How long a member trains.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Budget {
    /// Windows drawn at random until this many words are read.
    Words(u64),
    /// Shuffled passes over the whole corpus.
    Epochs(u32),
}

/// The architecture of the classification head.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HeadKind {
    /// One linear layer on the labelled sub-token, as transformers' token classifiers have.
    Linear,
    /// The labelled sub-token and the next, through one hidden layer.
    Pair,
}

/// Which of a word's sub-tokens carries its label.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LabelPosition {
    First,
    Last,
}

/// An encoder that is trained from scratch, and has only its base's tokenizer.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ScratchEncoder {
    /// GRUs in both directions, then a layer of attention.
    Recurrent,
    /// A log-linear model whose only features are the sub-tokens around a word.
    Features,
}

/// A named set of defaults.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Preset {
    SmallBudget,
    Paper,
}

/// A `[train]` table as written.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TrainKeys {
    recipe: Option<Preset>,
    words: Option<u64>,
    epochs: Option<u32>,
    text_share: Option<f64>,
    learning_rate: Option<f64>,
    batch_size: Option<usize>,
    accumulate: Option<usize>,
    length: Option<usize>,
    adapter_rank: Option<usize>,
    adapter_scale: Option<f32>,
    freeze_words: Option<bool>,
    int8: Option<bool>,
    bf16: Option<bool>,
    dropout: Option<f32>,
    warmup: Option<f64>,
    weight_decay: Option<f64>,
    clip_norm: Option<f64>,
    head: Option<HeadKind>,
    label_on: Option<LabelPosition>,
    rare_share: Option<f64>,
    rare_marks: Option<Vec<String>>,
    casing: Option<bool>,
    lexicon: Option<bool>,
    bottleneck: Option<usize>,
    crf: Option<bool>,
    evaluate_every: Option<u64>,
    evaluate_words: Option<usize>,
    patience: Option<usize>,
    spell_numbers: Option<f64>,
    short_texts: Option<f64>,
    drop_words: Option<f64>,
    insert_words: Option<f64>,
    replace_words: Option<f64>,
}

const POSITIVE: RangeInclusive<f64> = f64::MIN_POSITIVE..=f64::MAX;

/// The values that each numeric key may have, and what to say of any other.
const RANGES: &[(&str, RangeInclusive<f64>, &str)] = &[
    ("words", 1. ..=1e10, "use 1 to 10 billion"),
    ("epochs", 1. ..=1000., "use 1 to 1000"),
    (
        "text_share",
        f64::MIN_POSITIVE..=1.,
        "use a share of the training text, above 0 and at most 1",
    ),
    ("learning_rate", POSITIVE, "use a number above 0"),
    ("batch_size", 1. ..=4096., "use 1 to 4096"),
    ("accumulate", 1. ..=4096., "use 1 to 4096"),
    ("length", *LENGTHS.start() as f64..=*LENGTHS.end() as f64, "use 8 to 16384"),
    ("adapter_rank", 0. ..=1024., "use 1 to 1024, or 0 to train every weight"),
    ("adapter_scale", POSITIVE, "use a number above 0"),
    ("dropout", 0. ..=0.9, "use 0 to 0.9"),
    ("warmup", 0. ..=1., "use a share of the steps, from 0 to 1"),
    ("weight_decay", 0. ..=1., "use 0 to 1"),
    ("clip_norm", POSITIVE, "use a number above 0"),
    ("rare_share", 0. ..=0.95, "use 0 to 0.95"),
    ("spell_numbers", 0. ..=1., "use a share of the windows, 0 to 1"),
    ("short_texts", 0. ..=0.95, "use a share of the windows, 0 to 0.95"),
    ("drop_words", 0. ..=0.5, "use a share of the words, 0 to 0.5"),
    ("insert_words", 0. ..=0.5, "use a share of the words, 0 to 0.5"),
    ("replace_words", 0. ..=0.5, "use a share of the words, 0 to 0.5"),
    ("bottleneck", 0. ..=4096., "use 1 to 4096, or 0 for none"),
    ("evaluate_words", POSITIVE, "use a number above 0"),
];

impl TrainKeys {
    /// Checks each value that is given. `table` is the dotted name of the table that holds them.
    pub(super) fn check(&self, source: &SpecFile, table: &str) -> Result<()> {
        let has_one_budget = self.words.is_none() || self.epochs.is_none();
        source.require(
            has_one_budget,
            &format!("{table}.words"),
            "give `words` or `epochs`, not both",
        )?;
        let given = toml::Table::try_from(self).map_err(|e| source.error(table, e))?;
        for (key, range, remedy) in RANGES {
            let Some(value) = given.get(*key) else { continue };
            let is_allowed =
                value.clone().try_into().is_ok_and(|number: f64| range.contains(&number));
            source.require(is_allowed, &format!("{table}.{key}"), remedy)?;
        }
        Ok(())
    }

    pub(super) fn check_marks(
        &self,
        marks: &MarkSet,
        source: &SpecFile,
        table: &str,
    ) -> Result<()> {
        source.check_labels(&format!("{table}.rare_marks"), self.rare_marks.iter().flatten(), marks)
    }

    /// Makes every one of `marks` but the comma and the full stop a rare mark, unless this table
    /// lists its own.
    pub(super) fn with_rare_marks_of(mut self, marks: &MarkSet) -> Self {
        let common = [marks.nearest(','), marks.stop()];
        let rare = marks.iter().skip(1).filter(|mark| !common.contains(mark));
        self.rare_marks.get_or_insert_with(|| rare.map(|mark| marks.symbol(mark).into()).collect());
        self
    }

    /// Builds a member's recipe. Each setting comes from the first of `tables` that has it, or
    /// else from the preset. The tables are the stage's, the member's and the experiment's.
    pub(super) fn recipe(
        tables: [&Self; 3],
        subtasks: Subtasks,
        encoder: Option<ScratchEncoder>,
    ) -> Recipe {
        let paper = tables.iter().find_map(|keys| keys.recipe) == Some(Preset::Paper);
        macro_rules! pick {
            ($key:ident, $default:expr) => {
                tables.iter().find_map(|keys| keys.$key.clone()).unwrap_or($default)
            };
            ($key:ident, small: $small:expr, paper: $paper:expr) => {
                pick!($key, if paper { $paper } else { $small })
            };
        }
        let preset_budget = if paper { Budget::Epochs(5) } else { Budget::Words(150_000) };
        let budget = tables.iter().find_map(|keys| keys.budget()).unwrap_or(preset_budget);
        // An encoder that is trained from scratch cannot be frozen.
        let is_pretrained = encoder.is_none();
        let bottleneck = Some(pick!(bottleneck, 0)).filter(|&width| width > 0 && is_pretrained);
        let adapter_rank = Some(pick!(adapter_rank, 0))
            .filter(|&rank| rank > 0 && is_pretrained && bottleneck.is_none());
        let is_frozen = adapter_rank.or(bottleneck).is_some();
        let int8 = pick!(int8, false) && is_frozen;
        let rate = match encoder {
            Some(ScratchEncoder::Recurrent) => 3e-3,
            Some(ScratchEncoder::Features) => 2e-2,
            None if paper => 4e-5,
            None if is_frozen => 7e-4,
            None => 1e-4,
        };
        let has_rare_marks = matches!(budget, Budget::Words(_)) && subtasks != Subtasks::Ends;
        let rare_share = if has_rare_marks { 0.6 } else { 0. };
        let patience = Some(pick!(patience, 0)).filter(|&scores| scores > 0);
        let every = pick!(evaluate_every, if patience.is_some() { 50_000 } else { 0 });
        Recipe {
            budget,
            learning_rate: pick!(learning_rate, rate),
            batch_size: pick!(batch_size, small: 8, paper: 16),
            accumulate: pick!(accumulate, 1),
            length: pick!(length, small: 64, paper: 512),
            adapter_rank,
            adapter_scale: pick!(adapter_scale, 2.),
            freeze_words: pick!(freeze_words, is_frozen) && is_pretrained,
            int8,
            bf16: pick!(bf16, false) && !int8,
            dropout: pick!(dropout, small: 0., paper: 0.1),
            warmup: pick!(warmup, 0.06),
            weight_decay: pick!(weight_decay, 0.),
            clip_norm: pick!(clip_norm, 1.),
            head: pick!(head, small: HeadKind::Pair, paper: HeadKind::Linear),
            label_on: pick!(label_on, small: LabelPosition::Last, paper: LabelPosition::First),
            rare_share: pick!(rare_share, small: rare_share, paper: 0.),
            rare_marks: pick!(rare_marks, ["?", "-", ":"].map(String::from).into()),
            marks_only: !pick!(casing, small: true, paper: false),
            lexicon: pick!(lexicon, false),
            text_share: Some(pick!(text_share, 1.)).filter(|&share| share < 1.),
            bottleneck,
            crf: pick!(crf, false),
            subtasks,
            evaluation: (every > 0).then(|| DevEvaluation {
                every,
                words: pick!(evaluate_words, 10_000),
                patience,
            }),
            augmentation: Augmentation {
                spell_numbers: pick!(spell_numbers, 0.),
                short_texts: pick!(short_texts, 0.),
                drop_words: pick!(drop_words, 0.),
                insert_words: pick!(insert_words, 0.),
                replace_words: pick!(replace_words, 0.),
            },
        }
    }

    fn budget(&self) -> Option<Budget> {
        self.words.map(Budget::Words).or(self.epochs.map(Budget::Epochs))
    }
}

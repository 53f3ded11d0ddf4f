//! `[sweep]`: which variants of a run's ensemble to try. Every key has a default.

use std::{collections::BTreeMap, fmt, str::FromStr};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use virgule_core::{
    built_in::BuiltIns,
    error::{Error, Result},
    monitor::Monitor,
    vote::{Rule, TieBreak},
};
use virgule_text::MarkSet;

use super::{
    file::SpecFile,
    locate::is_folder,
    overrides::{Invocation, Override},
    vote::{check_tie_break, is_weight},
};

const MAX_GRID_POINTS: usize = 64;

/// The keys of a grid that list more seeds to replicate with, and not settings to choose among.
const SEED_KEYS: [&str; 2] = ["seed", "seeds"];

/// The tables that a grid may change. The others would change the text that is scored.
const GRID_KEYS: [&str; 4] = ["train", "window", "member", "vote"];

/// The settings of a sweep, which compares variants of a run's ensemble.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct SweepSpec {
    /// Which subsets of the members to try. The default is all of them, or a greedy search if there
    /// are too many.
    pub subsets: Option<Subsets>,
    /// The weights to try for each label, in every combination.
    pub label_weights: BTreeMap<String, Vec<f64>>,
    /// The weights to try for each member, in every combination. By default, each member's weight
    /// is doubled in turn.
    pub member_weights: Option<BTreeMap<String, Vec<f64>>>,
    /// The tie-breaks to try. The default is every one that the members support.
    pub tie_breaks: Option<Vec<TieBreak>>,
    pub rules: Option<Vec<Rule>>,
    /// Whether to fit per-label offsets for the rules that read probabilities.
    pub offsets: bool,
    /// The metric by which the sweep's variants are fitted, ranked and tested.
    pub metric: Metric,
    /// The split on which all fitting and selection is done. If unseen corpora have this split, theirs
    /// are taken together.
    pub split: String,
    pub folds: usize,
    pub resamples: usize,
    pub seed: u64,
    /// A grid of spec keys, written as in an override, each with the values to try.
    pub grid: toml::Table,
}

/// How a sweep searches the subsets of an ensemble's members.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Subsets {
    All,
    Greedy,
    /// The whole ensemble, each subset that leaves one member out, and each member alone. `All` and
    /// `Greedy` try these subsets too.
    LeaveOneOut,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Metric {
    MacroF1,
    SentenceEndF1,
    MicroF1,
    IwsltF1,
}

impl Metric {
    pub const ALL: [Self; 4] = [Self::MacroF1, Self::SentenceEndF1, Self::MicroF1, Self::IwsltF1];
}

impl FromStr for Metric {
    type Err = Error;

    /// Reads the name that a spec has for it, such as `macro-f1`.
    fn from_str(name: &str) -> Result<Self> {
        toml::Value::from(name).try_into().map_err(|e| Error::input(e.message()))
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::MacroF1 => "macro F1",
            Self::SentenceEndF1 => "sentence-end F1",
            Self::MicroF1 => "micro F1",
            Self::IwsltF1 => "IWSLT F1",
        })
    }
}

impl Default for SweepSpec {
    fn default() -> Self {
        Self {
            subsets: None,
            label_weights: [("-".into(), vec![1., 2., 3.])].into(),
            member_weights: None,
            tie_breaks: None,
            rules: None,
            offsets: true,
            metric: Metric::MacroF1,
            split: "dev".into(),
            folds: 5,
            resamples: 1000,
            seed: 1,
            grid: toml::Table::new(),
        }
    }
}

impl SweepSpec {
    /// Returns a finished run's `[sweep]` with `overrides` applied. It is read again from the
    /// experiment's file, so that editing it needs no new run. If that file is gone, `self` is
    /// used.
    pub fn reload(
        &self,
        run: &Invocation,
        overrides: &[String],
        members: &[&str],
        marks: &MarkSet,
        monitor: &Monitor,
    ) -> Result<Self> {
        #[derive(Deserialize)]
        struct Keys {
            #[serde(default)]
            sweep: SweepSpec,
        }
        let mut earlier = Override::parse_all(&run.overrides, BuiltIns::NONE)?;
        let overrides = Override::parse_all(overrides, BuiltIns::NONE)?;
        if let Some(other) = overrides.iter().find(|change| !change.touches("sweep")) {
            return Err(Error::input(
                "a sweep sets only keys under `sweep`; try sweep.grid.KEY=[VALUE, …]",
            )
            .after(other.place()));
        }
        earlier.retain(|change| change.touches("sweep"));
        let source = if run.path.is_file() {
            SpecFile::read(&run.path, [earlier, overrides].concat(), BuiltIns::NONE)?
        } else {
            monitor
                .note(format!("{} is gone, so the run's own [sweep] is used.", run.path.display()));
            let text = toml::to_string(&BTreeMap::from([("sweep", self)])).map_err(Error::other)?;
            SpecFile::new(&run.path, text, overrides, BuiltIns::NONE)
        };
        let mut spec = source.parse::<Keys>()?.sweep;
        locate_paths("sweep.grid.", &mut spec.grid, &source);
        spec.check(marks, members, &source)
    }

    pub(super) fn check(
        mut self,
        marks: &MarkSet,
        members: &[&str],
        source: &SpecFile,
    ) -> Result<Self> {
        if self.label_weights == Self::default().label_weights {
            self.label_weights.retain(|symbol, _| marks.find(symbol).is_some());
        }
        let require =
            |holds, key: &str, remedy: &str| source.require(holds, &format!("sweep.{key}"), remedy);
        let are_weights =
            |list: &[f64]| (1..=100).contains(&list.len()) && list.iter().copied().all(is_weight);
        source.check_labels("sweep.label_weights", self.label_weights.keys(), marks)?;
        for (symbol, weights) in &self.label_weights {
            let remedy = format!("give {symbol:?} 1 to 100 weights above 0");
            require(are_weights(weights), "label_weights", &remedy)?;
        }
        for (name, weights) in self.member_weights.iter().flatten() {
            source.check_member("sweep.member_weights", name, members)?;
            let remedy = format!("give `{name}` 1 to 100 weights above 0");
            require(are_weights(weights), "member_weights", &remedy)?;
        }
        for ties in self.tie_breaks.iter().flatten() {
            check_tie_break(ties, marks, source, "sweep.tie_breaks")?;
        }
        require((2..=100).contains(&self.folds), "folds", "use 2 to 100")?;
        require((100..=20_000).contains(&self.resamples), "resamples", "use 100 to 20000")?;
        let mut points = 1usize;
        for (key, values) in axes("", &self.grid) {
            if SEED_KEYS.contains(&key.as_str()) {
                let are_seeds =
                    !values.is_empty() && values.iter().all(|seed| seed.as_integer() >= Some(0));
                require(
                    are_seeds,
                    "grid",
                    &format!("give `{key}` a list of whole numbers, in [ ]"),
                )?;
                continue;
            }
            let may_change = GRID_KEYS.contains(&key.split('.').next().unwrap_or_default());
            require(may_change, "grid", &format!("`{key}` is not under {}", GRID_KEYS.join(", ")))?;
            require(!values.is_empty(), "grid", &format!("give `{key}` a list of values, in [ ]"))?;
            points = points.saturating_mul(values.len());
        }
        let remedy = format!("list fewer values: {MAX_GRID_POINTS} points is the most");
        require(points <= MAX_GRID_POINTS, "grid", &remedy)?;
        Ok(self)
    }

    /// Every point of the grid, as `KEY=VALUE` overrides. The list is empty if there is no grid.
    pub fn grid_points(&self) -> Vec<Vec<String>> {
        let axes = self
            .settings()
            .map(|(key, values)| values.iter().map(move |value| format!("{key}={value}")));
        axes.multi_cartesian_product().filter(|point| !point.is_empty()).collect()
    }

    pub fn grid_keys(&self) -> Vec<String> {
        self.settings().map(|(key, _)| key).collect()
    }

    /// The seeds that the grid lists. They are replicates of every point.
    pub fn grid_seeds(&self) -> impl Iterator<Item = u64> {
        let lists = SEED_KEYS.iter().filter_map(|&key| self.grid.get(key)?.as_array());
        lists.flatten().filter_map(|seed| seed.as_integer()?.try_into().ok())
    }

    fn settings(&self) -> impl Iterator<Item = (String, &[toml::Value])> {
        axes("", &self.grid).into_iter().filter(|(key, _)| !SEED_KEYS.contains(&key.as_str()))
    }
}

/// Resolves the grid's paths relative to the spec's folder, like every other path in a spec.
fn locate_paths(prefix: &str, table: &mut toml::Table, source: &SpecFile) {
    for (key, value) in table.iter_mut() {
        let key = format!("{prefix}{key}");
        let names_model = key.ends_with(".base") || key.ends_with(".checkpoint");
        match value {
            toml::Value::Table(inner) => locate_paths(&format!("{key}."), inner, source),
            toml::Value::Array(values) if source.override_of(&key).is_none() => {
                for value in values {
                    let Some(name) = value.as_str() else { continue };
                    let path = source.locate(name);
                    if key.ends_with(".predictions") || (names_model && is_folder(name, &path)) {
                        *value = path.to_string_lossy().as_ref().into();
                    }
                }
            }
            _ => {}
        }
    }
}

/// The grid's dotted keys, whether they were quoted or left to TOML to nest.
fn axes<'a>(prefix: &str, table: &'a toml::Table) -> Vec<(String, &'a [toml::Value])> {
    let axis = |(key, value): (&String, &'a toml::Value)| {
        // A label, as in `class_weights."."`, has to be quoted again.
        let is_label = key.len() == 1 && !key.starts_with(char::is_alphanumeric);
        let key = if is_label { format!("{prefix}{key:?}") } else { format!("{prefix}{key}") };
        match value {
            toml::Value::Table(inner) => axes(&format!("{key}."), inner),
            _ => vec![(key, value.as_array().map_or(&[][..], Vec::as_slice))],
        }
    };
    table.iter().flat_map(axis).collect()
}

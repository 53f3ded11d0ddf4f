//! Finds the keys of a spec that are valid but have no effect, so that none is ignored in silence.
//!
//! They get a warning and not an error, because a spec that ran before must still run.

use toml::{Table, Value};
use virgule_core::{
    error::Result,
    message::Message,
    monitor::Monitor,
    vote::{Rule, VoteSpec},
};

use super::{CorpusSpec, MemberSpec, TrainingSpec, file::SpecFile};

const NOTHING_IS_TRAINED: &str =
    "every member is trained already; `virgule finetune` trains an ensemble further";

/// The warnings about one spec.
#[derive(Debug, Clone, Default)]
pub struct IdleKeys {
    warnings: Vec<Message>,
    /// An ensemble's `[[member]]` tables as written, which may override an experiment's keys.
    members: Vec<Table>,
}

/// One stage of a member's training, with the tables of that stage and that member as written.
struct Training<'a> {
    spec: &'a TrainingSpec,
    tables: [Option<&'a Table>; 2],
}

impl IdleKeys {
    pub fn report(&self, monitor: &Monitor) {
        self.warnings.iter().for_each(|warning| monitor.note(warning.clone()));
    }

    /// Reports each warning of `other` that is not among these yet, and adds it to them.
    pub fn report_new(&mut self, other: &Self, monitor: &Monitor) {
        for warning in &other.warnings {
            if !self.warnings.contains(warning) {
                monitor.note(warning.clone());
                self.warnings.push(warning.clone());
            }
        }
    }

    pub(super) fn of_ensemble(
        specs: &[MemberSpec],
        vote: &VoteSpec,
        int8: bool,
        source: &SpecFile,
    ) -> Result<Self> {
        let written: Table = source.parse()?;
        let mut idle =
            Self { warnings: Vec::new(), members: list(&written, "member").cloned().collect() };
        let VoteSpec { rule, label_weights, .. } = vote;
        // A saved ensemble lists the default weights under every rule.
        let is_usual =
            label_weights.is_empty() || *label_weights == VoteSpec::default().label_weights;
        if *rule != Rule::Majority && !is_usual {
            idle.add(
                source,
                "vote.label_weights",
                "only the majority rule reads it; use vote.offsets",
            );
        }
        let members = || specs.iter().zip(list(&written, "member"));
        let models = || members().filter(|(member, _)| member.is_encoder());
        if int8 && models().next().is_none() {
            idle.add(source, "int8", "no member is an encoder");
        }
        for key in keys(&written, "window") {
            if models().all(|(_, table)| keys(table, "window").any(|set| set == key)) {
                idle.add(source, &format!("window.{key}"), "no member takes its window from here");
            }
        }
        for (member, table) in members() {
            idle.add_member(source, member, table, specs.len());
        }
        Ok(idle)
    }

    /// This includes the warnings about the `ensembles`, which come with their members.
    pub(super) fn of_experiment<'a>(
        ensembles: impl Iterator<Item = (&'a [MemberSpec], &'a Self)> + Clone,
        corpora: &[CorpusSpec],
        source: &SpecFile,
    ) -> Result<Self> {
        let written: Table = source.parse()?;
        let mut idle = Self::default();

        for warning in ensembles.clone().flat_map(|(_, keys)| &keys.warnings) {
            if !idle.warnings.contains(warning) {
                idle.warnings.push(warning.clone());
            }
        }
        let members =
            || ensembles.clone().flat_map(|(specs, keys)| specs.iter().zip(&keys.members));
        let trainings: Vec<_> =
            members().flat_map(|(member, table)| Training::all(member, table)).collect();
        let trains_timing =
            members().any(|(member, _)| member.is_timing() && member.needs_training());
        let untrained = match trains_timing {
            true => "only a timing member is trained, which does not read it",
            false => NOTHING_IS_TRAINED,
        };
        if trainings.is_empty() {
            for key in ["train", "seed", "seeds", "save_every"] {
                if written.contains_key(key) {
                    idle.add(source, key, untrained);
                }
            }
        } else {
            idle.add_train_keys(source, &written, "train", &trainings, 2);
        }
        let reads_cased =
            |training: &Training| !training.spec.recipe.marks_only || training.spec.recipe.lexicon;
        for corpus in corpora {
            if corpus.weight.is_some() && trainings.is_empty() && !trains_timing {
                idle.add(source, &corpus.key("weight"), untrained);
            }
            let why = match () {
                _ if corpus.cased_text.is_none() => continue,
                _ if trainings.is_empty() => untrained,
                _ if !corpus.is_trained_on() => "this corpus is not trained on",
                _ if !trainings.iter().any(reads_cased) => "no member has `casing` or `lexicon`",
                _ => continue,
            };
            idle.add(source, &corpus.key("text"), why);
        }
        Ok(idle)
    }

    fn add_member(
        &mut self,
        source: &SpecFile,
        member: &MemberSpec,
        table: &Table,
        members: usize,
    ) {
        let key = |key: &str| format!("member.{}.{key}", member.name);
        if table.contains_key("window") && !member.is_encoder() {
            self.add(source, &key("window"), "files of predictions are not read in windows");
        }
        if table.contains_key("weight") && members == 1 {
            self.add(source, &key("weight"), "there is no other member to outweigh");
        }
        let trainings: Vec<_> = Training::all(member, table).collect();
        self.add_train_keys(source, table, &key("train"), &trainings, 1);
        for training in &trainings {
            let Some(stage) = training.tables[0] else { continue };
            let place =
                key(&format!("stage.{}.train", training.spec.stage.as_deref().unwrap_or_default()));
            self.add_train_keys(source, stage, &place, std::slice::from_ref(training), 0);
        }
        for name in ["teacher", "teacher_weight", "corpus_weights"] {
            let has_own = |training: &Training| {
                training.tables[0].is_some_and(|stage| stage.contains_key(name))
            };
            if table.contains_key(name) && trainings.iter().all(has_own) {
                self.add(source, &key(name), "every stage has its own");
            }
        }
    }

    /// Warns of each key in `table`'s `train` that none of `trainings` reads. The first `overriding`
    /// of a training's own tables come before that table.
    fn add_train_keys(
        &mut self,
        source: &SpecFile,
        table: &Table,
        place: &str,
        trainings: &[Training],
        overriding: usize,
    ) {
        let is_budget = |key: &str| matches!(key, "words" | "epochs");
        for key in keys(table, "train") {
            let overrides = |other: &str| other == key || is_budget(other) && is_budget(key);
            let why = |training: &Training| {
                let mut tables = training.tables[..overriding].iter().flatten();
                match tables.any(|table| keys(table, "train").any(overrides)) {
                    true => Some("a member's or a stage's own `train` overrides it"),
                    // A value that turns a feature off is what the member does anyway.
                    false if is_off(&table["train"][key]) => None,
                    false => training.why_unread(key),
                }
            };
            if let Some([why, ..]) =
                trainings.iter().map(why).collect::<Option<Vec<_>>>().as_deref()
            {
                self.add(source, &format!("{place}.{key}"), why);
            }
        }
    }

    fn add(&mut self, source: &SpecFile, key: &str, why: &str) {
        let warning = source.error(key, format!("this has no effect, because {why}"));
        self.warnings.push(Message::from("warning: ").then(warning.message()));
    }
}

impl<'a> Training<'a> {
    fn all(member: &'a MemberSpec, table: &'a Table) -> impl Iterator<Item = Self> {
        let stages = member.stages().into_iter().enumerate();
        stages.map(move |(index, spec)| Self {
            spec,
            tables: [list(table, "stage").nth(index), Some(table)],
        })
    }

    fn why_unread(&self, key: &str) -> Option<&'static str> {
        let TrainingSpec { recipe, derivation, .. } = self.spec;
        Some(match key {
            "adapter_rank" | "bottleneck" | "freeze_words" if derivation.encoder.is_some() => {
                "an `encoder` that is trained from scratch cannot be frozen"
            }
            "adapter_rank" if recipe.bottleneck.is_some() => "`bottleneck` takes its place",
            "adapter_scale" if recipe.adapter_rank.is_none() => "there are no low-rank adapters",
            "int8" if !recipe.freezes_encoder() => "it needs `adapter_rank` or `bottleneck`",
            "bf16" if recipe.int8 => "`int8` takes its place",
            "rare_marks" if recipe.rare_share == 0. => "`rare_share` is 0",
            "rare_share" if recipe.rare_marks.is_empty() => "`rare_marks` is empty",
            "accumulate" if recipe.batch_size == 1 && recipe.accumulate > 1 => "`batch_size` is 1",
            "evaluate_words" | "patience" if recipe.evaluation.is_none() => "`evaluate_every` is 0",
            _ => return None,
        })
    }
}

fn is_off(value: &Value) -> bool {
    value.as_bool() == Some(false) || value.as_integer() == Some(0) || value.as_float() == Some(0.)
}

fn keys<'a>(table: &'a Table, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    table.get(name).and_then(Value::as_table).into_iter().flatten().map(|(key, _)| key.as_str())
}

fn list<'a>(table: &'a Table, name: &str) -> impl Iterator<Item = &'a Table> + use<'a> {
    table.get(name).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_table)
}

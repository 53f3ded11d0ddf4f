//! Which of the parent's members are trained further, and the specs that say how.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::{Value, json};
use virgule_core::{
    disk,
    error::{Error, Result},
    message::Setting,
    monitor::Monitor,
    refuse,
};
use virgule_hub::HubClient;
use virgule_model::{
    checkpoint::{ModelInfo, TrainingRecord},
    shared_languages,
};
use virgule_spec::{ClassWeights, EnsembleSpec, MemberOrigin, MemberSpec, Recipe, WindowSize};
use virgule_text::Language;

use super::{FineTuning, text::UserText};
use crate::training::check_languages;

/// A batch has about this many sub-tokens, so that even a short text gives many steps.
const BATCH_TOKENS: usize = 768;

pub(super) struct ParentMember {
    /// Its place in the ensemble.
    pub index: usize,
    name: String,
    pub training: TrainingRecord,
    /// The window that it predicts with, which may otherwise follow the length that it trains at.
    pub window: WindowSize,
}

impl ParentMember {
    /// The members of these `names` or, if there are none, all that Virgule can train further.
    pub(super) fn choose(
        parent: &EnsembleSpec,
        names: &[String],
        monitor: &Monitor,
    ) -> Result<Vec<Self>> {
        let hub = HubClient::new(monitor);
        let mut all = Vec::new();
        for (index, member @ MemberSpec { name, .. }) in parent.members.iter().enumerate() {
            match &member.origin {
                MemberOrigin::Checkpoint(location, _) => {
                    let here = |e: Error| e.in_member(name);
                    let model = ModelInfo::of_member(member, location, &hub).map_err(here)?;
                    let window = model.window(member.window).map_err(here)?;
                    if let Some(training) = model.training {
                        all.push(Self { index, name: name.clone(), training, window });
                    }
                }
                MemberOrigin::Timing(Some(_)) => {}
                MemberOrigin::Predictions(_) => refuse!(
                    "member `{name}` is a folder of predictions, and cannot read new text; take it \
                     out of the ensemble"
                ),
                _ => refuse!(
                    "member `{name}` is not trained yet; name a run's folder, or a built-in ensemble"
                ),
            }
        }
        let known: Vec<_> = all.iter().map(|member| member.name.as_str()).collect();
        if known.is_empty() {
            refuse!(
                "Virgule trained none of its encoders; to train one, name it as a `base` in a spec"
            );
        } else if let Some(name) = names.iter().find(|name| !known.contains(&name.as_str())) {
            refuse!(Setting::Member =>
                "`{name}` is no member that can be trained further; choose from {}", known.join(", "));
        }
        all.retain(|member| names.is_empty() || names.contains(&member.name));
        for MemberSpec { name, .. } in &parent.members {
            if all.iter().all(|chosen| chosen.name != *name) {
                monitor.note(format!("{name}: kept as it is"));
            }
        }
        Ok(all)
    }

    /// The member's keys of `train`. Its shape and its augmentations are those of its last training.
    fn train_keys(&self, parent: &EnsembleSpec, text: &UserText, words: u64) -> Value {
        let TrainingRecord { recipe, casing, derivation, .. } = &self.training;
        let Recipe { head, label_on, adapter_rank, bottleneck, crf, length, .. } = *recipe;
        let is_pretrained = derivation.encoder.is_none();
        let mut augmentation = recipe.augmentation;
        if check_languages(&augmentation, std::slice::from_ref(&text.language)).is_err() {
            augmentation.spell_numbers = 0.;
        }
        let mut keys = json!({
            "head": head,
            "label_on": label_on,
            "crf": crf,
            "adapter_rank": adapter_rank,
            "adapter_scale": adapter_rank.map(|_| recipe.adapter_scale),
            "bottleneck": bottleneck,
            "freeze_words": is_pretrained && recipe.freeze_words,
            "int8": recipe.freezes_encoder() && (recipe.int8 || parent.int8),
            "casing": casing,
            "length": length,
            "batch_size": (BATCH_TOKENS / length).clamp(1, 8),
            "words": words,
            "learning_rate": if is_pretrained && !recipe.freezes_encoder() { 3e-5 } else { 3e-4 },
            // The marks stay as frequent as the user's text has them.
            "rare_share": 0.,
        });
        extend(&mut keys, json!(augmentation));
        keys
    }
}

/// The language of the text: the one that is `named`, or else the only one that the members share.
pub(super) fn language(
    named: Option<&str>,
    members: &[ParentMember],
    monitor: &Monitor,
) -> Result<String> {
    let known = shared_languages(members.iter().map(|member| &member.training.languages));
    match (named.map(|name| Language::new(name).to_string()), &known[..]) {
        (Some(code), _) => {
            if !known.contains(&code) {
                monitor.note(format!(
                    "The parent knows {}, so `{code}` is new to it.",
                    known.join(", ")
                ));
            }
            Ok(code)
        }
        (None, [only]) => Ok(only.clone()),
        _ => {
            refuse!(Setting::Language => "the parent knows {}; name the text's language", known.join(", "))
        }
    }
}

/// Applies each `train.KEY=VALUE` to every member, whose own table would otherwise override it.
pub(super) fn overrides(typed: &[String], members: &[ParentMember]) -> Result<Vec<String>> {
    if let Some(other) = typed.iter().find(|change| !change.trim_start().starts_with("train.")) {
        refuse!(Setting::Override =>
            "{other}: only the training can be changed here, as in train.learning_rate=1e-4");
    }
    let pairs = typed.iter().cartesian_product(members);
    Ok(pairs
        .map(|(change, member)| format!("member.{}.{}", json!(member.name), change.trim_start()))
        .collect())
}

/// Writes an ensemble of the `members` to train and an experiment for it into `work`, and returns the
/// experiment's path.
pub(super) fn write_specs(
    settings: &FineTuning,
    parent: &EnsembleSpec,
    members: &[ParentMember],
    text: &UserText,
    words: u64,
    work: &Path,
) -> Result<PathBuf> {
    let saved: Value = toml::from_str(&parent.to_toml(work)?).map_err(Error::other)?;
    let table = |member: &ParentMember| {
        let TrainingRecord { derivation, recipe, class_weights, .. } = &member.training;
        let keys = &saved["member"][member.index];
        let has_weights = *class_weights != ClassWeights::Listed([].into());
        let mut table = json!({
            "name": member.name,
            "base": keys["checkpoint"],
            "revision": keys["revision"],
            "subtasks": recipe.subtasks,
            "class_weights": has_weights.then_some(class_weights),
            "train": member.train_keys(parent, text, words),
        });
        extend(&mut table, json!(derivation));
        table
    };
    let tables: Vec<_> = members.iter().map(table).collect();
    write_toml(
        &work.join(EnsembleSpec::FILE),
        json!({ "marks": saved["marks"], "member": tables }),
    )?;
    let corpus =
        json!({ "path": "corpus", "splits": [], "unlabelled_marks": text.unlabelled_marks });
    let path = work.join("experiment.toml");
    write_toml(
        &path,
        json!({ "ensemble": EnsembleSpec::FILE, "seed": settings.seed, "corpus": corpus }),
    )?;
    Ok(path)
}

fn extend(table: &mut Value, more: Value) {
    if let (Value::Object(table), Value::Object(more)) = (table, more) {
        table.extend(more);
    }
}

/// A key whose value is null is left out.
fn write_toml(path: &Path, mut table: Value) -> Result<()> {
    fn drop_nulls(value: &mut Value) {
        match value {
            Value::Object(table) => {
                table.retain(|_, value| !value.is_null());
                table.values_mut().for_each(drop_nulls);
            }
            Value::Array(list) => list.iter_mut().for_each(drop_nulls),
            _ => {}
        }
    }
    drop_nulls(&mut table);
    disk::write(path, toml::to_string(&table).map_err(|e| Error::writing(path, e))?)
}

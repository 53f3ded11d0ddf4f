//! An ensemble's spec: who votes, and how.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{
    file::{SpecFile, VERSION},
    marks::MarkKeys,
    member::MemberSpec,
    member_keys::MemberKeys,
    overrides::Override,
    recipe::TrainKeys,
    vote::VoteSpec,
    window::WindowSpec,
};
use crate::{
    built_in, disk,
    error::{Error, Result},
    refuse,
    text::MarkSet,
};

const MAX_MEMBERS: usize = 64;

/// A checked ensemble spec: its marks, its members and its voting rule.
#[derive(Debug, Clone, Serialize)]
pub struct EnsembleSpec {
    pub marks: MarkSet,
    /// Whether the CPU predicts in int8 unless the user names a precision.
    pub int8: bool,
    pub vote: VoteSpec,
    pub members: Vec<MemberSpec>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct EnsembleKeys {
    version: Option<u32>,
    marks: Option<Vec<MarkKeys>>,
    int8: Option<bool>,
    #[serde(default)]
    vote: VoteSpec,
    window: Option<WindowSpec>,
    #[serde(default)]
    member: Vec<MemberKeys>,
}

impl EnsembleSpec {
    /// Reads a spec by its path, or by its built-in name.
    pub fn load(path: &Path) -> Result<Self> {
        if path.is_dir() && !built_in::is_ensemble(path) {
            refuse!("{} is a folder; name the ensemble.toml in it", path.display());
        } else if !path.exists() && !built_in::is_ensemble(path) {
            return Err(Error::not_found(format!(
                "there is no {}; name an ensemble's spec, or a built-in one: {}",
                path.display(),
                built_in::ensembles().join(", ")
            )));
        }
        Self::load_for_experiment(path, &TrainKeys::default(), Vec::new())
    }

    pub(super) fn member_names(path: &Path) -> Result<Vec<String>> {
        let keys: EnsembleKeys = SpecFile::read(path, Vec::new())?.parse()?;
        Ok(keys.member.into_iter().map(|member| member.name).collect())
    }

    pub(super) fn load_for_experiment(
        path: &Path,
        train: &TrainKeys,
        overrides: Vec<Override>,
    ) -> Result<Self> {
        let source = SpecFile::read(path, overrides)?;
        let mut keys: EnsembleKeys = source.parse()?;
        let marks = MarkKeys::check(keys.marks).map_err(|e| source.error("marks", e))?;
        if keys.vote.label_weights == VoteSpec::default().label_weights {
            keys.vote.label_weights.retain(|symbol, _| marks.find(symbol).is_some());
        }
        keys.vote.check(&marks, &source)?;
        if !(1..=MAX_MEMBERS).contains(&keys.member.len()) {
            return Err(source.error(
                "member",
                format!("an ensemble needs 1 to {MAX_MEMBERS} [[member]] tables"),
            ));
        }
        let mut members: Vec<MemberSpec> = Vec::new();
        for member in keys.member {
            let member = member.check(keys.window.unwrap_or_default(), train, &marks, &source)?;
            // Some file systems ignore case, and names become folders.
            if members.iter().any(|other| other.name.to_lowercase() == member.name.to_lowercase()) {
                let key = format!("member.{}.name", member.name);
                return Err(source.error(&key, "two members have this name; rename one"));
            }
            members.push(member);
        }
        if members.iter().all(MemberSpec::is_timing) {
            let remedy =
                "a timing member only adjusts the others' vote; add one that reads the text";
            return Err(source.error("member", remedy));
        }
        Ok(Self { marks, int8: keys.int8.unwrap_or(false), vote: keys.vote, members })
    }

    /// Writes an ensemble whose members need no training, with its paths relative to `path`.
    pub fn save(&self, path: &Path) -> Result<()> {
        disk::write(path, self.to_toml(path.parent().unwrap_or(Path::new("")))?)
    }

    /// The TOML that [`Self::save`] writes, with paths relative to `folder`.
    pub fn to_toml(&self, folder: &Path) -> Result<String> {
        let keys = EnsembleKeys {
            version: Some(VERSION),
            marks: MarkKeys::of(&self.marks),
            int8: self.int8.then_some(true),
            vote: self.vote.clone(),
            window: None,
            member: self
                .members
                .iter()
                .map(|member| MemberKeys::of_trained(member, folder))
                .collect(),
        };
        toml::to_string(&keys).map_err(|e| Error::writing(folder, e))
    }
}

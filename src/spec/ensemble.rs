//! An ensemble's spec: who votes, and how.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{
    member::{MemberKeys, MemberSpec},
    overrides::Override,
    recipe::TrainKeys,
    source::{Source, VERSION},
    vote::VoteSpec,
    window::WindowSpec,
};
use crate::{
    built_in, disk,
    error::{Error, Result, refuse},
    text::MarkSet,
};

const MAX_MEMBERS: usize = 64;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct EnsembleSpec {
    pub marks: MarkSet,
    pub vote: VoteSpec,
    pub members: Vec<MemberSpec>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct EnsembleKeys {
    version: Option<u32>,
    #[serde(default)]
    vote: VoteSpec,
    window: Option<WindowSpec>,
    #[serde(default)]
    member: Vec<MemberKeys>,
}

impl EnsembleSpec {
    /// Reads a spec by its path, or by its built-in name.
    pub(crate) fn load(path: &Path) -> Result<Self> {
        if path.is_dir() && !built_in::is_ensemble(path) {
            refuse!("{} is a folder; name the ensemble.toml in it", path.display());
        } else if !path.exists() && !built_in::is_ensemble(path) {
            refuse!(
                "there is no {}; name an ensemble's spec, or a built-in one: {}",
                path.display(),
                built_in::ensembles().join(", ")
            );
        }
        Self::load_for_experiment(path, &TrainKeys::default(), Vec::new())
    }

    pub(super) fn member_names(path: &Path) -> Result<Vec<String>> {
        let keys: EnsembleKeys = Source::read(path, Vec::new())?.parse()?;
        Ok(keys.member.into_iter().map(|member| member.name).collect())
    }

    pub(super) fn load_for_experiment(
        path: &Path,
        train: &TrainKeys,
        overrides: Vec<Override>,
    ) -> Result<Self> {
        let source = Source::read(path, overrides)?;
        let keys: EnsembleKeys = source.parse()?;
        let marks = MarkSet::default();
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
        Ok(Self { marks, vote: keys.vote, members })
    }

    /// Writes an ensemble whose members need no training, with its paths relative to `path`.
    pub(crate) fn save(&self, path: &Path) -> Result<()> {
        disk::write(path, self.to_toml(path.parent().unwrap_or(Path::new("")))?)
    }

    /// The text of such an ensemble, for a file in `folder`.
    pub(crate) fn to_toml(&self, folder: &Path) -> Result<String> {
        let keys = EnsembleKeys {
            version: Some(VERSION),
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

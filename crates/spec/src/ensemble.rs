//! An ensemble's spec: who votes, and how.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use virgule_core::{
    built_in, disk,
    error::{Error, Result},
    refuse,
    vote::Vote,
    vote::VoteSpec,
};
use virgule_text::MarkSet;

use super::{
    file::{SpecFile, VERSION, nearest},
    idle_keys::IdleKeys,
    marks::MarkKeys,
    member::{MemberOrigin, MemberSpec},
    member_keys::MemberKeys,
    overrides::Override,
    recipe::TrainKeys,
    vote::check_vote,
    window::WindowSpec,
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
    #[serde(skip)]
    pub idle_keys: IdleKeys,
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
    /// The vote of all the members. `counts` says how often each label occurs in training.
    pub fn build_vote(&self, counts: Option<&[u64]>) -> Result<Vote> {
        let members = self.members.iter().map(|member| (member.name.as_str(), member.weight));
        let vote = Vote::new(&self.vote, &self.marks, members, counts)?;
        Ok(vote.with_timing(self.members.iter().map(MemberSpec::is_timing)))
    }

    /// The name of the spec in a run's folder and in a packed folder.
    pub const FILE: &str = "ensemble.toml";

    /// Reads a spec by its path, by the folder that holds it, or by its built-in name.
    pub fn load(path: &Path) -> Result<Self> {
        let path = &Self::find(path)?;
        if !path.exists() && !built_in::is_ensemble(path) {
            let names = built_in::ensembles();
            let guess = match nearest(&path.to_string_lossy(), &names) {
                Some(name) => format!("did you mean `{name}`? Otherwise "),
                None => String::new(),
            };
            return Err(Error::not_found(format!(
                "there is no {}; {guess}name an ensemble's spec, or a built-in one: {}",
                path.display(),
                names.join(", ")
            )));
        }
        Self::load_for_experiment(path, &TrainKeys::default(), None, Vec::new())
    }

    /// The spec that `name` stands for. A run with an ensemble for each language has those one folder
    /// down, and stands for its ensemble only if it has just one.
    pub(super) fn find(name: &Path) -> Result<PathBuf> {
        if !name.is_dir() || built_in::is_ensemble(name) {
            return Ok(name.into());
        }
        let has_spec = |folder: &Path| folder.join(Self::FILE).is_file();
        if has_spec(name) {
            return Ok(name.join(Self::FILE));
        }
        let inside = fs::read_dir(name).map_err(|e| Error::reading(name, e))?.flatten();
        let is_run = name.join("steps").is_dir();
        let mut inside: Vec<_> = inside.map(|own| own.path()).filter(|own| has_spec(own)).collect();
        inside.sort();
        let listed: Vec<_> = inside.iter().map(|own| own.display().to_string()).collect();
        let (folder, file) = (name.display(), Self::FILE);
        match &inside[..] {
            [only] if is_run => Ok(only.join(file)),
            [] if is_run => refuse!("{folder} has no {file} yet; run it again to finish it"),
            [] => refuse!("{folder} has no {file}; name a run's folder, a packed folder or a spec"),
            _ => refuse!("{folder} has no {file} of its own; name one of {}", listed.join(", ")),
        }
    }

    pub(super) fn member_names(path: &Path) -> Result<Vec<String>> {
        let keys: EnsembleKeys = SpecFile::read(path, Vec::new())?.parse()?;
        Ok(keys.member.into_iter().map(|member| member.name).collect())
    }

    /// A spec that lists no marks takes `corpus_marks`, if there are any.
    pub(super) fn load_for_experiment(
        path: &Path,
        train: &TrainKeys,
        corpus_marks: Option<&MarkSet>,
        overrides: Vec<Override>,
    ) -> Result<Self> {
        let source = SpecFile::read(path, overrides)?;
        let mut keys: EnsembleKeys = source.parse()?;
        let marks = match (keys.marks, corpus_marks) {
            // A member that is trained already was given the task's marks.
            (None, Some(own)) if keys.member.iter().any(MemberKeys::is_trained) => {
                MarkSet::default().joined(own)?
            }
            (None, Some(own)) => own.clone(),
            (listed, _) => MarkKeys::check(listed).map_err(|e| source.error("marks", e))?,
        };
        if keys.vote.label_weights == VoteSpec::default().label_weights {
            keys.vote.label_weights.retain(|symbol, _| marks.find(symbol).is_some());
        }
        check_vote(&keys.vote, &marks, &source)?;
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
        let (int8, idle_keys) = (keys.int8.unwrap_or(false), IdleKeys::default());
        let spec = Self { marks, int8, vote: keys.vote, members, idle_keys };
        Ok(Self { idle_keys: IdleKeys::of_ensemble(&spec, &source)?, ..spec })
    }

    /// Writes an ensemble whose members need no training, with its paths relative to `path`.
    pub fn save(&self, path: &Path) -> Result<()> {
        disk::write(path, self.to_toml(path.parent().unwrap_or(Path::new("")))?)
    }

    /// The TOML that [`Self::save`] writes, with paths relative to `folder`.
    pub fn to_toml(&self, folder: &Path) -> Result<String> {
        let mut members = self.members.clone();
        // These would have no effect, and so would get a warning each time that the spec is read.
        if let [only] = &mut members[..] {
            only.weight = 1.;
        }
        let is_files = |own: &&mut MemberSpec| matches!(own.origin, MemberOrigin::Predictions(_));
        members.iter_mut().filter(is_files).for_each(|own| own.window = WindowSpec::default());
        let keys = EnsembleKeys {
            version: Some(VERSION),
            marks: MarkKeys::of(&self.marks),
            int8: self.int8.then_some(true),
            vote: self.vote.clone(),
            window: None,
            member: members.iter().map(|member| MemberKeys::of_trained(member, folder)).collect(),
        };
        toml::to_string(&keys).map_err(|e| Error::writing(folder, e))
    }
}

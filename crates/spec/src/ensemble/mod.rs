//! An ensemble's spec: who votes, and how.

mod speed;

use std::path::Path;

use serde::{Deserialize, Serialize};
use virgule_core::{
    built_in::BuiltIns,
    disk,
    error::{Error, Result},
    vote::{Vote, VoteSpec},
};
use virgule_text::MarkSet;

use self::speed::SpeedSettings;
use super::{
    file::{SpecFile, VERSION, nearest},
    idle_keys::IdleKeys,
    locate::{FILE, find_ensemble},
    marks::MarkKeys,
    member::{MemberOrigin, MemberSpec},
    member_keys::MemberKeys,
    recipe::TrainKeys,
    vote::{check_cascade, check_vote},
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
pub(super) struct EnsembleKeys {
    version: Option<u32>,
    marks: Option<Vec<MarkKeys>>,
    pub int8: Option<bool>,
    #[serde(default)]
    vote: VoteSpec,
    pub window: Option<WindowSpec>,
    #[serde(default)]
    pub member: Vec<MemberKeys>,
}

impl EnsembleSpec {
    /// The vote of all the members. `counts` says how often each label occurs in training.
    pub fn build_vote(&self, counts: Option<&[u64]>) -> Result<Vote> {
        let members = self.members.iter().map(|member| (member.name.as_str(), member.weight));
        let vote = Vote::new(&self.vote, &self.marks, members, counts)?;
        Ok(vote.with_timing(self.members.iter().map(MemberSpec::is_timing)))
    }

    /// The name of the spec in a run's folder and in a packed folder.
    pub const FILE: &str = FILE;

    /// Reads a spec by its path, by the folder that holds it, or by its built-in name.
    pub fn load(path: &Path, built_ins: BuiltIns) -> Result<Self> {
        let path = &find_ensemble(path, built_ins)?;
        if !path.exists() && !built_ins.has(path) {
            let names = built_ins.names();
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
        Self::read(&SpecFile::read(path, Vec::new(), built_ins)?, &TrainKeys::default(), None)
    }

    /// A spec that lists no marks takes `corpus_marks`, if there are any.
    pub(super) fn read(
        source: &SpecFile,
        train: &TrainKeys,
        corpus_marks: Option<&MarkSet>,
    ) -> Result<Self> {
        let mut keys: EnsembleKeys = source.parse()?;
        let marks = match (keys.marks, corpus_marks) {
            // A member that is trained already was given the task's marks.
            (None, Some(marks)) if keys.member.iter().any(MemberKeys::is_trained) => {
                MarkSet::default().joined(marks)?
            }
            (None, Some(marks)) => marks.clone(),
            (listed, _) => MarkKeys::check(listed).map_err(|e| source.error("marks", e))?,
        };
        if keys.vote.label_weights == VoteSpec::default().label_weights {
            keys.vote.label_weights.retain(|symbol, _| marks.find(symbol).is_some());
        }
        check_vote(&keys.vote, &marks, source)?;
        let remedy = format!("an ensemble needs 1 to {MAX_MEMBERS} [[member]] tables");
        source.require((1..=MAX_MEMBERS).contains(&keys.member.len()), "member", remedy)?;
        let mut members: Vec<MemberSpec> = Vec::new();
        // For each encoder, whether it goes on from an ensemble that predicts in int8.
        let mut were_int8 = Vec::new();
        for member in keys.member {
            let names_merging = member.merge_adapters.is_some();
            let mut member =
                member.check(keys.window.unwrap_or_default(), train, &marks, source)?;
            let speed = SpeedSettings::of_base(&member, source);
            if let Some(speed) = &speed {
                speed.apply(&mut member, names_merging);
            }
            if member.is_encoder() {
                were_int8.push(speed.is_some_and(|speed| speed.int8));
            }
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
        check_cascade(&keys.vote, &members, source)?;
        let int8 = keys.int8.unwrap_or(!were_int8.is_empty() && !were_int8.contains(&false));
        let idle_keys = IdleKeys::of_ensemble(&members, &keys.vote, int8, source)?;
        Ok(Self { marks, int8, vote: keys.vote, members, idle_keys })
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
        for member in &mut members {
            if matches!(member.origin, MemberOrigin::Predictions(_)) {
                member.window = WindowSpec::default();
            }
        }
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

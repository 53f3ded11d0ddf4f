//! The trained ensembles that are compiled into the program.
//!
//! Only the top package holds their weights, and it hands them down as [`BuiltIns`]. Their files go
//! by paths such as `built-in:en/ensemble.toml`.

use std::{
    fmt,
    hash::{Hash, Hasher},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;

use crate::error::{Error, Result};

const PREFIX: &str = "built-in:";

/// The digits of a digest that Virgule writes as a `revision`.
const REVISION_DIGITS: usize = 16;

const UPGRADE: &str = "To use the weights of an earlier release, run `virgule pack` with that \
                       release, and name the packed folder";

/// Version 0.1.0 named these members after their folders.
const RENAMED: [(&str, &str); 3] = [
    ("built-in:en/speech", "built-in:en/modernbert"),
    ("built-in:en-fast/speech", "built-in:en-fast/distilroberta"),
    ("built-in:multilingual/dialogue", "built-in:multilingual/xlm-roberta"),
];

/// The weights that each name meant in version 0.1.0, whose runs stored only the name.
const FIRST_REVISIONS: [(&str, &str); 10] = [
    ("built-in:en/longformer", "97fec98c5ce36097"),
    ("built-in:en/modernbert", "406f26244b17f837"),
    ("built-in:en/roberta-weighted", "84576b1c2d428ecb"),
    ("built-in:en/speech", "bb19d08efbb22a30"),
    ("built-in:en-best/modernbert-large", "4e9348e402cfa1e0"),
    ("built-in:en-fast/distilroberta", "ac87edb20c499b15"),
    ("built-in:en-fast/speech", "511214ae34b2acb9"),
    ("built-in:en-fast/timing", "680bbe8f8473c1b8"),
    ("built-in:multilingual/dialogue", "16bb73f845974422"),
    ("built-in:multilingual/xlm-roberta", "5958213d90252ecf"),
];

pub struct BuiltIn {
    pub name: &'static str,
    /// The codes of the languages that all its members were trained on.
    pub languages: &'static [&'static str],
    /// Each file's path within the ensemble, and its contents.
    pub files: &'static [(&'static str, &'static [u8])],
}

/// All the built-in ensembles of a program.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct BuiltIns(pub &'static [BuiltIn]);

/// `built-in:ENSEMBLE/MEMBER`, which is that member of today's ensemble. It is looked up only when
/// its weights are needed, so a spec that names a retired one can still be read.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct BuiltInMember {
    pub name: String,
    /// The start of the digest that its weights must have.
    pub revision: Option<String>,
    /// The revision that the name, as it was written, meant in version 0.1.0.
    first_revision: Option<&'static str>,
    built_ins: BuiltIns,
}

impl BuiltIns {
    /// For reading a spec whose weights are not needed.
    pub const NONE: Self = Self(&[]);

    pub fn names(self) -> Vec<&'static str> {
        self.0.iter().map(|ensemble| ensemble.name).collect()
    }

    /// Whether `name` means a built-in ensemble. It does even if there is a file of that name, which
    /// `./NAME` reaches.
    pub fn has(self, name: &Path) -> bool {
        self.0.iter().any(|ensemble| name.as_os_str() == ensemble.name)
    }

    pub fn spec_path(self, name: &Path) -> PathBuf {
        match self.has(name) {
            true => format!("{PREFIX}{}/ensemble.toml", name.display()).into(),
            false => name.into(),
        }
    }

    /// The contents of a built-in file, or `None` if `path` names no such file.
    pub fn file(self, path: &Path) -> Option<&'static [u8]> {
        let path = normal_path(path)?;
        let (name, inside) = path[PREFIX.len()..].split_once('/')?;
        let ensemble = self.0.iter().find(|ensemble| ensemble.name == name)?;
        ensemble.files.iter().find(|(path, _)| *path == inside).map(|&(_, bytes)| bytes)
    }

    /// The member that `name` means. It must be a [`normal_path`].
    pub fn member(self, name: &str, revision: Option<&str>) -> BuiltInMember {
        BuiltInMember {
            name: look_up(&RENAMED, name).unwrap_or(name).into(),
            revision: revision.map(Into::into),
            first_revision: look_up(&FIRST_REVISIONS, name),
            built_ins: self,
        }
    }

    /// Like [`Self::member`], for a name that a run stored. It means the weights that the run used.
    pub fn member_of_run(self, name: &str, revision: Option<&str>) -> BuiltInMember {
        self.member(name, revision).as_at_first()
    }

    /// The name of each member, and its `checkpoint` as its ensemble's spec has it.
    fn checkpoints(self) -> Vec<(String, String)> {
        #[derive(Deserialize)]
        struct Spec {
            member: Vec<Member>,
        }
        #[derive(Deserialize)]
        struct Member {
            name: String,
            checkpoint: String,
        }
        let mut checkpoints = Vec::new();
        for ensemble in self.names() {
            let text = self.file(&self.spec_path(Path::new(ensemble))).unwrap_or_default();
            let spec: Spec = toml::from_slice(text).expect("a built-in's spec is valid");
            for member in spec.member {
                checkpoints
                    .push((format!("{PREFIX}{ensemble}/{}", member.name), member.checkpoint));
            }
        }
        checkpoints
    }
}

impl BuiltInMember {
    /// The folder of its files among the [`BuiltIns`]. Refuses weights other than its `revision`.
    pub(crate) fn folder(&self) -> Result<(BuiltIns, PathBuf)> {
        let name = &self.name;
        let Some((folder, metadata)) = self.find() else {
            let known: Vec<_> =
                self.built_ins.checkpoints().into_iter().map(|(name, _)| name).collect();
            let known = known.join(", ");
            return Err(Error::not_found(format!("there is no {name}, only [{known}]. {UPGRADE}")));
        };
        if let Some(revision) = &self.revision
            && let digest = digest(metadata)
            && !digest.starts_with(revision)
        {
            return Err(Error::not_found(format!(
                "{name} is needed at revision {revision}, but this release holds {}. {UPGRADE}",
                &digest[..REVISION_DIGITS]
            )));
        }
        Ok((self.built_ins, folder))
    }

    /// The weights that version 0.1.0 took it for, unless it names its revision.
    pub fn as_at_first(self) -> Self {
        Self { revision: self.revision.or(self.first_revision.map(Into::into)), ..self }
    }

    /// The revision that it asks for, or else the one that this program holds.
    pub fn pinned_revision(&self) -> Option<String> {
        self.revision.clone().or_else(|| Some(digest(self.find()?.1)[..REVISION_DIGITS].into()))
    }

    /// Refuses to stand in silence for the other weights that a run has `recorded` under its name.
    pub fn check_same_as(&self, recorded: &Self) -> Result<()> {
        if self.name == recorded.name && self.revision.is_none() {
            Self { revision: recorded.revision.clone(), ..self.clone() }.folder()?;
        }
        Ok(())
    }

    /// Its folder and its `member.json`. An ensemble may borrow a member from another.
    fn find(&self) -> Option<(PathBuf, &'static [u8])> {
        let in_folder = |folder: &str| {
            let metadata = self.built_ins.file(&Path::new(folder).join("member.json"))?;
            Some((folder.into(), metadata))
        };
        in_folder(&self.name).or_else(|| {
            let checkpoints = self.built_ins.checkpoints();
            in_folder(&checkpoints.iter().find(|(name, _)| *name == self.name)?.1)
        })
    }
}

/// A record says which weights were meant, even if the spec did not.
impl Serialize for BuiltInMember {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json!({ "built_in": self.name, "revision": self.pinned_revision() }).serialize(serializer)
    }
}

/// The `weights_digest` in a `member.json`. A timing member's weights are that file itself.
fn digest(metadata: &[u8]) -> String {
    #[derive(Deserialize)]
    struct Metadata {
        weights_digest: String,
    }
    match serde_json::from_slice(metadata) {
        Ok(Metadata { weights_digest }) => weights_digest,
        Err(_) => blake3::hash(metadata).to_string(),
    }
}

fn look_up(table: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    table.iter().find(|(key, _)| *key == name).map(|&(_, value)| value)
}

/// The normal form of a path among the built-in files, or `None` for a path on disk.
pub fn normal_path(path: &Path) -> Option<String> {
    let inside = path.to_str()?.strip_prefix(PREFIX)?;
    let parts: Vec<_> =
        inside.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    Some(format!("{PREFIX}{}", parts.join("/")))
}

// An ensemble is known by its name, since its files are megabytes.
impl PartialEq for BuiltIn {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for BuiltIn {}

impl Hash for BuiltIn {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Debug for BuiltIn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RETRAINED: BuiltIns = BuiltIns(&[
        BuiltIn {
            name: "en",
            languages: &[],
            files: &[
                (
                    "ensemble.toml",
                    b"member = [{ name = 'modernbert', checkpoint = './modernbert' }]",
                ),
                ("modernbert/member.json", br#"{ "weights_digest": "0123456789abcdef00" }"#),
            ],
        },
        BuiltIn {
            name: "large",
            languages: &[],
            files: &[(
                "ensemble.toml",
                b"member = [{ name = 'lent', checkpoint = 'built-in:en/modernbert' }]",
            )],
        },
    ]);

    #[test]
    fn a_name_means_the_member_of_today_unless_a_revision_or_a_run_says_otherwise() {
        for name in ["built-in:en/modernbert", "built-in:en/speech", "built-in:large/lent"] {
            let member = RETRAINED.member(name, None);
            assert_eq!(member.folder().unwrap().1, Path::new("built-in:en/modernbert"));
            assert_eq!(json!(member)["revision"], "0123456789abcdef");
            assert!(RETRAINED.member(name, Some("01234567")).folder().is_ok());
            let refusal = RETRAINED.member(name, Some("76543210")).folder().unwrap_err();
            assert!(refusal.to_string().contains("holds 0123456789abcdef"), "{refusal}");
        }
        let recorded = RETRAINED.member_of_run("built-in:en/speech", None);
        assert!(recorded.folder().unwrap_err().to_string().contains("bb19d08efbb22a30"));
        assert!(RETRAINED.member("built-in:en/modernbert", None).check_same_as(&recorded).is_err());
        let deliberate = RETRAINED.member("built-in:en/modernbert", Some("01234567"));
        assert!(deliberate.check_same_as(&recorded).is_ok());
        let retired = RETRAINED.member("built-in:en/longformer", None).folder().unwrap_err();
        assert!(retired.to_string().contains("[built-in:en/modernbert, built-in:large/lent]"));
    }
}

//! The trained ensembles that are compiled into the program. Their files go by paths such as
//! `built-in:en/ensemble.toml`.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use serde::Deserialize;

use crate::text::Language;

const PREFIX: &str = "built-in:";

/// Each file's path within its ensemble, and its contents.
type Files = &'static [(&'static str, &'static [u8])];

/// Each ensemble's name, and the files of each crate that holds a part of it.
static ENSEMBLES: [(&str, &[Files]); 3] = [
    ("en", &[virgule_en::FILES, virgule_en_retired::FILES]),
    ("en-fast", &[virgule_en_fast::FILES]),
    ("multilingual", &[virgule_multilingual::FILES]),
];

/// The names of the built-in ensembles.
pub fn ensembles() -> Vec<&'static str> {
    ENSEMBLES.iter().map(|&(name, _)| name).collect()
}

/// Whether `name` means a built-in ensemble. It does even if there is a file of that name, which
/// `./NAME` reaches.
pub fn is_ensemble(name: &Path) -> bool {
    ensembles().contains(&name.to_str().unwrap_or_default())
}

/// The path of an ensemble's spec, given either that path or a built-in name.
pub fn spec_path(name: &Path) -> PathBuf {
    match is_ensemble(name) {
        true => format!("{PREFIX}{}/ensemble.toml", name.display()).into(),
        false => name.into(),
    }
}

/// The best ensemble for a language, given by its code. `None` means English.
pub fn for_language(code: Option<&str>) -> &'static str {
    if code.is_none_or(|code| code == "en") { "en" } else { "multilingual" }
}

/// The languages that the built-in members were trained on.
pub fn languages() -> &'static BTreeSet<Language> {
    #[derive(Deserialize)]
    struct Member {
        #[serde(default)]
        languages: Vec<String>,
    }
    static LANGUAGES: LazyLock<BTreeSet<Language>> = LazyLock::new(|| {
        let files = ENSEMBLES.iter().flat_map(|(_, files)| *files);
        let members = files.copied().flatten().filter(|(path, _)| path.ends_with("/member.json"));
        let members = members.filter_map(|(_, json)| serde_json::from_slice::<Member>(json).ok());
        members.flat_map(|member| member.languages).map(|name| Language::new(&name)).collect()
    });
    &LANGUAGES
}

/// The paths of all the built-in members' checkpoints.
pub fn checkpoints() -> Vec<String> {
    let members = |&(ensemble, crates): &(&'static str, &'static [Files])| {
        let folders = crates
            .iter()
            .copied()
            .flatten()
            .filter_map(|(path, _)| path.strip_suffix("/member.json"));
        folders.map(move |folder| format!("{PREFIX}{ensemble}/{folder}"))
    };
    ENSEMBLES.iter().flat_map(members).collect()
}

/// The normal form of a path among the built-in files, or `None` for a path on disk.
pub fn normal_path(path: &Path) -> Option<String> {
    let inside = path.to_str()?.strip_prefix(PREFIX)?;
    let parts: Vec<_> =
        inside.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    Some(format!("{PREFIX}{}", parts.join("/")))
}

/// The contents of a built-in file, or `None` if `path` names no such file.
pub fn file(path: &Path) -> Option<&'static [u8]> {
    let path = normal_path(path)?;
    let (ensemble, inside) = path[PREFIX.len()..].split_once('/')?;
    let (_, crates) = ENSEMBLES.iter().find(|(name, _)| *name == ensemble)?;
    crates.iter().copied().flatten().find(|(name, _)| *name == inside).map(|&(_, bytes)| bytes)
}

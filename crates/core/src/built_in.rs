//! The trained ensembles that are compiled into the program. Their files go by paths such as
//! `built-in:en/ensemble.toml`.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use serde::Deserialize;
use virgule_text::Language;

const PREFIX: &str = "built-in:";

/// Each file's path within its ensemble, and its contents.
type Files = &'static [(&'static str, &'static [u8])];

/// Each ensemble's name, and the files of each crate that holds a part of it.
static ENSEMBLES: [(&str, &[Files]); 4] = [
    ("en", &[virgule_en::FILES, virgule_en_retired::FILES]),
    ("en-best", &[virgule_en_best::FILES]),
    ("en-fast", &[virgule_en_fast::FILES]),
    ("multilingual", &[virgule_multilingual::FILES]),
];

/// Each built-in file's ensemble, its path within that, and its contents.
fn files() -> impl Iterator<Item = (&'static str, &'static str, &'static [u8])> {
    ENSEMBLES.iter().flat_map(|&(ensemble, crates)| {
        crates.iter().copied().flatten().map(move |&(path, bytes)| (ensemble, path, bytes))
    })
}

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

/// The default ensemble for a language, given by its code. `None` means English.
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
        let members = files().filter(|(_, path, _)| path.ends_with("/member.json"));
        let members = members.filter_map(|(.., json)| serde_json::from_slice::<Member>(json).ok());
        members.flat_map(|member| member.languages).map(|name| Language::new(&name)).collect()
    });
    &LANGUAGES
}

/// The paths of all the built-in members' checkpoints.
pub fn checkpoints() -> Vec<String> {
    let folder = |(ensemble, path, _): (_, &str, _)| {
        Some(format!("{PREFIX}{ensemble}/{}", path.strip_suffix("/member.json")?))
    };
    files().filter_map(folder).collect()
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
    let wanted = path[PREFIX.len()..].split_once('/')?;
    files().find(|&(ensemble, inside, _)| (ensemble, inside) == wanted).map(|(.., bytes)| bytes)
}

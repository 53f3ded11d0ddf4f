//! The trained ensembles that the program carries. Their files go by paths such as
//! `built-in:en/ensemble.toml`.

use std::path::{Path, PathBuf};

use crate::{
    error::{Result, refuse},
    progress::note,
};

const PREFIX: &str = "built-in:";

/// The files under `checkpoints/`, by their paths there.
static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/built_in.rs"));

/// The names that `build.rs` knows, with spaces between them.
const NAMES: &str = env!("VIRGULE_BUILT_IN");

/// Whether `name` means a built-in ensemble. It does so even beside a file of that name, which
/// `./NAME` reaches.
pub(crate) fn is_ensemble(name: &Path) -> bool {
    NAMES.split(' ').any(|known| name.as_os_str() == known)
}

/// The path of the spec of an ensemble that is named by its path or is built in.
pub(crate) fn spec_path(name: &Path) -> Result<PathBuf> {
    if !is_ensemble(name) {
        return Ok(name.into());
    }
    let name = name.display();
    let path = PathBuf::from(format!("{PREFIX}{name}/ensemble.toml"));
    if file(&path).is_none() {
        refuse!(
            "this build lacks `{name}`, which is too large for the crate registry; install \
             Virgule from its repository or a release archive, or name that one's \
             checkpoints/{name}/ensemble.toml"
        );
    }
    Ok(path)
}

/// The best ensemble that this build has for a language, given by its code. None means English.
pub(crate) fn for_language(code: Option<&str>) -> PathBuf {
    let best = Path::new(if code.is_none_or(|code| code == "en") { "en" } else { "multilingual" });
    match spec_path(best) {
        Err(absent) if best != "en" => {
            note(format!("warning: {absent}"));
            "en".into()
        }
        _ => best.into(),
    }
}

/// The names of the ensembles that this build has.
pub(crate) fn ensembles() -> Vec<&'static str> {
    NAMES.split(' ').filter(|name| spec_path(Path::new(name)).is_ok()).collect()
}

/// The paths of their members' checkpoints.
pub(crate) fn checkpoints() -> Vec<String> {
    let folders = FILES.iter().filter_map(|(path, _)| path.strip_suffix("/member.json"));
    folders.map(|folder| format!("{PREFIX}{folder}")).collect()
}

/// A path among the built-in files in its one spelling, or None for a path on disk.
pub(crate) fn spelling(path: &Path) -> Option<String> {
    let inside = path.to_str()?.strip_prefix(PREFIX)?;
    let parts: Vec<_> =
        inside.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    Some(format!("{PREFIX}{}", parts.join("/")))
}

pub(crate) fn file(path: &Path) -> Option<&'static [u8]> {
    let path = spelling(path)?;
    FILES.iter().find(|(name, _)| *name == &path[PREFIX.len()..]).map(|&(_, bytes)| bytes)
}

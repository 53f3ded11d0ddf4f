//! The file that a sweep writes its winner to. It replaces such a file, and no other.

use std::{fs, path::Path};

use virgule_core::{disk, error::Result, refuse};
use virgule_spec::EnsembleSpec;

/// Refuses a `path` that exists, unless it is an earlier winner that has not been changed since.
pub fn check_winner_file(path: &Path) -> Result<()> {
    let is_winner =
        |text: String| text.split_once('\n').is_some_and(|(first, spec)| first == heading(spec));
    if path.exists() && !(path.is_file() && fs::read_to_string(path).is_ok_and(is_winner)) {
        refuse!(
            "{} exists, and may have been written or changed by hand; name a new file",
            path.display()
        );
    }
    Ok(())
}

pub fn write_winner(winner: &EnsembleSpec, path: &Path) -> Result<()> {
    check_winner_file(path)?;
    let spec = winner.to_toml(path.parent().unwrap_or(Path::new("")))?;
    disk::write(path, format!("{}\n{spec}", heading(&spec)))
}

fn heading(spec: &str) -> String {
    let digest = &blake3::hash(spec.as_bytes()).to_hex()[..16];
    format!("# A sweep's winner ({digest}). Another sweep may replace it until it is edited.")
}

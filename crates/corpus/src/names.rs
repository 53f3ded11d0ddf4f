//! The names of files in a folder or a zip.

use std::path::{Path, PathBuf};

pub(super) fn has_extension(name: &str, extension: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, found)| found.eq_ignore_ascii_case(extension))
}

/// The name that a file has once it is unpacked.
pub(super) fn without_gzip(path: &Path) -> PathBuf {
    if has_extension(&path.to_string_lossy(), "gz") { path.with_extension("") } else { path.into() }
}

pub(super) fn file_name(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

/// The name of the file called `file` in the same folder as `name`.
pub(super) fn sibling(name: &str, file: &str) -> String {
    format!("{}{file}", &name[..name.len() - file_name(name).len()])
}

/// Whether `name` is a hidden or system file, such as `.DS_Store` or `._1.tsv`.
pub(super) fn is_hidden(name: &str) -> bool {
    (name.starts_with('.') && name != ".") || name == "__MACOSX"
}

/// `name` with its numbers padded to one width, so that they sort by value.
pub(super) fn natural_key(name: &str) -> Vec<u8> {
    let mut key = Vec::new();
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.resize(key.len() + 20usize.saturating_sub(run.len()), b'0');
        }
        key.extend(run);
    }
    key
}

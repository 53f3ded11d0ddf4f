//! Lists the files that the inputs name or hold.

use std::path::{Path, PathBuf};

use virgule_core::{
    error::{Error, Result},
    monitor::Monitor,
};
use walkdir::WalkDir;

use crate::names::{is_hidden, natural_key, without_gzip};

/// The extensions that are read from a folder or a zip. Files with no extension are read too.
const EXTENSIONS: [&str; 9] = ["txt", "text", "md", "conllu", "srt", "vtt", "ctm", "xml", "zip"];
pub(super) const TABLE_EXTENSIONS: [&str; 5] = ["parquet", "csv", "tsv", "jsonl", "ndjson"];
const SKIPPED_STEMS: [&str; 4] = ["readme", "license", "licence", "info"];

/// The number of skipped files that are reported by name.
const MAX_REPORTED: u64 = 20;

pub(super) struct InputFiles {
    pub files: Vec<PathBuf>,
    pub left_out: u64,
    monitor: Monitor,
}

impl InputFiles {
    pub(super) fn list(named: &[PathBuf], monitor: &Monitor) -> Result<Self> {
        let mut inputs = Self { files: Vec::new(), left_out: 0, monitor: monitor.clone() };
        for input in named {
            let walk = WalkDir::new(input)
                .follow_links(true)
                .sort_by_key(|entry| natural_key(&entry.file_name().to_string_lossy()))
                .into_iter()
                .filter_entry(|entry| {
                    entry.depth() == 0 || !is_hidden(&entry.file_name().to_string_lossy())
                });
            for entry in walk {
                let entry = entry.map_err(|e| {
                    let path = e.path().unwrap_or(input).to_owned();
                    Error::reading(
                        &path,
                        e.into_io_error()
                            .unwrap_or(std::io::Error::other("its links go in a circle")),
                    )
                })?;
                if !entry.file_type().is_dir()
                    && (entry.depth() == 0 || inputs.admits(entry.path()))
                {
                    inputs.files.push(entry.into_path());
                }
            }
        }
        Ok(inputs)
    }

    /// Whether a file in a folder or a zip is read. If not, it is counted.
    pub(super) fn admits(&mut self, path: &Path) -> bool {
        let is_among = |part: &std::ffi::OsStr, names: &[&str]| {
            names.iter().any(|name| part.eq_ignore_ascii_case(name))
        };
        let is_known =
            |extension| is_among(extension, &EXTENSIONS) || is_among(extension, &TABLE_EXTENSIONS);
        let unpacked = without_gzip(path);
        let is_read = unpacked.extension().is_none_or(is_known)
            && !is_among(unpacked.file_stem().unwrap_or_default(), &SKIPPED_STEMS);
        if !is_read {
            self.leave_out(path);
        }
        is_read
    }

    pub(super) fn leave_out(&mut self, path: &Path) {
        self.left_out += 1;
        if self.left_out <= MAX_REPORTED {
            self.monitor.note(format!(
                "{}: left out for its name; to read it as text, name it as an input",
                path.display()
            ));
        } else if self.left_out == MAX_REPORTED + 1 {
            self.monitor.note("More such files are only counted.");
        }
    }
}

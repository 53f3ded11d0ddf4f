//! Reads the input files, folders and zips one after another.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use virgule_core::{
    error::{Error, Result},
    monitor::{Monitor, Unit},
};
use virgule_transcript::ChunkReader;
use walkdir::WalkDir;

use super::cutting::DocumentSplitter;
use crate::{
    archive::Archive,
    names::{has_extension, is_hidden, natural_key},
    reader::{
        InputFormat,
        drops::{DropCounts, DropReason},
        tables,
    },
};

/// The extensions that are read from a folder or a zip. Files with no extension are read too.
const EXTENSIONS: [&str; 10] =
    ["txt", "text", "md", "tsv", "conllu", "srt", "vtt", "ctm", "xml", "zip"];
const SKIPPED_STEMS: [&str; 4] = ["readme", "license", "licence", "info"];

/// The number of skipped files that are reported by name.
const MAX_REPORTED: u64 = 20;

/// A longer file is read in parts of about this many words.
const PART_WORDS: usize = 100_000;

/// An input file, or a part of a long one.
pub(super) struct RawPart {
    /// The number of its file among the inputs, and its own number in that file.
    pub source: usize,
    pub number: usize,
    pub file: PathBuf,
    pub lines_before: usize,
    pub format: InputFormat,
    pub text: String,
}

pub(super) struct InputFiles {
    format: Option<InputFormat>,
    files: Vec<PathBuf>,
    left_out: u64,
    files_read: usize,
    monitor: Monitor,
}

impl InputFiles {
    pub(super) fn list(
        named: &[PathBuf],
        format: Option<InputFormat>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let mut inputs = Self {
            format,
            files: Vec::new(),
            left_out: 0,
            files_read: 0,
            monitor: monitor.clone(),
        };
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

    /// Gives each part to `take`.
    pub(super) fn read(
        mut self,
        take: &mut dyn FnMut(RawPart) -> Result<()>,
    ) -> Result<DropCounts> {
        let size = |path: &Path| path.metadata().map_or(0, |file| file.len());
        let files = std::mem::take(&mut self.files);
        let progress = self.monitor.progress(
            "preparing",
            Unit::Bytes,
            0,
            files.iter().map(|path| size(path)).sum(),
        );
        for path in files {
            if !has_extension(&path.to_string_lossy(), "zip") {
                let file = File::open(&path).map_err(|e| Error::reading(&path, e))?;
                self.read_file(&path, file, &mut |raw| {
                    progress.advance(raw.text.len() as u64, "");
                    take(raw)
                })?;
                continue;
            }
            let mut archive = Archive::open(&path)?;
            let mut names = archive.names.clone();
            names.sort_by_cached_key(|name| natural_key(name));
            for name in &names {
                if has_extension(name, "zip") {
                    self.leave_out(&path.join(name));
                } else if self.admits(&path.join(name)) {
                    self.read_file(&path.join(name), archive.entry(name)?, take)?;
                }
                progress.advance(size(&path) / names.len() as u64, "");
            }
        }
        let mut drops = DropCounts::default();
        drops.add(DropReason::OtherFile, self.left_out);
        Ok(drops)
    }

    fn read_file(
        &mut self,
        path: &Path,
        file: impl Read,
        take: &mut dyn FnMut(RawPart) -> Result<()>,
    ) -> Result<()> {
        let here = |error: Error| error.at(path.display());
        tables::check_name(path).map_err(here)?;
        let mut splitter = DocumentSplitter::new(ChunkReader::new(file)).map_err(here)?;
        let format = match self.format {
            Some(format) => format,
            None => InputFormat::detect(path, splitter.start()).map_err(here)?,
        };
        let source = self.files_read;
        self.files_read += 1;
        let mut number = 0;
        while let Some((text, lines_before)) = splitter.next(format, PART_WORDS).map_err(here)? {
            take(RawPart { source, number, file: path.into(), lines_before, format, text })?;
            number += 1;
        }
        Ok(())
    }

    fn admits(&mut self, path: &Path) -> bool {
        let is_among = |part: &std::ffi::OsStr, names: &[&str]| {
            names.iter().any(|name| part.eq_ignore_ascii_case(name))
        };
        let is_read = path.extension().is_none_or(|extension| is_among(extension, &EXTENSIONS))
            && !is_among(path.file_stem().unwrap_or_default(), &SKIPPED_STEMS);
        if !is_read {
            self.leave_out(path);
        }
        is_read
    }

    fn leave_out(&mut self, path: &Path) {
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

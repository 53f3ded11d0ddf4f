//! Zips. None is ever unpacked onto the disk: its files are read where they lie.

use std::{
    fmt::Display,
    fs::File,
    io,
    io::{BufReader, Read},
    path::{Path, PathBuf},
};

use virgule_core::error::{Error, Result};
use zip::ZipArchive;

/// The most that a zip's files may come to.
pub(super) const MAX_BYTES: u64 = 16 << 30;

pub(super) struct Archive {
    path: PathBuf,
    zip: ZipArchive<BufReader<File>>,
    /// Its files, without folders and litter.
    pub names: Vec<String>,
}

/// A file in a zip, which gives no more bytes than the zip's index says.
pub(super) struct ArchiveEntry<R> {
    inner: R,
    pub bytes_left: u64,
}

impl Archive {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|e| Error::reading(path, e))?;
        let zip = ZipArchive::new(BufReader::new(file)).map_err(|e| damaged(path, e))?;
        if zip.has_duplicate_names() {
            return Err(damaged(path, "two of its files have the same name"));
        }
        let mut archive = Self { path: path.into(), zip, names: Vec::new() };
        let mut bytes = 0u64;
        for index in 0..archive.zip.len() {
            let entry = archive.zip.by_index_raw(index).map_err(|e| damaged(path, e))?;
            let name = entry.name().map_err(|e| damaged(path, e))?;
            // Names become paths in output folders, which they must not leave.
            if name.starts_with('/')
                || name.contains(['\\', ':'])
                || name.split('/').any(|p| p == "..")
            {
                return Err(damaged(path, format!("{name:?} is not a plain relative name")));
            }
            bytes = bytes.saturating_add(entry.size());
            if bytes > MAX_BYTES {
                let problem =
                    "a zip unpacks to at most 16 GiB; unpack it yourself, and name the folder";
                return Err(Error::input(problem).at(path.display()));
            }
            if !name.ends_with('/') && !name.split('/').any(is_litter) {
                archive.names.push(name.into_owned());
            }
        }
        Ok(archive)
    }

    pub(super) fn entry(&mut self, name: &str) -> Result<ArchiveEntry<impl Read + use<'_>>> {
        let inner = self.zip.by_name(name).map_err(|e| damaged(&self.path, e))?;
        Ok(ArchiveEntry { bytes_left: inner.size(), inner })
    }
}

impl<R: Read> Read for ArchiveEntry<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        let left = self.bytes_left.checked_sub(count as u64);
        self.bytes_left = left.ok_or_else(|| io::Error::other("it is larger than its zip says"))?;
        Ok(count)
    }
}

fn damaged(path: &Path, cause: impl Display) -> Error {
    Error::input(format!("cannot read {}: {cause}; make or fetch the zip again", path.display()))
}

/// `.DS_Store`, `._1.tsv` and the like.
pub(super) fn is_litter(name: &str) -> bool {
    (name.starts_with('.') && name != ".") || name == "__MACOSX"
}

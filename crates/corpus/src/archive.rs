//! Reads the files of a zip archive in place, without unpacking them to disk.

use std::{
    fmt::Display,
    fs::File,
    io,
    io::{BufReader, Read},
    path::{Path, PathBuf},
};

use virgule_core::error::{Error, Result};
use zip::ZipArchive;

use super::names::is_hidden;

/// The limit on the total uncompressed size of a zip's files.
pub(super) const MAX_BYTES: u64 = 16 << 30;

pub(super) struct Archive {
    path: PathBuf,
    zip: ZipArchive<BufReader<File>>,
    /// The names of the zip's files, without folders and hidden files.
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
        Self::read(file, path)
    }

    /// Opens the zip that this one holds under `name`, from a temporary copy.
    pub(super) fn open_inner(&mut self, name: &str) -> Result<Self> {
        let path = self.path.join(name);
        let mut entry = self.entry(name)?;
        let copy =
            tempfile::tempfile().and_then(|mut copy| io::copy(&mut entry, &mut copy).map(|_| copy));
        Self::read(copy.map_err(|e| Error::reading(&path, e))?, &path)
    }

    /// The checksum of a file's contents, as the zip's index has it.
    pub(super) fn checksum(&mut self, name: &str) -> Result<u32> {
        Ok(self.zip.by_name(name).map_err(|e| damaged(&self.path, e))?.crc32())
    }

    fn read(file: File, path: &Path) -> Result<Self> {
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
            if !name.ends_with('/') && !name.split('/').any(is_hidden) {
                archive.names.push(name.into_owned());
            }
        }
        Ok(archive)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.zip.index_for_name(name).is_some()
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

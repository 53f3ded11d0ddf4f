//! One model's part of the cache, laid out as Python's `huggingface_hub` lays it out.
//!
//! A file's contents are a *blob*, named for their digest. A commit's *snapshot* is a folder of
//! links to blobs.

use std::{
    fs,
    fs::{File, TryLockError},
    hash::{BuildHasher, RandomState},
    io,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use sha1::Sha1;
use sha2::{Digest, Sha256};
use virgule_core::{
    disk,
    error::{Error, Result},
};

use crate::failure::Failure;

pub(super) struct Cache {
    folder: PathBuf,
    locks: PathBuf,
}

/// A blob that no other process may write for as long as this value lives.
pub(super) struct LockedBlob {
    path: PathBuf,
    /// The file that a download is written to.
    incomplete: PathBuf,
    _lock: File,
}

impl LockedBlob {
    pub(super) fn is_complete(&self, size: u64) -> bool {
        self.path.metadata().is_ok_and(|blob| blob.len() == size)
    }

    /// An empty file to download into.
    pub(super) fn create(&self) -> io::Result<File> {
        fs::create_dir_all(self.path.parent().unwrap_or(&self.path))?;
        File::create(&self.incomplete)
    }

    /// Renames a finished download to the blob's name.
    pub(super) fn complete(&self, download: File) -> io::Result<()> {
        download.sync_all()?;
        drop(download);
        fs::rename(&self.incomplete, &self.path)
    }
}

impl Drop for LockedBlob {
    fn drop(&mut self) {
        // There is such a file only after a download that failed.
        let _ = fs::remove_file(&self.incomplete);
    }
}

/// A blob's size and modification time, and the file that records what they were when the blob was
/// last verified.
struct Stamp {
    file: PathBuf,
    text: String,
    bytes: u64,
}

impl Cache {
    pub(super) fn new(root: &Path, name: &str) -> Self {
        let model = format!("models--{}", name.replace('/', "--"));
        Self { folder: root.join(&model), locks: root.join(".locks").join(model) }
    }

    pub(super) fn snapshot(&self, commit: &str) -> PathBuf {
        self.folder.join("snapshots").join(commit)
    }

    /// The commit that `revision` last named, if any of its files are here.
    pub(super) fn commit(&self, revision: &str) -> Option<String> {
        let named = fs::read_to_string(self.reference(revision));
        let commit = named.as_deref().unwrap_or(revision).trim();
        (is_commit(commit) && self.snapshot(commit).is_dir()).then(|| commit.into())
    }

    pub(super) fn record_commit(&self, revision: &str, commit: &str) -> Result<()> {
        if revision == commit { Ok(()) } else { disk::write(&self.reference(revision), commit) }
    }

    pub(super) fn is_absent(&self, commit: &str, file: &str) -> bool {
        self.absence(commit, file).is_file()
    }

    pub(super) fn record_absent(&self, commit: &str, file: &str) {
        // This only saves a request, and a shared cache may be read-only.
        let _ = disk::write(&self.absence(commit, file), "");
    }

    /// Whether a cached `file` has the digest that its blob is named for or, if the name is not a
    /// digest, the size that it was downloaded with. The answer is remembered until the blob
    /// changes. A cache without symbolic links has no blob name to check, so its files count as
    /// intact.
    pub(super) fn is_intact(&self, file: &Path) -> Result<bool> {
        let Some((blob, stamp)) = self.stamp(file) else { return Ok(true) };
        let known = fs::read_to_string(&stamp.file).ok();
        if known.as_ref() == Some(&stamp.text) {
            return Ok(true);
        }
        let name = blob.file_name().unwrap_or_default().to_string_lossy();
        let digest = match (name.len(), name.bytes().all(|byte| byte.is_ascii_hexdigit())) {
            (64, true) => digest(Sha256::new(), &blob),
            // The hub names a small file as git does.
            (40, true) => digest(Sha1::new_with_prefix(format!("blob {}\0", stamp.bytes)), &blob),
            _ => {
                return Ok(
                    known.is_none_or(|known| known.starts_with(&format!("{} ", stamp.bytes)))
                );
            }
        };
        let is_intact = digest.map_err(|e| Error::reading(file, e))? == name;
        if is_intact {
            self.mark_verified(file);
        }
        Ok(is_intact)
    }

    /// Takes the lock that Python's client takes too, after calling `waiting` if another process
    /// holds it. On a file system without locks, the download goes ahead without one.
    pub(super) fn lock_blob(
        &self,
        digest: &str,
        waiting: impl FnOnce(),
    ) -> Result<LockedBlob, Failure> {
        if digest.is_empty() || !digest.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Err(Failure::Other(format!("{digest:?} is not a file's digest")));
        }
        let path = self.locks.join(digest).with_added_extension("lock");
        let open = |()| File::options().append(true).create(true).open(&path);
        let lock = fs::create_dir_all(&self.locks).and_then(open).map_err(Failure::Disk)?;
        let suffix = match lock.try_lock() {
            Ok(()) => String::new(),
            Err(TryLockError::WouldBlock) => {
                waiting();
                lock.lock().map(|()| String::new()).map_err(Failure::Disk)?
            }
            // Without a lock, downloads that run at once must not write to the same file.
            Err(TryLockError::Error(_)) => format!(".{:x}", RandomState::new().hash_one(digest)),
        };
        let blobs = self.folder.join("blobs");
        let incomplete = blobs.join(format!("{digest}{suffix}.incomplete"));
        Ok(LockedBlob { path: blobs.join(digest), incomplete, _lock: lock })
    }

    /// Puts `blob` into a snapshot as `name`, unless that is there, and returns its path.
    pub(super) fn link(&self, blob: &LockedBlob, commit: &str, name: &str) -> io::Result<PathBuf> {
        let path = self.snapshot(commit).join(name);
        if path.is_file() {
            return Ok(path);
        }
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        // A link whose blob has been deleted may be in the way.
        let _ = fs::remove_file(&path);
        #[cfg(unix)]
        if std::os::unix::fs::symlink(disk::relative(&blob.path, folder), &path).is_ok() {
            return Ok(path);
        }
        // Where there are no links, the snapshot holds the file itself.
        fs::rename(&blob.path, &path).map(|()| path)
    }

    /// Records `file` as valid in its current state. A mirror may name its blobs by another scheme
    /// than their digest.
    pub(super) fn mark_verified(&self, file: &Path) {
        // This only saves reading it again, and a shared cache may be read-only.
        let _ = self.stamp(file).map(|(_, stamp)| disk::write(&stamp.file, stamp.text));
    }

    /// Removes `file` and its blob.
    pub(super) fn discard(file: &Path) -> io::Result<()> {
        fs::remove_file(fs::canonicalize(file)?)?;
        // Where the cache has no links, this was the same file.
        let _ = fs::remove_file(file);
        Ok(())
    }

    fn stamp(&self, file: &Path) -> Option<(PathBuf, Stamp)> {
        let blob = fs::canonicalize(file).ok().filter(|_| file.is_symlink())?;
        let about = blob.metadata().ok()?;
        let stamp = Stamp {
            file: self.folder.join(".checked").join(blob.file_name()?),
            text: format!(
                "{} {:?}",
                about.len(),
                about.modified().ok()?.duration_since(UNIX_EPOCH).ok()?
            ),
            bytes: about.len(),
        };
        Some((blob, stamp))
    }

    fn reference(&self, revision: &str) -> PathBuf {
        self.folder.join("refs").join(revision)
    }

    fn absence(&self, commit: &str, file: &str) -> PathBuf {
        self.folder.join(".no_exist").join(commit).join(file)
    }
}

pub(super) fn is_commit(revision: &str) -> bool {
    revision.len() == 40 && revision.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn digest(mut hasher: impl Digest, path: &Path) -> io::Result<String> {
    let mut file = BufReader::with_capacity(1 << 20, File::open(path)?);
    while let chunk @ [_, ..] = file.fill_buf()? {
        hasher.update(chunk);
        let read = chunk.len();
        file.consume(read);
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_blob_must_have_the_digest_that_names_it() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::new(root.path(), "owner/name");
        // From `git hash-object` and `sha256sum`.
        for name in [
            "f2ba8f84ab5c1bce84a7b441cb1959cfc7093b7f",
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
        ] {
            let (blob, link) = (root.path().join(name), root.path().join(&name[..4]));
            std::os::unix::fs::symlink(&blob, &link).unwrap();
            for (contents, is_intact) in [("abd", false), ("abc", true), ("ab", false)] {
                fs::write(&blob, contents).unwrap();
                assert_eq!(cache.is_intact(&link).unwrap(), is_intact);
            }
        }
    }
}

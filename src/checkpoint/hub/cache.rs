//! One model's part of the cache, laid out as Python's `huggingface_hub` lays it out.
//! hf-hub can read it only through a client, which is slow to build.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader},
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use sha1::Sha1;
use sha2::{Digest, Sha256};

use crate::{disk, error::Result};

pub(super) struct Cache {
    folder: PathBuf,
}

/// A blob's size and time, and the file that says what they were when it was last found sound.
struct Stamp {
    file: PathBuf,
    text: String,
    bytes: u64,
}

impl Cache {
    pub(super) fn new(root: &Path, name: &str) -> Self {
        Self { folder: root.join(format!("models--{}", name.replace('/', "--"))) }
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

    /// Whether a cached `file` has the digest that its blob is named for, or else the size that it came with.
    /// The answer is kept until the blob changes.
    /// Where the cache has no links, there is no name to go by.
    pub(super) fn is_intact(&self, file: &Path) -> bool {
        let Some((blob, stamp)) = self.stamp(file) else { return true };
        let known = fs::read_to_string(&stamp.file).ok();
        if known.as_ref() == Some(&stamp.text) {
            return true;
        }
        let name = blob.file_name().unwrap_or_default().to_string_lossy();
        let digest = match (name.len(), name.bytes().all(|byte| byte.is_ascii_hexdigit())) {
            (64, true) => digest(Sha256::new(), &blob),
            // The hub names a small file as git does.
            (40, true) => digest(Sha1::new_with_prefix(format!("blob {}\0", stamp.bytes)), &blob),
            _ => return known.is_none_or(|known| known.starts_with(&format!("{} ", stamp.bytes))),
        };
        let is_intact = digest.is_ok_and(|digest| digest == name);
        if is_intact {
            self.trust(file);
        }
        is_intact
    }

    /// Takes `file` as it is now for sound. A mirror may name its blobs in a way of its own.
    pub(super) fn trust(&self, file: &Path) {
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
                assert_eq!(cache.is_intact(&link), is_intact);
            }
        }
    }
}

//! One model's part of the cache, laid out as Python's `huggingface_hub` lays it out.
//! hf-hub can read it only through a client, which is slow to build.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{disk, error::Result};

pub(super) struct Cache {
    folder: PathBuf,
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

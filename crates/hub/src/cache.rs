//! One model's part of the cache, laid out as Python's `huggingface_hub` lays it out.
//!
//! A file's contents are a *blob*, named for their digest, and a commit's *snapshot* is a folder of
//! links to blobs. Python may make a blob a link too, into a store that all models share.
//!
//! hf-hub keeps these paths to itself, and what it writes there it neither checks nor resumes.

use std::{
    fs::{self, File, TryLockError},
    hash::{BuildHasher, RandomState},
    io::{self, BufRead, BufReader},
    path::{Path, PathBuf},
    thread,
    time::{Duration, UNIX_EPOCH},
};

use sha1::Sha1;
use sha2::{Digest, Sha256};
use virgule_core::{
    disk,
    error::{Error, Result},
    monitor::Monitor,
};

use crate::transfer::PartialFile;

/// The folder that records which blobs have been hashed. Version 1, `.checked`, also lists blobs
/// that never were.
const MARKS: &str = ".checked-2";

pub(crate) struct Cache {
    folder: PathBuf,
    locks: PathBuf,
}

impl Cache {
    pub(crate) fn new(root: &Path, name: &str) -> Self {
        let model = format!("models--{}", name.replace('/', "--"));
        Self { folder: root.join(&model), locks: root.join(".locks").join(model) }
    }

    pub(crate) fn snapshot(&self, commit: &str) -> PathBuf {
        self.folder.join("snapshots").join(commit)
    }

    /// The commit that `revision` last named, if any of its files are here.
    pub(crate) fn commit(&self, revision: &str) -> Option<String> {
        let named = fs::read_to_string(self.folder.join("refs").join(revision));
        let commit = named.as_deref().unwrap_or(revision).trim();
        (is_hex(commit, 40) && self.snapshot(commit).is_dir()).then(|| commit.into())
    }

    pub(crate) fn record_commit(&self, revision: &str, commit: &str) -> Result<()> {
        if revision == commit {
            return Ok(());
        }
        disk::write(&self.folder.join("refs").join(revision), commit)
    }

    /// The empty file whose presence says that a commit has no `file`.
    pub(crate) fn absence(&self, commit: &str, file: &str) -> PathBuf {
        self.folder.join(".no_exist").join(commit).join(file)
    }

    /// Whether a snapshot's `file` has the digest that its blob is named for. Only the first link
    /// is read, because the shared store names its files in another way. A cache without links has
    /// no digests, so its files count as intact.
    pub(crate) fn is_intact(&self, file: &Path) -> Result<bool> {
        let blob = fs::read_link(file).unwrap_or_default();
        match blob.file_name() {
            Some(digest) if blob.parent().is_some_and(|folder| folder.ends_with("blobs")) => {
                self.verify(file, &digest.to_string_lossy())
            }
            _ => Ok(true),
        }
    }

    pub(crate) fn has_blob(&self, digest: &str, size: u64) -> Result<bool> {
        let blob = self.blob(digest);
        Ok(blob.metadata().is_ok_and(|about| about.len() == size) && self.verify(&blob, digest)?)
    }

    /// Takes the lock that Python takes too. It only saves a second download of the same file, so
    /// where there are no locks the work goes ahead without one.
    pub(crate) fn lock(&self, digest: &str, monitor: &Monitor) -> Result<Option<File>> {
        let path = self.locks.join(format!("{digest}.lock"));
        let open = |()| File::options().append(true).create(true).open(&path);
        let Ok(lock) = fs::create_dir_all(&self.locks).and_then(open) else { return Ok(None) };
        let is_taken = || matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
        if is_taken() {
            monitor.note("waiting for another process that downloads the same file");
            while is_taken() {
                monitor.check_cancelled()?;
                thread::sleep(Duration::from_millis(100));
            }
        }
        Ok(Some(lock))
    }

    /// A new file to download a blob into, with the bytes that an earlier download got. They are
    /// copied, because a lock may do nothing, and then that download may still be running.
    pub(crate) fn start_download(&self, digest: &str) -> Result<PartialFile> {
        let earlier = (self.partial_files(digest).into_iter())
            .max_by_key(|path| path.metadata().map_or(0, |about| about.len()));
        let unique = RandomState::new().hash_one(std::process::id());
        let path = self.blob(&format!("{digest}.virgule-{unique:x}.incomplete"));
        let mut partial = PartialFile::open(path)?;
        if let Some(Ok(mut earlier)) = earlier.map(File::open) {
            // Whatever is not copied is downloaded.
            let _ = io::copy(&mut earlier, &mut partial.file);
        }
        Ok(partial)
    }

    /// Makes `partial` the blob if it has the `digest`, and says whether the blob is now sound. A
    /// damaged blob is replaced, and the shared file that it may link to is left alone.
    pub(crate) fn finish_download(&self, partial: PartialFile, digest: &str) -> Result<bool> {
        let size = partial.len();
        let PartialFile { path, file } = partial;
        drop(file);
        let stored = match has_digest(&path, digest) {
            Ok(true) => fs::rename(&path, self.blob(digest)).map(|()| true),
            unsound => unsound,
        };
        for leftover in self.partial_files(digest) {
            let _ = fs::remove_file(leftover);
        }
        match stored {
            Ok(true) => self.mark(digest, &state(&self.blob(digest))?),
            // A process that finishes first removes the files of the others.
            _ if self.has_blob(digest, size)? => {}
            unsound => return unsound.map_err(|e| Error::writing(&path, e)),
        }
        Ok(true)
    }

    pub(crate) fn link(&self, digest: &str, commit: &str, name: &str) -> Result<()> {
        let blob = self.blob(digest);
        let path = self.snapshot(commit).join(name);
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder).map_err(|e| Error::writing(folder, e))?;
        let target = disk::relative(&self.blob(""), folder).join(digest);
        match fs::read_link(&path) {
            Ok(old) if old == target => return Ok(()),
            // Writing through another program's link would replace the file that it leads to.
            Ok(_) => fs::remove_file(&path).map_err(|e| Error::writing(&path, e))?,
            Err(_) => {}
        }
        #[cfg(unix)]
        if std::os::unix::fs::symlink(target, &path).is_ok() || path.is_file() {
            return Ok(());
        }
        // Where there are no links, the snapshot holds the file itself. Others may need the blob.
        disk::write_at(&path, |staged| {
            let linked = fs::hard_link(disk::resolve(&blob), staged);
            let copied = linked.or_else(|_| fs::copy(&blob, staged).map(drop));
            copied.map_err(|e| Error::writing(&path, e))
        })
    }

    fn blob(&self, digest: &str) -> PathBuf {
        self.folder.join("blobs").join(digest)
    }

    /// The unfinished downloads of a blob that Virgule wrote.
    fn partial_files(&self, digest: &str) -> Vec<PathBuf> {
        let prefix = format!("{digest}.virgule-");
        let entries = fs::read_dir(self.blob("")).into_iter().flatten().flatten();
        let partial =
            entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix));
        partial.map(|entry| entry.path()).collect()
    }

    /// Hashes `file`, unless it had the `digest` at its present size and time.
    fn verify(&self, file: &Path, digest: &str) -> Result<bool> {
        let state = state(file)?;
        let mark = fs::read_to_string(self.folder.join(MARKS).join(digest));
        if mark.is_ok_and(|mark| mark == state) {
            return Ok(true);
        }
        let is_sound = has_digest(file, digest).map_err(|e| Error::reading(file, e))?;
        if is_sound {
            self.mark(digest, &state);
        }
        Ok(is_sound)
    }

    fn mark(&self, digest: &str, state: &str) {
        // This only saves reading the file again, and a shared cache may be read-only.
        let _ = disk::write(&self.folder.join(MARKS).join(digest), state);
    }
}

/// A file's size and modification time.
fn state(file: &Path) -> Result<String> {
    let about = file.metadata().map_err(|e| Error::reading(file, e))?;
    let time = about.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    Ok(format!("{} {}", about.len(), time.unwrap_or_default().as_nanos()))
}

/// A mirror may name its files by something that is not a digest, and then any file passes.
fn has_digest(file: &Path, digest: &str) -> io::Result<bool> {
    let found = if is_hex(digest, 64) {
        hash(Sha256::new(), file)?
    } else if is_hex(digest, 40) {
        hash(Sha1::new_with_prefix(format!("blob {}\0", file.metadata()?.len())), file)?
    } else {
        return Ok(true);
    };
    Ok(found.eq_ignore_ascii_case(digest))
}

pub(crate) fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn hash(mut hasher: impl Digest, path: &Path) -> io::Result<String> {
    let mut file = BufReader::with_capacity(1 << 20, File::open(path)?);
    while let chunk @ [_, ..] = file.fill_buf()? {
        hasher.update(chunk);
        let read = chunk.len();
        file.consume(read);
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

//! Output that appears whole or not at all: it is written under a temporary name, then renamed.

use std::{
    fs,
    fs::File,
    io,
    io::{BufWriter, Write},
    path::{Component, Path, PathBuf},
    time::Duration,
};

use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::{
    encoding::Decoder,
    error::{Error, Result},
    message::Setting,
    monitor::Monitor,
    refuse,
};

const STAGING_PREFIX: &str = ".virgule-";

/// The name of the one file in the staging folder of [`write_at`].
const STAGED_FILE: &str = "file";

const MAX_JSON_BYTES: u64 = 256 << 20;

/// Reads a text file that is in UTF-8 or has a byte order mark.
pub fn read_text(path: &Path) -> Result<String> {
    read_text_with(path, Decoder::default())
}

/// Like [`read_text`], with a decoder that may know of another encoding.
pub fn read_text_with(path: &Path, decoder: Decoder) -> Result<String> {
    let bytes = fs::read(path).map_err(|e| Error::reading(path, e))?;
    decoder.decode_all(&bytes).map_err(|error| error.at(path.display()))
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    parse_json(&read_json_text(path)?, path)
}

fn read_json_text(path: &Path) -> Result<String> {
    if fs::metadata(path).is_ok_and(|file| file.len() > MAX_JSON_BYTES) {
        refuse!("{}: such a file is at most 256 MiB; is this the right one?", path.display());
    }
    read_text(path)
}

fn parse_json<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T> {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|e| {
        Error::damaged(format!("{} is cut off or damaged ({e}); copy it again", path.display()))
    })
}

/// Reads a JSON file whose version is at most `ours`. `remedy` says what to do if its keys are wrong.
pub fn read_record<T: DeserializeOwned>(path: &Path, ours: u32, remedy: &str) -> Result<T> {
    parse_record(&read_json_text(path)?, path, ours, remedy)
}

/// Like [`read_record`], for the `text` of a file that may lie in a zip.
pub fn parse_record<T: DeserializeOwned>(
    text: &str,
    path: &Path,
    ours: u32,
    remedy: &str,
) -> Result<T> {
    let json = parse_json(text, path)?;
    check_version(path, &json, ours)?;
    T::deserialize(json).map_err(|e| Error::input(format!("{}: {e}; {remedy}", path.display())))
}

/// Like [`read_record`], for a file that can be made again. It is `None` if missing or damaged.
pub fn read_versioned<T: DeserializeOwned>(path: &Path, ours: u32) -> Result<Option<T>> {
    match read_record(path, ours, "") {
        Err(error) if error.is_missing_or_corrupt() => Ok(None),
        read => read.map(Some),
    }
}

/// Refuses a stored file whose `version` is later than ours.
pub fn check_version(path: &Path, json: &serde_json::Value, ours: u32) -> Result<()> {
    match json["version"].as_u64() {
        Some(version) if version > ours.into() => Err(Error::newer_format(format!(
            "{} is of version {version}, and this release reads up to {ours}",
            path.display()
        ))),
        _ => Ok(()),
    }
}

/// Writes `bytes` to `path`, making its folder if need be.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |file| file.write_all(bytes.as_ref()).map_err(|e| Error::writing(path, e)))
}

pub fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(value).map_err(|e| Error::writing(path, e))?;
    write(path, json + "\n")
}

/// Lets `fill` write the file. If it fails, `path` is left as it was.
pub fn write_with(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<File>) -> Result<()>,
) -> Result<()> {
    let write_to = |file: io::Result<File>| {
        let mut file = BufWriter::new(file.map_err(|e| Error::writing(path, e))?);
        fill(&mut file)?;
        file.flush().map_err(|e| Error::writing(path, e))
    };
    if is_stream(path) {
        write_to(File::options().append(true).open(path))
    } else {
        write_at(path, |staged| write_to(File::create(staged)))
    }
}

/// An output that takes long to write. It has no name until it is kept, so a signal leaves nothing
/// behind. A pipe or a device is written to directly.
pub struct SlowFile {
    path: PathBuf,
    file: File,
    is_stream: bool,
}

impl SlowFile {
    pub fn create(path: &Path) -> Result<Self> {
        let is_stream = is_stream(path);
        let target = resolve(path);
        let folder = target.parent().unwrap_or(&target);
        let file = if is_stream {
            File::options().append(true).open(path)
        } else {
            fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder))
        };
        Ok(Self { path: path.into(), file: file.map_err(|e| Error::writing(path, e))?, is_stream })
    }

    pub fn is_stream(&self) -> bool {
        self.is_stream
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).map_err(|e| Error::writing(&self.path, e))
    }

    /// Puts what was written at `path`. A file that is replaced keeps its permissions and its owner.
    pub fn keep_as(mut self, path: &Path, monitor: &Monitor) -> Result<()> {
        if self.is_stream {
            return Ok(());
        }
        let failed = |cause| Error::writing(path, cause);
        monitor.check_cancelled()?;
        io::Seek::rewind(&mut self.file).map_err(failed)?;

        let _deferral = monitor.defer_exit();
        write_with(path, |file| {
            let file = file.get_mut();
            if let Some(old) = fs::metadata(path).ok().filter(fs::Metadata::is_file) {
                #[cfg(unix)]
                {
                    use std::os::unix::fs::{MetadataExt, fchown};
                    let group = fchown(&*file, None, Some(old.gid()));
                    if let Err(cause) = group.and(fchown(&*file, Some(old.uid()), None)) {
                        let name = path.display();
                        monitor.note(format!("warning: {name} cannot keep its owner: {cause}"));
                    }
                }
                file.set_permissions(old.permissions()).map_err(failed)?;
            }
            io::copy(&mut self.file, file).map(drop).map_err(failed)
        })
    }
}

/// Whether `path` is a pipe or a device, which a rename would replace with a regular file.
fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
        || path == "/dev/stdout"
}

/// Like [`write_with`], for a writer that wants a path.
pub fn write_at(path: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    // Write to a symbolic link's target, so that the link itself is not replaced.
    let path = &if path.is_symlink() { resolve(path) } else { path.into() };
    let staging = staging_beside(path)?;
    // The lock tells `clear_abandoned_files` that the folder is in use. Where a folder cannot be
    // locked, that function clears nothing.
    let _lock = lock_folder(staging.path());
    let staged = staging.path().join(STAGED_FILE);
    fill(&staged)?;
    // Sync before renaming, so that a power cut cannot leave an empty file under the new name.
    // Windows syncs only a file that is open for writing, and on other systems a read-only file
    // cannot be opened for writing.
    let opened = File::options().read(true).write(cfg!(windows)).open(&staged);
    let synced = opened.and_then(|file| file.sync_all());
    synced.and_then(|()| fs::rename(staged, path)).map_err(|e| Error::writing(path, e))
}

/// Lets `fill` make a folder that then takes the place of `path` and all that it held.
/// Use it only for folders that Virgule owns. For one that the user names, see [`add_to_folder`].
pub fn replace_folder<T>(path: &Path, fill: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let failed = |e| Error::writing(path, e);
    let staging = staging_beside(path)?;
    let staged = staging.path().join("new");
    fs::create_dir(&staged).map_err(failed)?;
    let filled = fill(&staged)?;
    let old = staging.path().join("old");
    if path.exists() {
        fs::rename(path, &old).map_err(failed)?;
    }
    let Err(cause) = fs::rename(staged, path) else { return Ok(filled) };
    if old.exists() && fs::rename(&old, path).is_err() {
        // The staging folder now holds the only copy, so it must outlive this call.
        let _kept = staging.keep();
        return Err(failed(cause).then(format!("; its old contents are in {}", old.display())));
    }
    Err(failed(cause))
}

/// Lets `fill` write files elsewhere and, once all are written, moves them into `path`.
/// Other files in `path` stay.
pub fn add_to_folder<T>(
    path: &Path,
    monitor: &Monitor,
    fill: impl FnOnce(&Path) -> Result<T>,
) -> Result<T> {
    if path.is_file() {
        refuse!("{} is a file; name a folder for the output", path.display());
    }
    // An existing folder may be a mount point, or the only place that can be written.
    let staging = staging_beside(&if path.is_dir() { path.join("new") } else { path.into() })?;
    let filled = fill(staging.path())?;
    let mut replaced = 0;
    for entry in walkdir::WalkDir::new(staging.path()).sort_by_file_name() {
        let entry = entry.map_err(|e| Error::writing(path, e))?;
        let target = path.join(relative(entry.path(), staging.path()));
        let moved = if entry.file_type().is_dir() {
            fs::create_dir_all(&target)
        } else {
            replaced += usize::from(target.exists());
            fs::rename(entry.path(), &target)
        };
        moved.map_err(|e| Error::writing(&target, e))?;
    }
    if replaced > 0 {
        monitor.note(format!("Replaced {replaced} file(s) in {}", path.display()));
    }
    Ok(filled)
}

/// Refuses an output that is `input` or lies inside it, where it would overwrite the input or
/// be read as part of it next time.
pub fn check_output_outside(input: &Path, output: &Path) -> Result<()> {
    if resolve(output).starts_with(resolve(input)) {
        refuse!(Setting::Output =>
            "the output {} is, or lies inside, the input {}; choose another output",
            output.display(),
            input.display()
        );
    }
    Ok(())
}

/// The absolute path, with links followed as far as it exists.
pub fn resolve(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(Path::new(".").join(path)).unwrap_or(path.into()).components() {
        if part == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    resolved
}

pub fn relative(path: &Path, from: &Path) -> PathBuf {
    let path = resolve(path);
    let from = resolve(from);
    let shared = path.components().zip(from.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect()
}

/// Removes what a killed process was writing in `folder`. Nobody else may be writing there.
pub fn clear_leftovers(folder: &Path) {
    clear_leftovers_if(folder, |_| true);
}

/// Like [`clear_leftovers`], for a folder in which others may have begun to write within `age`.
pub fn clear_leftovers_older_than(folder: &Path, age: Duration) {
    let elapsed = |entry: &fs::DirEntry| entry.metadata().ok()?.modified().ok()?.elapsed().ok();
    clear_leftovers_if(folder, |entry| elapsed(entry).is_some_and(|elapsed| elapsed > age));
}

/// Removes the single files that killed processes were writing in `folder`, which may be anybody's.
pub fn clear_abandoned_files(folder: &Path) {
    let is_abandoned = |entry: &fs::DirEntry| -> Option<bool> {
        let contents: Vec<_> = fs::read_dir(entry.path()).ok()?.flatten().collect();
        let is_staging = match &contents[..] {
            // An empty one may be so new that its writer has yet to lock it.
            [] => entry.metadata().ok()?.modified().ok()?.elapsed().ok()?.as_secs() > 60,
            [only] => only.file_name() == STAGED_FILE && only.file_type().ok()?.is_file(),
            _ => false,
        };
        Some(is_staging && entry.file_type().ok()?.is_dir() && lock_folder(&entry.path()).is_some())
    };
    clear_leftovers_if(folder, |entry| {
        let is_hidden = entry.file_name().to_string_lossy().starts_with(STAGING_PREFIX);
        is_hidden && is_abandoned(entry) == Some(true)
    });
}

/// Locks `folder` until the result is dropped, unless somebody else has.
fn lock_folder(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|opened| opened.try_lock().is_ok())
}

fn clear_leftovers_if(folder: &Path, is_abandoned: impl Fn(&fs::DirEntry) -> bool) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten().filter(is_abandoned) {
        // Halfway through `replace_folder`, the staging folder holds the only copy of the old one.
        let is_halfway = ["old", "new"].iter().all(|name| entry.path().join(name).is_dir());
        if entry.file_name().to_string_lossy().starts_with(STAGING_PREFIX) && !is_halfway {
            // A failure is ignored, because a leftover folder only takes up disk space.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// A hidden folder on the same file system as `path`, removed when dropped.
fn staging_beside(path: &Path) -> Result<TempDir> {
    let parent = path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
    fs::create_dir_all(parent)
        .and_then(|()| tempfile::Builder::new().prefix(STAGING_PREFIX).tempdir_in(parent))
        .map_err(|e| Error::writing(path, e))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_that_cannot_be_replaced_keeps_its_old_contents() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("step");
        write(&folder.join("weights"), "old").unwrap();
        // With the staged folder gone, the second rename fails.
        let replaced =
            replace_folder(&folder, |staged| fs::remove_dir(staged).map_err(Error::other));
        assert!(replaced.is_err());
        assert_eq!(fs::read_to_string(folder.join("weights")).unwrap(), "old");
        assert_eq!(fs::read_dir(root.path()).unwrap().count(), 1);
    }
}

//! Keeps a model's int8 weights on disk, so that the next process maps them and need not read,
//! merge, quantize and pack them again.
//!
//! A file is a header and then the bytes of [`FrozenMatrix::quantized`] for each matrix. Its name
//! is a digest of where the weights come from. Files appear by renaming and never change, so any
//! number of processes can share the folder without a lock. The cache only saves time: whatever
//! goes wrong with it, the weights are quantized in memory as they would be without it.

#[cfg(test)]
mod tests;

use std::{
    cmp::Reverse,
    fs::{self, File},
    io::{self, BufWriter, Seek, Write},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use virgule_core::{disk, error::Error, monitor::Monitor};
use virgule_kernels::{Checksum, FrozenMatrix, Int8MatMul, MappedFile};

use super::{Checkpoint, Weights};

const VERSION: u32 = 1;
const EXTENSION: &str = "int8";
const MAGIC: &[u8; 16] = b"virgule weights\n";

/// The header is the magic, both versions, the fingerprint, and the checksum of all that follows.
const CHECKSUM_AT: usize = 56;
const HEADER: usize = 64;

/// Past this size, the files that were used longest ago are removed.
const MAX_BYTES: u64 = 4 << 30;

/// What is still being written after this long was left by a process that was killed.
const ABANDONED: Duration = Duration::from_secs(3600);

/// A folder of int8 weights.
pub(crate) struct WeightCache {
    folder: PathBuf,
    monitor: Monitor,
    max_bytes: u64,
}

/// Names the values of a checkpoint's weights.
pub(super) struct WeightOrigin {
    /// The base's commit, or the digest of its folder.
    pub base: String,
    /// The sizes and times of the base's files, if only a commit vouches for them. A file that was
    /// damaged and downloaded again has the same commit.
    pub base_files: String,
    /// What the checkpoint adds to the base, and how.
    pub additions: String,
}

impl WeightCache {
    pub(super) fn new(folder: PathBuf, monitor: &Monitor) -> Self {
        Self { folder, monitor: monitor.clone(), max_bytes: MAX_BYTES }
    }

    /// Gives the checkpoint's layers their int8 weights. Those of the base have one file, which all
    /// its members share. Trained and merged ones have another.
    pub(crate) fn provide(&self, checkpoint: &Checkpoint) {
        let Some(WeightOrigin { base, base_files, additions }) = &checkpoint.origin else { return };
        let of_base = quantizable(&checkpoint.base.weights);
        let (shared, trained): (Weights, Weights) = quantizable(&checkpoint.weights)
            .into_iter()
            .partition(|(_, matrix)| of_base.values().any(|other| other.is(matrix)));
        if !shared.is_empty() {
            self.map_or_write(base, base_files, &of_base);
        }
        self.map_or_write(&format!("{base} {additions}"), base_files, &trained);
    }

    /// `origin` names the file, and a change of `state` makes that file stale.
    fn map_or_write(&self, origin: &str, state: &str, matrices: &Weights) {
        if matrices.values().all(FrozenMatrix::is_quantized) {
            return;
        }
        let bits = if Int8MatMul::has_8_bit_weights() { 8 } else { 7 };
        let name = blake3::hash(format!("{origin} {bits}").as_bytes()).to_hex();
        let path = self.folder.join(&name[..32]).with_extension(EXTENSION);
        let header = header(&name, state, matrices);
        let sizes = matrices.values().filter_map(FrozenMatrix::quantized_size);
        let size = HEADER + sizes.clone().sum::<usize>();
        let Ok(file) = MappedFile::open(&path) else {
            return self.write(&path, &header, matrices, None);
        };
        if let Some(fault) = fault(file.bytes(), &header, size) {
            drop(file);
            return self.write(&path, &header, matrices, Some(fault));
        }
        let mut offset = HEADER;
        for (matrix, size) in matrices.values().zip(sizes) {
            matrix.map_quantized(&file, offset);
            offset += size;
        }
        let _ = File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
    }

    /// `fault` is what is wrong with the file that is there. The matrices keep what is quantized
    /// here, so a failure to write wastes none of that work.
    fn write(&self, path: &Path, header: &[u8], matrices: &Weights, fault: Option<&str>) {
        let written = disk::write_at(path, |staged| {
            if let Some(fault) = fault {
                let name = path.display();
                self.monitor.note(format!("{name} is {fault}; quantizing the weights again"));
                // If the disk is too full for a new file, this keeps the note from coming each time.
                let _ = fs::remove_file(path);
            }
            write_file(staged, header, matrices).map_err(|e| Error::writing(path, e))
        });
        if written.is_ok() {
            self.trim(path);
        }
    }

    /// Removes abandoned files, and the oldest ones past the size limit apart from `newest`.
    fn trim(&self, newest: &Path) {
        disk::clear_leftovers_older_than(&self.folder, ABANDONED);
        let describe = |entry: fs::DirEntry| {
            let path = entry.path();
            let file = entry.metadata().ok()?;
            let order = (path != newest, Reverse(file.modified().ok()?));
            (path.extension()? == EXTENSION).then_some((order, file.len(), path))
        };
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut files = entries.filter_map(describe).collect::<Vec<_>>();
        let mut total = 0;
        files.sort();
        for (_, size, path) in files {
            total += size;
            if total > self.max_bytes && path != newest {
                let _ = fs::remove_file(path);
            }
        }
    }
}

/// The weights of the encoder's linear layers that int8 applies to.
fn quantizable(weights: &Weights) -> Weights {
    let applies = |(name, matrix): &(&String, &FrozenMatrix)| {
        name.starts_with("layer.") && name.ends_with(".weight") && matrix.quantized_size().is_some()
    };
    weights.iter().filter(applies).map(|(name, matrix)| (name.clone(), matrix.clone())).collect()
}

/// The header up to its checksum.
fn header(name: &str, state: &str, matrices: &Weights) -> Vec<u8> {
    let shapes: Vec<_> = matrices.iter().map(|(name, matrix)| (name, matrix.shape())).collect();
    let fingerprint = blake3::hash(format!("{name} {state} {shapes:?}").as_bytes());
    let versions = [VERSION, Int8MatMul::LAYOUT_VERSION].map(u32::to_le_bytes);
    [MAGIC, versions.as_flattened(), fingerprint.as_bytes()].concat()
}

/// What is wrong with a file that should have this header and size.
fn fault(file: &[u8], header: &[u8], size: usize) -> Option<&'static str> {
    if file.len() >= HEADER && file.starts_with(MAGIC) && !file.starts_with(header) {
        return Some("out of date");
    }
    let is_whole = file.len() == size
        && file.starts_with(header)
        && file[CHECKSUM_AT..HEADER] == checksum(file);
    (!is_whole).then_some("cut off or damaged")
}

fn checksum(file: &[u8]) -> [u8; HEADER - CHECKSUM_AT] {
    let mut checksum = Checksum::default();
    checksum.add(&file[HEADER..]);
    checksum.finish()
}

fn write_file(path: &Path, header: &[u8], matrices: &Weights) -> io::Result<()> {
    let mut file = BufWriter::with_capacity(1 << 21, File::create(path)?);
    file.write_all(header)?;
    file.write_all(&[0; HEADER - CHECKSUM_AT])?;
    let mut checksum = Checksum::default();
    for panel in matrices.values().flat_map(FrozenMatrix::quantized) {
        checksum.add(panel);
        file.write_all(panel)?;
    }
    file.seek(io::SeekFrom::Start(CHECKSUM_AT as u64))?;
    file.write_all(&checksum.finish())?;
    file.flush()
}

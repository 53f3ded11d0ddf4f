use std::sync::{Arc, Mutex};

use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use tempfile::TempDir;
use virgule_core::monitor::Listener;
use virgule_kernels::{Activation, LinearKernel, MatrixRef, WeightRef};

use super::*;

const SHAPES: [[usize; 2]; 2] = [[259, 70], [256, 32]];

#[derive(Default)]
struct Notes(Mutex<Vec<String>>);

impl Listener for Notes {
    fn note(&self, message: &str) {
        self.0.lock().unwrap().push(message.into());
    }

    fn advance(&self, _: f64, _: Duration) {}
}

/// Matrices as a new process would open them.
fn matrices(seed: u64) -> Weights {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let matrix = |shape @ [rows, columns]: [usize; 2]| {
        let values = (0..rows * columns).map(|_| random.random_range(-1.0..1.)).collect();
        (format!("layer.{rows}.weight"), FrozenMatrix::new(values, shape))
    };
    SHAPES.into_iter().map(matrix).collect()
}

fn products(matrices: &Weights) -> Vec<Vec<f32>> {
    let product = |matrix: &FrozenMatrix| {
        let x: Vec<_> = (0..3 * matrix.shape()[1]).map(|at| (at as f32).sin()).collect();
        let layer =
            LinearKernel { matmul: &Int8MatMul, weight: WeightRef::Frozen(matrix), adapter: None };
        layer.forward(MatrixRef::new(&x, [3, x.len() / 3]), None, Activation::None).values
    };
    matrices.values().map(product).collect()
}

/// Loads the matrices of `seed` through a cache. Returns their products, and the notes.
fn load(folder: &Path, [origin, state]: [&str; 2], seed: u64) -> (Vec<Vec<f32>>, Vec<String>) {
    let notes = Arc::new(Notes::default());
    let matrices = matrices(seed);
    let monitor = Monitor::default().with_listener(notes.clone());
    WeightCache::new(folder.into(), &monitor).map_or_write(origin, state, &matrices);
    (products(&matrices), notes.0.lock().unwrap().clone())
}

fn files(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn the_second_load_reads_the_file_and_not_the_weights() {
    let folder = TempDir::new().unwrap();
    let expected = (products(&matrices(0)), Vec::new());
    assert_eq!(load(folder.path(), ["a", ""], 0), expected);
    assert_eq!(load(folder.path(), ["a", ""], 1), expected);
    assert_eq!(load(folder.path(), ["b", ""], 1), (products(&matrices(1)), Vec::new()));
    assert_eq!(files(folder.path()).len(), 2);
}

#[test]
fn a_stale_or_damaged_file_is_made_again_with_a_note() {
    let folder = TempDir::new().unwrap();
    let expected = products(&matrices(0));
    load(folder.path(), ["a", ""], 0);
    let path = &files(folder.path())[0];
    let good = fs::read(path).unwrap();
    let flipped = |at: usize| [&good[..at], &[good[at] ^ 1], &good[at + 1..]].concat();
    let damaged = [0, CHECKSUM_AT, HEADER, good.len() / 2, good.len() - 1].map(flipped);
    let resized = [0, 20, HEADER, good.len() - 1].map(|length| good[..length].to_vec());
    let damaged = damaged.into_iter().chain(resized).chain([[&good[..], &[0]].concat()]);
    let stale = [16, 20, 30].map(|at| (flipped(at), "out of date"));
    for (bytes, fault) in damaged.map(|bytes| (bytes, "damaged")).chain(stale) {
        fs::write(path, bytes).unwrap();
        let (found, notes) = load(folder.path(), ["a", ""], 0);
        assert!(found == expected && fs::read(path).unwrap() == good);
        assert!(notes.len() == 1 && notes[0].contains(fault), "{notes:?}");
    }
    let (found, notes) = load(folder.path(), ["a", "downloaded again"], 1);
    assert!(found == products(&matrices(1)) && notes[0].contains("out of date"));
    assert_eq!(files(folder.path()).len(), 1);
}

#[test]
fn a_folder_that_cannot_be_written_changes_nothing() {
    let folder = TempDir::new().unwrap();
    // Permissions would not stop root.
    fs::write(folder.path().join("file"), "").unwrap();
    let found = load(&folder.path().join("file/cache"), ["a", ""], 0);
    assert_eq!(found, (products(&matrices(0)), Vec::new()));
}

#[test]
fn loads_that_start_together_agree_and_leave_one_file() {
    let folder = TempDir::new().unwrap();
    let expected = (products(&matrices(0)), Vec::new());
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| assert_eq!(load(folder.path(), ["a", ""], 0), expected));
        }
    });
    assert_eq!(files(folder.path()).len(), 1);
    assert_eq!(load(folder.path(), ["a", ""], 1), expected);
}

#[test]
#[cfg(unix)]
fn the_files_used_longest_ago_and_abandoned_ones_make_room() {
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    load(folder, ["used", ""], 0);
    let size = fs::metadata(&files(folder)[0]).unwrap().len();
    load(folder, ["unused", ""], 0);
    fs::create_dir(folder.join(".virgule-killed")).unwrap();
    fs::write(folder.join("notes.txt"), "not ours").unwrap();
    for path in files(folder) {
        File::open(path).unwrap().set_modified(SystemTime::now() - 2 * ABANDONED).unwrap();
    }
    fs::create_dir(folder.join(".virgule-at-work")).unwrap();
    load(folder, ["used", ""], 0);
    let cache = WeightCache::new(folder.into(), &Monitor::default());
    WeightCache { max_bytes: 2 * size, ..cache }.map_or_write("new", "", &matrices(0));

    assert_eq!(files(folder).len(), 4);
    assert!(folder.join("notes.txt").exists() && folder.join(".virgule-at-work").exists());
    let is_kept = |origin| load(folder, [origin, ""], 1).0 == products(&matrices(0));
    assert_eq!(["used", "new", "unused"].map(is_kept), [true, true, false]);
}

//! Frozen weight matrices, which are read in place from their files, packed once, and shared.

use std::{
    any::Any,
    borrow::Cow,
    fs::File,
    io,
    ops::Range,
    path::Path,
    sync::{Arc, OnceLock},
};

use half::{bf16, f16};
use memmap2::Mmap;

use super::{merge::add_low_rank, panels::Panels};

/// A weights file in memory, of which only the parts in use are ever read.
#[derive(Clone)]
pub enum MappedFile {
    OnDisk(Arc<Mmap>),
    InProgram(&'static [u8]),
}

impl MappedFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        // SAFETY: the file must not change while it is mapped. Both we and the hub's clients
        // replace weights by renaming, which leaves a mapped file as it was.
        Ok(Self::OnDisk(Arc::new(unsafe { Mmap::map(&File::open(path)?)? })))
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::OnDisk(map) => map,
            Self::InProgram(bytes) => bytes,
        }
    }
}

/// How a file stores each number.
#[derive(Clone, Copy)]
pub enum FloatFormat {
    F32,
    F16,
    Bf16,
}

impl FloatFormat {
    fn size(self) -> usize {
        if matches!(self, Self::F32) { 4 } else { 2 }
    }

    /// Little-endian bytes as f32, without a copy where they are aligned.
    pub fn decode(self, bytes: &[u8]) -> Cow<'_, [f32]> {
        match self {
            Self::F32 => match bytemuck::try_cast_slice(bytes) {
                Ok(values) => Cow::Borrowed(values),
                Err(_) => Cow::Owned(bytemuck::pod_collect_to_vec(bytes)),
            },
            Self::F16 => {
                bytes.as_chunks().0.iter().map(|&b| f16::from_le_bytes(b).to_f32()).collect()
            }
            Self::Bf16 => {
                bytes.as_chunks().0.iter().map(|&b| bf16::from_le_bytes(b).to_f32()).collect()
            }
        }
    }
}

#[derive(Clone)]
enum Storage {
    Memory(Arc<Vec<f32>>),
    File {
        file: MappedFile,
        offset: usize,
        element: FloatFormat,
    },
    /// Signed bytes, of which each block has a scale.
    Blocks {
        file: MappedFile,
        offset: usize,
        block: usize,
        scales: FrozenMatrix,
    },
    Merged(Merged),
}

/// `weight + scale · up · down`, worked out as it is read, so that it is never in memory whole.
#[derive(Clone)]
struct Merged {
    weight: FrozenMatrix,
    up: FrozenMatrix,
    down: FrozenMatrix,
    scale: f32,
}

impl Merged {
    fn cells(&self, cells: Range<usize>) -> Vec<f32> {
        let [rank, width] = self.down.shape();
        let rows = cells.start / width..cells.end.div_ceil(width);
        let mut sum = self.weight.rows(rows.clone()).into_owned();
        let up = self.up.rows(rows.clone());
        add_low_rank(&mut sum, &up, &self.down.values(), rank, self.scale);
        self.weight.release(rows.clone());
        sum.drain(..cells.start - rows.start * width);
        sum.truncate(cells.len());
        sum
    }
}

/// A weight matrix that never changes. Cloning it shares the values and every packed form of them.
#[derive(Clone)]
pub struct FrozenMatrix(Arc<Shared>);

struct Shared {
    storage: Storage,
    /// Where the matrix starts among the stored values.
    start: usize,
    shape: [usize; 2],
    device_copy: OnceLock<Box<dyn Any + Send + Sync>>,
    panels: Panels,
}

impl FrozenMatrix {
    pub fn new(values: Vec<f32>, shape: [usize; 2]) -> Self {
        assert_eq!(values.len(), shape[0] * shape[1]);
        Self::over(Storage::Memory(Arc::new(values)), 0, shape)
    }

    pub fn in_file(
        file: MappedFile,
        offset: usize,
        element: FloatFormat,
        shape: [usize; 2],
    ) -> Self {
        Self::over(Storage::File { file, offset, element }, 0, shape)
    }

    /// A matrix that a file stores as signed bytes, with one of `scales` for each `block` of them.
    pub fn in_blocks(
        file: MappedFile,
        offset: usize,
        block: usize,
        scales: Self,
        shape: [usize; 2],
    ) -> Self {
        Self::over(Storage::Blocks { file, offset, block, scales }, 0, shape)
    }

    /// Returns this matrix with an adapter's `scale · up · down` added to it.
    pub fn merged(self, up: Self, down: Self, scale: f32) -> Self {
        let shape = self.shape();
        Self::over(Storage::Merged(Merged { weight: self, up, down, scale }), 0, shape)
    }

    fn over(storage: Storage, start: usize, shape: [usize; 2]) -> Self {
        Self(Arc::new(Shared {
            storage,
            start,
            shape,
            device_copy: OnceLock::new(),
            panels: Panels::default(),
        }))
    }

    /// Whether both are clones of one matrix.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn shape(&self) -> [usize; 2] {
        self.0.shape
    }

    /// The `index`th of several matrices of `shape` that this one holds one after another.
    pub fn part(&self, index: usize, shape: [usize; 2]) -> Self {
        Self::over(self.0.storage.clone(), self.0.start + index * shape[0] * shape[1], shape)
    }

    pub fn transposed(&self) -> Self {
        let [rows, columns] = self.shape();
        let values = self.values();
        let transposed = (0..values.len()).map(|i| values[i % rows * columns + i / rows]);
        Self::new(transposed.collect(), [columns, rows])
    }

    pub fn values(&self) -> Cow<'_, [f32]> {
        self.rows(0..self.shape()[0])
    }

    pub fn rows(&self, rows: Range<usize>) -> Cow<'_, [f32]> {
        self.cells(rows.start * self.shape()[1]..rows.end * self.shape()[1])
    }

    /// A range of the values, indexed in row-major order.
    pub fn cells(&self, cells: Range<usize>) -> Cow<'_, [f32]> {
        let [start, end] = [cells.start, cells.end].map(|cell| self.0.start + cell);
        match &self.0.storage {
            Storage::Memory(values) => Cow::Borrowed(&values[start..end]),
            Storage::File { file, offset, element } => element.decode(
                &file.bytes()[offset + start * element.size()..offset + end * element.size()],
            ),
            Storage::Blocks { file, offset, block, scales } => {
                let mut values = Vec::with_capacity(end - start);
                let blocks = start / block..end.div_ceil(*block);
                for (index, scale) in blocks.clone().zip(&*scales.cells(blocks)) {
                    let in_block = start.max(index * block)..end.min((index + 1) * block);
                    let bytes = file.bytes()[*offset..][in_block].iter();
                    values.extend(bytes.map(|&byte| f32::from(byte as i8) * scale));
                }
                Cow::Owned(values)
            }
            Storage::Merged(merged) => Cow::Owned(merged.cells(start..end)),
        }
    }

    /// The copy that a tensor library keeps of this matrix. `make` is called only the first time,
    /// so all the models that share the matrix share one copy.
    pub fn device_copy<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> &T {
        let copy = self.0.device_copy.get_or_init(|| Box::new(make()));
        copy.downcast_ref().expect("a matrix is copied to one type of tensor")
    }

    pub(crate) fn panels(&self) -> &Panels {
        &self.0.panels
    }

    /// Lets the system drop the mapped pages of some rows, since a packed copy may be used instead.
    #[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix takes such advice"))]
    pub(crate) fn release(&self, rows: Range<usize>) {
        #[cfg(unix)]
        if let Storage::File { file: MappedFile::OnDisk(map), offset, element } = &self.0.storage {
            let start = offset + (self.0.start + rows.start * self.shape()[1]) * element.size();
            let length = rows.len() * self.shape()[1] * element.size();
            // SAFETY: the mapping is read-only, so a dropped page is read again unchanged.
            let _ = unsafe {
                map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, start, length)
            };
        }
    }
}

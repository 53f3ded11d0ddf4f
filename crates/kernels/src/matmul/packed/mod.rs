//! Products of matrices whose bytes are packed into 32-bit words.
//!
//! The layout is the same on every processor, and holds no pointer. That is why these products are
//! not left to rten, whose packed matrices cannot be stored in a file and mapped.

#[cfg(any(test, target_arch = "x86_64"))]
mod blocks;
mod norms;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::sync::LazyLock;

pub(super) use self::norms::{Norms, norms_of_lines, norms_of_rows};

/// The number of bytes in a word.
pub(super) const PER_WORD: usize = size_of::<u32>();

/// The number of columns in a [`Line`].
const STRIP: usize = 16;

/// A matrix's columns are padded to a multiple of this, which is the widest that a kernel takes.
const WIDEST_BLOCK: usize = 32;

/// A column's words are padded to a multiple of this. Without VNNI, so many words are summed in 16
/// bits.
pub(super) const GROUP: usize = 8;

/// A word whose bytes are all 128.
const MIDDLE: u32 = 0x8080_8080;

/// One word of each of [`STRIP`] neighbouring columns, which fills a cache line.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Line(pub [u32; STRIP]);

// SAFETY: a line is an array of integers with no padding.
unsafe impl bytemuck::Zeroable for Line {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for Line {}

/// The size of the right side of a product. It is stored strip by strip, and each strip has a line
/// for each of its columns' words.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub columns: usize,
    /// The number of words in a column, and in a row of the left side.
    pub depth: usize,
}

impl Shape {
    /// The shape for columns of `length` bytes.
    pub(super) fn new(columns: usize, length: usize) -> Self {
        Self { columns, depth: depth(length) }
    }

    pub(super) fn strips(self) -> usize {
        self.columns.next_multiple_of(WIDEST_BLOCK) / STRIP
    }

    pub(super) fn lines(self) -> usize {
        self.strips() * self.depth
    }

    /// The number of groups in all strips together.
    pub(super) fn groups(self) -> usize {
        self.lines() / GROUP
    }

    #[inline(always)]
    pub(super) fn set_column(self, lines: &mut [Line], column: usize, words: &[u32]) {
        for (line, word) in lines[column / STRIP * self.depth..][..self.depth].iter_mut().zip(words)
        {
            line.0[column % STRIP] = *word;
        }
    }

    pub(super) fn column(self, lines: &[Line], column: usize) -> impl Iterator<Item = u32> {
        let strip = &lines[column / STRIP * self.depth..][..self.depth];
        strip.iter().map(move |line| line.0[column % STRIP])
    }
}

/// The number of words that hold `length` bytes, with their padding.
pub(super) fn depth(length: usize) -> usize {
    length.div_ceil(PER_WORD).next_multiple_of(GROUP)
}

/// The two sides of a product. The left one is row-major, with `shape.depth` words in a row.
#[derive(Clone, Copy)]
pub(super) struct Operands<'a> {
    pub left: &'a [u32],
    pub right: &'a [Line],
    pub shape: Shape,
}

/// Receives part of a row of a product: the row's index, the first column's index, and the bits of
/// the sums.
pub(super) trait Output: FnMut(usize, usize, &[u32]) {}

impl<F: FnMut(usize, usize, &[u32])> Output for F {}

/// A set of instructions that multiplies unsigned bytes by signed ones. Only [`Self::available`]
/// makes one, so holding it shows that the processor has them.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Int8Kernel(Int8Instructions);

#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(not(target_arch = "x86_64"), expect(dead_code, reason = "all of them are x86's"))]
enum Int8Instructions {
    Avx512Vnni,
    AvxVnni,
    Avx512,
    Avx2,
}

impl Int8Kernel {
    /// The fastest kernel, if this processor has any.
    pub(crate) fn best() -> Option<Self> {
        static BEST: LazyLock<Option<Int8Kernel>> =
            LazyLock::new(|| Int8Kernel::available().first().copied());
        *BEST
    }

    /// The kernels that this processor can run, the fastest first.
    pub(super) fn available() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        return x86::int8_instructions().map(Self).collect();
        #[cfg(not(target_arch = "x86_64"))]
        Vec::new()
    }

    /// The others add pairs of products in 16 bits, which 8-bit weights could overflow.
    pub(super) fn takes_8_bit_weights(self) -> bool {
        matches!(self.0, Int8Instructions::Avx512Vnni | Int8Instructions::AvxVnni)
    }

    /// Multiplies bytes in registers for some milliseconds, and returns the number of products.
    pub(crate) fn multiply_in_registers(self) -> usize {
        // SAFETY: the processor has these instructions.
        #[cfg(target_arch = "x86_64")]
        return unsafe { x86::multiply_in_registers(self.0) };
        #[cfg(not(target_arch = "x86_64"))]
        0
    }

    /// Computes the exact sums, as `i32`. Only a kernel without VNNI reads the `norms`.
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables, reason = "it is never run"))]
    pub(super) fn multiply(self, operands: Operands, norms: Norms, output: impl Output) {
        // SAFETY: the processor has these instructions.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            x86::multiply_int8(self.0, operands, norms, output);
        }
    }
}

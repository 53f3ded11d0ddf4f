//! The loops of a packed product, for any width of vector. They work on a block at a time, which is
//! a few rows by two vectors of columns.
//!
//! Everything here is inlined into a function that enables the vector's instructions.

use super::{GROUP, Operands, Output, STRIP, Shape, WIDEST_BLOCK};

/// A vector of 32-bit words.
///
/// # Safety
/// The methods may only run on a processor that has the vector's instructions.
pub(super) trait Vector: bytemuck::Pod {
    const WORDS: usize = size_of::<Self>() / size_of::<u32>();

    unsafe fn splat(word: u32) -> Self;
}

/// The integer operations of a vector on a processor without VNNI.
///
/// # Safety
/// As for [`Vector`].
pub(super) trait PairSums: Vector {
    /// Multiplies unsigned bytes by signed ones, and adds neighbouring products in 16 bits.
    unsafe fn multiply_bytes(self, signed: Self) -> Self;
    unsafe fn add_16(self, other: Self) -> Self;
    unsafe fn subtract_16(self, other: Self) -> Self;
    /// Adds each pair of 16-bit lanes in `pairs` to a 32-bit lane.
    unsafe fn add_pairs(self, pairs: Self) -> Self;
}

/// Multiplies with an instruction `dot(sums, left, right)` that adds a word's products to its lane.
/// A block's sums stay in registers.
///
/// # Safety
/// As for [`Vector`].
#[inline(always)]
pub(super) unsafe fn multiply<V: Vector, const ROWS: usize>(
    operands: Operands,
    dot: impl Fn(V, V, V) -> V,
    mut output: impl Output,
) {
    let rows = operands.checked_rows();
    let Shape { columns, depth } = operands.shape;
    for column in (0..columns).step_by(2 * V::WORDS) {
        let right = Columns::<V>::at(operands, column);
        for top in (0..rows).step_by(ROWS) {
            let left = Rows::<ROWS>::at(operands, top, rows);
            let mut sums = [[V::zeroed(); 2]; ROWS];
            for step in 0..depth {
                // SAFETY: `step` is below the depth.
                let right = unsafe { right.load(step) };
                for (row, sums) in sums.iter_mut().enumerate() {
                    // SAFETY: as above.
                    let left = unsafe { left.splat(row, step) };
                    *sums = [dot(sums[0], left, right[0]), dot(sums[1], left, right[1])];
                }
            }
            hand_over(sums, top, column, rows, columns, &mut output);
        }
    }
}

/// Multiplies bytes on a processor without VNNI. Widening a 16-bit sum takes the multiplier as long
/// as the products did, so a group that `flags` allows is widened once and not for each word.
///
/// AVX2 has too few registers for a block's sums in both widths. So it is a group's weights that
/// stay in registers here, while `ROWS` rows pass by with their sums in the first-level cache.
///
/// # Safety
/// As for [`Vector`].
#[inline(always)]
pub(super) unsafe fn multiply_in_groups<V: PairSums, const ROWS: usize>(
    operands: Operands,
    flags: &[u8],
    mut output: impl Output,
) {
    let rows = operands.checked_rows();
    let Shape { columns, depth } = operands.shape;
    let groups = depth / GROUP;
    let mut small = Vec::with_capacity(groups);
    let mut large = Vec::new();
    for column in (0..columns).step_by(2 * V::WORDS) {
        let right = Columns::<V>::at(operands, column);
        let flags = [column, column + V::WORDS].map(|at| &flags[at / STRIP * groups..][..groups]);
        // A small group's sum starts at minus the sum for a row of 128s, which `start` puts back.
        let mut start = [V::zeroed(); 2];
        small.clear();
        large.clear();
        for (group, first) in (0..depth).step_by(GROUP).enumerate() {
            if flags[0][group] & flags[1][group] == 0 {
                large.extend(first..first + GROUP);
                continue;
            }
            let mut offsets = [V::zeroed(); 2];
            for (side, offset) in offsets.iter_mut().enumerate() {
                // SAFETY: the depth is a multiple of `GROUP`, so each step is below it.
                unsafe {
                    let mut middle = V::zeroed();
                    for step in first..first + GROUP {
                        let weights = right.load(step)[side];
                        middle = middle.add_16(V::splat(0x8080_8080).multiply_bytes(weights));
                    }
                    start[side] = start[side].add_pairs(middle);
                    *offset = offset.subtract_16(middle);
                }
            }
            small.push((first, offsets));
        }
        for (top, left) in (0..).step_by(ROWS).zip(operands.left.chunks(ROWS * depth)) {
            let mut sums = [start; ROWS];
            let used = &mut sums[..(rows - top).min(ROWS)];
            // SAFETY: both lists hold only steps below the depth, and `left` has a row for each sum.
            unsafe {
                let left = |row: usize, step: usize| *left.get_unchecked(row * depth + step);
                for &(first, offsets) in &small {
                    let weights: [_; GROUP] = std::array::from_fn(|step| right.load(first + step));
                    for (row, sums) in used.iter_mut().enumerate() {
                        let [mut a, mut b] = offsets;
                        for (step, right) in weights.iter().enumerate() {
                            let left = V::splat(left(row, first + step));
                            a = a.add_16(left.multiply_bytes(right[0]));
                            b = b.add_16(left.multiply_bytes(right[1]));
                        }
                        *sums = [sums[0].add_pairs(a), sums[1].add_pairs(b)];
                    }
                }
                for &step in &large {
                    let right = right.load(step);
                    for (row, [a, b]) in used.iter_mut().enumerate() {
                        let left = V::splat(left(row, step));
                        *a = a.add_pairs(left.multiply_bytes(right[0]));
                        *b = b.add_pairs(left.multiply_bytes(right[1]));
                    }
                }
            }
            hand_over(sums, top, column, rows, columns, &mut output);
        }
    }
}

impl Operands<'_> {
    /// The number of rows. This checks all that the unchecked reads rely on.
    #[inline(always)]
    fn checked_rows(self) -> usize {
        assert!(self.shape.depth.is_multiple_of(GROUP) && self.right.len() == self.shape.lines());
        self.left.len() / self.shape.depth
    }
}

/// The rows of a block. Past the end of the matrix, its last row is repeated.
struct Rows<'a, const ROWS: usize>([&'a [u32]; ROWS]);

impl<'a, const ROWS: usize> Rows<'a, ROWS> {
    #[inline(always)]
    fn at(Operands { left, shape, .. }: Operands<'a>, top: usize, rows: usize) -> Self {
        let mut all = [left; ROWS];
        for (row, words) in all.iter_mut().enumerate() {
            *words = &left[(top + row).min(rows - 1) * shape.depth..][..shape.depth];
        }
        Self(all)
    }

    /// # Safety
    /// `step` must be below the depth.
    #[inline(always)]
    unsafe fn splat<V: Vector>(&self, row: usize, step: usize) -> V {
        // SAFETY: the caller's promise.
        unsafe { V::splat(*self.0[row].get_unchecked(step)) }
    }
}

/// The two vectors of columns of a block.
struct Columns<'a, V>([&'a [V]; 2]);

impl<'a, V: Vector> Columns<'a, V> {
    const PER_LINE: usize = STRIP / V::WORDS;

    #[inline(always)]
    fn at(Operands { right, shape, .. }: Operands<'a>, column: usize) -> Self {
        const { assert!(2 * V::WORDS <= WIDEST_BLOCK) };
        let from = |column: usize| {
            let strip = &right[column / STRIP * shape.depth..][..shape.depth];
            &bytemuck::cast_slice(strip)[column % STRIP / V::WORDS..]
        };
        Self([from(column), from(column + V::WORDS)])
    }

    /// # Safety
    /// `step` must be below the depth.
    #[inline(always)]
    unsafe fn load(&self, step: usize) -> [V; 2] {
        let at = step * Self::PER_LINE;
        // SAFETY: the caller's promise.
        unsafe { [*self.0[0].get_unchecked(at), *self.0[1].get_unchecked(at)] }
    }
}

/// Passes on the part of a block that lies within the matrix.
#[inline(always)]
fn hand_over<V: Vector, const ROWS: usize>(
    sums: [[V; 2]; ROWS],
    top: usize,
    column: usize,
    rows: usize,
    columns: usize,
    output: &mut impl Output,
) {
    for (row, sums) in (top..rows).zip(&sums) {
        let sums: &[u32] = bytemuck::cast_slice(sums);
        // The whole row has a call of its own, so that the compiler knows its length there.
        if column + sums.len() <= columns {
            output(row, column, sums);
        } else {
            output(row, column, &sums[..columns - column]);
        }
    }
}

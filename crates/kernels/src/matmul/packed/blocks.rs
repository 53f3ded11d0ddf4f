//! The loops of a packed product, for any width of vector. They work on a block at a time, which is
//! a few rows by two vectors of columns.
//!
//! Everything here is inlined into a function that enables the vector's instructions.

use std::hint::black_box;

use super::{
    GROUP, MIDDLE, Norms, Operands, Output, STRIP, Shape, WIDEST_BLOCK, norms::fits_in_16_bits,
};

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
/// as the products did, so a group that `norms` allow is widened once and not for each word.
///
/// # Safety
/// As for [`Vector`].
#[inline(always)]
pub(super) unsafe fn multiply_in_groups<V: PairSums, const ROWS: usize>(
    operands: Operands,
    norms: Norms,
    mut output: impl Output,
) {
    let rows = operands.checked_rows();
    let Shape { columns, depth } = operands.shape;
    let groups = depth / GROUP;
    let left_norms = largest_of_blocks(&norms.left[..rows * groups], groups, ROWS);
    let mut right_norms = vec![0; groups];
    let mut offsets = vec![[V::zeroed(); 2]; groups];
    for column in (0..columns).step_by(2 * V::WORDS) {
        let right = Columns::<V>::at(operands, column);
        let [first, second] =
            [column, column + V::WORDS].map(|at| &norms.right[at / STRIP * groups..][..groups]);
        for (norm, (first, second)) in right_norms.iter_mut().zip(first.iter().zip(second)) {
            *norm = *first.max(second);
        }
        // SAFETY: `offsets` has an entry for each group of the depth.
        let start = unsafe { measure_offsets(&right, &mut offsets) };
        for (top, left_norms) in (0..).step_by(ROWS).zip(left_norms.chunks_exact(groups)) {
            let left = Rows::<ROWS>::at(operands, top, rows);
            let mut sums = [start; ROWS];
            // AVX2 has too few registers for the sums in both widths. This keeps the wide ones in
            // one place in memory.
            let wide = black_box(&mut sums);
            for (group, (&left_norm, &right_norm)) in
                left_norms.iter().zip(&right_norms).enumerate()
            {
                let first_step = group * GROUP;
                // SAFETY: the group's steps are below the depth.
                unsafe {
                    let left = left.skip(first_step);
                    let right = right.skip(first_step);
                    if fits_in_16_bits(left_norm, right_norm) {
                        add_group(wide, &left, &right, offsets[group]);
                    } else {
                        add_group_by_steps(wide, &left, &right);
                    }
                }
            }
            hand_over(sums, top, column, rows, columns, &mut output);
        }
    }
}

/// The 16-bit sums are measured from those for a row of 128s. This writes each group's [`offset`],
/// and returns the 32-bit sums that put them all back.
///
/// # Safety
/// As for [`Vector`], and the groups of `offsets` must lie within the depth.
#[inline(always)]
unsafe fn measure_offsets<V: PairSums>(right: &Columns<V>, offsets: &mut [[V; 2]]) -> [V; 2] {
    let mut start = [V::zeroed(); 2];
    for (group, offsets) in offsets.iter_mut().enumerate() {
        *offsets = [V::zeroed(); 2];
        for step in group * GROUP..(group + 1) * GROUP {
            // SAFETY: the caller's promise.
            unsafe {
                for (side, weights) in right.load(step).into_iter().enumerate() {
                    offsets[side] = offsets[side].add_16(offset(weights));
                    start[side] = start[side].add_pairs(times_middle(weights));
                }
            }
        }
    }
    start
}

/// Adds the products of a group whose sums fit in 16 bits.
///
/// # Safety
/// As for [`Vector`], and the depth must hold a group.
#[inline(always)]
unsafe fn add_group<V: PairSums, const ROWS: usize>(
    wide: &mut [[V; 2]; ROWS],
    left: &Rows<ROWS>,
    right: &Columns<V>,
    offsets: [V; 2],
) {
    const { assert!(GROUP == 8) };
    let mut narrow = [offsets; ROWS];
    // SAFETY: the caller's promise.
    unsafe {
        // The compiler does not unroll a loop of these.
        add_step(&mut narrow, left, right, 0);
        add_step(&mut narrow, left, right, 1);
        add_step(&mut narrow, left, right, 2);
        add_step(&mut narrow, left, right, 3);
        add_step(&mut narrow, left, right, 4);
        add_step(&mut narrow, left, right, 5);
        add_step(&mut narrow, left, right, 6);
        add_step(&mut narrow, left, right, 7);
        widen(wide, narrow);
    }
}

/// Adds the products of any group, by widening the sums after each word.
///
/// # Safety
/// As for [`add_group`].
#[inline(always)]
unsafe fn add_group_by_steps<V: PairSums, const ROWS: usize>(
    wide: &mut [[V; 2]; ROWS],
    left: &Rows<ROWS>,
    right: &Columns<V>,
) {
    for step in 0..GROUP {
        // SAFETY: the caller's promise.
        unsafe {
            let [first, second] = right.load(step);
            let mut narrow = [[offset(first), offset(second)]; ROWS];
            add_step(&mut narrow, left, right, step);
            widen(wide, narrow);
        }
    }
}

/// The 16-bit sums of the products of `weights` with bytes of 128.
///
/// # Safety
/// As for [`Vector`].
#[inline(always)]
unsafe fn times_middle<V: PairSums>(weights: V) -> V {
    // SAFETY: the caller's promise.
    unsafe { V::splat(MIDDLE).multiply_bytes(weights) }
}

/// What the 16-bit sums for `weights` start from, so that a row of 128s brings them to 0.
///
/// # Safety
/// As for [`Vector`].
#[inline(always)]
unsafe fn offset<V: PairSums>(weights: V) -> V {
    // SAFETY: the caller's promise.
    unsafe { V::zeroed().subtract_16(times_middle(weights)) }
}

/// Adds the products of one word of each row and column to a block's 16-bit sums.
///
/// # Safety
/// As for [`Vector`], and `step` must be below the depth.
#[inline(always)]
unsafe fn add_step<V: PairSums, const ROWS: usize>(
    narrow: &mut [[V; 2]; ROWS],
    left: &Rows<ROWS>,
    right: &Columns<V>,
    step: usize,
) {
    // SAFETY: the caller's promise.
    unsafe {
        let right = right.load(step);
        for (row, [first, second]) in narrow.iter_mut().enumerate() {
            let left: V = left.splat(row, step);
            *first = first.add_16(left.multiply_bytes(right[0]));
            *second = second.add_16(left.multiply_bytes(right[1]));
        }
    }
}

/// # Safety
/// As for [`Vector`].
#[inline(always)]
unsafe fn widen<V: PairSums, const ROWS: usize>(wide: &mut [[V; 2]; ROWS], narrow: [[V; 2]; ROWS]) {
    for (wide, [first, second]) in wide.iter_mut().zip(narrow) {
        // SAFETY: the caller's promise.
        *wide = unsafe { [wide[0].add_pairs(first), wide[1].add_pairs(second)] };
    }
}

/// The largest value in each of the `columns`, for each block of so many `rows`.
#[inline(always)]
fn largest_of_blocks(values: &[u16], columns: usize, rows: usize) -> Vec<u16> {
    let mut largest = vec![0; values.len().div_ceil(rows * columns) * columns];
    for (largest, block) in largest.chunks_exact_mut(columns).zip(values.chunks(rows * columns)) {
        for row in block.chunks_exact(columns) {
            for (largest, value) in largest.iter_mut().zip(row) {
                *largest = (*largest).max(*value);
            }
        }
    }
    largest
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
    /// `steps` must be below the depth, which they shorten.
    #[inline(always)]
    unsafe fn skip(&self, steps: usize) -> Self {
        let mut all = self.0;
        for row in &mut all {
            // SAFETY: the caller's promise.
            *row = unsafe { row.get_unchecked(steps..) };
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
    /// `steps` must be below the depth, which they shorten.
    #[inline(always)]
    unsafe fn skip(&self, steps: usize) -> Self {
        let at = steps * Self::PER_LINE;
        // SAFETY: the caller's promise.
        Self(unsafe { [self.0[0].get_unchecked(at..), self.0[1].get_unchecked(at..)] })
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

//! Compares every kernel that this processor can run with plain loops. The widest blocks also run
//! on an emulated vector, so that they are tested on any processor.

use bytemuck::cast;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use super::{
    blocks::{PairSums, Vector},
    *,
};

/// A random product, with the right side both as plain columns and packed.
struct Case {
    shape: Shape,
    left: Vec<u32>,
    columns: Vec<u32>,
    lines: Vec<Line>,
}

impl Case {
    fn new(seed: u64, word: impl Fn(&mut ChaCha8Rng, bool) -> u32) -> Self {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let [rows, columns, length] = [50, 70, 200].map(|most| random.random_range(1..=most));
        let shape = Shape::new(columns, length);
        let left = (0..rows * shape.depth).map(|_| word(random, true)).collect();
        let columns: Vec<_> = (0..columns * shape.depth).map(|_| word(random, false)).collect();
        let mut lines = vec![Line::default(); shape.lines()];
        for (column, words) in columns.chunks(shape.depth).enumerate() {
            shape.set_column(&mut lines, column, words);
            assert!(shape.column(&lines, column).eq(words.iter().copied()));
        }
        Self { shape, left, columns, lines }
    }

    fn expected(&self) -> Vec<i32> {
        let row = |row| self.columns.chunks(self.shape.depth).map(move |column| exact(row, column));
        self.left.chunks(self.shape.depth).flat_map(row).collect()
    }

    fn found(&self, multiply: impl FnOnce(Operands, &mut dyn Output)) -> Vec<i32> {
        let Shape { columns, depth } = self.shape;
        let mut out = vec![None; self.left.len() / depth * columns];
        let operands = Operands { left: &self.left, right: &self.lines, shape: self.shape };
        multiply(operands, &mut |row: usize, column: usize, sums: &[u32]| {
            for (cell, sum) in out[row * columns + column..][..sums.len()].iter_mut().zip(sums) {
                assert!(cell.replace(*sum).is_none(), "a sum came twice");
            }
        });
        out.into_iter().map(|sum| cast(sum.expect("a sum is missing"))).collect()
    }

    /// Checks the kernels on 7-bit weights, and returns whether the first group fits in 16 bits.
    fn check_7_bit_sums(&self, seed: u64) -> bool {
        let expected = self.expected();
        let mut left = vec![0; self.left.len() / GROUP];
        let mut right = vec![0; self.shape.groups()];
        norms_of_rows(&self.left, &mut left);
        norms_of_lines(&self.lines, &mut right);
        let norms = Norms { left: &left, right: &right };
        for kernel in Int8Kernel::available() {
            let found = self.found(|operands, out| kernel.multiply(operands, norms, out));
            assert_eq!(found, expected, "{kernel:?}, seed {seed}");
        }
        // SAFETY: the emulation needs no special instructions.
        let emulated = self.found(|operands, out| unsafe {
            blocks::multiply_in_groups::<Line, 8>(operands, norms, out);
        });
        assert_eq!(emulated, expected, "seed {seed}");
        norms::fits_in_16_bits(left[0], right[0])
    }
}

fn byte_products(left: u32, right: u32) -> [i32; 4] {
    let (left, right): ([u8; 4], [i8; 4]) = (cast(left), cast(right));
    [0, 1, 2, 3].map(|byte| i32::from(left[byte]) * i32::from(right[byte]))
}

fn exact(row: &[u32], column: &[u32]) -> i32 {
    row.iter().zip(column).flat_map(|(&left, &right)| byte_products(left, right)).sum()
}

impl Line {
    fn zip_16(self, other: Self, join: fn(i16, i16) -> i16) -> Self {
        let [a, b]: [[i16; 2 * STRIP]; 2] = [cast(self), cast(other)];
        cast::<[i16; 2 * STRIP], _>(std::array::from_fn(|lane| join(a[lane], b[lane])))
    }
}

impl Vector for Line {
    unsafe fn splat(word: u32) -> Self {
        Self([word; STRIP])
    }
}

impl PairSums for Line {
    unsafe fn multiply_bytes(self, signed: Self) -> Self {
        Self(std::array::from_fn(|lane| {
            let [a, b, c, d] = byte_products(self.0[lane], signed.0[lane]);
            cast([a + b, c + d].map(|sum| sum.clamp(i16::MIN.into(), i16::MAX.into()) as i16))
        }))
    }

    unsafe fn add_16(self, other: Self) -> Self {
        self.zip_16(other, i16::wrapping_add)
    }

    unsafe fn subtract_16(self, other: Self) -> Self {
        self.zip_16(other, i16::wrapping_sub)
    }

    unsafe fn add_pairs(self, pairs: Self) -> Self {
        Self(std::array::from_fn(|lane| {
            let [a, b]: [i16; 2] = cast(pairs.0[lane]);
            self.0[lane].wrapping_add_signed(i32::from(a) + i32::from(b))
        }))
    }
}

/// Bytes that lie `distance` to one side of 128, and weights of one sign whose sizes lie around
/// `size`. Their sums reach the product of their norms, so they would overflow first.
fn aligned_bytes(seed: u64, distance: u8, size: i8) -> Case {
    Case::new(seed, |random, is_left| match (is_left, seed % 3) {
        (true, 0) => random.random(),
        (true, 1) => cast([128u8.saturating_add(distance); 4]),
        (true, _) => cast([128 - distance; 4]),
        (false, _) => {
            let sign = if seed.is_multiple_of(2) { 1 } else { -1 };
            cast([(); 4].map(|()| sign * (size - i8::from(random.random_bool(0.4)))))
        }
    })
}

#[test]
fn int8_sums_are_exact_whether_or_not_a_group_fits_in_16_bits() {
    // Sixteen products of 2,048 just overflow.
    let sizes =
        [(128, 5), (128, 15), (128, 16), (128, 17), (63, 32), (64, 32), (33, 63), (128, 63)];
    let mut cases = [0, 0];
    for (seed, (distance, size)) in (0..).zip(sizes.map(|pair| [pair; 18]).concat()) {
        let case = aligned_bytes(seed, distance, size);
        cases[usize::from(case.check_7_bit_sums(seed))] += 1;
    }
    assert!(cases.iter().all(|&count| count > 40), "{cases:?}");
}

#[test]
fn one_large_row_or_column_keeps_its_whole_block_exact() {
    for seed in 0..30 {
        let mut case =
            Case::new(seed, |_, is_left| if is_left { 0x8181_8181 } else { 0x0101_0101 });
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let Shape { columns, depth } = case.shape;
        let row = random.random_range(0..case.left.len() / depth);
        let column = random.random_range(0..columns);
        // Only one of a word's two lanes is large.
        let lane = if seed.is_multiple_of(2) { 0xffff } else { 0xffff_0000 };
        case.left[row * depth..][..depth].fill(0x8080_8080 | lane);
        let words = &mut case.columns[column * depth..][..depth];
        words.fill(0x3f3f_3f3f & lane);
        case.shape.set_column(&mut case.lines, column, words);
        case.check_7_bit_sums(seed);
    }
}

#[test]
fn vnni_sums_are_exact_with_8_bit_weights() {
    let dot = |sums: Line, left: Line, right: Line| {
        let products = |lane: usize| byte_products(left.0[lane], right.0[lane]).iter().sum();
        Line(std::array::from_fn(|lane| sums.0[lane].wrapping_add_signed(products(lane))))
    };
    let unread = Norms { left: &[], right: &[] };
    for seed in 0..30 {
        let case = Case::new(seed, |random, _| random.random());
        let expected = case.expected();
        for kernel in Int8Kernel::available().into_iter().filter(|it| it.takes_8_bit_weights()) {
            let found = case.found(|operands, out| kernel.multiply(operands, unread, out));
            assert_eq!(found, expected, "{kernel:?}, seed {seed}");
        }
        // SAFETY: the emulation needs no special instructions.
        let emulated =
            case.found(|operands, out| unsafe { blocks::multiply::<Line, 8>(operands, dot, out) });
        assert_eq!(emulated, expected, "seed {seed}");
    }
}

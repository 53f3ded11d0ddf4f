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

/// Bytes at their extremes, and weights of one sign whose sizes lie around `size`. Those are the
/// sums that would overflow first.
fn extreme_bytes(seed: u64, size: i8) -> Case {
    Case::new(seed, |random, is_left| match (is_left, seed % 3) {
        (true, 0) => random.random(),
        (true, 1) => u32::MAX,
        (true, _) => 0,
        (false, _) => {
            let sign = if seed.is_multiple_of(2) { 1 } else { -1 };
            cast([(); 4].map(|()| sign * (size - i8::from(random.random_bool(0.4)))))
        }
    })
}

#[test]
fn int8_sums_are_exact_whether_or_not_a_group_fits_in_16_bits() {
    let mut groups = [0, 0];
    for (seed, size) in (0..120).zip([5, 31, 32, 33, 63].into_iter().cycle()) {
        let case = extreme_bytes(seed, size);
        let expected = case.expected();
        let mut flags = vec![0; case.shape.groups()];
        flag_small_groups(&case.lines, &mut flags);
        flags.iter().for_each(|&flag| groups[usize::from(flag)] += 1);
        for kernel in Int8Kernel::available() {
            let found = case.found(|operands, out| kernel.multiply(operands, &flags, out));
            assert_eq!(found, expected, "{kernel:?}, seed {seed}");
        }
        // SAFETY: the emulation needs no special instructions.
        let emulated = case.found(|operands, out| unsafe {
            blocks::multiply_in_groups::<Line, 24>(operands, &flags, out);
        });
        assert_eq!(emulated, expected, "seed {seed}");
    }
    assert!(groups.iter().all(|&count| count > 100), "{groups:?}");
}

#[test]
fn vnni_sums_are_exact_with_8_bit_weights() {
    let dot = |sums: Line, left: Line, right: Line| {
        let products = |lane: usize| byte_products(left.0[lane], right.0[lane]).iter().sum();
        Line(std::array::from_fn(|lane| sums.0[lane].wrapping_add_signed(products(lane))))
    };
    for seed in 0..30 {
        let case = Case::new(seed, |random, _| random.random());
        let expected = case.expected();
        for kernel in Int8Kernel::available().into_iter().filter(|it| it.takes_8_bit_weights()) {
            let found = case.found(|operands, out| kernel.multiply(operands, &[], out));
            assert_eq!(found, expected, "{kernel:?}, seed {seed}");
        }
        // SAFETY: the emulation needs no special instructions.
        let emulated =
            case.found(|operands, out| unsafe { blocks::multiply::<Line, 8>(operands, dot, out) });
        assert_eq!(emulated, expected, "seed {seed}");
    }
}

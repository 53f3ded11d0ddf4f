use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use super::{
    hadamard::{hadamard, passes},
    *,
};
use crate::matmul::{
    gemm::View,
    tiles::{TILE_ROWS, Tile},
};

fn draw(random: &mut ChaCha8Rng, count: usize) -> Vec<f32> {
    (0..count).map(|_| random.random_range(-1f32..1.).powi(3)).collect()
}

#[test]
fn every_kernel_gives_the_bits_that_rten_gives() {
    for seed in 0..24 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let [rows, outputs] = [40, 128].map(|most| random.random_range(1..=most));
        let inputs = random.random_range(1..=20) << (seed % 8);
        let x = draw(random, rows * inputs);
        let weight = draw(random, outputs * inputs);
        let panel = QuantizedPanel::new(View::from_data([outputs, inputs], &weight[..]));
        let product = |kernel| {
            let left = QuantizedRows::new(MatrixRef::new(&x, [rows, inputs]), kernel);
            let mut out = vec![f32::NAN; 7];
            left.times(&panel, &Tile { rows: 0..rows, columns: 0..outputs }, &mut out);
            out
        };
        let is_wide = Int8MatMul::has_8_bit_weights();
        let mut all = Int8Kernel::available();
        all.retain(|kernel| kernel.takes_8_bit_weights() || !is_wide);
        let mut products: Vec<_> = all.into_iter().map(Some).map(product).collect();
        // rten does not use AVX-VNNI, so it may be unable to take this processor's weights.
        products.extend((portable::takes_8_bit_weights() || !is_wide).then(|| product(None)));
        assert!(products.iter().all(|other| *other == products[0]), "seed {seed}");

        let dot = |(a, b): (&[f32], &[f32])| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let pairs = x.chunks(inputs).flat_map(|row| weight.chunks(inputs).map(move |w| (row, w)));
        assert_eq!(products[0].len(), rows * outputs);
        for (found, exact) in products[0].iter().zip(pairs.map(dot)) {
            assert!((found - exact).abs() < 0.02 * (inputs as f32).sqrt(), "{found} {exact}");
        }
    }
}

#[test]
fn rows_that_would_overflow_16_bits_are_exact_in_any_tile() {
    // An odd width has no Hadamard transform, so all the bytes are at their extremes.
    let inputs = 65;
    let rows = TILE_ROWS + 3;
    let mut x = vec![0.; rows * inputs];
    for row in x.chunks_mut(inputs).take(TILE_ROWS) {
        row[..2].copy_from_slice(&[1., -1.]);
    }
    x[TILE_ROWS * inputs..].fill(1.);
    let panel = QuantizedPanel::rounded_up_to(63., View::from_data([1, inputs], &[1.; 65][..]));
    for kernel in Int8Kernel::available() {
        let left = QuantizedRows::new(MatrixRef::new(&x, [rows, inputs]), Some(kernel));
        let mut sums = Vec::new();
        left.times(&panel, &Tile { rows: TILE_ROWS..rows, columns: 0..1 }, &mut sums);
        assert!(sums.iter().all(|sum| (sum - 65.).abs() < 0.01), "{kernel:?}: {sums:?}");
        assert_eq!(sums.len(), 3);
    }
}

#[test]
fn the_transform_is_the_product_with_a_hadamard_matrix() {
    for width in [5, 8, 48, 96, 64, 384, 768] {
        let row = draw(&mut ChaCha8Rng::seed_from_u64(0), width);
        let length = width >> passes(width);
        for (at, found) in hadamard(&row, &mut vec![0.; width]).iter().enumerate() {
            let sign = |block: usize| (-1f32).powi((block & (at / length)).count_ones() as i32);
            let terms = row.iter().skip(at % length).step_by(length).enumerate();
            let expected: f32 = terms.map(|(block, value)| sign(block) * value).sum();
            assert!((found - expected).abs() < 1e-5, "{width}: {found} {expected}");
        }
    }
}

/// The cache files of other builds are trusted by their version alone.
#[test]
fn the_bytes_are_those_of_this_layout_version() {
    let values: Vec<_> = (0..100 * 96).map(|at: i32| (at * at % 101 - 50) as f32 / 64.).collect();
    let checksums = [63., 127.].map(|top| {
        let panel = QuantizedPanel::rounded_up_to(top, View::from_data([100, 96], &values[..]));
        let mut checksum = crate::Checksum::default();
        checksum.add(panel.bytes());
        u64::from_le_bytes(checksum.finish())
    });
    assert_eq!(
        (Int8MatMul::LAYOUT_VERSION, checksums),
        (2, [11314862368828990310, 14130665422590876845])
    );
}

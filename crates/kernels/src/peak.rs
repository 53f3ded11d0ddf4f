//! How fast this CPU multiplies, to judge the encoder's speed against.

use std::{hint::black_box, time::Instant};

use rten_simd::{
    Isa, SimdOp,
    ops::{BitOps, NumOps},
};

use crate::FrozenMatrix;

/// Measures two speeds in GFLOP/s on all threads: that of a feed-forward layer's matrix product,
/// and that of multiply-adds in registers.
pub fn matmul_speeds() -> [f64; 2] {
    let [rows, inputs, outputs] = [512, 768, 3072];
    let weight = FrozenMatrix::new(vec![0.5; outputs * inputs], [outputs, inputs]);
    let x = FrozenMatrix::new(vec![0.5; rows * inputs], [rows, inputs]);
    let matmul = best_speed(|| {
        black_box(x.times(&weight, None));
        2 * rows * inputs * outputs
    });
    [matmul, best_speed(|| MultiplyAdds.dispatch())]
}

/// The best GFLOP/s of several timings. `work` returns the number of operations that it did.
fn best_speed(work: impl Fn() -> usize + Sync) -> f64 {
    let once = |_| {
        let start = Instant::now();
        let operations: usize =
            rayon::broadcast(|_| (0..4).map(|_| work()).sum::<usize>()).iter().sum();
        operations as f64 / start.elapsed().as_secs_f64() / 1e9
    };
    (0..8).map(once).fold(0., f64::max)
}

struct MultiplyAdds;

impl SimdOp for MultiplyAdds {
    type Output = usize;

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> usize {
        const ROUNDS: usize = 2_000_000;
        let ops = isa.f32();
        let half = ops.splat(black_box(0.5));
        // Twelve independent chains hide the instruction's latency.
        let mut chains = black_box([half; 12]);
        for _ in 0..ROUNDS {
            for chain in &mut chains {
                *chain = ops.mul_add(*chain, half, half);
            }
        }
        2 * ROUNDS * black_box(chains).len() * ops.len()
    }
}

//! How fast this CPU multiplies, to judge the encoder's speed against.

use std::hint::black_box;

use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use rten_simd::{
    Isa, SimdOp,
    ops::{BitOps, NumOps},
};

use crate::{
    Activation, Clock, F32MatMul, FrozenMatrix, Int8MatMul, LinearKernel, MatMul, MatrixRef,
    WeightRef, matmul::packed::Int8Kernel,
};

/// Measures two speeds in GFLOP/s on all threads: that of a feed-forward layer's matrix product,
/// and that of multiply-adds in registers.
pub fn matmul_speeds(clock: Clock) -> [f64; 2] {
    [layer_speed(&F32MatMul, clock), best_speed(clock, || MultiplyAdds.dispatch())]
}

/// Like [`matmul_speeds`] in int8, where the layer's time includes quantizing its input. The peak is
/// known only for x86 processors.
pub fn int8_speeds(clock: Clock) -> Option<[f64; 2]> {
    let kernel = Int8Kernel::best()?;
    Some([
        layer_speed(&Int8MatMul, clock),
        best_speed(clock, || 2 * kernel.multiply_in_registers()),
    ])
}

fn layer_speed(matmul: &dyn MatMul, clock: Clock) -> f64 {
    let [rows, inputs, outputs] = [512, 768, 3072];
    // The int8 product's speed depends on the values' sizes. These have a bell curve, as real ones do.
    let random = &mut ChaCha8Rng::seed_from_u64(0);
    let mut bell = |_| (0..12).map(|_| random.random_range(-1f32..1.)).sum::<f32>();
    let x: Vec<_> = (0..rows * inputs).map(&mut bell).collect();
    let weight = FrozenMatrix::new((0..outputs * inputs).map(bell).collect(), [outputs, inputs]);
    let layer = LinearKernel { matmul, weight: WeightRef::Frozen(&weight), adapter: None };
    best_speed(clock, || {
        black_box(layer.forward(MatrixRef::new(&x, [rows, inputs]), None, Activation::None));
        2 * rows * inputs * outputs
    })
}

/// The best GFLOP/s of several timings. `work` returns the number of operations that it did.
fn best_speed(clock: Clock, work: impl Fn() -> usize + Sync) -> f64 {
    let once = |_| {
        let start = clock.start();
        let operations: usize =
            rayon::broadcast(|_| (0..4).map(|_| work()).sum::<usize>()).iter().sum();
        operations as f64 / start.seconds() / 1e9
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

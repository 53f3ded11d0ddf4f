//! Plain loops, compiled once for each set of vector instructions and chosen at run time.

use rten_simd::{Isa, SimdOp};

const LANES: usize = 32;

/// Adding 1.5 · 2²³ leaves the nearest integer in the mantissa. Unlike `as`, that is one vector
/// instruction.
pub(crate) const ROUNDER: f32 = 12_582_912.;

/// Runs `work` with the widest vectors that this CPU has. That reaches only code that is inlined
/// into it, so mark the closure `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    struct Work<F>(F);
    impl<T, F: FnOnce() -> T> SimdOp for Work<F> {
        type Output = T;
        #[inline(always)]
        fn eval<I: Isa>(self, _: I) -> T {
            self.0()
        }
    }
    Work(work).dispatch()
}

#[inline(always)]
pub(crate) fn add_to(total: &mut [f32], values: &[f32]) {
    for (total, value) in total.iter_mut().zip(values) {
        *total += value;
    }
}

/// The sum of `term(a[i], b[i])`, in lanes that the compiler can keep in vectors.
#[inline(always)]
pub(crate) fn sum_of(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let (a, a_rest) = a.as_chunks::<LANES>();
    let (b, b_rest) = b.as_chunks::<LANES>();
    let mut lanes = [0.; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            lanes[lane] += term(a[lane], b[lane]);
        }
    }
    for (lane, (&a, &b)) in lanes.iter_mut().zip(a_rest.iter().zip(b_rest)) {
        *lane += term(a, b);
    }
    fold_halves(lanes, |a, b| a + b)
}

/// The largest `key(value)`.
#[inline(always)]
pub(crate) fn largest_of(values: &[f32], key: impl Fn(f32) -> f32) -> f32 {
    // Unlike `f32::max`, this is one instruction.
    let larger = |a: f32, b: f32| if a > b { a } else { b };
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [f32::NEG_INFINITY; LANES];
    for chunk in chunks {
        for lane in 0..LANES {
            lanes[lane] = larger(lanes[lane], key(chunk[lane]));
        }
    }
    for (lane, &value) in lanes.iter_mut().zip(rest) {
        *lane = larger(*lane, key(value));
    }
    fold_halves(lanes, larger)
}

#[inline(always)]
fn fold_halves(mut lanes: [f32; LANES], join: impl Fn(f32, f32) -> f32) -> f32 {
    for half in [16, 8, 4, 2, 1] {
        for lane in 0..half {
            lanes[lane] = join(lanes[lane], lanes[lane + half]);
        }
    }
    lanes[0]
}

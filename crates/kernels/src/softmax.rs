//! The softmax of a row, as plain loops for [`vectorised`](crate::vector::vectorised).

use std::f32::consts::LOG2_E;

use crate::vector::{ROUNDER, largest_of, sum_of};

#[inline(always)]
pub(crate) fn softmax(row: &mut [f32]) {
    let largest = largest_of(row, |x| x);
    for x in row.iter_mut() {
        *x = power_of_two((*x - largest) * LOG2_E);
    }
    let scale = sum_of(row, row, |x, _| x).recip();
    for x in row.iter_mut() {
        *x *= scale;
    }
}

/// `2^x` for `x <= 0`, to a relative error of 2e-7. Tiny results are 0 and never subnormal.
#[inline(always)]
fn power_of_two(x: f32) -> f32 {
    // The Taylor series, from its sixth term down.
    const TERMS: [f32; 7] = [
        1.540_353e-4,
        1.333_355_8e-3,
        9.618_129e-3,
        5.550_411e-2,
        0.240_226_5,
        std::f32::consts::LN_2,
        1.,
    ];
    let rounded = x + ROUNDER;
    let fraction = x - (rounded - ROUNDER);
    let mut power = TERMS[0];
    for term in &TERMS[1..] {
        power = power.mul_add(fraction, *term);
    }
    if x < -80. {
        0.
    } else {
        f32::from_bits(power.to_bits().wrapping_add(rounded.to_bits() << 23))
    }
}

//! Which sums of a product fit in 16 bits.
//!
//! A 16-bit lane receives the products of two neighbouring bytes of each word of a group. Their sum
//! is at most the norm of the left side's bytes, measured from 128, times that of the weights. So
//! each side keeps, for each group, the largest squared norm of any of its lanes.

use bytemuck::{cast, cast_ref};

use super::{GROUP, Line, MIDDLE, STRIP};

/// Squares are rounded up to this unit, so that a group's sum of them fits in 16 bits.
const UNIT: u16 = 8;

/// The squared norms of both sides of a product.
#[derive(Clone, Copy)]
#[cfg_attr(not(any(test, target_arch = "x86_64")), expect(dead_code, reason = "x86 reads them"))]
pub(in crate::matmul) struct Norms<'a> {
    /// One for each group of each row.
    pub left: &'a [u16],
    /// One for each group of each strip.
    pub right: &'a [u16],
}

#[cfg(any(test, target_arch = "x86_64"))]
#[inline(always)]
pub(super) fn fits_in_16_bits(left: u16, right: u16) -> bool {
    const LIMIT: u32 = (i16::MAX as u32).pow(2) / (UNIT as u32).pow(2);
    u32::from(left) * u32::from(right) <= LIMIT
}

#[inline(always)]
pub(in crate::matmul) fn norms_of_rows(words: &[u32], norms: &mut [u16]) {
    for (group, norm) in words.as_chunks::<GROUP>().0.iter().zip(norms) {
        let mut lanes: [u16; 2 * GROUP] = cast(*group);
        for lane in &mut lanes {
            *lane = squares(*lane ^ MIDDLE as u16);
        }
        // Adding whole words sums both of their lanes, since neither can overflow.
        let words: [u32; GROUP] = cast(lanes);
        let [first, second]: [u16; 2] = cast(words.into_iter().fold(0, u32::wrapping_add));
        *norm = first.max(second);
    }
}

#[inline(always)]
pub(in crate::matmul) fn norms_of_lines(lines: &[Line], norms: &mut [u16]) {
    for (group, norm) in lines.as_chunks::<GROUP>().0.iter().zip(norms) {
        let mut lanes = [0u16; 2 * STRIP];
        for line in group {
            let pairs: &[u16; 2 * STRIP] = cast_ref(&line.0);
            for (lane, pair) in lanes.iter_mut().zip(pairs) {
                *lane = lane.wrapping_add(squares(*pair));
            }
        }
        *norm = lanes.into_iter().fold(0, u16::max);
    }
}

/// The sum of the squares of two signed bytes, in [`UNIT`]s.
#[inline(always)]
#[expect(clippy::manual_div_ceil, reason = "the sum cannot overflow, so one addition is enough")]
fn squares(pair: u16) -> u16 {
    let high = pair as i16 >> 8;
    let low = (pair << 8) as i16 >> 8;
    ((high * high) as u16 + (low * low) as u16 + (UNIT - 1)) / UNIT
}

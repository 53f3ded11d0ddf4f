//! The int8 product. Weights are scaled by output channel and activations by row, so a window's
//! result does not depend on what else is in its batch.
//!
//! A transformer has a few channels far larger than the rest, which would leave the others only a
//! few bits. So both operands first go through the same Hadamard transform, which spreads each
//! channel over 16 channels and leaves their product unchanged.

mod hadamard;
mod portable;
mod rows;
#[cfg(test)]
mod tests;
mod weights;

use self::rows::QuantizedRows;
pub(super) use self::weights::QuantizedPanel;
use super::{Direction, FEWEST_OUTPUTS, TileProduct, packed::Int8Kernel};
use crate::{F32MatMul, MatMul, MatrixRef, WeightRef, vector::ROUNDER};

/// Multiplies by large frozen weights in int8, and by all others in f32.
#[derive(Debug)]
pub struct Int8MatMul;

impl Int8MatMul {
    /// Without VNNI, an x86 processor's weights are quantized to 7 bits instead of 8. The kernel
    /// then adds pairs of products in 16 bits, which 8-bit weights could overflow.
    pub fn has_8_bit_weights() -> bool {
        Int8Kernel::best()
            .map_or_else(portable::takes_8_bit_weights, Int8Kernel::takes_8_bit_weights)
    }
}

impl MatMul for Int8MatMul {
    fn prepare<'a>(
        &self,
        left: MatrixRef<'a>,
        weight: WeightRef<'a>,
        direction: Direction,
    ) -> TileProduct<'a> {
        match weight {
            WeightRef::Frozen(weight) if weight.shape()[0] >= FEWEST_OUTPUTS => {
                let left = QuantizedRows::new(left, Int8Kernel::best());
                Box::new(move |tile, out| {
                    left.times(weight.quantized_panel(tile, direction), tile, out)
                })
            }
            _ => F32MatMul.prepare(left, weight, direction),
        }
    }
}

/// The low byte of the nearest integer.
#[inline(always)]
fn low_byte(value: f32) -> u8 {
    (value + ROUNDER).to_bits() as u8
}

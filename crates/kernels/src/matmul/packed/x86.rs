//! The vectors of x86 processors, and a packed product for each of their sets of instructions.

use std::{
    arch::{asm, x86_64::*},
    hint::black_box,
};

use super::{
    Int8Instructions, Norms, Operands, Output,
    blocks::{PairSums, Vector, multiply, multiply_in_groups},
};

pub(super) fn int8_instructions() -> impl Iterator<Item = Int8Instructions> {
    let avx2 = is_x86_feature_detected!("avx2");
    let all = [
        (Int8Instructions::Avx512Vnni, has_avx512() && is_x86_feature_detected!("avx512vnni")),
        (Int8Instructions::AvxVnni, avx2 && is_x86_feature_detected!("avxvnni")),
        (Int8Instructions::Avx512, has_avx512()),
        (Int8Instructions::Avx2, avx2),
    ];
    all.into_iter().filter_map(|(instructions, is_there)| is_there.then_some(instructions))
}

fn has_avx512() -> bool {
    is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512bw")
}

/// # Safety
/// The processor must have the `instructions`.
pub(super) unsafe fn multiply_int8(
    instructions: Int8Instructions,
    operands: Operands,
    norms: Norms,
    output: impl Output,
) {
    // SAFETY: the caller's promise.
    unsafe {
        match instructions {
            Int8Instructions::Avx512Vnni => avx512_vnni(operands, output),
            Int8Instructions::AvxVnni => avx_vnni(operands, output),
            Int8Instructions::Avx512 => avx512(operands, norms, output),
            Int8Instructions::Avx2 => avx2(operands, norms, output),
        }
    }
}

#[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
fn avx512_vnni(operands: Operands, output: impl Output) {
    let dot = |sums, left, right| _mm512_dpbusd_epi32(sums, left, right);
    // SAFETY: this function enables the vector's instructions.
    unsafe { multiply::<Zmm, 8>(operands, |a, b, c| Zmm(dot(a.0, b.0, c.0)), output) }
}

#[target_feature(enable = "avx2,avxvnni")]
fn avx_vnni(operands: Operands, output: impl Output) {
    let dot = |sums, left, right| _mm256_dpbusd_avx_epi32(sums, left, right);
    // SAFETY: this function enables the vector's instructions.
    unsafe { multiply::<Ymm, 6>(operands, |a, b, c| Ymm(dot(a.0, b.0, c.0)), output) }
}

#[target_feature(enable = "avx512f,avx512bw")]
fn avx512(operands: Operands, norms: Norms, output: impl Output) {
    // SAFETY: this function enables the vector's instructions.
    unsafe { multiply_in_groups::<Zmm, 8>(operands, norms, output) }
}

#[target_feature(enable = "avx2")]
fn avx2(operands: Operands, norms: Norms, output: impl Output) {
    // SAFETY: this function enables the vector's instructions.
    unsafe { multiply_in_groups::<Ymm, 6>(operands, norms, output) }
}

/// # Safety
/// The processor must have the `instructions`.
pub(super) unsafe fn multiply_in_registers(instructions: Int8Instructions) -> usize {
    macro_rules! chains {
        ($features:literal, $zero:ident, $multiply:expr) => {{
            #[target_feature(enable = $features)]
            fn run() -> usize {
                const ROUNDS: usize = 2_000_000;
                // Twelve independent chains hide the instruction's latency.
                let (weights, mut chains) = black_box(($zero(), [$zero(); 12]));
                for _ in 0..ROUNDS {
                    for chain in &mut chains {
                        *chain = $multiply(*chain, weights);
                    }
                }
                ROUNDS * size_of_val(&black_box(chains))
            }
            // SAFETY: the caller's promise.
            unsafe { run() }
        }};
    }
    match instructions {
        Int8Instructions::Avx512Vnni => {
            chains!("avx512f,avx512vnni", _mm512_setzero_si512, |a, b| _mm512_dpbusd_epi32(a, a, b))
        }
        Int8Instructions::AvxVnni => {
            chains!("avx2,avxvnni", _mm256_setzero_si256, |a, b| _mm256_dpbusd_avx_epi32(a, a, b))
        }
        Int8Instructions::Avx512 => {
            chains!("avx512f,avx512bw", _mm512_setzero_si512, _mm512_maddubs_epi16)
        }
        Int8Instructions::Avx2 => chains!("avx2", _mm256_setzero_si256, _mm256_maddubs_epi16),
    }
}

/// The compiler would regroup a chain of plain additions, for which AVX2 has too few registers.
#[inline]
#[target_feature(enable = "avx2")]
fn add_16_in_order(sums: __m256i, terms: __m256i) -> __m256i {
    let mut sums = _mm256_add_epi16(sums, terms);
    // SAFETY: the assembly is only a comment.
    unsafe { asm!("/* {0} */", inout(ymm_reg) sums, options(nomem, nostack, preserves_flags)) };
    sums
}

macro_rules! vector {
    ($name:ident($raw:ty): $splat:ident, $splat_16:ident, $multiply_bytes:ident, $add_16:ident,
     $subtract_16:ident, $multiply_16:ident, $add_32:ident) => {
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        struct $name($raw);

        // SAFETY: any bits are a valid vector, and it has no padding.
        unsafe impl bytemuck::Zeroable for $name {}
        // SAFETY: as above.
        unsafe impl bytemuck::Pod for $name {}

        // SAFETY, for each method: the caller promises that the processor has the instructions.
        impl Vector for $name {
            #[inline(always)]
            unsafe fn splat(word: u32) -> Self {
                Self(unsafe { $splat(word as i32) })
            }
        }

        impl PairSums for $name {
            #[inline(always)]
            unsafe fn multiply_bytes(self, signed: Self) -> Self {
                Self(unsafe { $multiply_bytes(self.0, signed.0) })
            }

            #[inline(always)]
            unsafe fn add_16(self, other: Self) -> Self {
                Self(unsafe { $add_16(self.0, other.0) })
            }

            #[inline(always)]
            unsafe fn subtract_16(self, other: Self) -> Self {
                Self(unsafe { $subtract_16(self.0, other.0) })
            }

            #[inline(always)]
            unsafe fn add_pairs(self, pairs: Self) -> Self {
                Self(unsafe { $add_32(self.0, $multiply_16(pairs.0, $splat_16(1))) })
            }
        }
    };
}

vector!(Ymm(__m256i): _mm256_set1_epi32, _mm256_set1_epi16, _mm256_maddubs_epi16, add_16_in_order,
    _mm256_sub_epi16, _mm256_madd_epi16, _mm256_add_epi32);
vector!(Zmm(__m512i): _mm512_set1_epi32, _mm512_set1_epi16, _mm512_maddubs_epi16, _mm512_add_epi16,
    _mm512_sub_epi16, _mm512_madd_epi16, _mm512_add_epi32);

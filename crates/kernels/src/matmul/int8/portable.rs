//! The int8 product of rten, for a processor that has no [`Int8Kernel`](super::Int8Kernel), such as
//! an ARM one. rten packs both sides again, in its own layout.

use std::{cell::LazyCell, sync::OnceLock};

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, PackedAMatrix, PackedBMatrix};
use rten_tensor::NdTensorView;

use crate::matmul::packed::{Operands, Output, PER_WORD};

thread_local! {
    static KERNEL: LazyCell<GemmExecutor<u8, i8, i32>> = LazyCell::new(GemmExecutor::new);
}

pub(super) type RepackedLeft = OnceLock<PackedAMatrix<u8>>;
pub(super) type RepackedRight = OnceLock<PackedBMatrix<i8>>;

pub(super) fn takes_8_bit_weights() -> bool {
    !KERNEL.with(|kernel| kernel.may_saturate())
}

pub(super) fn multiply(
    Operands { left, right, shape }: Operands,
    repacked_left: &RepackedLeft,
    repacked_right: &RepackedRight,
    mut output: impl Output,
) {
    let rows = left.len() / shape.depth;
    let length = shape.depth * PER_WORD;
    let mut sums = vec![0; rows * shape.columns];
    KERNEL.with(|kernel| {
        let left = repacked_left.get_or_init(|| {
            let bytes: &[u8] = bytemuck::cast_slice(left);
            kernel.prepack_a(NdTensorView::from_data([rows, length], bytes))
        });
        let right = repacked_right.get_or_init(|| {
            let words: Vec<_> =
                (0..shape.columns).flat_map(|column| shape.column(right, column)).collect();
            let bytes: &[i8] = bytemuck::cast_slice(&words);
            kernel.prepack_b(NdTensorView::from_data([shape.columns, length], bytes).transposed())
        });
        let left = GemmInputA::Packed(left);
        let right = GemmInputB::Packed(right);
        kernel.gemm(&mut sums, left, right, Default::default()).expect("the shapes agree");
    });
    for (row, sums) in sums.chunks_exact(shape.columns).enumerate() {
        output(row, 0, bytemuck::cast_slice(sums));
    }
}

//! f32 matrix products. Biases are added elsewhere, since the kernel adds them one value at a time.

use std::cell::LazyCell;

use rten_gemm::{
    GemmExecutor, GemmInputA, GemmInputB, GemmOptions, GemmUninitOptions, PackedBMatrix,
};
use rten_tensor::{NdTensorView, prelude::*};

pub(crate) type View<'a> = NdTensorView<'a, f32, 2>;

/// The right side of a product: a view, or a matrix packed beforehand.
pub(crate) type Right<'a> = GemmInputB<'a, f32>;

thread_local!(static KERNEL: LazyCell<GemmExecutor> = LazyCell::new(GemmExecutor::new));

pub(crate) fn pack(right: View) -> PackedBMatrix<f32> {
    KERNEL.with(|kernel| kernel.prepack_b(right))
}

/// Computes `out = scale · left · right`, replacing the contents of the reused buffer `out`.
pub(crate) fn product_into(out: &mut Vec<f32>, left: View, right: Right, scale: f32) {
    let length = left.size(0) * right.cols();
    out.clear();
    out.reserve(length);
    let options = GemmUninitOptions { alpha: scale, ..Default::default() };
    let room = &mut out.spare_capacity_mut()[..length];
    KERNEL
        .with(|kernel| {
            kernel.gemm_uninit(room, GemmInputA::Unpacked(left), right, options).map(|_| ())
        })
        .expect("the shapes agree");
    // SAFETY: the product has written all of `room`.
    unsafe { out.set_len(length) };
}

/// `out += scale · left · right`
pub(crate) fn add_product(out: &mut [f32], left: View, right: Right, scale: f32) {
    let options = GemmOptions { alpha: scale, beta: 1., ..Default::default() };
    KERNEL
        .with(|kernel| kernel.gemm(out, GemmInputA::Unpacked(left), right, options))
        .expect("the shapes agree");
}

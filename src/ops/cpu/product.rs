//! f32 matrix products, and the packed forms of a frozen matrix.

use std::{cell::LazyCell, sync::OnceLock};

use rten_gemm::{
    BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, GemmUninitOptions, PackedBMatrix,
};
use rten_tensor::{NdTensorView, prelude::*};

use super::{dense::Dense, int8::Quantised};
use crate::ops::Frozen;

pub(super) type View<'a> = NdTensorView<'a, f32, 2>;

/// The right side of a product: a view, or a matrix packed beforehand.
pub(super) type Right<'a> = GemmInputB<'a, f32>;

thread_local!(static KERNEL: LazyCell<GemmExecutor> = LazyCell::new(GemmExecutor::new));

/// The forms of a frozen matrix that products read fastest, each made on first use.
#[derive(Default)]
pub(in crate::ops) struct Packings {
    forward: OnceLock<PackedBMatrix<f32>>,
    backward: OnceLock<PackedBMatrix<f32>>,
    int8: OnceLock<Quantised>,
}

impl Frozen {
    /// For `x · selfᵀ`.
    pub(super) fn forward(&self) -> Right<'_> {
        Right::Packed(self.packed(&self.packings().forward, |view| pack(view.transposed())))
    }

    /// For `gradient · self`.
    pub(super) fn backward(&self) -> Right<'_> {
        Right::Packed(self.packed(&self.packings().backward, pack))
    }

    pub(super) fn int8(&self) -> &Quantised {
        self.packed(&self.packings().int8, Quantised::new)
    }

    /// `pack` must not use rayon: its thread could steal a task that waits for this very cell.
    fn packed<'a, T>(&self, cell: &'a OnceLock<T>, pack: impl FnOnce(View) -> T) -> &'a T {
        cell.get_or_init(|| {
            let packed = pack(View::from_data(self.shape(), &*self.values()));
            self.release();
            packed
        })
    }
}

pub(super) fn pack(right: View) -> PackedBMatrix<f32> {
    KERNEL.with(|kernel| kernel.prepack_b(right))
}

/// `scale · left · right + bias`
pub(super) fn product(left: View, right: Right, scale: f32, bias: Option<&[f32]>) -> Dense {
    let shape = [left.size(0), right.cols()];
    let mut out = Vec::new();
    product_into(&mut out, left, right, scale, bias);
    Dense::new(out, shape)
}

/// Like [`product`], in the place of what a reused buffer holds.
pub(super) fn product_into(
    out: &mut Vec<f32>,
    left: View,
    right: Right,
    scale: f32,
    bias: Option<&[f32]>,
) {
    let length = left.size(0) * right.cols();
    out.clear();
    out.reserve(length);
    let options =
        GemmUninitOptions { alpha: scale, bias: bias.map(BiasVector::Row), ..Default::default() };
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
pub(super) fn add_product(out: &mut [f32], left: View, right: Right, scale: f32) {
    let options = GemmOptions { alpha: scale, beta: 1., ..Default::default() };
    KERNEL
        .with(|kernel| kernel.gemm(out, GemmInputA::Unpacked(left), right, options))
        .expect("the shapes agree");
}

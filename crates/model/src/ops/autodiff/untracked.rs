//! The same interface as `tracked`, for a build that only predicts.

use std::marker::PhantomData;

use super::KernelMatrix;
use crate::ops::Matrix;

pub(in crate::ops) struct Node<M, const N: usize>(PhantomData<M>);

impl<M: KernelMatrix, const N: usize> Node<M, N> {
    pub(in crate::ops) fn split(matrices: [Option<&Matrix>; N]) -> ([Option<M>; N], Self) {
        (matrices.map(|matrix| matrix.cloned().map(M::of)), Self(PhantomData))
    }

    pub(in crate::ops) fn wanted(&self) -> [bool; N] {
        [false; N]
    }

    pub(in crate::ops) fn finish(
        self,
        output: M,
        _backward: impl FnOnce(M) -> [Option<M>; N],
    ) -> Matrix {
        output.untracked()
    }
}

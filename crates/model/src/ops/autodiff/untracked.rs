//! The same interface as `tracked`, for a build that only predicts.

use crate::ops::{Matrix, host::HostMatrix};

pub(in crate::ops) struct GraphNode<const N: usize>;

impl<const N: usize> GraphNode<N> {
    pub(in crate::ops) fn split(matrices: [Option<&Matrix>; N]) -> ([Option<HostMatrix>; N], Self) {
        (matrices.map(|matrix| matrix.cloned().map(HostMatrix::of)), Self)
    }

    pub(in crate::ops) fn wanted(&self) -> [bool; N] {
        [false; N]
    }

    pub(in crate::ops) fn finish(
        self,
        output: HostMatrix,
        _backward: impl FnOnce(HostMatrix) -> [Option<HostMatrix>; N],
    ) -> Matrix {
        output.into_matrix()
    }
}

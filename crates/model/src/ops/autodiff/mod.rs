//! How a kernel's result becomes a burn tensor. With the `training` feature, its backward pass also
//! joins burn's graph. Without it, burn's autodiff is not compiled at all.

#[cfg(feature = "training")]
mod tracked;
#[cfg(not(feature = "training"))]
mod untracked;

use burn_backend::{Backend, tensor::FloatTensor};
use burn_dispatch::{BackendTensor, DispatchTensor, DispatchTensorKind};

#[cfg(feature = "training")]
pub(super) use self::tracked::Node;
#[cfg(not(feature = "training"))]
pub(super) use self::untracked::Node;
use super::{Matrix, host::HostMatrix};

/// The node of an operation on the tuned CPU path.
pub(super) type GraphNode<const N: usize> = Node<HostMatrix, N>;

/// The values of a matrix, as the kernels of one backend take them.
pub(super) trait KernelMatrix: From<FloatTensor<Self::Backend>> + 'static {
    type Backend: Backend;

    fn into_tensor(self) -> FloatTensor<Self::Backend>;

    /// Panics if the tensor belongs to another backend.
    fn untag(tensor: DispatchTensorKind) -> BackendTensor<Self::Backend>;

    fn tag(tensor: BackendTensor<Self::Backend>) -> DispatchTensorKind;

    /// Takes the values of a matrix, which must not be tracking gradients.
    fn of(matrix: Matrix) -> Self {
        Self::untag(matrix.into_dispatch().kind).float().into()
    }

    /// Makes a matrix that tracks no gradient.
    fn untracked(self) -> Matrix {
        let kind = Self::tag(BackendTensor::Float(self.into_tensor()));
        let autodiff = burn_dispatch::DispatchAutodiffContext::Disabled;
        Matrix::from_dispatch(DispatchTensor { kind, autodiff })
    }
}

impl<M: KernelMatrix> Node<M, 1> {
    pub(super) fn single(matrix: &Matrix) -> (M, Self) {
        let ([values], node) = Self::split([Some(matrix)]);
        (values.expect("the matrix is given"), node)
    }
}

//! How a kernel's result becomes a burn tensor. With the `training` feature, its backward pass also
//! joins burn's graph. Without it, burn's autodiff is not compiled at all.

#[cfg(feature = "training")]
mod tracked;
#[cfg(not(feature = "training"))]
mod untracked;

#[cfg(feature = "training")]
pub(super) use self::tracked::GraphNode;
#[cfg(not(feature = "training"))]
pub(super) use self::untracked::GraphNode;
use super::{Matrix, host::HostMatrix};

impl GraphNode<1> {
    pub(super) fn single(matrix: &Matrix) -> (HostMatrix, Self) {
        let ([values], node) = Self::split([Some(matrix)]);
        (values.expect("the matrix is given"), node)
    }
}

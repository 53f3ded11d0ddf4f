//! The costly operations as libtorch's fused ones. burn's libtorch backend fuses nothing, so on a
//! GPU the plain operations spend most of their time reading and writing intermediate values.
#![allow(deprecated, reason = "upstream plans to drop its libtorch backend")]

mod attention;
mod linear;
mod norm;
mod rotate;

pub(super) use attention::{attention, can_fuse};
use burn_dispatch::{
    BackendTensor, DispatchTensorKind,
    backends::{LibTorch, libtorch::TchTensor},
};
use burn_tensor::FloatDType;
pub(super) use linear::linear;
pub(super) use norm::layer_norm;
pub(super) use rotate::rotate;
use tch::{Kind, Tensor, kind::Element};

use super::{
    Compute,
    autodiff::{KernelMatrix, Node},
};

/// burn writes in place to a `TchTensor` that has no clone. A backward pass must therefore keep the
/// `TchTensor` of an input that it reads, and not only libtorch's tensor inside it.
type TorchNode<const N: usize> = Node<TchTensor, N>;

impl KernelMatrix for TchTensor {
    type Backend = LibTorch;

    fn into_tensor(self) -> Self {
        self
    }

    fn untag(tensor: DispatchTensorKind) -> BackendTensor<LibTorch> {
        match tensor {
            DispatchTensorKind::LibTorch(tensor) => tensor,
            _ => unreachable!("a libtorch device has only libtorch's tensors"),
        }
    }

    fn tag(tensor: BackendTensor<LibTorch>) -> DispatchTensorKind {
        DispatchTensorKind::LibTorch(tensor)
    }
}

/// The number type of the matrix products.
fn product_kind(compute: &Compute) -> Kind {
    match compute.half() {
        Some(FloatDType::BF16) => Kind::BFloat16,
        Some(_) => Kind::Half,
        None => Kind::Float,
    }
}

fn cast(values: TchTensor, kind: Kind) -> TchTensor {
    if values.tensor.kind() == kind { values } else { TchTensor::new(values.tensor.to_kind(kind)) }
}

/// Hands a new tensor to burn, in f32.
fn result(values: Tensor) -> TchTensor {
    TchTensor::new(values.to_kind(Kind::Float))
}

/// Copies `values` to the device of `beside`, without waiting for the work that is queued there.
fn upload<T: Element>(values: &[T], beside: &Tensor) -> Tensor {
    Tensor::from_slice(values).to_device_(beside.device(), T::KIND, true, false)
}

fn upload_indices(indices: impl IntoIterator<Item = usize>, beside: &Tensor) -> Tensor {
    upload(&indices.into_iter().map(|index| index as i32).collect::<Vec<_>>(), beside)
}

/// Starts libtorch's own autograd at `values`, for an operation whose fused backward pass can be
/// reached in no other way.
fn leaf(values: &Tensor, is_wanted: bool) -> Tensor {
    values.detach().set_requires_grad(is_wanted)
}

/// The gradients of those `leaves` that want one, given the gradient `dy` of `y`.
fn gradients<const N: usize>(
    y: &Tensor,
    dy: &Tensor,
    leaves: [Option<&Tensor>; N],
) -> [Option<Tensor>; N] {
    let leaves = leaves.map(|leaf| leaf.filter(|leaf| leaf.requires_grad()));
    let wanted: Vec<_> = leaves.into_iter().flatten().collect();
    let mut found = Tensor::run_backward(&[y * dy], &wanted, false, false).into_iter();
    leaves.map(|leaf| leaf.and_then(|_| found.next()))
}

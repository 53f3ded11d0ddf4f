//! A tensor of burn's CPU backend seen as a slice, with no copy in either direction.

use burn_backend::TensorMetadata;
use burn_dispatch::{
    BackendTensor, DispatchTensorKind,
    backends::{Flex, flex::FlexTensor},
};
use burn_tensor::TensorData;
use virgule_kernels::{Dense, MatrixRef};

use super::{Matrix, autodiff::KernelMatrix};

/// A contiguous matrix in the host's memory. Cloning shares its values.
#[derive(Clone)]
pub(super) struct HostMatrix(pub FlexTensor);

impl HostMatrix {
    pub(super) fn into_matrix(self) -> Matrix {
        Matrix::from_primitive::<Flex>(self.0)
    }

    pub(super) fn borrowed(&self) -> MatrixRef<'_> {
        let start = self.0.layout().start_offset();
        let shape = self.0.shape().dims::<2>();
        MatrixRef::new(&self.0.storage()[start..][..shape[0] * shape[1]], shape)
    }

    pub(super) fn borrowed_if_any(matrix: &Option<Self>) -> Option<MatrixRef<'_>> {
        matrix.as_ref().map(Self::borrowed)
    }

    /// Returns the values for writing, and copies them first if they are shared.
    pub(super) fn values_mut(&mut self) -> &mut [f32] {
        let start = self.0.layout().start_offset();
        let length = self.borrowed().values.len();
        &mut self.0.storage_mut()[start..][..length]
    }
}

impl KernelMatrix for HostMatrix {
    type Backend = Flex;

    fn into_tensor(self) -> FlexTensor {
        self.0
    }

    fn untag(tensor: DispatchTensorKind) -> BackendTensor<Flex> {
        match tensor {
            DispatchTensorKind::Flex(tensor) => tensor,
            #[allow(unreachable_patterns, reason = "the other kinds depend on the features")]
            _ => unreachable!("the tuned path has only CPU tensors"),
        }
    }

    fn tag(tensor: BackendTensor<Flex>) -> DispatchTensorKind {
        DispatchTensorKind::Flex(tensor)
    }
}

impl From<FlexTensor> for HostMatrix {
    fn from(tensor: FlexTensor) -> Self {
        Self(if tensor.is_contiguous() { tensor } else { tensor.to_contiguous() })
    }
}

impl From<Dense> for HostMatrix {
    fn from(Dense { values, rows, columns }: Dense) -> Self {
        Self(FlexTensor::from_data(TensorData::new(values, [rows, columns])))
    }
}

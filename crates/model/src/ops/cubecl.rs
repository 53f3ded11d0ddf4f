//! What `cuda` and `wgpu` share, which is CubeCL, burn's compiler of GPU kernels.

use ::cubecl::config::{CubeClRuntimeConfig, RuntimeConfig, cache::CacheConfig};
use burn_backend::tensor::FloatTensor;
use burn_dispatch::{BackendTensor, DispatchTensorKind, backends::Cube};

use super::autodiff::KernelMatrix;

pub(super) type CubeMatrix = Wrapped<FloatTensor<Cube>>;

/// The compiler cannot tell `FloatTensor<Cube>` from any other type when it looks for overlapping
/// `impl`s, so the tensor needs a wrapper, and that wrapper's `From` must be generic.
pub(super) struct Wrapped<T>(T);

impl<T> From<T> for Wrapped<T> {
    fn from(tensor: T) -> Self {
        Self(tensor)
    }
}

impl KernelMatrix for CubeMatrix {
    type Backend = Cube;

    fn into_tensor(self) -> FloatTensor<Cube> {
        self.0
    }

    fn untag(tensor: DispatchTensorKind) -> BackendTensor<Cube> {
        match tensor {
            DispatchTensorKind::Cube(tensor) => tensor,
            _ => unreachable!("a CubeCL device has only CubeCL's tensors"),
        }
    }

    fn tag(tensor: BackendTensor<Cube>) -> DispatchTensorKind {
        DispatchTensorKind::Cube(tensor)
    }
}

/// Keeps compiled kernels in the user's cache. By default CubeCL keeps only its choices among them,
/// and writes those into any Rust project that the program runs in.
pub(super) fn keep_compiled_kernels() {
    let mut config = CubeClRuntimeConfig::from_current_dir().override_from_env();
    config.compilation.cache = true;
    if matches!(config.environment.path, CacheConfig::Target) {
        config.environment.path = CacheConfig::Global;
    }
    // A program that has configured CubeCL already keeps its settings.
    CubeClRuntimeConfig::try_set(config);
}

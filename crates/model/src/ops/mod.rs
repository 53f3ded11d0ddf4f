//! Devices, and the few operations that layers are made of.
//!
//! Every value is a matrix, and a batch is its windows' rows one after another, with no padding.
//! Each operation is written in plain burn, which any backend can run. On the `cpu` device, those
//! that take most of the time call `virgule-kernels` instead, which is the *tuned* path.
//! On libtorch, they call its fused operations.

mod activation;
mod adamw;
mod attention;
mod autodiff;
mod backend;
#[cfg(feature = "cubecl")]
mod cubecl;
mod device;
mod dropout;
mod gru;
mod host;
#[cfg(feature = "tch")]
mod libtorch;
mod linear;
mod loss;
mod norm;
mod rotate;
mod rows;
#[cfg(test)]
mod tests;
mod weight;

pub use adamw::{Moments, Update, adamw, global_norm};
pub(crate) use attention::{AttentionPlan, RelativePositions, attention};
pub use device::{Compute, Device, Precision};
pub(crate) use dropout::dropout;
pub(crate) use gru::{Gru, gru};
pub(crate) use linear::{Adapter, Linear, linear};
pub use loss::cross_entropy;
pub(crate) use norm::{LayerNorm, add_norm};
pub(crate) use rotate::rotate;
pub(crate) use rows::{lookup, rows};
pub use weight::{Parameter, Weight};

/// `[rows, columns]` of f32. A vector is one row.
pub type Matrix = burn_tensor::Tensor<2>;

/// A matrix's values, row by row, on the host.
pub fn values(matrix: Matrix) -> Vec<f32> {
    matrix.into_data().iter::<f32>().collect()
}

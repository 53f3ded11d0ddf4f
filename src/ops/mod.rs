//! Devices, and the few operations that layers are made of.
//!
//! Every value is a matrix, and a batch is its windows' rows one after another, with no padding.
//! Each operation has a plain burn version, which any backend runs, and a tuned one in [`cpu`]
//! with its own backward pass.

mod activation;
mod adamw;
mod attention;
mod cpu;
mod device;
mod dropout;
mod frozen;
mod gru;
mod layout;
mod linear;
mod loss;
mod memory;
mod norm;
mod rotate;
mod rows;
#[cfg(test)]
mod tests;
mod weight;

pub(crate) use activation::Activation;
pub(crate) use adamw::{AdamW, Moments, global_norm};
pub(crate) use attention::{Attention, Relative, attention};
pub(crate) use cpu::matmul_speeds;
pub(crate) use device::Compute;
pub use device::{Device, Precision};
pub(crate) use dropout::{Dropout, dropout};
pub(crate) use frozen::{Element, Frozen, MappedFile};
pub(crate) use gru::{Gru, gru};
pub(crate) use layout::{Layout, Span};
pub(crate) use linear::{Adapter, Linear, linear};
pub(crate) use loss::cross_entropy;
pub(crate) use memory::keep_freed_memory;
pub(crate) use norm::{Norm, add_norm};
pub(crate) use rotate::{Rotation, rotate};
pub(crate) use rows::{lookup, rows};
pub(crate) use weight::{Parameter, Weight};

/// `[rows, columns]` of f32. A vector is one row.
pub(crate) type Matrix = burn::Tensor<2>;

/// A matrix's values, row by row, on the host.
pub(crate) fn values(matrix: Matrix) -> Vec<f32> {
    matrix.into_data().iter::<f32>().collect()
}

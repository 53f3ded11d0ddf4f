//! The CPU operations that a transformer is made of, tuned for speed: slices in, slices out.
//!
//! Each operation has a forward pass and, for training, a hand-written backward pass. The crate
//! knows nothing of burn or of models, and `virgule-model` connects it to both. Matrix products in f32
//! and special functions come from rten. Those in int8 are this crate's own. Both pick
//! their vector instructions at run time.
//!
//! ```
//! use virgule_kernels::{Activation, F32MatMul, FrozenMatrix, LinearKernel, MatrixRef, WeightRef};
//!
//! let matrix = FrozenMatrix::new(vec![1., 2., 3., 4.], [2, 2]);
//! let x = MatrixRef::new(&[1., 1.], [1, 2]);
//! let weight = WeightRef::Frozen(&matrix);
//! let layer = LinearKernel { matmul: &F32MatMul, weight, adapter: None };
//! assert_eq!(layer.forward(x, None, Activation::None).values, [3., 7.]);
//! ```
//!
//! Threads divide a matrix by rows, or into chunks of a fixed size whose results are summed in
//! order, so no value depends on the number of threads. All of Virgule's `unsafe` code is here.
//!
//! This crate is internal to Virgule and may change in any release. Depend on `virgule` instead.

mod activation;
mod adamw;
mod allocator;
mod attention;
mod checksum;
mod clock;
mod dropout;
mod layout;
mod linear;
mod loss;
mod matmul;
mod matrix;
mod norm;
mod peak;
mod rotary;
mod rows;
mod softmax;
mod vector;

pub use activation::Activation;
pub use adamw::{AdamW, sum_of_squares};
pub use allocator::keep_freed_memory;
pub use attention::{AttentionInputs, AttentionKernel};
pub use checksum::Checksum;
pub use clock::{Clock, Stopwatch};
pub use dropout::{Dropout, DropoutMask};
pub use layout::{AttentionSpan, AttentionTile, BatchLayout};
pub use linear::{AdapterRef, LinearKernel, SavedForBackward};
pub use loss::cross_entropy_in_place;
pub use matmul::{F32MatMul, FloatFormat, FrozenMatrix, Int8MatMul, MappedFile, MatMul, WeightRef};
pub use matrix::{Dense, MatrixRef};
pub use norm::NormKernel;
pub use peak::{int8_speeds, matmul_speeds};
pub use rotary::RotaryTable;
pub use rows::{gather_rows, scatter_rows};

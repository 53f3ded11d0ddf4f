//! One model of an ensemble, and how it slides over a text in overlapping windows.

mod batch;
mod model;
mod stream;
#[cfg(test)]
mod tests;
mod windows;

pub use model::Member;
pub use stream::{ModelStream, closing_context};
pub use windows::{Windower, frame};

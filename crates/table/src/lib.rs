//! Tables in files: Parquet, CSV and JSON Lines.

mod frames;

pub use frames::{FrameWriter, TableFormat, is_formula};

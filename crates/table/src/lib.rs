//! Tables in files: reads the text in Parquet, CSV and JSON Lines, adds a column to the first two,
//! and writes frames.
//!
//! A table is read, and gets its column, in batches on the caller's thread. That takes only polars'
//! codecs and never its thread pool, so it works in a forked child too.
//!
//! This crate is internal to Virgule and may change in any release. Depend on `virgule` instead.

mod columns;
mod csv;
mod frames;
mod json_lines;
mod parquet;
mod table;
#[cfg(test)]
mod tests;
mod text;

pub use columns::{Columns, Fields};
pub use csv::Csv;
pub use frames::{FrameWriter, TableFormat, is_formula};
pub use json_lines::JsonLines;
pub use parquet::{Parquet, hide_caught_panics};
pub use table::{AddColumn, Batch, NewColumn, Row, Table};
pub use text::TableText;

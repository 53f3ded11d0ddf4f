//! Marks, and the words that they follow.

mod mark;

pub(crate) use mark::{Mark, MarkSet};

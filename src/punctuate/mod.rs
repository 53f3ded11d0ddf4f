//! Punctuates a transcript with an ensemble.
//!
//! A text passes through four stages: [`language`] chooses its language, [`pipeline`] has the members
//! vote on its words, [`edits`] turns the votes into edits, and [`output`] lays out the result.

mod edits;
#[cfg(feature = "cli")]
pub(crate) mod files;
pub(crate) mod language;
mod options;
mod output;
mod pipeline;
mod punctuator;
mod stream;
#[cfg(test)]
mod tests;
mod voters;
mod whole_source;

pub use language::Quality;
pub use options::{Layout, Options};
pub use output::{Rewrite, Word};
pub use punctuator::{Punctuated, Punctuator};
pub use stream::Stream;

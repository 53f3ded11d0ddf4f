//! Punctuates a transcript with an ensemble.
//!
//! A text passes through four stages: [`language`] chooses its language, [`pipeline`] has the members
//! vote on its words, [`edits`] turns the votes into edits, and [`output`] lays out the result.

mod documents;
mod edits;
#[cfg(feature = "cli")]
pub(crate) mod files;
#[cfg(feature = "cli")]
pub(crate) mod keywords;
pub(crate) mod language;
mod live;
mod options;
mod out_field;
mod output;
mod outputs;
mod pipeline;
#[cfg(feature = "cli")]
pub(crate) mod protocol;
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

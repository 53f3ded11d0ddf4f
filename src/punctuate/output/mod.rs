//! Lays out the edited text as the source, prose, subtitles or a list of words.

mod cue_breaks;
mod printer;
mod prose;
mod rewrite;
mod subtitles;
mod word;

pub(crate) use printer::{LocatedPiece, Printer};
pub use rewrite::Rewrite;
pub use word::Word;

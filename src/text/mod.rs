//! Marks, and the words that they follow.

mod align;
mod aside;
mod case;
mod character;
mod language;
mod mark;
mod piece;
mod split;
mod word;

pub(crate) use align::align;
pub(crate) use case::{Case, lower, open_sentence};
pub(crate) use character::{is_line_break, is_mark, is_no_break_space, is_spoken_symbol, is_stop};
pub(crate) use language::Language;
pub(crate) use mark::{Definition, Mark, MarkSet};
pub(crate) use piece::{Piece, Word, WrittenMark};
pub(crate) use split::{Event, Genre, NEW_SPEAKER, Splitter, split};
pub(crate) use word::normalise;

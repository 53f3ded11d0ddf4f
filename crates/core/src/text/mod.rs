//! Marks, and the words that they follow.

mod align;
mod aside;
mod case;
mod character;
mod escape;
mod language;
mod mark;
mod opening;
mod piece;
mod split;
mod word;

pub use align::align;
pub use case::{Case, capitalise_first_word, copy_capitals, lower};
pub use character::{is_line_break, is_mark, is_no_break_space, is_spoken_symbol, is_stop};
pub use escape::escapes;
pub use language::Language;
pub use mark::{Label, MarkDefinition, MarkSet};
pub use piece::{TextPiece, WordSpan, WrittenMark};
pub use split::{NEW_SPEAKER, SplitEvent, Splitter, TextKind, check_token_lengths, split};
pub use word::normalise;

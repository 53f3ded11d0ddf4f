//! Marks, and the words that they follow.
//!
//! This crate is internal to Virgule and may change in any release. Depend on `virgule` instead.

mod align;
mod aside;
mod case;
mod character;
mod error;
mod escape;
mod forms;
mod language;
pub mod lexicon;
mod mark;
mod opening;
mod paired_marks;
mod paragraph;
mod piece;
pub mod revise;
mod script;
mod split;
pub mod spoken;
mod word;

pub use align::align;
pub use case::Case;
pub use character::{
    is_dash, is_line_break, is_mark, is_no_break_space, is_one_space, is_spoken_symbol, is_stop,
};
pub use error::TextError;
pub use escape::{escapes, unescape};
pub use forms::{Bond, FORM_CONTEXT, Form, FormFinder, Gap, Rewrite, SpokenWord, WordRole};
pub use icu_properties::props::Script;
pub use language::{
    EditingWords, EndsBefore, Language, LanguageRules, LocalMarks, NumberGrammar, NumberWords,
    Numerals,
};
pub use mark::{Label, MarkDefinition, MarkSet};
pub use paired_marks::{
    SentenceWord, closing_form, is_question_word, opening_form, opening_position,
};
pub use paragraph::SentenceEnd;
pub use piece::{GivenMark, TextPiece, WordSpan, WrittenMark};
pub use script::SpacingCheck;
pub use split::{NEW_SPEAKER, SplitEvent, Splitter, TextKind, check_token_lengths, split};
pub use word::{is_address, normalise};

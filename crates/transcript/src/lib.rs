//! Finds the speech in a transcript, and carries edits of that speech back to the file's bytes.
//!
//! It reads plain text, subtitles and recognisers' output. No file is ever written out anew: a
//! reader only says which bytes are speech, so everything that it does not understand is kept.
//!
//! ```
//! use virgule_transcript::{Edit, Format, Transcript, splice};
//!
//! let source = "1\n00:00:01,000 --> 00:00:02,000\n<i>hello</i> there\n";
//! let speech = Transcript::read(source, Format::Srt, None, 0)?.speech;
//! assert_eq!(speech.text(), "hello there");
//!
//! let edits = speech.to_source_edits(&Edit::new(5..5, ","));
//! assert!(splice(source, &edits).ends_with("<i>hello,</i> there\n"));
//! # Ok::<(), virgule_core::error::Error>(())
//! ```
//!
//! This crate is internal to Virgule and may change in any release. Depend on `virgule` instead.

mod captions;
mod chunk_reader;
mod columns;
mod copies;
mod detect;
mod edit;
mod edit_list;
mod format;
mod framing;
mod json;
mod language;
mod live;
mod mapped_text;
mod read;
mod removal;
mod renaming;
mod revision;
mod source;
mod speaker;
#[cfg(test)]
mod tests;
mod timeline;
mod transcript;
mod turns;
mod word_entries;

pub use chunk_reader::ChunkReader;
pub use edit::{Edit, splice};
pub use edit_list::EditList;
pub use format::Format;
pub use framing::{first_json_value, first_line_state};
pub use json::{Dialect, JsonShape, Warnings};
pub use language::{LanguageDetector, describe_language};
pub use live::LiveResult;
pub use mapped_text::MappedText;
pub use removal::GapCloser;
pub use renaming::{rename_speakers, speakers_not_renamed};
pub use source::{composed_length, range_in};
pub use speaker::ChannelSpeakers;
pub use transcript::{Transcript, Unaligned};

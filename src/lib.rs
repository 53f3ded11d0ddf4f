//! Restores punctuation and capitals with a voting ensemble of transformers.
//!
//! Speech recognisers emit bare lower-case words. A [`Punctuator`] lets several encoders read them
//! and vote on the mark after each word, and changes nothing else in the text.
//!
//! ```no_run
//! let punctuator = virgule::Punctuator::load("en")?;
//! assert_eq!(punctuator.punctuate("hello how are you")?, "Hello, how are you?");
//! # Ok::<(), virgule::Error>(())
//! ```
//!
//! The `virgule` command trains, scores and compares ensembles. A program that only punctuates can
//! turn the default features off, and then compiles none of that.

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod bindings;
mod built_in;
#[cfg(feature = "cli")]
mod cli;
mod progress;
mod punctuate;

#[doc(hidden)]
pub use built_in::BUILT_INS;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::{main, main_with};
pub use progress::show_progress;
pub use punctuate::{Layout, Options, Punctuated, Punctuator, Quality, Rewrite, Stream, Word};
pub use virgule_core::error::{Error, ErrorKind, Reason, Result};
pub use virgule_model::ops::{Device, Precision};
pub use virgule_text::revise::RewriteKind;
pub use virgule_transcript::{Edit, Format};

/// This makes `cargo test` compile the code in the library's manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;

//! What can be wrong with a list of marks or with a text.

use std::fmt;

pub(crate) type Result<T> = std::result::Result<T, TextError>;

/// Bad input. The other crates turn it into their own error with `?`.
#[derive(Debug, Clone, PartialEq)]
pub struct TextError {
    message: String,
    /// Whether another list of marks would accept the input.
    pub needs_other_marks: bool,
}

impl TextError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), needs_other_marks: false }
    }
}

impl fmt::Display for TextError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for TextError {}

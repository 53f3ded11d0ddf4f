//! The one error type: a message for a person, and whose fault it is.

use std::{fmt, io, path::Path};

/// The remedy for a file of a later version.
pub(crate) const UPGRADE: &str = "upgrade Virgule";

/// A result whose error is Virgule's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, where, and what to do about it.
#[derive(Debug, Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// Whether changing the input can mend an [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file, a spec or an argument is wrong. The command line exits with 2.
    Input,
    /// Anything else, such as a full disk or no network. The command line exits with 1.
    Other,
}

impl Error {
    /// Whether changing the input can mend this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn input(message: impl fmt::Display) -> Self {
        Self { kind: ErrorKind::Input, message: message.to_string() }
    }

    pub(crate) fn other(message: impl fmt::Display) -> Self {
        Self { kind: ErrorKind::Other, message: message.to_string() }
    }

    /// Failing to read what the user named is bad input.
    pub(crate) fn reading(path: &Path, cause: io::Error) -> Self {
        let remedy = match cause.kind() {
            io::ErrorKind::NotFound => "; check the path",
            io::ErrorKind::InvalidData => "; save it as UTF-8",
            _ => "",
        };
        Self::input(format!("cannot read {}: {cause}{remedy}", path.display()))
    }

    pub(crate) fn writing(path: &Path, cause: impl fmt::Display) -> Self {
        Self::other(format!("cannot write {}: {cause}", path.display()))
    }

    /// All of `errors` under a `heading`. It is bad input if they all are.
    pub(crate) fn of_several(heading: impl fmt::Display, errors: &[Self]) -> Self {
        let each: String = errors.iter().map(|error| format!("\n  {error}")).collect();
        let is_input = errors.iter().all(|error| error.kind == ErrorKind::Input);
        let kind = if is_input { ErrorKind::Input } else { ErrorKind::Other };
        Self { kind, message: format!("{heading}:{each}") }
    }

    /// Whether it is about a file that a later release wrote, which must not be made again.
    pub(crate) fn is_from_later_release(&self) -> bool {
        self.message.ends_with(UPGRADE)
    }

    /// Puts the place, such as `file:line` or a member's name, before the message.
    pub(crate) fn at(self, place: impl fmt::Display) -> Self {
        Self { kind: self.kind, message: format!("{place}: {}", self.message) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// "Connection refused" says more than the "error sending request" that wraps it.
pub(crate) fn root_cause(error: &dyn std::error::Error) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}

/// Returns a bad-input error with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::error::Error::input(format!($($message)*)))
    };
}
pub(crate) use refuse;

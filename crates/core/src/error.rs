//! The one error type: a message for a person, and a kind and a reason for a program.
//!
//! `virgule` exports these types. The methods that only its own crates need are hidden from the
//! documentation, and are not part of its API.

use std::{fmt, io, path::Path};

use virgule_text::TextError;

use crate::message::{Hint, Message, Setting};

/// A result whose error is Virgule's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, where, and what to do about it.
#[derive(Debug, Clone)]
pub struct Error {
    kind: ErrorKind,
    reason: Reason,
    message: Message,
}

/// Whether changing the input can fix an [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file, a spec or an argument is wrong. The command line exits with 2.
    Input,
    /// Anything else, such as a full disk or no network. The command line exits with 1.
    Other,
}

/// Why an [`Error`] happened, in more detail than its [`ErrorKind`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// A text, a spec or an option is not valid.
    Invalid,
    /// A file, an ensemble or a model does not exist.
    NotFound,
    /// A file exists, but the system could not read it. Trying again may work.
    Unreadable,
    /// A file could not be written.
    Unwritable,
    /// A stored file is cut off, or is not as it was written.
    Damaged,
    /// A later release of Virgule wrote a file in a format that this one does not know.
    NewerFormat,
    /// The device is missing, or cannot compute at the chosen precision.
    Device,
    /// A download failed. Trying again may work.
    Network,
    /// The caller asked for the work to stop.
    Cancelled,
    /// None of the above.
    Other,
}

impl Error {
    /// Whether changing the input can fix this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Why it happened.
    pub fn reason(&self) -> Reason {
        self.reason
    }
}

#[doc(hidden)]
impl Error {
    pub fn input(message: impl fmt::Display) -> Self {
        Self { kind: ErrorKind::Input, reason: Reason::Invalid, message: Message::new(message) }
    }

    pub fn other(message: impl fmt::Display) -> Self {
        Self { kind: ErrorKind::Other, reason: Reason::Other, message: Message::new(message) }
    }

    pub fn not_found(message: impl fmt::Display) -> Self {
        Self::input(message).because(Reason::NotFound)
    }

    pub fn damaged(message: impl fmt::Display) -> Self {
        Self::input(message).because(Reason::Damaged)
    }

    /// The error for a file that a later release wrote. Such a file must never be overwritten.
    pub fn newer_format(problem: impl fmt::Display) -> Self {
        Self::input(format!("{problem}; upgrade Virgule")).because(Reason::NewerFormat)
    }

    /// Failing to read a file that the user named counts as bad input.
    pub fn reading(path: &Path, cause: io::Error) -> Self {
        let (reason, remedy) = match cause.kind() {
            io::ErrorKind::NotFound => (Reason::NotFound, "; check the path"),
            io::ErrorKind::NotADirectory | io::ErrorKind::IsADirectory => (Reason::NotFound, ""),
            io::ErrorKind::InvalidData => (Reason::Invalid, "; save it as UTF-8"),
            _ => (Reason::Unreadable, ""),
        };
        Self::input(format!("cannot read {}: {cause}{remedy}", path.display())).because(reason)
    }

    pub fn writing(path: &Path, cause: impl fmt::Display) -> Self {
        Self::other(format!("cannot write {}: {cause}", path.display())).because(Reason::Unwritable)
    }

    /// Lists `errors` under a `heading`. It has their kind and their reason if they all agree.
    pub fn of_several(heading: impl fmt::Display, errors: &[Self]) -> Self {
        let is_input = errors.iter().all(|error| error.kind == ErrorKind::Input);
        let reasons = errors.iter().map(|error| error.reason);
        let shared = reasons.reduce(|a, b| if a == b { a } else { Reason::Other });
        let mut message = Message::new(format!("{heading}:"));
        for error in errors {
            message = message.then("\n  ").then(error.message());
        }
        Self {
            kind: if is_input { ErrorKind::Input } else { ErrorKind::Other },
            reason: shared.unwrap_or(Reason::Other),
            message,
        }
    }

    pub fn because(self, reason: Reason) -> Self {
        Self { reason, ..self }
    }

    /// Points at the setting that the end of the message is about.
    pub fn hint(self, hint: impl Into<Hint>) -> Self {
        Self { message: self.message.hint(hint), ..self }
    }

    /// Continues the message.
    pub fn then(self, next: impl Into<Message>) -> Self {
        Self { message: self.message.then(next), ..self }
    }

    /// Puts the place, such as `file:line`, before the message.
    pub fn at(self, place: impl fmt::Display) -> Self {
        self.after(Message::new(place))
    }

    pub fn in_member(self, name: &str) -> Self {
        self.at(format!("member `{name}`"))
    }

    /// Like [`Self::at`], for a place that has a hint.
    pub fn after(self, place: Message) -> Self {
        Self { message: place.then(": ").then(self.message), ..self }
    }

    pub fn message(&self) -> Message {
        self.message.clone()
    }

    /// Whether this error shows that a stored file is gone or unusable, so that nothing is lost by
    /// making the file again. A failed read does not show that, and a file from a later release
    /// must not be replaced.
    pub fn is_missing_or_corrupt(&self) -> bool {
        matches!(self.reason, Reason::Invalid | Reason::NotFound | Reason::Damaged)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.fmt(f)
    }
}

impl std::error::Error for Error {}

#[doc(hidden)]
impl From<TextError> for Error {
    fn from(cause: TextError) -> Self {
        let error = Self::input(&cause);
        if cause.needs_other_marks { error.hint(Setting::Marks) } else { error }
    }
}

/// Returns a bad-input error with a formatted message. A hint may come first, as in
/// `refuse!(Setting::Output => "choose another output")`.
#[macro_export]
macro_rules! refuse {
    ($message:literal $($arguments:tt)*) => {
        return Err($crate::error::Error::input(format!($message $($arguments)*)))
    };
    ($hint:expr => $($message:tt)*) => {
        return Err($crate::error::Error::input(format!($($message)*)).hint($hint))
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reason_does_not_depend_on_the_text() {
        assert!(Error::input("the word is: upgrade Virgule").is_missing_or_corrupt());
        let newer = Error::newer_format("it is of version 2").at("a file").then(", or not");
        assert_eq!(newer.reason(), Reason::NewerFormat);
        assert_eq!(
            Error::of_several("both", &[newer.clone(), newer]).reason(),
            Reason::NewerFormat
        );
    }
}

//! Turns the votes on a text's words into edits.

mod finished_piece;
mod numbers;
mod opening_marks;
mod revisions;
mod rules;
mod stretches;

pub(crate) use finished_piece::FinishedPiece;
pub(crate) use numbers::{DIGIT_LANGUAGES, NUMBER_HORIZON, NumberWriter, RoleReader, has_digits};
pub(crate) use opening_marks::{OpeningMarks, write_opening};
pub(crate) use revisions::write_revisions;
pub(crate) use rules::{EditRules, Position, WordContext, allowed_marks};
pub(crate) use stretches::{MAX_RUN, Stretch, StretchFinder};

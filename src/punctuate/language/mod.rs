//! Chooses each text's language, and with it the ensemble that reads the text.

mod chooser;
mod detection;
mod intake;

pub(crate) use chooser::{Choice, LanguageChooser};
pub(crate) use intake::{Intake, Step};

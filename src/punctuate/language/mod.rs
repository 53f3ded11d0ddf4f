//! Chooses each text's language, and with it the ensemble that reads the text.

pub(super) mod chooser;
mod intake;
mod router;

pub(crate) use chooser::LanguageChooser;
pub(crate) use intake::{Intake, Step};
pub use router::Quality;
pub(crate) use router::Router;

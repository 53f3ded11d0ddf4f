//! Training one member.

mod cost;
mod learner;
mod lessons;
mod random;
mod schedule;
mod session;
mod state;
mod text;

pub(crate) use cost::Cost;
pub(crate) use session::{Course, Session};
pub(crate) use text::TrainingText;

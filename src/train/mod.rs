//! Training one member.

mod cost;
mod footing;
mod learner;
mod lessons;
mod random;
mod schedule;
mod session;
mod state;
mod targets;
mod teacher;
mod text;

pub(crate) use cost::Cost;
pub(crate) use footing::Footing;
pub(crate) use session::{Course, Session};
pub(crate) use teacher::Teacher;
pub(crate) use text::TrainingText;

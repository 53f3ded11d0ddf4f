//! Training one member.

mod cost;
mod course;
mod dev;
mod footing;
mod learner;
mod lessons;
mod outcome;
mod random;
mod schedule;
mod session;
mod state;
mod targets;
mod teacher;
mod text;

pub(crate) use cost::Cost;
pub(crate) use course::Course;
pub(crate) use dev::DevText;
pub(crate) use footing::Footing;
pub(crate) use outcome::LAST;
pub(crate) use session::Session;
pub(crate) use teacher::Teacher;
pub(crate) use text::TrainingText;

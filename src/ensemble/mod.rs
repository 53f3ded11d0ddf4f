//! Sliding each member over a text, and putting the members' predictions to the vote.

mod files;
mod member;
mod outside;
mod reader;
#[cfg(test)]
mod tests;
mod voters;
mod windows;

pub(crate) use member::Member;
pub(crate) use outside::Outside;
pub(crate) use reader::Reader;
pub(crate) use voters::{Ensemble, Voter};
pub(crate) use windows::{Cutter, frame};

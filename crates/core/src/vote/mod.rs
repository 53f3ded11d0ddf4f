//! The vote, which makes one prediction out of the members' predictions. It never runs a model.

mod plurality;
mod rule;
#[cfg(test)]
mod tests;
mod ties;

pub use rule::Vote;

//! The vote, which makes one prediction out of the members' predictions. It never runs a model.

mod cascade;
mod likelihood;
mod plurality;
mod rule;
mod settings;
#[cfg(test)]
mod tests;
mod ties;

pub use likelihood::log_likelihood_ratios;
pub use rule::Vote;
pub use settings::{CascadeSpec, Rule, TieBreak, VoteSpec};

//! TOML specs, read into checked types. Nothing here downloads or trains.

mod base;
mod corpus;
mod ensemble;
mod experiment;
mod marks;
mod member;
mod member_keys;
mod overrides;
mod recipe;
mod slurm;
mod source;
mod sweep;
#[cfg(test)]
mod tests;
mod vote;
mod window;

pub(crate) use base::Base;
pub(crate) use corpus::CorpusSpec;
pub(crate) use ensemble::EnsembleSpec;
pub(crate) use experiment::{ExperimentSpec, Invocation, Team};
pub(crate) use member::{
    ClassWeights, Derivation, Labels, MemberSpec, Origin, Reading, Scratch, Subtasks, Teaching,
    Trainee,
};
pub(crate) use member_keys::is_plain_name;
pub(crate) use recipe::{Budget, HeadKind, Recipe, SubToken};
pub(crate) use sweep::{Metric, Subsets, SweepSpec};
pub(crate) use vote::{Rule, TieBreak, VoteSpec};
pub(crate) use window::{WindowSize, WindowSpec};

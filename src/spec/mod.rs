//! TOML specs, read into checked types. Nothing here downloads or trains.

mod corpus;
mod ensemble;
mod experiment;
mod member;
mod overrides;
mod recipe;
mod source;
mod sweep;
mod vote;
mod window;

pub(crate) use corpus::CorpusSpec;
pub(crate) use ensemble::EnsembleSpec;
pub(crate) use experiment::{ExperimentSpec, Invocation, Team};
pub(crate) use member::{
    Base, ClassWeights, Derivation, Labels, MemberSpec, Origin, Reading, Teaching, Trainee,
};
pub(crate) use recipe::{Budget, HeadKind, Recipe, SubToken};
pub(crate) use sweep::{Metric, Subsets, SweepSpec};
pub(crate) use vote::{Rule, TieBreak, VoteSpec};
pub(crate) use window::{WindowSize, WindowSpec};

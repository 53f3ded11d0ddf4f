//! TOML specs, read into checked types. Nothing here downloads or trains.
//!
//! This crate is internal to Virgule and may change in any release. Depend on `virgule` instead.

mod augmentation;
mod corpus;
mod corpus_marks;
mod ensemble;
mod experiment;
mod file;
mod idle_keys;
mod locate;
mod marks;
mod member;
mod member_keys;
mod overrides;
mod recipe;
mod slurm;
mod stage;
mod sweep;
#[cfg(test)]
mod tests;
mod vote;
mod window;

pub use augmentation::Augmentation;
pub use corpus::CorpusSpec;
pub use corpus_marks::{read_corpus_marks, write_corpus_marks};
pub use ensemble::EnsembleSpec;
pub use experiment::{ExperimentEnsemble, ExperimentSpec, MAX_SEEDS};
pub use idle_keys::IdleKeys;
pub use locate::{find_ensemble, is_plain_name, run_holding};
pub use member::{
    ClassWeights, ClassifierOptions, Derivation, LabelMapping, MemberKind, MemberOrigin,
    MemberSpec, TeacherSpec, TrainingSpec,
};
pub use overrides::Invocation;
pub use recipe::{Budget, DevEvaluation, HeadKind, LabelPosition, Recipe, ScratchEncoder};
pub use slurm::SlurmSpec;
pub use sweep::{Metric, Subsets, SweepSpec};
pub use window::{TOKENS_A_WORD, WindowSize, WindowSpec};

/// A setting that has its default value is left out of a step's key, so that adding a setting to
/// Virgule does not make finished steps stale.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

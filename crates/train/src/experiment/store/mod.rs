//! A run's folder as the store of its steps, with their checksums, locks and logs.

mod checksums;
mod corpus_cache;
mod lock;
mod log;
mod record;
mod step;

pub(super) use checksums::{InputRecord, StepChecksums, file_digest};
pub use corpus_cache::CorpusCache;
pub(crate) use lock::Lock;
pub(super) use log::StepLog;
pub(super) use record::{PlanRecord, PlannedStep};
pub use step::Step;
pub(super) use step::{StepCondition, StepInputs, stored};

/// Raised whenever a fix changes what a step gives, so that older results are made again.
const REVISION: u32 = 1;

pub(super) fn digest_of(value: serde_json::Value) -> String {
    blake3::hash(value.to_string().as_bytes()).to_string()
}

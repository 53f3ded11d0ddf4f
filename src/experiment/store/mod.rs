//! A run's folder as the store of its steps: what is done, who works there, and what they report.

mod journal;
mod lock;
mod memo;
mod record;
mod seal;
mod step;

pub(super) use journal::Journal;
pub(super) use lock::Lock;
pub(crate) use memo::Memo;
pub(super) use record::{Entry, Record};
pub(super) use seal::{Inputs, Seal};
pub(super) use step::Condition;
pub(crate) use step::Step;

/// Raised whenever a fix changes what a step gives, so that older results are made again.
const REVISION: u32 = 1;

//! An experiment as a list of steps, the folder that keeps their results, and who carries them out.

mod conclusion;
mod data;
mod forecast;
mod local;
mod manifest;
mod plan;
mod results;
mod run;
pub(crate) mod slurm;
#[cfg(feature = "cli")]
mod starter;
mod status;
mod store;
mod timing;
mod work;

pub(crate) use data::Data;
pub(crate) use forecast::{Forecast, Work};
pub(crate) use manifest::{Manifest, TeamRecord};
pub(crate) use plan::{Plan, TeamPlan, ensemble_file};
pub(crate) use run::Run;
#[cfg(feature = "cli")]
pub(crate) use starter::{sample_documents, write_starter};
pub(crate) use status::Status;
pub(crate) use store::{Memo, Step};
pub(crate) use timing::Timing;
pub(crate) use work::stored;

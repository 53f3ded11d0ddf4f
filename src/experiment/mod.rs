//! An experiment as a list of steps, and the folder that keeps their results.

mod data;
mod forecast;
mod manifest;
mod plan;
mod results;
mod run;
#[cfg(feature = "cli")]
mod starter;
mod store;
mod timing;

pub(crate) use data::Data;
pub(crate) use forecast::{Forecast, Work};
pub(crate) use manifest::{Manifest, TeamRecord};
pub(crate) use plan::{Plan, TeamPlan};
pub(crate) use run::Run;
#[cfg(feature = "cli")]
pub(crate) use starter::{sample_documents, write_starter};
pub(crate) use timing::Timing;

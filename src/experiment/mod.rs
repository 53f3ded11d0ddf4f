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

pub(crate) use data::Data;
pub(crate) use forecast::{Forecast, Work};
pub(crate) use plan::Plan;
pub(crate) use run::Run;
#[cfg(feature = "cli")]
pub(crate) use starter::{sample_documents, write_starter};

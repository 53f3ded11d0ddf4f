//! Plans an experiment as a list of steps, runs them locally or on Slurm, and stores their results.

mod data;
mod errors;
mod estimate;
mod final_step;
mod finished;
mod grid;
mod local;
mod manifest;
mod plan;
mod points;
mod predictions;
mod results;
mod run;
pub mod slurm;
mod status;
mod store;
mod timing;
mod work;

pub use data::EnsembleData;
pub use estimate::{RunEstimate, StepEstimate};
pub use finished::FinishedRun;
pub use manifest::{EnsembleRecord, Manifest};
pub use plan::{EnsemblePlan, Plan, ensemble_file};
pub use predictions::SetPredictions;
pub use run::Run;
pub use status::Status;
pub use store::{CorpusCache, Step};
pub use timing::Timing;
pub use work::stored;

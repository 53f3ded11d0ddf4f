//! Plans an experiment as a list of steps, runs them locally or on Slurm, and stores their results.

mod data;
mod errors;
mod estimate;
mod final_step;
mod finished;
mod grid;
mod inputs;
mod local;
mod manifest;
mod page;
mod plan;
mod points;
mod predictions;
mod queue;
mod results;
mod run;
pub mod slurm;
mod status;
mod store;
mod timing;
mod words;
mod work;

pub use data::EnsembleData;
pub use estimate::{RunEstimate, StepEstimate};
pub use finished::FinishedRun;
use manifest::EnsembleRecord;
pub use manifest::Manifest;
pub use page::model_card_scores;
pub use plan::{EnsemblePlan, Plan, ensemble_file};
pub use predictions::SetPredictions;
pub use run::Run;
pub use status::Status;
pub(crate) use store::Lock;
use store::stored;
pub use store::{CorpusCache, Step};
use timing::Timing;

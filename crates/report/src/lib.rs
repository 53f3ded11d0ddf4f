//! Presents results as tables and as a run's HTML report.
//!
//! This crate is internal to Virgule and may change in any release. Depend on `virgule` instead.

mod compare;
mod corpus;
mod errors;
mod finetune;
mod latex;
mod leaderboard;
mod page;
mod plots;
mod printout;
mod scores;
mod sweep;
mod table;

pub use compare::comparison;
pub use corpus::{prepared, stats};
pub use errors::errors;
pub use finetune::before_and_after;
pub use leaderboard::leaderboard;
pub use page::{LossCurves, Provenance, SetAnalysis, TextSize, page};
pub use printout::{Markup, Printout};
pub use scores::{file_scores, run_scores};
pub use sweep::{PickedRows, picked_table, save_sweep, sweep};
pub use table::Table;
pub use virgule_table::TableFormat;

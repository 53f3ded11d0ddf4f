//! Presents results as tables and as a run's HTML report.

mod compare;
mod corpus;
mod finetune;

mod leaderboard;
mod page;
mod printout;
mod scores;

mod sweep;
mod table;

pub use compare::comparison;
pub use corpus::{prepared, stats};
pub use finetune::before_and_after;
pub use leaderboard::leaderboard;
pub use page::{LossCurves, page};
pub use printout::{Markup, Printout};
pub use scores::{file_scores, run_scores};
pub use sweep::sweep;
pub use table::Table;

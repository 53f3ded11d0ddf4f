//! Results for people: tables, and a run's page.

mod compare;
mod corpus;
mod forecast;
mod leaderboard;
mod page;
mod scores;
mod sheet;
mod status;
mod sweep;
mod table;

pub(crate) use compare::comparison;
pub(crate) use corpus::{prepared, stats};
pub(crate) use forecast::forecast;
pub(crate) use leaderboard::leaderboard;
pub(crate) use page::page;
pub(crate) use scores::{file_scores, run_scores};
pub(crate) use sheet::{Sheet, Style};
pub(crate) use status::status;
pub(crate) use sweep::sweep;

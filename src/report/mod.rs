//! Results for people: tables, and a run's page.

mod forecast;
mod page;
mod scores;
mod table;

pub(crate) use forecast::forecast;
pub(crate) use page::page;
pub(crate) use scores::{file_scores, run_scores};

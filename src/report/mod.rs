//! Results for people: tables, and a run's page.

mod compare;
mod forecast;
mod page;
mod scores;
mod sheet;
mod sweep;
mod table;

pub(crate) use compare::comparison;
pub(crate) use forecast::forecast;
pub(crate) use page::page;
pub(crate) use scores::{file_scores, run_scores};
pub(crate) use sheet::{Sheet, Style};
pub(crate) use sweep::sweep;

//! The one reader that turns text into gold rows, for preparing, training and scoring alike.

mod cased;
pub(crate) mod conllu;
pub(crate) mod drops;
mod first_reading;
mod format;
mod gaps;
pub(crate) mod iwslt;
mod labelling;
mod offsets;
mod opus;
mod row;
mod source;
mod spacing;
mod stops;
pub(crate) mod tables;
mod task_rules;
mod tidying;
pub(crate) mod transcripts;

pub(crate) use self::{
    first_reading::first_reading, labelling::Reader, row::Row, source::Source,
    task_rules::TaskRules,
};
pub use format::InputFormat;

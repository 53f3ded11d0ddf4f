//! What the commands that plan, follow and finish a run show to people.

mod estimate;
mod page;
mod status;

pub use estimate::estimate;
pub(crate) use page::page;
pub use status::status;

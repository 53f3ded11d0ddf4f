//! What the commands that plan, follow and finish a run show to people.

mod estimate;

mod status;

pub use estimate::estimate;

pub use status::status;

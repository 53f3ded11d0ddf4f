//! Training one member.

mod augment;
mod check;
mod cost;
mod dev;
mod examples;
mod factorise;
mod initial;
mod kept_heads;
mod outcome;
mod plan;
mod random;
mod schedule;
mod state;
mod subset;
mod targets;
mod teacher;
mod text;
mod timing;
mod trainer;
mod training_loop;

pub use augment::check_languages;
pub use check::DeviceCheck;
pub use cost::{CostModel, Memory};
pub use dev::DevText;
pub use initial::InitialWeights;
pub use outcome::LAST;
pub use plan::TrainingPlan;
pub use teacher::Teacher;
pub use text::TrainingText;
pub use timing::fit_timing;
pub use training_loop::TrainingLoop;

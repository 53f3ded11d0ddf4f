//! Training a member, and running a whole experiment from its spec.
//!
//! An experiment is planned as a list of *steps*, such as training one member or predicting one
//! split with it. Each step is a folder named for a digest of its inputs, so a run does only what
//! has changed and can be stopped at any time. The steps run in this process or on a Slurm cluster.
//!
//! ```no_run
//! use virgule_core::{built_in::BuiltIns, monitor::Monitor};
//! use virgule_spec::ExperimentSpec;
//! use virgule_model::ops::Compute;
//! use virgule_train::experiment::{Plan, Run};
//!
//! let spec = ExperimentSpec::load("experiments/quickstart.toml".as_ref(), &[], BuiltIns::NONE)?;
//! let devices = [Compute::cpu()];
//! let monitor = Monitor::default();
//! let plan = Plan::new(&spec, "runs/quickstart".as_ref(), &devices[0], &monitor)?;
//! let scores = Run::complete(&plan, &devices)?;
//! println!("{:.3}", scores.sets["en/dev"].ensemble.macro_f1);
//! # Ok::<(), virgule_core::error::Error>(())
//! ```
//!
//! This crate is internal to Virgule and may change in any release. Depend on `virgule` instead.

mod bench;
pub mod experiment;
mod finetune;
mod memory;
mod predict;
pub mod report;
mod training;

pub use bench::Measurement;
pub use finetune::{FineTuned, FineTuning};
pub use predict::label_files;
pub use training::DeviceCheck;

//! Virgule's transformer encoders in burn, and all that it takes to load them and predict.
//!
//! There is one encoder stack, and a family such as BERT or ModernBERT is only a config and a table
//! of weight names for it. A *member* is an encoder with its heads, which slides over a text in
//! overlapping windows. An *ensemble* is several members and the rule by which they vote.
//!
//! ```no_run
//! use virgule_core::{built_in::BuiltIns, monitor::Monitor, stream::Ending};
//! use virgule_spec::EnsembleSpec;
//! use virgule_model::{Ensemble, ops::Compute};
//!
//! let monitor = Monitor::default();
//! let hub = virgule_hub::HubClient::new(&monitor);
//! let spec = EnsembleSpec::load("runs/quickstart".as_ref(), BuiltIns::NONE)?;
//! let ensemble = Ensemble::load(&spec, &Compute::cpu(), &hub)?;
//! let voted = ensemble.stream(&monitor).finish(&["hello".into()], Ending::EndOfText)?;
//! assert_eq!(ensemble.marks.symbol(voted.ensemble.marks().labels[0]), ".");
//! # Ok::<(), virgule_core::error::Error>(())
//! ```
//!
//! The crate never touches the network: its caller passes in a hub. The `training` feature adds
//! burn's autodiff, and the training itself is in `virgule-train`.
//!
//! This crate is internal to Virgule and may change in any release. Depend on `virgule` instead.

pub mod checkpoint;
pub mod convert;
mod digest;
mod download;
pub mod encoder;
mod ensemble;
mod languages;
pub mod member;
pub mod ops;
pub mod pack;
pub mod timing;

pub use digest::ensemble_digest;
pub use download::download;
pub use ensemble::{Ensemble, LoadedMember, ensemble_vote};
pub use languages::shared_languages;

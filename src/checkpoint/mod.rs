//! Models on disk and on the hub.

mod hub;

pub(crate) use hub::Snapshot;

//! Everything that Virgule downloads: models from the Hugging Face hub, and corpora.
//!
//! hf-hub talks to the hub. This crate adds what it lacks: the cache is asked first, every file is
//! checked against its digest, and a download can be watched, cancelled and resumed.
//!
//! ```no_run
//! use virgule_core::{model_files::Hub, monitor::Monitor};
//! use virgule_hub::HubClient;
//!
//! let model = HubClient::new(&Monitor::default()).open("distilbert/distilroberta-base", None)?;
//! let config = model.find("config.json")?.expect("the model has a config");
//! println!("{}", config.path.display());
//! # Ok::<(), virgule_core::error::Error>(())
//! ```
//!
//! This crate is internal to Virgule and may change in any release. Depend on `virgule` instead.

mod cache;
mod remote;
mod resumable;
mod settings;
mod snapshot;
#[cfg(test)]
mod tests;
mod transfer;

use std::path::{Path, PathBuf};

pub use resumable::ResumableDownload;
pub use snapshot::FetchedFile;
use virgule_core::{
    error::Result,
    model_files::{Hub, ModelFiles},
    monitor::Monitor,
};

use self::{
    settings::Settings,
    snapshot::{Fetched, Snapshot},
};

/// A client for the Hugging Face hub, configured by environment variables.
pub struct HubClient {
    settings: Settings,
    monitor: Monitor,
    fetched: Fetched,
}

impl HubClient {
    /// This opens no connection. Downloads report to `monitor`.
    pub fn new(monitor: &Monitor) -> Self {
        Self {
            settings: Settings::from_environment(),
            monitor: monitor.clone(),
            fetched: Fetched::default(),
        }
    }

    /// Each file that has been read through this client, once.
    pub fn fetched(&self) -> Vec<FetchedFile> {
        self.fetched.lock().expect("no thread panicked").values().cloned().collect()
    }

    /// The folder that holds the models. Python's `huggingface_hub` uses it too.
    pub fn cache(&self) -> &Path {
        &self.settings.cache
    }

    /// The folder for quantized weights. It lies where the Hugging Face cache keeps the files that
    /// libraries derive from models.
    pub fn weight_cache(&self) -> Option<PathBuf> {
        self.settings.weight_cache.clone()
    }
}

impl Hub for HubClient {
    fn open(&self, name: &str, revision: Option<&str>) -> Result<Box<dyn ModelFiles>> {
        let mut snapshot = Snapshot::open(name, revision, self.settings.clone(), &self.monitor)?;
        snapshot.fetched = self.fetched.clone();
        Ok(Box::new(snapshot))
    }
}

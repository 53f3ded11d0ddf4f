//! How to reach the hub, from the variables that Python's `huggingface_hub` reads.

use std::{env, path::PathBuf, time::Duration};

pub(super) struct Settings {
    pub endpoint: String,
    pub cache: PathBuf,
    /// With `None`, hf-hub looks for `HF_TOKEN` and for the file that `hf auth login` writes.
    pub token: Option<String>,
    pub offline: bool,
    /// How long the hub may stay silent.
    pub timeout: Duration,
    /// The wait before the first retry. Each later one is twice as long.
    pub first_pause: Duration,
}

impl Settings {
    pub(super) fn from_environment() -> Self {
        Self::from_variables(|name| env::var(name).ok())
    }

    pub(super) fn from_variables(lookup: impl Fn(&str) -> Option<String>) -> Self {
        let variable = |name| lookup(name).filter(|value| !value.is_empty());
        let is_true = |value: String| ["1", "ON", "YES", "TRUE"].contains(&&*value.to_uppercase());
        let timeout = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|value| value.parse().ok());
        Self {
            endpoint: variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into()),
            cache: hf_hub::resolve_cache_dir(),
            token: None,
            offline: variable("HF_HUB_OFFLINE").is_some_and(is_true),
            timeout: Duration::from_secs(timeout.unwrap_or(10)),
            first_pause: Duration::from_secs(1),
        }
    }
}

//! How to reach the hub, from the variables that Python's `huggingface_hub` reads.

use std::{
    env, fs,
    path::{Path, PathBuf},
    time::Duration,
};

#[derive(Clone)]
pub(crate) struct Settings {
    pub endpoint: String,
    pub cache: PathBuf,
    pub token: Option<String>,
    pub offline: bool,
    /// How long the hub may stay silent.
    pub timeout: Duration,
    /// The wait before the first retry. Each later one is twice as long.
    pub first_pause: Duration,
}

impl Settings {
    pub(crate) fn from_environment() -> Self {
        let home = env::home_dir().unwrap_or_else(env::temp_dir);
        Self::from_variables(|name| env::var(name).ok(), &home)
    }

    pub(crate) fn from_variables(lookup: impl Fn(&str) -> Option<String>, home: &Path) -> Self {
        let variable = |name| lookup(name).filter(|value| !value.is_empty());
        let is_on = |name| {
            variable(name)
                .is_some_and(|own| ["1", "ON", "YES", "TRUE"].contains(&&*own.to_uppercase()))
        };
        let path = |name| {
            let path = PathBuf::from(variable(name)?);
            Some(path.strip_prefix("~").map(|inside| home.join(inside)).unwrap_or(path))
        };
        let caches = path("XDG_CACHE_HOME").unwrap_or(home.join(".cache"));
        let hf_home = path("HF_HOME").unwrap_or(caches.join("huggingface"));
        let saved_token = || {
            let files = path("HF_TOKEN_PATH").into_iter().chain([hf_home.join("token")]);
            files
                .filter_map(|file| fs::read_to_string(file).ok())
                .find(|own| !own.trim().is_empty())
        };
        let token = variable("HF_TOKEN").or_else(saved_token).map(|token| token.trim().into());
        let endpoint = variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
        let timeout = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|value| value.parse().ok());
        Self {
            endpoint: endpoint.trim_end_matches('/').into(),
            cache: path("HF_HUB_CACHE")
                .or(path("HUGGINGFACE_HUB_CACHE"))
                .unwrap_or(hf_home.join("hub")),
            token: token.filter(|_| !is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN")),
            offline: is_on("HF_HUB_OFFLINE"),
            timeout: Duration::from_secs(timeout.unwrap_or(10)),
            first_pause: Duration::from_secs(1),
        }
    }
}

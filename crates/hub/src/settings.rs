//! How to reach the hub, from the variables that Python's `huggingface_hub` reads.
//!
//! hf-hub reads only some of them, and expands neither `~` nor `$NAME`.

use std::{
    env, fs,
    path::{Path, PathBuf},
    time::Duration,
};

#[derive(Clone)]
pub(crate) struct Settings {
    pub endpoint: String,
    pub cache: PathBuf,
    /// Where quantized weights are kept, unless that is turned off.
    pub weight_cache: Option<PathBuf>,
    pub token: Option<String>,
    pub offline: bool,
    /// How long the hub may stay silent during a download.
    pub timeout: Duration,
    /// The same, while it is asked about a model or a file.
    pub metadata_timeout: Duration,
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
        let is_on = |value: Option<String>| {
            value.is_some_and(|value| ["1", "ON", "YES", "TRUE"].contains(&&*value.to_uppercase()))
        };
        let path = |name| {
            let value = variable(name)?;
            let path = shellexpand::full_with_context_no_errors(&value, || home.to_str(), &lookup);
            Some(PathBuf::from(&*path))
        };
        let seconds = |name| {
            let seconds = variable(name)?.trim().parse().ok().filter(|&seconds| seconds > 0);
            seconds.map(Duration::from_secs)
        };
        let caches = path("XDG_CACHE_HOME").unwrap_or(home.join(".cache"));
        let hf_home = path("HF_HOME").unwrap_or(caches.join("huggingface"));
        let cache = path("HF_HUB_CACHE").or(path("HUGGINGFACE_HUB_CACHE"));
        let assets = path("HF_ASSETS_CACHE").unwrap_or(hf_home.join("assets"));
        let endpoint = variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
        let timeout = seconds("HF_HUB_DOWNLOAD_TIMEOUT").unwrap_or(Duration::from_secs(10));

        let token_files = path("HF_TOKEN_PATH").into_iter().chain([hf_home.join("token")]);
        let mut tokens = (["HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"].into_iter().filter_map(variable))
            .chain(token_files.filter_map(|file| fs::read_to_string(file).ok()))
            .map(|token| token.trim().to_owned());
        let token = if is_on(variable("HF_HUB_DISABLE_IMPLICIT_TOKEN")) {
            None
        } else {
            tokens.find(|token| !token.is_empty())
        };
        Self {
            endpoint: endpoint.trim_end_matches('/').into(),
            cache: cache.unwrap_or(hf_home.join("hub")),
            weight_cache: (!is_on(variable("VIRGULE_NO_WEIGHT_CACHE")))
                .then(|| assets.join("virgule")),
            token,
            offline: is_on(variable("HF_HUB_OFFLINE").or(variable("TRANSFORMERS_OFFLINE"))),
            timeout,
            metadata_timeout: seconds("HF_HUB_ETAG_TIMEOUT").unwrap_or(timeout),
            first_pause: Duration::from_secs(1),
        }
    }
}

//! How to reach the hub, from the variables that Python's `huggingface_hub` reads.

use std::{
    env, fs,
    path::{Path, PathBuf},
    time::Duration,
};

/// People set a huge number to mean no limit, and it must not overflow the clock.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);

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
    /// The same, while it is asked for a commit or a listing.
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
        let is_on = |name| {
            variable(name)
                .is_some_and(|own| ["1", "ON", "YES", "TRUE"].contains(&&*own.to_uppercase()))
        };
        let path = |name| {
            let path = PathBuf::from(expand_variables(&variable(name)?, &lookup));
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
        let seconds = |name| {
            let seconds = variable(name)?.trim().parse().ok().filter(|&seconds| seconds > 0);
            seconds.map(|seconds| Duration::from_secs(seconds).min(LONGEST_TIMEOUT))
        };
        let timeout = seconds("HF_HUB_DOWNLOAD_TIMEOUT").unwrap_or(Duration::from_secs(10));
        let offline = if variable("HF_HUB_OFFLINE").is_some() {
            "HF_HUB_OFFLINE"
        } else {
            "TRANSFORMERS_OFFLINE"
        };
        let assets = path("HF_ASSETS_CACHE").unwrap_or(hf_home.join("assets"));
        Self {
            endpoint: endpoint.trim_end_matches('/').into(),
            cache: path("HF_HUB_CACHE")
                .or(path("HUGGINGFACE_HUB_CACHE"))
                .unwrap_or(hf_home.join("hub")),
            weight_cache: (!is_on("VIRGULE_NO_WEIGHT_CACHE")).then(|| assets.join("virgule")),
            token: token.filter(|_| !is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN")),
            offline: is_on(offline),
            timeout,
            metadata_timeout: seconds("HF_HUB_ETAG_TIMEOUT").unwrap_or(timeout),
            first_pause: Duration::from_secs(1),
        }
    }
}

/// Replaces `$NAME` and `${NAME}`, which no shell has done in a service's or a container's settings.
/// A variable that is not set stays as it is written.
fn expand_variables(path: &str, lookup: impl Fn(&str) -> Option<String>) -> String {
    let mut parts = path.split('$');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |expanded, part| {
        let end = part.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(part.len());
        let braced = part.strip_prefix('{').and_then(|inside| inside.split_once('}'));
        let (name, rest) = braced.unwrap_or(part.split_at(end));
        match Some(name).filter(|name| !name.is_empty()).and_then(&lookup) {
            Some(value) => expanded + &value + rest,
            None => expanded + "$" + part,
        }
    })
}

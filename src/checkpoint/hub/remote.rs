//! Requests about one model on the hub, with their retries and messages.

use std::{
    collections::HashMap,
    fs,
    path::PathBuf,
    sync::{
        OnceLock,
        atomic::{AtomicU64, Ordering},
    },
    thread,
    time::Duration,
};

use hf_hub::{
    HFClient, HFRepositorySync, RepoTypeModel,
    progress::{DownloadEvent, ProgressEvent, ProgressHandler},
    repository::RepoTreeEntry,
};
use indicatif::{HumanBytes, HumanDuration};

use super::{
    cache::{Cache, is_commit},
    failure::Failure,
    settings::Settings,
};
use crate::{
    error::Error,
    progress::{Progress, Unit, note},
};

const RETRIES: u32 = 4;

/// The hub counts requests in periods of five minutes.
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

/// Smaller downloads are over before a line about them could be read.
const ANNOUNCED_SIZE: u64 = 10 << 20;

type Repository = HFRepositorySync<RepoTypeModel>;

/// What a commit holds.
pub(super) enum Listing {
    /// The size of each file.
    Files(HashMap<String, u64>),
    /// The hub could not be asked.
    Unknown,
}

pub(super) struct Remote {
    name: String,
    revision: String,
    settings: Settings,
    repository: OnceLock<Repository>,
}

impl Remote {
    pub(super) fn new(name: &str, revision: &str, settings: Settings) -> Self {
        Self { name: name.into(), revision: revision.into(), settings, repository: OnceLock::new() }
    }

    /// The commit that the revision names now.
    pub(super) fn commit(&self) -> Result<String, Failure> {
        let info =
            self.retrying(|| Ok(self.repository()?.info().revision(&self.revision).send()?))?;
        info.sha.filter(|sha| is_commit(sha)).ok_or(Failure::Other("it names no commit".into()))
    }

    pub(super) fn list(&self, commit: &str) -> Result<Listing, Failure> {
        self.retrying(|| self.list_once(commit))
    }

    pub(super) fn list_once(&self, commit: &str) -> Result<Listing, Failure> {
        let entries = self.repository()?.list_tree().revision(commit).recursive(true).send()?;
        let sizes = entries.into_iter().filter_map(|entry| match entry {
            RepoTreeEntry::File { path, size, .. } => Some((path, size)),
            RepoTreeEntry::Directory { .. } => None,
        });
        Ok(Listing::Files(sizes.collect()))
    }

    pub(super) fn download(&self, commit: &str, file: &str, size: u64) -> Result<PathBuf, Failure> {
        let label = format!("downloading {}/{file} ({})", self.name, HumanBytes(size));
        if size >= ANNOUNCED_SIZE {
            note(&label);
        }
        self.retrying(|| {
            let bar = Bar { shown: Progress::new(&label, Unit::Bytes, 0, size), done: 0.into() };
            let request = self.repository()?.download_file().filename(file).revision(commit);
            let path = request.progress(bar).send()?;
            // hf-hub caches whatever body it gets, even an error page.
            let received = fs::metadata(&path).map_err(Failure::Disk)?.len();
            if received != size {
                Cache::discard(&path).map_err(Failure::Disk)?;
                return Err(Failure::Network(format!("got {received} of {file}'s {size} bytes")));
            }
            Ok(path)
        })
    }

    pub(super) fn explain(&self, failure: Failure) -> Error {
        let Self { name, revision, settings: Settings { endpoint, cache, .. }, .. } = self;
        let log_in = "set HF_TOKEN or run `hf auth login`";
        let error = match failure {
            Failure::Offline => Error::input(format!(
                "revision {revision} is not in the cache {}, and HF_HUB_OFFLINE is set; \
                 unset it once to download the model",
                cache.display()
            )),
            Failure::BadEndpoint => Error::input(format!(
                "HF_ENDPOINT is {endpoint:?}; set it to an address such as https://huggingface.co"
            )),
            Failure::NoModel | Failure::NoFile => Error::input(format!(
                "{endpoint} shows no such model; check the name, start a folder's path with `./`, \
                 or for a private model {log_in}"
            )),
            Failure::NoRevision => Error::input(format!(
                "there is no revision {revision}; use a branch, a tag or a commit of this model"
            )),
            Failure::Gated => Error::input(format!(
                "this model is gated; accept its terms at {endpoint}/{name}, then {log_in}"
            )),
            Failure::Forbidden => Error::input(format!(
                "{endpoint} refuses access (403); check that your token and your network allow \
                 this model, or name a folder that holds a copy"
            )),
            Failure::RateLimited(wait) => Error::other(format!(
                "the hub's rate limit is reached; try again in {}, or {log_in} for a higher one",
                HumanDuration(wait.unwrap_or(LONGEST_PAUSE))
            )),
            Failure::Network(cause) => Error::other(format!(
                "cannot download from {endpoint}: {cause}; check the network and HF_ENDPOINT"
            )),
            Failure::Locked => Error::other("another process is downloading it; wait for that"),
            Failure::Disk(cause) => {
                Error::writing(cache, format!("{cause}; set HF_HOME to use another folder"))
            }
            Failure::Other(cause) => {
                Error::other(format!("unexpected answer from {endpoint}: {cause}"))
            }
        };
        error.at(name)
    }

    /// hf-hub's own retries ignore `Retry-After` and give up on a body that is cut off.
    fn retrying<T>(&self, request: impl Fn() -> Result<T, Failure>) -> Result<T, Failure> {
        let mut retries = 0;
        loop {
            let failure = match request() {
                Err(failure) => failure,
                done => return done,
            };
            let backoff = self.settings.first_pause * 2u32.pow(retries);
            let (cause, pause) = match &failure {
                // The wait for the lock was the pause, and the other download will end.
                Failure::Locked => {
                    note(format!("{}: waiting for another process to download it", self.name));
                    continue;
                }
                Failure::RateLimited(wait) => ("rate limit reached", wait.unwrap_or(backoff)),
                Failure::Network(cause) => (cause.as_str(), backoff),
                _ => return Err(failure),
            };
            if retries == RETRIES || pause > LONGEST_PAUSE {
                return Err(failure);
            }
            note(format!("{}: {cause}; trying again in {}", self.name, HumanDuration(pause)));
            thread::sleep(pause);
            retries += 1;
        }
    }

    fn repository(&self) -> Result<&Repository, Failure> {
        let Settings { endpoint, cache, token, offline, timeout, .. } = &self.settings;
        if *offline {
            return Err(Failure::Offline);
        }
        if let Some(repository) = self.repository.get() {
            return Ok(repository);
        }
        // hf-hub's default client would wait for ever on a stalled download.
        let http = reqwest::Client::builder()
            .user_agent(concat!("virgule/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(*timeout)
            .read_timeout(*timeout)
            .build()
            .map_err(|cause| Failure::Other(cause.to_string()))?;
        let mut client = HFClient::builder()
            .client(http)
            .endpoint(endpoint)
            .cache_dir(cache)
            .retry_max_attempts(0);
        if let Some(token) = token {
            client = client.token(token);
        }
        let (owner, name) = hf_hub::split_id(&self.name);
        let repository = client.build_sync()?.model(owner, name);
        Ok(self.repository.get_or_init(|| repository))
    }
}

/// Turns hf-hub's running totals into steps of our progress bar.
struct Bar {
    shown: Progress,
    done: AtomicU64,
}

impl ProgressHandler for Bar {
    fn on_progress(&self, event: &ProgressEvent) {
        let done = match event {
            ProgressEvent::Download(DownloadEvent::Progress { files }) => {
                files.iter().map(|file| file.bytes_completed).sum()
            }
            ProgressEvent::Download(DownloadEvent::AggregateProgress {
                bytes_completed, ..
            }) => *bytes_completed,
            _ => return,
        };
        let before = self.done.fetch_max(done, Ordering::Relaxed);
        self.shown.advance(done.saturating_sub(before), "");
    }
}

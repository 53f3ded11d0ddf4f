//! Requests about one model on the hub, with their retries and messages.

use std::{
    collections::HashMap,
    fs::File,
    sync::OnceLock,
    thread,
    time::{Duration, Instant},
};

use indicatif::{HumanBytes, HumanDuration};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, de::DeserializeOwned};
use ureq::Agent;
use virgule_core::{
    error::{Error, Reason, Result},
    monitor::{Monitor, Unit},
};

use crate::{
    cache::is_commit,
    failure::Failure,
    http,
    http::{CopyError, Response, header},
    settings::Settings,
};

const RETRIES: u32 = 4;

/// The hub counts requests in periods of five minutes.
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

/// A smaller download is over before a line about it could be read.
const ANNOUNCED_SIZE: u64 = 10 << 20;

/// A listing comes in pages of about a thousand files.
const MAX_PAGES: usize = 100;

/// The characters to escape in one segment of a URL's path. `SEGMENTS` also lets `/` through.
const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
const SEGMENTS: &AsciiSet = &SEGMENT.remove(b'/');

/// The files of a commit, by their paths.
pub(crate) type Listing = HashMap<String, RemoteFile>;

/// An entry of a listing, as the hub sends it.
#[derive(Deserialize)]
pub(crate) struct RemoteFile {
    #[serde(rename = "type")]
    kind: String,
    path: String,
    #[serde(default)]
    pub size: u64,
    #[serde(default)]
    oid: String,
    lfs: Option<LargeFile>,
}

#[derive(Deserialize)]
struct LargeFile {
    oid: String,
}

impl RemoteFile {
    /// The SHA-256 of a large file, or git's object ID for a small one. The cache names blobs by
    /// it.
    pub(crate) fn digest(&self) -> &str {
        self.lfs.as_ref().map_or(&self.oid, |large| &large.oid)
    }
}

pub(crate) struct Remote {
    name: String,
    revision: String,
    settings: Settings,
    pub monitor: Monitor,
    /// Built on first use, because loading the certificates takes time.
    agent: OnceLock<Agent>,
}

impl Remote {
    pub(crate) fn new(name: &str, revision: &str, settings: Settings, monitor: &Monitor) -> Self {
        let (name, revision, monitor) = (name.into(), revision.into(), monitor.clone());
        Self { name, revision, settings, monitor, agent: OnceLock::new() }
    }

    /// The commit that the revision names now.
    pub(crate) fn commit(&self) -> Result<String, Failure> {
        #[derive(Deserialize)]
        struct ModelInfo {
            sha: Option<String>,
        }
        let address = self.api("revision", &self.revision);
        let info: ModelInfo =
            self.retrying(|| json(self.get(&address, self.settings.metadata_timeout)?))?;
        info.sha.filter(|sha| is_commit(sha)).ok_or(Failure::Other("it names no commit".into()))
    }

    pub(crate) fn list(&self, commit: &str) -> Result<Listing, Failure> {
        self.retrying(|| self.list_once(commit))
    }

    pub(crate) fn list_once(&self, commit: &str) -> Result<Listing, Failure> {
        let (mut address, mut listing) =
            (self.api("tree", commit) + "?recursive=true", Listing::new());
        for _ in 0..MAX_PAGES {
            let response = self.get(&address, self.settings.metadata_timeout)?;
            let next = header(&response, "link").and_then(next_page);
            let files =
                json::<Vec<RemoteFile>>(response)?.into_iter().filter(|own| own.kind == "file");
            listing.extend(files.map(|file| (file.path.clone(), file)));
            let Some(query) = next else { return Ok(listing) };
            address = format!("{}?{query}", self.api("tree", commit));
        }
        Err(Failure::Other(format!("the model's listing has over {MAX_PAGES} pages")))
    }

    /// Downloads `file`. Each try writes to a fresh file from `create`, and the last is returned.
    pub(crate) fn download(
        &self,
        commit: &str,
        file: &RemoteFile,
        create: impl Fn() -> std::io::Result<File>,
    ) -> Result<File, Failure> {
        let (Self { name, monitor, .. }, RemoteFile { path, size, .. }) = (self, file);
        let label = format!("downloading {name}/{path} ({})", HumanBytes(*size));
        if *size >= ANNOUNCED_SIZE {
            monitor.note(&*label);
        }
        let [name, escaped] = [name, path].map(|own| utf8_percent_encode(own, SEGMENTS));
        let address = format!("{}/{name}/resolve/{commit}/{escaped}", self.settings.endpoint);
        self.retrying(|| {
            let (response, mut target) =
                (self.get(&address, self.settings.timeout)?, create().map_err(Failure::Disk)?);
            let progress = monitor.progress(&label, Unit::Bytes, 0, *size);
            Err(match http::copy_body(response, &mut target, *size, &progress, monitor) {
                Ok(length) if length == *size => return Ok(target),
                Ok(length) => Failure::Network(format!("got {length} of {path}'s {size} bytes")),
                Err(CopyError::TooLong) => {
                    Failure::Network(format!("got more than {path}'s {size} bytes"))
                }
                Err(CopyError::Network(cause)) => Failure::Network(cause.to_string()),
                Err(CopyError::Disk(cause)) => Failure::Disk(cause),
                Err(CopyError::Cancelled(error)) => Failure::Cancelled(error),
            })
        })
    }

    pub(super) fn explain(&self, failure: Failure) -> Error {
        let Self { name, revision, settings: Settings { endpoint, cache, .. }, .. } = self;
        let log_in = "set HF_TOKEN or run `hf auth login`";
        let reason = match failure {
            Failure::Offline | Failure::NoModel | Failure::NoRevision | Failure::NoFile => {
                Some(Reason::NotFound)
            }
            Failure::RateLimited(_) | Failure::Network(_) | Failure::Other(_) => {
                Some(Reason::Network)
            }
            _ => None,
        };
        let error = match failure {
            Failure::Offline => Error::input(format!(
                "revision {revision} is not in the cache {}, and HF_HUB_OFFLINE or \
                 TRANSFORMERS_OFFLINE is set; unset it once to download the model",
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
                "{endpoint} refuses access (403); check the name, and that your token and your \
                 network allow this model, or name a folder that holds a copy"
            )),
            Failure::RateLimited(wait) => Error::other(format!(
                "the hub's rate limit is reached; try again in {}, or {log_in} for a higher one",
                HumanDuration(wait.unwrap_or(LONGEST_PAUSE))
            )),
            Failure::Network(cause) => Error::other(format!(
                "cannot download from {endpoint}: {cause}; check the network and HF_ENDPOINT"
            )),
            Failure::Cancelled(error) => error,
            Failure::Disk(cause) => {
                Error::writing(cache, format!("{cause}; set HF_HOME to use another folder"))
            }
            Failure::Other(cause) => {
                Error::other(format!("unexpected answer from {endpoint}: {cause}"))
            }
        };
        reason.into_iter().fold(error, Error::because).at(name)
    }

    fn retrying<T>(&self, request: impl Fn() -> Result<T, Failure>) -> Result<T, Failure> {
        let mut retries = 0;
        loop {
            let failure = match request() {
                Err(failure) => failure,
                done => return done,
            };
            let backoff = self.settings.first_pause * 2u32.pow(retries);
            let (cause, pause) = match &failure {
                Failure::RateLimited(wait) => ("rate limit reached", wait.unwrap_or(backoff)),
                Failure::Network(cause) => (cause.as_str(), backoff),
                _ => return Err(failure),
            };
            if retries == RETRIES || pause > LONGEST_PAUSE {
                return Err(failure);
            }
            self.monitor.note(format!(
                "{}: {cause}; trying again in {}",
                self.name,
                HumanDuration(pause)
            ));
            // The hub rounds its wait down to whole seconds.
            let is_asked = matches!(failure, Failure::RateLimited(Some(_)));
            self.wait(if is_asked { pause + self.settings.first_pause } else { pause })?;
            retries += 1;
        }
    }

    /// Sleeps in short steps, so that a wait of minutes can be cancelled.
    fn wait(&self, pause: Duration) -> Result<(), Failure> {
        let end = Instant::now() + pause;
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            self.monitor.check_cancelled().map_err(Failure::Cancelled)?;
            thread::sleep(left.min(Duration::from_millis(100)));
        }
        Ok(())
    }

    fn api(&self, action: &str, revision: &str) -> String {
        let name = utf8_percent_encode(&self.name, SEGMENTS);
        let revision = utf8_percent_encode(revision, SEGMENT);
        format!("{}/api/models/{name}/{action}/{revision}", self.settings.endpoint)
    }

    fn get(&self, address: &str, timeout: Duration) -> Result<Response, Failure> {
        let Settings { token, offline, .. } = &self.settings;
        if *offline {
            return Err(Failure::Offline);
        }
        self.monitor.check_cancelled().map_err(Failure::Cancelled)?;
        let agent = self.agent.get_or_init(|| http::agent(address, self.settings.timeout));
        let mut request = agent.get(address).config().timeout_per_read(Some(timeout)).build();
        if let Some(token) = token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        Failure::check(request.call()?)
    }
}

fn json<T: DeserializeOwned>(response: Response) -> Result<T, Failure> {
    let body = response.into_body().read_to_vec()?;
    serde_json::from_slice(&body).map_err(|cause| Failure::Other(cause.to_string()))
}

/// The query of the next page in a `Link` header. The host is left out, so that a mirror's pages
/// come from the mirror and the token goes nowhere else.
fn next_page(links: &str) -> Option<String> {
    let link = links.split(',').find(|link| link.contains("rel=\"next\""))?;
    Some(link.split_once('?')?.1.split_once('>')?.0.into())
}

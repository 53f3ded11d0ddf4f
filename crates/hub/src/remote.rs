//! Requests about one model on the hub, and the messages for their failures.

use std::{sync::OnceLock, time::Duration};

use futures_util::TryStreamExt;
use hf_hub::{HFClient, HFError, HFRepository, RepoTypeModel, repository::ModelInfo};
use indicatif::{HumanBytes, HumanDuration};
use reqwest::{Client, Response, StatusCode, Url, redirect::Policy};
use tokio::time::timeout;
use virgule_core::{
    error::{Error, Reason, Result},
    monitor::{Monitor, Unit},
    refuse,
};

use crate::{
    settings::Settings,
    transfer::{self, Failure, PartialFile, header},
};

/// A smaller download is over before a line about it could be read.
const ANNOUNCED_SIZE: u64 = 10 << 20;

const MAX_REDIRECTS: usize = 10;

const LOG_IN: &str = "set HF_TOKEN or run `hf auth login`";

pub(crate) struct RemoteFile {
    /// The SHA-256 of a large file, or git's ID for a small one. A mirror may give another name.
    pub digest: String,
    pub size: u64,
}

pub(crate) struct Remote {
    pub name: String,
    pub revision: String,
    pub settings: Settings,
    pub monitor: Monitor,
    /// These are built on first use, because loading the certificates takes time.
    pub clients: OnceLock<Result<Clients>>,
}

pub(crate) struct Clients {
    model: HFRepository<RepoTypeModel>,
    /// This one follows no redirect.
    direct: Client,
    endpoint: Url,
}

impl Remote {
    /// Runs `request`, and tries again while that may help.
    pub(crate) fn retrying<T: Send, F: Future<Output = Result<T, Failure>> + Send>(
        &self,
        partial: Option<&PartialFile>,
        request: impl Fn() -> F + Send,
    ) -> Result<T> {
        let Self { name, settings, monitor, .. } = self;
        let tries = transfer::retrying(name, partial, settings.first_pause, monitor, request);
        transfer::block_on(monitor, tries).map_err(|failure| self.explain(failure))
    }

    /// The commit that `revision` names now, and the names of its files.
    pub(crate) async fn info(&self, revision: &str) -> Result<ModelInfo, Failure> {
        let request = self.clients()?.model.info().revision(revision.to_owned()).send();
        self.classify(timeout(self.settings.metadata_timeout, request).await?).await
    }

    /// A file's digest and size, or `None` if there is no such file. The hub gives them with its
    /// redirect to storage, which hf-hub follows without showing it.
    pub(crate) async fn describe(
        &self,
        commit: &str,
        file: &str,
    ) -> Result<Option<RemoteFile>, Failure> {
        let mut url = self.clients()?.endpoint.clone();
        let segments = self.name.split('/').chain(["resolve", commit]).chain(file.split('/'));
        url.path_segments_mut().expect("it is an HTTP address").pop_if_empty().extend(segments);
        let mut digest = None;
        for _ in 0..MAX_REDIRECTS {
            let response = self.head(&url).await?;
            let field = |name| header(response.headers(), name);
            match response.status() {
                StatusCode::NOT_FOUND => return Ok(None),
                StatusCode::TOO_MANY_REQUESTS => return Err(rate_limit(&response)),
                status if status.as_u16() >= 400 => {
                    return Err(self.refusal(status, field("x-error-code")));
                }
                _ => {}
            }
            digest = digest.or(field("x-linked-etag").map(str::to_owned));
            let mut size = field("x-linked-size");
            if response.status().is_success() {
                digest = digest.or(field("etag").map(str::to_owned));
                size = size.or(field("content-length"));
            }
            if let (Some(digest), Some(Ok(size))) = (&digest, size.map(str::parse)) {
                let digest = digest.trim_start_matches("W/").trim_matches('"').into();
                return Ok(Some(RemoteFile { digest, size }));
            }
            let Some(Ok(next)) = field("location").map(|next| url.join(next)) else { break };
            url = next;
        }
        Err(self.unexpected(format!("it gives no digest or no size for {file}")).into())
    }

    /// Downloads the bytes of a file of this `size` that `partial` still lacks.
    pub(crate) async fn download(
        &self,
        commit: &str,
        file: &str,
        size: u64,
        partial: &PartialFile,
    ) -> Result<(), Failure> {
        let have = partial.len();
        if have >= size {
            return Ok(());
        }
        let request = self.clients()?.model.download_file_stream().filename(file).revision(commit);
        let request = request.maybe_range((have > 0).then_some(have..size)).send();
        let (length, body) = self.classify(timeout(self.settings.timeout, request).await?).await?;
        // A server that does not know ranges sends the whole file.
        let start = if length == Some(size - have) { have } else { 0 };
        let label = format!("downloading {}/{file} ({})", self.name, HumanBytes(size));
        if size >= ANNOUNCED_SIZE {
            self.monitor.note(transfer::announcement(&label, start));
        }
        let progress = self.monitor.progress(label, Unit::Bytes, start, size);
        let body = body.map_err(network_failure);
        partial.fill(start, body, size, self.settings.timeout, progress).await?;
        if partial.len() < size {
            return Err(Failure::Network(format!("got {} of {size} bytes", partial.len())));
        }
        Ok(())
    }

    pub(crate) fn explain(&self, failure: Failure) -> Error {
        let endpoint = &self.settings.endpoint;
        let problem = match failure {
            Failure::Final(error) => return error.at(&self.name),
            Failure::Network(cause) => format!(
                "cannot download from {endpoint}: {cause}; check the network and HF_ENDPOINT"
            ),
            Failure::RateLimited(wait) => format!(
                "the hub's rate limit is reached; try again in {}, or {LOG_IN} for a higher one",
                HumanDuration(wait.unwrap_or(transfer::LONGEST_PAUSE))
            ),
        };
        Error::other(problem).because(Reason::Network).at(&self.name)
    }

    pub(crate) fn unexpected(&self, answer: String) -> Error {
        let endpoint = &self.settings.endpoint;
        Error::other(format!("unexpected answer from {endpoint}: {answer}"))
            .because(Reason::Network)
    }

    fn clients(&self) -> Result<&Clients> {
        self.clients.get_or_init(|| self.connect()).as_ref().map_err(Clone::clone)
    }

    fn connect(&self) -> Result<Clients> {
        let Settings { endpoint, cache, token, offline, .. } = &self.settings;
        if *offline {
            return Err(Error::not_found(format!(
                "revision {} is not in the cache {}, and HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE \
                 is set; unset it once to download the model",
                self.revision,
                cache.display()
            )));
        }
        let Some(url) = transfer::address(endpoint) else {
            refuse!(
                "HF_ENDPOINT is {endpoint:?}; set it to an address such as https://huggingface.co"
            );
        };
        let direct = transfer::client(&url, Policy::none())?;
        // hf-hub's retries are silent, and do not wait as long as the hub asks.
        let hub = HFClient::builder().endpoint(endpoint).retry_max_attempts(0);
        // Given no token, hf-hub looks for one by other rules than Python's. It sends none that
        // cannot stand in a header.
        let hub = hub.token(token.as_deref().unwrap_or("\n"));
        let hub = hub.client(transfer::client(&url, Policy::default())?);
        let hub = hub.build().map_err(Error::other)?;
        let (owner, name) = hf_hub::split_id(&self.name);
        Ok(Clients { model: hub.model(owner, name), direct, endpoint: url })
    }

    async fn head(&self, url: &Url) -> Result<Response, Failure> {
        let Clients { direct, endpoint, .. } = self.clients()?;
        let mut request = direct.head(url.clone());
        if let Some(token) = &self.settings.token
            && url.origin() == endpoint.origin()
        {
            request = request.bearer_auth(token);
        }
        Ok(timeout(self.settings.metadata_timeout, request.send()).await??)
    }

    async fn classify<T>(&self, answer: Result<T, HFError>) -> Result<T, Failure> {
        Err(match answer {
            Ok(answer) => return Ok(answer),
            Err(HFError::RateLimited { retry_after: None, context }) => {
                // hf-hub drops the header that says how long to wait, so this asks for it again.
                rate_limit(&self.head(&context.url.parse().map_err(Error::other)?).await?)
            }
            Err(HFError::RateLimited { retry_after, .. }) => Failure::RateLimited(retry_after),
            Err(
                HFError::Http { context }
                | HFError::AuthRequired { context }
                | HFError::Forbidden { context }
                | HFError::RevisionNotFound { context: Some(context), .. }
                | HFError::EntryNotFound { context: Some(context), .. },
            ) => self.refusal(context.status, context.error_code.as_deref()),
            Err(error) => network_failure(error),
        })
    }

    fn refusal(&self, status: StatusCode, code: Option<&str>) -> Failure {
        let Self { name, revision, settings: Settings { endpoint, token, .. }, .. } = self;
        let error = match (code, status.as_u16()) {
            (Some("GatedRepo"), _) => Error::input(format!(
                "this model is gated; accept its terms at {endpoint}/{name}, then {LOG_IN}"
            )),
            (Some("RevisionNotFound"), _) => Error::not_found(format!(
                "there is no revision {revision}; use a branch, a tag or a commit of this model"
            )),
            // With a valid token, a wrong name gives 404.
            (_, 401) if token.is_some() => Error::input(format!(
                "{endpoint} refuses your token, which may have expired; {LOG_IN} with a new one, \
                 or set HF_HUB_DISABLE_IMPLICIT_TOKEN=1 to send none"
            )),
            (_, 401 | 404) => Error::not_found(format!(
                "{endpoint} shows no such model; check the name, start a folder's path with `./`, \
                 or for a private model {LOG_IN}"
            )),
            (_, 403) => Error::input(format!(
                "{endpoint} refuses access (403); check the name, and that your token and your \
                 network allow this model, or name a folder that holds a copy"
            )),
            (_, 408 | 500..) => return Failure::Network(status.to_string()),
            _ => self.unexpected(status.to_string()),
        };
        error.into()
    }
}

fn network_failure(error: HFError) -> Failure {
    match error {
        HFError::Request { source, .. } => source.into(),
        other => Failure::Network(other.to_string()),
    }
}

/// The hub says how long to wait in `RateLimit: "api";r=0;t=55`, and a proxy in `Retry-After`. If
/// `r`, the number of requests that remain, is not 0, another limit than the hub's was reached.
fn rate_limit(response: &Response) -> Failure {
    let limit = header(response.headers(), "ratelimit").unwrap_or_default();
    let field = |name| limit.split(';').find_map(|field| field.trim().strip_prefix(name));
    let seconds = match field("r=") {
        Some("0") => field("t="),
        _ => header(response.headers(), "retry-after"),
    };
    Failure::RateLimited(seconds.and_then(|seconds| seconds.parse().ok()).map(Duration::from_secs))
}

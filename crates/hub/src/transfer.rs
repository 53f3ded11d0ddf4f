//! What all downloads share: waiting for the network, trying again, and filling a file.

use std::{
    env,
    fs::{self, File},
    io::{Seek, SeekFrom, Write},
    panic,
    path::PathBuf,
    pin::pin,
    thread,
    time::Duration,
};

use futures_util::{Stream, StreamExt};
use indicatif::{HumanBytes, HumanDuration};
use reqwest::{Client, Url, header::HeaderMap, redirect::Policy};
use tokio::time::{error::Elapsed, sleep, timeout};
use virgule_core::{
    error::{Error, Reason, Result},
    monitor::{Monitor, Progress},
    refuse,
};

const USER_AGENT: &str = concat!("virgule/", env!("CARGO_PKG_VERSION"));

/// How many tries in a row may bring no new bytes.
const TRIES: u32 = 5;

/// The hub counts requests in periods of five minutes.
pub(crate) const LONGEST_PAUSE: Duration = Duration::from_secs(300);

/// Why a try failed, by what can be done about it.
pub(crate) enum Failure {
    /// No connection, a cut one, or an error on the server: another try may work.
    Network(String),
    /// The rate limit was reached. This holds the wait that the server asks for, if it names one.
    RateLimited(Option<Duration>),
    Final(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Final(error)
    }
}

impl From<Elapsed> for Failure {
    fn from(_: Elapsed) -> Self {
        Self::Network("the server stays silent".into())
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        Self::Network(cause(error))
    }
}

/// Only the innermost error names the cause. The outermost may hold a signed address.
fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let mut cause: &dyn std::error::Error = &error;
    while let Some(source) = cause.source() {
        cause = source;
    }
    cause.to_string()
}

/// A client for requests to `url`. It keeps no connection, since none outlives its runtime.
pub(crate) fn client(url: &Url, redirects: Policy) -> Result<Client> {
    check_proxy(url)?;
    let client = Client::builder().user_agent(USER_AGENT).redirect(redirects);
    client.pool_max_idle_per_host(0).build().map_err(|error| {
        Error::other(format!("{}; install certificates, or set SSL_CERT_FILE", cause(error)))
    })
}

/// Runs `work` until it ends or is cancelled. It gets a thread and a runtime to itself, because the
/// caller may be inside another runtime, or in a process that forks.
pub(crate) fn block_on<T: Send>(
    monitor: &Monitor,
    work: impl Future<Output = Result<T, Failure>> + Send,
) -> Result<T, Failure> {
    let cancellable = async {
        let mut work = pin!(work);
        loop {
            monitor.check_cancelled()?;
            if let Ok(result) = timeout(Duration::from_millis(100), &mut work).await {
                return result;
            }
        }
    };
    let run = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(Error::other)?;
        let result = runtime.block_on(cancellable);
        // A look-up of a host's name may still hang.
        runtime.shutdown_background();
        result
    };
    thread::scope(|scope| scope.spawn(run).join())
        .unwrap_or_else(|cause| panic::resume_unwind(cause))
}

/// Repeats `attempt` while its failures may pass. The count of tries starts again whenever the
/// `partial` file has grown longer than ever.
pub(crate) async fn retrying<T, F: Future<Output = Result<T, Failure>>>(
    subject: &str,
    partial: Option<&PartialFile>,
    first_pause: Duration,
    monitor: &Monitor,
    attempt: impl Fn() -> F,
) -> Result<T, Failure> {
    let mut longest = 0;
    let mut failures = 0;
    loop {
        let failure = match attempt().await {
            Ok(result) => return Ok(result),
            Err(failure) => failure,
        };
        let received = partial.map_or(0, PartialFile::len);
        failures = if received > longest { 1 } else { failures + 1 };
        longest = longest.max(received);
        let backoff = first_pause * 2u32.pow(failures - 1);
        let (cause, pause) = match &failure {
            Failure::Network(cause) => (cause.as_str(), backoff),
            Failure::RateLimited(None) => ("rate limit reached", backoff),
            // The hub rounds its wait down to whole seconds.
            Failure::RateLimited(Some(wait)) if *wait <= LONGEST_PAUSE => {
                ("rate limit reached", *wait + first_pause)
            }
            Failure::RateLimited(_) | Failure::Final(_) => return Err(failure),
        };
        if failures == TRIES {
            return Err(failure);
        }
        monitor.note(format!("{subject}: {cause}; trying again in {}", HumanDuration(pause)));
        sleep(pause).await;
    }
}

/// The first part of a download.
pub(crate) struct PartialFile {
    pub path: PathBuf,
    pub file: File,
}

impl PartialFile {
    pub(crate) fn open(path: PathBuf) -> Result<Self> {
        let open = |()| File::options().create(true).truncate(false).write(true).open(&path);
        let opened = fs::create_dir_all(path.parent().unwrap_or(&path)).and_then(open);
        Ok(Self { file: opened.map_err(|e| Error::writing(&path, e))?, path })
    }

    pub(crate) fn len(&self) -> u64 {
        self.file.metadata().map_or(0, |about| about.len())
    }

    /// Writes `body` from the offset `start` on. The file may grow to `max_bytes`.
    pub(crate) async fn fill<B: AsRef<[u8]>>(
        &self,
        start: u64,
        body: impl Stream<Item = Result<B, Failure>>,
        max_bytes: u64,
        longest_silence: Duration,
        progress: Progress,
    ) -> Result<(), Failure> {
        let unwritten = |cause| Error::writing(&self.path, cause);
        let mut file = &self.file;
        file.set_len(start).and_then(|()| file.seek(SeekFrom::End(0))).map_err(unwritten)?;
        let mut body = pin!(body);
        while let Some(chunk) = timeout(longest_silence, body.next()).await? {
            let chunk = chunk?;
            let count = chunk.as_ref().len() as u64;
            if self.len() + count > max_bytes {
                return Err(too_long(max_bytes));
            }
            file.write_all(chunk.as_ref()).map_err(unwritten)?;
            progress.advance(count, "");
        }
        Ok(file.sync_all().map_err(unwritten)?)
    }
}

pub(crate) fn too_long(max_bytes: u64) -> Failure {
    let most = HumanBytes(max_bytes);
    let problem = format!("the download is over {most}, so it is not the file that was meant");
    Error::other(problem).because(Reason::Network).into()
}

pub(crate) fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// Refuses a proxy for `url` of a kind that reqwest does not know, and would go round.
fn check_proxy(url: &Url) -> Result<()> {
    let for_scheme = if url.scheme() == "http" { "HTTP_PROXY" } else { "HTTPS_PROXY" };
    for name in [for_scheme, &for_scheme.to_lowercase(), "ALL_PROXY", "all_proxy"] {
        let Some(proxy) = env::var(name).ok().filter(|proxy| !proxy.is_empty()) else { continue };
        let scheme = proxy.split_once("://").map_or("http", |(scheme, _)| scheme);
        if !["http", "https", "socks4", "socks4a", "socks5", "socks5h"].contains(&scheme) {
            refuse!(
                "{name} starts with {scheme}://; use http://, https://, socks5:// or socks5h://"
            );
        }
        break;
    }
    Ok(())
}

pub(crate) fn address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme()))
}

/// The note that opens a download from the offset `start`.
pub(crate) fn announcement(label: &str, start: u64) -> String {
    if start == 0 { label.into() } else { format!("{label}, resuming at {}", HumanBytes(start)) }
}

//! A large download from any server, which resumes where it was interrupted.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use futures_util::TryStreamExt;
use indicatif::HumanBytes;
use reqwest::{Client, Response, StatusCode, redirect::Policy};
use tokio::time::timeout;
use virgule_core::{
    disk,
    error::{Error, Reason, Result},
    message::Setting,
    monitor::{Monitor, Unit},
    refuse,
};

use crate::transfer::{self, Failure, PartialFile, header};

const FIRST_PAUSE: Duration = Duration::from_millis(500);
const TIMEOUT: Duration = Duration::from_secs(30);

/// A download of `url` to `path`, which is refused if the file is larger than `max_bytes`.
pub struct ResumableDownload<'a> {
    pub url: &'a str,
    pub path: &'a Path,
    pub max_bytes: u64,
    pub monitor: &'a Monitor,
}

impl ResumableDownload<'_> {
    /// Downloads the file. It leaves either the whole file at its path, or a `.part` file beside it
    /// to resume from. A file that `check` refuses is removed.
    pub fn run(&self, check: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let part = self.path.with_added_extension("part");
        self.complete(&PartialFile::open(part.clone())?).map_err(|e| e.at(self.url))?;
        // If this file stays behind, it does no harm.
        let _ = fs::remove_file(self.version_file());
        let failed = |cause| Error::writing(&part, cause);
        if let Err(error) = check(&part) {
            fs::remove_file(&part).map_err(failed)?;
            return Err(error);
        }
        fs::rename(&part, self.path).map_err(failed)
    }

    fn complete(&self, part: &PartialFile) -> Result<()> {
        if matches!(part.file.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            let path = part.path.display();
            return Err(Error::other(format!("another process is writing {path}; wait for it")));
        }
        let Some(url) = transfer::address(self.url) else {
            refuse!(Setting::Mirror => "the mirror is not an address such as https://example.org");
        };
        let client = transfer::client(&url, Policy::default())?;
        let attempt = || self.try_once(&client, part);
        let tries = transfer::retrying(self.url, Some(part), FIRST_PAUSE, self.monitor, attempt);
        let problem = match transfer::block_on(self.monitor, tries) {
            Ok(()) => return Ok(()),
            Err(Failure::Final(error)) => return Err(error),
            Err(Failure::Network(cause)) => format!("{cause}; check the network"),
            Err(Failure::RateLimited(_)) => "the rate limit is reached; wait a while".into(),
        };
        Err(Error::other(format!("{problem}, and fetch again to go on")).because(Reason::Network))
    }

    async fn try_once(&self, client: &Client, part: &PartialFile) -> Result<(), Failure> {
        let response = timeout(TIMEOUT, self.request(client, part.len())).await??;
        let start = match response.status() {
            StatusCode::OK => 0,
            StatusCode::PARTIAL_CONTENT => part.len(),
            StatusCode::TOO_MANY_REQUESTS => return Err(Failure::RateLimited(None)),
            status if status.is_server_error() => return Err(Failure::Network(status.to_string())),
            status => {
                let error = Error::other(format!("{status}; check the language, or name a mirror"));
                return Err(error.because(Reason::Network).hint(Setting::Mirror).into());
            }
        };
        let total = response.content_length().map(|rest| start.saturating_add(rest));
        if total.is_some_and(|total| total > self.max_bytes) {
            return Err(transfer::too_long(self.max_bytes));
        }
        // Bytes of an older version must be gone before the new one is recorded.
        part.file.set_len(start).map_err(|e| Error::writing(&part.path, e))?;
        let strong_tag = header(response.headers(), "etag").filter(|tag| !tag.starts_with("W/"));
        let version = strong_tag.or(header(response.headers(), "last-modified"));
        disk::write(&self.version_file(), version.unwrap_or_default())?;

        let size = total.map_or("size unknown".into(), |total| HumanBytes(total).to_string());
        let label = format!("downloading {} ({size})", self.path.display());
        self.monitor.note(transfer::announcement(&label, start));
        let progress = self.monitor.progress(label, Unit::Bytes, start, total.unwrap_or(start));
        let body = response.bytes_stream().map_err(Failure::from);
        part.fill(start, body, self.max_bytes, TIMEOUT, progress).await
    }

    /// Asks for the bytes from `start` on, or else for the whole file.
    async fn request(&self, client: &Client, start: u64) -> reqwest::Result<Response> {
        // Without an ETag or a date to send in `If-Range`, the remaining bytes might be of another
        // file.
        let version = fs::read_to_string(self.version_file()).unwrap_or_default();
        if start > 0 && !version.is_empty() && !version.contains(char::is_control) {
            let rest = client.get(self.url).header("range", format!("bytes={start}-"));
            let response = rest.header("if-range", version).send().await?;
            let range = header(response.headers(), "content-range").unwrap_or_default();
            match response.status() {
                StatusCode::PARTIAL_CONTENT if !range.starts_with(&format!("bytes {start}-")) => {}
                StatusCode::RANGE_NOT_SATISFIABLE => {}
                _ => return Ok(response),
            }
        }
        client.get(self.url).send().await
    }

    fn version_file(&self) -> PathBuf {
        self.path.with_added_extension("part.version")
    }
}

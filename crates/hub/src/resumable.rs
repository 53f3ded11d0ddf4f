//! A large download from any server, which resumes where it was interrupted.

use std::{
    fs,
    fs::File,
    io::{Seek, SeekFrom},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use indicatif::HumanBytes;
use ureq::{Agent, http::StatusCode};
use virgule_core::{
    disk,
    error::{Error, Reason, Result},
    message::Setting,
    monitor::{Monitor, Unit},
};

use crate::{
    http,
    http::{CopyError, Response, header},
};

/// The download fails after this many tries in a row that make no progress.
const TRIES: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const TIMEOUT: Duration = Duration::from_secs(30);

/// A download of `url` to `path`, which is refused if the file is larger than `max_bytes`.
pub struct ResumableDownload<'a> {
    pub url: &'a str,
    pub path: &'a Path,
    pub max_bytes: u64,
    pub monitor: &'a Monitor,
}

/// Why a try ended early.
enum TryError {
    Transient(String),
    Permanent(Error),
}

impl From<ureq::Error> for TryError {
    fn from(error: ureq::Error) -> Self {
        if !http::is_bad_address(&error) {
            return Self::Transient(error.to_string());
        }
        let problem = Error::input("the mirror is not an address such as https://example.org");
        Self::Permanent(problem.hint(Setting::Mirror))
    }
}

impl ResumableDownload<'_> {
    /// Downloads the file. It leaves either the whole file at its path, or a `.part` file beside it
    /// to resume from. A file that `check` refuses is removed.
    pub fn run(&self, check: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let part = self.path.with_added_extension("part");
        let failed = |cause| Error::writing(&part, cause);
        fs::create_dir_all(part.parent().unwrap_or(&part)).map_err(failed)?;
        let mut file =
            File::options().create(true).truncate(false).write(true).open(&part).map_err(failed)?;
        if matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            let problem = format!("another process is writing {}; wait for it", part.display());
            return Err(Error::other(problem));
        }
        self.complete(&mut file).map_err(|e| e.at(self.url))?;
        file.sync_all().map_err(failed)?;
        drop(file);
        // If this file stays behind, it does no harm.
        let _ = fs::remove_file(self.version_file());
        if let Err(error) = check(&part) {
            fs::remove_file(&part).map_err(failed)?;
            return Err(error);
        }
        fs::rename(&part, self.path).map_err(failed)
    }

    fn complete(&self, file: &mut File) -> Result<()> {
        let agent = http::agent(self.url, TIMEOUT);
        let (mut furthest, mut failures) = (0, 0);
        loop {
            let cause = match self.try_once(&agent, file) {
                Ok(()) => return Ok(()),
                Err(TryError::Permanent(error)) => return Err(error),
                Err(TryError::Transient(cause)) => cause,
            };
            let length = file.metadata().map_or(0, |own| own.len());
            failures = if length > furthest { 1 } else { failures + 1 };
            furthest = furthest.max(length);
            if failures == TRIES {
                let problem = format!("{cause}; check the network, and fetch again to go on");
                return Err(Error::other(problem).because(Reason::Network));
            }
            self.monitor.note(format!("{}: {cause}; trying again", self.url));
            thread::sleep(FIRST_PAUSE * 2u32.pow(failures - 1));
        }
    }

    fn try_once(&self, agent: &Agent, file: &mut File) -> Result<(), TryError> {
        let unwritten = |cause| TryError::Permanent(Error::writing(self.path, cause));
        let (response, start) = self.request(agent, file.metadata().map_err(unwritten)?.len())?;
        file.set_len(start).and_then(|()| file.seek(SeekFrom::End(0))).map_err(unwritten)?;
        let strong_tag = header(&response, "etag").filter(|tag| !tag.starts_with("W/"));
        let version = strong_tag.or(header(&response, "last-modified"));
        disk::write(&self.version_file(), version.unwrap_or_default())
            .map_err(TryError::Permanent)?;

        let total = response.body().content_length().map(|rest| start.saturating_add(rest));
        let size = total.map_or("size unknown".into(), |total| HumanBytes(total).to_string());
        let label = format!("downloading {} ({size})", self.path.display());
        self.monitor.note(match start {
            0 => label.clone(),
            _ => format!("{label}, resuming at {}", HumanBytes(start)),
        });
        let progress = self.monitor.progress(label, Unit::Bytes, start, total.unwrap_or(start));
        let copied = match total.is_some_and(|total| total > self.max_bytes) {
            true => Err(CopyError::TooLong),
            false => http::copy_body(
                response,
                file,
                self.max_bytes.saturating_sub(start),
                &progress,
                self.monitor,
            ),
        };
        copied.map(drop).map_err(|error| match error {
            CopyError::Network(cause) => TryError::Transient(cause.to_string()),
            CopyError::Disk(cause) => unwritten(cause),
            CopyError::Cancelled(error) => TryError::Permanent(error),
            CopyError::TooLong => TryError::Permanent(Error::other(format!(
                "it is over {}, so it is not the file that was meant",
                HumanBytes(self.max_bytes)
            ))),
        })
    }

    /// Requests the bytes after those that we `have`. Also returns the offset at which the response
    /// starts.
    fn request(&self, agent: &Agent, have: u64) -> Result<(Response, u64), TryError> {
        // Without an ETag or a date to send in `If-Range`, the remaining bytes might be of another
        // file.
        let version = fs::read_to_string(self.version_file()).unwrap_or_default();
        if have > 0 && !version.is_empty() && !version.contains(char::is_control) {
            let rest = agent.get(self.url).header("range", format!("bytes={have}-"));
            let response = rest.header("if-range", version).call()?;
            let range = header(&response, "content-range").unwrap_or_default();
            match response.status() {
                StatusCode::PARTIAL_CONTENT if range.starts_with(&format!("bytes {have}-")) => {
                    return Ok((response, have));
                }
                StatusCode::PARTIAL_CONTENT | StatusCode::RANGE_NOT_SATISFIABLE => {}
                _ => return Ok((whole(response)?, 0)),
            }
        }
        Ok((whole(agent.get(self.url).call()?)?, 0))
    }

    fn version_file(&self) -> PathBuf {
        self.path.with_added_extension("part.version")
    }
}

fn whole(response: Response) -> Result<Response, TryError> {
    match response.status() {
        StatusCode::OK => Ok(response),
        status if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => {
            Err(TryError::Transient(status.to_string()))
        }
        status => {
            let problem = Error::other(format!("{status}; check the language, or name a mirror"));
            Err(TryError::Permanent(problem.because(Reason::Network).hint(Setting::Mirror)))
        }
    }
}

//! Downloading the task's data and its sources, from where a cut download left off.

use std::{
    fs::{self, File},
    io::{Seek, Write},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use indicatif::HumanBytes;
use reqwest::{Client, Response, StatusCode, header};

use super::archive::{Archive, MAX_BYTES};
use crate::{
    disk,
    error::{Error, Result, refuse, root_cause},
    progress::{Progress, Unit, note},
    spec::is_plain_name,
};

const TASK: &str = "https://drive.switch.ch";
const OPUS: &str = "https://object.pouta.csc.fi";

/// Tries in a row that may bring the download no further.
const TRIES: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const SILENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Resource {
    /// The organisers' zip, which holds all four languages
    Task,
    /// OPUS's Europarl v8, from which they made train, dev and test
    Europarl,
    /// OPUS's TED2020, from which they picked the surprise test
    Ted,
}

pub(crate) struct Download {
    url: String,
    pub path: PathBuf,
}

/// Why a try ended early.
enum Setback {
    Passing(String),
    Lasting(Error),
}

impl From<reqwest::Error> for Setback {
    fn from(error: reqwest::Error) -> Self {
        match error.is_builder() {
            true => Self::Lasting(Error::input(
                "--mirror is not an address such as https://example.org",
            )),
            false => Self::Passing(root_cause(&error)),
        }
    }
}

impl Download {
    /// `mirror` takes the place of the host.
    pub(crate) fn list(
        resource: Resource,
        languages: &[String],
        mirror: Option<&str>,
        out: &Path,
    ) -> Result<Vec<Self>> {
        let at = |host: &str, path: &str, name: &str| Self {
            url: format!("{}/{path}", mirror.unwrap_or(host).trim_end_matches('/')),
            path: out.join(name),
        };
        let (corpus, short) = match resource {
            Resource::Task => {
                return Ok(vec![at(
                    TASK,
                    "index.php/s/g3fMhMZU2uo32mf/download",
                    "sepp_nlg_2021_data.zip",
                )]);
            }
            Resource::Europarl => ("OPUS-Europarl/v8", "europarl"),
            Resource::Ted => ("OPUS-TED2020/v1", "ted"),
        };
        let one = |language: &String| match is_plain_name(language) {
            true => Ok(at(
                OPUS,
                &format!("{corpus}/xml/{language}.zip"),
                &format!("{short}-{language}.zip"),
            )),
            false => refuse!("{language:?} is not a language's code; use one such as en"),
        };
        languages.iter().map(one).collect()
    }

    /// Leaves a whole zip at its path, or a `.part` beside it to go on from.
    pub(crate) fn run(&self) -> Result<()> {
        if self.path.exists() {
            Archive::open(&self.path)?;
            note(format!("{} is there already", self.path.display()));
            return Ok(());
        }
        let part = self.path.with_added_extension("part");
        let failed = |cause| Error::writing(&part, cause);
        fs::create_dir_all(part.parent().unwrap_or(&part)).map_err(failed)?;
        let mut file =
            File::options().create(true).truncate(false).write(true).open(&part).map_err(failed)?;
        if matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            return Err(Error::other(format!(
                "another process is writing {}; wait for it",
                part.display()
            )));
        }
        self.complete(&mut file).map_err(|e| e.at(&self.url))?;
        file.sync_all().map_err(failed)?;
        drop(file);
        // One that stays behind does no harm.
        let _ = fs::remove_file(self.version_file());
        if let Err(error) = Archive::open(&part) {
            fs::remove_file(&part).map_err(failed)?;
            return Err(Error::other(format!("{} gave no usable zip: {error}", self.url)));
        }
        fs::rename(&part, &self.path).map_err(failed)
    }

    fn complete(&self, file: &mut File) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(Error::other)?;
        let client = Client::builder().connect_timeout(SILENCE).read_timeout(SILENCE);
        let client = client
            .user_agent(concat!("virgule/", env!("CARGO_PKG_VERSION")))
            .build()
            .map_err(Error::other)?;
        let (mut furthest, mut failures) = (0, 0);
        loop {
            let cause = match runtime.block_on(self.go_on(&client, file)) {
                Ok(()) => return Ok(()),
                Err(Setback::Lasting(error)) => return Err(error),
                Err(Setback::Passing(cause)) => cause,
            };
            let length = file.metadata().map_or(0, |own| own.len());
            failures = if length > furthest { 1 } else { failures + 1 };
            furthest = furthest.max(length);
            if failures == TRIES {
                return Err(Error::other(format!(
                    "{cause}; check the network, and fetch again to go on"
                )));
            }
            note(format!("{}: {cause}; trying again", self.url));
            thread::sleep(FIRST_PAUSE * 2u32.pow(failures - 1));
        }
    }

    async fn go_on(&self, client: &Client, file: &mut File) -> Result<(), Setback> {
        let unwritten = |cause| Setback::Lasting(Error::writing(&self.path, cause));
        let (mut response, mut length) =
            self.request(client, file.metadata().map_err(unwritten)?.len()).await?;
        file.set_len(length)
            .and_then(|()| file.seek(std::io::SeekFrom::End(0)))
            .map_err(unwritten)?;
        let header = |name| response.headers().get(name)?.to_str().ok();
        let version = header(header::ETAG)
            .filter(|tag| !tag.starts_with("W/"))
            .or(header(header::LAST_MODIFIED));
        disk::write(&self.version_file(), version.unwrap_or_default()).map_err(Setback::Lasting)?;

        let total = length.saturating_add(response.content_length().unwrap_or(0));
        let size = response
            .content_length()
            .map_or("size unknown".into(), |_| HumanBytes(total).to_string());
        let label = format!("downloading {} ({size})", self.path.display());
        note(if length > 0 {
            format!("{label}, resuming at {}", HumanBytes(length))
        } else {
            label.clone()
        });
        let progress = Progress::new(label, Unit::Bytes, length, total);
        while let Some(chunk) = response.chunk().await? {
            length += chunk.len() as u64;
            if length.max(total) > MAX_BYTES {
                return Err(Setback::Lasting(Error::other(
                    "it is over 16 GiB, so it is not this corpus",
                )));
            }
            file.write_all(&chunk).map_err(unwritten)?;
            progress.advance(chunk.len() as u64, "");
        }
        Ok(())
    }

    /// Asks for what follows the first bytes that we `have`. Gives where the answer starts.
    async fn request(&self, client: &Client, have: u64) -> Result<(Response, u64), Setback> {
        // Without a version to name, the rest might be of another file.
        let version = fs::read_to_string(self.version_file()).unwrap_or_default();
        if have > 0
            && let Ok(version) = header::HeaderValue::from_str(&version)
            && !version.is_empty()
        {
            let rest = client.get(&self.url).header(header::RANGE, format!("bytes={have}-"));
            let response = rest.header(header::IF_RANGE, version).send().await?;
            let range = response.headers().get(header::CONTENT_RANGE).map(|range| range.as_bytes());
            match response.status() {
                StatusCode::PARTIAL_CONTENT
                    if range.is_some_and(|own| {
                        own.starts_with(format!("bytes {have}-").as_bytes())
                    }) =>
                {
                    return Ok((response, have));
                }
                StatusCode::PARTIAL_CONTENT | StatusCode::RANGE_NOT_SATISFIABLE => {}
                _ => return Ok((whole(response)?, 0)),
            }
        }
        Ok((whole(client.get(&self.url).send().await?)?, 0))
    }

    fn version_file(&self) -> PathBuf {
        self.path.with_added_extension("part.version")
    }
}

fn whole(response: Response) -> Result<Response, Setback> {
    match response.status() {
        StatusCode::OK => Ok(response),
        status if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => {
            Err(Setback::Passing(status.to_string()))
        }
        status => Err(Setback::Lasting(Error::other(format!(
            "{status}; check the language, or name a --mirror"
        )))),
    }
}

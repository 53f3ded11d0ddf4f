//! Downloads the task's data and its sources. An interrupted download is resumed.

use std::path::{Path, PathBuf};

use virgule_core::{
    error::{Error, Result},
    monitor::Monitor,
    refuse,
};
use virgule_hub::ResumableDownload;
use virgule_spec::is_plain_name;

use super::archive::{Archive, MAX_BYTES};

const TASK: &str = "https://drive.switch.ch";
const OPUS: &str = "https://object.pouta.csc.fi";

#[derive(Clone, Copy, PartialEq)]
pub enum Resource {
    /// The organisers' zip, which holds all four languages
    Task,
    /// OPUS's Europarl v8, from which they made train, dev and test
    Europarl,
    /// OPUS's TED2020, from which they picked the surprise test
    Ted,
}

pub struct Download {
    url: String,
    pub path: PathBuf,
}

impl Download {
    /// Lists the files to download for `resource`. If given, `mirror` replaces the host.
    pub fn list(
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

    /// Downloads the zip to its path. If interrupted, it leaves a `.part` file to resume from.
    pub fn run(&self, monitor: &Monitor) -> Result<()> {
        let Self { url, path } = self;
        if path.exists() {
            Archive::open(path)?;
            monitor.note(format!("{} is there already", path.display()));
            return Ok(());
        }
        let unusable = |error| Error::other(format!("{url} gave no usable zip: {error}"));
        let download = ResumableDownload { url, path, max_bytes: MAX_BYTES, monitor };
        download.run(|zip| Archive::open(zip).map(drop).map_err(unusable))
    }
}

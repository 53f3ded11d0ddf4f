//! One model's files at one commit: from the cache if they are there, and else from the hub.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Arc, Mutex, OnceLock},
};

use hf_hub::repository::ModelInfo;
use virgule_core::{
    disk,
    error::{Error, Reason, Result},
    model_files::{Folder, ModelFile, ModelFiles, WEIGHT_FILES, stays_inside},
    monitor::Monitor,
    refuse,
};

use crate::{
    cache::{Cache, is_hex},
    remote::{Remote, RemoteFile},
    settings::Settings,
    transfer::{Failure, block_on},
};

/// A file from the hub that is now in the cache.
#[derive(Clone)]
pub struct FetchedFile {
    pub model: String,
    pub name: String,
    pub bytes: u64,
    /// Whether the cache lacked it before, or had it damaged.
    pub is_new: bool,
}

pub(crate) type Fetched = Arc<Mutex<BTreeMap<PathBuf, FetchedFile>>>;

pub(crate) struct Snapshot {
    pub fetched: Fetched,
    commit: String,
    cache: Cache,
    remote: Remote,
    /// What the hub says of the commit, or `None` if it did not answer and the cache must do.
    info: OnceLock<Result<Option<ModelInfo>>>,
}

impl Snapshot {
    pub(crate) fn open(
        name: &str,
        revision: Option<&str>,
        settings: Settings,
        monitor: &Monitor,
    ) -> Result<Self> {
        let revision = revision.unwrap_or("main");
        if !stays_inside(name) {
            refuse!("{name:?} is not a model's name; use OWNER/NAME, or a folder");
        }
        if !stays_inside(revision) {
            refuse!("{name}: {revision:?} is not a revision; use a branch, a tag or a commit");
        }
        let cache = Cache::new(&settings.cache, name);
        let remote = Remote {
            name: name.into(),
            revision: revision.into(),
            settings,
            monitor: monitor.clone(),
            clients: OnceLock::new(),
        };
        let fetched = Fetched::default();
        if let Some(commit) = cache.commit(revision) {
            return Ok(Self { fetched, commit, cache, remote, info: OnceLock::new() });
        }
        let info = remote.retrying(None, || remote.info(revision))?;
        let Some(commit) = info.sha.clone().filter(|commit| is_hex(commit, 40)) else {
            return Err(remote.unexpected("it names no commit".into()).at(name));
        };
        cache.record_commit(revision, &commit).map_err(with_remedy)?;
        Ok(Self { fetched, commit, cache, remote, info: Ok(Some(info)).into() })
    }

    /// A model with cached weights must work without the hub, even if nobody has yet asked for
    /// one of its optional files. So a hub that does not answer gets one try, and then the cache is
    /// all there is.
    fn ask_for_info(&self) -> Result<Option<ModelInfo>> {
        let Self { remote, commit, .. } = self;
        let persist = || remote.retrying(None, || remote.info(commit));
        if WEIGHT_FILES.iter().all(|name| self.local(name).is_none()) {
            return persist().map(Some);
        }
        if remote.settings.offline {
            return Ok(None);
        }
        let answer = match block_on(&remote.monitor, remote.info(commit)) {
            // The hub is there, so it is worth waiting for.
            Err(Failure::RateLimited(_)) => persist(),
            answer => answer.map_err(|failure| remote.explain(failure)),
        };
        match answer {
            Err(error) if error.reason() != Reason::Cancelled => {
                remote.monitor.note(format!("using only cached files: {error}"));
                Ok(None)
            }
            answer => answer.map(Some),
        }
    }

    /// The hub's description of a file that is not cached, or `None` if there is no such file.
    fn look_up(&self, name: &str) -> Result<Option<RemoteFile>> {
        let absence = self.cache.absence(&self.commit, name);
        if !stays_inside(name) || absence.is_file() {
            return Ok(None);
        }
        let info = self.info.get_or_init(|| self.ask_for_info()).as_ref().map_err(Clone::clone)?;
        let Some(info) = info else { return Ok(None) };
        if let Some(files) = &info.siblings
            && files.iter().all(|file| file.rfilename != name)
        {
            // This only saves a request, and a shared cache may be read-only.
            let _ = disk::write(&absence, "");
            return Ok(None);
        }
        self.describe(name)
    }

    fn describe(&self, name: &str) -> Result<Option<RemoteFile>> {
        self.remote.retrying(None, || self.remote.describe(&self.commit, name))
    }

    fn record(&self, name: &str, is_new: bool) -> Option<ModelFile> {
        let file = self.local(name)?;
        let bytes = file.path.metadata().map_or(0, |about| about.len());
        let fetched =
            FetchedFile { model: self.remote.name.clone(), name: name.into(), bytes, is_new };
        self.fetched
            .lock()
            .expect("no thread panicked")
            .entry(file.path.clone())
            .or_insert(fetched);
        Some(file)
    }

    fn download(&self, name: &str, file: RemoteFile) -> Result<()> {
        let Self { remote, cache, commit, .. } = self;
        let RemoteFile { digest, size } = file;
        if digest.is_empty() || !digest.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            return Err(remote.unexpected(format!("{digest:?} is not a file's digest")));
        }
        let _lock = cache.lock(&digest, &remote.monitor)?;
        // Another process or another revision may have brought the same contents.
        if cache.has_blob(&digest, size)? {
            return cache.link(&digest, commit, name);
        }
        // The bytes that the first round resumes from may be the wrong ones.
        for _ in 0..2 {
            let partial = cache.start_download(&digest)?;
            remote.retrying(Some(&partial), || remote.download(commit, name, size, &partial))?;
            if cache.finish_download(partial, &digest)? {
                return cache.link(&digest, commit, name);
            }
        }
        let problem = format!("{name} came twice with other contents than its digest promises");
        Err(remote.explain(Failure::Network(problem)))
    }
}

impl ModelFiles for Snapshot {
    fn local(&self, name: &str) -> Option<ModelFile> {
        Folder(self.cache.snapshot(&self.commit)).local(name)
    }

    fn find(&self, name: &str) -> Result<Option<ModelFile>> {
        let remote_file = match self.local(name) {
            Some(file) if self.cache.is_intact(&file.path)? => return Ok(self.record(name, false)),
            Some(damaged) => {
                let problem = format!("{} is cut off or damaged", damaged.path.display());
                let described = self.describe(name).map_err(|e| e.at(&problem))?;
                let described = described.ok_or_else(|| Error::damaged(&problem))?;
                self.remote.monitor.note(format!("{problem}; downloading it again"));
                Some(described)
            }
            None => self.look_up(name)?,
        };
        let Some(remote_file) = remote_file else { return Ok(None) };
        self.download(name, remote_file).map_err(with_remedy)?;
        Ok(self.record(name, true))
    }

    fn download_size(&self, name: &str) -> Result<Option<u64>> {
        if self.local(name).is_some() {
            return Ok(Some(0));
        }
        Ok(self.look_up(name)?.map(|file| file.size))
    }

    fn revision(&self) -> Option<&str> {
        Some(&self.commit)
    }
}

fn with_remedy(error: Error) -> Error {
    match error.reason() {
        Reason::Unwritable => error.then("; set HF_HOME to use another folder"),
        _ => error,
    }
}

//! One model's files at one commit: from the cache if they are there, and else from the hub.

use std::sync::OnceLock;

use virgule_core::{
    error::Result,
    model_files::{Folder, ModelFile, ModelFiles, WEIGHT_FILES, stays_inside},
    monitor::Monitor,
    refuse,
};

use crate::{
    cache::Cache,
    failure::Failure,
    remote::{Listing, Remote, RemoteFile},
    settings::Settings,
};

pub(crate) struct Snapshot {
    commit: String,
    cache: Cache,
    remote: Remote,
    /// The commit's files. It holds `None` if the hub did not answer, so only the cache can be
    /// used.
    listing: OnceLock<Result<Option<Listing>>>,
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
        let remote = Remote::new(name, revision, settings, monitor);
        let commit = match cache.commit(revision) {
            Some(commit) => commit,
            None => {
                let commit = remote.commit().map_err(|failure| remote.explain(failure))?;
                cache.record_commit(revision, &commit)?;
                commit
            }
        };
        Ok(Self { commit, cache, remote, listing: OnceLock::new() })
    }

    /// The hub's listing entry for a file, or `None` if the model has no such file.
    fn listed(&self, name: &str) -> Result<Option<&RemoteFile>> {
        if !stays_inside(name) || self.cache.is_absent(&self.commit, name) {
            return Ok(None);
        }
        let listing = self.listing.get_or_init(|| self.list()).as_ref().map_err(Clone::clone)?;
        let Some(listing) = listing else { return Ok(None) };
        if !listing.contains_key(name) {
            self.cache.record_absent(&self.commit, name);
        }
        Ok(listing.get(name))
    }

    /// A model with cached weights must work without the hub, even if nobody has yet asked for
    /// one of its optional files. So a hub that does not answer gets one try, and then the cache is
    /// all there is.
    fn list(&self) -> Result<Option<Listing>> {
        let Self { remote, commit, .. } = self;
        if WEIGHT_FILES.iter().all(|name| self.local(name).is_none()) {
            return remote.list(commit).map(Some).map_err(|failure| remote.explain(failure));
        }
        let listed = match remote.list_once(commit) {
            // The hub is there, so it is worth waiting for the files that are not cached.
            Err(Failure::RateLimited(_)) => remote.list(commit),
            listed => listed,
        };
        match listed {
            Ok(listing) => return Ok(Some(listing)),
            Err(Failure::Cancelled(error)) => return Err(error),
            Err(Failure::Offline) => {}
            Err(failure) => {
                remote.monitor.note(format!("using only cached files: {}", remote.explain(failure)))
            }
        }
        Ok(None)
    }

    fn download(&self, name: &str, file: &RemoteFile) -> Result<Option<ModelFile>> {
        let Self { remote, cache, commit, .. } = self;
        let download = || {
            let waiting = || {
                remote.monitor.note(format!("{name}: waiting for another process to download it"))
            };
            let blob = cache.lock_blob(file.digest(), waiting)?;
            // Another process or another revision may have brought the same contents.
            let is_new = !blob.is_complete(file.size) && self.local(name).is_none();
            if is_new {
                blob.complete(remote.download(commit, file, || blob.create())?)
                    .map_err(Failure::Disk)?;
            }
            let path = cache.link(&blob, commit, name).map_err(Failure::Disk)?;
            if is_new {
                cache.mark_verified(&path);
            }
            Ok(())
        };
        match download() {
            Ok(()) => Ok(self.local(name)),
            Err(Failure::NoFile) => Ok(None),
            Err(failure) => Err(remote.explain(failure)),
        }
    }

    /// Replaces a damaged file, which is removed only once there is a hub to fetch it from.
    fn download_again(&self, name: &str, damaged: &ModelFile) -> Result<Option<ModelFile>> {
        let problem = format!("{} is cut off or damaged", damaged.path.display());
        let failed = |failure| self.remote.explain(failure).at(&problem);
        let listing = self.remote.list(&self.commit).map_err(failed)?;
        self.remote.monitor.note(format!("{problem}; downloading it again"));
        Cache::discard(&damaged.path).map_err(|cause| failed(Failure::Disk(cause)))?;
        listing.get(name).map_or(Ok(None), |file| self.download(name, file))
    }
}

impl ModelFiles for Snapshot {
    fn local(&self, name: &str) -> Option<ModelFile> {
        Folder(self.cache.snapshot(&self.commit)).local(name)
    }

    fn find(&self, name: &str) -> Result<Option<ModelFile>> {
        match self.local(name) {
            Some(file) if self.cache.is_intact(&file.path)? => Ok(Some(file)),
            Some(damaged) => self.download_again(name, &damaged),
            None => {
                let Some(listed) = self.listed(name)? else { return Ok(None) };
                match self.download(name, listed)? {
                    Some(file) if !self.cache.is_intact(&file.path)? => {
                        self.download_again(name, &file)
                    }
                    found => Ok(found),
                }
            }
        }
    }

    fn download_size(&self, name: &str) -> Result<Option<u64>> {
        if self.local(name).is_some() {
            return Ok(Some(0));
        }
        Ok(self.listed(name)?.map(|file| file.size))
    }

    fn revision(&self) -> Option<&str> {
        Some(&self.commit)
    }
}

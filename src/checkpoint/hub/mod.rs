//! A model's files, from a folder or from the Hugging Face hub.
//!
//! The cache is always asked first, and no client is built until it lacks an answer.

mod cache;
mod failure;
#[cfg(test)]
mod mock;
mod remote;
mod settings;
#[cfg(test)]
mod tests;

use std::{
    path::{Component, Path, PathBuf},
    sync::OnceLock,
};

use self::{
    cache::Cache,
    failure::Failure,
    remote::{Listing, Remote},
    settings::Settings,
};
use crate::{
    error::{Result, refuse},
    progress::note,
    spec::Base,
};

/// The ways in which weights come, the best first.
pub(super) const WEIGHT_FILES: [&str; 4] = [
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
];

/// The files of one model at one revision.
pub(crate) struct Snapshot {
    folder: PathBuf,
    hub: Option<Commit>,
}

/// Where the files that are not yet in a snapshot's folder come from.
struct Commit {
    id: String,
    cache: Cache,
    remote: Remote,
    listing: OnceLock<Result<Listing>>,
}

impl Snapshot {
    pub(crate) fn open(base: &Base) -> Result<Self> {
        Self::open_with(base, Settings::from_environment())
    }

    fn open_with(base: &Base, settings: Settings) -> Result<Self> {
        let (name, revision) = match base {
            Base::Hub { name, revision } => (name, revision.as_deref().unwrap_or("main")),
            Base::Folder { folder } if folder.is_dir() => {
                return Ok(Self { folder: folder.clone(), hub: None });
            }
            Base::Folder { folder } => {
                refuse!("there is no folder {}; check the path", folder.display())
            }
            Base::BuiltIn { built_in } => refuse!("{built_in} is no transformers model"),
        };
        if !stays_inside(name) {
            refuse!("{name:?} is not a model's name; use OWNER/NAME, or a folder");
        }
        if !stays_inside(revision) {
            refuse!("{name}: {revision:?} is not a revision; use a branch, a tag or a commit");
        }
        let cache = Cache::new(&settings.cache, name);
        let remote = Remote::new(name, revision, settings);
        let id = match cache.commit(revision) {
            Some(id) => id,
            None => {
                let id = remote.commit().map_err(|failure| remote.explain(failure))?;
                cache.record_commit(revision, &id)?;
                id
            }
        };
        let folder = cache.snapshot(&id);
        Ok(Self { folder, hub: Some(Commit { id, cache, remote, listing: OnceLock::new() }) })
    }

    /// The commit that the files are from. A folder has none.
    pub(crate) fn revision(&self) -> Option<&str> {
        self.hub.as_ref().map(|commit| commit.id.as_str())
    }

    /// The file, if it is on this machine already. Never uses the network.
    pub(crate) fn cached(&self, file: &str) -> Option<PathBuf> {
        Some(self.folder.join(file)).filter(|path| stays_inside(file) && path.is_file())
    }

    /// The file, downloaded if need be, or `None` if the model has no such file.
    pub(crate) fn find(&self, file: &str) -> Result<Option<PathBuf>> {
        let Some(hub) = &self.hub else { return Ok(self.cached(file)) };
        match self.cached(file) {
            Some(path) if hub.cache.is_intact(&path) => return Ok(Some(path)),
            Some(path) => {
                // It goes only once there is a hub to fetch it from again.
                let unmendable = |e: Failure| {
                    hub.remote.explain(e).at(format!("{} is cut off or damaged", path.display()))
                };
                hub.remote.list(&hub.id).map_err(unmendable)?;
                note(format!("{} is cut off or damaged; downloading it again", path.display()));
                Cache::discard(&path).map_err(|cause| unmendable(Failure::Disk(cause)))?;
            }
            None => {}
        }
        let Some(size) = self.download_size(file)? else { return Ok(None) };
        match hub.remote.download(&hub.id, file, size) {
            Ok(path) => {
                hub.cache.trust(&path);
                Ok(Some(path))
            }
            Err(Failure::NoFile) => Ok(None),
            Err(failure) => Err(hub.remote.explain(failure)),
        }
    }

    /// Whether the model has the file, without downloading it.
    pub(crate) fn has(&self, file: &str) -> Result<bool> {
        Ok(self.download_size(file)?.is_some())
    }

    /// The bytes that [`Self::find`] would download, or `None` if the model has no such file.
    pub(crate) fn download_size(&self, file: &str) -> Result<Option<u64>> {
        if self.cached(file).is_some() {
            return Ok(Some(0));
        }
        let Some(hub) = &self.hub else { return Ok(None) };
        if !stays_inside(file) || hub.cache.is_absent(&hub.id, file) {
            return Ok(None);
        }
        let listing = hub.listing.get_or_init(|| self.list(hub)).as_ref().map_err(Clone::clone)?;
        let Listing::Files(sizes) = listing else { return Ok(None) };
        if !sizes.contains_key(file) {
            hub.cache.record_absent(&hub.id, file);
        }
        Ok(sizes.get(file).copied())
    }

    /// A model with cached weights must work without the hub, even if nobody has yet asked for
    /// one of its optional files. So the hub gets one try, and then the cache is all there is.
    fn list(&self, hub: &Commit) -> Result<Listing> {
        if WEIGHT_FILES.iter().all(|file| self.cached(file).is_none()) {
            return hub.remote.list(&hub.id).map_err(|failure| hub.remote.explain(failure));
        }
        hub.remote.list_once(&hub.id).or_else(|failure| {
            if !matches!(failure, Failure::Offline) {
                note(format!("using only cached files: {}", hub.remote.explain(failure)));
            }
            Ok(Listing::Unknown)
        })
    }
}

/// Names, revisions and the files in a shard index all become parts of paths.
fn stays_inside(part: &str) -> bool {
    !part.is_empty() && Path::new(part).components().all(|c| matches!(c, Component::Normal(_)))
}

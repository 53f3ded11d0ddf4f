//! Where a model's files come from: a folder, the program itself, or a hub.
//!
//! The code that loads a model reads only through [`ModelFiles`], so it never touches the network
//! and treats all three places alike.

use std::{
    fs::File,
    io::{self, Read},
    path::{Component, Path, PathBuf},
};

use serde::de::DeserializeOwned;

use crate::{
    built_in::BuiltIns,
    disk,
    error::{Error, Result},
    location::ModelLocation,
};

/// The files that can hold a transformers model's weights, in order of preference.
pub const WEIGHT_FILES: [&str; 4] = [
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
];

pub trait ModelFiles: Send + Sync {
    /// The file, if it is on this machine already. This never uses the network.
    fn local(&self, name: &str) -> Option<ModelFile>;

    /// The file, downloaded if need be, or `None` if the model has no such file.
    fn find(&self, name: &str) -> Result<Option<ModelFile>> {
        Ok(self.local(name))
    }

    /// The bytes that [`Self::find`] would download, or `None` if the model has no such file.
    fn download_size(&self, name: &str) -> Result<Option<u64>> {
        Ok(self.local(name).map(|_| 0))
    }

    /// The commit that the files are from. Only a hub has commits.
    fn revision(&self) -> Option<&str> {
        None
    }
}

/// Finds models by name. The crate `virgule-hub` implements it for the Hugging Face hub.
pub trait Hub: Send + Sync {
    /// `revision` is a branch, a tag or a commit. `None` means the main branch.
    fn open(&self, name: &str, revision: Option<&str>) -> Result<Box<dyn ModelFiles>>;
}

#[derive(Debug, Clone, PartialEq)]
pub struct ModelFile {
    /// The file's path. For a built-in file, this is only a name to show in messages.
    pub path: PathBuf,
    /// The contents of a built-in file, which is compiled into the program.
    pub embedded: Option<&'static [u8]>,
}

impl ModelFile {
    pub fn on_disk(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), embedded: None }
    }

    pub fn reader(&self) -> io::Result<Box<dyn Read>> {
        Ok(match self.embedded {
            Some(bytes) => Box::new(bytes),
            None => Box::new(File::open(&self.path)?),
        })
    }

    pub fn read_json<T: DeserializeOwned>(&self) -> Result<T> {
        match self.embedded {
            Some(bytes) => serde_json::from_slice(bytes).map_err(Error::other),
            None => disk::read_json(&self.path),
        }
    }
}

pub struct Folder(pub PathBuf);

impl ModelFiles for Folder {
    fn local(&self, name: &str) -> Option<ModelFile> {
        let path = self.0.join(name);
        (stays_inside(name) && path.is_file()).then(|| ModelFile::on_disk(path))
    }
}

/// A built-in member's files, which are compiled into the program.
struct Embedded {
    built_ins: BuiltIns,
    folder: PathBuf,
}

impl ModelFiles for Embedded {
    fn local(&self, name: &str) -> Option<ModelFile> {
        let path = self.folder.join(name);
        self.built_ins.file(&path).map(|bytes| ModelFile { path, embedded: Some(bytes) })
    }
}

impl ModelLocation {
    pub fn open(&self, hub: &dyn Hub) -> Result<Box<dyn ModelFiles>> {
        match self {
            Self::Hub { name, revision } => hub.open(name, revision.as_deref()),
            Self::BuiltIn(member) => {
                let (built_ins, folder) = member.folder()?;
                Ok(Box::new(Embedded { built_ins, folder }))
            }
            Self::Folder { folder } if folder.is_dir() => Ok(Box::new(Folder(folder.clone()))),
            Self::Folder { folder } => Err(Error::not_found(format!(
                "there is no folder {}; check the path",
                folder.display()
            ))),
        }
    }
}

/// Whether `part` can be joined to a path without leading out of it. Models' names, revisions and
/// the files in a shard index all become parts of paths.
pub fn stays_inside(part: &str) -> bool {
    !part.is_empty() && Path::new(part).components().all(|c| matches!(c, Component::Normal(_)))
}

#[cfg(test)]
mod tests {
    use super::*;

    struct NoHub;

    impl Hub for NoHub {
        fn open(&self, name: &str, _: Option<&str>) -> Result<Box<dyn ModelFiles>> {
            panic!("the hub was asked for {name}")
        }
    }

    #[test]
    fn a_folder_has_its_own_files_and_no_revision() {
        let folder = tempfile::tempdir().unwrap();
        let (name, path) = (WEIGHT_FILES[0], folder.path().join(WEIGHT_FILES[0]));
        std::fs::write(&path, "weights").unwrap();
        let files = ModelLocation::Folder { folder: folder.path().into() }.open(&NoHub).unwrap();
        assert_eq!(files.revision(), None);
        assert_eq!(files.find(name).unwrap(), Some(ModelFile::on_disk(&path)));
        assert_eq!(files.download_size(name).unwrap(), Some(0));
        assert_eq!(files.find("vocab.txt").unwrap(), None);
        assert_eq!(files.find(path.to_str().unwrap()).unwrap(), None);
        let absent = ModelLocation::Folder { folder: folder.path().join("absent") };
        assert!(absent.open(&NoHub).is_err());
    }
}

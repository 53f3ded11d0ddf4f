//! The two files of a checkpoint that Virgule wrote, wherever they come from.

use std::path::{Path, PathBuf};

use virgule_core::{
    error::{Error, Result},
    location::ModelLocation,
    model_files::{Hub, ModelFile},
};

use super::{CheckpointMetadata, METADATA_FILE, TensorFiles, WEIGHTS_FILE, metadata::digest};

pub struct CheckpointFiles {
    /// The folder that holds both files. A relative path to a local base model starts from here.
    pub(crate) folder: PathBuf,
    metadata: ModelFile,
    weights: ModelFile,
}

impl CheckpointFiles {
    pub fn in_folder(folder: &Path) -> Self {
        let [metadata, weights] =
            [METADATA_FILE, WEIGHTS_FILE].map(|name| ModelFile::on_disk(folder.join(name)));
        Self { folder: folder.into(), metadata, weights }
    }

    /// The checkpoint at `location`, and that location with its revision pinned. Returns `None` if
    /// the location holds something else, such as a transformers model.
    pub(crate) fn find(
        location: &ModelLocation,
        hub: &dyn Hub,
    ) -> Result<Option<(ModelLocation, Self)>> {
        let files = location.open(hub)?;
        if files.local("config.json").is_some() {
            return Ok(None);
        }
        let Some(metadata) = files.find(METADATA_FILE)? else { return Ok(None) };
        let folder = metadata.path.parent().unwrap_or(&metadata.path).to_owned();
        let weights =
            files.find(WEIGHTS_FILE)?.unwrap_or(ModelFile::on_disk(folder.join(WEIGHTS_FILE)));
        Ok(Some((location.pinned(files.revision()), Self { folder, metadata, weights })))
    }

    pub fn metadata(&self) -> Result<CheckpointMetadata> {
        CheckpointMetadata::read(&self.metadata)
    }

    /// Like [`Self::metadata`], but refuses weights that are not the ones that were written.
    /// Weights in the program are checked by a test instead, so that a start need not read them.
    pub fn verified_metadata(&self) -> Result<CheckpointMetadata> {
        let metadata = self.metadata()?;
        if self.weights.embedded.is_none() && digest(&self.weights)? != metadata.digest() {
            let path = self.weights.path.display();
            return Err(Error::damaged(format!(
                "{path} is cut off or damaged; copy or train it again"
            )));
        }
        Ok(metadata)
    }

    pub(crate) fn tensors(&self) -> Result<TensorFiles> {
        TensorFiles::open(std::slice::from_ref(&self.weights))
    }
}

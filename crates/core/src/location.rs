//! Where a model is: on the hub, in a folder, or in the program.

use std::{fmt, path::PathBuf};

use serde::{Deserialize, Serialize};

use crate::disk;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum ModelLocation {
    Hub {
        name: String,
        revision: Option<String>,
    },
    Folder {
        folder: PathBuf,
    },
    /// A checkpoint of a built-in ensemble, as `built-in:ENSEMBLE/CHECKPOINT`.
    BuiltIn {
        built_in: String,
    },
}

impl ModelLocation {
    /// This location pinned to `commit` if it is on the hub, or made absolute if it is a folder.
    pub fn pinned(&self, commit: Option<&str>) -> Self {
        match self {
            Self::Hub { name, .. } => {
                Self::Hub { name: name.clone(), revision: commit.map(Into::into) }
            }
            Self::Folder { folder } => Self::Folder { folder: disk::resolve(folder) },
            Self::BuiltIn { .. } => self.clone(),
        }
    }
}

impl fmt::Display for ModelLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hub { name, .. } | Self::BuiltIn { built_in: name } => f.write_str(name),
            Self::Folder { folder } => folder.display().fmt(f),
        }
    }
}

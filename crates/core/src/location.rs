//! Where a model is: on the hub, in a folder, or in the program.

use std::{fmt, path::PathBuf};

use serde::Serialize;

use crate::{built_in::BuiltInMember, disk};

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
pub enum ModelLocation {
    Hub { name: String, revision: Option<String> },
    Folder { folder: PathBuf },
    BuiltIn(BuiltInMember),
}

impl ModelLocation {
    /// This location pinned to `commit` if it is on the hub, or made absolute if it is a folder.
    pub fn pinned(&self, commit: Option<&str>) -> Self {
        match self {
            Self::Hub { name, .. } => {
                Self::Hub { name: name.clone(), revision: commit.map(Into::into) }
            }
            Self::Folder { folder } => Self::Folder { folder: disk::resolve(folder) },
            Self::BuiltIn(_) => self.clone(),
        }
    }
}

impl fmt::Display for ModelLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hub { name, .. } | Self::BuiltIn(BuiltInMember { name, .. }) => f.write_str(name),
            Self::Folder { folder } => folder.display().fmt(f),
        }
    }
}

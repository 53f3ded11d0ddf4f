//! An ensemble member whose predictions are read from another system's TSV files.

use std::path::{Path, PathBuf};

use virgule_core::{
    disk,
    error::Result,
    monitor::Monitor,
    prediction::{Prediction, Subtasks},
    refuse,
};
use virgule_corpus::{CorpusTree, Document};
use virgule_text::MarkSet;

use crate::vote_files::subtasks_of;

pub struct PredictionFiles {
    tree: CorpusTree,
    marks: MarkSet,
    subtasks: Subtasks,
    /// The whole path of each of the tree's documents.
    places: Vec<PathBuf>,
}

impl PredictionFiles {
    pub fn open(
        path: &Path,
        subtasks: Option<Subtasks>,
        marks: &MarkSet,
        monitor: &Monitor,
    ) -> Result<Self> {
        let tree = CorpusTree::open(path)?;
        let subtasks = subtasks.map_or_else(|| subtasks_of(&tree, marks, monitor), Ok)?;
        let places = tree.names().iter().map(|name| disk::resolve(&tree.place(name))).collect();
        Ok(Self { tree, marks: marks.clone(), subtasks, places })
    }

    /// Reads the labels for `document`. The two trees may be opened at different depths, so this
    /// picks the file whose path shares the longest suffix with the document's.
    pub fn predict(&self, document: &Document) -> Result<Prediction> {
        let wanted = disk::resolve(Path::new(document.file()));
        let likeness = |place: &PathBuf| {
            place.iter().rev().zip(wanted.iter().rev()).take_while(|(a, b)| a == b).count()
        };
        let best = self.places.iter().map(likeness).max().unwrap_or(0);
        let mut alike = self
            .tree
            .names()
            .iter()
            .zip(&self.places)
            .filter(|(_, place)| best > 0 && likeness(place) == best);
        let (Some((name, _)), None) = (alike.next(), alike.next()) else {
            refuse!(
                "{} has no one file for {}; lay it out as the input is, as LANG/SPLIT/N.tsv",
                self.tree.path().display(),
                document.file()
            );
        };
        let predicted = self.tree.read(name, &self.marks)?;
        predicted.check_against(document)?;
        Ok(predicted.into_prediction(self.subtasks, &self.marks))
    }
}

//! Ordinary punctuated text into the task's tree. One thread reads and cuts the inputs, and the
//! others turn each document into rows. All lands in a staging folder, and is then dealt into splits.

mod cutting;
mod drops;
mod inputs;
mod iwslt;
mod opus;
mod raw_document;
mod splitting;
#[cfg(test)]
mod tests;
mod tidying;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::mpsc,
    thread,
};

use rayon::prelude::*;
use serde::Serialize;
use virgule_core::{
    disk,
    error::{Error, Result},
    message::Setting,
    monitor::Monitor,
    refuse,
    spec::is_plain_name,
    text::{Language, MarkSet},
};

use self::{
    drops::{DropCounts, DropReason},
    inputs::InputFiles,
    raw_document::RawDocument,
    splitting::StagedDocument,
};
pub use self::{raw_document::InputFormat, splitting::Splitting};

/// Documents that wait between the reader and the workers.
const QUEUE: usize = 4;

/// Where documents wait for their split. No split can have this name.
const WAITING: &str = ".waiting";

pub struct Preparation {
    pub language: String,
    pub marks: MarkSet,
    /// None lets each file tell.
    pub kind: Option<InputFormat>,
    /// Whether to drop what the organisers dropped. None does so in OPUS's files alone.
    pub task_rules: Option<bool>,
    pub document_words: usize,
    pub splitting: Splitting,
    pub monitor: Monitor,
}

#[derive(Serialize)]
pub struct Prepared {
    /// By `LANG/SPLIT`.
    pub sets: BTreeMap<String, SetSize>,
    pub dropped: DropCounts,
    /// Documents that have the words of an earlier one, and lie in its split.
    pub repeated_documents: usize,
}

#[derive(Default, Serialize)]
pub struct SetSize {
    pub documents: u64,
    pub words: u64,
}

impl Preparation {
    /// Writes `out/LANG/SPLIT/NAME.tsv` and, if the text has capitals, `NAME.txt` beside it.
    pub fn run(&self, inputs: &[PathBuf], out: &Path) -> Result<Prepared> {
        let splits = self.splitting.splits();
        if let Some(name) =
            splits.iter().chain([&&*self.language]).find(|name| !is_plain_name(name))
        {
            refuse!("{name:?} is not a folder's name; use letters, digits, `-` and `_`");
        }
        inputs.iter().try_for_each(|input| disk::keep_apart(input, out))?;
        let home = out.join(&self.language);
        let is_taken =
            |folder: &PathBuf| fs::read_dir(folder).is_ok_and(|mut all| all.next().is_some());
        if let Some(taken) = splits.iter().map(|split| home.join(split)).find(is_taken) {
            refuse!(Setting::Output => "{} has files already; remove it, or choose another output", taken.display());
        }
        let earlier = self.splitting.survey(&home, &self.marks)?;
        let inputs = InputFiles::list(inputs, &self.monitor)?;
        disk::add_to_folder(out, &self.monitor, |staging| {
            let home = staging.join(&self.language);
            let waiting = home.join(WAITING);
            fs::create_dir_all(&waiting).map_err(|e| Error::writing(out, e))?;
            let (staged, mut dropped) = self.stage(inputs, &waiting, &earlier)?;
            let (dealt, repeated_documents) = self.splitting.deal(staged, &earlier, &mut dropped);
            if dealt.is_empty() {
                refuse!("no document is left to write; check the input{}", dropped.in_brief());
            }
            let mut sets: BTreeMap<_, SetSize> = BTreeMap::new();
            for (split, document) in dealt {
                let size = sets.entry(format!("{}/{split}", self.language)).or_default();
                (size.documents, size.words) = (size.documents + 1, size.words + document.words);
                document
                    .move_into(&waiting, &home.join(split))
                    .map_err(|e| Error::writing(out, e))?;
            }
            fs::remove_dir_all(waiting).map_err(|e| Error::writing(out, e))?;
            Ok(Prepared { sets, dropped, repeated_documents })
        })
    }

    fn stage(
        &self,
        inputs: InputFiles,
        folder: &Path,
        earlier: &splitting::ExistingSplits,
    ) -> Result<(Vec<StagedDocument>, DropCounts)> {
        let language = Language::new(&self.language);
        let stage = |passage: RawDocument| {
            let (rows, mut drops) = passage.rows(self, &language)?;
            if rows.is_empty() {
                drops.add(DropReason::NoWords, u64::from(!drops.has(DropReason::ShortDocument)));
                return Ok((None, drops));
            }
            Ok((
                Some(StagedDocument::write(passage.name, &rows, folder, &self.marks, earlier)?),
                drops,
            ))
        };
        let (sender, receiver) = mpsc::sync_channel(QUEUE);
        let (read, staged) = thread::scope(|scope| {
            // Sending fails only when a worker has failed, whose error then counts.
            let reader = scope.spawn(move || {
                inputs.read(self, &mut |passage| sender.send(passage).map_err(Error::other))
            });
            let staged: Result<Vec<_>> = receiver.into_iter().par_bridge().map(stage).collect();
            (reader.join().expect("reading does not panic"), staged)
        });
        let (staged, drops): (Vec<_>, Vec<_>) = staged?.into_iter().unzip();
        Ok((
            staged.into_iter().flatten().collect(),
            drops.into_iter().fold(read?, DropCounts::join),
        ))
    }
}

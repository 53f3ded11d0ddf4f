//! Ordinary punctuated text into the task's tree. One thread reads and cuts the inputs, and the
//! others turn each document into rows. All lands in a staging folder, and is then dealt into splits.

mod cutting;
mod inputs;
mod iwslt;
mod losses;
mod opus;
mod passage;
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

use self::{
    inputs::Inputs,
    losses::{Loss, Losses},
    passage::Passage,
    splitting::Staged,
};
pub(crate) use self::{passage::Kind, splitting::Splitting};
use crate::{
    disk,
    error::{Error, Result, refuse},
    spec::is_plain_name,
    text::{Language, MarkSet},
};

/// Documents that wait between the reader and the workers.
const QUEUE: usize = 4;

/// Where documents wait for their split. No split can have this name.
const WAITING: &str = ".waiting";

pub(crate) struct Preparation {
    pub language: String,
    pub marks: MarkSet,
    /// None lets each file tell.
    pub kind: Option<Kind>,
    /// Whether to drop what the organisers dropped. None does so in OPUS's files alone.
    pub task_rules: Option<bool>,
    pub document_words: usize,
    pub splitting: Splitting,
}

#[derive(Serialize)]
pub(crate) struct Prepared {
    /// By `LANG/SPLIT`.
    pub sets: BTreeMap<String, Size>,
    pub dropped: Losses,
    /// Documents that have the words of an earlier one, and lie in its split.
    pub repeated_documents: usize,
}

#[derive(Default, Serialize)]
pub(crate) struct Size {
    pub documents: u64,
    pub words: u64,
}

impl Preparation {
    /// Writes `out/LANG/SPLIT/NAME.tsv` and, if the text has capitals, `NAME.txt` beside it.
    pub(crate) fn run(&self, inputs: &[PathBuf], out: &Path) -> Result<Prepared> {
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
            refuse!("{} has files already; remove it, or choose another --out", taken.display());
        }
        let earlier = self.splitting.survey(&home, &self.marks)?;
        let inputs = Inputs::list(inputs)?;
        disk::add_to_folder(out, |staging| {
            let home = staging.join(&self.language);
            let waiting = home.join(WAITING);
            fs::create_dir_all(&waiting).map_err(|e| Error::writing(out, e))?;
            let (staged, mut dropped) = self.stage(inputs, &waiting, &earlier)?;
            let (dealt, repeated_documents) = self.splitting.deal(staged, &earlier, &mut dropped);
            if dealt.is_empty() {
                refuse!("no document is left to write; check the input{}", dropped.in_brief());
            }
            let mut sets: BTreeMap<_, Size> = BTreeMap::new();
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
        inputs: Inputs,
        folder: &Path,
        earlier: &splitting::Earlier,
    ) -> Result<(Vec<Staged>, Losses)> {
        let language = Language::new(&self.language);
        let stage = |passage: Passage| {
            let (rows, mut losses) = passage.rows(self, &language)?;
            if rows.is_empty() {
                losses.add(Loss::NoWords, u64::from(!losses.has(Loss::ShortDocument)));
                return Ok((None, losses));
            }
            Ok((Some(Staged::write(passage.name, &rows, folder, &self.marks, earlier)?), losses))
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
        let (staged, losses): (Vec<_>, Vec<_>) = staged?.into_iter().unzip();
        Ok((staged.into_iter().flatten().collect(), losses.into_iter().fold(read?, Losses::join)))
    }
}

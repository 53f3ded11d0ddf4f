//! Converts ordinary punctuated text into a corpus in the task's format. One thread reads the
//! inputs in parts, and the others turn each part into rows. Those wait in a staging folder until
//! each input is assigned to a split.

mod cutting;
mod dataset;
mod gathering;
mod inputs;
mod listing;
mod splitting;
mod staging;
#[cfg(test)]
mod tests;
mod writing;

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
    message::{Message, Setting},
    monitor::Monitor,
    refuse,
};
use virgule_spec::{is_plain_name, read_corpus_marks, write_corpus_marks};
use virgule_table::Fields;
use virgule_text::{Label, Language, MarkSet};

pub use self::{dataset::DatasetSplits, splitting::Splitting};
use self::{
    inputs::RawPart,
    listing::InputFiles,
    splitting::{Assignment, ExistingSplits},
    staging::{StagedPart, StagedSource},
    writing::{SetSize, SplitWriter},
};
use crate::{
    reader::{
        InputFormat, Reader, Row, Source, TaskRules,
        drops::{DropCounts, DropReason},
    },
    tree::CorpusTree,
};

/// A longer text with no mark before its last word is taken to be unpunctuated.
const UNPUNCTUATED: usize = 100;

/// The number of parts that may be queued between the reader and the workers.
const QUEUE: usize = 4;

/// The folder that holds documents until they are assigned to a split. No split can have this name.
const WAITING: &str = ".waiting";

/// The settings for converting punctuated text into a corpus.
pub struct Preparation {
    pub language: String,
    pub marks: MarkSet,
    /// The format of the inputs. With `None`, it is detected for each file.
    pub kind: Option<InputFormat>,
    /// Whether a file that is detected as plain text is read as a transcript if it is a dialogue.
    pub finds_dialogues: bool,
    /// The columns of a table that hold its text and its rows' sources.
    pub fields: Fields,
    /// Whether to drop what the organisers dropped. With `None`, this applies only to OPUS files.
    pub task_rules: Option<bool>,
    /// The most words in a document of `train`, unless one sentence has more.
    pub document_words: usize,
    pub splitting: Splitting,
    pub monitor: Monitor,
}

/// A summary of what a [`Preparation`] wrote and dropped.
#[derive(Serialize)]
pub struct Prepared {
    /// The size of each set, keyed by `LANG/SPLIT`.
    pub sets: BTreeMap<String, SetSize>,
    pub dropped: DropCounts,
    /// The number of documents with the same words as an earlier one. They go into the same split.
    pub repeated_documents: usize,
    /// Whether the splits are parts of one source, as there was no other.
    pub one_source: bool,
}

impl Preparation {
    /// Writes `out/LANG/SPLIT/NAME.tsv` and, if the text has capitals, `NAME.txt` beside it.
    /// Word times go into `NAME.times.json`.
    pub fn run(&self, inputs: &[PathBuf], out: &Path) -> Result<Prepared> {
        let splits = self.splitting.splits();
        if let Some(name) =
            splits.iter().chain([&&*self.language]).find(|name| !is_plain_name(name))
        {
            refuse!("{name:?} is not a folder's name; use letters, digits, `-` and `_`");
        }
        inputs.iter().try_for_each(|input| disk::check_output_outside(input, out))?;
        let language_folder = out.join(&self.language);
        let is_taken =
            |folder: &PathBuf| fs::read_dir(folder).is_ok_and(|mut all| all.next().is_some());
        if let Some(taken) = splits.iter().map(|split| language_folder.join(split)).find(is_taken) {
            refuse!(Setting::Output =>
                "{} has files already; remove it, or choose another output", taken.display());
        }
        let is_new = CorpusTree::open_if_any(out)?.is_none();
        if !is_new
            && let Some(recorded) = read_corpus_marks(out)?
            && recorded != self.marks
        {
            refuse!(Setting::Marks =>
                "{} was prepared with the marks {:?}; use the same, or choose another output",
                out.display(),
                recorded.symbols()
            );
        }
        let earlier = self.splitting.read_existing(&language_folder, &self.marks)?;
        let inputs = InputFiles::list(inputs, &self.monitor)?;
        disk::add_to_folder(out, &self.monitor, |staging| {
            let language_folder = staging.join(&self.language);
            let waiting = language_folder.join(WAITING);
            fs::create_dir_all(&waiting).map_err(|e| Error::writing(out, e))?;
            let (staged, mut dropped) = self.stage(inputs, &waiting, &earlier)?;
            let (assigned, repeated_documents) =
                self.splitting.assign(staged, &earlier, &mut dropped);
            if assigned.is_empty() {
                refuse!("no document is left to write; check the input{}", dropped.in_brief());
            }
            let mut writer = SplitWriter::new(&language_folder, self.document_words);
            for assignment in &assigned {
                self.monitor.check_cancelled()?;
                writer.write(assignment)?;
            }
            let sizes = writer.finish()?.into_iter();
            let sets: BTreeMap<_, _> =
                sizes.map(|(split, size)| (format!("{}/{split}", self.language), size)).collect();
            let one_source = sets.len() > 1 && assigned.iter().any(Assignment::is_divided);
            fs::remove_dir_all(waiting).map_err(|e| Error::writing(out, e))?;
            // The marks of a corpus that has documents and no record are not known.
            if is_new {
                write_corpus_marks(staging, &self.marks)?;
            }
            Ok(Prepared { sets, dropped, repeated_documents, one_source })
        })
    }

    fn stage(
        &self,
        inputs: InputFiles,
        folder: &Path,
        earlier: &ExistingSplits,
    ) -> Result<(Vec<StagedSource>, DropCounts)> {
        let language = Language::new(&self.language);
        let stage = |raw: RawPart| {
            let (rows, drops) = self.rows(&raw, &language)?;
            let vocabulary = &earlier.test_vocabulary;
            let write =
                || StagedPart::write(raw, &rows, folder, &language, &self.marks, vocabulary);
            Ok(((!rows.is_empty()).then(write).transpose()?, drops))
        };
        let (sender, receiver) = mpsc::sync_channel(QUEUE);
        let (read, staged) = thread::scope(|scope| {
            // Sending fails only when a worker has failed, and the worker's error is the one
            // reported.
            let reader = scope.spawn(move || {
                inputs::read(inputs, self, folder, &mut |raw| {
                    sender.send(raw).map_err(Error::other)
                })
            });
            let staged: Result<Vec<_>> = receiver.into_iter().par_bridge().map(stage).collect();
            (reader.join().expect("reading does not panic"), staged)
        });
        let (staged, drops): (Vec<_>, Vec<_>) = staged?.into_iter().unzip();
        Ok((
            StagedSource::gather(staged.into_iter().flatten().collect()),
            drops.into_iter().fold(read?, DropCounts::join),
        ))
    }

    fn rows(&self, raw: &RawPart, language: &Language) -> Result<(Vec<Row>, DropCounts)> {
        let follows_task = self.task_rules.unwrap_or(raw.format == InputFormat::Opus);
        let task_rules = follows_task.then_some(match self.splitting {
            Splitting::Surprise(_) => TaskRules::Surprise,
            _ => TaskRules::Proceedings,
        });
        let source = Source {
            text: &raw.text,
            format: raw.format,
            lines_before: raw.lines_before,
            task_rules,
        };
        let mut reader = Reader::new(language, &self.marks);
        let rows = reader.read(source).map_err(|e| e.at(raw.file.display()))?;
        let mut drops = reader.drops;
        let is_short = drops.has(DropReason::ShortDocument) || drops.has(DropReason::ShortTalk);
        drops.add(DropReason::NoWords, u64::from(rows.is_empty() && !is_short));
        if rows.len() > UNPUNCTUATED && rows.iter().rev().skip(1).all(|row| row.mark == Label::NONE)
        {
            let warning = format!(
                "warning: {} has no marks, and would teach a model none; prepare again without it, \
                 or read it as a sentence a line",
                raw.file.display()
            );
            self.monitor.note(Message::from(warning).hint(Setting::Format.to("lines")));
        }
        Ok((rows, drops))
    }
}

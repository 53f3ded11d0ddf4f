//! Gathers the rows of tables into one text for each source.
//!
//! A source's rows may lie anywhere in a table, and in several shards. So they wait in a file until
//! every table has been read, and memory holds only where they are.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    fs::File,
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    ops::Range,
    path::{Path, PathBuf},
};

use virgule_core::{
    error::{Error, Result},
    message::{Message, Setting},
    monitor::Monitor,
};
use virgule_table::{Fields, Row, Table};

use crate::reader::drops::{DropCounts, DropReason};

/// Sources with fewer bytes than this on average are about a sentence long.
const SHORT_SOURCE: u64 = 200;

#[derive(PartialEq, Eq, Hash)]
enum SourceKey {
    /// The rows that name no source are one source for each file.
    File(PathBuf),
    Named {
        name: String,
        split: Option<&'static str>,
    },
}

struct GatheredSource {
    /// Its first table, and below that its name if it has one, as a file in a zip is named.
    path: PathBuf,
    /// Where its rows are in the waiting file.
    ranges: VecDeque<Range<u64>>,
    ends_with_stop: bool,
}

pub(super) struct RowGatherer<'a> {
    fields: &'a Fields,
    /// Whether a row is a sentence or a speaker's turn. Otherwise it may start and stop anywhere.
    rows_are_lines: bool,
    folder: &'a Path,
    monitor: &'a Monitor,
    waiting: BufWriter<File>,
    pub waiting_bytes: u64,
    sources: Vec<GatheredSource>,
    indices: HashMap<SourceKey, usize>,
    /// What was last said about the columns, so that it is not said again for each shard.
    choice: String,
    pub drops: DropCounts,
}

impl<'a> RowGatherer<'a> {
    /// The rows wait in `folder`.
    pub(super) fn new(
        fields: &'a Fields,
        rows_are_lines: bool,
        folder: &'a Path,
        monitor: &'a Monitor,
    ) -> Result<Self> {
        let waiting = tempfile::tempfile_in(folder).map_err(|e| Error::writing(folder, e))?;
        Ok(Self {
            fields,
            rows_are_lines,
            folder,
            monitor,
            waiting: BufWriter::new(waiting),
            waiting_bytes: 0,
            sources: Vec::new(),
            indices: HashMap::new(),
            choice: String::new(),
            drops: DropCounts::default(),
        })
    }

    /// Adds the rows of `table`. If it belongs to a dataset's `split`, they join no other split's.
    pub(super) fn add(
        &mut self,
        path: &Path,
        split: Option<&'static str>,
        table: &mut dyn Table,
    ) -> Result<()> {
        let columns = table.columns();
        let text = columns.text(self.fields)?;
        let source = columns.source(self.fields, text)?;
        let sources = match source {
            Some(source) => format!("each row's source from {:?}", columns.name(source)),
            None => "the whole table as one source".into(),
        };
        let choice = format!("reading the column {:?}, and {sources}", columns.name(text));
        if choice != self.choice {
            self.monitor.note(format!("{}: {choice}", path.display()));
            self.choice = choice;
        }
        self.drops.add(DropReason::Title, table.title_lines() as u64);
        table.read(text, source, &mut |row| self.add_row(path, split, row))
    }

    fn add_row(&mut self, path: &Path, split: Option<&'static str>, row: Row) -> Result<()> {
        self.monitor.check_cancelled()?;
        let text = row.text.as_deref().unwrap_or_default().trim();
        if text.is_empty() {
            self.drops.add(DropReason::EmptyRow, 1);
            return Ok(());
        }
        let key = match row.source.as_deref().map(str::trim) {
            None | Some("") => SourceKey::File(path.into()),
            Some(name) => SourceKey::Named { name: name.into(), split },
        };
        let index = *self.indices.entry(key).or_insert_with_key(|key| {
            let mut path = path.as_os_str().to_owned();
            if let SourceKey::Named { name, .. } = key {
                path.push(format!("/{name}"));
            }
            self.sources.push(GatheredSource {
                path: path.into(),
                ranges: VecDeque::new(),
                ends_with_stop: false,
            });
            self.sources.len() - 1
        });

        // A line break would make a list item of a row that starts with a dash, and would hide a cue
        // that runs across two rows. So it goes only between sentences, where it keeps lines short.
        // The space keeps a last hyphen from joining the next row's first word.
        let source = &mut self.sources[index];
        let starts_sentence = source.ends_with_stop && text.starts_with(char::is_alphanumeric);
        let gap = if source.ranges.is_empty() {
            ""
        } else if self.rows_are_lines || starts_sentence {
            " \n"
        } else {
            " "
        };
        source.ends_with_stop = text.ends_with(['.', '?', '!']);

        write!(self.waiting, "{gap}{text}").map_err(|e| Error::writing(self.folder, e))?;
        let start = self.waiting_bytes;
        self.waiting_bytes += (gap.len() + text.len()) as u64;
        match source.ranges.back_mut() {
            Some(last) if last.end == start => last.end = self.waiting_bytes,
            _ => source.ranges.push_back(start..self.waiting_bytes),
        }
        Ok(())
    }

    /// Gives `take` each source's path and text, in the order of their first rows.
    pub(super) fn finish(
        mut self,
        take: &mut dyn FnMut(&Path, &mut dyn Read) -> Result<()>,
    ) -> Result<()> {
        self.warn_of_shared_sources();
        if self.sources.len() >= 10 && self.waiting_bytes < SHORT_SOURCE * self.sources.len() as u64
        {
            let warning = "warning: the sources are about a sentence long, and a system is told \
                           where each ends, so scores will flatter; name a column of longer ones";
            self.monitor.note(Message::from(warning).hint(Setting::SourceField));
        }
        self.waiting.flush().map_err(|e| Error::writing(self.folder, e))?;
        for GatheredSource { path, ranges, .. } in self.sources {
            take(&path, &mut SourceText { waiting: self.waiting.get_ref(), ranges })?;
        }
        Ok(())
    }

    fn warn_of_shared_sources(&self) {
        let mut names = HashSet::new();
        let mut shared = HashSet::new();
        for key in self.indices.keys() {
            if let SourceKey::Named { name, .. } = key
                && !names.insert(name)
            {
                shared.insert(name);
            }
        }
        if let Some(first) = shared.iter().min() {
            self.monitor.note(format!(
                "warning: the dataset has {} source(s), such as {first:?}, in more than one of its \
                 splits, so scores on them may flatter; a seed or shares split it anew",
                shared.len()
            ));
        }
    }
}

/// Reads one source's rows from the waiting file.
struct SourceText<'a> {
    waiting: &'a File,
    ranges: VecDeque<Range<u64>>,
}

impl Read for SourceText<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(range) = self.ranges.front_mut() else { return Ok(0) };
        self.waiting.seek(SeekFrom::Start(range.start))?;
        let count = self.waiting.take(range.end - range.start).read(buffer)?;
        range.start += count as u64;
        if range.is_empty() {
            self.ranges.pop_front();
        }
        Ok(count)
    }
}

//! Reads the input files, zips and tables one after another, and cuts them into parts.

use std::{
    fs::File,
    io::{self, Read},
    mem,
    path::{Path, PathBuf},
};

use flate2::read::MultiGzDecoder;
use virgule_core::{
    error::{Error, Result},
    monitor::{Progress, Unit},
};
use virgule_table::{Csv, JsonLines, Parquet, Table, TableText};
use virgule_text::Language;
use virgule_transcript::ChunkReader;

use super::{Preparation, cutting::DocumentSplitter, gathering::RowGatherer, listing::InputFiles};
use crate::{
    archive::Archive,
    names::{has_extension, natural_key, without_gzip},
    reader::{
        InputFormat,
        drops::{DropCounts, DropReason},
        tables::TextTable,
        transcripts::is_dialogue,
    },
};

/// A longer source is read in parts of about this many words.
const PART_WORDS: usize = 100_000;

/// A source, or a part of a long one.
pub(super) struct RawPart {
    /// The number of its source among the inputs, and its own number in that source.
    pub source: usize,
    pub number: usize,
    pub file: PathBuf,
    pub lines_before: usize,
    pub format: InputFormat,
    pub text: String,
}

fn format_of_rows(settings: &Preparation) -> InputFormat {
    settings.kind.filter(|kind| kind.suits_rows()).unwrap_or(InputFormat::Rows)
}

struct InputReader<'a> {
    settings: &'a Preparation,
    folder: &'a Path,
    gatherer: RowGatherer<'a>,
    parts: PartSender<'a>,
}

struct PartSender<'a> {
    take: &'a mut dyn FnMut(RawPart) -> Result<()>,
    sources_read: usize,
}

/// Gives each part of `inputs` to `take`. What has to wait does so in `folder`.
pub(super) fn read(
    mut inputs: InputFiles,
    settings: &Preparation,
    folder: &Path,
    take: &mut dyn FnMut(RawPart) -> Result<()>,
) -> Result<DropCounts> {
    let monitor = &settings.monitor;
    let rows_are_lines = format_of_rows(settings) != InputFormat::Rows;
    let gatherer = RowGatherer::new(&settings.fields, rows_are_lines, folder, monitor)?;
    let mut reader =
        InputReader { settings, folder, gatherer, parts: PartSender { take, sources_read: 0 } };
    let size = |path: &Path| path.metadata().map_or(0, |file| file.len());
    let files = mem::take(&mut inputs.files);
    let progress =
        monitor.progress("preparing", Unit::Bytes, 0, files.iter().map(|path| size(path)).sum());
    for path in files {
        if has_extension(&path.to_string_lossy(), "zip") {
            reader.read_zip(&path, &mut inputs, &progress, size(&path))?;
            continue;
        }
        let file = File::open(&path).map_err(|e| Error::reading(&path, e))?;
        let read = if Parquet::is_at(&path) {
            progress.advance(size(&path), "");
            reader.read_parquet(&path, file)
        } else {
            reader.read_file(&path, &mut Watched { bytes: file, progress: &progress })
        };
        read.map_err(|error| error.at(path.display()))?;
    }
    drop(progress);

    let mut drops = mem::take(&mut reader.gatherer.drops);
    drops.add(DropReason::OtherFile, inputs.left_out);
    if reader.gatherer.waiting_bytes > 0 {
        reader.read_gathered_rows()?;
    }
    Ok(drops)
}

impl InputReader<'_> {
    fn read_zip(
        &mut self,
        path: &Path,
        inputs: &mut InputFiles,
        progress: &Progress,
        size: u64,
    ) -> Result<()> {
        let mut archive = Archive::open(path)?;
        let mut names = archive.names.clone();
        names.sort_by_cached_key(|name| natural_key(name));
        for name in &names {
            let path = path.join(name);
            if has_extension(name, "zip") {
                inputs.leave_out(&path);
            } else if inputs.admits(&path) {
                let mut entry = archive.entry(name)?;
                self.read_file(&path, &mut entry).map_err(|error| error.at(path.display()))?;
            }
            progress.advance(size / names.len() as u64, "");
        }
        Ok(())
    }

    fn read_file(&mut self, path: &Path, bytes: &mut dyn Read) -> Result<()> {
        let name = without_gzip(path);
        let mut bytes: Box<dyn Read> =
            if name == path { Box::new(bytes) } else { Box::new(MultiGzDecoder::new(bytes)) };
        if has_extension(&name.to_string_lossy(), "parquet") {
            // Parquet is read from its end, which a packed file cannot be.
            let mut copy =
                tempfile::tempfile_in(self.folder).map_err(|e| Error::writing(self.folder, e))?;
            io::copy(&mut bytes, &mut copy).map_err(|e| Error::reading(path, e))?;
            return self.read_parquet(path, copy);
        }

        let Preparation { kind, fields, .. } = self.settings;
        let splitter = DocumentSplitter::new(ChunkReader::new(bytes))?;
        if kind.is_none_or(InputFormat::suits_rows)
            && let Some(table) = TextTable::detect(&name, splitter.start(), fields)
        {
            let (reader, start) = splitter.into_parts();
            let text = TableText::new(reader, start)?;
            return match table {
                TextTable::Csv => self.gather(path, &mut Csv::open(text, &name, fields)?),
                TextTable::JsonLines => self.gather(path, &mut JsonLines::open(text)?),
            };
        }
        let format = kind.map_or_else(|| self.detect(&name, splitter.start()), Ok)?;
        self.parts.send(path, splitter, format)
    }

    fn detect(&self, name: &Path, start: &str) -> Result<InputFormat> {
        let format = InputFormat::detect(name, start)?;
        let is_transcript = format == InputFormat::Text
            && self.settings.finds_dialogues
            && is_dialogue(start, &Language::new(&self.settings.language))?;
        Ok(if is_transcript { InputFormat::Transcript } else { format })
    }

    fn read_parquet(&mut self, path: &Path, file: File) -> Result<()> {
        self.gather(path, &mut Parquet::open(file)?)
    }

    fn gather(&mut self, path: &Path, table: &mut dyn Table) -> Result<()> {
        self.gatherer.add(path, self.settings.splitting.named_split(path), table)
    }

    fn read_gathered_rows(self) -> Result<()> {
        let Self { settings, gatherer, mut parts, .. } = self;
        let format = format_of_rows(settings);
        let progress =
            settings.monitor.progress("preparing rows", Unit::Bytes, 0, gatherer.waiting_bytes);
        gatherer.finish(&mut |path, bytes| {
            let text = ChunkReader::new(Watched { bytes, progress: &progress });
            let sent = DocumentSplitter::new(text).and_then(|text| parts.send(path, text, format));
            sent.map_err(|error| error.at(path.display()))
        })
    }
}

impl PartSender<'_> {
    fn send(
        &mut self,
        path: &Path,
        mut splitter: DocumentSplitter<impl Read>,
        format: InputFormat,
    ) -> Result<()> {
        let source = self.sources_read;
        self.sources_read += 1;
        let mut number = 0;
        while let Some((text, lines_before)) = splitter.next(format, PART_WORDS)? {
            (self.take)(RawPart { source, number, file: path.into(), lines_before, format, text })?;
            number += 1;
        }
        Ok(())
    }
}

/// Bytes whose reading moves a progress bar.
struct Watched<'a, R> {
    bytes: R,
    progress: &'a Progress,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer).inspect(|&count| self.progress.advance(count as u64, ""))
    }
}

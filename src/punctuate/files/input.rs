//! Opens a file or a pipe, and finds its format.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use virgule_core::{
    encoding::Decoder,
    error::{Error, Result},
};
use virgule_transcript::{ChunkReader, Format};

use super::{
    Reading,
    idle_input::IdleInput,
    sniff::{FormatGuess, detect_format, unreadable},
};
use crate::punctuate::Options;

/// Extensions of transcripts whose times and columns would be damaged if read as plain text.
const OTHER_FORMATS: [&str; 12] =
    ["csv", "eaf", "htm", "html", "rtf", "rttm", "scc", "smi", "stm", "sub", "textgrid", "tsv"];

pub(super) struct Input {
    /// What messages call it.
    pub name: String,
    pub reader: ChunkReader<Box<dyn Read>>,
    pub format: Format,
    /// The text that has been read already, with which a pass starts.
    pub start: String,
    pub guess: Option<FormatGuess>,
    /// The number of bytes, unless it is a pipe.
    pub size: Option<u64>,
}

impl Input {
    /// Opens the file at `path`, or else standard input.
    pub(super) fn open(path: Option<&Path>, reading: Reading, options: &Options) -> Result<Self> {
        let name = path.map_or("standard input".into(), |path| path.display().to_string());
        let here = |error: Error| error.at(&name);
        let open = |path| File::open(path).map_err(|e| Error::reading(path, e));
        let file = path.filter(|path| path.is_file());
        let bytes: Box<dyn Read> = match path {
            Some(path) if file.is_some() => Box::new(open(path)?),
            Some(pipe) => Box::new(IdleInput::new(open(pipe)?)),
            None => Box::new(IdleInput::new(io::stdin())),
        };
        let mut reader = ChunkReader::with_decoder(bytes, Decoder::named(options.encoding));

        let must_not_wait = file.is_none()
            && (reading.flush_after.is_some() || options.lookahead.is_some() || options.lines);
        let (format, start, guess) = match reading.format {
            Some(format) => (format, String::new(), None),
            None => {
                let claimed = path.and_then(Format::from_path);
                detect_format(&mut reader, claimed, options, must_not_wait).map_err(here)?
            }
        };
        if let Some(extension) = path.and_then(|path| path.extension()?.to_str())
            && OTHER_FORMATS.contains(&&*extension.to_lowercase())
            && reading.format.is_none()
            && format == Format::Text
        {
            return Err(here(unreadable(&format!(".{extension}"))));
        }

        if format.has_records() {
            reader.mark_bad_bytes();
        } else if let Some(file) = file {
            // A byte of another encoding is found before any work is done or any output is printed.
            let mut check =
                ChunkReader::with_decoder(open(file)?, Decoder::named(options.encoding));
            while check.next_chunk().map_err(here)?.is_some() {}
        }
        let size = file.and_then(|file| Some(file.metadata().ok()?.len()));
        Ok(Self { name, reader, format, start, guess, size })
    }
}

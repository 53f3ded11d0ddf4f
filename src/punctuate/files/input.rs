//! Opens a file or a pipe, and finds its format.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Cursor, Read},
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
    pub reader: ChunkReader<Box<dyn Read>>,
    pub format: Format,
    /// The text that was read to find the format.
    pub start: String,
    pub guess: Option<FormatGuess>,
    /// The number of bytes, unless it is a pipe.
    pub size: Option<u64>,
}

impl Input {
    /// Opens the file at `path`, or else standard input. An error in its contents gets its `name`.
    pub(super) fn open(
        path: Option<&Path>,
        name: &str,
        reading: Reading,
        options: &Options,
    ) -> Result<Self> {
        let here = |error: Error| error.at(name);
        let open = |path| File::open(path).map_err(|e| Error::reading(path, e));
        let bytes: Box<dyn Read + Send> = match path {
            Some(path) => Box::new(open(path)?),
            None => Box::new(io::stdin()),
        };
        let bytes = first_record_apart(bytes).map_err(|e| Error::reading(name.as_ref(), e))?;
        let file = path.filter(|path| path.is_file());
        let bytes: Box<dyn Read> =
            if file.is_some() { Box::new(bytes) } else { Box::new(IdleInput::new(bytes)) };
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
        Ok(Self { reader, format, start, guess, size })
    }
}

/// Waits for the first bytes. If they open with a line of JSON, that is read by itself, so that the
/// format is known before a bad byte in a later row is met.
fn first_record_apart(bytes: impl Read + Send) -> io::Result<impl Read + Send> {
    let mut bytes = BufReader::with_capacity(1 << 14, bytes);
    let start = bytes.fill_buf()?;
    let line = start.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
    let is_record = line.trim_ascii().ends_with(b"}") && line.iter().take(4).any(|&b| b == b'{');
    let first = if is_record { line.to_vec() } else { Vec::new() };
    bytes.consume(first.len());
    Ok(Cursor::new(first).chain(bytes))
}

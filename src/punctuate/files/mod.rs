//! Punctuates files and pipes through a stream, and writes to files or to standard output.

mod idle_input;
mod sniff;

use std::{
    cell::RefCell,
    collections::HashSet,
    fs::File,
    io::{self, IsTerminal, Read, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use virgule_core::{
    disk,
    encoding::{Decoder, Encoding},
    error::{Error, Result},
    message::{Message, Setting},
    monitor::{Monitor, Unit},
    refuse,
};
use virgule_transcript::{ChunkReader, Format};

pub(crate) use self::sniff::detect_format;
use self::{idle_input::IdleInput, sniff::unreadable};
use super::{Layout, Options, Punctuator};

/// The size in bytes above which a file gets a progress bar. A smaller file is done before the bar
/// could be read.
const LONG_FILE: u64 = 1 << 15;

/// Extensions of transcripts whose times and columns would be damaged if read as plain text.
const OTHER_FORMATS: [&str; 12] =
    ["csv", "eaf", "htm", "html", "rtf", "rttm", "scc", "smi", "stm", "sub", "textgrid", "tsv"];

/// How the inputs are read.
#[derive(Clone, Copy)]
pub(crate) struct Reading {
    /// Without a format, it is detected from each input's name or first bytes.
    pub format: Option<Format>,
    /// How long a pipe may be silent before the words that are waiting are let out.
    pub flush_after: Option<Duration>,
}

/// Where the output goes.
pub(crate) enum Destination {
    StandardOutput,
    /// The output file for one input. The path is treated as a folder if there are several inputs,
    /// if it is an existing folder, or if it ends in a slash.
    Path(PathBuf),
    InPlace,
}

/// One input and its output. `None` stands for standard input or standard output.
pub(crate) struct FileJob {
    input: Option<PathBuf>,
    output: Option<PathBuf>,
    is_one_of_several: bool,
    monitor: Monitor,
}

impl FileJob {
    /// Plans a job for each of `inputs`. Fails if a job would overwrite another job's output, or
    /// overwrite an input without being asked to.
    pub(crate) fn plan(
        inputs: &[PathBuf],
        to: &Destination,
        layout: Layout,
        monitor: &Monitor,
    ) -> Result<Vec<Self>> {
        let mut inputs: Vec<_> =
            inputs.iter().map(|path| (path != Path::new("-")).then(|| path.clone())).collect();
        inputs.resize(inputs.len().max(1), None);
        let sources: HashSet<_> = inputs.iter().flatten().map(|path| disk::resolve(path)).collect();
        let several = inputs.len() > 1;
        let mut targets = HashSet::new();
        let mut jobs = Vec::new();
        for input in inputs {
            let output = match (to, &input) {
                (Destination::StandardOutput, _) => None,
                (Destination::InPlace, Some(input)) => Some(input.clone()),
                (Destination::InPlace, None) => {
                    refuse!(Setting::InPlace => "editing in place needs a file; name one")
                }
                (Destination::Path(out), _) => {
                    let output = output_path(input.as_deref(), out, several, layout)?;
                    if sources.contains(&disk::resolve(&output)) {
                        let error = Error::input(format!(
                            "{} is an input; choose another output",
                            output.display()
                        ));
                        return Err(error
                            .hint(Setting::Output)
                            .then(", or edit it in place")
                            .hint(Setting::InPlace));
                    }
                    Some(output)
                }
            };
            if let Some(output) =
                output.as_ref().filter(|path| !targets.insert(disk::resolve(path)))
            {
                refuse!("two inputs would be written to {}; run them apart", output.display());
            }
            jobs.push(Self { input, output, is_one_of_several: several, monitor: monitor.clone() });
        }
        Ok(jobs)
    }

    fn name(&self) -> String {
        self.input.as_ref().map_or("standard input".into(), |path| path.display().to_string())
    }

    /// Runs the job. `print` receives the text for standard output.
    pub(crate) fn run(
        &self,
        punctuator: &Punctuator,
        options: &Options,
        reading: Reading,
        print: fn(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let Some(path) = &self.output else {
            let line_is_open = self.punctuate_into(punctuator, options, reading, print)?;
            return if line_is_open && self.is_one_of_several { print(b"\n") } else { Ok(()) };
        };
        disk::write_slowly(path, &self.monitor, |file| {
            let write = |bytes: &[u8]| file.write_all(bytes).map_err(|e| Error::writing(path, e));
            self.punctuate_into(punctuator, options, reading, write).map(drop)
        })
    }

    /// Punctuates the input chunk by chunk and passes the output to `write`. Returns whether the
    /// output stops in the middle of a line.
    fn punctuate_into(
        &self,
        punctuator: &Punctuator,
        options: &Options,
        reading: Reading,
        mut write: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<bool> {
        let name = self.name();
        let here = |error: Error| error.at(&name);
        let (input, size) = self.open(options.encoding)?;
        let flush_after = if size.is_none() { reading.flush_after } else { None };
        let input: Box<dyn Read> = match flush_after {
            Some(patience) => Box::new(IdleInput::new(input, patience)),
            None => input,
        };
        let mut decoder = ChunkReader::with_decoder(input, Decoder::named(options.encoding));
        let claimed = self.input.as_ref().and_then(Format::from_path);
        let is_live = flush_after.is_some()
            || (size.is_none() && (options.lookahead.is_some() || options.lines));
        let (format, start, mut guess) = match reading.format {
            Some(format) => (format, String::new(), None),
            None => detect_format(&mut decoder, claimed, options, is_live).map_err(here)?,
        };
        let extension = self.input.as_ref().and_then(|path| path.extension()?.to_str());
        if let Some(other) = extension.filter(|name| OTHER_FORMATS.contains(&&*name.to_lowercase()))
            && reading.format.is_none()
            && format == Format::Text
        {
            return Err(here(unreadable(&format!(".{other}"))));
        }
        self.check_output_name(format, options.layout);
        let mut stream = punctuator.stream(&options.clone().format(format)).map_err(here)?;
        // A bar would be drawn over output that goes to the terminal.
        let may_show_bar = self.output.is_some() || !io::stdout().is_terminal();
        let bar = size.filter(|&size| may_show_bar && size > LONG_FILE && format == Format::Text);
        let bar = bar.map(|size| self.monitor.progress(&name, Unit::Bytes, 0, size));
        stream.shown = Some((self.monitor.clone(), name.clone()));

        let decoder = RefCell::new(decoder);
        let mut line_is_open = false;
        let mut write_error = None;
        let sink = &mut |text: String| {
            line_is_open = text.chars().last().map_or(line_is_open, |last| last != '\n');
            if options.layout != Layout::Source && decoder.borrow().has_split_bytes(&text) {
                refuse!("some characters are split between segments; run whisper.cpp with -sow");
            }
            // Any other layout is a new file, and is in UTF-8.
            let bytes = match options.layout {
                Layout::Source => decoder.borrow_mut().restore(&text)?,
                _ => text.into_bytes(),
            };
            write(&bytes).inspect_err(|error| write_error = Some(error.clone()))
        };
        let run = || {
            let mut next = Some(start);
            while let Some(chunk) = next {
                if let Some(guess) = &mut guess {
                    guess.check(&chunk)?;
                }
                let is_idle = decoder.borrow().is_idle();
                stream.push_into(&chunk, sink)?;
                if is_idle {
                    stream.flush_into(sink)?;
                }
                if let Some(bar) = &bar {
                    bar.advance(chunk.len() as u64, "");
                }
                next = decoder.borrow_mut().next_chunk()?;
            }
            stream.finish_into(sink).map(drop)
        };
        // A failure to write is not the input's, so it does not get the input's name.
        run().map_err(|error| write_error.unwrap_or_else(|| here(error)))?;
        Ok(line_is_open)
    }

    /// Warns if the output's extension names another format than the one that is written into it.
    fn check_output_name(&self, input: Format, layout: Layout) {
        let Some(path) = &self.output else { return };
        if self.output == self.input {
            return;
        }
        let family = |format| match format {
            Format::JsonLines => Format::Json,
            Format::Log => Format::Text,
            other => other,
        };
        let written = match layout {
            Layout::Source => family(input),
            Layout::Sentences | Layout::Paragraphs => Format::Text,
            Layout::Json => Format::Json,
            Layout::Srt => Format::Srt,
            Layout::WebVtt => Format::WebVtt,
        };
        let is_text = path.extension().is_some_and(|name| name.eq_ignore_ascii_case("txt"));
        let hint = match Format::from_path(path).map(family).or(is_text.then_some(Format::Text)) {
            Some(named) if named == written || written == Format::Kaldi => return,
            Some(Format::Srt) => Setting::Layout.to("srt"),
            Some(Format::WebVtt) => Setting::Layout.to("vtt"),
            Some(Format::Text) => Setting::Layout.to("text"),
            None | Some(Format::Kaldi) => return,
            Some(_) => Setting::Layout.into(),
        };
        let warning = format!(
            "warning: {} will not be in the format that its name says; choose the output's format",
            path.display()
        );
        self.monitor.note(Message::from(warning).hint(hint));
    }

    /// Opens the input, and returns it with its size unless it is a pipe.
    fn open(&self, encoding: Option<Encoding>) -> Result<(Box<dyn Read + Send>, Option<u64>)> {
        let Some(path) = &self.input else { return Ok((Box::new(io::stdin()), None)) };
        let open = || File::open(path).map_err(|e| Error::reading(path, e));
        if path.is_dir() {
            refuse!("{} is a folder; name the files in it", path.display());
        } else if !path.is_file() {
            return Ok((Box::new(open()?), None));
        }
        // The file is validated first, so that a byte of another encoding is found before any work
        // is done or any output is printed.
        let mut check = ChunkReader::with_decoder(open()?, Decoder::named(encoding));
        let mut size = 0;
        while let Some(chunk) = check.next_chunk().map_err(|e| e.at(path.display()))? {
            size += chunk.len() as u64;
        }
        Ok((Box::new(open()?), Some(size)))
    }
}

fn output_path(input: Option<&Path>, out: &Path, several: bool, layout: Layout) -> Result<PathBuf> {
    let ends_in_slash = out.to_string_lossy().ends_with(std::path::is_separator);
    if !several && !ends_in_slash && !out.is_dir() {
        return Ok(out.into());
    } else if out.is_file() {
        refuse!(Setting::Output =>
            "{} is a file; for several inputs, the output is a folder", out.display()
        );
    }
    let Some(name) = input.and_then(Path::file_name) else {
        refuse!(Setting::Output =>
            "this input has no name to take into the folder {}; name a file as the output",
            out.display()
        );
    };
    let output = out.join(name);
    Ok(match layout {
        Layout::Source => output,
        Layout::Sentences | Layout::Paragraphs => output.with_extension("txt"),
        Layout::Json => output.with_extension("json"),
        Layout::Srt => output.with_extension("srt"),
        Layout::WebVtt => output.with_extension("vtt"),
    })
}

//! Passes one input through a stream to its outputs.

use std::{
    fs,
    io::{self, IsTerminal},
    mem,
    path::{Path, PathBuf},
    time::Instant,
};

use virgule_core::{
    disk::SlowFile,
    error::{Error, Reason, Result},
    message::Setting,
    monitor::{Monitor, Unit},
    refuse,
};
use virgule_transcript::Format;

use super::{Print, Reading, input::Input, naming, rejects::Rejects};
use crate::punctuate::{Layout, Options, Punctuator, outputs::Part};

/// The size in bytes above which a file gets a progress bar. A smaller file is done before the bar
/// could be read.
pub(super) const LONG_FILE: u64 = 1 << 15;

#[derive(Clone)]
pub(crate) struct Job {
    /// `None` stands for standard input.
    pub(super) input: Option<PathBuf>,
    pub(super) layouts: Vec<Layout>,
    /// The file for each layout. Without any, the one layout goes to standard output.
    pub(super) paths: Vec<PathBuf>,
    /// Whether the output's name chooses the layout, once the input's format is known.
    pub(super) follows_name: bool,
    /// Whether the rows before a bad one may be written beside the output.
    pub(super) keeps_good_rows: bool,
    pub(super) is_one_of_several: bool,
}

/// What all the jobs of a command share.
pub(super) struct Shared<'a> {
    pub punctuator: &'a Punctuator,
    pub options: &'a Options,
    pub reading: Reading,
    pub monitor: &'a Monitor,
    pub print: Print,
    pub rejects: Option<Rejects>,
}

/// The outputs of one pass over an input, and what has gone to them.
#[derive(Default)]
struct Sink {
    files: Vec<SlowFile>,
    last_byte: Option<u8>,
    has_text: bool,
    first_bad_row: Option<Error>,
    write_error: Option<Error>,
}

impl Job {
    /// Where the good rows go when a bad one stops the job. Under the output's name, they would
    /// pass for a finished file.
    pub(super) fn partial_path(path: &Path) -> PathBuf {
        path.with_added_extension("partial")
    }

    /// Keeps only the outputs that are wanted, and returns whether any is left to write.
    pub(super) fn retain_outputs(&mut self, is_wanted: impl Fn(Layout, &Path) -> bool) -> bool {
        let outputs = self.layouts.drain(..).zip(self.paths.drain(..));
        let (layouts, paths) = outputs.filter(|(layout, path)| is_wanted(*layout, path)).unzip();
        self.layouts = layouts;
        self.paths = paths;
        !self.paths.is_empty()
    }

    /// The options for the pass that gives all of `layouts`. Subtitles ask the most of a source.
    pub(super) fn options_for(layouts: &[Layout], options: &Options) -> Options {
        let subtitles = layouts.iter().find(|layout| layout.is_subtitles());
        options.clone().layout(*subtitles.unwrap_or(&layouts[0]))
    }

    pub(super) fn run(mut self, shared: &mut Shared) -> Result<()> {
        let mut input = Input::open(self.input.as_deref(), shared.reading, shared.options)?;
        if self.follows_name {
            let layout = naming::choose_layout(&self.paths[0], input.format);
            self.layouts = vec![layout.map_err(|error| error.at(&input.name))?];
        }
        let Err(error) = self.write(&mut input, shared) else { return Ok(()) };
        // An input that cannot be made into subtitles may still do for the other layouts.
        if error.reason() == Reason::Invalid
            && self.has_subtitles()
            && self.retain_outputs(|layout, _| !layout.is_subtitles())
        {
            self.write(&mut input, shared)?;
            return Err(error.then(format!("; only {} was written", self.paths[0].display())));
        }
        Err(error)
    }

    pub(super) fn has_subtitles(&self) -> bool {
        self.layouts.iter().any(|layout| layout.is_subtitles())
    }

    fn write(&self, input: &mut Input, shared: &mut Shared) -> Result<()> {
        let files = self.paths.iter().map(|path| SlowFile::create(path));
        let mut sink = Sink { files: files.collect::<Result<_>>()?, ..Sink::default() };
        let Err(error) = self.punctuate(input, shared, &mut sink) else {
            let line_is_open = sink.last_byte.is_some_and(|byte| byte != b'\n');
            if self.paths.is_empty() && line_is_open && self.is_one_of_several {
                (shared.print)(b"\n")?;
            }
            let has_rows =
                input.format.is_json() || matches!(input.format, Format::Kaldi | Format::Log);
            for (file, path) in sink.files.into_iter().zip(&self.paths) {
                file.keep_as(path, shared.monitor)?;
                if self.keeps_good_rows && has_rows {
                    // There is such a file only if an earlier run met a bad row.
                    let _ = fs::remove_file(Self::partial_path(path));
                }
            }
            return Ok(());
        };

        // A failure to write is not the input's, so it does not get the input's name.
        let mut error = sink.write_error.unwrap_or_else(|| error.at(&input.name));
        let stopped_at_row = sink.first_bad_row.is_some() && shared.rejects.is_none();
        if stopped_at_row && self.keeps_good_rows && sink.last_byte.is_some() {
            for (file, path) in sink.files.into_iter().zip(&self.paths) {
                if !file.is_stream() {
                    let path = Self::partial_path(path);
                    file.keep_as(&path, shared.monitor)?;
                    error = error.then(format!("; the rows before it are in {}", path.display()));
                }
            }
        }
        Err(error)
    }

    /// Punctuates `input` chunk by chunk.
    fn punctuate(&self, input: &mut Input, shared: &mut Shared, sink: &mut Sink) -> Result<()> {
        let Shared { punctuator, reading, monitor, .. } = *shared;
        let options = Self::options_for(&self.layouts, shared.options).format(input.format);
        let mut stream = punctuator.stream(&options)?.for_file(&self.layouts, monitor, &input.name);
        // A bar would be drawn over output that goes to the terminal.
        let may_show_bar = !self.paths.is_empty() || !io::stdout().is_terminal();
        let is_streamed = input.format == Format::Text || input.format.has_records();
        let bar = match input.size {
            Some(size) if size > LONG_FILE && may_show_bar && is_streamed => {
                Some(monitor.progress(&input.name, Unit::Bytes, 0, size))
            }
            _ => None,
        };

        let mut last_input = Instant::now();
        let mut next = Ok(Some(mem::take(&mut input.start)));
        loop {
            if let Ok(Some(chunk)) = &next {
                if let Some(guess) = &mut input.guess {
                    guess.check(chunk)?;
                }
                if self.has_subtitles() && self.layouts.len() > 1 {
                    // The other layouts may need a second pass.
                    input.start += chunk;
                }
            }
            let is_idle = input.reader.is_idle();
            let outlet = &mut |part| sink.take(part, options.layout, input, shared);
            match next {
                Ok(Some(chunk)) if chunk.is_empty() && is_idle => {
                    monitor.check_cancelled()?;
                    stream.wait(last_input.elapsed(), reading.flush_after, outlet)?;
                }
                Ok(Some(chunk)) => {
                    stream.push_into(&chunk, outlet)?;
                    last_input = Instant::now();
                    if let Some(bar) = &bar {
                        bar.advance(chunk.len() as u64, "");
                    }
                }
                Ok(None) => {
                    stream.finish_into(outlet)?;
                    break;
                }
                Err(error) => return stream.flush_into(outlet).and(Err(error)),
            }
            next = input.reader.next_chunk();
        }
        match &sink.first_bad_row {
            Some(error) if !sink.has_text => Err(error.clone().at("no row could be read")),
            _ => Ok(()),
        }
    }
}

impl Sink {
    fn take(
        &mut self,
        part: Part,
        layout: Layout,
        input: &mut Input,
        shared: &mut Shared,
    ) -> Result<()> {
        let written = match part {
            Part::Text(_, text) if text.is_empty() => Ok(()),
            Part::Text(index, text) => {
                self.has_text |= !text.trim().is_empty();
                let bytes = if layout == Layout::Source {
                    input.reader.restore(&text)?
                } else if input.reader.has_split_bytes(&text) {
                    refuse!(
                        "some characters are split between segments; run whisper.cpp with -sow"
                    );
                } else {
                    // Any other layout is a new file, and is in UTF-8.
                    text.into_bytes()
                };
                self.last_byte = bytes.last().copied();
                match self.files.get_mut(index) {
                    Some(file) => file.write(&bytes),
                    None => (shared.print)(&bytes),
                }
            }
            Part::BadRow(row) => {
                self.first_bad_row.get_or_insert_with(|| row.error.clone());
                match &mut shared.rejects {
                    Some(rejects) => rejects.add(&input.name, &row),
                    None if row.line == 1 => return Err(row.error),
                    None => {
                        return Err(row
                            .error
                            .then("; or set bad rows aside")
                            .hint(Setting::Rejects));
                    }
                }
            }
        };
        written.inspect_err(|error| self.write_error = Some(error.clone()))
    }
}

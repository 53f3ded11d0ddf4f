//! Passes one input through a stream to its outputs.

use std::{
    cell::RefCell,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    time::Instant,
};

use virgule_core::{
    disk::SlowFile,
    error::{Error, Result},
    message::Setting,
    monitor::{Monitor, Unit},
    refuse,
};
use virgule_transcript::Format;

use super::{Print, Reading, input::Input, naming, rejects::Rejects};
use crate::punctuate::{Layout, Options, Punctuator, outputs::Part};

/// The size in bytes above which a file gets a progress bar. A smaller file is done before the bar
/// could be read.
const LONG_FILE: u64 = 1 << 15;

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

impl Job {
    /// Where the good rows go when a bad one stops the job. Under the output's name, they would
    /// pass for a finished file.
    pub(super) fn partial_path(path: &Path) -> PathBuf {
        path.with_added_extension("partial")
    }

    /// Leaves out the outputs that exist, and returns whether any is left to write.
    pub(super) fn drop_existing_outputs(&mut self) -> bool {
        let outputs = self.layouts.drain(..).zip(self.paths.drain(..));
        let (layouts, paths) = outputs.filter(|(_, path)| !path.is_file()).unzip();
        self.layouts = layouts;
        self.paths = paths;
        !self.paths.is_empty()
    }

    /// The options for the pass that gives all of `layouts`. Subtitles ask the most of a source.
    pub(super) fn options_for(layouts: &[Layout], options: &Options) -> Options {
        let subtitles = layouts.iter().find(|layout| layout.is_subtitles());
        options.clone().layout(*subtitles.unwrap_or(&layouts[0]))
    }

    pub(super) fn run(&self, shared: &mut Shared) -> Result<()> {
        let name = self.input.as_ref().map_or("standard input".into(), |p| p.display().to_string());
        let input = Input::open(self.input.as_deref(), &name, shared.reading, shared.options)?;
        let layouts = if self.follows_name {
            vec![naming::choose_layout(&self.paths[0], input.format).map_err(|e| e.at(&name))?]
        } else {
            self.layouts.clone()
        };

        let mut files =
            self.paths.iter().map(|path| SlowFile::create(path)).collect::<Result<Vec<_>>>()?;
        let print = shared.print;
        let mut last_byte = None;
        let mut has_bad_row = false;
        let outcome =
            self.punctuate(input, &name, &layouts, shared, &mut has_bad_row, |index, bytes| {
                last_byte = bytes.last().copied().or(last_byte);
                match files.get_mut(index) {
                    Some(file) => file.write(bytes),
                    None => print(bytes),
                }
            });

        let Err(mut error) = outcome else {
            let line_is_open = last_byte.is_some_and(|byte| byte != b'\n');
            if files.is_empty() && line_is_open && self.is_one_of_several {
                print(b"\n")?;
            }
            let mut outputs = files.into_iter().zip(&self.paths);
            return outputs.try_for_each(|(file, path)| file.keep_as(path, shared.monitor));
        };
        if has_bad_row && self.keeps_good_rows && last_byte.is_some() {
            for (file, path) in files.into_iter().zip(&self.paths) {
                if !file.is_stream() {
                    let path = Self::partial_path(path);
                    file.keep_as(&path, shared.monitor)?;
                    error = error.then(format!("; the rows before it are in {}", path.display()));
                }
            }
        }
        Err(error)
    }

    /// Punctuates `input` chunk by chunk, and passes the output to `write` with its layout's index.
    fn punctuate(
        &self,
        Input { reader, format, start, mut guess, size }: Input,
        name: &str,
        layouts: &[Layout],
        shared: &mut Shared,
        has_bad_row: &mut bool,
        mut write: impl FnMut(usize, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let Shared { punctuator, reading, monitor, rejects, .. } = shared;
        let options = Self::options_for(layouts, shared.options).format(format);
        let stream = punctuator.stream(&options).map_err(|error| error.at(name))?;
        let mut stream = stream.for_file(layouts, monitor, name);
        // A bar would be drawn over output that goes to the terminal.
        let may_show_bar = !self.paths.is_empty() || !io::stdout().is_terminal();
        let is_streamed = format == Format::Text || format.has_records();
        let bar = match size {
            Some(size) if size > LONG_FILE && may_show_bar && is_streamed => {
                Some(monitor.progress(name, Unit::Bytes, 0, size))
            }
            _ => None,
        };

        let reader = RefCell::new(reader);
        let mut has_output = false;
        let mut first_reject: Option<Error> = None;
        let mut write_error = None;
        let outlet = &mut |part| {
            let written = match (part, &mut *rejects) {
                (Part::Text(_, text), _) if text.is_empty() => Ok(()),
                (Part::Text(index, text), _) => {
                    has_output |= !text.trim().is_empty();
                    if options.layout == Layout::Source {
                        write(index, &reader.borrow_mut().restore(&text)?)
                    } else if reader.borrow().has_split_bytes(&text) {
                        refuse!(
                            "some characters are split between segments; run whisper.cpp with -sow"
                        );
                    } else {
                        // Any other layout is a new file, and is in UTF-8.
                        write(index, text.as_bytes())
                    }
                }
                (Part::BadRow(row), Some(rejects)) => {
                    first_reject.get_or_insert_with(|| row.error.clone());
                    rejects.add(name, &row)
                }
                (Part::BadRow(row), None) => {
                    *has_bad_row = true;
                    if row.line == 1 {
                        return Err(row.error);
                    }
                    return Err(row.error.then("; or set bad rows aside").hint(Setting::Rejects));
                }
            };
            written.inspect_err(|error| write_error = Some(error.clone()))
        };
        let run = || {
            let mut last_input = Instant::now();
            let mut chunk = start;
            loop {
                if let Some(guess) = &mut guess {
                    guess.check(&chunk)?;
                }
                if reader.borrow().is_idle() && chunk.is_empty() {
                    monitor.check_cancelled()?;
                    stream.wait(last_input.elapsed(), reading.flush_after, outlet)?;
                } else {
                    stream.push_into(&chunk, outlet)?;
                    last_input = Instant::now();
                }
                if let Some(bar) = &bar {
                    bar.advance(chunk.len() as u64, "");
                }
                let next = reader.borrow_mut().next_chunk();
                match next {
                    Ok(Some(next)) => chunk = next,
                    Ok(None) => return stream.finish_into(outlet).map(drop),
                    Err(error) => return stream.flush_into(outlet).and(Err(error)),
                }
            }
        };
        // A failure to write is not the input's, so it does not get the input's name.
        run().map_err(|error| write_error.unwrap_or_else(|| error.at(name)))?;
        match first_reject {
            Some(error) if !has_output => Err(error.at("no row could be read").at(name)),
            _ => Ok(()),
        }
    }
}

//! Pairs each input with its outputs, before anything is read or written.

use std::{
    collections::{BTreeSet, HashSet},
    path::{Path, PathBuf},
};

use virgule_core::{
    disk,
    error::{Error, Result},
    message::{Message, Setting},
    monitor::Monitor,
    refuse,
};
use virgule_transcript::Format;

use super::{Files, job::Job, naming, table};
use crate::punctuate::{Layout, Options};

/// The extensions of transcripts that claim no format.
const PLAIN_EXTENSIONS: [&str; 3] = ["txt", "tsv", "log"];

/// Where the output goes.
pub(crate) enum Destination {
    StandardOutput,
    /// The output file for one input. The path is treated as a folder if there are several inputs,
    /// if the input or the path is an existing folder, or if the path ends in a slash.
    Path(PathBuf),
    InPlace,
}

/// A transcript, with its path inside an output folder. Standard input has neither.
#[derive(Default)]
struct Source {
    path: Option<PathBuf>,
    name: Option<PathBuf>,
}

impl Files {
    /// Plans a job for each transcript. Fails if an output would replace another, or replace an
    /// input of any kind without being asked to.
    pub(crate) fn plan(&self, options: &Options, monitor: &Monitor) -> Result<Vec<Job>> {
        if self.skips_existing && !matches!(self.destination, Destination::Path(_)) {
            refuse!(Setting::Output => "only outputs that are files can be skipped; name an output");
        }
        let settings: Vec<_> = options.files.iter().map(|path| disk::resolve(path)).collect();
        let sources = self.sources(&settings, options, monitor)?;
        let is_several = sources.len() > 1 || self.inputs.iter().any(|path| path.is_dir());
        // Standard input may be a file that the shell has opened.
        let resolved = |source: &Source| {
            disk::resolve(source.path.as_deref().unwrap_or(Path::new("/dev/stdin")))
        };
        let transcripts: HashSet<_> =
            sources.iter().map(resolved).filter(|path| path.is_file()).collect();
        let mut taken = HashSet::new();
        let mut claim = |output: &Path, may_be_transcript: bool| {
            let path = disk::resolve(output);
            let problem = format!("{} is an input; choose another output", output.display());
            if settings.contains(&path) {
                return Err(Error::input(problem).hint(Setting::Output));
            } else if !may_be_transcript && transcripts.contains(&path) {
                let error = Error::input(problem).hint(Setting::Output);
                return Err(error.then(", or edit it in place").hint(Setting::InPlace));
            } else if !taken.insert(path) {
                refuse!("two inputs would be written to {}; run them apart", output.display());
            }
            Ok(())
        };

        let mut jobs = Vec::new();
        let mut skipped = 0;
        let is_in_place = matches!(self.destination, Destination::InPlace);
        for source in &sources {
            let mut job = self.job(source, is_several, options, monitor)?;
            if self.rejects.is_some() && job.has_subtitles() {
                refuse!(Setting::Layout =>
                    "subtitles need all the rows, so none can be set aside; choose another layout"
                );
            }
            // This comes first, so that no input is taken for a finished output.
            job.paths.iter().try_for_each(|path| claim(path, is_in_place))?;
            if self.skips_existing && !job.retain_outputs(|_, path| !path.is_file()) {
                skipped += 1;
                continue;
            }
            job.keeps_good_rows = !is_in_place
                && job.paths.iter().all(|path| claim(&Job::partial_path(path), false).is_ok());
            jobs.push(job);
        }
        if let Some(path) = &self.rejects {
            if is_in_place {
                refuse!(Setting::Output => "editing in place would lose the bad rows; name an output");
            } else if claim(path, false).is_err() {
                let name = path.display();
                refuse!(Setting::Rejects => "{name} is an input or an output; choose another file");
            }
        }
        if skipped > 0 {
            monitor.note(format!("Skipped {skipped} file(s) whose output exists"));
        }
        let outputs = jobs.iter().flat_map(|job| &job.paths).map(|path| disk::resolve(path));
        let folders: BTreeSet<_> = outputs.filter_map(|path| Some(path.parent()?.into())).collect();
        folders.iter().for_each(|folder: &PathBuf| disk::clear_abandoned_files(folder));
        Ok(jobs)
    }

    fn sources(
        &self,
        settings: &[PathBuf],
        options: &Options,
        monitor: &Monitor,
    ) -> Result<Vec<Source>> {
        let mut sources = Vec::new();
        for input in &self.inputs {
            if input == Path::new("-") {
                sources.push(Source::default());
            } else if input.is_dir() {
                sources.extend(self.sources_in(input, settings, options, monitor)?);
            } else {
                let name = input.file_name().map(PathBuf::from);
                sources.push(Source { path: Some(input.clone()), name });
            }
        }
        if sources.is_empty() {
            sources.push(Source::default());
        }
        Ok(sources)
    }

    /// The transcripts in a tree, apart from hidden files, `settings` and outputs to be skipped.
    fn sources_in(
        &self,
        folder: &Path,
        settings: &[PathBuf],
        options: &Options,
        monitor: &Monitor,
    ) -> Result<Vec<Source>> {
        let root = disk::resolve(folder);
        if let Some(path) = &self.rejects
            && disk::resolve(path).starts_with(&root)
        {
            refuse!(Setting::Rejects =>
                "{} is inside the input {}; choose a file outside it", path.display(), folder.display()
            );
        }
        // The walk may lead into the output folder, unless it starts there.
        let out = match &self.destination {
            Destination::Path(out) => Some(disk::resolve(out)).filter(|out| !root.starts_with(out)),
            _ => None,
        };
        let mut excluded = settings.to_vec();
        if self.skips_existing {
            excluded.extend(out.clone());
        }
        let is_wanted = |entry: &walkdir::DirEntry| {
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            entry.depth() == 0 || !(is_hidden || excluded.contains(&disk::resolve(entry.path())))
        };
        // Among several inputs, each tree keeps the name of its folder.
        let mut top = PathBuf::new();
        if self.inputs.len() > 1 {
            top.extend(root.file_name());
        }

        let mut sources = Vec::new();
        let mut others = Vec::new();
        let walk = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(is_wanted) {
            let entry = entry.map_err(|e| Error::reading(folder, e.into()))?;
            if entry.file_type().is_dir() {
                continue;
            }
            let path = entry.into_path();
            let has_no_extension = self.reading.format.is_some() && path.extension().is_none();
            let is_table = table::is_taken_from_folder(&path, options);
            if path.is_file() && (is_transcript(&path) || is_table || has_no_extension) {
                if out.as_ref().is_some_and(|out| disk::resolve(&path).starts_with(out)) {
                    refuse!(Setting::Output =>
                        "{} is an input, and is in the output folder; choose an output outside {}",
                        path.display(),
                        folder.display()
                    );
                }
                let name = path.strip_prefix(folder).ok().map(|name| top.join(name));
                sources.push(Source { path: Some(path), name });
            } else {
                others.push(path);
            }
        }
        if sources.is_empty() {
            refuse!(
                "{} has no file with a transcript's extension; name the files",
                folder.display()
            );
        } else if let Some(first) = others.first() {
            monitor.note(format!(
                "Left out {} file(s) with no transcript's extension, such as {}",
                others.len(),
                first.display()
            ));
        }
        Ok(sources)
    }

    fn job(
        &self,
        source: &Source,
        is_several: bool,
        options: &Options,
        monitor: &Monitor,
    ) -> Result<Job> {
        let mut job = Job {
            input: source.path.clone(),
            layouts: [options.layout].into_iter().chain(options.more_layouts.clone()).collect(),
            paths: Vec::new(),
            follows_name: false,
            keeps_good_rows: false,
            is_one_of_several: is_several,
        };
        let out = match (&self.destination, &source.path) {
            (Destination::StandardOutput, _) if job.layouts.len() > 1 => {
                refuse!(Setting::Output => "several layouts need a file each; name an output")
            }
            (Destination::StandardOutput, _) => return Ok(job),
            (Destination::InPlace, None) => {
                refuse!(Setting::InPlace => "editing in place needs a file; name one")
            }
            (Destination::InPlace, Some(path)) => {
                job.paths.push(path.clone());
                return Ok(job);
            }
            (Destination::Path(out), _) => out,
        };

        let is_folder = is_several
            || out.is_dir()
            || out.to_string_lossy().ends_with(std::path::is_separator)
            || (job.layouts.len() > 1 && naming::named_layout(out).is_none());
        if !is_folder && job.layouts.len() == 1 {
            name_one_file(&mut job, out, options, monitor);
            return Ok(job);
        }
        let base = if is_folder { path_in(out, source)? } else { out.clone() };
        job.paths = job.layouts.iter().map(|&layout| naming::for_layout(&base, layout)).collect();
        Ok(job)
    }
}

fn is_transcript(path: &Path) -> bool {
    let is_plain = |extension: &&str| {
        path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
    };
    Format::from_path(path).is_some() || PLAIN_EXTENSIONS.iter().any(is_plain)
}

fn path_in(folder: &Path, source: &Source) -> Result<PathBuf> {
    if folder.is_file() {
        refuse!(Setting::Output =>
            "{} is a file; for several inputs or layouts, the output is a folder", folder.display()
        );
    }
    let Some(name) = &source.name else {
        refuse!(Setting::Output =>
            "this input has no name to take into the folder {}; name a file as the output",
            folder.display()
        );
    };
    Ok(folder.join(name))
}

/// Has `job` write the file `out`, whose name chooses the layout unless the options have.
fn name_one_file(job: &mut Job, out: &Path, options: &Options, monitor: &Monitor) {
    job.paths.push(out.into());
    let named = naming::named_layout(out);
    if options.layout != Layout::Source {
        let written = naming::named_layout(&naming::for_layout(out, options.layout));
        if named != written && (named.is_some() || Format::from_path(out).is_some()) {
            let name = out.display();
            let warning = format!("warning: {name} will not be in the format that its name says");
            monitor.note(Message::from(warning).hint(Setting::Layout));
        }
    } else if let Some(layout) = named
        && options.needs_new_layout()
    {
        job.layouts = vec![layout];
    } else {
        job.follows_name =
            job.input.as_ref().is_none_or(|input| input.extension() != out.extension());
    }
}

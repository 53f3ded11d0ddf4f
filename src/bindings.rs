//! What the Python module needs beyond the public API. This is not part of that API, and may
//! change in any release.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use virgule_core::{
    error::{Error, Result},
    monitor::{Monitor, Unit},
};
use virgule_hub::HubClient;
use virgule_model::{
    ensemble_digest,
    ops::{Compute, Device, Precision},
};
use virgule_spec::EnsembleSpec;
use virgule_transcript::Format;

use crate::punctuate::{
    Options, Punctuated, Punctuator, Quality,
    files::{Destination, Files, Reading},
};
pub use crate::punctuate::{
    files::options_for,
    keywords::{Keyword, Keywords, snake_case, with_keywords},
};
use crate::{BUILT_INS, built_in};

/// The number of sources that are punctuated together, between two steps of the progress bar.
const GROUP: usize = 512;

/// Loads `ensemble`, or else routes among the built-ins of that `quality`. Also returns a digest of
/// all the weights that may vote. Without a `precision`, the ensemble chooses it.
pub fn load(
    ensemble: Option<&Path>,
    quality: Quality,
    device: Device,
    precision: Option<Precision>,
    monitor: &Monitor,
) -> Result<(Punctuator, String)> {
    let hub = HubClient::new(monitor);
    let compute = Compute::open(device, precision, monitor)?;
    if let Some(path) = ensemble {
        let spec = EnsembleSpec::load(path, BUILT_INS)?;
        return Ok((Punctuator::new(&spec, &compute, monitor)?, ensemble_digest(&spec, &hub)?));
    }
    let languages = built_in::languages();
    let names: BTreeSet<_> =
        languages.iter().map(|language| quality.built_in(Some(language))).collect();
    let digest =
        |name: &String| ensemble_digest(&EnsembleSpec::load(name.as_ref(), BUILT_INS)?, &hub);
    let digests = names.iter().map(digest).collect::<Result<_>>()?;
    Ok((Punctuator::routing(quality, compute, monitor.clone())?, digests))
}

/// Punctuates each of `sources`, in batches that span them, and passes the results to `done` in
/// order. An error about a source names its index.
pub fn punctuate_all(
    punctuator: &Punctuator,
    sources: &[String],
    format: Option<Format>,
    options: &Options,
    monitor: &Monitor,
    mut done: impl FnMut(Punctuated),
) -> Result<()> {
    punctuator.check(options)?;
    let bytes = |sources: &[String]| sources.iter().map(String::len).sum::<usize>() as u64;
    let bar = (sources.len() > GROUP)
        .then(|| monitor.progress("punctuating", Unit::Bytes, 0, bytes(sources)));
    for (group, first) in sources.chunks(GROUP).zip((0..).step_by(GROUP)) {
        let at = |(index, error): (usize, Error)| error.at(format!("text {}", first + index));
        let mut prepared = Vec::new();
        for (index, source) in group.iter().enumerate() {
            let options = options_for(source, format, options).map_err(|e| at((index, e)))?;
            prepared.push((&**source, options));
        }
        monitor.check_cancelled()?;
        punctuator.punctuate_together(&prepared).map_err(at)?.into_iter().for_each(&mut done);
        if let Some(bar) = &bar {
            bar.advance(bytes(group), "");
        }
    }
    Ok(())
}

/// A file or a folder to punctuate.
pub struct FileCall {
    pub input: PathBuf,
    /// Without one, each result replaces its input.
    pub out: Option<PathBuf>,
    pub skips_existing: bool,
    pub rejects: Option<PathBuf>,
}

/// Punctuates a file or a folder as the command does.
pub fn punctuate_file(
    punctuator: &Punctuator,
    FileCall { input, out, skips_existing, rejects }: FileCall,
    format: Option<Format>,
    options: &Options,
    monitor: &Monitor,
) -> Result<()> {
    // To the command, `-` means standard input. Here it is a file's name like any other.
    let input = if input == Path::new("-") { Path::new(".").join(input) } else { input };
    let files = Files {
        inputs: vec![input],
        destination: out.map_or(Destination::InPlace, Destination::Path),
        reading: Reading { format, flush_after: None },
        skips_existing,
        rejects,
    };
    let print = |_: &[u8]| unreachable!("every job has a file to write");
    files.run(&files.plan(options, monitor)?, punctuator, options, monitor, print)
}

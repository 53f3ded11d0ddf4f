//! The entry point for punctuating, all at once or as a stream.

use std::{fmt, path::Path, sync::Arc};

use virgule_core::{
    error::{Error, Result},
    message::{Message, Setting},
    monitor::Monitor,
    refuse,
};
use virgule_hub::HubClient;
use virgule_model::{
    Ensemble,
    checkpoint::BaseCache,
    ops::{Compute, Device, Precision},
};
use virgule_spec::EnsembleSpec;
use virgule_transcript::{Edit, Format, JsonShape};

use super::{
    edits::allowed_marks,
    language::{LanguageChooser, Quality, Router},
    options::{Layout, Options},
    output::{Printer, Rewrite, Word},
    stream::Stream,
    voters::Voters,
    whole_source::{NO_TIMES, WholeSource},
};
use crate::BUILT_INS;
use crate::progress::default_monitor;

const MAX_LOOKAHEAD: usize = 1000;

/// One ensemble, or the built-in for each language. Any number of threads can use one at once, and
/// clones share its weights.
#[derive(Clone)]
pub struct Punctuator {
    pub(crate) router: Arc<Router>,
}

/// A punctuated source, with the edits and the decision for each word.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Punctuated {
    /// The output, in the [`Layout`] that was asked for.
    pub text: String,
    /// The edits that turn the source into its [`Layout::Source`] output, in order.
    pub edits: Vec<Edit>,
    /// The source's words. Each is listed once, however many copies of it the source has.
    pub words: Vec<Word>,
    /// The words that were removed or rewritten, which happens only if an option asks for it.
    pub rewrites: Vec<Rewrite>,
    /// Warnings and hints for a person, such as that the ensemble does not know the language.
    pub advice: Vec<String>,
}

impl Punctuator {
    /// Loads a trained ensemble by its built-in name, such as `en`, or from a run's folder, a
    /// packed folder or a spec. Base models that are not in the hub's cache are
    /// downloaded.
    ///
    /// # Errors
    /// If the spec or a checkpoint is missing or damaged, or a base cannot be fetched.
    pub fn load(ensemble: impl AsRef<Path>) -> Result<Self> {
        let spec = EnsembleSpec::load(ensemble.as_ref(), BUILT_INS)?;
        let compute = Compute::open(Device::Auto, None, &default_monitor())?;
        Self::new(&spec, &compute, &default_monitor())
    }

    /// Like [`load`](Self::load), on a chosen device and at a chosen precision.
    ///
    /// # Errors
    /// Also if the device is not there, or lacks that precision.
    pub fn load_on(
        ensemble: impl AsRef<Path>,
        device: Device,
        precision: Precision,
    ) -> Result<Self> {
        let spec = EnsembleSpec::load(ensemble.as_ref(), BUILT_INS)?;
        let compute = Compute::open(device, Some(precision), &default_monitor())?;
        Self::new(&spec, &compute, &default_monitor())
    }

    /// Gives each text to the built-in ensemble for its language, as the command does. A built-in
    /// is loaded when a text first needs it, and that call fails if it cannot be.
    ///
    /// # Errors
    /// If no device can be opened.
    pub fn for_any_language(quality: Quality) -> Result<Self> {
        let compute = Compute::open(Device::Auto, None, &default_monitor())?;
        Self::routing(quality, compute, default_monitor())
    }

    pub(crate) fn new(spec: &EnsembleSpec, compute: &Compute, monitor: &Monitor) -> Result<Self> {
        Ok(Self { router: Arc::new(Router::fixed(load_voters(spec, compute, monitor)?)) })
    }

    pub(crate) fn routing(quality: Quality, compute: Compute, monitor: Monitor) -> Result<Self> {
        let load = move |name: &str, options: &Options| {
            let spec = EnsembleSpec::load(Path::new(name), BUILT_INS)?;
            load_voters(&spec, &compute, &options.cancelling(&monitor))
        };
        Ok(Self { router: Arc::new(Router::by_language(quality, Box::new(load))?) })
    }

    /// The members' names. Where the language picks the ensemble, these are the English one's.
    pub fn members(&self) -> Vec<String> {
        self.router.members.clone()
    }

    /// Puts marks and capitals into plain text, and changes nothing else.
    ///
    /// # Errors
    /// If the text runs for over 1 MiB without a space.
    pub fn punctuate(&self, text: &str) -> Result<String> {
        Ok(self.punctuate_with(text, &Options::new())?.text)
    }

    /// Punctuates a source of any [`Format`].
    ///
    /// # Errors
    /// If the source is not of its format, or the options do not suit it or the ensemble.
    pub fn punctuate_with(&self, source: &str, options: &Options) -> Result<Punctuated> {
        self.complete(self.read(source, options)?)
    }

    /// Returns what [`Self::punctuate_with`] gives for each source, but the short ones share their
    /// batches. An error comes with the index of its source.
    #[cfg(feature = "cli")]
    pub(crate) fn punctuate_together(
        &self,
        sources: &[(&str, Options)],
    ) -> Result<Vec<Punctuated>, (usize, Error)> {
        /// A source of more bytes fills batches by itself.
        const LONG_SOURCE: usize = 1 << 12;

        let mut wholes = Vec::new();
        for (index, (source, options)) in sources.iter().enumerate() {
            wholes.push(self.read(source, options).map_err(|e| (index, e))?);
        }
        let mut schedulers = Vec::new();
        for (index, whole) in wholes.iter_mut().enumerate() {
            if whole.source.len() <= LONG_SOURCE {
                schedulers.push(whole.schedule().map_err(|e| (index, e))?);
            }
        }
        super::pipeline::Scheduler::run_together(schedulers);
        let complete = |(index, whole)| self.complete(whole).map_err(|e| (index, e));
        wholes.into_iter().enumerate().map(complete).collect()
    }

    fn read<'a>(&self, source: &'a str, options: &'a Options) -> Result<WholeSource<'a>> {
        self.check_with_format(options)?;
        WholeSource::read(source, 0, LanguageChooser::new(&self.router, options), options)
    }

    fn complete(&self, whole: WholeSource) -> Result<Punctuated> {
        let WholeSource { source, options, .. } = whole;
        let languages = whole.languages.clone();
        let mut printer = Printer::new(options, &self.router);
        let mut words = Vec::new();
        let mut rewrites = Vec::new();
        let mut text = String::new();
        let sink = &mut |part: String| {
            text += &part;
            Ok(())
        };
        let (edits, messages) = whole.punctuate(None, |piece, transcript| {
            words.extend(Word::new(&piece.finished, piece.source.clone(), &self.router.marks));
            rewrites.extend(Rewrite::all(&piece.finished, Some(transcript), 0));
            printer.located(&piece, 0, transcript, sink)
        })?;
        printer.end_document(source, &edits, sink)?;
        sink(printer.finish())?;
        let mut advice: Vec<_> =
            languages.take_messages().iter().chain(&messages).map(Message::to_string).collect();
        if options.format == Format::Text && Format::is_structured(source) {
            advice.push("warning: this was read as plain text, but is not; name its format".into());
        }
        Ok(Punctuated { text, edits: edits.iter().collect(), words, rewrites, advice })
    }

    /// Starts a stream for a source that arrives in chunks.
    ///
    /// # Errors
    /// If the options do not suit the format or the ensemble.
    pub fn stream(&self, options: &Options) -> Result<Stream> {
        self.check_with_format(options)?;
        Stream::new(&self.router, options)
    }

    /// Rejects options that are invalid for any source.
    pub(crate) fn check(&self, options: &Options) -> Result<()> {
        if options.lookahead.is_some_and(|words| words > MAX_LOOKAHEAD) {
            refuse!(Setting::Lookahead =>
                "a lookahead is at most {MAX_LOOKAHEAD} words; leave it out to wait for whole \
                 windows"
            );
        }
        if !(10..=200).contains(&options.cue_size.line_length)
            || !(1..=4).contains(&options.cue_size.lines)
        {
            refuse!("a cue has from 1 to 4 lines, of from 10 to 200 characters");
        }
        if options.speakers && matches!(options.layout, Layout::Source) {
            refuse!(Setting::Layout.to("text") =>
                "speakers' names go into text or subtitles; choose one of those layouts"
            );
        }
        if options.timestamps && !options.layout.is_prose() {
            refuse!(Setting::Layout.to("text") =>
                "timestamps open paragraphs or sentences; choose one of those layouts"
            );
        }
        allowed_marks(options, &self.router.marks).map(drop)
    }

    fn check_with_format(&self, options: &Options) -> Result<()> {
        if !options.more_layouts.is_empty() {
            refuse!(Setting::Layout => "only files can be written in several layouts; choose one");
        }
        let is_json = options.format.is_json();
        if options.out_field.is_some() && !(is_json && options.layout == Layout::Source) {
            refuse!(Setting::OutField => "only JSON that comes out as JSON can take a new field; leave it out");
        }
        if let Some(shape) = &options.json_shape
            && !is_json
        {
            let (name, setting) = match shape {
                JsonShape::Field(_) => ("field", Setting::Field),
                JsonShape::Dialect(_) => ("dialect", Setting::Dialect),
            };
            let error = Error::input(format!(
                "a {name} is for JSON records, and this is not JSON; leave the {name} out"
            ));
            return Err(error
                .hint(setting)
                .then(", or have it read as JSON Lines")
                .hint(Setting::Format.to("jsonl")));
        } else if options.needs_times() && matches!(options.format, Format::Text | Format::Kaldi) {
            refuse!(Setting::Layout => "{NO_TIMES}");
        }
        self.check(options)
    }
}

fn load_voters(
    spec: &EnsembleSpec,
    compute: &Compute,
    monitor: &Monitor,
) -> Result<Arc<dyn Voters>> {
    spec.idle_keys.report(monitor);
    let hub = HubClient::new(monitor);
    let bases = BaseCache::new(&hub).keeping_weights(hub.weight_cache(), monitor);
    Ok(Arc::new(Ensemble::load_from(spec, compute, bases)?))
}

impl fmt::Debug for Punctuator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Punctuator").field("members", &self.members()).finish()
    }
}

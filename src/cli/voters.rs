use std::path::PathBuf;

use virgule_core::{built_in, error::Result, monitor::Monitor};
use virgule_spec::EnsembleSpec;
use virgule_text::Language;

use crate::punctuate::Punctuator;

/// The flags that choose who punctuates.
#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// en, en-fast, en-best (slow, and 2.5 GB to download), multilingual (de, fr, it, es, pt, nl), a
    /// run's folder, a packed folder or a trained ensemble's spec [default: en for English, and
    /// otherwise multilingual]
    #[arg(long)]
    ensemble: Option<PathBuf>,
    /// The language, such as fr, which picks the built-in and the typography [default: the one that
    /// the file names, else told from its words, else en]
    #[arg(long)]
    pub language: Option<String>,
}

impl Args {
    /// Whether the flags leave it to each text to pick its built-in.
    pub(super) fn are_unset(&self) -> bool {
        self.ensemble.is_none() && self.language.is_none()
    }

    pub(super) fn load(
        &self,
        compute: &super::compute::Args,
        monitor: &Monitor,
    ) -> Result<Punctuator> {
        let code = self.language.as_deref().map(|name| Language::new(name).to_string());
        let name =
            self.ensemble.clone().unwrap_or_else(|| built_in::for_language(code.as_deref()).into());
        Punctuator::new(&EnsembleSpec::load(&name)?, &compute.open(monitor)?, monitor)
    }
}

use std::path::PathBuf;

use virgule_core::{built_in, error::Result, monitor::Monitor, spec::EnsembleSpec, text::Language};

use crate::punctuate::Punctuator;

/// The flags that choose who punctuates.
#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// en, en-fast, multilingual, a run's folder, a packed folder or a trained ensemble's spec
    /// [default: the best built-in for --language, else en]
    #[arg(long)]
    ensemble: Option<PathBuf>,
    /// The language, such as fr, which picks the built-in and the typography. Without it, a file's
    /// header sets only the typography
    #[arg(long)]
    pub language: Option<String>,
}

impl Args {
    pub(super) fn load(
        &self,
        compute: &super::compute::Args,
        monitor: &Monitor,
    ) -> Result<Punctuator> {
        let code = self.language.as_deref().map(|name| Language::new(name).to_string());
        let name = self.ensemble.clone().unwrap_or_else(|| built_in::for_language(code.as_deref()));
        Punctuator::new(&EnsembleSpec::load(&name)?, &compute.open(monitor)?, monitor)
    }
}

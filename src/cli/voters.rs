use std::path::PathBuf;

use virgule_core::{error::Result, monitor::Monitor};
use virgule_spec::EnsembleSpec;

use crate::BUILT_INS;
use crate::{Punctuator, Quality};

/// The flags that choose who punctuates.
#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// en, en-fast, en-best, multilingual (de, fr, it, es, pt, nl), multilingual-best, a run's
    /// folder, a packed folder or a trained ensemble's spec [default: en for English, and otherwise
    /// multilingual]
    #[arg(long)]
    ensemble: Option<PathBuf>,
    /// Use the most accurate built-in for the language, which is slower and a larger download
    #[arg(long, conflicts_with = "ensemble")]
    best: bool,
    /// The language, such as fr, which picks the built-in and the typography [default: the one that
    /// the file names, else told from its words, else en]
    #[arg(long)]
    pub language: Option<String>,
}

impl Args {
    /// The file that describes the ensemble, unless that is built in.
    pub(super) fn spec_path(&self) -> Option<PathBuf> {
        let path = self.ensemble.clone().filter(|path| !BUILT_INS.has(path))?;
        Some(if path.is_dir() { path.join("ensemble.toml") } else { path })
    }

    pub(super) fn load(
        &self,
        compute: &super::compute::Args,
        monitor: &Monitor,
    ) -> Result<Punctuator> {
        if let Some(path) = &self.ensemble {
            return Punctuator::new(
                &EnsembleSpec::load(path, BUILT_INS)?,
                &compute.open(monitor)?,
                monitor,
            );
        }
        let quality = if self.best { Quality::Best } else { Quality::Standard };
        Punctuator::routing(quality, compute.open(monitor)?, monitor.clone())
    }
}

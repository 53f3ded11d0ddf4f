//! `--align`, for the commands that judge a system's files.

use std::path::PathBuf;

use virgule_core::{error::Result, monitor::Monitor, refuse};
use virgule_corpus::CorpusTree;
use virgule_text::Language;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// Align the words first, as a recogniser's differ from the reference's. The files may then be
    /// text, CTM, subtitles or IWSLT's two columns, and any of those implies this flag
    #[arg(long)]
    align: bool,
    /// The language of aligned text, which tells an ordinal's stop from a sentence's [default: en]
    #[arg(long)]
    language: Option<String>,
}

impl Args {
    /// The language to align in, or `None` if the files at `paths` are compared row for row.
    pub(super) fn language<'a>(
        &self,
        mut paths: impl Iterator<Item = &'a PathBuf>,
        monitor: &Monitor,
    ) -> Result<Option<Language>> {
        if !self.align {
            let Some(path) = paths.find(|path| CorpusTree::is_of_transcripts(path)) else {
                if self.language.is_some() {
                    refuse!("--language goes with --align");
                }
                return Ok(None);
            };
            monitor.note(format!(
                "Aligning the words, as {} is not in the task's format.",
                path.display()
            ));
        }
        Ok(Some(Language::new(self.language.as_deref().unwrap_or("en"))))
    }
}

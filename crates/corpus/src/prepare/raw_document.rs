//! One document as it was read, and the rows that are kept of it.

use std::path::{Path, PathBuf};

use virgule_core::{
    error::Result,
    message::{Message, Setting},
    refuse,
};
use virgule_text::{Label, Language, MarkSet, TextKind};
use virgule_transcript::{Format, Transcript};

use super::{
    Preparation, Splitting, ctm,
    drops::{DropCounts, DropReason},
    iwslt, opus,
    spacing::spaced,
    task_rules::TaskRules,
    tidying::plain,
};
use crate::{
    Document,
    rows::{LabelledWord, TextStyle},
    tree::has_extension,
};

/// A longer text with no mark before its last word is taken to be unpunctuated.
const UNPUNCTUATED: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum InputFormat {
    /// Prose: wrapped, a paragraph a line or a sentence a line
    Text,
    /// A sentence a line, whatever its marks say
    Lines,
    /// Text with speakers' labels, times and cues in round brackets
    Transcript,
    Srt,
    Vtt,
    /// CTM with capitals and marks, whose word times are kept
    Ctm,
    /// OPUS's XML
    Opus,
    /// A word and O, COMMA, PERIOD or QUESTION on each line
    Iwslt,
}

pub(super) struct RawDocument {
    /// The name of the document's output files.
    pub name: String,
    pub file: PathBuf,
    pub lines_before: usize,
    pub kind: InputFormat,
    pub text: String,
}

impl InputFormat {
    /// Detects the format from the file's name or, failing that, from the `start` of its text.
    pub(super) fn detect(path: &Path, start: &str) -> Result<Self> {
        let is_xml = has_extension(&path.to_string_lossy(), "xml")
            || start.trim_start_matches('\u{feff}').trim_start().starts_with("<?xml");
        let claimed = Format::from_path(path).filter(|&format| format != Format::Kaldi);
        let whole_lines = &start[..start.rfind('\n').unwrap_or(0)];
        let is_ours = Document::parse(whole_lines, "", &MarkSet::default())
            .is_ok_and(|own| own.len() > 0 && !own.has_tokens_alone());
        Ok(match claimed.unwrap_or_else(|| Format::from_start(start)) {
            _ if start.contains('\0') || start.starts_with("%PDF") => {
                refuse!("this is not text; save it as plain text in UTF-8")
            }
            _ if is_ours => {
                refuse!("this is in the task's format already; name its corpus in an experiment")
            }
            _ if is_xml => Self::Opus,
            Format::Srt => Self::Srt,
            Format::WebVtt => Self::Vtt,
            Format::Ctm => Self::Ctm,
            Format::Text if iwslt::is_start(start) => Self::Iwslt,
            Format::Text => Self::Text,
            _ => {
                refuse!(Setting::Format.to("text") =>
                    "this is a recogniser's output; give text that people punctuated, or have it \
                     read as plain text"
                )
            }
        })
    }
}

impl RawDocument {
    pub(super) fn rows(
        &self,
        settings: &Preparation,
        language: &Language,
    ) -> Result<(Vec<LabelledWord>, DropCounts)> {
        let mut drops = DropCounts::default();
        let prose = TextStyle {
            language,
            marks: &settings.marks,
            text_kind: TextKind::Prose,
            by_line: None,
            is_tidied: true,
        };
        let follows_task = settings.task_rules.unwrap_or(self.kind == InputFormat::Opus);
        let task_rules = follows_task.then_some(match settings.splitting {
            Splitting::Surprise(_) => TaskRules::Surprise,
            _ => TaskRules::Proceedings,
        });
        let rows =
            self.read(prose, task_rules, &mut drops).map_err(|e| e.at(self.file.display()))?;
        if rows.len() > UNPUNCTUATED && rows.iter().rev().skip(1).all(|row| row.mark == Label::NONE)
        {
            let warning = format!(
                "warning: {} has no marks, and would teach a model none; prepare again without it, or read it as a sentence a line",
                self.file.display()
            );
            settings.monitor.note(Message::from(warning).hint(Setting::Format.to("lines")));
        }
        Ok((task_rules.iter().fold(rows, |rows, rules| rules.filter(rows, &mut drops)), drops))
    }

    fn read(
        &self,
        prose: TextStyle,
        task_rules: Option<TaskRules>,
        drops: &mut DropCounts,
    ) -> Result<Vec<LabelledWord>> {
        let cues = |format| {
            let transcript = Transcript::read(&self.text, format, None, 0)?;
            TextStyle { text_kind: TextKind::Subtitles, by_line: Some(false), ..prose }
                .rows(&spaced(transcript.speech.text(), prose.language))
        };
        let read = match self.kind {
            InputFormat::Text | InputFormat::Lines => {
                let (text, dropped) = plain(&self.text);
                drops.add(DropReason::Aside, dropped);
                TextStyle { by_line: (self.kind == InputFormat::Lines).then_some(true), ..prose }
                    .rows(&spaced(&text, prose.language))?
            }
            InputFormat::Transcript => TextStyle { text_kind: TextKind::Transcript, ..prose }
                .rows(&spaced(&self.text, prose.language))?,
            InputFormat::Srt => cues(Format::Srt)?,
            InputFormat::Vtt => cues(Format::WebVtt)?,
            InputFormat::Ctm => return ctm::rows(&self.text, prose, drops),
            InputFormat::Opus => return opus::rows(&self.text, prose, task_rules, drops),
            InputFormat::Iwslt => {
                return iwslt::rows(&self.text, self.lines_before, prose.marks, drops);
            }
        };
        drops.add_unread(&read);
        Ok(read.rows)
    }
}

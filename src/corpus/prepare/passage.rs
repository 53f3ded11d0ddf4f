//! One document as it was read, and the rows that are kept of it.

use std::path::{Path, PathBuf};

use super::{
    Preparation, iwslt,
    losses::{Loss, Losses},
    opus,
    tidying::{plain, spaced},
};
use crate::{
    corpus::{
        Document,
        rows::{Manner, Row},
        tree::has_extension,
    },
    error::{Result, refuse},
    progress::note,
    text::{Genre, Language, Mark, MarkSet},
    transcript::{Format, Transcript},
};

/// The organisers kept no shorter sentence, and no document with fewer sentences.
const FEWEST_WORDS: usize = 3;
const FEWEST_SENTENCES: usize = 2;

/// A text of this many words with no mark before its last was never punctuated.
const UNPUNCTUATED: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Kind {
    /// Prose: wrapped, a paragraph a line or a sentence a line
    Text,
    /// A sentence a line, whatever its marks say
    Lines,
    /// Text with speakers' labels, times and cues in round brackets
    Transcript,
    Srt,
    Vtt,
    /// OPUS's XML
    Opus,
    /// A word and O, COMMA, PERIOD or QUESTION on each line
    Iwslt,
}

pub(super) struct Passage {
    /// What its files will be called.
    pub name: String,
    pub file: PathBuf,
    pub lines_before: usize,
    pub kind: Kind,
    pub text: String,
}

impl Kind {
    /// By a file's name, or else its `start`.
    pub(super) fn tell(path: &Path, start: &str) -> Result<Self> {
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
            Format::Text if iwslt::is_start(start) => Self::Iwslt,
            Format::Text => Self::Text,
            _ => refuse!(
                "this is a recogniser's output; give text that people punctuated, or add --format text"
            ),
        })
    }
}

impl Passage {
    pub(super) fn rows(
        &self,
        settings: &Preparation,
        language: &Language,
    ) -> Result<(Vec<Row>, Losses)> {
        let mut losses = Losses::default();
        let prose = Manner { language, marks: &settings.marks, genre: Genre::Prose, by_line: None };
        let task_rules = settings.task_rules.unwrap_or(self.kind == Kind::Opus);
        let rows = self.read(prose, &mut losses).map_err(|e| e.at(self.file.display()))?;
        if rows.len() > UNPUNCTUATED && rows.iter().rev().skip(1).all(|row| row.mark == Mark::NONE)
        {
            note(format!(
                "warning: {} has no marks, and would teach a model none; prepare again without it, or with --format lines",
                self.file.display()
            ));
        }
        Ok((if task_rules { by_the_tasks_rules(rows, &mut losses) } else { rows }, losses))
    }

    fn read(&self, prose: Manner, losses: &mut Losses) -> Result<Vec<Row>> {
        let cues = |format| {
            let transcript = Transcript::read(&self.text, format, None, 0)?;
            Manner { genre: Genre::Subtitles, by_line: Some(false), ..prose }
                .rows(&spaced(transcript.speech.text()))
        };
        let read = match self.kind {
            Kind::Text | Kind::Lines => {
                let (text, dropped) = plain(&self.text);
                losses.add(Loss::Aside, dropped);
                Manner { by_line: (self.kind == Kind::Lines).then_some(true), ..prose }
                    .rows(&spaced(&text))?
            }
            Kind::Transcript => {
                Manner { genre: Genre::Transcript, ..prose }.rows(&spaced(&self.text))?
            }
            Kind::Srt => cues(Format::Srt)?,
            Kind::Vtt => cues(Format::WebVtt)?,
            Kind::Opus => return opus::rows(&self.text, prose, losses),
            Kind::Iwslt => return iwslt::rows(&self.text, self.lines_before, prose.marks, losses),
        };
        losses.add(Loss::Aside, read.asides);
        Ok(read.rows)
    }
}

fn by_the_tasks_rules(rows: Vec<Row>, losses: &mut Losses) -> Vec<Row> {
    let (mut kept, mut sentence, mut sentences) = (Vec::new(), Vec::new(), 0);
    for row in rows {
        let ends = row.ends_sentence;
        sentence.push(row);
        if !ends {
            continue;
        } else if sentence.iter().any(|row| row.has_other_punctuation) {
            losses.add(Loss::OtherPunctuation, 1);
        } else if sentence.len() < FEWEST_WORDS {
            losses.add(Loss::ShortSentence, 1);
        } else {
            kept.append(&mut sentence);
            sentences += 1;
        }
        sentence.clear();
    }
    if (1..FEWEST_SENTENCES).contains(&sentences) {
        losses.add(Loss::ShortDocument, 1);
        kept.clear();
    }
    kept
}

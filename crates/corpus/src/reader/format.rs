//! The formats of punctuated text, and how a file's format is told.

use std::path::Path;

use virgule_core::{error::Result, message::Setting, refuse};
use virgule_table::Fields;
use virgule_text::MarkSet;
use virgule_transcript::Format;

use super::{conllu, iwslt, tables::TextTable};
use crate::{document::Document, names::has_extension};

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
    /// A treebank in CoNLL-U
    Conllu,
    /// A table's rows, one on each line. A row may stop anywhere, so its end means nothing
    Rows,
}

impl InputFormat {
    /// How much of a file its format is told from.
    pub(crate) const START_BYTES: usize = 1 << 12;

    /// Detects the format from the file's name or, failing that, from the start of its `text`.
    pub(crate) fn detect(path: &Path, text: &str) -> Result<Self> {
        let start = start(text);
        let is_xml = has_extension(&path.to_string_lossy(), "xml")
            || start.trim_start_matches('\u{feff}').trim_start().starts_with("<?xml");
        let claimed = Format::from_path(path).filter(|&format| format != Format::Kaldi);
        Ok(match claimed.unwrap_or_else(|| Format::from_start(start)) {
            _ if start.contains('\0') || start.starts_with("%PDF") => {
                refuse!("this is not text; save it as plain text in UTF-8")
            }
            _ if is_task_format(start) => {
                refuse!("this is in the task's format already; name its corpus in an experiment")
            }
            _ if has_extension(&path.to_string_lossy(), "conllu") || conllu::is_start(start) => {
                Self::Conllu
            }
            _ if is_xml => Self::Opus,
            _ if TextTable::detect(path, text, &Fields::default()).is_some() => {
                refuse!("this is a table; prepare a corpus from it first")
            }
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

    /// Whether the text in a table's rows can be read in this format.
    pub(crate) fn suits_rows(self) -> bool {
        matches!(self, Self::Rows | Self::Lines | Self::Transcript)
    }

    /// Whether a file may be cut into several documents.
    pub(crate) fn can_be_cut(self) -> bool {
        !matches!(self, Self::Srt | Self::Vtt | Self::Ctm | Self::Opus)
    }
}

/// Whether the `start` of a file has the task's labelled rows.
pub(super) fn is_task_format(start: &str) -> bool {
    let whole_lines = &start[..start.rfind('\n').unwrap_or(0)];
    Document::parse(whole_lines, "", &MarkSet::default())
        .is_ok_and(|document| document.len() > 0 && !document.has_tokens_alone())
}

pub(super) fn start(text: &str) -> &str {
    &text[..text.floor_char_boundary(InputFormat::START_BYTES)]
}

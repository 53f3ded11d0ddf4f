//! Finds the running text in each format, and has it labelled.

use virgule_core::error::Result;
use virgule_text::{Label, SpacingCheck, TextKind};
use virgule_transcript::{Format, Transcript};

use super::{
    drops::DropReason,
    format::InputFormat,
    labelling::{LineEnds, Reader},
    row::Row,
    task_rules::TaskRules,
    tidying::plain,
};

/// A file, or a part of one, that is to be read as one document.
pub(crate) struct Source<'a> {
    pub text: &'a str,
    pub format: InputFormat,
    pub lines_before: usize,
    pub task_rules: Option<TaskRules>,
}

impl Reader<'_> {
    pub(crate) fn read(&mut self, source: Source) -> Result<Vec<Row>> {
        let text = source.text;
        let mut speech = |format, kind| {
            self.speech(text, format, kind).map(|texts| texts.into_iter().flatten().collect())
        };
        let mut rows = match source.format {
            InputFormat::Transcript => speech(Format::Text, TextKind::Transcript)?,
            InputFormat::Srt => speech(Format::Srt, TextKind::Subtitles)?,
            InputFormat::Vtt => speech(Format::WebVtt, TextKind::Subtitles)?,
            InputFormat::Text => self.prose(text, LineEnds::Unknown)?,
            InputFormat::Rows => self.prose(text, LineEnds::Nothing)?,
            InputFormat::Lines => self.prose(text, LineEnds::Sentences)?,
            InputFormat::Ctm => self.channels(text)?,
            InputFormat::Opus => self.opus(text, source.task_rules)?,
            InputFormat::Conllu => self.conllu(text, source.lines_before)?,
            InputFormat::Iwslt => self.iwslt(text, source.lines_before)?,
        };
        SpacingCheck::all(rows.iter().map(|row| row.word.as_str()))?;
        if let Some(last) = rows.last_mut() {
            last.close(self.marks);
        }
        Ok(match source.task_rules {
            Some(rules) => rules.filter(rows, &mut self.drops),
            None => rows,
        })
    }

    pub(super) fn prose(&mut self, text: &str, line_ends: LineEnds) -> Result<Vec<Row>> {
        let plain = plain(text, &mut self.drops);
        let mut rows = self.label(&plain.text, TextKind::Prose, line_ends)?;
        for row in &mut rows {
            row.offset = plain.source_of(row.offset);
        }
        Ok(rows)
    }

    /// The rows of each text in a transcript. Only CTM keeps the times of its words.
    pub(super) fn speech(
        &mut self,
        source: &str,
        format: Format,
        kind: TextKind,
    ) -> Result<Vec<Vec<Row>>> {
        let transcript = Transcript::read(source, format, None, 0)?;
        let line_ends = if format == Format::Text { LineEnds::Unknown } else { LineEnds::Nothing };
        let mut texts = Vec::new();
        for range in transcript.texts() {
            let mut rows = self.label(&transcript.speech.text()[range.clone()], kind, line_ends)?;
            for row in &mut rows {
                let offset = range.start + row.offset;
                if format == Format::Ctm {
                    row.time = transcript.word_time_at(offset);
                }
                row.offset = transcript.speech.locate(offset..offset + 1).start;
            }
            texts.push(rows);
        }
        Ok(texts)
    }

    /// Joins CTM's recordings and channels. One with no marks is a recogniser's output, and is dropped.
    fn channels(&mut self, source: &str) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        for mut channel in self.speech(source, Format::Ctm, TextKind::Subtitles)? {
            // The last word of a text is given a stop even if it was written without one.
            let has_marks = channel.split_last().is_some_and(|(last, others)| {
                last.written_mark.is_some() || others.iter().any(|row| row.mark != Label::NONE)
            });
            if has_marks {
                channel[0].changes_speaker = !rows.is_empty();
                rows.append(&mut channel);
            } else {
                self.drops.add(DropReason::Unpunctuated, 1);
            }
        }
        Ok(rows)
    }
}

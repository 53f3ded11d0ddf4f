//! Reads CTM whose words have their capitals and marks, and keeps each word's time.

use virgule_core::error::Result;
use virgule_text::{Label, TextKind, is_mark};
use virgule_transcript::{Format, Transcript};

use super::drops::{DropCounts, DropReason};
use crate::rows::{LabelledWord, TextStyle};

/// Returns the rows of each recording and channel, one after another. A channel with no marks is a
/// recogniser's output, and is dropped.
pub(super) fn rows(
    source: &str,
    prose: TextStyle,
    drops: &mut DropCounts,
) -> Result<Vec<LabelledWord>> {
    let transcript = Transcript::read(source, Format::Ctm, None, 0)?;
    let style = TextStyle { text_kind: TextKind::Subtitles, by_line: Some(false), ..prose };
    let mut rows = Vec::new();
    for range in transcript.texts() {
        let text = &transcript.speech.text()[range.clone()];
        let mut channel = style.rows(text)?;
        drops.add_unread(&channel);
        // The last word of a text is given a stop even if it was written without one.
        let marks = channel.rows.iter().filter(|row| row.mark != Label::NONE).count();
        if marks <= 1 && !text.trim_end().ends_with(is_mark) {
            drops.add(DropReason::Unpunctuated, 1);
            continue;
        }
        for (index, (row, offset)) in channel.rows.iter_mut().zip(channel.offsets).enumerate() {
            row.time = transcript.word_time_at(range.start + offset);
            row.changes_speaker |= index == 0 && !rows.is_empty();
        }
        rows.append(&mut channel.rows);
    }
    Ok(rows)
}

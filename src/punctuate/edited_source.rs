//! Punctuates a source that is read whole. Its spoken text is punctuated once, and the edits are
//! applied to every copy of that text in the file.

use std::ops::Range;

use virgule_core::{
    error::Result,
    message::Message,
    monitor::{Monitor, Unit},
    text::{TextKind, TextPiece, align, split},
};
use virgule_transcript::{Edit, Format, RepeatedText, Transcript, range_in};

use super::pipeline::{FinishedPiece, Pipeline};

/// The number of bytes of spoken text that are passed to the members at once.
const STEP: usize = 1 << 13;

pub(super) struct EditedSource {
    /// The pieces, in the order in which they occur in the source.
    pub pieces: Vec<LocatedPiece>,
    /// The edits to the source, in order.
    pub edits: Vec<Edit>,
}

/// A finished piece of text with its location in the source.
pub(super) struct LocatedPiece {
    pub finished: FinishedPiece,
    /// The byte range of the piece's word in the source.
    pub source: Range<usize>,
    /// The index of the source's text that the piece belongs to.
    pub text: usize,
}

impl EditedSource {
    pub(super) fn punctuate(
        source: &str,
        format: Format,
        transcript: &Transcript,
        pipeline: &mut Pipeline,
        progress: Option<(&Monitor, &str)>,
    ) -> Result<Self> {
        let finished = read(transcript, pipeline, progress)?;
        let speech = &transcript.speech;
        let spoken: Vec<_> =
            finished.iter().flat_map(|s| shifted(s.piece.start, &s.edits)).collect();
        let mut edits: Vec<_> =
            spoken.iter().flat_map(|edit| speech.to_source_edits(edit)).collect();
        let mut unaligned = 0;
        for repeat in &transcript.repeats {
            let original = &speech.text()[repeat.of.clone()];
            if original.split_whitespace().eq(repeat.view.text().split_whitespace()) {
                edits.extend(copy_edits(repeat, original, &spoken));
            } else {
                let from =
                    |offset| finished.partition_point(|finished| finished.piece.start < offset);
                let originals = &finished[from(repeat.of.start)..from(repeat.of.end)];
                pipeline.set_language(transcript.language_at(repeat.of.start));
                unaligned += edit_aligned_copy(repeat, originals, pipeline, &mut edits)?;
            }
        }
        if unaligned > 0 {
            pipeline.advice.warn(Message::new(format!(
                "the copies of the text in this file differ; {unaligned} word(s) that are not in a \
                 segment's text were left as they are"
            )));
        }
        edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
        for edit in &mut edits {
            edit.text = format.escape(&edit.text, &source[edit.range.clone()]);
        }

        let place = |finished: FinishedPiece| {
            let TextPiece { start, word, text, .. } = &finished.piece;
            let range = word.as_ref().map_or(0..text.len(), |word| word.range.clone());
            let source = speech.locate(start + range.start..start + range.end);
            LocatedPiece {
                source,
                text: transcript.ends.partition_point(|end| end <= start),
                finished,
            }
        };
        let filled = finished.into_iter().filter(|finished| !finished.piece.text.is_empty());
        let mut pieces: Vec<_> = filled.map(place).collect();
        if format == Format::Ctm {
            // A CTM file may interleave its channels, but each channel was read from start to end.
            pieces.sort_by_key(|located| located.source.start);
        }
        Ok(Self { pieces, edits })
    }
}

fn read(
    transcript: &Transcript,
    pipeline: &mut Pipeline,
    progress: Option<(&Monitor, &str)>,
) -> Result<Vec<FinishedPiece>> {
    let speech = transcript.speech.text();
    let progress = progress.filter(|_| speech.len() > STEP);
    let progress = progress
        .map(|(monitor, label)| monitor.progress(label, Unit::Bytes, 0, speech.len() as u64));
    let mut ends = transcript.ends.iter().copied().peekable();
    let (mut finished, mut at) = (Vec::new(), 0);
    pipeline.set_language(transcript.language_at(0));
    while at < speech.len() {
        let (start, stop) = (at, speech.ceil_char_boundary(at + STEP));
        while let Some(end) = ends.next_if(|&end| end <= stop) {
            pipeline.push(&speech[at..end])?;
            pipeline.end_text();
            if transcript.language_at(end) != transcript.language_at(end - 1) {
                finished.extend(pipeline.take_finished(Some(transcript))?);
                pipeline.set_language(transcript.language_at(end));
            }
            at = end;
        }
        pipeline.push(&speech[at..stop])?;
        at = stop;
        finished.extend(pipeline.take_finished(Some(transcript))?);
        progress.iter().for_each(|progress| progress.advance((stop - start) as u64, ""));
    }
    Ok(finished)
}

/// Returns the edits for a repeated text that differs from its `original` only in spacing, if at
/// all. `spoken` holds the edits of the whole spoken text.
fn copy_edits(repeat: &RepeatedText, original: &str, spoken: &[Edit]) -> Vec<Edit> {
    let starts = |text: &str| -> Vec<_> {
        text.split_whitespace().map(|token| range_in(text, token).start).collect()
    };
    let (ours, theirs) = (starts(original), starts(repeat.view.text()));
    let place = |offset: usize| {
        let offset = offset.checked_sub(repeat.of.start)?;
        let token = ours.partition_point(|&start| start <= offset).checked_sub(1)?;
        Some(theirs[token] + offset - ours[token])
    };
    let copy = |Edit { range, text, .. }: &Edit| {
        Some(Edit::new(place(range.start)?..place(range.end)?, text))
    };
    let until = |offset| spoken.partition_point(|edit| edit.range.end <= offset);
    let own = spoken[until(repeat.of.start)..until(repeat.of.end)].iter().filter_map(copy);
    own.flat_map(|edit| repeat.view.to_source_edits(&edit).collect::<Vec<_>>()).collect()
}

/// Aligns the words of `repeat` with those of the original text, and edits each one like its
/// original. Returns the number of words that have no original.
fn edit_aligned_copy(
    repeat: &RepeatedText,
    finished: &[FinishedPiece],
    pipeline: &Pipeline,
    edits: &mut Vec<Edit>,
) -> Result<usize> {
    let originals: Vec<_> = finished
        .iter()
        .filter_map(|finished| finished.piece.word.as_ref().zip(finished.word_edit.as_ref()))
        .collect();
    let pieces = split(repeat.view.text(), &pipeline.rules.language, TextKind::Transcript)?;
    let copies: Vec<_> =
        pieces.iter().filter_map(|piece| Some((piece.word.as_ref()?, piece))).collect();
    let pairs = align(
        &originals.iter().map(|(word, _)| word.normal.as_str()).collect::<Vec<_>>(),
        &copies.iter().map(|(word, _)| word.normal.as_str()).collect::<Vec<_>>(),
    );
    for &(original, copy) in &pairs {
        let (word, piece) = copies[copy];
        for edit in shifted(piece.start, &pipeline.rules.edits(piece, word, originals[original].1))
        {
            edits.extend(repeat.view.to_source_edits(&edit));
        }
    }
    Ok(copies.len() - pairs.len())
}

/// Converts `edits` from offsets relative to `start` into absolute offsets.
fn shifted(start: usize, edits: &[Edit]) -> impl Iterator<Item = Edit> {
    edits.iter().map(move |Edit { range, text, .. }| {
        Edit::new(start + range.start..start + range.end, text)
    })
}

//! A source that is read whole: its speech is punctuated once, and every copy gets the edits.

use std::ops::Range;

use super::flow::{Flow, Settled};
use crate::{
    error::Result,
    progress::{Progress, Unit},
    text::{Piece, align, split},
    transcript::{Echo, Edit, Format, Transcript, View},
};

/// Bytes of speech that the members get at once.
const STEP: usize = 1 << 13;

pub(super) struct Document {
    /// In the source's order.
    pub pieces: Vec<Placed>,
    /// Of the source, in order.
    pub edits: Vec<Edit>,
}

/// A piece, and where it came from.
pub(super) struct Placed {
    pub settled: Settled,
    /// The bytes of its word in the source.
    pub source: Range<usize>,
    /// Which of the source's texts it is from.
    pub text: usize,
}

impl Document {
    pub(super) fn punctuate(
        source: &str,
        format: Format,
        transcript: &Transcript,
        flow: &mut Flow,
        progress_label: Option<&str>,
    ) -> Result<Self> {
        let settled = read(transcript, flow, progress_label)?;
        let speech = &transcript.speech;
        let mut edits: Vec<_> =
            settled.iter().flat_map(|s| carry_back(speech, s.piece.start, &s.edits)).collect();
        let mut strays = 0;
        for echo in &transcript.echoes {
            let from = |offset| settled.partition_point(|settled| settled.piece.start < offset);
            let originals = &settled[from(echo.of.start)..from(echo.of.end)];
            if speech.text()[echo.of.clone()] == *echo.view.text() {
                edits.extend(copy_edits(echo, originals));
            } else {
                strays += rule_alike(echo, originals, flow, &mut edits)?;
            }
        }
        if strays > 0 {
            flow.advice.warn(format!(
                "the copies of the text in this file differ; {strays} word(s) that are not in a \
                 segment's text were left as they are"
            ));
        }
        edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
        for edit in &mut edits {
            edit.text = format.escape(&edit.text, &source[edit.range.clone()]);
        }

        let place = |settled: Settled| {
            let Piece { start, word, text, .. } = &settled.piece;
            let range = word.as_ref().map_or(0..text.len(), |word| word.range.clone());
            let source = speech.locate(start + range.start..start + range.end);
            Placed { source, text: transcript.ends.partition_point(|end| end <= start), settled }
        };
        let filled = settled.into_iter().filter(|settled| !settled.piece.text.is_empty());
        let mut pieces: Vec<_> = filled.map(place).collect();
        if format == Format::Ctm {
            // Its channels may take turns, but each was read from start to end.
            pieces.sort_by_key(|placed| placed.source.start);
        }
        Ok(Self { pieces, edits })
    }
}

fn read(transcript: &Transcript, flow: &mut Flow, label: Option<&str>) -> Result<Vec<Settled>> {
    let speech = transcript.speech.text();
    let label = label.filter(|_| speech.len() > STEP);
    let progress = label.map(|label| Progress::new(label, Unit::Bytes, 0, speech.len() as u64));
    let mut ends = transcript.ends.iter().copied().peekable();
    let (mut settled, mut at) = (Vec::new(), 0);
    while at < speech.len() {
        let (start, stop) = (at, speech.ceil_char_boundary(at + STEP));
        while let Some(end) = ends.next_if(|&end| end <= stop) {
            flow.push(&speech[at..end])?;
            flow.end_text();
            at = end;
        }
        flow.push(&speech[at..stop])?;
        at = stop;
        settled.extend(flow.settle()?);
        progress.iter().for_each(|progress| progress.advance((stop - start) as u64, ""));
    }
    Ok(settled)
}

/// The edits of an echo that is the same as its original to the byte.
fn copy_edits(echo: &Echo, originals: &[Settled]) -> impl Iterator<Item = Edit> {
    originals.iter().flat_map(|s| carry_back(&echo.view, s.piece.start - echo.of.start, &s.edits))
}

/// Rules on each word of `echo` as on its original. Gives the number that have none.
fn rule_alike(
    echo: &Echo,
    settled: &[Settled],
    flow: &Flow,
    edits: &mut Vec<Edit>,
) -> Result<usize> {
    let originals: Vec<_> = settled
        .iter()
        .filter_map(|settled| settled.piece.word.as_ref().zip(settled.ruling.as_ref()))
        .collect();
    let pieces = split(echo.view.text(), &flow.style.language)?;
    let copies: Vec<_> =
        pieces.iter().filter_map(|piece| Some((piece.word.as_ref()?, piece))).collect();
    let pairs = align(
        &originals.iter().map(|(word, _)| word.normal.as_str()).collect::<Vec<_>>(),
        &copies.iter().map(|(word, _)| word.normal.as_str()).collect::<Vec<_>>(),
    );
    for &(original, copy) in &pairs {
        let (word, piece) = copies[copy];
        edits.extend(carry_back(
            &echo.view,
            piece.start,
            &flow.style.edits(piece, word, originals[original].1),
        ));
    }
    Ok(copies.len() - pairs.len())
}

/// `edits` count from the offset `start` of `view`.
fn carry_back(view: &View, start: usize, edits: &[Edit]) -> Vec<Edit> {
    let in_view = |edit: &Edit| Edit {
        range: start + edit.range.start..start + edit.range.end,
        text: edit.text.clone(),
    };
    edits.iter().flat_map(|edit| view.carry_back(&in_view(edit)).collect::<Vec<_>>()).collect()
}

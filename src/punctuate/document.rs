//! A source that is read whole: its speech is punctuated once, and every copy gets the edits.

use std::ops::Range;

use super::flow::{Flow, Settled};
use crate::{
    error::Result,
    progress::{Progress, Unit},
    text::{Genre, Piece, align, split},
    transcript::{Echo, Edit, Format, Transcript, range_in},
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
        let spoken: Vec<_> =
            settled.iter().flat_map(|s| shifted(s.piece.start, &s.edits)).collect();
        let mut edits: Vec<_> = spoken.iter().flat_map(|edit| speech.carry_back(edit)).collect();
        let mut strays = 0;
        for echo in &transcript.echoes {
            let original = &speech.text()[echo.of.clone()];
            if original.split_whitespace().eq(echo.view.text().split_whitespace()) {
                edits.extend(copy_edits(echo, original, &spoken));
            } else {
                let from = |offset| settled.partition_point(|settled| settled.piece.start < offset);
                let originals = &settled[from(echo.of.start)..from(echo.of.end)];
                flow.speak(transcript.language_at(echo.of.start));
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
    flow.speak(transcript.language_at(0));
    while at < speech.len() {
        let (start, stop) = (at, speech.ceil_char_boundary(at + STEP));
        while let Some(end) = ends.next_if(|&end| end <= stop) {
            flow.push(&speech[at..end])?;
            flow.end_text();
            if transcript.language_at(end) != transcript.language_at(end - 1) {
                settled.extend(flow.settle()?);
                flow.speak(transcript.language_at(end));
            }
            at = end;
        }
        flow.push(&speech[at..stop])?;
        at = stop;
        settled.extend(flow.settle()?);
        progress.iter().for_each(|progress| progress.advance((stop - start) as u64, ""));
    }
    Ok(settled)
}

/// The edits of an echo that differs from its `original` in spacing at most. `spoken` are those
/// of the whole speech.
fn copy_edits(echo: &Echo, original: &str, spoken: &[Edit]) -> Vec<Edit> {
    let starts = |text: &str| -> Vec<_> {
        text.split_whitespace().map(|token| range_in(text, token).start).collect()
    };
    let (ours, theirs) = (starts(original), starts(echo.view.text()));
    let place = |offset: usize| {
        let offset = offset.checked_sub(echo.of.start)?;
        let token = ours.partition_point(|&start| start <= offset).checked_sub(1)?;
        Some(theirs[token] + offset - ours[token])
    };
    let copy = |Edit { range, text }: &Edit| {
        Some(Edit { range: place(range.start)?..place(range.end)?, text: text.clone() })
    };
    let until = |offset| spoken.partition_point(|edit| edit.range.end <= offset);
    let own = spoken[until(echo.of.start)..until(echo.of.end)].iter().filter_map(copy);
    own.flat_map(|edit| echo.view.carry_back(&edit).collect::<Vec<_>>()).collect()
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
    let pieces = split(echo.view.text(), &flow.style.language, Genre::Transcript)?;
    let copies: Vec<_> =
        pieces.iter().filter_map(|piece| Some((piece.word.as_ref()?, piece))).collect();
    let pairs = align(
        &originals.iter().map(|(word, _)| word.normal.as_str()).collect::<Vec<_>>(),
        &copies.iter().map(|(word, _)| word.normal.as_str()).collect::<Vec<_>>(),
    );
    for &(original, copy) in &pairs {
        let (word, piece) = copies[copy];
        for edit in shifted(piece.start, &flow.style.edits(piece, word, originals[original].1)) {
            edits.extend(echo.view.carry_back(&edit));
        }
    }
    Ok(copies.len() - pairs.len())
}

/// `edits`, which count from the offset `start`, as they count from 0.
fn shifted(start: usize, edits: &[Edit]) -> impl Iterator<Item = Edit> {
    edits.iter().map(move |Edit { range, text }| Edit {
        range: start + range.start..start + range.end,
        text: text.clone(),
    })
}

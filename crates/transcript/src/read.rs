//! Hands a source to the reader of its format.

use virgule_core::{error::Result, refuse};
use virgule_text::check_token_lengths;

use crate::{
    captions::{self, ass, log, lrc, srt, timed_lines, xml},
    columns,
    format::Format,
    json::{self, JsonShape},
    mapped_text::MappedText,
    source::line_at,
    transcript::Transcript,
};

/// The most bytes in a source, so that an offset fits in 32 bits.
const MAX_SOURCE: usize = 2 << 30;

impl Transcript {
    /// Finds the speech in `source`. JSON with no `shape` must be of a built-in dialect.
    /// `lines_before` counts the lines already read, for a format that can be read a line at a
    /// time.
    pub fn read(
        source: &str,
        format: Format,
        shape: Option<&JsonShape>,
        lines_before: usize,
    ) -> Result<Self> {
        if source.len() > MAX_SOURCE {
            refuse!("one call reads at most 2 GiB; pass the text through a stream");
        }
        let captions = |find_cues| captions::read(source, format, find_cues);
        let mut transcript = match format {
            Format::Text => {
                let mut transcript = Self::default();
                transcript.speech = MappedText::of(source, 0..source.len());
                transcript
            }
            Format::Srt => captions(|source| srt::read(source, false))?,
            Format::WebVtt => captions(|source| srt::read(source, true))?,
            Format::Sbv => captions(timed_lines::read_sbv)?,
            Format::Tsv => captions(timed_lines::read_tsv)?,
            Format::Log => captions(log::read)?,
            Format::Xml => captions(xml::read)?,
            Format::Ass => captions(ass::read)?,
            Format::Lrc => captions(lrc::read)?,
            Format::Ctm => columns::read_ctm(source)?,
            Format::Kaldi => columns::read_kaldi(source)?,
            Format::Json | Format::JsonLines => json::read(source, format, shape, lines_before)?,
        };
        transcript.end_text();
        for text in transcript.texts() {
            check_token_lengths(&transcript.speech.text()[text.clone()], |offset| {
                let place = transcript.speech.locate(text.start + offset..text.end);
                lines_before + line_at(source, place.start)
            })?;
        }
        Ok(transcript)
    }
}

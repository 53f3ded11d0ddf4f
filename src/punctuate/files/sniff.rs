//! Detects the format of an input when none was given, in the same way for pipes and files.

use std::io::Read;

use virgule_core::{
    error::{Error, Result},
    message::Setting,
    refuse,
};
use virgule_transcript::{ChunkReader, Format, JsonShape};

use crate::punctuate::Options;

/// Tracks live input that was assumed to be plain text, because detection could not wait for more.
#[derive(Default)]
pub(crate) struct FormatGuess {
    start: String,
    is_sure: bool,
}

/// Returns the format, the text that was read to detect it, and the guess that is still to be
/// checked, if any. `claimed` is the format that the input's file name suggests.
pub(crate) fn detect_format(
    reader: &mut ChunkReader<impl Read>,
    claimed: Option<Format>,
    options: &Options,
    is_live: bool,
) -> Result<(Format, String, Option<FormatGuess>)> {
    let mut start = String::new();
    // JSON and JSON Lines files often have each other's extension, so their content decides.
    if let Some(format) = claimed.filter(|format| !format.is_json()) {
        return Ok((format, start, None));
    }
    match &options.json_shape {
        Some(JsonShape::Dialect(dialect)) if dialect.has_messages() => {
            return Ok((Format::Json, start, None));
        }
        Some(_) if is_live => return Ok((Format::JsonLines, start, None)),
        _ => {}
    }
    while !Format::can_tell_from(&start)
        && let Some(chunk) = reader.next_chunk()?
    {
        start += &chunk;
        let may_be_text = start.trim_start().starts_with(|first| !"{\u{1b}".contains(first));
        if is_live && claimed.is_none() && may_be_text && Format::from_start(&start) == Format::Text
        {
            return Ok((Format::Text, start, Some(FormatGuess::default())));
        }
    }
    if claimed == Some(Format::JsonLines) && opens_with_cut_row(&start) {
        return Ok((Format::JsonLines, start, None));
    }
    let found = Format::from_start(&start);
    if claimed.is_none() && found == Format::Text {
        check_is_prose(&start)?;
    }
    let format = if found.is_json() { found } else { claimed.unwrap_or(found) };
    Ok((format, start, None))
}

/// Whether the first line is a record that was cut off, and not the start of one on several lines.
fn opens_with_cut_row(start: &str) -> bool {
    let start = start.trim_start_matches('\u{feff}').trim_start();
    let Some((first, rest)) = start.split_once('\n') else { return false };
    first.starts_with('{')
        && !first.trim_end().ends_with(['}', '['])
        && rest.starts_with('{')
        && Format::from_start(rest) == Format::JsonLines
}

/// Returns `options` with the given `format`, or else with the one that a pipe would be read in.
pub fn options_for(source: &str, format: Option<Format>, options: &Options) -> Result<Options> {
    let format = match format {
        Some(format) => format,
        None => detect_format(&mut ChunkReader::new(source.as_bytes()), None, options, false)?.0,
    };
    Ok(options.clone().format(format))
}

fn check_is_prose(start: &str) -> Result<()> {
    Format::unreadable_from_start(start).map_or(Ok(()), |name| Err(unreadable(name)))
}

/// The error for input whose times and columns would be damaged if it were read as plain text.
pub(crate) fn unreadable(name: &str) -> Error {
    Error::input(format!(
        "{name} is not a format that Virgule reads; convert it to SRT or WebVTT, or if it is plain \
         text, say so"
    ))
    .hint(Setting::Format.to("text"))
}

impl FormatGuess {
    /// Returns an error if the next `chunk` shows that the input is not plain text after all.
    pub(crate) fn check(&mut self, chunk: &str) -> Result<()> {
        if self.is_sure {
            return Ok(());
        }
        self.start += chunk;
        if Format::from_start(&self.start) != Format::Text {
            refuse!(Setting::Format => "this began like plain text, but is not; name its format");
        }
        check_is_prose(&self.start)?;
        self.is_sure = Format::can_tell_from(&self.start);
        Ok(())
    }
}

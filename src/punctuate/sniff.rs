//! The format of an input for which none was given, the same for a pipe as for a file.

use std::io::Read;

use virgule_core::{error::Result, message::Setting, refuse};
use virgule_transcript::{Format, Utf8Decoder};

use super::Options;

/// Live input that could not wait to be looked at, and was taken for plain text.
#[derive(Default)]
pub(super) struct FormatGuess {
    start: String,
    is_sure: bool,
}

/// The format, what was read to tell it, and the guess that is still to be checked, if any.
/// `claimed` is the format that the input's name claims.
pub(super) fn tell_format(
    decoder: &mut Utf8Decoder<impl Read>,
    claimed: Option<Format>,
    options: &Options,
    is_live: bool,
) -> Result<(Format, String, Option<FormatGuess>)> {
    let is_json = |format| matches!(format, Format::Json | Format::JsonLines);
    let mut start = String::new();
    // The two kinds of JSON often go by each other's names.
    if let Some(format) = claimed.filter(|&format| !is_json(format)) {
        return Ok((format, start, None));
    } else if options.field.is_some() && is_live {
        return Ok((Format::JsonLines, start, None));
    }
    while !Format::can_tell_from(&start)
        && let Some(chunk) = decoder.next_chunk()?
    {
        start += &chunk;
        if is_live && claimed.is_none() && Format::from_start(&start) == Format::Text {
            return Ok((Format::Text, start, Some(FormatGuess::default())));
        }
    }
    let found = Format::from_start(&start);
    Ok((claimed.filter(|_| !is_json(found)).unwrap_or(found), start, None))
}

impl FormatGuess {
    /// Refuses the next `chunk` if it shows that the input is no plain text after all.
    pub(super) fn check(&mut self, chunk: &str) -> Result<()> {
        if self.is_sure {
            return Ok(());
        }
        self.start += chunk;
        if Format::from_start(&self.start) != Format::Text {
            refuse!(Setting::Format => "this began like plain text, but is not; name its format");
        }
        self.is_sure = Format::can_tell_from(&self.start);
        Ok(())
    }
}

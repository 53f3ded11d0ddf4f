//! What an output's name says about its format.

use std::path::{Path, PathBuf};

use virgule_core::{error::Result, message::Setting, refuse};
use virgule_transcript::Format;

use crate::punctuate::Layout;

/// `path` with the extension of `layout`.
pub(super) fn for_layout(path: &Path, layout: Layout) -> PathBuf {
    match layout {
        Layout::Source => path.into(),
        Layout::Sentences | Layout::Paragraphs => path.with_extension("txt"),
        Layout::Json => path.with_extension("json"),
        Layout::Srt => path.with_extension("srt"),
        Layout::WebVtt => path.with_extension("vtt"),
    }
}

/// The layout whose extension `path` has.
pub(super) fn named_layout(path: &Path) -> Option<Layout> {
    match &*path.extension()?.to_str()?.to_lowercase() {
        "txt" => Some(Layout::Paragraphs),
        "json" => Some(Layout::Json),
        "srt" => Some(Layout::Srt),
        "vtt" => Some(Layout::WebVtt),
        _ => None,
    }
}

/// The layout for an `output` whose input has this `format`. An input that is in the named format
/// already keeps all its bytes.
pub(super) fn choose_layout(output: &Path, format: Format) -> Result<Layout> {
    let named = Format::from_path(output);
    let is_same = match named {
        Some(named) => {
            named == format || named == Format::Kaldi || (named.is_json() && format.is_json())
        }
        None => matches!(format, Format::Text | Format::Kaldi | Format::Log),
    };
    match named_layout(output) {
        _ if is_same => Ok(Layout::Source),
        Some(layout) => Ok(layout),
        None if named.is_none() => Ok(Layout::Source),
        None => refuse!(Setting::Output =>
            "it cannot be turned into the format that {} names; end that name in .txt, .srt, .vtt \
             or .json, or in the input's extension",
            output.display()
        ),
    }
}

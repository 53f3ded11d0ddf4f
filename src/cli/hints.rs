//! The flags behind the settings that the library's messages point at.

use virgule_core::message::{Hint, Message, Setting};

/// Writes a message with each hint as the flag to use, as in `choose another output (--out)`.
pub(super) fn with_flags(message: &Message) -> String {
    message.with_hints(|Hint { setting, value }| match value {
        Some(value) => format!("{} {value}", flag(*setting)),
        None => flag(*setting).into(),
    })
}

fn flag(setting: Setting) -> &'static str {
    match setting {
        Setting::AllHeads => "--all-heads",
        Setting::Align => "--align",
        Setting::Corpus => "--corpus",
        Setting::Dev => "--dev",
        Setting::Device => "--device",
        Setting::Dialect => "--dialect",
        Setting::DropMarks => "--drop-marks",
        Setting::Encoding => "--encoding",
        Setting::Ensemble => "--ensemble",
        Setting::Field => "--field",
        Setting::Format => "--format",
        Setting::InPlace => "--in-place",
        Setting::Language => "--language",
        Setting::Layout => "--to",
        Setting::Lookahead => "--lookahead",
        Setting::Marks => "--marks",
        Setting::Member => "--member",
        Setting::Mirror => "--mirror",
        Setting::OutField => "--out-field",
        Setting::Output => "--out",
        Setting::Override => "--set",
        Setting::Precision => "--precision",
        Setting::Recase => "--recase",
        Setting::Rejects => "--rejects",
        Setting::Repunctuate => "--repunctuate",
        Setting::SourceField => "--source-field",
        Setting::Surprise => "--surprise",
        Setting::UnlabelledMarks => "--unlabelled-marks",
    }
}

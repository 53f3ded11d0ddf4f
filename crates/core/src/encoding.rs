//! Bytes to text and back. A byte order mark decides the encoding, and otherwise the caller names
//! it. Nothing is guessed.

use std::{borrow::Cow, str::FromStr};

use encoding_rs::{DecoderResult, ISO_2022_JP, UTF_8, UTF_16BE, UTF_16LE};

use crate::{
    error::{Error, Result},
    message::Setting,
    refuse,
};

/// How many of a file's first bytes are kept, to say what it is if it is not text.
const OPENING: usize = 64;

/// Files that are not text: their signatures, what they are, and the remedy.
const NOT_TEXT: [(&[&[u8]], &str, &str); 5] = [
    (&[b"\x1f\x8b"], "a gzip file", "unpack it"),
    (&[b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf"], "compressed", "unpack it"),
    (
        &[b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF"],
        "a zip, an office document or a PDF",
        "unpack it, or save it as plain text",
    ),
    (&[b"PAR1", b"ARROW1"], "a Parquet file or an Arrow file", "export it as JSON Lines"),
    (
        &[b"RIFF", b"ID3", b"\xff\xfb", b"fLaC", b"OggS", b"\x1a\x45\xdf\xa3", b"ftyp"],
        "audio or video",
        "run a speech recogniser on it",
    ),
];

/// An encoding of text. It is parsed from a label of the Encoding Standard, such as `windows-1252`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Encoding {
    pub const UTF_8: Self = Self(UTF_8);

    /// Fails on a character that this encoding cannot hold.
    pub fn encode(self, text: &str) -> Result<Cow<'_, [u8]>> {
        if self.0 == UTF_16LE {
            return Ok(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        }
        if self.0 == UTF_16BE {
            return Ok(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        let (bytes, _, has_errors) = self.0.encode(text);
        if has_errors {
            let is_missing = |c: &char| self.0.encode(&c.to_string()).2;
            let missing = text.chars().find(is_missing).unwrap_or_default();
            refuse!("{} cannot hold {missing:?}; save the input as UTF-8", self.0.name());
        }
        Ok(bytes)
    }
}

impl Default for Encoding {
    fn default() -> Self {
        Self::UTF_8
    }
}

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(label: &str) -> Result<Self> {
        match encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()) {
            // ISO-2022-JP switches between modes, so it cannot be written a part at a time.
            Some(encoding) if encoding != ISO_2022_JP => Ok(Self(encoding)),
            _ => refuse!("use a name such as windows-1252, latin1, shift_jis, gbk or utf-16le"),
        }
    }
}

/// Decodes bytes that arrive in chunks. A byte order mark stays in the text, as U+FEFF.
#[derive(Default)]
pub struct Decoder {
    encoding: Encoding,
    /// Whether the user can name an encoding, so that an error may advise it.
    offers_choice: bool,
    opening: Vec<u8>,
    /// The bytes that have not come out as text yet.
    pending: Vec<u8>,
    newlines: usize,
}

impl Decoder {
    /// A decoder for input whose encoding the user may name.
    pub fn named(encoding: Option<Encoding>) -> Self {
        Self { encoding: encoding.unwrap_or_default(), offers_choice: true, ..Self::default() }
    }

    /// The encoding of the text that has come out.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// Decodes a whole file, and leaves out its byte order mark.
    pub fn decode_all(mut self, bytes: &[u8]) -> Result<String> {
        self.push(bytes)?;
        let mut text = self.take(true)?;
        // Any bytes that are left are not text, and make this fail.
        self.take(true)?;
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Ok(text)
    }

    /// Adds more bytes. Fails if they open a file that would decode, but not to text.
    pub fn push(&mut self, bytes: &[u8]) -> Result<()> {
        self.opening.extend(bytes.iter().take(OPENING - self.opening.len()));
        self.pending.extend(bytes);
        if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(&self.opening) {
            self.encoding = Encoding(encoding);
        }
        if self.opening.starts_with(b"\xff\xfe\0\0") || self.opening.starts_with(b"\0\0\xfe\xff") {
            refuse!("this is UTF-32; save the file as UTF-8");
        }
        if self.encoding.0 == UTF_16LE || self.encoding.0 == UTF_16BE {
            return Ok(());
        }
        if self.opening.iter().any(|&byte| byte < b'\t')
            && let Some(error) = self.not_text()
        {
            return Err(error);
        }
        match self.opening[..] {
            [1..=127, 0, 1..=127, 0, ..] => Err(self.misread("line 1: this looks like UTF-16LE")),
            [0, 1..=127, 0, 1..=127, ..] => Err(self.misread("line 1: this looks like UTF-16BE")),
            _ => Ok(()),
        }
    }

    /// Removes the whole characters before the first bad byte. Fails if that byte comes next.
    pub fn take(&mut self, is_last: bool) -> Result<String> {
        let may_be_bom = matches!(self.opening[..], [0xef | 0xfe | 0xff] | [0xef, 0xbb]);
        if may_be_bom && !is_last {
            return Ok(String::new());
        }
        let name = self.encoding.0.name();
        let mut decoder = self.encoding.0.new_decoder_without_bom_handling();
        let capacity = decoder.max_utf8_buffer_length_without_replacement(self.pending.len());
        let mut text = String::with_capacity(capacity.unwrap_or_default());
        let (result, _) =
            decoder.decode_to_string_without_replacement(&self.pending, &mut text, is_last);
        if text.is_empty() && result != DecoderResult::InputEmpty {
            let problem = format!("line {}: this is not {name}", self.newlines + 1);
            return Err(self.not_text().unwrap_or_else(|| self.misread(&problem)));
        }
        // Some encodings have two ways to write a character, and only one would come back.
        match self.encoding.encode(&text) {
            Ok(bytes) if self.pending.starts_with(&bytes) => self.pending.drain(..bytes.len()),
            _ => refuse!(
                "this has a character that {name} would write back as other bytes; save the file \
                 as UTF-8"
            ),
        };
        self.newlines += text.matches('\n').count();
        Ok(text)
    }

    /// Removes the byte at which [`Self::take`] has failed.
    pub fn take_bad_byte(&mut self) -> u8 {
        self.pending.remove(0)
    }

    fn not_text(&self) -> Option<Error> {
        // The signature of MP4 comes after a length.
        let start = self.opening.strip_prefix(b"\0\0\0").and_then(|rest| rest.get(1..));
        let opens = |signature: &&[u8]| start.unwrap_or(&self.opening).starts_with(signature);
        let (_, kind, remedy) = NOT_TEXT.iter().find(|(known, ..)| known.iter().any(opens))?;
        Some(Error::input(format!("this is {kind}, not text; {remedy} first")))
    }

    fn misread(&self, problem: &str) -> Error {
        if encoding_rs::Encoding::for_bom(&self.opening).is_some() {
            Error::input(format!("{problem}, which its byte order mark names; mend the file"))
        } else if self.offers_choice {
            Error::input(format!("{problem}; name its encoding, such as windows-1252 or utf-16le"))
                .hint(Setting::Encoding)
        } else {
            Error::input(format!("{problem}; save the file as UTF-8"))
        }
    }
}
